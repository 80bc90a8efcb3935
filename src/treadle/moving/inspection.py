"""Unpacking a parcel into a scratch store, and checking it there, where it holds up nobody.

Whoever has a token can send anything. What passes names no other project, no actor and no message
from outside itself, and no path that the hub would take for its own.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, groupby

from treadle import files, system
from treadle.agents import actors
from treadle.agents.actors import OPERATOR, RUN
from treadle.board import replay, search
from treadle.board.model import Board
from treadle.board.workflow import Workflow
from treadle.errors import BadInput, Unavailable
from treadle.mail import checks as mail_checks
from treadle.moving import leaving, tables
from treadle.moving.parcel import Row, invalid
from treadle.moving.tables import ACTORS, PROJECTS, SESSIONS, Table
from treadle.projects import config, resolve
from treadle.request.context import RequestContext
from treadle.store import departures, journal, migrate
from treadle.store.database import PATIENCE, VERSION, Database, marks
from treadle.store.sqlite import Sqlite

_PROCESS = r"[^\x00]{0,400}\|[0-9]{1,9}\|[^|]{0,100}"
_MOST_TASKS = 10**9


@contextmanager
def misfits_refused() -> Iterator[None]:
    """A row that breaks a constraint is the parcel's fault, and no failure of the store."""
    try:
        yield
    except Unavailable as error:
        on_sqlite = getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_CONSTRAINT")
        state = getattr(error.__cause__, "sqlstate", None) or ""
        if not (on_sqlite or state[:2] in ("22", "23", "54")):  # data, integrity, a limit
            raise
        cause = str(error.__cause__).partition("\n")[0]
        raise invalid(f"a row is malformed, or clashes with another ({cause})") from None


def insert(db: Database, table: str, rows: Iterable[Row]) -> None:
    """The rows' keys are names of ours, and the same for all."""
    rest = iter(rows)
    if first := next(rest, None):
        sql = f"INSERT INTO {table} ({', '.join(first)}) VALUES {marks(first)}"
        db.run_many(sql, (list(row.values()) for row in chain([first], rest)))


def _owner(context: RequestContext) -> str:
    assert context.token is not None
    return context.token.owner


def _actor(row: Row, context: RequestContext) -> Row:
    is_named = config.is_name(row["handle"]) and row["handle"].lower() != OPERATOR
    if not (is_named and re.fullmatch(r"[0-9a-f]{16}", row["id"] or "")):
        raise invalid("an agent has no valid id or handle")
    signs = actors.sign_of_life(context) | {"ended": row["ended"]}
    signs["seen_at"] = max(system.now() - max(row["seen_at"] or 0, 0), 0)
    return row | signs | {"folded": row["handle"].lower(), "owner": _owner(context)}


def _clone(row: Row) -> Row:
    try:
        settings = config.parse(row["config_text"], "the settings of a clone")
    except BadInput as error:
        raise invalid(error.message) from None
    return row | {"config": json.dumps(settings), "access": settings.get("access")}


def _run(row: Row, context: RequestContext) -> Row:
    """Its plan is the sender's word, so a worker holds it against git before acting on it."""
    machine = context.client.id()
    person = _owner(context) or f"home:{machine}"
    return row | {"person": person, "machine": machine, "is_hearsay": 1}


def _placed(table: Table, row: Row, project: str, context: RequestContext) -> Row:
    row |= {
        name: context.client.stored_path(row[name]) for name in table.paths if row[name] is not None
    }
    if row.get("process") is not None and not re.fullmatch(_PROCESS, row["process"]):
        raise invalid(f"{table.name}.process names no process")
    if table is PROJECTS:
        return row | {"id": project, "number": 0}
    if table is ACTORS:
        return _actor(row, context)
    if table is SESSIONS:
        if (row["id"] or f"{RUN}:").startswith(f"{RUN}:"):
            raise invalid("it holds a run's token")
        return row
    row = _clone(row) if table.name == "clones" else row
    row = _run(row, context) if table.name == "runs" else row
    if "to_project" in table.unsent:
        row |= {"to_project": project}
    return row | {"project": project}


def _require_closed(db: Database) -> None:
    """Each id must lead to a row of the parcel's own. '' is the clock, which writes some mail."""
    known = {
        "actors": f"SELECT id FROM actors UNION VALUES ('{OPERATOR}'), ('')",
        "messages": "SELECT id FROM messages",
    }
    for table in tables.MOVED.values():
        for kind, columns in (("actors", table.actors), ("messages", table.messages)):
            for column in columns:
                is_foreign = f"{column} IS NOT NULL AND {column} NOT IN ({known[kind]})"
                if db.one(f"SELECT 1 FROM {table.name} WHERE {is_foreign}"):
                    raise invalid(f"{table.name}.{column} names {kind} that are not the project's")
    if db.one("SELECT 1 FROM sessions WHERE actor NOT IN (SELECT id FROM actors)"):
        raise invalid("it has a session stand for the operator")
    if db.one("SELECT 1 FROM tasks WHERE num NOT BETWEEN 1 AND ?", _MOST_TASKS):
        raise invalid("a task's number is out of range")
    if db.one(
        "SELECT 1 FROM messages m LEFT JOIN events e ON e.project = m.project AND e.seq = m.seq"
        " WHERE e.kind IS NOT 'mail.send'"
    ):
        raise invalid("a message is not in the journal")


def _require_none(faults: Iterator[tuple[str, str]]) -> None:
    for _, message in faults:
        raise invalid(message)


def _check(db: Database, context: RequestContext, project: str, store: str, head: str) -> None:
    place, operator = resolve.by_id(db, project), actors.unsaved(OPERATOR)
    if place is None:
        raise invalid("it is empty")
    _require_closed(db)
    if db.one(leaving.IN_FLIGHT, project):
        raise invalid("it has a run that has not ended")
    try:
        _require_none(journal.verify(db, project))
        if head != db.value("SELECT head_hash FROM projects"):
            raise invalid("its journal ends elsewhere than was said")
        journal.append(
            db,
            project,
            operator.as_author(context),
            departures.MOVE,
            {"store": store, "head": head},
        )
        board = Board(db, context, place, operator, Workflow.stored(place.workflow))
        _require_none(chain(mail_checks.faults(db, project), replay.disagreements(board)))
        for task in board.every_task():
            search.index(board, task)
    except journal.UNREADABLE:
        raise invalid("its workflow, or one of its events, cannot be read") from None


@contextmanager
def unpacked(
    rows: Iterator[tuple[Table, Row]], project: str, store: str, head: str, context: RequestContext
) -> Iterator[Database]:
    """A store of nothing but the project, as it is to be here. `store` is the one it leaves."""
    with files.temporary_folder() as folder:
        db = Sqlite.open(os.path.join(folder, "parcel.db"), create=True, patience=PATIENCE)
        assert db is not None
        with closing(db):
            migrate.apply(db, VERSION)
            with misfits_refused(), db.write(project, durable=False):
                for table, some in groupby(rows, lambda pair: pair[0]):
                    insert(db, table.name, (_placed(*pair, project, context) for pair in some))
                _check(db, context, project, store, head)
            yield db
