"""Removing a leaked value from every text in the store."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, TypedDict

from treadle.agents import identity
from treadle.agents.actors import Actor
from treadle.board import false_alarms
from treadle.board.model import Board, task_id
from treadle.errors import BadInput, TreadleError
from treadle.operations import arguments as a
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.projects import resolve
from treadle.request.context import RequestContext
from treadle.store import departures
from treadle.store.database import WHOLE_STORE, Database

if TYPE_CHECKING:
    from treadle.operations.memory_desk import Desk
    from treadle.privacy.redactor import Redactor
    from treadle.store.journal import Event

_SHORTEST = 4


class Place(TypedDict):
    project: str
    kind: str
    id: str | None
    event: int | None


class Copy(TypedDict):
    kind: str
    where: str
    message: str


class Redaction(TypedDict):
    applied: bool
    places: list[Place]
    copies: list[Copy]


class _RollBack(Exception):
    """Ends the transaction of a dry run."""


def _redactor(db: Database, value: str | None, detected: bool) -> "Redactor":
    from treadle.privacy.redactor import Redactor, ValueRedactor

    if detected == (value is not None):
        hint = "Give the value on standard input, or --detected."
        raise BadInput("invalid_argument", "Name either one value, or all that is detected.", hint)
    if value is None:
        return Redactor(false_alarms.allowed(db))
    if len(value.strip()) < _SHORTEST:
        message = f"A value of under {_SHORTEST} characters would match too much."
        raise BadInput("invalid_argument", message, "Give it with some of the text around it.")
    return ValueRedactor(value.strip())


def _place(event: "Event") -> Place:
    about = task_id(event.task) if event.task else event.data.get("id")
    return {"project": event.project, "kind": event.kind, "id": about, "event": event.seq}


def _in_project(board: Board, redactor: "Redactor") -> Iterator[Place]:
    from treadle.board import redaction as of_board
    from treadle.memory import redaction as of_memory
    from treadle.runs import redaction as of_runs
    from treadle.store import erasing

    db, project = board.db, board.project
    yield from map(_place, of_board.redact(board, redactor))
    others: list[tuple[str, str | None]] = [
        *(("run.plan", run.id) for run in of_runs.redact(board, redactor)),
        *(("memory", name) for name in of_memory.redact(db, project, redactor)),
    ]
    others += [(table, None) for table in erasing.redact_copies(db, project, redactor)]
    for kind, name in others:
        yield {"project": project, "kind": kind, "id": name, "event": None}


def _boards(db: Database, context: RequestContext, operator: Actor) -> list[Board]:
    """Not of projects that have moved away, whose journals take no more events."""
    places = (resolve.by_id(db, project) for project in resolve.ids(db, context))
    return [Board(db, context, place, operator) for place in places if place]


def _everywhere(
    site: Site, db: Database, operator: Actor, redactor: "Redactor", dry_run: bool
) -> list[Place]:
    """The store in one transaction, and then the runs' logs."""
    from treadle.runs.redaction import in_logs

    boards = _boards(db, site.context, operator)
    places: list[Place] = []
    with suppress(_RollBack), db.write(WHOLE_STORE, *(board.project for board in boards)):
        for board in boards:
            places += _in_project(board, redactor)
        if dry_run:
            raise _RollBack
        db.erase_on_commit()
    for board in boards:
        for run in in_logs(board, redactor, dry_run):
            places.append({"project": board.project, "kind": "run.log", "id": run, "event": None})
    return places


def _copy(kind: str, where: str, message: str) -> Copy:
    return {"kind": kind, "where": where, "message": message}


def _left_in_store(db: Database, context: RequestContext, value: str | None) -> Iterator[Copy]:
    """Ids and digests look like credentials, so only a given value is looked for again."""
    from treadle.store import erasing

    rows = db.query("SELECT * FROM projects")
    moved = {row["id"] for row in rows if departures.has_left(row) and context.covers(row["id"])}
    for project in sorted(moved):
        message = "It has moved to a hub, and this closed copy is unchanged. Redact there too."
        yield _copy("moved_project", project, message)
    with db.read():
        found = set(erasing.remains(db, value.strip())) if value else set()
    for column in sorted({c for p, c in found if p not in moved and context.covers(p or "")}):
        message = "It remains there in other capitals, or as part of a name, a path or a setting."
        yield _copy("store", column, message)


def _under(folder: str, pattern: str) -> list[str]:
    from glob import escape, glob

    return glob(os.path.join(escape(folder), pattern), recursive=True)


def _files_with(redactor: "Redactor", paths: Iterable[str]) -> Iterator[str]:
    for path in sorted(paths):
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            if redactor.changes(file.read()):
                yield path


def _on_disk(site: Site, db: Database, redactor: "Redactor") -> Iterator[Copy]:
    home = site.home
    for path in sorted(_under(home.backups, "*")):
        yield _copy("backup", path, "This automatic backup may hold it. Replace it with a new one.")
    for path in _files_with(redactor, _under(home.folder, "*.log*")):
        yield _copy("log", path, "This log holds it. Delete it.")
    if db.engine != "sqlite":
        message = "The server's write-ahead log has it until that is reused, as do its backups."
        yield _copy("postgresql", db.location, message)


def _own_memory(site: Site) -> "Desk | None":
    """None where memory is a team's, and so in the store, or is out of the caller's reach."""
    from treadle.operations.memory_desk import Desk

    with suppress(TreadleError):
        if not (site.context.limiting_token or (desk := Desk(site)).scope.is_shared):
            return desk
    return None


def _in_memory(desk: "Desk", redactor: "Redactor", dry_run: bool) -> tuple[list[Place], list[Copy]]:
    from treadle.memory import redaction, upkeep

    folder = desk.scope.folder
    entries = list(redaction.in_folder(folder, redactor, dry_run))
    if entries and not dry_run:
        desk.consult(upkeep.erase)
    paths = {*map(folder.path_of, folder.names()), *_under(folder.path, "**/*.md")}
    named = [folder.path_of(e.name) for e in entries if redaction.is_in_name(e, redactor)]
    paths -= {folder.path_of(entry.name) for entry in entries}
    held = _files_with(redactor, filter(os.path.isfile, paths))
    places: list[Place] = [
        {"project": entry.project, "kind": "memory.file", "id": entry.ref, "event": None}
        for entry in entries
    ]
    copies = [_copy("memory", path, "It is in this file's name. Rename it.") for path in named]
    copies += [_copy("memory", path, "This file still holds it. Edit it.") for path in held]
    return places, copies


def _erase(site: Site, db: Database, places: list[Place]) -> Iterator[Copy]:
    from treadle.memory.team import TeamFolder
    from treadle.store import erasing

    for project in {place["project"] for place in places if place["kind"] == "memory"}:
        TeamFolder(site.home, db, project).catch_up(db.patience)
    if not erasing.compact(db):
        message = "The store is in use or its disk is full, so old bytes may remain. Redact again."
        yield _copy("store", "its free space", message)


@operation("site", who="operator", needs_project=False)
def redact(
    site: Site,
    value: Annotated[str | None, a.Text(200_000, lines=True), "the exact text to remove"] = None,
    *,
    detected: Annotated[bool, "instead of a value: all that is shown as withheld"] = False,
    dry_run: Annotated[bool, "only say where it is"] = False,
) -> Redaction:
    """Replace a value with a marker in every stored text of every project, for good."""
    db = site.existing_store()
    operator = identity.identify(db, site.context, site.handle, site.tool_call, writes=True)
    redactor = _redactor(db, value, detected)
    # Before the change, since finding the memory folder may take a question to a hub's caller.
    desk = _own_memory(site)
    elsewhere = (
        [_copy("hub", "the hub's machine", "Its backups and logs may hold it.")]
        if site.context.limiting_token
        else list(_on_disk(site, db, redactor))
    )
    places = _everywhere(site, db, operator, redactor, dry_run)
    copies = (
        [] if dry_run else [*_erase(site, db, places), *_left_in_store(db, site.context, value)]
    )
    if desk:
        entries, files = _in_memory(desk, redactor, dry_run)
        places, copies = places + entries, copies + files
    return {"applied": not dry_run, "places": places, "copies": copies + elsewhere}
