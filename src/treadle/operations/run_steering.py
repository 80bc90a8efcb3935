"""Merging a run, sending it back, having it judged again, cancelling it, and clearing up."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, NamedTuple, TypedDict

from treadle.board import ownership
from treadle.board.model import Board
from treadle.errors import TreadleError
from treadle.operations import arguments as a
from treadle.operations import run_driving, run_shapes
from treadle.operations.declare import Operation, operation
from treadle.operations.site import Site
from treadle.processes import supervision
from treadle.runs import cleaning, commits, model, pulls, steering, summary, workspace
from treadle.runs.model import Run
from treadle.runs.workspace import Workspace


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
    tree: str


def _steer(
    site: Site,
    steering_operation: Operation[..., Any],
    given: dict[str, Any],
    rule: Callable[[Board, Run, _Tip], None],
    detach: bool,
) -> run_shapes.Run:
    def change(board: Board) -> Callable[[], Run]:
        seen = model.get(board, given["run"])
        with suppress(TreadleError):  # GitHub's absence is reported by the step that needs it
            pulls.follow(board, site.home, [seen])
        repository = workspace.repository_of(board, seen)
        tree = repository.tree(tip := workspace.tip_of(repository, seen))

        def write() -> Run:
            run = model.get(board, seen.num)
            rule(board, run, _Tip(tip if run.head == seen.head else run.head, tree))
            return run

        return write

    board, run = run_driving.commit(site, steering_operation, given, change)
    return run_driving.carry_on(site, board, run, detach=detach)


@operation("site", who="operator")
def merge(
    site: Site,
    run: a.RunId,
    *,
    force: Annotated[bool, "override the gates that stand against it"] = False,
    reason: a.Reason = None,
    detach: a.Detach = False,
    key: a.Key = None,
) -> run_shapes.Run:
    """Put a run that has passed through the merge queue, and wait for the outcome."""
    ownership.override(force, reason)
    given = {"run": run, "reason": reason, "key": key}

    def rule(board: Board, found: Run, tip: _Tip) -> None:
        steering.merge(board, found, tip.commit, given["reason"])

    return _steer(site, merge, given, rule, detach)


@operation("site", "all")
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

    def rule(board: Board, found: Run, _: _Tip) -> None:
        steering.revise(board, found, str(given["comment"]))

    return _steer(site, run_revise, given, rule, detach)


@operation("site", "all")
def run_recheck(
    site: Site, run: a.RunId, *, detach: a.Detach = False, key: a.Key = None
) -> run_shapes.Run:
    """Take a run's branch, as it is now, through the gates that it still owes."""

    def rule(board: Board, found: Run, tip: _Tip) -> None:
        steering.recheck(board, found, *tip)

    return _steer(site, run_recheck, {"run": run, "key": key}, rule, detach)


def _save_leftovers(site: Site, board: Board, run: Run) -> None:
    """Its worker stops by itself in a moment. What cannot be committed stays in the worktree."""
    space = Workspace(board, site.home, run.id)
    supervision.end_leftovers(space.record)
    with suppress(TreadleError, OSError):
        before = commits.Notes.of(space)
        saved = before and commits.save_work(workspace.repository_of(board, run), space, run)
        if before and saved and (saved[1] != before.tip or before.made_on == run.head):
            with board.db.write(board.project):
                if (now := model.get(board, run.num)).epoch == run.epoch:
                    commits.adopt(board, now, *saved)
                    model.save(board, now)


@operation("site", "all")
def run_cancel(
    site: Site,
    run: a.RunId,
    *,
    reason: Annotated[str | None, a.Prose(200)] = None,
    key: a.Key = None,
) -> run_shapes.Run:
    """End a run and its processes. Its work stays on its branch, and its task is free again."""
    given = {"run": run, "reason": reason, "key": key}

    def change(board: Board) -> Callable[[], Run]:
        def write() -> Run:
            steering.cancel(board, found := model.get(board, run), given["reason"])
            return found

        return write

    board, found = run_driving.commit(site, run_cancel, given, change)
    if found.ended_at:  # which, on a repeat, it may no longer have
        _save_leftovers(site, board, found)
    return run_shapes.run(board, model.get(board, found.num))


@operation("site", who="operator", reach="machine")
def run_clean(
    site: Site,
    *,
    unmerged: Annotated[bool, "also worktrees whose work is all on an unmerged branch"] = False,
    logs: Annotated[bool, "also the logs of runs that have no worktree left"] = False,
) -> Cleaned:
    """Remove the worktrees and branches of merged runs. No unmerged work is ever deleted."""
    board, _ = site.enter(writes=False, who="operator")
    before = summary.disk(board, site.home)
    removed: list[str] = []
    kept: list[Kept] = []
    for run, space in cleaning.with_folders(board, site.home):
        had_worktree = os.path.isdir(space.worktree)
        if why := cleaning.clean(board, run, space, unmerged=unmerged, logs=logs):
            kept.append({"run": run.id, "worktree": space.worktree, "why": why})
        elif had_worktree:
            removed.append(run.id)
    after = summary.disk(board, site.home)
    return {
        "removed": removed,
        "kept": kept,
        "freed_bytes": max(before - after, 0),
        "disk_bytes": after,
    }
