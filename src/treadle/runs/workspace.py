"""A run's folder: its worktree, its disposable checkout and its log."""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from treadle import files, system
from treadle.board.model import Board
from treadle.errors import Unavailable
from treadle.git import worktrees
from treadle.git.repository import Repository
from treadle.home import Home
from treadle.projects import visiting
from treadle.projects.resolve import Clone, Place
from treadle.remote import binding, checkouts
from treadle.runs.model import Run

_LONGEST_TMPDIR = 30
"""Programs put sockets there, and a socket's path has room for about 100 bytes."""


def of_project(board: Board) -> str:
    """One home may serve several stores, whose runs have the same numbers."""
    return os.path.join(os.path.realpath(board.home.runs), f"{board.project}-{board.db.id[:6]}")


def is_of_machine(home: Home, run: Run) -> bool:
    """Two machines may have clones at the same path. A SQLite store goes where its owner does."""
    if run.machine is None or not (home.database_url or checkouts.is_afar(run.clone)):
        return True
    return run.machine == binding.machine(home)


def is_at_hand(home: Home, run: Run) -> bool:
    """Whether its branch and its log are to be looked for on this disk."""
    if checkouts.is_afar(run.clone) or not is_of_machine(home, run):
        return False
    return os.path.isdir(run.clone) or not run.plan.shared


def callers_clone(place: Place) -> Clone | None:
    return place.clone if place.clone and not checkouts.is_afar(place.clone.main) else None


def repository_of(board: Board, run: Run) -> Repository:
    """The clone that has the run, or the caller's if that one is not on this disk."""
    clone = callers_clone(board.place)
    is_on_disk = not checkouts.is_afar(run.clone) and os.path.isdir(run.clone)
    if clone and (
        clone.checkout.common == run.clone
        or (not is_on_disk and board.place.repository == run.repository)
    ):
        return Repository(clone.main)
    main = is_on_disk and board.db.value("SELECT main FROM clones WHERE common = ?", run.clone)
    if main and os.path.isdir(main):
        return Repository(main)
    raise Unavailable(
        "clone_gone",
        f"{run.id} belongs to the clone at {run.clone}, which is not on this machine.",
        "Run the command in that clone.",
    )


def keeper_of(board: Board, run: Run) -> Repository:
    """The clone that this home's worktree of the run is in, though the run has moved on since."""
    clone = callers_clone(board.place)
    if clone and board.place.repository == run.repository and not is_of_machine(board.home, run):
        return Repository(clone.main)
    return repository_of(board, run)


def clone_for(board: Board, run: Run) -> Repository | None:
    """One on this disk in which the run could go on."""
    if is_at_hand(board.home, run):
        return repository_of(board, run)
    place = board.place
    if board.context.client.is_remote:
        place = visiting.on_this_disk(board.db, board.project, board.home.folder)
    if (clone := callers_clone(place)) is None or place.repository != run.repository:
        return None
    is_its_own = checkouts.plain(run.clone) == clone.checkout.common and is_of_machine(
        board.home, run
    )
    return Repository(clone.main) if is_its_own or (run.can_travel() and clone.origin) else None


def tip_of(repository: Repository, run: Run) -> str:
    """Where its branch stands now. One that origin has too may merely lag behind here."""
    tip = repository.tip(run.branch)
    may_lag = run.pr or run.can_travel()
    return run.head if tip is None or (may_lag and repository.contains(run.head, tip)) else tip


def latest(board: Board, run: Run) -> str:
    """The commit to show of a run: what it delivered, or else what its branch has by now."""
    with suppress(Unavailable):
        if not run.has_succeeded() and is_at_hand(board.home, run):
            return tip_of(repository_of(board, run), run)
    return run.head


def environment_of(checkout: str) -> str:
    """The folder for those of a checkout's dependencies that do not belong inside it."""
    return f"{checkout}.environment"


def remove_checkout(repository: Repository, checkout: str) -> None:
    files.remove_tree(environment_of(checkout))
    worktrees.remove(repository, checkout)


def temporary_folder() -> AbstractContextManager[str]:
    """A TMPDIR for a run's programs."""
    is_long = len(usual := os.path.realpath(files.temporary_root())) > _LONGEST_TMPDIR
    parent = os.path.realpath("/tmp") if is_long and os.access("/tmp", os.W_OK) else usual
    return files.temporary_folder(parent)


class Workspace:
    def __init__(self, board: Board, name: str) -> None:
        self.home, self.folder = board.home, os.path.join(of_project(board), name)
        self.caches = os.path.join(of_project(board), "caches")
        """Of packages and builds. All of the project's runs write to them."""
        self.environments = os.path.join(of_project(board), "environments")
        """Installed dependencies, for checkouts of the same lock files."""
        self.worktree = os.path.join(self.folder, name)
        """Named after the run, as the radar shows it."""
        self.checkout = os.path.join(self.folder, f"{name}-gate")
        self.scratch = os.path.join(self.folder, "scratch")
        self.log = os.path.join(self.folder, "log")
        self.record = os.path.join(self.folder, "process")
        self.worker_errors = os.path.join(self.folder, "worker.err")
        self._notes = os.path.join(self.folder, "worktree.json")

    def clear_temporary_folders(self) -> None:
        """Those that a killed worker left."""
        files.sweep(self.home.folder)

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
        with system.locked(os.path.join(self.folder, "lock"), patience):
            yield
