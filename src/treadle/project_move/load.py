"""Load a validated project into the hub's store, in one transaction."""

from treadle.agents import actors
from treadle.agents.actors import OPERATOR
from treadle.board import readiness_index, search
from treadle.errors import Refused
from treadle.mail.mailboxes import MAIL_LOCK
from treadle.project_move import tables
from treadle.project_move.archive import ArchiveRow, select_rows
from treadle.project_move.validation import insert_rows, refusing_bad_rows
from treadle.request.context import RequestContext
from treadle.store import journal, moved_projects
from treadle.store.database import WHOLE_STORE, Database
from treadle.store.journal import Author

_RENAME_EVENT = "agent.rename"
_EMPTY_PROJECT_EVENTS = "kind LIKE 'project.%' OR kind LIKE 'token.%' OR kind LIKE 'agent.%'"


def find_completed_move(db: Database, project: str, store: str, head: str) -> dict[str, str] | None:
    """Return the renamed handles if the project was loaded from that store at that event."""
    for event in journal.select(db, project, "kind = ?", moved_projects.MOVE_EVENT):
        if (event.data.get("store"), event.data.get("head")) == (store, head):
            renames = journal.select(db, project, "kind = ? AND seq > ?", _RENAME_EVENT, event.seq)
            return {rename.data["was"]: rename.data["handle"] for rename in renames}
    return None


def require_unused_project(db: Database, project: str) -> None:
    """Refuse if the hub's project of that name has work in it.

    One that was only created, or logged in to, can be replaced.
    """
    used = f"SELECT 1 FROM events WHERE project = ? AND NOT ({_EMPTY_PROJECT_EVENTS}) LIMIT 1"
    written_to = "SELECT 1 FROM messages WHERE to_project = ? LIMIT 1"
    has_memory = "SELECT 1 FROM projects WHERE id = ? AND memory_version IS NOT NULL"
    if any(db.one(sql, project) for sql in (used, written_to, has_memory)):
        raise Refused(
            "project_exists",
            f"The hub already has a project {project}, with work in it. Nothing was moved.",
            "To join that one, use `treadle hub login URL`. Two boards cannot be merged.",
        )


def _delete_empty_project(db: Database, project: str) -> int:
    """Delete the hub's empty project, and return the number for the new one.

    Clones that have logged in to the empty project stay.
    """
    require_unused_project(db, project)
    for table in tables.PROJECT_TABLES:
        if table.name != "clones":
            db.run(f"DELETE FROM {table.name} WHERE project = ?", project)
    number = db.value("DELETE FROM projects WHERE id = ? RETURNING number", project)
    return int(number or (db.value("SELECT MAX(number) FROM projects") or 0) + 1)


def _unused_handle(db: Database, source: Database, actor: ArchiveRow) -> str:
    """Return an unused handle, such as `claude-1.ana` for `claude-1`.

    It keeps the old one as its start, so that the actor's past in the journal is recognisable.
    """
    stem = handle = f"{actor['handle'][:36]}.{actor['owner'][:20] or 'moved'}"
    number = 1
    while actors.by_handle(db, handle) or actors.by_handle(source, handle):
        number += 1
        handle = f"{stem}-{number}"
    return handle


def _register_actors(db: Database, source: Database, project: str, operator: Author) -> None:
    """Add the project's actors and sessions, renaming an actor whose handle is taken.

    An actor that came with another of its owner's projects is left as it is, as is a session.
    """
    db.lock("handles")
    for row in select_rows(source, "SELECT * FROM actors ORDER BY folded"):
        old_handle = row["handle"]
        if existing := actors.by_ids(db, [row["id"]]).get(row["id"]):
            if existing.owner != row["owner"]:
                raise Refused(
                    "actor_taken",
                    f"The agent {old_handle} is on the hub already, as another owner's.",
                    "Nothing was moved. Move the projects of one store with tokens of one owner.",
                )
            row["handle"] = existing.handle
        else:
            if actors.by_handle(db, old_handle):
                row["handle"] = _unused_handle(db, source, row)
            db.insert("actors", **row | {"folded": row["handle"].lower()})
        if row["handle"] != old_handle:
            journal.append(
                db, project, operator, _RENAME_EVENT, {"was": old_handle, "handle": row["handle"]}
            )
    db.run_many(
        "INSERT INTO sessions (id, actor) VALUES (?, ?) ON CONFLICT DO NOTHING",
        [(row["id"], row["actor"]) for row in select_rows(source, "SELECT * FROM sessions")],
    )


def load_project(
    db: Database, context: RequestContext, source: Database, project: str, store: str, head: str
) -> dict[str, str]:
    """Load the project, and return the handles that were changed. It is idempotent."""
    with refusing_bad_rows(), db.write(WHOLE_STORE, project):
        if find_completed_move(db, project, store, head) is None:
            db.lock(MAIL_LOCK)
            number = _delete_empty_project(db, project)
            (row,) = select_rows(source, "SELECT * FROM projects")
            db.insert("projects", **row | {"number": number})
            for common in source.column("SELECT common FROM clones"):
                db.run("DELETE FROM clones WHERE project = ? AND common = ?", project, common)
            for table in tables.PROJECT_TABLES:
                insert_rows(db, table.name, select_rows(source, f"SELECT * FROM {table.name}"))
            readiness_index.add_inserted(db, project)
            first = search.first_row(number)
            words = select_rows(source, f"SELECT rowid + {first} AS rowid, words FROM search")
            insert_rows(db, "search", words)
            _register_actors(
                db, source, project, actors.get_or_create(db, OPERATOR).as_author(context)
            )
        return find_completed_move(db, project, store, head) or {}
