"""Tasks, counted in piles of those that are alike in all that readiness depends on.

The view `sorting` says which pile a task belongs in. Whoever writes to `tasks`, `dependencies` or
`holds` calls `sort` in the same transaction.
"""

from __future__ import annotations

from collections.abc import Iterator

from treadle.agents.actors import Actor
from treadle.board.model import Board
from treadle.store.database import Database, marks

FACTS = frozenset(("status", "assignee", "minutes", "band", "after"))
"""The parts of a task's state that decide its pile."""
_TRACK = "(deliverables)"


def sort(db: Database, project: str, clause: str = "1 = 1", *parameters: object) -> None:
    """Move the tasks that fit a condition, or else all, to the piles they belong in."""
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
    facts = {row["due"]: (row["status"], row["assignee"], row["minutes"]) for row in moved}
    db.run_many(
        "INSERT INTO piles (project, pile, size, status, assignee, minutes)"
        " VALUES (?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (project, pile) DO UPDATE SET size = piles.size + excluded.size",
        [(project, pile, by, *facts.get(pile, ("", None, None))) for pile, by in growth.items()],
    )
    if shrunk := [pile for pile, by in growth.items() if by < 0]:
        db.run_many(
            "DELETE FROM piles WHERE project = ? AND pile = ? AND size <= 0",
            [(project, pile) for pile in shrunk],
        )


def by_status(board: Board) -> dict[str, int]:
    """How many tasks are in each status that has any."""
    sql = "SELECT status, SUM(size) AS size FROM piles WHERE project = ? GROUP BY status"
    return {row["status"]: int(row["size"]) for row in board.db.query(sql, board.project)}


def sort_arrivals(db: Database, project: str) -> None:
    """After tasks were inserted in bulk."""
    db.note_growth("tasks", "dependencies", "labels", "events")
    sort(db, project, "pile IS NULL")


def mend(db: Database, project: str) -> None:
    """Count afresh, if the piles have gone wrong."""
    if any(faults(db, project)):
        db.run("DELETE FROM piles WHERE project = ?", project)
        db.run("UPDATE tasks SET pile = NULL WHERE project = ?", project)
        sort(db, project)


def _awaited(board: Board, pile: str) -> set[str]:
    return set(pile.partition(":")[2].split()).difference(board.workflow.successes)


def blocked(board: Board) -> list[str]:
    """The piles of the open tasks that wait for another, or for an answer."""
    return [
        row["pile"]
        for row in board.db.query("SELECT pile, status FROM piles WHERE project = ?", board.project)
        if row["status"] not in board.workflow.terminal and _awaited(board, row["pile"]) - {_TRACK}
    ]


def assigned(board: Board) -> list[str]:
    """The piles of the tasks that the caller holds, has not begun and could begin."""
    sql = "SELECT pile, status FROM piles WHERE project = ? AND assignee = ?"
    return [
        row["pile"]
        for row in board.db.query(sql, board.project, board.actor.id)
        if board.workflow.is_unstarted(row["status"]) and _awaited(board, row["pile"]) <= {_TRACK}
    ]


def ready(board: Board) -> dict[str, int]:
    """The size of each pile for whose tasks `Board.is_ready` holds."""
    workflow, holders = board.workflow, dict[str, Actor]()
    unfinished = list(filter(workflow.is_unfinished, workflow.statuses))
    found = {}
    for row in board.db.query(
        "SELECT pile, size, status, assignee, minutes, actors.*"
        " FROM piles LEFT JOIN actors ON id = assignee"
        f" WHERE project = ? AND status IN {marks(unfinished)}"
        # The claims that cannot lapse, of which an import may bring thousands, are left out.
        " AND (assignee IS NULL OR minutes IS NOT NULL OR session IS NOT NULL)",
        board.project,
        *unfinished,
    ):
        if not _awaited(board, row["pile"]):
            holder = holders.setdefault(row["id"], Actor(row)) if row["id"] else None
            if board.is_free(row["status"], holder, row["minutes"]):
                found[row["pile"]] = row["size"]
    return found


def claims(board: Board) -> dict[int, tuple[Actor, str]]:
    """The holder of each open task that has one, and the claim's life, in order of number.

    For many tasks this is far quicker than `Board.held`.
    """
    db, known, held = board.db, dict[str, Actor](), {}
    sql = "SELECT pile, status, minutes, actors.* FROM piles JOIN actors ON id = assignee"
    for row in db.query(f"{sql} WHERE project = ?", board.project):
        if row["status"] not in board.workflow.terminal:
            holder = known.setdefault(row["id"], Actor(row))
            held[row["pile"]] = holder, holder.life_of_claim(row["minutes"])
    sql = f"SELECT num, pile FROM tasks WHERE project = ? AND pile IN {marks(held)}"
    found = {row["num"]: held[row["pile"]] for row in db.query(sql, board.project, *held)}
    return {num: found[num] for num in sorted(found)}


def faults(db: Database, project: str) -> Iterator[tuple[str, str]]:
    """A code and a message, if the piles are not what the tasks would make them."""
    facts = "pile, status, assignee, minutes"
    counted = f"SELECT {facts}, COUNT(*) FROM tasks WHERE project = ? GROUP BY {facts}"
    kept = f"SELECT {facts}, size FROM piles WHERE project = ?"
    astray = "SELECT 1 FROM sorting WHERE project = ? AND due != COALESCE(pile, '') LIMIT 1"
    sizes = [{tuple(dict(r).values()) for r in db.query(sql, project)} for sql in (counted, kept)]
    if sizes[0] != sizes[1] or db.one(astray, project):
        yield "count_mismatch", "The board's counts of tasks, and of ready ones, are not right."
