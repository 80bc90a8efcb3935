"""The counts that a hub exports as metrics."""

from typing import NamedTuple

from treadle.operations.core.hub_executor import HubCaller, HubConnection


class Metric(NamedTuple):
    """One metric, with a row for each combination of its labels."""

    name: str
    description: str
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


def collect(connection: HubConnection, caller: HubCaller) -> tuple[list[Metric], bool]:
    """Return the metrics of the token's projects, and whether it covers every project."""
    token, metrics = connection.authenticate(caller), []

    def rows(sql: str, labels: list[str]) -> list[tuple[list[str], int]]:
        visible = (row for row in db.query(sql) if token.covers(row["project"]))
        return [([row[label] for label in labels], row["n"]) for row in visible]

    with connection.store_for(caller) as db, db.read():
        for name, (description, label, sql) in _QUERIES.items():
            labels = ["project", label]
            metrics.append(Metric(name, description, labels, rows(f"{sql} GROUP BY 1, 2", labels)))
        heads = rows("SELECT id AS project, head_seq AS n FROM projects", ["project"])
    metrics.append(Metric("journal_events", "Events in the journal.", ["project"], heads))
    return metrics, token.projects is None
