"""A run's folder: its worktree, its disposable checkout and its log."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from treadle import files, system
from treadle.board.model import Board
from treadle.errors import Unavailable
from treadle.git.repository import Repository
from treadle.home import Home
from treadle.runs.model import COMPLETED, MERGED, Run


def of_project(board: Board, home: Home) -> str:
    """One home may serve several stores, whose runs have the same numbers."""
    return os.path.join(os.path.realpath(home.runs), f"{board.project}-{board.db.id[:6]}")


def repository_of(board: Board, run: Run) -> Repository:
    """The clone that the run was staged in, or the caller's if that one has been moved."""
    main, clone = (
        board.db.value("SELECT main FROM clones WHERE common = ?", run.clone),
        board.place.clone,
    )
    if clone and (
        clone.checkout.common == run.clone
        or (not os.path.isdir(run.clone) and board.place.repository == run.repository)
    ):
        return Repository(clone.main)
    if main and os.path.isdir(main):
        return Repository(main)
    raise Unavailable(
        "clone_gone",
        f"{run.id} belongs to the clone at {run.clone}, which is not on this machine.",
        "Run the command in that clone.",
    )


def tip_of(repository: Repository, run: Run) -> str:
    """Where its branch stands now. A pull request's local branch may merely lag behind."""
    tip = repository.tip(run.branch)
    return run.head if tip is None or (run.pr and repository.contains(run.head, tip)) else tip


def latest(board: Board, run: Run) -> str:
    """The commit to show of a run: what it delivered, or else what its branch has by now."""
    with suppress(Unavailable):
        if run.state not in (MERGED, COMPLETED):
            return tip_of(repository_of(board, run), run)
    return run.head


def size(folder: str) -> int:
    """Bytes on disk."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


class Workspace:
    def __init__(self, board: Board, home: Home, name: str) -> None:
        self.folder = os.path.join(of_project(board, home), name)
        self.worktree = os.path.join(self.folder, name)
        """Named after the run, as the radar shows it."""
        self.checkout = os.path.join(self.folder, f"{name}-gate")
        self.scratch = os.path.join(self.folder, "scratch")
        self.log = os.path.join(self.folder, "log")
        self.record = os.path.join(self.folder, "process")
        self.worker_errors = os.path.join(self.folder, "worker.err")
        self._notes = os.path.join(self.folder, "worktree.json")

    def notes(self) -> dict[str, Any] | None:
        """None unless the worktree was made whole, so that an agent may have worked in it."""
        try:
            with open(self._notes, "rb") as file:
                return dict(json.load(file))
        except FileNotFoundError:
            return None

    def note(self, notes: dict[str, Any] | None) -> None:
        if notes is not None:
            files.replace(self._notes, json.dumps(notes).encode(), 0o600)
        elif os.path.exists(self._notes):
            os.remove(self._notes)

    @contextmanager
    def locked(self, patience: float = 120) -> Iterator[None]:
        """For changes to the worktree, which a cancellation may attempt beside its worker."""
        os.makedirs(self.folder, exist_ok=True)
        turn = system.lock_file(os.path.join(self.folder, "lock"), patience)
        try:
            yield
        finally:
            os.close(turn)
