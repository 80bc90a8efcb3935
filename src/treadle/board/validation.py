"""The checks of `treadle board validate`: a board's problems and warnings."""

from collections.abc import Iterator

from treadle.agents.actors import LAPSED
from treadle.board import listing
from treadle.board.model import Board, task_id
from treadle.platform import system
from treadle.store.database import placeholders
from treadle.util.text import format_duration

BoardProblem = tuple[str, str, str]
"""A code, a task id and a sentence."""


def find_problems(board: Board) -> Iterator[BoardProblem]:
    """Yield the tasks in an undeclared status, and the closed ones that have a holder."""
    drifted = listing.undeclared_statuses(board)
    for task in board.select(f"status IN {placeholders(drifted)}", *drifted):
        yield "drifted", task.id, f"Its status {task.status!r} is not in the workflow. Move it."
    for task in board.select("assignee IS NOT NULL"):
        if board.is_closed(task) and task.holder:
            message = f"It is {task.status} but assigned to {task.holder.handle}. Unassign it."
            yield "terminal_assigned", task.id, message


def find_warnings(board: Board, stale_after: int) -> Iterator[BoardProblem]:
    """Yield lapsed claims, stale claims, and tasks that depend on a failed one.

    Claims older than `stale_after` milliseconds are stale; 0 turns that off.
    """
    for task in board.held_tasks():
        assert task.holder is not None
        held_for = system.now() - (task.claimed_at or task.updated_at)
        if task.claim_liveness() == LAPSED:
            yield "lapsed_claim", task.id, f"{task.holder.handle} has lapsed. Anyone may claim it."
        elif 0 < stale_after < held_for:
            message = f"{task.holder.handle} has held it for {format_duration(held_for)}."
            yield "stale_claim", task.id, message
    workflow = board.workflow
    for row in board.db.query(
        "SELECT task, blocker FROM dependencies"
        f" WHERE project = ? AND blocker_status IN {placeholders(workflow.failures)}"
        f" AND task_status NOT IN {placeholders(workflow.terminal)} ORDER BY task, blocker",
        board.project,
        *workflow.failures,
        *workflow.terminal,
    ):
        message = f"It is never ready: it comes after {task_id(row['blocker'])}, which failed."
        yield "failed_dependency", task_id(row["task"]), message
