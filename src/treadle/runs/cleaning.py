"""Reclaiming the disk. Work that is not merged is never deleted."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, filterfalse

from treadle import files
from treadle.board.model import Board
from treadle.errors import TreadleError, Unavailable
from treadle.git import worktrees
from treadle.git.repository import Repository
from treadle.git.worktree import Worktree
from treadle.processes import supervision
from treadle.runs import commits, ignored, model, target, workspace
from treadle.runs.commits import Notes
from treadle.runs.model import MERGED, Run
from treadle.runs.target import Tips
from treadle.runs.workspace import Workspace
from treadle.text import some


def irreplaceable(repository: Repository, space: Workspace) -> str | None:
    """What the worktree holds that no commit of its files could."""
    if found := commits.other_repositories(repository, space):
        return f"it has work in {some(found)}, which is a submodule or a nested repository"
    if Notes.of(space) and Worktree.at(space.worktree).has_own_commits(repository):
        return "it has commits or a stash that your clone lacks"
    return None


def _unsaved(repository: Repository, space: Workspace, run: Run) -> str | None:
    """What the worktree holds that no branch does."""
    if (notes := Notes.of(space)) is None:
        return None
    worktrees.repair(repository, space.worktree)
    if not (worktree := Worktree.at(space.worktree)).is_whole():
        return "it is no longer a git worktree"
    dirty = [path for path in worktree.dirty() if commits.is_work(worktree, notes, path)]
    if dirty := [path for path in dirty if not path.endswith("/")]:
        return f"it has uncommitted changes to {some(dirty)}"
    head = worktree.resolve("HEAD")
    is_known = head in (None, run.merged and run.head, run.base, notes.merge)
    if not (is_known or repository.is_on_a_ref(head or "", "refs/heads", "refs/remotes")):
        return "it has commits that are on no branch"
    return irreplaceable(repository, space)


def reclaim(repository: Repository, space: Workspace, run: Run) -> str | None:
    """Remove the run's checkouts, or else say why its worktree is kept."""
    if not (os.path.isdir(space.worktree) or os.path.isdir(space.checkout)):
        return None
    try:
        with space.locked():
            workspace.remove_checkout(repository, space.checkout)
            if not (obstacle := _unsaved(repository, space, run)):
                notes = Notes.of(space)
                ignored.keep(space)
                for sibling in notes.siblings if notes else ():
                    files.remove_tree(sibling)
                space.note(None)
                workspace.remove_checkout(repository, space.worktree)
            return obstacle
    except (TreadleError, OSError) as error:
        return f"it cannot be removed ({getattr(error, 'message', error)})"


def set_aside(repository: Repository, space: Workspace, epoch: int) -> str:
    """Keep a worktree under another name, which is returned. Call it with the worktree locked."""
    names = (f"{space.worktree}-before-{number}" for number in count(epoch))
    worktrees.move(repository, space.worktree, kept := next(filterfalse(os.path.exists, names)))
    space.note(None)
    return os.path.basename(kept)


def _set_aside_earlier(space: Workspace) -> list[str]:
    pattern = re.escape(os.path.basename(space.worktree)) + r"-(before|of)-\d+"
    return sorted(name for name in os.listdir(space.folder) if re.fullmatch(pattern, name))


def _is_in_target(repository: Repository, run: Run, tips: Tips) -> bool:
    """Whether the target holds its work now. True too for a run that made no commit."""
    if run.head == run.plan.head and run.state != MERGED:
        return True
    tip = tips.of(repository, run)
    return any(repository.reaches(tip, commit) for commit in (run.merged, run.head) if commit)


def _adopt(board: Board, seen: Run, notes: Notes) -> None:
    with board.db.write(board.project):
        if (run := model.get(board, seen.num)).epoch == seen.epoch and run.head != notes.tip:
            commits.adopt(board, run, notes.branch, notes.tip, notes.base)
            model.save(board, run)


def save_leftovers(board: Board, run: Run) -> None:
    """Of a run that was cancelled. What cannot be committed stays in the worktree."""
    space = Workspace(board, run.id)
    supervision.end_leftovers(space.record)
    with suppress(TreadleError, OSError):
        before, repository = Notes.of(space), workspace.repository_of(board, run)
        if before:
            with space.locked():
                saved = commits.commit_work(repository, space, run)
            if saved and (saved.tip != before.tip or before.made_on == run.head):
                _adopt(board, run, saved)


def save_fix(board: Board, run: Run) -> None:
    """Put what was committed by hand in an idle run's worktree on its branch.

    The worktree also gets the target's present tip, for whoever is about to merge that in.
    """
    space = Workspace(board, run.id)
    is_idle = not (run.has_succeeded() or run.intent or model.has_worker(board, run))
    if not (is_idle and workspace.is_at_hand(board.home, run) and Notes.of(space)):
        return
    repository, saved = workspace.repository_of(board, run), None
    try:
        with space.locked():
            if commits.has_moved_by_hand(space, run):
                saved = commits.take_fix(repository, space, run)
            tip = target.known_tip(repository, run.plan.target, run.plan.deliver)
            commits.show_target(space, run, tip)
    except OSError as error:  # which a reader does without
        raise Unavailable.of(error) from error
    if saved:
        _adopt(board, run, saved)


def with_folders(board: Board) -> Iterator[tuple[Run, Workspace]]:
    """The runs that have ended and still take up room here."""
    folder = workspace.of_project(board)
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else []:
        if name.startswith("R-") and name[2:].isdecimal():
            for run in model.select(board, "num = ? AND ended_at IS NOT NULL", int(name[2:])):
                yield run, Workspace(board, run.id)


def clear_abandoned(board: Board) -> None:
    """Remove the throwaway checkouts of a killed check of the base, or of a killed plan gate."""
    folder, clone = workspace.of_project(board), workspace.callers_clone(board.place)
    for name in os.listdir(folder) if os.path.isdir(folder) else []:
        if clone and (found := re.fullmatch(r"base|(plan-T-\d+)-.+", name)):
            space, holder = (Workspace(board, each) for each in (name, found[1] or name))
            with suppress(TreadleError, OSError), holder.locked(patience=0):
                supervision.end_leftovers(space.record)
                if os.path.isdir(space.checkout):
                    workspace.remove_checkout(Repository(clone.main), space.checkout)
                files.remove_tree(space.folder if found[1] else space.scratch)


def after_crashes(board: Board) -> None:
    """A worker may have died between a run's success and the removal of its worktree."""
    clear_abandoned(board)
    for run, space in with_folders(board):
        if (
            run.has_succeeded()
            and workspace.is_at_hand(board.home, run)
            and os.path.isdir(space.worktree)
            and os.path.isdir(run.clone)
        ):
            reclaim(workspace.repository_of(board, run), space, run)


def clean(board: Board, run: Run, tips: Tips, *, unmerged: bool, logs: bool) -> str | None:
    """Returns why its worktree is kept, if it is."""
    space = Workspace(board, run.id)
    try:
        repository = workspace.keeper_of(board, run)
    except Unavailable:
        return "its clone is gone" if os.path.isdir(space.worktree) else None
    is_in_target = _is_in_target(repository, run, tips)
    if os.path.isdir(space.worktree) and not (unmerged or is_in_target):
        if os.path.isdir(space.checkout) and not model.has_worker(board, run):  # one was killed
            with suppress(TreadleError, OSError), space.locked():
                workspace.remove_checkout(repository, space.checkout)
        return f"{run.branch} is not merged"
    if obstacle := reclaim(repository, space, run):
        return obstacle
    earlier = _set_aside_earlier(space)
    if logs and not earlier:  # before the branch, whose deletion needs room on the disk
        if os.path.isdir(os.path.join(space.folder, ignored.FOLDER)):  # work, and no log
            earlier = [f"{ignored.FOLDER}/"]
            with suppress(OSError):
                os.remove(space.log)
        else:
            shutil.rmtree(space.folder, ignore_errors=True)
    is_ours = run.state == MERGED and is_in_target and run.branch != run.plan.branch
    if is_ours and repository.tip(run.branch) == run.head:  # git says no if it is checked out
        with suppress(Unavailable):
            repository.output("branch", "--quiet", "-D", "--", run.branch, may_say_no=True)
        if repository.tip(run.branch):
            with suppress(OSError):  # by which the next cleaning finds the run
                os.makedirs(space.folder, exist_ok=True)
    return f"{some(earlier)} beside it is yours to look at and delete" if earlier else None
