"""Mask secrets in output that arrives in pieces, and may be long or malformed."""

import heapq
import json
import re
from collections.abc import Iterable, Iterator

from treadle.privacy import findings, rules

MAX_SECRET_LENGTH = 8_192
"""The longest credential that is sure to be seen whole. A 4096-bit private key takes 3,300."""
WINDOW = 8 * MAX_SECRET_LENGTH

_MIN_SECRET_LINE_LENGTH = 16
_KEY_OPENING = re.compile(r"-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----[\\nr\"' +,]*\r?\n")


def _encodings(secret: str) -> set[str]:
    return {secret, json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1]}


def _credential_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans that `credentials.mask` finds, in overlapping windows for linear time."""
    for offset in range(0, len(text), WINDOW):
        before = max(offset - MAX_SECRET_LENGTH, 0)
        for start, end, _ in findings.search(
            text[before : offset + WINDOW + MAX_SECRET_LENGTH], rules.find
        ):
            if offset <= before + start < offset + WINDOW:
                yield before + start, before + end


class Masker:
    """A masker of the given secrets, and of whatever else looks like a credential."""

    def __init__(self, secrets: Iterable[str]) -> None:
        trimmed = {secret.strip("\r\n") for secret in secrets if secret.strip()}
        # A secret of several lines may be shown in part, numbered or in a diff.
        lines = {line.strip() for secret in trimmed for line in secret.splitlines()}
        trimmed |= {line for line in lines if len(line) >= _MIN_SECRET_LINE_LENGTH}
        # With the marker among them, masking twice cannot find a secret inside a marker.
        spellings = {findings.MARKER}.union(*map(_encodings, trimmed))
        ordered = sorted(spellings, key=len, reverse=True)
        self._secret_pattern = re.compile("|".join(map(re.escape, ordered)))
        self._multiline = [secret for secret in ordered if "\n" in secret]
        self._max_length = max(MAX_SECRET_LENGTH, len(ordered[0]))

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        # Both kinds are sought in the original: masking one first could disguise the other.
        secret_spans = (match.span() for match in self._secret_pattern.finditer(text))
        first = last = 0
        for start, end in heapq.merge(secret_spans, _credential_spans(text)):
            if start >= last:
                if last:
                    yield first, last
                first = start
            last = max(last, end)
        if last:
            yield first, last

    def mask(self, text: str) -> str:
        return findings.replace_spans(text, self._spans(text), findings.MARKER)

    def trim(self, text: str) -> str:
        """Shorten a text that was cut off, so that it cannot end with part of a secret."""
        cut = max(len(text) - self._max_length, 0)
        for start, end in self._spans_near_end(text):
            if start < cut < end:
                return text[:start]
        return text[:cut]

    def safe_length(self, lines: str) -> int:
        """Return how much of these whole lines can be masked now.

        The rest may be the start of a longer secret.
        """
        openings = [len(lines)]
        key = lines.rfind("-----BEGIN ", -MAX_SECRET_LENGTH)
        if key >= 0 and _KEY_OPENING.match(lines, key) and lines.find("-----END ", key) < 0:
            openings.append(key)
        for secret in self._multiline:
            first_line = secret[: secret.index("\n") + 1]
            start = lines.find(first_line, 1 - len(secret))
            while start >= 0 and not secret.startswith(lines[start:]):
                start = lines.find(first_line, start + 1)
            if start >= 0:
                openings.append(start)
        position = lines.rfind("\n", 0, min(openings)) + 1
        if position < len(lines):
            # One secret may end on the line where the next begins.
            for start, end in reversed(list(self._spans_near_end(lines))):
                if start < position < end:
                    position = lines.rfind("\n", 0, start) + 1
        return position if len(lines) - position <= 8 * self._max_length else len(lines)

    def _spans_near_end(self, text: str) -> Iterator[tuple[int, int]]:
        offset = max(len(text) - 2 * self._max_length, 0)
        return ((offset + start, offset + end) for start, end in self._spans(text[offset:]))
