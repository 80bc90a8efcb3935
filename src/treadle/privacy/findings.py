"""Findings: the positions of credentials in a text, whichever rules found them."""

from collections.abc import Callable, Iterable

Finding = tuple[int, int, str]
"""The start and end of a credential, and its kind."""

MARKER = "[secret withheld]"
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"


def search(text: str, *finders: Callable[[str], Iterable[Finding]]) -> list[Finding]:
    """Return all findings in order. Overlapping ones are merged, with the first one's kind."""
    offsets = None
    if not text.isascii() and any(character in text for character in _INVISIBLE):
        # Copying from a web page or a chat can leave these inside a key.
        offsets = [offset for offset, character in enumerate(text) if character not in _INVISIBLE]
        text = "".join([text[offset] for offset in offsets])
    found: list[Finding] = []
    for finder in finders:
        found += finder(_blank_out(text, found))
    if offsets:
        found = [(offsets[start], offsets[end - 1] + 1, kind) for start, end, kind in found]
    return merge_overlapping(found)


def merge_overlapping(found: Iterable[Finding]) -> list[Finding]:
    """Return the findings in order, with those that overlap merged."""
    merged: list[Finding] = []
    for start, end, kind in sorted(found, key=lambda finding: finding[0]):
        if merged and start < merged[-1][1]:
            start, earlier_end, kind = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end, kind))
    return merged


def _blank_out(text: str, found: list[Finding]) -> str:
    """Blank out what is already found, so a later and costlier finder may have no work."""
    if not found:
        return text
    characters = list(text)
    for start, end, _ in found:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def mask(text: str, found: list[Finding]) -> str:
    return replace_spans(text, [finding[:2] for finding in found], MARKER) if found else text


def replace_spans(text: str, spans: Iterable[tuple[int, int]], marker: str) -> str:
    kept, offset = [], 0
    for start, end in spans:
        kept.append(text[offset:start])
        offset = end
    return marker.join([*kept, text[offset:]])
