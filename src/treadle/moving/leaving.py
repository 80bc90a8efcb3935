"""The store that a project leaves: closed while it is sent, and for good once it may be there."""

import os

from treadle import system
from treadle.board.gating import run_id
from treadle.errors import Refused
from treadle.store import departures
from treadle.store.database import Database
from treadle.text import some

IN_FLIGHT = "SELECT num FROM runs WHERE project = ? AND ended_at IS NULL AND state != 'staged'"


def require_at_rest(db: Database, project: str) -> None:
    """A run's worktree, processes and place in the queue cannot go along."""
    if runs := sorted(db.column(IN_FLIGHT, project)):
        first = run_id(runs[0])
        raise Refused(
            "runs_in_flight",
            f"{project} has runs that have not ended: {some([run_id(num) for num in runs], 10)}.",
            f"Let them end, or run `treadle merge {first}` or `treadle run cancel {first}`.",
        )
    sql = "SELECT process FROM shifts WHERE project = ? AND stop_seq IS NULL"
    if any(process and system.is_running(process) for process in db.column(sql, project)):
        message = f"`treadle work` is at work on {project}."
        raise Refused("runs_in_flight", message, "Stop it, and start it again after the move.")


def gone_to(db: Database, project: str) -> str | None:
    """The hub that has, or may have, the project. Refuses while another process is sending it."""
    (row,) = db.query("SELECT * FROM projects WHERE id = ?", project)
    if row["mover"] and system.is_running(row["mover"]):  # one that is out of sight may be dead
        departures.require_here(row)
    url: str | None = None if row["mover"] else row["moved_to"]
    return url


def freeze(db: Database, project: str, url: str) -> None:
    """It lasts only as long as this process, so a move that is killed leaves the project open."""
    with db.write(project):
        require_at_rest(db, project)
        if gone_to(db, project) is None:
            own = system.process(os.getpid())
            db.update("projects", {"id": project}, moved_to=url, mover=own.token if own else "|0|")


def close(db: Database, project: str, url: str, head: str) -> None:
    """`head` is where the journal ended when it was packed."""
    with db.write(project):
        if head != db.value("SELECT head_hash FROM projects WHERE id = ?", project):
            message = f"{project} was opened again, and changed, while it was being sent."
            raise Refused("project_changed", message, "Nothing was moved. Repeat the move.")
        db.update("projects", {"id": project}, moved_to=url, mover=None)


def reopen(db: Database, project: str) -> None:
    with db.write(project):
        db.update("projects", {"id": project}, moved_to=None, mover=None)
