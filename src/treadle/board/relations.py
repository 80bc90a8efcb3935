"""Dependencies and parents. Neither may form a cycle."""

from collections.abc import Callable

from treadle.board import fields
from treadle.board.model import Board, Task, task_id
from treadle.errors import BadInput, Refused
from treadle.store.database import BATCH_SIZE, placeholders

SUBTREE_CONDITION = (
    "num IN (WITH RECURSIVE below (num) AS (SELECT CAST(? AS BIGINT) UNION"
    " SELECT t.num FROM below b CROSS JOIN tasks t WHERE t.project = ? AND t.parent = b.num)"
    " SELECT num FROM below)"
)
"""A condition on `tasks`: a task and its descendants. It takes the number and the project."""


def _edge_query(
    board: Board, table: str, source: str, target: str
) -> Callable[[list[int]], list[tuple[int, int]]]:
    def outgoing(nums: list[int]) -> list[tuple[int, int]]:
        rows = board.db.query(
            f"SELECT {source}, {target} FROM {table} WHERE project = ?"
            f" AND {source} IN {placeholders(nums)} AND {target} IS NOT NULL",
            board.project,
            *nums,
        )
        return sorted((row[source], row[target]) for row in rows)

    return outgoing


def _refuse_cycle(
    task: Task, first: int, outgoing: Callable[[list[int]], list[tuple[int, int]]], relation: str
) -> None:
    """Raise if a breadth-first search finds a path from `first` back to the task."""
    reached_from: dict[int, int | None] = {first: None}
    queue = [first] if task.stored else []  # nothing leads to a task that is not saved yet
    while queue and task.num not in reached_from:
        batch, queue = queue[:BATCH_SIZE], queue[BATCH_SIZE:]
        for source, target in outgoing(batch):
            if target not in reached_from:
                reached_from[target] = source
                queue.append(target)
    if task.num not in reached_from:
        return
    chain = [task.num]
    while (previous := reached_from[chain[-1]]) is not None:
        chain.append(previous)
    path = [task_id(num) for num in (task.num, *reversed(chain))]
    raise Refused(
        "cycle",
        f"That would make a cycle, each task {relation} the next: {' -> '.join(path)}.",
        "Remove one of those links first, or leave this one out.",
        path=path,
    )


def add_dependency(board: Board, task: Task, reference: str) -> None:
    blocker = board.get(reference)
    if blocker.num in task.after:
        return
    if len(task.after) >= fields.MAX_DEPENDENCIES:
        raise BadInput(
            "too_many",
            f"A task can come after at most {fields.MAX_DEPENDENCIES} others.",
            "Gather some of them behind one task, and depend on that.",
        )
    _refuse_cycle(task, blocker.num, _edge_query(board, "dependencies", "task", "blocker"), "after")
    task.after = sorted([*task.after, blocker.num])
    if blocker.status not in board.workflow.successes:
        task.blockers = sorted([*task.blockers, blocker.num])


def remove_dependency(board: Board, task: Task, reference: str) -> None:
    num = board.get(reference).num
    task.after = [other for other in task.after if other != num]
    task.blockers = [other for other in task.blockers if other != num]


def set_parent(board: Board, task: Task, reference: str | None) -> None:
    task.parent = board.get(reference).num if reference else None
    if task.parent is not None:
        _refuse_cycle(task, task.parent, _edge_query(board, "tasks", "num", "parent"), "a child of")


def children(board: Board, task: Task) -> list[int]:
    sql = "SELECT num FROM tasks WHERE project = ? AND parent = ?"
    return sorted(board.db.column(sql, board.project, task.num))


def ancestors(board: Board, task: Task) -> list[Task]:
    """Return the task's parent, that one's parent, and so on."""
    chain = [task]
    while chain[-1].parent:
        chain.append(board.get(chain[-1].parent))
    return chain[1:]


def enclosing_tracks(board: Board, task: Task) -> list[Task]:
    """Return the open tracks among the task and its ancestors, nearest first."""
    chain = [task, *ancestors(board, task)]
    return [ancestor for ancestor in chain if ancestor.band and not board.is_closed(ancestor)]


def dependents(board: Board, task: Task) -> list[int]:
    sql = "SELECT task FROM dependencies WHERE project = ? AND blocker = ?"
    return sorted(board.db.column(sql, board.project, task.num))
