"""The operation that removes a leaked value from every text in the store."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, TypedDict

from treadle.agents.actors import Actor
from treadle.board import allowed_secrets
from treadle.board.model import Board, task_id
from treadle.errors import BadInput, TreadleError
from treadle.memory.indexing import refresh
from treadle.memory.team_folder import TeamFolder
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.memory.context import MemoryContext
from treadle.projects import resolve
from treadle.request.context import RequestContext
from treadle.store import moved_projects
from treadle.store.database import WHOLE_STORE, Database, DryRunRollback
from treadle.store.journal import Event

if TYPE_CHECKING:
    from treadle.privacy.redactor import Redactor

_MIN_VALUE_LENGTH = 4


class RedactedText(TypedDict):
    """A text that was redacted, or would be."""

    project: str
    kind: str
    id: str | None
    event: int | None


class RemainingCopy(TypedDict):
    """A copy that may still hold the value, with what to do about it."""

    kind: str
    where: str
    message: str


class RedactResult(TypedDict):
    """The result of `redact`."""

    applied: bool
    places: list[RedactedText]
    copies: list[RemainingCopy]


def _build_redactor(db: Database, value: str | None, detected: bool) -> "Redactor":
    from treadle.privacy.redactor import Redactor, ValueRedactor

    if detected == (value is not None):
        hint = "Give the value on standard input, or --detected."
        raise BadInput("invalid_argument", "Name either one value, or all that is detected.", hint)
    if value is None:
        return Redactor(allowed_secrets.load(db))
    if len(value.strip()) < _MIN_VALUE_LENGTH:
        message = f"A value of under {_MIN_VALUE_LENGTH} characters would match too much."
        raise BadInput("invalid_argument", message, "Give it with some of the text around it.")
    return ValueRedactor(value.strip())


def _describe_event(event: Event) -> RedactedText:
    subject_id = task_id(event.task) if event.task else event.data.get("id")
    return {"project": event.project, "kind": event.kind, "id": subject_id, "event": event.seq}


def _redact_project(board: Board, redactor: "Redactor") -> Iterator[RedactedText]:
    from treadle.board import redaction as board_redaction
    from treadle.memory import redaction as memory_redaction
    from treadle.runs import redaction as runs_redaction
    from treadle.store import erasure

    db, project = board.db, board.project
    yield from map(_describe_event, board_redaction.redact(board, redactor))
    others: list[tuple[str, str | None]] = [
        *(("run.plan", run.id) for run in runs_redaction.redact_plans(board, redactor)),
        *(("memory", name) for name in memory_redaction.redact_team_memory(db, project, redactor)),
    ]
    others += [(table, None) for table in erasure.redact_copies(db, project, redactor)]
    for kind, name in others:
        yield {"project": project, "kind": kind, "id": name, "event": None}


def _open_boards(db: Database, context: RequestContext, operator: Actor) -> list[Board]:
    """Return all boards except those that have moved, whose journals take no more events."""
    locations = (resolve.by_id(db, project) for project in resolve.visible_ids(db, context))
    return [Board(db, context, location, operator) for location in locations if location]


def _redact_store_and_logs(
    executor: Executor, db: Database, operator: Actor, redactor: "Redactor", dry_run: bool
) -> list[RedactedText]:
    """Redact the store in one transaction, and then the runs' logs."""
    from treadle.runs.redaction import redact_logs

    boards = _open_boards(db, executor.context, operator)
    redacted: list[RedactedText] = []
    with suppress(DryRunRollback), db.write(WHOLE_STORE, *(board.project for board in boards)):
        for board in boards:
            redacted += _redact_project(board, redactor)
        if dry_run:
            raise DryRunRollback
        db.erase_on_commit()
    for board in boards:
        for run in redact_logs(board, redactor, dry_run):
            redacted.append({"project": board.project, "kind": "run.log", "id": run, "event": None})
    return redacted


def _remaining_copy(kind: str, where: str, message: str) -> RemainingCopy:
    return {"kind": kind, "where": where, "message": message}


def _copies_in_store(
    db: Database, context: RequestContext, value: str | None
) -> Iterator[RemainingCopy]:
    """Yield the copies that remain in the store.

    Ids and digests look like credentials, so only a given value is searched for again.
    """
    from treadle.store import erasure

    rows = db.query("SELECT * FROM projects")
    moved = {
        row["id"] for row in rows if moved_projects.has_moved(row) and context.covers(row["id"])
    }
    for project in sorted(moved):
        message = "It has moved to a hub, and this closed copy is unchanged. Redact there too."
        yield _remaining_copy("moved_project", project, message)
    with db.read():
        remaining = set(erasure.find_remaining(db, value.strip())) if value else set()
    for column in sorted({c for p, c in remaining if p not in moved and context.covers(p or "")}):
        message = "It remains there in other capitals, or as part of a name, a path or a setting."
        yield _remaining_copy("store", column, message)


def _glob_in(folder: str, pattern: str) -> list[str]:
    from glob import escape, glob

    return glob(os.path.join(escape(folder), pattern), recursive=True)


def _files_with(redactor: "Redactor", paths: Iterable[str]) -> Iterator[str]:
    for path in sorted(paths):
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            if redactor.would_change(file.read()):
                yield path


def _copies_on_disk(
    executor: Executor, db: Database, redactor: "Redactor"
) -> Iterator[RemainingCopy]:
    home = executor.home
    for path in sorted(_glob_in(home.backups, "*")):
        yield _remaining_copy(
            "backup", path, "This automatic backup may hold it. Replace it with a new one."
        )
    for path in _files_with(redactor, _glob_in(home.folder, "*.log*")):
        yield _remaining_copy("log", path, "This log holds it. Delete it.")
    if db.engine != "sqlite":
        message = "The server's write-ahead log has it until that is reused, as do its backups."
        yield _remaining_copy("postgresql", db.location, message)


def _personal_memory(executor: Executor) -> MemoryContext | None:
    """Return the caller's memory, or None if it is a team's (in the store) or out of reach."""

    if executor.context.limiting_token:
        return None
    with suppress(TreadleError):
        memory_context = MemoryContext(executor)
        return None if memory_context.scope.is_shared else memory_context
    return None


def _redact_memory_files(
    memory_context: MemoryContext, redactor: "Redactor", dry_run: bool
) -> tuple[list[RedactedText], list[RemainingCopy]]:
    from treadle.memory import redaction as memory_redaction

    folder = memory_context.scope.folder
    entries = list(memory_redaction.redact_folder(folder, redactor, dry_run))
    if entries and not dry_run:
        memory_context.with_index(refresh.purge_removed)
    paths = {*map(folder.path_of, folder.names()), *_glob_in(folder.path, "**/*.md")}
    in_file_names = [
        folder.path_of(e.name) for e in entries if memory_redaction.is_in_file_name(e, redactor)
    ]
    paths -= {folder.path_of(entry.name) for entry in entries}
    unredacted = _files_with(redactor, filter(os.path.isfile, paths))
    redacted: list[RedactedText] = [
        {"project": entry.project, "kind": "memory.file", "id": entry.ref, "event": None}
        for entry in entries
    ]
    copies = [
        _remaining_copy("memory", path, "It is in this file's name. Rename it.")
        for path in in_file_names
    ]
    copies += [
        _remaining_copy("memory", path, "This file still holds it. Edit it.") for path in unredacted
    ]
    return redacted, copies


def _erase_old_bytes(
    executor: Executor, db: Database, redacted: list[RedactedText]
) -> Iterator[RemainingCopy]:
    from treadle.store import erasure

    for project in {text["project"] for text in redacted if text["kind"] == "memory"}:
        TeamFolder(executor.home, db, project).sync(db.timeout)
    if not erasure.compact(db):
        message = "The store is in use or its disk is full, so old bytes may remain. Redact again."
        yield _remaining_copy("store", "its free space", message)


@operation("custom", who="operator", needs_project=False)
def redact(
    executor: Executor,
    value: Annotated[str | None, a.Text(200_000, lines=True), "the exact text to remove"] = None,
    *,
    detected: Annotated[bool, "instead of a value: all that is shown as withheld"] = False,
    dry_run: Annotated[bool, "only say where it is"] = False,
) -> RedactResult:
    """Replace a value with a marker in every stored text of every project, for good."""
    db = executor.require_store()
    operator = executor.identify_in(db, writes=True)
    redactor = _build_redactor(db, value, detected)
    # Before the change, since finding the memory folder may need a client call from a hub.
    memory_context = _personal_memory(executor)
    elsewhere = (
        [_remaining_copy("hub", "the hub's machine", "Its backups and logs may hold it.")]
        if executor.context.limiting_token
        else list(_copies_on_disk(executor, db, redactor))
    )
    redacted = _redact_store_and_logs(executor, db, operator, redactor, dry_run)
    copies: list[RemainingCopy] = []
    if not dry_run:
        copies += _erase_old_bytes(executor, db, redacted)
        copies += _copies_in_store(db, executor.context, value)
    if memory_context:
        entries, files = _redact_memory_files(memory_context, redactor, dry_run)
        redacted, copies = redacted + entries, copies + files
    return {"applied": not dry_run, "places": redacted, "copies": copies + elsewhere}
