"""Tell which task an agent was working on when it made a commit."""

from typing import TypedDict

from treadle.agents.actors import Actor
from treadle.board.hand_ins import HandIn
from treadle.board.model import Board, Task
from treadle.store import journal
from treadle.store.database import placeholders

_MAX_EVENTS, _MAX_TASKS = 5_000, 20
_COMMIT_CLOCK_TICK = 1_000


class ClaimSpan(TypedDict):
    """A time in which a task was held, in milliseconds before now."""

    task: int
    began: int
    ended: int


def _list_recent_tasks(board: Board, author: Actor) -> list[int]:
    sql = (
        "SELECT task FROM events WHERE project = ? AND actor = ? AND kind = 'task.claim' AND"
        " seq > (SELECT MAX(seq) FROM events WHERE project = ?) - ? ORDER BY seq DESC LIMIT ?"
    )
    claimed = board.db.column(sql, board.project, author.id, board.project, _MAX_EVENTS, _MAX_TASKS)
    return [*claimed, *(task.num for task in board.held_tasks("assignee = ?", author.id))]


def list_spans(
    board: Board, task: Task, author: Actor, earlier: HandIn | None, now: int
) -> list[ClaimSpan]:
    """Return when anyone held this task, and when its author held others of late.

    A note on work that waits for its review counts as a claim, since its author may act on it.
    """
    nums = [*{task.num, *_list_recent_tasks(board, author)}]
    clause = f"task IN {placeholders(nums)} AND (task = ? OR kind != 'task.note') ORDER BY seq"
    spans: list[ClaimSpan] = []
    held: dict[int, ClaimSpan] = {}
    for event in journal.select(board.db, board.project, clause, *nums, task.num):
        num, changed = event.task or 0, event.data["set"]
        if "assignee" in changed and num in held:
            held.pop(num)["ended"] = now - event.at
        holder = changed.get("assignee")
        is_noted = event.kind == "task.note" and earlier and event.seq > earlier.seq
        if num not in held and (holder == author.id or (num == task.num and (holder or is_noted))):
            held[num] = {"task": num, "began": now - event.at, "ended": 0}
            spans.append(held[num])
    return spans


def list_tasks_held(spans: list[ClaimSpan], age: int, delay: int) -> set[int]:
    """Return the tasks that may have been held when a commit of this age was made.

    The spans were measured up to `delay` before the age was.
    """
    return {
        span["task"]
        for span in spans
        if span["ended"] <= age < span["began"] + delay + _COMMIT_CLOCK_TICK
    }
