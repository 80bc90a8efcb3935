"""A snapshot of one worktree's changes. A hook reads a very large one in slices."""

from __future__ import annotations

import os
import posixpath
import time
from collections.abc import Collection

from treadle.git import layout
from treadle.git.read_only import ReadOnlyGit, WorktreeStatus
from treadle.git.runner import GitTimeout
from treadle.radar.records import Sweep
from treadle.radar.worktrees import AgentWorktree

_SLICES_PER_SPLIT = 6
_MAX_PATHSPECS = 200


class Snapshot:
    """A worktree's commit and uncommitted changes at one moment."""

    def __init__(
        self,
        worktree: AgentWorktree,
        reader: ReadOnlyGit,
        status: WorktreeStatus,
        trunks: dict[str, str],
    ) -> None:
        self.worktree = worktree
        self.reader = reader
        self.head = status.head
        self.changes = status.changes
        self.trunks = trunks
        """The trunk's tips in its clone, by name."""
        self.has_active_agent = worktree.has_active_agent
        self.unfinished = worktree.checkout.operation_in_progress() or (
            status.is_unmerged and "merge"
        )
        self._outline = ascii(
            (self.head, self.changes, trunks, self.has_active_agent, self.unfinished)
        )

    def at_commit(self, commit: str) -> Snapshot:
        """Return a snapshot of one of the trunk's commits, in which all changes count."""
        status = WorktreeStatus([])
        status.head = commit
        return Snapshot(self.worktree, self.reader, status, {})

    def fingerprint(self, read: list[str]) -> str:
        """Return text that changes whenever a comparison that reads these files could."""
        files = (os.path.join(self.worktree.root, path) for path in read if path in self.changes)
        return self._outline + str([_file_fingerprint(file) for file in files])


def _file_fingerprint(file: str) -> tuple[object, ...]:
    if os.path.isdir(file) and (submodule := layout.find_checkout(file, "")):
        return (submodule.head(),)
    try:
        status = os.lstat(file)
    except OSError:
        return ()
    return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns


def _list_folder(reader: ReadOnlyGit, folder: str) -> set[str]:
    try:
        names = os.listdir(os.path.join(reader.checkout.root, folder))
    except OSError:
        return set()
    return {posixpath.join(folder, name) for name in names if name != ".git"}


def _split_first_slice(reader: ReadOnlyGit, sweep: Sweep) -> None:
    """Split the first slice into several.

    Each stays a few names long, as git tries all of them on every file.
    """
    names, opened = sweep.slices[0] if sweep.slices else [""], []
    while len(names) == 1:
        tracked = reader.run_split("ls-tree", "-z", "--name-only", "HEAD", "--", f"./{names[0]}/")
        if not (inside := sorted(_list_folder(reader, names[0]).union(tracked) - set(names))):
            break
        opened += names
        names = inside
    pieces = [names[n::_SLICES_PER_SPLIT] for n in range(min(_SLICES_PER_SPLIT, len(names)))]
    sweep.slices = [*sweep.slices[1:], *pieces] if len(pieces) == 1 else pieces + sweep.slices[1:]
    sweep.opened += opened


def _limit_pathspecs(paths: Collection[str]) -> list[str]:
    """Replace paths with their folders until there are few enough for git."""
    depth = max((path.count("/") + 1 for path in paths), default=0)
    while len(paths) > _MAX_PATHSPECS and (depth := depth - 1):
        paths = {"/".join(path.split("/")[:depth]) for path in paths}
    return sorted(paths)


def _advance(reader: ReadOnlyGit, sweep: Sweep, seconds: float) -> WorktreeStatus | None:
    """Read as many slices as time allows. Return the status if it could be read whole."""
    until, had_full_time = time.monotonic() + seconds, reader.seconds_left() >= seconds
    covered = set(sweep.opened).union(*sweep.slices)
    if new := {path for folder in sweep.opened for path in _list_folder(reader, folder)} - covered:
        sweep.slices[0] += sorted(new)
    try:
        if not sweep.slices:
            return reader.status(until=until)
        for names in list(sweep.slices):
            sweep.paths = sorted({*sweep.paths, *reader.status(names, until=until).codes})
            sweep.slices = [*sweep.slices[1:], names]
            had_full_time = False
        sweep.slices, sweep.opened = [], []  # all were read in time: stop slicing
    except GitTimeout:
        if had_full_time:
            _split_first_slice(reader, sweep)
    return None


def read_status_in_slices(
    reader: ReadOnlyGit, sweep: Sweep, edited: Collection[str], seconds: float
) -> WorktreeStatus:
    """Read the status within `seconds`, or else only for `edited` and the sweep's paths."""
    if not sweep.is_resting and (whole := _advance(reader, sweep, seconds)):
        return whole
    pathspecs = _limit_pathspecs({*sweep.paths, *edited}) or [".git"]  # which matches nothing
    status = reader.status(pathspecs)
    sweep.paths = sorted(status.codes)
    return status
