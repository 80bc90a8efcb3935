"""A writable, disposable view of an installed folder: an overlay, or else a copy."""

import os
import stat
import sys
import tempfile
from dataclasses import dataclass

from treadle.environments import folders
from treadle.environments.paths import PathMap


@dataclass(frozen=True)
class _File:
    text: str
    mode: int


@dataclass(frozen=True)
class _Link:
    target: str


class Layer:
    """The folder `lower` as it is to appear at `target`, with some edits. `lower` is only read.

    Edits name paths relative to the folder. They take effect in `overlay` or `copy`.
    """

    def __init__(self, lower: str, target: str) -> None:
        self.lower, self.target = lower, target
        self._edits: dict[str, _File | _Link | None] = {}

    def entries(self, folder: str = "") -> list[os.DirEntry[str]]:
        return folders.entries(os.path.join(self.lower, folder))

    def read(self, path: str) -> str:
        """A file's text with the edits so far; "" if there is none."""
        if path not in self._edits:
            return folders.read(os.path.join(self.lower, path))
        edit = self._edits[path]
        return edit.text if isinstance(edit, _File) else ""

    def write(self, path: str, text: str, is_executable: bool = False) -> None:
        self._edits[path] = _File(text, 0o755 if is_executable else 0o644)

    def update(self, path: str, text: str) -> None:
        """Give a file new text, if it differs, and keep its mode."""
        if text != self.read(path):
            self.write(path, text, os.access(os.path.join(self.lower, path), os.X_OK))

    def touch(self, path: str) -> None:
        """Give a file the present time, and keep its text and mode."""
        self.write(path, self.read(path), os.access(os.path.join(self.lower, path), os.X_OK))

    def link(self, path: str, target: str) -> None:
        self._edits[path] = _Link(target)

    def remove(self, path: str) -> None:
        self._edits[path] = None

    def relink(self, path: str, moves: PathMap) -> None:
        """Make a link lead to the new place of what it led to, be it absolute or relative."""
        text = os.readlink(os.path.join(self.lower, path)).removeprefix("\\\\?\\")
        old, new = (
            os.path.normpath(os.path.join(root, os.path.dirname(path), text))
            for root in (self.lower, self.target)
        )
        if (wanted := moves.text(old)) != new:
            self.link(path, wanted)

    def _apply(self, root: str, is_overlay: bool) -> None:
        real_root = os.path.realpath(root)
        for path, edit in self._edits.items():
            place = os.path.normpath(os.path.join(real_root, path))
            parent = os.path.dirname(place)
            if os.path.realpath(parent) != parent:
                continue  # a write through a link could reach the user's files
            os.makedirs(parent, exist_ok=True)
            folders.remove(place)
            if isinstance(edit, _Link):
                folders.link(edit.target, place)
            elif isinstance(edit, _File):
                with open(place, "xb") as file:
                    file.write(folders.encode(edit.text))
                os.chmod(place, edit.mode)
            elif is_overlay and sys.platform == "linux":
                os.mknod(place, stat.S_IFCHR, 0)  # overlayfs's whiteout

    def overlay(self, scratch: str) -> list[str] | None:
        """Make the mount point and return the lower folders; None if whiteouts are refused."""
        top = tempfile.mkdtemp(prefix="layer-", dir=scratch)
        try:
            self._apply(top, is_overlay=True)
        except PermissionError:
            folders.remove(top)
            return None
        os.makedirs(self.target, exist_ok=True)
        return [self.lower, top]

    def copy(self) -> None:
        """Make `target` a real folder. One that is its own `lower` is edited in place."""
        if self.lower != self.target:
            folders.copy(self.lower, self.target)
        self._apply(self.target, is_overlay=False)
