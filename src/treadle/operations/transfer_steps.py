"""Imports and exports through a hub. Only Treadle calls these, so they are in no catalogue."""

import gzip
import os
import tempfile
import zlib
from typing import TYPE_CHECKING, Any

import msgspec

from treadle.board.model import Board
from treadle.errors import BadInput
from treadle.moving import staging
from treadle.operations import arguments as a
from treadle.operations import moving
from treadle.operations.declare import Operation, is_dry_run, operation
from treadle.operations.receiving import Hex
from treadle.operations.site import Site
from treadle.operations.transfer_store import Format, Imported, land, texts
from treadle.transfer import files, fitting
from treadle.transfer.records import Reading

if TYPE_CHECKING:
    from treadle.agents.forwarding import Link

_MOST_BYTES = 3 * files.MAX_BYTES


def send(site: Site, link: "Link", reading: Reading, dry_run: bool, key: str | None) -> Imported:
    """The hub is told the names of the files, but not where they are."""
    folder = os.path.dirname(path := reading.path) + os.sep
    for each in (*reading.records, *reading.talk, *reading.skipped, *reading.warnings):
        each.where = (each.where or "").removeprefix(folder)
    reading.path = os.path.basename(path)
    with tempfile.TemporaryFile() as file:
        file.write(gzip.compress(msgspec.json.encode(reading), compresslevel=3, mtime=0))
        digest = moving.upload(site, link, file)
    arguments = {"digest": digest, "dry_run": dry_run, "key": key}
    result = site.forward(import_land, arguments, link=link)
    for remark in (*result["skipped"], *result["warnings"]):
        remark["where"] = folder + remark["where"] if remark["where"] else None
    return {**result, "path": path}


@operation("site", who="operator", writes=True, is_preview=is_dry_run)
def import_land(site: Site, digest: Hex, *, dry_run: bool = False, key: a.Key = None) -> Imported:
    """Put the reading whose parts have arrived on the board."""
    board = site.enter(writes=True)  # which makes its client calls before the parts are used up
    with tempfile.TemporaryFile() as file:
        with board.db.read():
            staging.assemble(board.db, board.project, digest, file)
        staging.drop(board.db, board.project, digest)
        try:
            with gzip.GzipFile(fileobj=file, mode="rb") as packed:
                reading = msgspec.json.decode(packed.read(_MOST_BYTES), type=Reading)
        except (msgspec.DecodeError, OSError, EOFError, zlib.error, RecursionError) as error:
            message = f"The hub cannot read the board that was sent: {str(error)[:200]}."
            raise BadInput("invalid_import", message, "Run the hub's release of Treadle.") from None
    fitting.fit(reading, lambda what, done, total: None)
    arguments = {"digest": digest, "dry_run": dry_run, "key": key}
    return land(site, reading, arguments)


@operation("read")
def export_texts(board: Board, format: Format) -> list[tuple[str, str]]:
    """All that an export holds."""
    return list(texts(board, format))


STEPS: dict[str, Operation[..., Any]] = {step.name: step for step in (import_land, export_texts)}
