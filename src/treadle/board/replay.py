"""Checking that each task is what its events say it is."""

from collections.abc import Iterator

from treadle.board.model import Board, Task, task_id
from treadle.store import journal
from treadle.store.database import BATCH

_REDACTED = object()
"""Stands for a text that is gone. The journal's own check asks whether it may be."""


def _replay(events: list[journal.Event]) -> dict[str, object]:
    state: dict[str, object] = {"band": None}  # the first formats had none
    for event in events:
        state |= event.data["set"]
        state |= {n: event.texts.get(n, _REDACTED) for n in ("title", "body") if n in event.digests}
        state |= {"rev": event.data["rev"], "updated_at": event.at}
        state.setdefault("created_at", event.at)
        state |= event.data.get("times", {})  # an imported task brings its own
    return state


def _differences(board: Board, task: Task) -> list[str]:
    expected = _replay(journal.about(board.db, board.project, task.num))
    # From the row, because a loaded task drops an assignee that is no actor.
    (row,) = board.db.query(
        "SELECT assignee, body FROM tasks WHERE project = ? AND num = ?", board.project, task.num
    )
    actual = task.state() | {"assignee": row["assignee"], "body": row["body"], "rev": task.rev}
    actual |= {"created_at": task.created_at, "updated_at": task.updated_at}
    return [
        name
        for name in actual
        if name not in expected or expected[name] not in (actual[name], _REDACTED)
    ]


def _name(num: object) -> str:
    return task_id(num) if isinstance(num, int) else f"The task numbered {num!r:.40}"


def _check(board: Board, num: object) -> str | None:
    if not isinstance(num, int):
        return f"{_name(num)} cannot be read."
    try:
        different = _differences(board, board.get(num))
    except journal.UNREADABLE:
        return f"{task_id(num)}, or one of its events, cannot be read."
    if different:
        return f"{task_id(num)} disagrees with its events about: {', '.join(different)}."
    return None


def disagreements(board: Board) -> Iterator[tuple[str, str]]:
    """A code and a message for each task that does not match the journal."""
    last = -(2**63)
    sql = f"SELECT num FROM tasks WHERE project = ? AND num > ? ORDER BY num LIMIT {BATCH}"
    while nums := board.db.column(sql, board.project, last):
        for last in nums:
            if message := _check(board, last):
                yield "task_mismatch", message
    for num in board.db.column(
        "SELECT DISTINCT task FROM events e WHERE project = ? AND task IS NOT NULL AND NOT EXISTS"
        " (SELECT 1 FROM tasks t WHERE t.project = e.project AND t.num = e.task) ORDER BY task",
        board.project,
    ):
        yield "task_missing", f"{_name(num)} has events, but the task is gone."
    # Readiness trusts the statuses that a dependency repeats, so they have to be the real ones.
    for num in board.db.column(
        "SELECT DISTINCT task FROM dependencies d WHERE project = ? AND NOT EXISTS"
        " (SELECT 1 FROM tasks t, tasks b"
        "  WHERE t.project = d.project AND t.num = d.task AND t.status = d.task_status"
        "  AND b.project = d.project AND b.num = d.blocker AND b.status = d.blocker_status)"
        " ORDER BY task",
        board.project,
    ):
        yield "dependency_mismatch", f"A dependency of {_name(num)} disagrees with its two tasks."
