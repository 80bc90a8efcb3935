"""Bringing a board in from another tool, and writing a project out."""

import os
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from treadle.operations import arguments as a
from treadle.operations.declare import is_dry_run, operation
from treadle.operations.site import Site
from treadle.operations.stores import File
from treadle.operations.transfer_store import (
    Format,
    Imported,
    land,
    progress_callback,
    texts,
)

if TYPE_CHECKING:
    from treadle.agents.forwarding import Link

Missing = Literal["cancel", "keep"]
_PATIENCE = 600
"""Seconds, in which a hub stores or writes out the whole board."""


class Exported(TypedDict):
    format: str
    path: str
    tasks: int


def _patient(site: Site) -> "Link | None":
    link = site.link()
    return link and type(link)(site.context, link.binding, _PATIENCE)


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

    full = os.path.normpath(site.path(path))
    reading = detection.read(full, progress_callback(site), statuses, allow_secrets)
    reading.missing = missing
    if link := _patient(site):
        from treadle.operations import transfer_steps

        with closing(link.wire):
            return transfer_steps.send(site, link, reading, dry_run, key)
    arguments: dict[str, Any] = {"path": full, "dry_run": dry_run, "key": key}
    arguments |= {"statuses": statuses, "missing": missing, "allow_secrets": allow_secrets}
    return land(site, reading, arguments)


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
        board = site.board
        with board.db.read():
            count = save(texts(board, format), path)
    return {"format": format, "path": path, "tasks": count}
