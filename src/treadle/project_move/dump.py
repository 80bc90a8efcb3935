"""Read a project's rows out of its store. Call all of these inside one snapshot."""

from collections.abc import Iterator

from treadle.agents import actors
from treadle.agents.actors import OPERATOR, RUN, Actor
from treadle.project_move import tables
from treadle.project_move.archive import ArchiveRow, select_rows
from treadle.project_move.tables import ACTORS, OWN_MAIL_SQL, PROJECTS, SESSIONS, MovedTable
from treadle.store.database import Database, batched, placeholders


def project_actors(db: Database, project: str) -> list[Actor]:
    """Return every actor that the project names, except the operator, whom every store has."""
    actor_ids: set[str] = set()
    for table, column in tables.actor_columns():
        sql = f"SELECT DISTINCT {column} FROM {table} WHERE project = ?"
        if table == "messages":  # not those who were only written to in other projects
            sql += " AND to_project = project"
        actor_ids.update(db.column(sql, project))
    ids = sorted(actor_ids - {None, OPERATOR})
    batches = (actors.by_ids(db, batch) for batch in batched(ids))
    return [actors_by_id[id] for actors_by_id in batches for id in sorted(actors_by_id)]


def _actor_rows(db: Database, project: str) -> Iterator[tuple[MovedTable, ArchiveRow]]:
    """Yield the rows of actors and their sessions.

    `seen_at` is sent as the idle time, because the two stores have different clocks.
    """
    all_actors = project_actors(db, project)
    for actor in all_actors:
        row = {column: getattr(actor, column) for column in ACTORS.columns}
        flags = {name: int(row[name]) for name in ("numbered", "process_is_shared")}
        has_ended = actor.ended or actor.is_running() is False  # which a hub cannot see
        yield ACTORS, row | flags | {"seen_at": actor.idle_time(), "ended": int(has_ended)}
    ids = [actor.id for actor in all_actors if actor.kind != RUN]
    for batch in batched(ids):
        sql = f"SELECT * FROM sessions WHERE actor IN {placeholders(batch)}"
        for session in db.query(sql, *batch):
            yield SESSIONS, dict(session)


def _mailbox_rows(db: Database, project: str) -> Iterator[tuple[MovedTable, ArchiveRow]]:
    """Yield deliveries and mailboxes, renumbered without the mail that stays behind."""
    boxes = {
        row["actor"]: row
        for row in select_rows(db, "SELECT * FROM mailboxes WHERE project = ?", project)
    }
    notified = {actor: box["told"] for actor, box in boxes.items()}
    for box in boxes.values():
        box.update(total=0, unread=0, told=0)
    sql = f"SELECT * FROM deliveries WHERE project = ? AND message IN ({OWN_MAIL_SQL})"
    for row in select_rows(db, f"{sql} ORDER BY number", project, project):
        if box := boxes.get(row["actor"], {}):
            box["total"] += 1
            box["unread"] += not row["is_read"]
            box["told"] += row["number"] <= notified[row["actor"]]
            yield tables.MOVED_TABLES["deliveries"], row | {"number": box["total"]}
    for box in boxes.values():
        yield tables.MOVED_TABLES["mailboxes"], box


def dump_rows(db: Database, project: str) -> Iterator[tuple[MovedTable, ArchiveRow]]:
    """Yield every row that moves, with its table."""
    yield PROJECTS, dict(db.query("SELECT * FROM projects WHERE id = ?", project)[0])
    yield from _actor_rows(db, project)
    for table in tables.PROJECT_TABLES:
        if table.name in ("mailboxes", "deliveries"):
            continue
        sql, parameters = f"SELECT * FROM {table.name} WHERE project = ?", [project]
        if table.name in ("messages", "requests"):
            sql += f" AND {table.messages[0]} IN ({OWN_MAIL_SQL})"
            parameters.append(project)
        for row in select_rows(db, sql, *parameters):
            yield table, row
    yield from _mailbox_rows(db, project)
