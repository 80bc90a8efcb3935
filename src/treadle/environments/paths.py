"""Rewriting paths that lead to one folder so that they lead to another."""

import os
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import PurePath

_BEFORE = r"(?:(?<![\w.~-])|(?<=-[IL]))"
_AFTER = r"""(?=[/\\'"`:;,)\]}\r\n]| [-/]|$)"""
"""A space ends a path only before an option or another path, since `shop 2` is not `shop`."""


def relative(path: str, folder: str) -> str | None:
    """`path` from `folder` as git spells it: "" for the folder itself, None if it is outside."""
    inner, outer = PurePath(os.path.normpath(path)), PurePath(folder)
    if not inner.is_relative_to(outer):
        return None
    return "/".join(inner.parts[len(outer.parts) :])


def is_under(path: str, folder: str) -> bool:
    """Whether a path of the commit is, or is in, one of its folders. Its root is ""."""
    return not folder or path == folder or path.startswith(f"{folder}/")


class PathMap:
    """Old folders and their new places. The longest old path that matches wins."""

    def __init__(self, moves: Mapping[str, str]) -> None:
        self.moves = dict(moves)

    def plus(self, moves: Mapping[str, str]) -> "PathMap":
        return PathMap(self.moves | dict(moves))

    def spelled(self, spell: Callable[[str], str]) -> "PathMap":
        """The same map for text in which paths are escaped by `spell`."""
        return PathMap({spell(old): spell(new) for old, new in self.moves.items()})

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        olds = "|".join(map(re.escape, sorted(self.moves, key=len, reverse=True)))
        return re.compile(f"{_BEFORE}(?:{olds}){_AFTER}")

    def text(self, text: str) -> str:
        """Rewrite every path in some text."""
        if not any(old in text for old in self.moves):
            return text
        return self._pattern.sub(lambda found: self.moves[found[0]], text)

    def path(self, path: str) -> str:
        """Rewrite one path, also if it reaches an old folder through `..` or a link."""
        if not os.path.isabs(path):
            return path
        for spell in (os.path.normpath, os.path.realpath):
            spelling = spell(path)
            if (moved := self.text(spelling)) != spelling:
                return moved
        return path
