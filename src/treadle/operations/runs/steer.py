"""The operations that merge, revise, recheck, cancel and clean up runs."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, NamedTuple, TypedDict, cast

from treadle.board import ownership
from treadle.board.model import Board
from treadle.errors import TreadleError
from treadle.git import prerequisites
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import Arguments, Operation, operation
from treadle.operations.core.executor import Executor
from treadle.operations.runs import queue_and_wait, run_responses
from treadle.runs import lifecycle, model, steering, summary
from treadle.runs.delivery.pulls import github_queue, state_sync
from treadle.runs.execution import cleanup, workspaces
from treadle.runs.model import Run
from treadle.runs.planning.target import TipCache


class KeptWorktree(TypedDict):
    """A worktree that was not removed, and why."""

    run: str
    worktree: str
    why: str


class CleanResult(TypedDict):
    """The result of `run_clean`: the worktrees that it removed and kept."""

    removed: list[str]
    kept: list[KeptWorktree]
    freed_bytes: int
    disk_bytes: int


class _Tip(NamedTuple):
    """The tip of a run's branch."""

    commit: str
    tree: str | None
    """None if the branch is on another machine, so that only the stored head is known."""


def _read_tip(executor: Executor, board: Board, run: Run) -> _Tip:
    if not workspaces.has_local_files(executor.home, run):
        return _Tip(run.head, None)
    prerequisites.require_version()
    repository = workspaces.repository_of(board, run)
    tip = workspaces.branch_tip(repository, run)
    # What was pushed to a shared run's branch is first seen by its worker.
    return _Tip(tip, None if run.is_portable() and tip == run.head else repository.tree(tip))


Action = Callable[[Board, Run, _Tip, Arguments], None]
Head = Annotated[str | None, a.Text(64), "refuse unless its commit begins so"]


def approve(board: Board, run: Run, tip: _Tip, arguments: Arguments) -> None:
    """Request a run's merge, with the arguments `head` and `reason`."""
    if arguments["head"]:
        steering.require_head(run, tip.commit, arguments["head"].lower())
    steering.merge(board, run, tip.commit, arguments["reason"])


def revise(board: Board, run: Run, _: _Tip, arguments: Arguments) -> None:
    """Send a run back, with the argument `comment`."""
    steering.revise(board, run, arguments["comment"])


def withdraw(board: Board, run: Run) -> None:
    """Withdraw a run's pull request, or GitHub would merge the work that is being sent back."""
    if lifecycle.is_in_github_queue(board, run):
        steering.require_revisable(board, run)
        github_queue.withdraw(board, run)


def prepare_change(
    executor: Executor,
    name: str,
    arguments: Arguments,
    action: Action,
    prepare: Callable[[Board, Run], None] | None = None,
) -> Callable[[], Run]:
    """Bring a run up to date with git and GitHub, and return the write that applies an action."""
    board = executor.board
    cleanup.save_manual_fix(board, model.get(board, name))
    loaded = model.get(board, name)
    with suppress(TreadleError):  # the step that needs GitHub reports an outage
        state_sync.sync_runs(board, [loaded])
    if prepare:
        prepare(board, model.get(board, loaded.num))
    tip, tree = _read_tip(executor, board, loaded)

    def write() -> Run:
        run = model.get(board, loaded.num)
        action(board, run, _Tip(tip if run.head == loaded.head else run.head, tree), arguments)
        return run

    return write


def _steer(
    executor: Executor,
    steering_operation: Operation[..., Any],
    call_arguments: dict[str, Any],
    action: Action,
    detach: bool,
    prepare: Callable[[Board, Run], None] | None = None,
    **extra_arguments: object,
) -> run_responses.RunResponse:
    """Apply a steering action to a run, here or through the hub, and then drive the run."""
    if executor.hub_client():
        forwarded = {**call_arguments, **extra_arguments, "detach": detach}
        return cast(
            run_responses.RunResponse,
            queue_and_wait.drive_through_hub(executor, steering_operation, forwarded),
        )

    def change(_: Board, arguments: Arguments) -> Callable[[], Run]:
        return prepare_change(executor, call_arguments["run"], arguments, action, prepare)

    board, run = queue_and_wait.write_run(executor, call_arguments, change)
    return queue_and_wait.drive_unless_told(executor, board, run, detach=detach)


@operation("custom", who="operator", reach="both", writes=True, starts_agents=True)
def merge(
    executor: Executor,
    run: a.RunId,
    *,
    head: Head = None,
    force: Annotated[bool, "override the gates that stand against it"] = False,
    reason: a.Reason = None,
    detach: a.Detach = False,
    key: a.Key = None,
) -> run_responses.RunResponse:
    """Put a run that has passed through the merge queue, and wait for the outcome."""
    ownership.force_reason(force, reason)
    call_arguments = {"run": run, "head": head, "reason": reason, "key": key}
    return _steer(executor, merge, call_arguments, approve, detach, force=force)


@operation("custom", "all", reach="both", writes=True, starts_agents=True)
def run_revise(
    executor: Executor,
    run: a.RunId,
    comment: Annotated[str, a.NOTE],
    *,
    detach: a.Detach = False,
    key: a.Key = None,
) -> run_responses.RunResponse:
    """Give a run's agent a comment: while it works, or else for one more round on its branch."""
    call_arguments = {"run": run, "comment": comment, "key": key}
    return _steer(executor, run_revise, call_arguments, revise, detach, withdraw)


@operation("custom", "all", reach="both", writes=True, starts_agents=True)
def run_recheck(
    executor: Executor, run: a.RunId, *, detach: a.Detach = False, key: a.Key = None
) -> run_responses.RunResponse:
    """Take a run's branch, as it is now, through the gates that it still owes."""

    def action(board: Board, record: Run, tip: _Tip, _: Arguments) -> None:
        steering.recheck(board, record, *tip)

    return _steer(executor, run_recheck, {"run": run, "key": key}, action, detach)


def prepare_cancel(board: Board, name: str, reason: str | None) -> Callable[[], Run]:
    """Withdraw a run's pull request, and return the write that cancels the run."""
    if lifecycle.is_in_github_queue(board, loaded := model.get(board, name)):
        with suppress(TreadleError):  # it may have been merged by now
            state_sync.sync_runs(board, [loaded])
    steering.require_cancellable(board, loaded := model.get(board, name))
    withdrawal = github_queue.try_to_withdraw(board, loaded)

    def write() -> Run:
        record = model.get(board, loaded.num)
        steering.cancel(board, record, reason, withdrawal)
        return record

    return write


@operation("custom", "all", writes=True)
def run_cancel(
    executor: Executor,
    run: a.RunId,
    *,
    reason: Annotated[str | None, a.Prose(200)] = None,
    key: a.Key = None,
) -> run_responses.RunResponse:
    """End a run and its processes. Its work stays on its branch, and its task is free again."""
    board, record = queue_and_wait.write_run(
        executor,
        {"run": run, "reason": reason, "key": key},
        lambda board, arguments: prepare_cancel(board, run, arguments["reason"]),
    )
    # A repeated call may find the run requeued. A remote run's worker saves the work as it stops.
    if record.ended_at and workspaces.has_local_files(executor.home, record):
        cleanup.save_leftovers(board, record)
    return run_responses.build_run(board, model.get(board, record.num))


@operation("write", who="operator")
def run_dismiss(board: Board, run: a.RunId, *, key: a.Key = None) -> run_responses.RunResponse:
    """Take a failed run off the list of what waits. Its work stays on its branch."""
    steering.dismiss(board, record := model.get(board, run))
    return run_responses.build_run(board, record)


@operation("custom", who="operator", reach="machine")
def run_clean(
    executor: Executor,
    *,
    unmerged: Annotated[bool, "also worktrees whose work is all on an unmerged branch"] = False,
    logs: Annotated[bool, "also the logs of runs that have no worktree left"] = False,
) -> CleanResult:
    """Remove the worktrees and branches of merged runs. No unmerged work is ever deleted."""
    board = executor.board
    if (clone := workspaces.local_clone(board.location)) and clone.checkout.has_git:
        prerequisites.require_trusted(clone.checkout.root)  # or every run would look unmerged
    before = summary.disk_usage(board)
    cleanup.remove_abandoned(board)
    removed: list[str] = []
    kept: list[KeptWorktree] = []
    tips = TipCache()
    for run, workspace in cleanup.list_ended_workspaces(board):
        had_worktree = os.path.isdir(workspace.worktree)
        if why := cleanup.clean_run(board, run, tips, unmerged=unmerged, logs=logs):
            kept.append({"run": run.id, "worktree": workspace.worktree, "why": why})
        elif had_worktree:
            removed.append(run.id)
    after = summary.disk_usage(board)
    return {
        "removed": removed,
        "kept": kept,
        "freed_bytes": max(before - after, 0),
        "disk_bytes": after,
    }
