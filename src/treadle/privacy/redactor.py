"""What a redaction removes from each text: one given value, or whatever looks like a credential."""

import json
import re
from collections.abc import Collection

from treadle.privacy import credentials
from treadle.privacy.findings import MARKER
from treadle.text import map_strings, with_lf

_SHORTEST_START = 8
"""Titles and subjects that are made from a longer text end in the start of a value, and `...`."""


class Redactor:
    """Of all that is withheld on the way out, but for the `allowed` values."""

    clue = ""
    """A part of every text that it would change, however that is escaped."""

    def __init__(self, allowed: Collection[str] = ()) -> None:
        self._allowed = allowed

    def __call__(self, text: str) -> str:
        return credentials.mask(text, lambda: self._allowed)

    def changes(self, text: str) -> bool:
        return self.clue in text and self(text) != text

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
        whole = "\r*\n".join(map(re.escape, value.split("\n")))
        cut = rf"{re.escape(start)}.{{0,{min(len(rest), 200)}}}?\.\.\."
        self._whole, self._cut = re.compile(f"{whole}|{re.escape(MARKER)}"), re.compile(cut)

    def _unless_another(self, cut: re.Match[str]) -> str:
        return f"{MARKER}..." if self._value.startswith(cut[0][:-3]) else cut[0]

    def __call__(self, text: str) -> str:
        return self._cut.sub(self._unless_another, self._whole.sub(MARKER, text))
