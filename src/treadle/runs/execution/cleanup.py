"""Remove the checkouts and logs of runs. Work that is not merged is never deleted."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, filterfalse

from treadle.board.model import Board
from treadle.errors import TreadleError, Unavailable
from treadle.git.repository import Repository
from treadle.git.run_worktrees import manager
from treadle.git.run_worktrees.worktree import Worktree
from treadle.processes import supervision
from treadle.runs import model
from treadle.runs.execution import commits, ignored_files, workspaces
from treadle.runs.execution.commits import WorktreeState
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.model import MERGED, Run
from treadle.runs.planning import target
from treadle.runs.planning.target import TipCache
from treadle.util import files
from treadle.util.text import abbreviate_list


def find_uncommittable_work(repository: Repository, workspace: Workspace) -> str | None:
    """Describe any work in the worktree that a commit of its files could not hold."""
    if nested := commits.find_nested_work(repository, workspace):
        return (
            f"it has work in {abbreviate_list(nested)}, which is a submodule or a nested repository"
        )
    has_worktree = WorktreeState.load(workspace)
    if has_worktree and Worktree.open_at(workspace.worktree).has_own_commits(repository):
        return "it has commits or a stash that your clone lacks"
    return None


def _find_unsaved_work(repository: Repository, workspace: Workspace, run: Run) -> str | None:
    """Describe any work in the worktree that is on no branch."""
    if (state := WorktreeState.load(workspace)) is None:
        return None
    manager.repair_worktree(repository, workspace.worktree)
    if not (worktree := Worktree.open_at(workspace.worktree)).is_intact():
        return "it is no longer a git worktree"
    dirty = [
        path for path in worktree.dirty_paths() if commits.is_agent_change(worktree, state, path)
    ]
    if dirty := [path for path in dirty if not path.endswith("/")]:
        return f"it has uncommitted changes to {abbreviate_list(dirty)}"
    head = worktree.resolve("HEAD")
    is_known = head in (None, run.merged and run.head, run.base, state.merge)
    if not (is_known or repository.is_on_a_ref(head or "", "refs/heads", "refs/remotes")):
        return "it has commits that are on no branch"
    return find_uncommittable_work(repository, workspace)


def remove_checkouts(repository: Repository, workspace: Workspace, run: Run) -> str | None:
    """Remove the run's checkouts, or else return why its worktree is kept."""
    if not (os.path.isdir(workspace.worktree) or os.path.isdir(workspace.checkout)):
        return None
    try:
        with workspace.locked():
            workspaces.remove_checkout(repository, workspace.checkout)
            if not (obstacle := _find_unsaved_work(repository, workspace, run)):
                state = WorktreeState.load(workspace)
                ignored_files.preserve(workspace)
                for sibling in state.siblings if state else ():
                    files.remove_tree(sibling)
                workspace.write_state(None)
                workspaces.remove_checkout(repository, workspace.worktree)
            return obstacle
    except (TreadleError, OSError) as error:
        return f"it cannot be removed ({getattr(error, 'message', error)})"


def set_aside(repository: Repository, workspace: Workspace, epoch: int) -> str:
    """Rename the worktree to keep it, and return its new name.

    Call it with the worktree locked.
    """
    names = (f"{workspace.worktree}-before-{number}" for number in count(epoch))
    kept = next(filterfalse(os.path.exists, names))
    manager.move_worktrees(repository, workspace.worktree, kept)
    workspace.write_state(None)
    return os.path.basename(kept)


def _list_set_aside(workspace: Workspace) -> list[str]:
    pattern = re.escape(os.path.basename(workspace.worktree)) + r"-(before|of)-\d+"
    return sorted(name for name in os.listdir(workspace.folder) if re.fullmatch(pattern, name))


def _is_in_target(repository: Repository, run: Run, tips: TipCache) -> bool:
    """Return whether the target now holds the run's work, or the run made no commit."""
    if run.head == run.plan.head and run.state != MERGED:
        return True
    tip = tips.get(repository, run)
    return any(repository.reaches(tip, commit) for commit in (run.merged, run.head) if commit)


def record_commit(board: Board, loaded: Run, state: WorktreeState) -> None:
    """Make a worktree's commit the run's head, unless the run has changed hands."""
    with board.db.write(board.project):
        if (run := model.get(board, loaded.num)).epoch == loaded.epoch and run.head != state.tip:
            commits.record_commit(board, run, state.branch, state.tip, state.base)
            model.save(board, run)


def save_work(board: Board, run: Run) -> None:
    """Commit what is in the worktree of a run that has no worker."""
    workspace = Workspace(board, run.id)
    if before := WorktreeState.load(workspace):
        repository = workspaces.repository_of(board, run)
        with workspace.locked():
            saved = commits.commit_work(repository, workspace, run)
        if saved and (saved.tip != before.tip or before.made_on == run.head):
            record_commit(board, run, saved)


def save_leftovers(board: Board, run: Run) -> None:
    """End the processes of a run that was taken from its worker, and commit its work.

    What cannot be committed stays in the worktree.
    """
    supervision.terminate_leftovers(Workspace(board, run.id).process_record)
    with suppress(TreadleError, OSError):
        save_work(board, run)


def save_manual_fix(board: Board, run: Run) -> None:
    """Put commits made by hand in an idle run's worktree on its branch.

    The worktree also gets the target's current tip, for whoever is about to merge that in.
    """
    workspace = Workspace(board, run.id)
    is_idle = not (run.has_succeeded() or run.intent or model.has_worker(board, run))
    if not (
        is_idle and workspaces.has_local_files(board.home, run) and WorktreeState.load(workspace)
    ):
        return
    repository, saved = workspaces.repository_of(board, run), None
    try:
        with workspace.locked():
            if commits.has_manual_fix(workspace, run):
                saved = commits.commit_manual_fix(repository, workspace, run)
            tip = target.known_tip(repository, run.plan.target, run.plan.deliver)
            commits.update_target_branch(workspace, run, tip)
    except OSError as error:  # callers that only read ignore this
        raise Unavailable.from_os_error(error) from error
    if saved:
        record_commit(board, run, saved)


def list_ended_workspaces(board: Board) -> Iterator[tuple[Run, Workspace]]:
    """Yield each ended run that still has a folder on this machine, with its workspace."""
    folder = workspaces.project_folder(board)
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else []:
        if num := workspaces.run_number(name):
            for run in model.select(board, "num = ? AND ended_at IS NOT NULL", num):
                yield run, Workspace(board, run.id)


def remove_abandoned(board: Board) -> None:
    """Remove the checkouts that a killed plan review or check of the target left."""
    folder = workspaces.project_folder(board)
    clone = workspaces.local_clone(board.location)
    for name in os.listdir(folder) if os.path.isdir(folder) else []:
        if clone and (match := re.fullmatch(r"base|(plan-T-\d+)-.+", name)):
            workspace, lock_owner = (Workspace(board, each) for each in (name, match[1] or name))
            with suppress(TreadleError, OSError), lock_owner.locked(timeout=0):
                supervision.terminate_leftovers(workspace.process_record)
                if os.path.isdir(workspace.checkout):
                    workspaces.remove_checkout(Repository(clone.main), workspace.checkout)
                files.remove_tree(workspace.folder if match[1] else workspace.scratch)


def clean_after_crashes(board: Board) -> None:
    """Remove abandoned checkouts, and the worktrees of runs that have succeeded.

    A worker may have died between a run's success and the removal of its worktree.
    """
    remove_abandoned(board)
    for run, workspace in list_ended_workspaces(board):
        if (
            run.has_succeeded()
            and workspaces.has_local_files(board.home, run)
            and os.path.isdir(workspace.worktree)
            and os.path.isdir(run.clone)
        ):
            remove_checkouts(workspaces.repository_of(board, run), workspace, run)


def clean_run(board: Board, run: Run, tips: TipCache, *, unmerged: bool, logs: bool) -> str | None:
    """Remove an ended run's checkouts, its merged branch and, with `logs`, its folder.

    Returns why its worktree is kept, if it is.
    """
    workspace = Workspace(board, run.id)
    try:
        repository = workspaces.worktree_repository(board, run)
    except Unavailable:
        return "its clone is gone" if os.path.isdir(workspace.worktree) else None
    is_in_target = _is_in_target(repository, run, tips)
    if os.path.isdir(workspace.worktree) and not (unmerged or is_in_target):
        if os.path.isdir(workspace.checkout) and not model.has_worker(board, run):  # worker killed
            with suppress(TreadleError, OSError), workspace.locked():
                workspaces.remove_checkout(repository, workspace.checkout)
        return f"{run.branch} is not merged"
    if obstacle := remove_checkouts(repository, workspace, run):
        return obstacle
    kept = _list_set_aside(workspace)
    if logs and not kept:  # before the branch, whose deletion needs room on the disk
        if os.path.isdir(os.path.join(workspace.folder, ignored_files.FOLDER)):  # work, not logs
            kept = [f"{ignored_files.FOLDER}/"]
            with suppress(OSError):
                os.remove(workspace.log)
        else:
            shutil.rmtree(workspace.folder, ignore_errors=True)
    is_ours = run.state == MERGED and is_in_target and run.branch != run.plan.branch
    if is_ours and repository.tip(run.branch) == run.head:  # git refuses if it is checked out
        with suppress(Unavailable):
            repository.run("branch", "--quiet", "-D", "--", run.branch, allow_exit_1=True)
        if repository.tip(run.branch):
            with suppress(OSError):  # the next cleanup finds the run by its folder
                os.makedirs(workspace.folder, exist_ok=True)
    return f"{abbreviate_list(kept)} beside it is yours to look at and delete" if kept else None
