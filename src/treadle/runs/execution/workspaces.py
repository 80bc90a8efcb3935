"""A run's folder (worktree, disposable checkout and log), and finding its clone."""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from treadle.board.model import Board
from treadle.errors import Unavailable
from treadle.git.repository import Repository
from treadle.git.run_worktrees import manager
from treadle.home import Home
from treadle.platform import system
from treadle.projects import resolve_on_hub
from treadle.projects.resolve import Clone, ProjectLocation
from treadle.remote import binding, checkouts
from treadle.runs.model import Run
from treadle.util import files

_MAX_TMPDIR_LENGTH = 30
"""Programs put sockets there, and a socket's path has room for about 100 bytes."""


def project_folder(board: Board) -> str:
    """Return the folder that holds a project's workspaces.

    Its name includes the store's id: one home may serve several stores, whose runs have the same
    numbers.
    """
    return os.path.join(os.path.realpath(board.home.runs), f"{board.project}-{board.db.id[:6]}")


def run_number(name: str) -> int | None:
    """Return the number of the run whose workspace has this name, if it is a run's."""
    return int(name[2:]) if name.startswith("R-") and name[2:].isdecimal() else None


def is_on_this_machine(home: Home, run: Run) -> bool:
    """Return whether the run belongs to this machine.

    Two machines may have clones at the same path. A SQLite store moves with its owner.
    """
    if run.machine is None or not (home.database_url or checkouts.is_remote_path(run.clone)):
        return True
    return run.machine == binding.machine_id(home)


def has_local_files(home: Home, run: Run) -> bool:
    """Return whether the run's branch and log should be on this disk."""
    if checkouts.is_remote_path(run.clone) or not is_on_this_machine(home, run):
        return False
    return os.path.isdir(run.clone) or not run.plan.shared


def local_clone(location: ProjectLocation) -> Clone | None:
    """Return the caller's clone, if it is on this machine."""
    clone = location.clone
    return clone if clone and not checkouts.is_remote_path(clone.main) else None


def repository_of(board: Board, run: Run) -> Repository:
    """Return the clone that has the run, or the caller's if that one is not on this disk."""
    clone = local_clone(board.location)
    is_on_disk = not checkouts.is_remote_path(run.clone) and os.path.isdir(run.clone)
    if clone and (
        clone.checkout.common_dir == run.clone
        or (not is_on_disk and board.location.repository == run.repository)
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


def worktree_repository(board: Board, run: Run) -> Repository:
    """Return the clone that owns this home's worktree of the run.

    The run may have moved to another machine since.
    """
    clone = local_clone(board.location)
    if (
        clone
        and board.location.repository == run.repository
        and not is_on_this_machine(board.home, run)
    ):
        return Repository(clone.main)
    return repository_of(board, run)


def find_usable_clone(board: Board, run: Run) -> Repository | None:
    """Return a clone on this disk in which the run could continue, if there is one."""
    if has_local_files(board.home, run):
        return repository_of(board, run)
    location = board.location
    if board.context.client.is_remote:
        location = resolve_on_hub.for_caller_without_files(
            board.db, board.project, board.home.folder
        )
    if (clone := local_clone(location)) is None or location.repository != run.repository:
        return None
    is_same_path = checkouts.strip_prefix(run.clone) == clone.checkout.common_dir
    is_runs_clone = is_same_path and is_on_this_machine(board.home, run)
    return Repository(clone.main) if is_runs_clone or (run.is_portable() and clone.origin) else None


def branch_tip(repository: Repository, run: Run) -> str:
    """Return the current tip of the run's branch.

    A branch that origin has too may merely lag behind here, and then the run's head counts.
    So it does for a hand-in, whose author may have gone on to other work on that branch.
    """
    if run.plan.hand_in_ref and run.branch == run.plan.branch:
        return run.head
    tip = repository.tip(run.branch)
    may_lag = run.pr or run.is_portable()
    return run.head if tip is None or (may_lag and repository.contains(run.head, tip)) else tip


def commit_to_show(board: Board, run: Run) -> str:
    """Return the commit that the run delivered, or else the current tip of its branch."""
    with suppress(Unavailable):
        if not run.has_succeeded() and has_local_files(board.home, run):
            return branch_tip(repository_of(board, run), run)
    return run.head


def environment_folder(checkout: str) -> str:
    """Return the folder for the dependencies that do not belong inside a checkout."""
    return f"{checkout}.environment"


def remove_checkout(repository: Repository, checkout: str) -> None:
    """Remove a checkout and its environment folder."""
    files.remove_tree(environment_folder(checkout))
    manager.remove_worktrees(repository, checkout)


def temporary_folder() -> AbstractContextManager[str]:
    """Create a TMPDIR for a run's programs, in /tmp if the usual path is too long."""
    is_long = len(usual := os.path.realpath(files.temporary_root())) > _MAX_TMPDIR_LENGTH
    parent = os.path.realpath("/tmp") if is_long and os.access("/tmp", os.W_OK) else usual
    return files.temporary_folder(parent)


class Workspace:
    """The paths in the folder of one run, plan review or check of the target."""

    def __init__(self, board: Board, name: str) -> None:
        self.home, self.folder = board.home, os.path.join(project_folder(board), name)
        self.caches = os.path.join(project_folder(board), "caches")
        """Caches of packages and builds. All of the project's runs write to them."""
        self.environments = os.path.join(project_folder(board), "environments")
        """Installed dependencies, for checkouts of the same lock files."""
        self.worktree = os.path.join(self.folder, name)
        """The agent's checkout. It is named after the run, which is how the radar shows it."""
        self.checkout = os.path.join(self.folder, f"{name}-gate")
        self.scratch = os.path.join(self.folder, "scratch")
        self.log = os.path.join(self.folder, "log")
        self.hidden_log = os.path.join(self.folder, "hidden.log")
        """The commands and output of hidden checks, which only the operator may read."""
        self.process_record = os.path.join(self.folder, "process")
        self.env_fingerprint = os.path.join(self.folder, "env")
        self.worker_errors = os.path.join(self.folder, "worker.err")
        self._state_file = os.path.join(self.folder, "worktree.json")

    def clear_temporary_folders(self) -> None:
        """Remove the temporary folders that a killed worker left."""
        files.sweep(self.home.folder)

    def read_state(self) -> dict[str, Any] | None:
        """Read the worktree's saved state.

        Returns None unless the worktree was fully prepared, so that an agent may have worked in it.
        """
        try:
            with open(self._state_file, "rb") as file:
                return dict(json.load(file))
        except FileNotFoundError:
            return None

    def write_state(self, state: dict[str, Any] | None) -> None:
        """Save the worktree's state, or remove it if None is given."""
        if state is not None:
            files.write_atomically(self._state_file, json.dumps(state).encode(), 0o600)
        elif os.path.exists(self._state_file):
            os.remove(self._state_file)

    @contextmanager
    def locked(self, timeout: float = 120) -> Iterator[None]:
        """Lock the worktree, which the worker and a cancellation may both try to change."""
        os.makedirs(self.folder, exist_ok=True)
        with system.locked(os.path.join(self.folder, "lock"), timeout):
            yield
