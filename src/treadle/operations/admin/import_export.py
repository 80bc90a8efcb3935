"""Operations that import a board from another tool, and export a project."""

import os
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from treadle.operations.admin.backup_restore import FilePath
from treadle.operations.admin.import_export_store import (
    ExportFormat,
    ImportResult,
    export_contents,
    import_parsed,
    progress_callback,
)
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import is_dry_run, operation
from treadle.operations.core.executor import Executor

if TYPE_CHECKING:
    from treadle.agents.hub_client import HubClient

MissingPolicy = Literal["cancel", "keep"]
_HUB_TIMEOUT = 600
"""Seconds that a hub may take to store or write out the whole board."""


class ExportResult(TypedDict):
    """The result of `board_export`."""

    format: str
    path: str
    tasks: int


def _long_timeout_client(executor: Executor) -> "HubClient | None":
    hub_client = executor.hub_client()
    return hub_client and hub_client.with_timeout(_HUB_TIMEOUT)


@operation(
    "custom",
    reach="machine",
    writes=True,
    is_preview=is_dry_run,
    operator_arguments=("with_checks",),
)
def board_import(
    executor: Executor,
    path: Annotated[str, a.Text(4096), "a board's file or folder, or a repository that has one"],
    *,
    dry_run: Annotated[bool, "only say what would happen"] = False,
    statuses: Annotated[
        Sequence[str],
        a.Text(300),
        "each NAME=MEANING: waiting, parked, active, review, done or cancelled",
    ] = (),
    missing: Annotated[MissingPolicy | None, "for tasks that a later file lacks"] = None,
    with_checks: Annotated[bool, "for the operator: also take the tasks' check commands"] = False,
    allow_secrets: a.AllowSecrets = False,
    key: a.Key = None,
) -> ImportResult:
    """Import a kanban, beads, Backlog.md or Task Master board, or an export. All or nothing."""
    from treadle.import_export import detection

    full = os.path.normpath(executor.resolve_path(path))
    parsed = detection.parse_board(full, progress_callback(executor), statuses, allow_secrets)
    parsed.missing, parsed.with_checks = missing, with_checks
    if hub_client := _long_timeout_client(executor):
        from treadle.operations.admin import import_export_hub

        with closing(hub_client.transport):
            return import_export_hub.import_through_hub(executor, hub_client, parsed, dry_run, key)
    arguments: dict[str, Any] = {"path": full, "dry_run": dry_run, "key": key}
    arguments |= {"statuses": statuses, "missing": missing, "allow_secrets": allow_secrets}
    return import_parsed(executor, parsed, arguments | {"with_checks": with_checks})


@operation("custom", reach="machine")
def board_export(
    executor: Executor, path: FilePath, *, format: ExportFormat = "treadle"
) -> ExportResult:
    """Write the project as JSON Lines that import back equal, or its board as a kanban folder."""
    from treadle.import_export import exporter
    from treadle.import_export.formats import kanban_export, native

    path = os.path.normpath(executor.resolve_path(path))
    if format == "kanban" and os.path.exists(os.path.join(path, ".git")):
        path = os.path.join(path, ".pi", "kanban")
    elif format == "treadle" and os.path.isdir(path):
        path = os.path.join(path, native.DEFAULT_FILE_NAME)
    save = kanban_export.write_folder if format == "kanban" else exporter.write_export
    if hub_client := _long_timeout_client(executor):
        from treadle.operations.admin.import_export_hub import export_texts

        with closing(hub_client.transport):
            count = save(executor.forward(export_texts, {"format": format}, hub_client), path)
    else:
        board = executor.board
        with board.db.read():
            count = save(export_contents(board, format), path)
    return {"format": format, "path": path, "tasks": count}
