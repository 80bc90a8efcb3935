"""Exact intersection of globs: can two globs name the same file?

Matching a path is the case in which one is literal. `*` and `?` stay within one name, `[a-z]` and
`[!a-z]` pick one character, and a whole `**` stands for any number of folders (at the end, for
everything below).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache

from treadle.platform import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Item = TypeVar("Item")

Characters = tuple[tuple[int, int], ...]
"""Inclusive ranges of code points."""
Name = tuple[Characters | None, ...]
"""One name of a path. None stands for `*`."""
Pattern = tuple[Name | None, ...]
"""A whole glob, name by name. None stands for `**`."""

_MAX_CODE_POINT = 0x10FFFF
_ANY: Characters = ((1, ord("/") - 1), (ord("/") + 1, _MAX_CODE_POINT))
_ANY_NAME: Name = (None,)


def _fold(text: str) -> str:
    """Normalize text to the spelling under which the file system compares names."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFC", text)
    return text.lower() if system.CASE_INSENSITIVE_PATHS else text


def _intersect(left: Characters, right: Characters) -> Characters:
    pairs = ((max(a, c), min(b, d)) for a, b in left for c, d in right)
    return tuple((low, high) for low, high in pairs if low <= high)


def _character_class(body: str) -> Characters:
    negated = body[0] in "!^"
    body, ranges = body[negated:], []
    while body:
        width = 3 if body[1:2] == "-" and len(body) > 2 else 1
        ranges.append((ord(body[0]), ord(body[width - 1])))
        body = body[width:]
    if not negated:
        return _intersect(tuple(ranges), _ANY)
    allowed = _ANY
    for low, high in ranges:
        if low <= high:
            allowed = _intersect(allowed, ((0, low - 1), (high + 1, _MAX_CODE_POINT)))
    return allowed


def _literal(text: str) -> Name:
    return tuple(((ord(character), ord(character)),) for character in text)


def _parse_name(text: str) -> Name:
    tokens: list[Characters | None] = []
    at = 0
    while at < len(text):
        # A `]` that comes first in a class is a member of it.
        is_negated = text[at + 1 : at + 2] in ("!", "^")
        end = text.find("]", at + 2 + is_negated) if text[at] == "[" else -1
        if end > 0:
            tokens.append(_character_class(text[at + 1 : end]))
            at = end
        elif text[at] in "*?":
            tokens.append(None if text[at] == "*" else _ANY)
        else:
            tokens += _literal(text[at])
        at += 1
    return tuple(tokens)


@lru_cache(maxsize=1024)
def _parse_pattern(glob: str) -> Pattern:
    names = [None if text == "**" else _parse_name(text) for text in _fold(glob).split("/")]
    return (*names, _ANY_NAME) if names[-1] is None else tuple(names)


def _sequences_overlap(
    left: Sequence[Item | None],
    right: Sequence[Item | None],
    anything: Item,
    items_overlap: Callable[[Item, Item], object],
) -> bool:
    """Return whether some sequence fits both, where None fits any number of items.

    It walks the two side by side.
    """
    seen, pending = set(), [(0, 0)]
    while pending:
        i, j = position = pending.pop()
        if position in seen:
            continue
        seen.add(position)
        if i == len(left) and j == len(right):
            return True
        if i < len(left) and left[i] is None:
            pending.append((i + 1, j))
        if j < len(right) and right[j] is None:
            pending.append((i, j + 1))
        if i < len(left) and j < len(right):
            a, b = left[i], right[j]
            if items_overlap(anything if a is None else a, anything if b is None else b):
                pending.append((i + (a is not None), j + (b is not None)))
    return False


def _names_overlap(left: Name, right: Name) -> bool:
    return _sequences_overlap(left, right, _ANY, _intersect)


def literal_prefix(glob: str) -> str:
    """Return the text before the first wildcard."""
    return glob.partition("*")[0].partition("?")[0].partition("[")[0]


def overlap(left: str, right: str) -> bool:
    """Return whether some path matches both globs."""
    shorter, longer = sorted((literal_prefix(_fold(glob)) for glob in (left, right)), key=len)
    if not longer.startswith(shorter):
        return False
    return _sequences_overlap(
        _parse_pattern(left), _parse_pattern(right), _ANY_NAME, _names_overlap
    )


def matches(glob: str, path: str) -> bool:
    return overlap(glob, escape(path))


def escape(path: str) -> str:
    """Return the glob that names exactly this path."""
    return path.replace("[", "[[]").replace("*", "[*]").replace("?", "[?]")


def is_literal(glob: str) -> bool:
    return not any(character in glob for character in "*?[")
