"""Bringing a board in from another tool, and writing a project out."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from treadle.agents.actors import OPERATOR
from treadle.board import false_alarms
from treadle.board.model import Board
from treadle.operations import arguments as a
from treadle.operations.declare import Operation, is_dry_run, operation
from treadle.operations.site import Site
from treadle.operations.stores import File

if TYPE_CHECKING:
    from treadle.agents.forwarding import Link
    from treadle.transfer.records import Reading

Format = Literal["treadle", "kanban"]
Missing = Literal["cancel", "keep"]
_PATIENCE = 600
"""Seconds, in which a hub stores or writes out the whole board."""


class Remark(TypedDict):
    code: str
    reason: str
    id: str | None
    where: str | None


class Imported(TypedDict):
    format: str
    path: str
    dry_run: bool
    created: int
    updated: int
    unchanged: int
    others: int
    statuses: list[str]
    skipped: list[Remark]
    warnings: list[Remark]


class Exported(TypedDict):
    format: str
    path: str
    tasks: int


class _Rehearsed(Exception):
    """Ends a dry run, and so undoes its transaction."""


def _progress(site: Site) -> Callable[[str, int, int], None]:
    """A small board is done before anyone could read a word."""
    show = site.progress
    return lambda what, done, total: show(what, done, total) if show and total >= 1000 else None


def land(
    site: Site, by: Operation[..., Any], reading: "Reading", arguments: dict[str, Any]
) -> Imported:
    """In the store that `site` has."""
    import msgspec

    from treadle.transfer import importing, withholding

    board, source = site.enter(writes=True)
    passed = withholding.false_alarms(reading) if reading.allows_secrets else ()

    def work() -> Imported:
        outcome = importing.apply(board, reading, _progress(site))
        false_alarms.record(board.db, board.project, board.actor, passed)
        facts = {name: getattr(reading, name) for name in ("format", "path", "skipped", "warnings")}
        facts |= {"dry_run": arguments["dry_run"], **msgspec.structs.asdict(outcome)}
        built = msgspec.to_builtins(facts)
        result: Imported = {name: built[name] for name in Imported.__annotations__}  # type: ignore[assignment]
        if arguments["dry_run"]:
            raise _Rehearsed(result)
        return result

    try:
        return site.write(by, board, source, arguments, lambda: work)
    except _Rehearsed as rehearsed:
        result: Imported = rehearsed.args[0]
        return result


def _patient(site: Site) -> "Link | None":
    link = site.link()
    return link and type(link)(site.home, link.binding, _PATIENCE)


@operation("site", reach="machine", writes=True, is_preview=is_dry_run)
def board_import(
    site: Site,
    path: Annotated[str, a.Text(4096), "a board's file or folder, or a repository that has one"],
    *,
    dry_run: Annotated[bool, "only say what would happen"] = False,
    statuses: Annotated[
        Sequence[str],
        a.Text(300),
        "each NAME=MEANING: waiting, parked, active, review, done or cancelled",
    ] = (),
    missing: Annotated[Missing | None, "for tasks that a later file lacks"] = None,
    allow_secrets: a.AllowSecrets = False,
    key: a.Key = None,
) -> Imported:
    """Import a kanban, beads, Backlog.md or Task Master board, or an export. All or nothing."""
    from treadle.transfer import detection

    if not site.link():
        site.locate()  # before the reading, which may take a while
    full = os.path.normpath(site.path(path))
    reading = detection.read(full, _progress(site), statuses, allow_secrets)
    reading.missing = missing
    if link := _patient(site):
        from treadle.operations import transfer_steps

        with closing(link.wire):
            return transfer_steps.send(site, link, reading, dry_run, key)
    arguments: dict[str, Any] = {"path": full, "dry_run": dry_run, "key": key}
    arguments |= {"statuses": statuses, "missing": missing, "allow_secrets": allow_secrets}
    return land(site, board_import, reading, arguments)


def texts(board: Board, format: Format) -> Iterator[tuple[str, str]]:
    """Each text with its type of line, or its file's name.

    A kanban folder is for a repository, so only the operator's own export keeps credentials.
    """
    from treadle.operations import run_shapes
    from treadle.privacy.redactor import Redactor
    from treadle.runs import model
    from treadle.transfer import exporting
    from treadle.transfer.formats import kanban_writing

    mask = Redactor(false_alarms.allowed(board.db))
    if format == "kanban":
        return kanban_writing.texts(board, mask)
    runs = (run_shapes.run(board, run) for run in model.select(board, "1 = 1 ORDER BY num"))
    return exporting.texts(board, runs, None if board.actor.kind == OPERATOR else mask)


@operation("site", reach="machine")
def board_export(site: Site, path: File, *, format: Format = "treadle") -> Exported:
    """Write the project as JSON Lines that import back equal, or its board as a kanban folder."""
    from treadle.transfer import exporting
    from treadle.transfer.formats import kanban_writing, own

    path = os.path.normpath(site.path(path))
    if format == "kanban" and os.path.exists(os.path.join(path, ".git")):
        path = os.path.join(path, ".pi", "kanban")
    elif format == "treadle" and os.path.isdir(path):
        path = os.path.join(path, own.NAME)
    save = kanban_writing.save if format == "kanban" else exporting.save
    if link := _patient(site):
        from treadle.operations.transfer_steps import export_texts

        with closing(link.wire):
            count = save(site.forward(export_texts, {"format": format}, link=link), path)
    else:
        board, _ = site.enter(writes=False)
        with board.db.read():
            count = save(texts(board, format), path)
    return {"format": format, "path": path, "tasks": count}
