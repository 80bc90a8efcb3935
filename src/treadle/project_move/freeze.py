"""Freeze a project in its old store while it is sent, and close it once the hub may have it."""

import os

from treadle.board.completion_rules import run_id
from treadle.errors import Refused
from treadle.platform import system
from treadle.store import moved_projects
from treadle.store.database import Database
from treadle.util.text import abbreviate_list

IN_FLIGHT_RUNS_SQL = (
    "SELECT num FROM runs WHERE project = ? AND ended_at IS NULL AND state != 'staged'"
)


def require_idle(db: Database, project: str) -> None:
    """Refuse while the project has unfinished runs or a worker.

    A run's worktree, processes and place in the queue cannot be moved.
    """
    if runs := sorted(db.column(IN_FLIGHT_RUNS_SQL, project)):
        first = run_id(runs[0])
        raise Refused(
            "runs_in_flight",
            f"{project} has runs that have not ended: "
            f"{abbreviate_list([run_id(num) for num in runs], 10)}.",
            f"Let them end, or run `treadle merge {first}` or `treadle run cancel {first}`.",
        )
    sql = "SELECT process FROM shifts WHERE project = ? AND stop_seq IS NULL"
    if any(process and system.is_running(process) for process in db.column(sql, project)):
        message = f"`treadle work` is running on {project}."
        raise Refused("runs_in_flight", message, "Stop it, and start it again after the move.")


def moved_to_url(db: Database, project: str) -> str | None:
    """Return the URL of the hub that has, or may have, the project.

    Refuses while another process is sending it.
    """
    (row,) = db.query("SELECT * FROM projects WHERE id = ?", project)
    if row["mover"] and system.is_running(row["mover"]):  # one that we cannot see may be dead
        moved_projects.require_not_moved(row)
    url: str | None = None if row["mover"] else row["moved_to"]
    return url


def freeze_project(db: Database, project: str, url: str) -> None:
    """Refuse all use of the project for as long as this process lives.

    So a move that is killed leaves the project open.
    """
    with db.write(project):
        require_idle(db, project)
        if moved_to_url(db, project) is None:
            process = system.find_process(os.getpid())
            mover = process.identity if process else "|0|"
            db.update("projects", {"id": project}, moved_to=url, mover=mover)


def close_project(db: Database, project: str, url: str, head: str) -> None:
    """Close the project for good, unless its journal has changed since the dump.

    `head` is where the journal ended then.
    """
    with db.write(project):
        if head != db.value("SELECT head_hash FROM projects WHERE id = ?", project):
            message = f"{project} was opened again, and changed, while it was being sent."
            raise Refused("project_changed", message, "Nothing was moved. Repeat the move.")
        db.update("projects", {"id": project}, moved_to=url, mover=None)


def reopen_project(db: Database, project: str) -> None:
    with db.write(project):
        db.update("projects", {"id": project}, moved_to=None, mover=None)
