"""The readiness index: task counts by bucket. A bucket's tasks are all ready, or all not.

In SQL a bucket is called a pile, and the view `sorting` gives each task's. Whoever writes to
`tasks`, `dependencies` or `holds` calls `update` in the same transaction.
"""

from __future__ import annotations

from collections.abc import Iterator

from treadle.agents.actors import Actor
from treadle.board.model import Board
from treadle.store.database import Database, placeholders

BUCKET_FIELDS = frozenset(("status", "assignee", "minutes", "band", "after"))
"""The parts of a task's state that decide its bucket."""
_TRACK = "(deliverables)"


def update(db: Database, project: str, clause: str = "1 = 1", *parameters: object) -> None:
    """Move the tasks that fit an SQL condition, or else all, to their right buckets."""
    moved = db.query(
        f"SELECT * FROM sorting WHERE project = ? AND {clause} AND due != COALESCE(pile, '')",
        project,
        *parameters,
    )
    if not moved:
        return
    db.run_many(
        "UPDATE tasks SET pile = ? WHERE project = ? AND num = ?",
        [(row["due"], project, row["num"]) for row in moved],
    )
    growth: dict[str, int] = {}
    for row in moved:
        growth[row["due"]] = growth.get(row["due"], 0) + 1
        if row["pile"]:
            growth[row["pile"]] = growth.get(row["pile"], 0) - 1
    bucket_columns = {row["due"]: (row["status"], row["assignee"], row["minutes"]) for row in moved}
    db.run_many(
        "INSERT INTO piles (project, pile, size, status, assignee, minutes)"
        " VALUES (?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (project, pile) DO UPDATE SET size = piles.size + excluded.size",
        [
            (project, bucket, delta, *bucket_columns.get(bucket, ("", None, None)))
            for bucket, delta in growth.items()
        ],
    )
    if shrunk := [bucket for bucket, delta in growth.items() if delta < 0]:
        db.run_many(
            "DELETE FROM piles WHERE project = ? AND pile = ? AND size <= 0",
            [(project, bucket) for bucket in shrunk],
        )


def count_by_status(board: Board) -> dict[str, int]:
    """Count the tasks in each status that has any."""
    sql = "SELECT status, SUM(size) AS size FROM piles WHERE project = ? GROUP BY status"
    return {row["status"]: int(row["size"]) for row in board.db.query(sql, board.project)}


def add_inserted(db: Database, project: str) -> None:
    """Index the tasks that were inserted in bulk."""
    db.update_statistics("tasks", "dependencies", "labels", "events")
    update(db, project, "pile IS NULL")


def rebuild(db: Database, project: str) -> None:
    """Rebuild the index, if `verify` finds it wrong."""
    if any(verify(db, project)):
        db.run("DELETE FROM piles WHERE project = ?", project)
        db.run("UPDATE tasks SET pile = NULL WHERE project = ?", project)
        update(db, project)


def _blocking_statuses(board: Board, bucket: str) -> set[str]:
    return set(bucket.partition(":")[2].split()).difference(board.workflow.successes)


def blocked_buckets(board: Board) -> list[str]:
    """Return the buckets of the open tasks that wait for another task, or for an answer."""
    return [
        row["pile"]
        for row in board.db.query("SELECT pile, status FROM piles WHERE project = ?", board.project)
        if row["status"] not in board.workflow.terminal
        and _blocking_statuses(board, row["pile"]) - {_TRACK}
    ]


def assigned_buckets(board: Board) -> list[str]:
    """Return the buckets of the tasks that the caller holds, has not begun and could begin."""
    sql = "SELECT pile, status FROM piles WHERE project = ? AND assignee = ?"
    return [
        row["pile"]
        for row in board.db.query(sql, board.project, board.actor.id)
        if board.workflow.is_unstarted(row["status"])
        and _blocking_statuses(board, row["pile"]) <= {_TRACK}
    ]


def ready_buckets(board: Board) -> dict[str, int]:
    """Return the size of each bucket whose tasks are ready, as `Board.is_ready` defines it."""
    workflow, holders = board.workflow, dict[str, Actor]()
    unfinished = list(filter(workflow.is_unfinished, workflow.statuses))
    sizes = {}
    for row in board.db.query(
        "SELECT pile, size, status, assignee, minutes, actors.*"
        " FROM piles LEFT JOIN actors ON id = assignee"
        f" WHERE project = ? AND status IN {placeholders(unfinished)}"
        # The claims that cannot lapse, of which an import may bring thousands, are left out.
        " AND (assignee IS NULL OR minutes IS NOT NULL OR session IS NOT NULL)",
        board.project,
        *unfinished,
    ):
        if not _blocking_statuses(board, row["pile"]):
            holder = holders.setdefault(row["id"], Actor(row)) if row["id"] else None
            if board.is_claimable(row["status"], holder, row["minutes"]):
                sizes[row["pile"]] = row["size"]
    return sizes


def holders_by_task(board: Board) -> dict[int, tuple[Actor, str]]:
    """Return each open, held task's holder and claim liveness, in order of number.

    For many tasks this is far quicker than `Board.held_tasks`.
    """
    db, actors_by_id, by_bucket = board.db, dict[str, Actor](), {}
    sql = "SELECT pile, status, minutes, actors.* FROM piles JOIN actors ON id = assignee"
    for row in db.query(f"{sql} WHERE project = ?", board.project):
        if row["status"] not in board.workflow.terminal:
            holder = actors_by_id.setdefault(row["id"], Actor(row))
            by_bucket[row["pile"]] = holder, holder.claim_liveness(row["minutes"])
    sql = f"SELECT num, pile FROM tasks WHERE project = ? AND pile IN {placeholders(by_bucket)}"
    found = {row["num"]: by_bucket[row["pile"]] for row in db.query(sql, board.project, *by_bucket)}
    return {num: found[num] for num in sorted(found)}


def verify(db: Database, project: str) -> Iterator[tuple[str, str]]:
    """Yield a code and a message if the index does not match the tasks."""
    columns = "pile, status, assignee, minutes"
    counted = f"SELECT {columns}, COUNT(*) FROM tasks WHERE project = ? GROUP BY {columns}"
    stored = f"SELECT {columns}, size FROM piles WHERE project = ?"
    misplaced = "SELECT 1 FROM sorting WHERE project = ? AND due != COALESCE(pile, '') LIMIT 1"
    sizes = [{tuple(dict(r).values()) for r in db.query(sql, project)} for sql in (counted, stored)]
    if sizes[0] != sizes[1] or db.one(misplaced, project):
        yield "count_mismatch", "The board's counts of tasks, and of ready ones, are not right."
