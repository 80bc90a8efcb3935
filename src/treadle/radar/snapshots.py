"""One worktree as it is now. A hook reads a very large one a slice at a time."""

from __future__ import annotations

import os
import posixpath
import time
from collections.abc import Collection
from contextlib import suppress

from treadle.git import layout
from treadle.git.changes import TooSlow
from treadle.git.reading import Reader, Status
from treadle.radar.records import Sweep
from treadle.radar.worktrees import Worktree

_MAX_SLICES = 256
_NAMES_A_SLICE = 4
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
        self.is_attended = bool(worktree.active())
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


def _names(reader: Reader, wanted: int) -> list[str]:
    """Files and folders that cover the worktree between them: as many as wanted, if it can."""
    names, folders = set[str](), [""]
    while folders and len(names) + len(folders) < wanted:
        listed = reader.fields("ls-tree", "-z", "HEAD", "--", *(f"./{f}/" for f in folders))
        tracked = dict(line.split("\t", 1)[::-1] for line in listed)
        for folder in folders:
            with suppress(OSError):
                there = os.listdir(os.path.join(reader.checkout.root, folder))
                names.update(posixpath.join(folder, name) for name in there if name != ".git")
        folders = [path for path, facts in tracked.items() if " tree " in facts]
        names = (names | set(tracked)) - set(folders)
    return sorted([*names, *folders])


def _few(paths: Collection[str]) -> list[str]:
    """Git tries each pathspec on each file, so many paths give way to their folders."""
    depth = max((path.count("/") + 1 for path in paths), default=0)
    while len(paths) > _MAX_PATHSPECS and (depth := depth - 1):
        paths = {"/".join(path.split("/")[:depth]) for path in paths}
    return sorted(paths)


def _advance(reader: Reader, sweep: Sweep, until: float) -> Status | None:
    """Read as many slices as there is time for. Returns the status if one slice is all."""
    if sweep.slices == 1:
        return reader.status(until=until)
    names = _names(reader, sweep.slices * _NAMES_A_SLICE)
    for _ in range(sweep.slices):
        if part := names[sweep.turn % sweep.slices :: sweep.slices]:
            sweep.paths = sorted({*sweep.paths, *reader.status(part, until=until).codes})
        sweep.turn += 1
    sweep.slices //= 2  # it all fitted, so perhaps the machine was only busy
    return None


def in_slices(reader: Reader, sweep: Sweep, known: Collection[str], seconds: float) -> Status:
    """Look for changes for so many seconds. If that is not enough, see to those `known` so far."""
    turn, has_its_share = sweep.turn, reader.left() >= seconds
    try:
        if whole := _advance(reader, sweep, time.monotonic() + seconds):
            return whole
    except TooSlow:
        if has_its_share and sweep.turn == turn:
            sweep.slices = min(sweep.slices * 2, _MAX_SLICES)
    status = reader.status(_few({*sweep.paths, *known}) or [".git"])  # which matches nothing
    sweep.paths = sorted(status.codes)
    return status
