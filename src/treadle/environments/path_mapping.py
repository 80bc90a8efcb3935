"""Rewrite paths under one folder to paths under another."""

import os
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import PurePath

_PATH_START = r"(?:(?<![\w.~-])|(?<=-[IL]))"
_PATH_END = r"""(?=[/\\'"`:;,)\]}\r\n]| [-/]|$)"""
"""A space ends a path only before an option or another path, since `shop 2` is not `shop`."""


def relative_to(path: str, folder: str) -> str | None:
    """Return `path` as a git path from `folder`: "" for the folder itself, None if outside."""
    inner, outer = PurePath(os.path.normpath(path)), PurePath(folder)
    if not inner.is_relative_to(outer):
        return None
    return "/".join(inner.parts[len(outer.parts) :])


class PathMap:
    """A map from old folders to new ones. The longest matching old path wins."""

    def __init__(self, mapping: Mapping[str, str]) -> None:
        self.mapping = dict(mapping)

    def extended(self, mapping: Mapping[str, str]) -> "PathMap":
        return PathMap(self.mapping | dict(mapping))

    def escaped(self, escape: Callable[[str], str]) -> "PathMap":
        """Return the same map for text in which paths are escaped by `escape`."""
        return PathMap({escape(old): escape(new) for old, new in self.mapping.items()})

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        olds = "|".join(map(re.escape, sorted(self.mapping, key=len, reverse=True)))
        return re.compile(f"{_PATH_START}(?:{olds}){_PATH_END}")

    def rewrite_text(self, text: str) -> str:
        """Rewrite every path in some text."""
        if not any(old in text for old in self.mapping):
            return text
        return self._pattern.sub(lambda found: self.mapping[found[0]], text)

    def rewrite_path(self, path: str) -> str:
        """Rewrite one path, even if it reaches an old folder through `..` or a symlink."""
        if not os.path.isabs(path):
            return path
        for normalize in (os.path.normpath, os.path.realpath):
            normalized = normalize(path)
            if (moved := self.rewrite_text(normalized)) != normalized:
                return moved
        return path
