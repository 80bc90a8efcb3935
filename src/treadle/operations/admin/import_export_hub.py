"""Import and export through a hub.

Only Treadle calls these operations, so they are not in the registry.
"""

import gzip
import os
import tempfile
import zlib
from typing import TYPE_CHECKING, Any

import msgspec

from treadle.board.model import Board
from treadle.errors import BadInput
from treadle.import_export.parsing import normalization, source_files
from treadle.import_export.records import ParsedBoard
from treadle.operations.admin import project_move
from treadle.operations.admin.import_export_store import (
    ExportFormat,
    ImportResult,
    export_contents,
    import_parsed,
)
from treadle.operations.admin.project_move_hub import Hex
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import Operation, is_dry_run, operation
from treadle.operations.core.executor import Executor
from treadle.store import uploads

if TYPE_CHECKING:
    from treadle.agents.hub_client import HubClient

_MAX_UNPACKED_BYTES = 3 * source_files.MAX_BYTES


def import_through_hub(
    executor: Executor, hub_client: "HubClient", parsed: ParsedBoard, dry_run: bool, key: str | None
) -> ImportResult:
    """Upload a parsed board, and have the hub import it.

    The hub gets the names of the files, but not their folder.
    """
    folder = os.path.dirname(path := parsed.path) + os.sep
    for item in (*parsed.records, *parsed.messages, *parsed.skipped, *parsed.warnings):
        item.where = (item.where or "").removeprefix(folder)
    parsed.path = os.path.basename(path)
    with tempfile.TemporaryFile() as file:
        file.write(gzip.compress(msgspec.json.encode(parsed), compresslevel=3, mtime=0))
        hint = "Nothing was imported. Import it on the hub's own machine."
        digest = project_move.upload_parts(executor, hub_client, file, hint)
    arguments = {"digest": digest, "dry_run": dry_run, "key": key}
    result = executor.forward(import_land, arguments, hub_client=hub_client)
    for issue in (*result["skipped"], *result["warnings"]):
        issue["where"] = folder + issue["where"] if issue["where"] else None
    return {**result, "path": path}


@operation("custom", who="operator", writes=True, is_preview=is_dry_run)
def import_land(
    executor: Executor, digest: Hex, *, dry_run: bool = False, key: a.Key = None
) -> ImportResult:
    """Import the parsed board whose parts have been uploaded."""
    board = executor.open_board(writes=True)  # makes its client calls before the parts are deleted
    with tempfile.TemporaryFile() as file:
        with board.db.read():
            hint = "Import it again. What is already there is not added twice."
            uploads.assemble_parts(board.db, board.project, digest, file, hint)
        uploads.delete_parts(board.db, board.project, digest)
        try:
            with gzip.GzipFile(fileobj=file, mode="rb") as packed:
                parsed = msgspec.json.decode(packed.read(_MAX_UNPACKED_BYTES), type=ParsedBoard)
        except (msgspec.DecodeError, OSError, EOFError, zlib.error, RecursionError) as error:
            message = f"The hub cannot read the board that was sent: {str(error)[:200]}."
            raise BadInput("invalid_import", message, "Run the hub's release of Treadle.") from None
    normalization.normalize_board(parsed, lambda what, done, total: None)
    arguments = {"digest": digest, "dry_run": dry_run, "key": key}
    return import_parsed(executor, parsed, arguments)


@operation("read")
def export_texts(board: Board, format: ExportFormat) -> list[tuple[str, str]]:
    """Return all the texts of an export."""
    return list(export_contents(board, format))


STEPS: dict[str, Operation[..., Any]] = {step.name: step for step in (import_land, export_texts)}
