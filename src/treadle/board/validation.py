"""What is wrong, or worth a look, on a board."""

from collections.abc import Iterator

from treadle import system
from treadle.agents.actors import LAPSED
from treadle.board import listing
from treadle.board.model import Board, task_id
from treadle.store.database import marks
from treadle.text import age

Finding = tuple[str, str, str]
"""A code, a task id and a sentence."""


def problems(board: Board) -> Iterator[Finding]:
    drifted = listing.drifted_statuses(board)
    for task in board.select(f"status IN {marks(drifted)}", *drifted):
        yield "drifted", task.id, f"Its status {task.status!r} is not in the workflow. Move it."
    for task in board.select("assignee IS NOT NULL"):
        if board.is_closed(task) and task.holder:
            message = f"It is {task.status} but assigned to {task.holder.handle}. Unassign it."
            yield "terminal_assigned", task.id, message


def warnings(board: Board, stale_after: int) -> Iterator[Finding]:
    """Claims older than `stale_after` milliseconds are stale; 0 turns that off."""
    for task in board.held():
        assert task.holder is not None
        held_for = system.now() - (task.claimed_at or task.updated_at)
        if task.life() == LAPSED:
            yield "lapsed_claim", task.id, f"{task.holder.handle} has lapsed. Anyone may claim it."
        elif 0 < stale_after < held_for:
            yield "stale_claim", task.id, f"{task.holder.handle} has held it for {age(held_for)}."
    workflow = board.workflow
    for row in board.db.query(
        "SELECT task, blocker FROM dependencies"
        f" WHERE project = ? AND blocker_status IN {marks(workflow.failures)}"
        f" AND task_status NOT IN {marks(workflow.terminal)} ORDER BY task, blocker",
        board.project,
        *workflow.failures,
        *workflow.terminal,
    ):
        message = f"It is never ready: it comes after {task_id(row['blocker'])}, which failed."
        yield "failed_dependency", task_id(row["task"]), message
