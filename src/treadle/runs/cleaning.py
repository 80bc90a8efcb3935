"""Reclaiming the disk. Work that is not merged is never deleted."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress

from treadle.board.model import Board
from treadle.errors import TreadleError, Unavailable
from treadle.git import worktrees
from treadle.git.repository import Repository
from treadle.git.worktrees import Worktree
from treadle.home import Home
from treadle.processes import supervision
from treadle.runs import commits, model, target, workspace
from treadle.runs.commits import Notes
from treadle.runs.model import MERGED, Run
from treadle.runs.workspace import Workspace
from treadle.text import some


def _unsaved(repository: Repository, space: Workspace, run: Run) -> str | None:
    """What the worktree holds that no branch does."""
    notes, worktree = Notes.of(space), Worktree(space.worktree)
    if notes is None:
        return None
    if not worktree.is_whole():
        return "it is no longer a git worktree"
    dirty = [path for path in worktree.dirty() if commits.is_work(worktree, notes, path)]
    dirty = dirty or commits.other_repositories(space)
    if dirty:
        return f"it has uncommitted changes to {some(dirty)}"
    head = worktree.resolve("HEAD")
    if head not in (run.merged and run.head, run.base, notes.merge) and not repository.text(
        "for-each-ref", "--count=1", f"--contains={head}", "refs/heads", "refs/remotes"
    ):
        return "it has commits that are on no branch"
    return None


def reclaim(repository: Repository, space: Workspace, run: Run) -> str | None:
    """Remove the run's checkouts, or else say why its worktree is kept."""
    if not (os.path.isdir(space.worktree) or os.path.isdir(space.checkout)):
        return None
    try:
        with space.locked():
            worktrees.remove(repository, space.checkout)
            if not (obstacle := _unsaved(repository, space, run)):
                space.note(None)
                worktrees.remove(repository, space.worktree)
            return obstacle
    except (TreadleError, OSError) as error:
        return f"it cannot be removed ({getattr(error, 'message', error)})"


def _is_in_target(repository: Repository, run: Run) -> bool:
    """True too for a run that made no commit."""
    tip = target.known_tip(repository, run.plan.target, run.plan.deliver)
    return run.state == MERGED or run.head == run.plan.head or repository.reaches(tip, run.head)


def save_leftovers(board: Board, home: Home, run: Run) -> None:
    """Of a run that was cancelled. What cannot be committed stays in the worktree."""
    space = Workspace(board, home, run.id)
    supervision.end_leftovers(space.record)
    with suppress(TreadleError, OSError):
        before, repository = Notes.of(space), workspace.repository_of(board, run)
        saved = before and commits.save_work(repository, space, run)
        if before and saved and (saved[1] != before.tip or before.made_on == run.head):
            with board.db.write(board.project):
                if (now := model.get(board, run.num)).epoch == run.epoch and now.head != saved[1]:
                    commits.adopt(board, now, *saved)
                    model.save(board, now)


def with_folders(board: Board, home: Home) -> Iterator[tuple[Run, Workspace]]:
    """The runs that have ended and still take up room here."""
    folder = workspace.of_project(board, home)
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else []:
        if name.startswith("R-") and name[2:].isdecimal():
            for run in model.select(board, "num = ? AND ended_at IS NOT NULL", int(name[2:])):
                yield run, Workspace(board, home, run.id)


def after_crashes(board: Board, home: Home) -> None:
    """A worker may have died between a run's success and the removal of its worktree."""
    for run, space in with_folders(board, home):
        if (
            run.has_succeeded()
            and workspace.is_at_hand(home, run)
            and os.path.isdir(space.worktree)
            and os.path.isdir(run.clone)
        ):
            reclaim(workspace.repository_of(board, run), space, run)


def clean(board: Board, home: Home, run: Run, *, unmerged: bool, logs: bool) -> str | None:
    """Returns why its worktree is kept, if it is."""
    space = Workspace(board, home, run.id)
    try:
        repository = workspace.keeper_of(board, home, run)
    except Unavailable:
        return "its clone is gone" if os.path.isdir(space.worktree) else None
    if os.path.isdir(space.worktree) and not (unmerged or _is_in_target(repository, run)):
        return f"{run.branch} is not merged"
    if obstacle := reclaim(repository, space, run):
        return obstacle
    is_ours = run.state == MERGED and run.branch != run.plan.branch
    if is_ours and repository.tip(run.branch) == run.head:  # git says no if it is checked out
        repository.output("branch", "--quiet", "-D", "--", run.branch, may_say_no=True)
    if logs:
        shutil.rmtree(space.folder, ignore_errors=True)
    return None
