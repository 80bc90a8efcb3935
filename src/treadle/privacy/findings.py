"""Where credentials lie in a text, whichever rules look for them."""

from collections.abc import Callable, Iterable

Finding = tuple[int, int, str]
"""The start and end of a credential, and its kind."""

MARKER = "[secret withheld]"
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"


def search(text: str, *finders: Callable[[str], Iterable[Finding]]) -> list[Finding]:
    """All findings in order. Where some overlap they are joined, under the first one's kind."""
    places = None
    if not text.isascii() and any(character in text for character in _INVISIBLE):
        # Copying from a web page or a chat can leave these inside a key.
        places = [place for place, character in enumerate(text) if character not in _INVISIBLE]
        text = "".join([text[place] for place in places])
    found: list[Finding] = []
    for finder in finders:
        found += finder(_blanked(text, found))
    if places:
        found = [(places[start], places[end - 1] + 1, kind) for start, end, kind in found]
    return joined(found)


def joined(found: Iterable[Finding]) -> list[Finding]:
    """In order, with those that overlap made one."""
    apart: list[Finding] = []
    for start, end, kind in sorted(found, key=lambda finding: finding[0]):
        if apart and start < apart[-1][1]:
            start, earlier_end, kind = apart.pop()
            end = max(end, earlier_end)
        apart.append((start, end, kind))
    return apart


def _blanked(text: str, found: list[Finding]) -> str:
    """Without what is already found, a later and dearer finder may have nothing to look at."""
    if not found:
        return text
    characters = list(text)
    for start, end, _ in found:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def mask(text: str, found: list[Finding]) -> str:
    return replace(text, [finding[:2] for finding in found], MARKER) if found else text


def replace(text: str, spans: Iterable[tuple[int, int]], marker: str) -> str:
    kept, place = [], 0
    for start, end in spans:
        kept.append(text[place:start])
        place = end
    return marker.join([*kept, text[place:]])
