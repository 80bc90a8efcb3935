"""One worktree as it is now. A hook reads a very large one a slice at a time."""

from __future__ import annotations

import os
import posixpath
import time
from collections.abc import Collection

from treadle.git import layout
from treadle.git.program import TooSlow
from treadle.git.reading import Reader, Status
from treadle.radar.records import Sweep
from treadle.radar.worktrees import Worktree

_PIECES = 6
_MAX_PATHSPECS = 200


class Snapshot:
    def __init__(
        self, worktree: Worktree, reader: Reader, status: Status, trunks: list[str]
    ) -> None:
        self.worktree = worktree
        self.reader = reader
        self.head = status.head
        self.changes = status.changes
        self.trunks = trunks
        self.is_attended = worktree.is_attended
        self.unfinished = worktree.checkout.unfinished() or (status.is_unmerged and "merge")
        self._outline = ascii((self.head, self.changes, trunks, self.is_attended, self.unfinished))

    def state(self, read: list[str]) -> str:
        """The same for as long as a comparison that reads these files would find the same."""
        files = (os.path.join(self.worktree.root, path) for path in read if path in self.changes)
        return self._outline + str([_stamp(file) for file in files])


def _stamp(file: str) -> tuple[object, ...]:
    if os.path.isdir(file) and (submodule := layout.locate(file, "")):
        return (submodule.head(),)
    try:
        found = os.lstat(file)
    except OSError:
        return ()
    return found.st_size, found.st_ino, found.st_mtime_ns, found.st_ctime_ns


def _inside(reader: Reader, folder: str) -> set[str]:
    try:
        names = os.listdir(os.path.join(reader.checkout.root, folder))
    except OSError:
        return set()
    return {posixpath.join(folder, name) for name in names if name != ".git"}


def _cut(reader: Reader, sweep: Sweep) -> None:
    """Make several slices of the first. Each stays a few names, as git tries all on every file."""
    names, opened = sweep.slices[0] if sweep.slices else [""], []
    while len(names) == 1:
        tracked = reader.fields("ls-tree", "-z", "--name-only", "HEAD", "--", f"./{names[0]}/")
        if not (inside := sorted(_inside(reader, names[0]).union(tracked) - set(names))):
            break
        opened += names
        names = inside
    pieces = [names[n::_PIECES] for n in range(min(_PIECES, len(names)))]
    sweep.slices = [*sweep.slices[1:], *pieces] if len(pieces) == 1 else pieces + sweep.slices[1:]
    sweep.opened += opened


def _few(paths: Collection[str]) -> list[str]:
    """Many paths give way to their folders."""
    depth = max((path.count("/") + 1 for path in paths), default=0)
    while len(paths) > _MAX_PATHSPECS and (depth := depth - 1):
        paths = {"/".join(path.split("/")[:depth]) for path in paths}
    return sorted(paths)


def _advance(reader: Reader, sweep: Sweep, seconds: float) -> Status | None:
    """Read as many slices as there is time for. Returns the status if it could be read whole."""
    until, was_given_its_time = time.monotonic() + seconds, reader.left() >= seconds
    covered = set(sweep.opened).union(*sweep.slices)
    if new := {path for folder in sweep.opened for path in _inside(reader, folder)} - covered:
        sweep.slices[0] += sorted(new)
    try:
        if not sweep.slices:
            return reader.status(until=until)
        for names in list(sweep.slices):
            sweep.paths = sorted({*sweep.paths, *reader.status(names, until=until).codes})
            sweep.slices = [*sweep.slices[1:], names]
            was_given_its_time = False
        sweep.slices, sweep.opened = [], []  # it all fitted, so the machine was only busy
    except TooSlow:
        if was_given_its_time:
            _cut(reader, sweep)
    return None


def in_slices(reader: Reader, sweep: Sweep, known: Collection[str], seconds: float) -> Status:
    """Look for changes for so many seconds. If that is not enough, see to those `known` so far."""
    if not sweep.is_resting and (whole := _advance(reader, sweep, seconds)):
        return whole
    status = reader.status(_few({*sweep.paths, *known}) or [".git"])  # which matches nothing
    sweep.paths = sorted(status.codes)
    return status
