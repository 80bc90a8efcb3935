"""Reading a project out of its store. Call all of these inside one snapshot."""

from collections.abc import Iterator

from treadle.agents import actors
from treadle.agents.actors import OPERATOR, RUN, Actor
from treadle.moving import tables
from treadle.moving.parcel import Row, select
from treadle.moving.tables import ACTORS, OWN_MAIL, PROJECTS, SESSIONS, Table
from treadle.store.database import Database, batched, marks


def cast(db: Database, project: str) -> list[Actor]:
    """Everyone whom the project names, but the operator, whom every store has."""
    named: set[str] = set()
    for table, column in tables.actor_columns():
        sql = f"SELECT DISTINCT {column} FROM {table} WHERE project = ?"
        if table == "messages":  # not those who were only written to in other projects
            sql += " AND to_project = project"
        named.update(db.column(sql, project))
    ids = sorted(named - {None, OPERATOR})
    batches = (actors.by_ids(db, some) for some in batched(ids))
    return [found[each] for found in batches for each in sorted(found)]


def _of_actors(db: Database, project: str) -> Iterator[tuple[Table, Row]]:
    """`seen_at` travels as the time since, because the two stores have different clocks."""
    everyone = cast(db, project)
    for actor in everyone:
        row = {column: getattr(actor, column) for column in ACTORS.columns}
        flags = {name: int(row[name]) for name in ("numbered", "process_is_shared")}
        has_ended = actor.ended or actor.is_running() is False  # which a hub cannot see
        yield ACTORS, row | flags | {"seen_at": actor.idle(), "ended": int(has_ended)}
    ids = [actor.id for actor in everyone if actor.kind != RUN]
    for some in batched(ids):
        for found in db.query(f"SELECT * FROM sessions WHERE actor IN {marks(some)}", *some):
            yield SESSIONS, dict(found)


def _of_mailboxes(db: Database, project: str) -> Iterator[tuple[Table, Row]]:
    """Counted and numbered again, without the mail that stays behind."""
    boxes = {
        row["actor"]: row
        for row in select(db, "SELECT * FROM mailboxes WHERE project = ?", project)
    }
    told = {actor: box["told"] for actor, box in boxes.items()}
    for box in boxes.values():
        box.update(total=0, unread=0, told=0)
    sql = f"SELECT * FROM deliveries WHERE project = ? AND message IN ({OWN_MAIL})"
    for row in select(db, f"{sql} ORDER BY number", project, project):
        if box := boxes.get(row["actor"], {}):
            box["total"] += 1
            box["unread"] += not row["is_read"]
            box["told"] += row["number"] <= told[row["actor"]]
            yield tables.MOVED["deliveries"], row | {"number": box["total"]}
    for box in boxes.values():
        yield tables.MOVED["mailboxes"], box


def rows(db: Database, project: str) -> Iterator[tuple[Table, Row]]:
    yield PROJECTS, dict(db.query("SELECT * FROM projects WHERE id = ?", project)[0])
    yield from _of_actors(db, project)
    for table in tables.OF_A_PROJECT:
        if table.name in ("mailboxes", "deliveries"):
            continue
        sql, parameters = f"SELECT * FROM {table.name} WHERE project = ?", [project]
        if table.name in ("messages", "requests"):
            sql, parameters = f"{sql} AND {table.messages[0]} IN ({OWN_MAIL})", [project, project]
        for row in select(db, sql, *parameters):
            yield table, row
    yield from _of_mailboxes(db, project)
