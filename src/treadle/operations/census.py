"""The counts that a hub gives to monitoring."""

from typing import NamedTuple

from treadle.operations.reception import Caller, Reception


class Count(NamedTuple):
    name: str
    meaning: str
    labels: list[str]
    rows: list[tuple[list[str], int]]


_QUERIES = {
    "tasks": ("Tasks, by status.", "status", "SELECT project, status, COUNT(*) AS n FROM tasks"),
    "runs": ("Runs, by state.", "state", "SELECT project, state, COUNT(*) AS n FROM runs"),
    "waiting": (
        "Questions and requests that wait for the operator.",
        "kind",
        "SELECT project, kind, COUNT(*) AS n FROM petitions WHERE state = 'open'",
    ),
}


def take(reception: Reception, caller: Caller) -> tuple[list[Count], bool]:
    """For the projects of the caller's token, and whether that is all of them."""
    token, db, counts = reception.admit(caller), reception.store(), []

    def rows(sql: str, labels: list[str]) -> list[tuple[list[str], int]]:
        visible = (row for row in db.query(sql) if token.covers(row["project"]))
        return [([row[label] for label in labels], row["n"]) for row in visible]

    with db.read():
        for name, (meaning, label, sql) in _QUERIES.items():
            labels = ["project", label]
            counts.append(Count(name, meaning, labels, rows(f"{sql} GROUP BY 1, 2", labels)))
        heads = rows("SELECT id AS project, head_seq AS n FROM projects", ["project"])
    counts.append(Count("journal_events", "Events in the journal.", ["project"], heads))
    return counts, token.projects is None
