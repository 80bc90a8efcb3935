"""Merging a run, sending it back, having it judged again, cancelling it, and clearing up."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, NamedTuple, TypedDict, cast

from treadle.board import ownership
from treadle.board.model import Board
from treadle.errors import TreadleError
from treadle.git import usability
from treadle.operations import arguments as a
from treadle.operations import run_driving, run_shapes
from treadle.operations.declare import Arguments, Operation, operation
from treadle.operations.site import Site
from treadle.runs import cleaning, lifecycle, model, pulls, steering, summary, workspace
from treadle.runs.model import Run
from treadle.runs.target import Tips


class Kept(TypedDict):
    run: str
    worktree: str
    why: str


class Cleaned(TypedDict):
    removed: list[str]
    kept: list[Kept]
    freed_bytes: int
    disk_bytes: int


class _Tip(NamedTuple):
    commit: str
    tree: str | None
    """None where the branch is on another machine, and the store's word for it has to do."""


def _tip(site: Site, board: Board, run: Run) -> _Tip:
    if not workspace.is_at_hand(site.home, run):
        return _Tip(run.head, None)
    usability.require_version()
    repository = workspace.repository_of(board, run)
    tip = workspace.tip_of(repository, run)
    # What was pushed to a shared run's branch is first seen by its worker.
    return _Tip(tip, None if run.can_travel() and tip == run.head else repository.tree(tip))


def _steer(
    site: Site,
    steering_operation: Operation[..., Any],
    given: dict[str, Any],
    rule: Callable[[Board, Run, _Tip, Arguments], None],
    detach: bool,
    prepare: Callable[[Board, Run], None] | None = None,
    **more: object,
) -> run_shapes.Run:
    if site.link():
        forwarded = {**given, **more, "detach": detach}
        return cast(run_shapes.Run, run_driving.through_hub(site, steering_operation, forwarded))

    def change(board: Board, arguments: Arguments) -> Callable[[], Run]:
        cleaning.save_fix(board, model.get(board, given["run"]))
        seen = model.get(board, given["run"])
        with suppress(TreadleError):  # GitHub's absence is reported by the step that needs it
            pulls.follow(board, [seen])
        if prepare:
            prepare(board, model.get(board, seen.num))
        tip, tree = _tip(site, board, seen)

        def write() -> Run:
            run = model.get(board, seen.num)
            rule(board, run, _Tip(tip if run.head == seen.head else run.head, tree), arguments)
            return run

        return write

    board, run = run_driving.commit(site, given, change)
    return run_driving.carry_on(site, board, run, detach=detach)


@operation("site", who="operator", reach="both", writes=True, starts_agents=True)
def merge(
    site: Site,
    run: a.RunId,
    *,
    head: Annotated[str | None, a.Text(64), "refuse unless its commit begins so"] = None,
    force: Annotated[bool, "override the gates that stand against it"] = False,
    reason: a.Reason = None,
    detach: a.Detach = False,
    key: a.Key = None,
) -> run_shapes.Run:
    """Put a run that has passed through the merge queue, and wait for the outcome."""
    ownership.override(force, reason)
    given = {"run": run, "head": head, "reason": reason, "key": key}

    def rule(board: Board, found: Run, tip: _Tip, arguments: Arguments) -> None:
        if head:
            steering.require_head(found, tip.commit, head.lower())
        steering.merge(board, found, tip.commit, arguments["reason"])

    return _steer(site, merge, given, rule, detach, force=force)


@operation("site", "all", reach="both", writes=True, starts_agents=True)
def run_revise(
    site: Site,
    run: a.RunId,
    comment: Annotated[str, a.NOTE],
    *,
    detach: a.Detach = False,
    key: a.Key = None,
) -> run_shapes.Run:
    """Send a run's work back to its agent with a comment, for one more round on its branch."""
    given = {"run": run, "comment": comment, "key": key}

    def rule(board: Board, found: Run, _: _Tip, arguments: Arguments) -> None:
        steering.revise(board, found, arguments["comment"])

    def withdraw(board: Board, found: Run) -> None:
        """Or GitHub would merge the work that is being sent back."""
        if lifecycle.is_in_merge_queue(board, found):
            steering.require_revisable(board, found)
            pulls.withdraw(board, found)

    return _steer(site, run_revise, given, rule, detach, withdraw)


@operation("site", "all", reach="both", writes=True, starts_agents=True)
def run_recheck(
    site: Site, run: a.RunId, *, detach: a.Detach = False, key: a.Key = None
) -> run_shapes.Run:
    """Take a run's branch, as it is now, through the gates that it still owes."""

    def rule(board: Board, found: Run, tip: _Tip, _: Arguments) -> None:
        steering.recheck(board, found, *tip)

    return _steer(site, run_recheck, {"run": run, "key": key}, rule, detach)


@operation("site", "all", writes=True)
def run_cancel(
    site: Site,
    run: a.RunId,
    *,
    reason: Annotated[str | None, a.Prose(200)] = None,
    key: a.Key = None,
) -> run_shapes.Run:
    """End a run and its processes. Its work stays on its branch, and its task is free again."""
    given = {"run": run, "reason": reason, "key": key}

    def change(board: Board, arguments: Arguments) -> Callable[[], Run]:
        if lifecycle.is_in_merge_queue(board, seen := model.get(board, run)):
            with suppress(TreadleError):  # it may have been merged by now
                pulls.follow(board, [seen])
        steering.require_cancellable(board, seen := model.get(board, run))
        withdrawal = pulls.try_to_withdraw(board, seen)

        def write() -> Run:
            found = model.get(board, seen.num)
            steering.cancel(board, found, arguments["reason"], withdrawal)
            return found

        return write

    board, found = run_driving.commit(site, given, change)
    # On a repeat it may have been revived. Elsewhere, its own worker does this as it stops.
    if found.ended_at and workspace.is_at_hand(site.home, found):
        cleaning.save_leftovers(board, found)
    return run_shapes.run(board, model.get(board, found.num))


@operation("site", who="operator", reach="machine")
def run_clean(
    site: Site,
    *,
    unmerged: Annotated[bool, "also worktrees whose work is all on an unmerged branch"] = False,
    logs: Annotated[bool, "also the logs of runs that have no worktree left"] = False,
) -> Cleaned:
    """Remove the worktrees and branches of merged runs. No unmerged work is ever deleted."""
    board = site.board
    if (clone := workspace.callers_clone(board.place)) and clone.checkout.has_git:
        usability.require_trusted(clone.checkout.root)  # or every run would pass for unmerged
    before = summary.disk(board)
    cleaning.clear_abandoned(board)
    removed: list[str] = []
    kept: list[Kept] = []
    tips = Tips()
    for run, space in cleaning.with_folders(board):
        had_worktree = os.path.isdir(space.worktree)
        if why := cleaning.clean(board, run, tips, unmerged=unmerged, logs=logs):
            kept.append({"run": run.id, "worktree": space.worktree, "why": why})
        elif had_worktree:
            removed.append(run.id)
    after = summary.disk(board)
    return {
        "removed": removed,
        "kept": kept,
        "freed_bytes": max(before - after, 0),
        "disk_bytes": after,
    }
