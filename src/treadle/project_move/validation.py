"""Unpack an archive into a scratch store, and validate it without locking the hub's store.

Whoever has a token can send anything. An archive that passes names no other project, no actor or
message from outside itself, and no path that the hub would mistake for one on its own disk.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, groupby

from treadle.agents import actors
from treadle.agents.actors import OPERATOR, RUN
from treadle.board import search, task_audit
from treadle.board.model import Board
from treadle.board.workflow import Workflow
from treadle.errors import BadInput, Unavailable
from treadle.mail import message_audit
from treadle.platform import system
from treadle.project_move import freeze, tables
from treadle.project_move.archive import ArchiveRow, invalid_archive_error
from treadle.project_move.tables import ACTORS, PROJECTS, SESSIONS, MovedTable
from treadle.projects import config, resolve
from treadle.request.context import RequestContext
from treadle.store import journal, migrate, moved_projects
from treadle.store.database import LOCK_TIMEOUT, VERSION, Database, placeholders
from treadle.store.sqlite import Sqlite
from treadle.util import files

_PROCESS_TOKEN = r"[^\x00]{0,400}\|[0-9]{1,9}\|[^|]{0,100}"
_MAX_TASK_NUMBER = 10**9


@contextmanager
def refusing_bad_rows() -> Iterator[None]:
    """Report a row that breaks a constraint as an invalid archive, not a store failure."""
    try:
        yield
    except Unavailable as error:
        on_sqlite = getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_CONSTRAINT")
        state = getattr(error.__cause__, "sqlstate", None) or ""
        if not (on_sqlite or state[:2] in ("22", "23", "54")):  # data, integrity, a limit
            raise
        cause = str(error.__cause__).partition("\n")[0]
        raise invalid_archive_error(
            f"a row is malformed, or clashes with another ({cause})"
        ) from None


def insert_rows(db: Database, table: str, rows: Iterable[ArchiveRow]) -> None:
    """Insert rows, whose keys must be our own column names and the same for all."""
    rest = iter(rows)
    if first := next(rest, None):
        sql = f"INSERT INTO {table} ({', '.join(first)}) VALUES {placeholders(first)}"
        db.run_many(sql, (list(row.values()) for row in chain([first], rest)))


def _owner(context: RequestContext) -> str:
    assert context.token is not None
    return context.token.owner


def _prepare_actor(row: ArchiveRow, context: RequestContext) -> ArchiveRow:
    is_named = config.is_name(row["handle"]) and row["handle"].lower() != OPERATOR
    if not (is_named and re.fullmatch(r"[0-9a-f]{16}", row["id"] or "")):
        raise invalid_archive_error("an agent has no valid id or handle")
    liveness = actors.heartbeat_columns(context) | {"ended": row["ended"]}
    liveness["seen_at"] = max(system.now() - max(row["seen_at"] or 0, 0), 0)
    return row | liveness | {"folded": row["handle"].lower(), "owner": _owner(context)}


def _prepare_clone(row: ArchiveRow) -> ArchiveRow:
    try:
        settings = config.parse(row["config_text"], "the settings of a clone")
    except BadInput as error:
        raise invalid_archive_error(error.message) from None
    return row | {"config": json.dumps(settings), "access": settings.get("access")}


def _prepare_run(row: ArchiveRow, context: RequestContext) -> ArchiveRow:
    """Mark the run's plan as unverified, so that a worker checks it against git first."""
    machine = context.client.id()
    person = _owner(context) or f"home:{machine}"
    return row | {"person": person, "machine": machine, "is_hearsay": 1}


def _prepare_row(
    table: MovedTable, row: ArchiveRow, project: str, context: RequestContext
) -> ArchiveRow:
    """Validate a row, and fill in the columns that the hub decides."""
    row |= {
        name: context.client.stored_path(row[name]) for name in table.paths if row[name] is not None
    }
    if row.get("process") is not None and not re.fullmatch(_PROCESS_TOKEN, row["process"]):
        raise invalid_archive_error(f"{table.name}.process names no process")
    if table is PROJECTS:
        return row | {"id": project, "number": 0}
    if table is ACTORS:
        return _prepare_actor(row, context)
    if table is SESSIONS:
        if (row["id"] or f"{RUN}:").startswith(f"{RUN}:"):
            raise invalid_archive_error("it holds a run's token")
        return row
    row = _prepare_clone(row) if table.name == "clones" else row
    row = _prepare_run(row, context) if table.name == "runs" else row
    if "to_project" in table.unsent:
        row |= {"to_project": project}
    return row | {"project": project}


def _require_self_contained(db: Database) -> None:
    """Require each id to lead to a row of the archive itself.

    The actor '' is Treadle itself ("the clock"), which writes some mail.
    """
    id_queries = {
        "actors": f"SELECT id FROM actors UNION VALUES ('{OPERATOR}'), ('')",
        "messages": "SELECT id FROM messages",
    }
    for table in tables.MOVED_TABLES.values():
        for kind, columns in (("actors", table.actors), ("messages", table.messages)):
            for column in columns:
                is_foreign = f"{column} IS NOT NULL AND {column} NOT IN ({id_queries[kind]})"
                if db.one(f"SELECT 1 FROM {table.name} WHERE {is_foreign}"):
                    raise invalid_archive_error(
                        f"{table.name}.{column} names {kind} that are not the project's"
                    )
    if db.one("SELECT 1 FROM sessions WHERE actor NOT IN (SELECT id FROM actors)"):
        raise invalid_archive_error("it has a session that acts as the operator")
    if db.one("SELECT 1 FROM tasks WHERE num NOT BETWEEN 1 AND ?", _MAX_TASK_NUMBER):
        raise invalid_archive_error("a task's number is out of range")
    if db.one(
        "SELECT 1 FROM messages m LEFT JOIN events e ON e.project = m.project AND e.seq = m.seq"
        " WHERE e.kind IS NOT 'mail.send'"
    ):
        raise invalid_archive_error("a message is not in the journal")


def _require_no_problems(problems: Iterator[tuple[str, str]]) -> None:
    for _, message in problems:
        raise invalid_archive_error(message)


def _validate(db: Database, context: RequestContext, project: str, store: str, head: str) -> None:
    location, operator = resolve.by_id(db, project), actors.unsaved(OPERATOR)
    if location is None:
        raise invalid_archive_error("it is empty")
    _require_self_contained(db)
    if db.one(freeze.IN_FLIGHT_RUNS_SQL, project):
        raise invalid_archive_error("it has a run that has not ended")
    try:
        _require_no_problems(journal.verify(db, project))
        if head != db.value("SELECT head_hash FROM projects"):
            raise invalid_archive_error("its journal does not end at the stated event")
        origin = {"store": store, "head": head}
        journal.append(db, project, operator.as_author(context), moved_projects.MOVE_EVENT, origin)
        board = Board(db, context, location, operator, Workflow.from_json(location.workflow))
        _require_no_problems(
            chain(message_audit.find_problems(db, project), task_audit.find_problems(board))
        )
        for task in board.iter_tasks():
            search.reindex(board, task)
    except journal.CORRUPT_ROW_ERRORS:
        raise invalid_archive_error("its workflow, or one of its events, cannot be read") from None


@contextmanager
def unpack_and_validate(
    rows: Iterator[tuple[MovedTable, ArchiveRow]],
    project: str,
    store: str,
    head: str,
    context: RequestContext,
) -> Iterator[Database]:
    """Yield a scratch store that holds only the project, as it is to be on this hub.

    `store` is the id of the store that it leaves.
    """
    with files.temporary_folder() as folder:
        db = Sqlite.open(os.path.join(folder, "scratch.db"), create=True, timeout=LOCK_TIMEOUT)
        assert db is not None
        with closing(db):
            migrate.apply(db, VERSION)
            with refusing_bad_rows(), db.write(project, durable=False):
                for table, table_rows in groupby(rows, lambda pair: pair[0]):
                    prepared = (_prepare_row(*pair, project, context) for pair in table_rows)
                    insert_rows(db, table.name, prepared)
                _validate(db, context, project, store, head)
            yield db
