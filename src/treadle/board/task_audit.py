"""The audit of tasks: replay each one's journal events, and compare the result with its row."""

from collections.abc import Iterator
from contextlib import suppress

from treadle.board import fields
from treadle.board.model import Board, Task, task_id
from treadle.store import journal
from treadle.store.database import BATCH_SIZE, placeholders

_REDACTED = object()
"""The placeholder for a redacted text. The journal's audit checks the redaction itself."""


def _apply(state: dict[str, object], event: journal.Event) -> None:
    state |= event.data["set"]
    for name in ("title", "body"):
        if name in event.digests:
            state[name] = event.texts.get(name, _REDACTED)
    state["rev"], state["updated_at"] = event.data["rev"], event.at
    state.setdefault("created_at", event.at)
    state |= event.data.get("times", ())  # an imported task has its original times


def _differences(board: Board, nums: list[int]) -> Iterator[tuple[Task, list[str]]]:
    db, slots, parse = board.db, placeholders(nums), journal.fast_json_parser()
    empty = fields.empty_values()  # an event that is older than a field does not name it
    states = {num: dict(empty) for num in nums}
    sql = f"SELECT * FROM events WHERE project = ? AND task IN {slots} ORDER BY task, seq"
    for rows in db.batches(sql, board.project, *nums):
        for row in rows:
            _apply(states[row["task"]], journal.Event(row, parse))
    # From the row, because a loaded task drops an assignee that is not in `actors`.
    sql = f"SELECT num, assignee, body FROM tasks WHERE project = ? AND num IN {slots}"
    stored = {row["num"]: row for row in db.query(sql, board.project, *nums)}
    for task in board.get_many(nums):
        expected, row = states[task.num], stored[task.num]
        actual = task.stored | {"assignee": row["assignee"], "body": row["body"], "rev": task.rev}
        actual |= {"created_at": task.created_at, "updated_at": task.updated_at}
        different = [
            name
            for name in actual
            if name not in expected or expected[name] not in (actual[name], _REDACTED)
        ]
        if different:
            yield task, different


def _name(num: object) -> str:
    return task_id(num) if isinstance(num, int) else f"The task numbered {num!r:.40}"


def _check(board: Board, nums: list[int]) -> list[str]:
    """Check many tasks at once, and one by one only to find which cannot be read."""
    if all(isinstance(num, int) for num in nums):
        with suppress(*journal.CORRUPT_ROW_ERRORS):
            return [
                f"{task.id} disagrees with its events about: {', '.join(different)}."
                for task, different in _differences(board, nums)
            ]
    if len(nums) > 1:
        return [message for num in nums for message in _check(board, [num])]
    its_events = ", or one of its events," if isinstance(nums[0], int) else ""
    return [f"{_name(nums[0])}{its_events} cannot be read."]


def find_problems(board: Board) -> Iterator[tuple[str, str]]:
    """Yield a code and a message for each task that does not match the journal."""
    last = -(2**63)
    sql = f"SELECT num FROM tasks WHERE project = ? AND num > ? ORDER BY num LIMIT {BATCH_SIZE}"
    while nums := board.db.column(sql, board.project, last):
        yield from (("task_mismatch", message) for message in _check(board, nums))
        last = nums[-1]
    for num in board.db.column(
        "SELECT DISTINCT task FROM events e WHERE project = ? AND task IS NOT NULL AND NOT EXISTS"
        " (SELECT 1 FROM tasks t WHERE t.project = e.project AND t.num = e.task) ORDER BY task",
        board.project,
    ):
        yield "task_missing", f"{_name(num)} has events, but the task is gone."
    # Readiness uses the copies of statuses in `dependencies`, so they must match the tasks.
    wrong = " OR ".join(
        f"{end}_status != COALESCE("
        f"(SELECT status FROM tasks WHERE project = d.project AND num = d.{end}), '')"
        for end in ("task", "blocker")
    )
    for num in board.db.column(
        f"SELECT DISTINCT task FROM dependencies d WHERE project = ? AND ({wrong}) ORDER BY task",
        board.project,
    ):
        yield "dependency_mismatch", f"A dependency of {_name(num)} disagrees with its two tasks."
