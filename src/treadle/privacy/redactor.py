"""What a redaction removes from each text: one given value, or whatever looks like a credential."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import chain

from treadle.privacy import findings, rules
from treadle.privacy.findings import MARKER, Finding
from treadle.text import map_strings, with_lf

_SHORTEST_START = 8
"""Titles and subjects that are made from a longer text end in the start of a value, and `...`."""


class Redactor:
    """Of all that is withheld on the way out, but for the `allowed` values."""

    clue = ""
    """A part of every text that it would change, however that is escaped."""

    def __init__(self, allowed: Collection[str] = ()) -> None:
        self._allowed = allowed

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The start and end of each part to remove, in order."""
        found = findings.search(text, rules.find)
        return [(start, end) for start, end, _ in found if text[start:end] not in self._allowed]

    def __call__(self, text: str) -> str:
        return findings.replace(text, self.spans(text), MARKER)

    def changes(self, text: str) -> bool:
        return bool(self.spans(text))

    def in_json(self, text: str, skip: Collection[str] = ()) -> str:
        """JSON with its strings redacted, or the same text if none of them changes."""
        before = json.loads(text)
        after = map_strings(before, self, skip)
        return text if after == before else json.dumps(after, separators=(",", ":"))


class ValueRedactor(Redactor):
    """Of one value, with whichever line endings."""

    def __init__(self, value: str) -> None:
        self._value = value = with_lf(value)
        start, rest = value[:_SHORTEST_START], value[_SHORTEST_START:]
        self.clue = max(re.split(r"[^A-Za-z0-9_.-]", start), key=len)
        self._whole = re.compile("\r*\n".join(map(re.escape, value.split("\n"))))
        self._cut = re.compile(rf"{re.escape(start)}.{{0,{min(len(rest), 200)}}}?(?=\.\.\.)")

    def _occurrences(self, text: str) -> Iterator[Finding]:
        markers = [match.span() for match in re.finditer(re.escape(MARKER), text)]
        cut = (match for match in self._cut.finditer(text) if self._value.startswith(match[0]))
        for match in chain(self._whole.finditer(text), cut):
            if not any(start <= match.start() and match.end() <= end for start, end in markers):
                yield match.start(), match.end(), "value"

    def spans(self, text: str) -> list[tuple[int, int]]:
        found = findings.joined(self._occurrences(text)) if self.clue in text else []
        return [(start, end) for start, end, _ in found]
