"""Making an inspected project part of the hub's store, in one transaction."""

from treadle.agents import actors
from treadle.agents.actors import OPERATOR
from treadle.board import piles, search
from treadle.errors import Refused
from treadle.mail.mailboxes import MAIL
from treadle.moving import tables
from treadle.moving.inspection import insert, misfits_refused
from treadle.moving.parcel import Row, select
from treadle.request.context import RequestContext
from treadle.store import departures, journal
from treadle.store.database import WHOLE_STORE, Database
from treadle.store.journal import Author

_RENAME = "agent.rename"
_OF_AN_EMPTY_PROJECT = "kind LIKE 'project.%' OR kind LIKE 'token.%' OR kind LIKE 'agent.%'"


def arrival(db: Database, project: str, store: str, head: str) -> dict[str, str] | None:
    """The handles that were changed, if the project has landed from that store at that event."""
    for event in journal.select(db, project, "kind = ?", departures.MOVE):
        if (event.data.get("store"), event.data.get("head")) == (store, head):
            renames = journal.select(db, project, "kind = ? AND seq > ?", _RENAME, event.seq)
            return {each.data["was"]: each.data["handle"] for each in renames}
    return None


def require_room(db: Database, project: str) -> None:
    """A project that was only made, or logged in to, gives way."""
    used = f"SELECT 1 FROM events WHERE project = ? AND NOT ({_OF_AN_EMPTY_PROJECT}) LIMIT 1"
    written_to = "SELECT 1 FROM messages WHERE to_project = ? LIMIT 1"
    remembered = "SELECT 1 FROM projects WHERE id = ? AND memory_version IS NOT NULL"
    if any(db.one(sql, project) for sql in (used, written_to, remembered)):
        raise Refused(
            "project_exists",
            f"The hub already has a project {project}, with work in it. Nothing was moved.",
            "To join that one, use `treadle hub login URL`. Two boards cannot be merged.",
        )


def _make_way(db: Database, project: str) -> int:
    """Returns the project's number. Clones that have logged in to the empty project stay."""
    require_room(db, project)
    for table in tables.OF_A_PROJECT:
        if table.name != "clones":
            db.run(f"DELETE FROM {table.name} WHERE project = ?", project)
    number = db.value("DELETE FROM projects WHERE id = ? RETURNING number", project)
    return int(number or (db.value("SELECT MAX(number) FROM projects") or 0) + 1)


def _free_handle(db: Database, source: Database, actor: Row) -> str:
    """`claude-1` becomes `claude-1.ana`, so that its past in the journal can still be told."""
    stem = handle = f"{actor['handle'][:36]}.{actor['owner'][:20] or 'moved'}"
    number = 1
    while actors.by_handle(db, handle) or actors.by_handle(source, handle):
        number += 1
        handle = f"{stem}-{number}"
    return handle


def _enrol(db: Database, source: Database, project: str, operator: Author) -> None:
    """An actor that came with another of its owner's projects is left as it is, as is a session."""
    db.lock("handles")
    for row in select(source, "SELECT * FROM actors ORDER BY folded"):
        was = row["handle"]
        if known := actors.by_ids(db, [row["id"]]).get(row["id"]):
            if known.owner != row["owner"]:
                raise Refused(
                    "actor_taken",
                    f"The agent {was} is on the hub already, as another owner's.",
                    "Nothing was moved. Move the projects of one store with tokens of one owner.",
                )
            row["handle"] = known.handle
        else:
            if actors.by_handle(db, was):
                row["handle"] = _free_handle(db, source, row)
            db.insert("actors", **row | {"folded": row["handle"].lower()})
        if row["handle"] != was:
            journal.append(db, project, operator, _RENAME, {"was": was, "handle": row["handle"]})
    db.run_many(
        "INSERT INTO sessions (id, actor) VALUES (?, ?) ON CONFLICT DO NOTHING",
        [(row["id"], row["actor"]) for row in select(source, "SELECT * FROM sessions")],
    )


def land(
    db: Database, context: RequestContext, source: Database, project: str, store: str, head: str
) -> dict[str, str]:
    """Returns the handles that were changed. Repeating it changes nothing."""
    with misfits_refused(), db.write(WHOLE_STORE, project):
        if arrival(db, project, store, head) is None:
            db.lock(MAIL)
            number = _make_way(db, project)
            (row,) = select(source, "SELECT * FROM projects")
            db.insert("projects", **row | {"number": number})
            for common in source.column("SELECT common FROM clones"):
                db.run("DELETE FROM clones WHERE project = ? AND common = ?", project, common)
            for table in tables.OF_A_PROJECT:
                insert(db, table.name, select(source, f"SELECT * FROM {table.name}"))
            piles.sort_arrivals(db, project)
            first = search.first_row(number)
            words = select(source, f"SELECT rowid + {first} AS rowid, words FROM search")
            insert(db, "search", words)
            _enrol(db, source, project, actors.ensure(db, OPERATOR).as_author(context))
        return arrival(db, project, store, head) or {}
