"""A writable, disposable view of an installed folder: an overlay, or else a copy."""

import os
import stat
import sys
import tempfile
from dataclasses import dataclass

from treadle.environments import filesystem
from treadle.environments.path_mapping import PathMap


@dataclass(frozen=True)
class _File:
    """An edit that writes a file."""

    text: str
    mode: int


@dataclass(frozen=True)
class _Link:
    """An edit that creates a link."""

    target: str


class Layer:
    """The folder `lower` as it is to appear at `target`, with edits. `lower` is only read.

    Edits name paths relative to the folder. They take effect in `build_overlay` or `copy`.
    """

    def __init__(self, lower: str, target: str) -> None:
        self.lower, self.target = lower, target
        self._edits: dict[str, _File | _Link | None] = {}

    def list_dir(self, folder: str = "") -> list[os.DirEntry[str]]:
        return filesystem.list_dir(os.path.join(self.lower, folder))

    def read(self, path: str) -> str:
        """Return a file's text with the edits so far; "" if there is no such file."""
        if path not in self._edits:
            return filesystem.read_text(os.path.join(self.lower, path))
        edit = self._edits[path]
        return edit.text if isinstance(edit, _File) else ""

    def write(self, path: str, text: str, is_executable: bool = False) -> None:
        self._edits[path] = _File(text, 0o755 if is_executable else 0o644)

    def update(self, path: str, text: str) -> None:
        """Replace a file's text if it differs, and keep its mode."""
        if text != self.read(path):
            self.write(path, text, os.access(os.path.join(self.lower, path), os.X_OK))

    def touch(self, path: str) -> None:
        """Set a file's mtime to now, and keep its text and mode."""
        self.write(path, self.read(path), os.access(os.path.join(self.lower, path), os.X_OK))

    def link(self, path: str, target: str) -> None:
        self._edits[path] = _Link(target)

    def remove(self, path: str) -> None:
        self._edits[path] = None

    def relink(self, path: str, path_map: PathMap) -> None:
        """Point an absolute or relative symlink at the new location of its target."""
        text = os.readlink(os.path.join(self.lower, path)).removeprefix("\\\\?\\")
        old, new = (
            os.path.normpath(os.path.join(root, os.path.dirname(path), text))
            for root in (self.lower, self.target)
        )
        if (wanted := path_map.rewrite_text(old)) != new:
            self.link(path, wanted)

    def _apply(self, root: str, is_overlay: bool) -> None:
        real_root = os.path.realpath(root)
        for path, edit in self._edits.items():
            destination = os.path.normpath(os.path.join(real_root, path))
            parent = os.path.dirname(destination)
            if os.path.realpath(parent) != parent:
                continue  # a write through a link could reach the user's files
            os.makedirs(parent, exist_ok=True)
            filesystem.remove(destination)
            if isinstance(edit, _Link):
                filesystem.link(edit.target, destination)
            elif isinstance(edit, _File):
                with open(destination, "xb") as file:
                    file.write(filesystem.encode(edit.text))
                os.chmod(destination, edit.mode)
            elif is_overlay and sys.platform == "linux":
                os.mknod(destination, stat.S_IFCHR, 0)  # overlayfs's whiteout

    def build_overlay(self, scratch: str) -> list[str] | None:
        """Create the mount point and return the lower folders; None if whiteouts are refused."""
        edits_dir = tempfile.mkdtemp(prefix="layer-", dir=scratch)
        try:
            self._apply(edits_dir, is_overlay=True)
        except PermissionError:
            filesystem.remove(edits_dir)
            return None
        os.makedirs(self.target, exist_ok=True)
        return [self.lower, edits_dir]

    def copy(self) -> None:
        """Make `target` a real folder with the edits. If it is `lower`, edit it in place."""
        if self.lower != self.target:
            filesystem.copy_tree(self.lower, self.target)
        self._apply(self.target, is_overlay=False)
