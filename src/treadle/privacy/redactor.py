"""Redactors, which remove from a text one given value or all that looks like a credential."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import chain

from treadle.privacy import findings, rules
from treadle.privacy.findings import MARKER, Finding
from treadle.util.text import map_strings, normalize_newlines

_MIN_PREFIX_LENGTH = 8
"""The shortest start of a value that is redacted when `...` follows it.

Titles and subjects that are made from a longer text end that way.
"""


class Redactor:
    """Redacts all that would be masked in output, except the `allowed` values."""

    prefilter = ""
    """A substring of every text that it would change, however that is escaped."""

    def __init__(self, allowed: Collection[str] = ()) -> None:
        self._allowed = allowed

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Return the start and end of each part to remove, in order."""
        found = findings.search(text, rules.find)
        return [(start, end) for start, end, _ in found if text[start:end] not in self._allowed]

    def __call__(self, text: str) -> str:
        return findings.replace_spans(text, self.spans(text), MARKER)

    def would_change(self, text: str) -> bool:
        return bool(self.spans(text))

    def redact_json(self, text: str, skip: Collection[str] = ()) -> str:
        """Return JSON with its strings redacted, or the same text if none of them changes."""
        before = json.loads(text)
        after = map_strings(before, self, skip)
        return text if after == before else json.dumps(after, separators=(",", ":"))


class ValueRedactor(Redactor):
    """Redacts one value, whatever its line endings."""

    def __init__(self, value: str) -> None:
        self._value = value = normalize_newlines(value)
        start, rest = value[:_MIN_PREFIX_LENGTH], value[_MIN_PREFIX_LENGTH:]
        self.prefilter = max(re.split(r"[^A-Za-z0-9_.-]", start), key=len)
        self._whole_pattern = re.compile("\r*\n".join(map(re.escape, value.split("\n"))))
        self._truncated_pattern = re.compile(
            rf"{re.escape(start)}.{{0,{min(len(rest), 200)}}}?(?=\.\.\.)"
        )

    def _occurrences(self, text: str) -> Iterator[Finding]:
        markers = [match.span() for match in re.finditer(re.escape(MARKER), text)]
        truncated = (
            match
            for match in self._truncated_pattern.finditer(text)
            if self._value.startswith(match[0])
        )
        for match in chain(self._whole_pattern.finditer(text), truncated):
            if not any(start <= match.start() and match.end() <= end for start, end in markers):
                yield match.start(), match.end(), "value"

    def spans(self, text: str) -> list[tuple[int, int]]:
        found = (
            findings.merge_overlapping(self._occurrences(text)) if self.prefilter in text else []
        )
        return [(start, end) for start, end, _ in found]
