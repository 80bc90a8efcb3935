"""The archive in which a project is sent, and the parts of uploads to a hub.

The archive is gzipped lines of JSON, each a table's name and then one row's values. An import is
uploaded in parts too. The parts are kept in the store, so that any hub can take any of them.
"""

import base64
import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from typing import IO, Any

from treadle.errors import BadInput
from treadle.platform import system
from treadle.project_move.tables import MOVED_TABLES, MovedTable
from treadle.store.database import Database
from treadle.util.text import DAY, escape_surrogates

PART_BYTES = 600_000
"""The size of a part. In base64, with its envelope, it is under a hub's limit of 1 MB."""
MAX_PARTS = 1_000
MAX_UPLOADS = 4
"""How many unfinished uploads a project keeps, which bounds the space that they take."""
MAX_UNPACKED_BYTES = 4_000_000_000
_MAX_ROW_BYTES = 32_000_000

ArchiveRow = dict[str, Any]


def invalid_archive_error(cause: str) -> BadInput:
    return BadInput(
        "invalid_parcel",
        f"The hub does not accept the project: {cause.rstrip('.')}.",
        "Nothing was moved. Run `treadle audit` here, and fix what it finds.",
    )


def select_rows(db: Database, sql: str, *parameters: object) -> Iterator[ArchiveRow]:
    return (dict(row) for rows in db.batches(sql, *parameters) for row in rows)


def write_archive(file: IO[bytes], rows: Iterable[tuple[MovedTable, ArchiveRow]]) -> None:
    with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed:
        for table, row in rows:
            values = [table.name, *(row[column] for column in table.columns)]
            packed.write(json.dumps(values, separators=(",", ":")).encode() + b"\n")


def _is_storable_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value and escape_surrogates(value) == value


def _parse_row(line: bytes) -> tuple[MovedTable, ArchiveRow]:
    try:
        name, *values = json.loads(line)
        table = MOVED_TABLES[name]
        row = dict(zip(table.columns, values, strict=True))
    except (ValueError, LookupError, TypeError, RecursionError):
        raise invalid_archive_error("it holds a row of no table that moves") from None
    for column, value in row.items():
        is_number = type(value) is int and abs(value) < 2**63
        if value is not None and not (
            is_number if column in table.numbers else _is_storable_text(value)
        ):
            raise invalid_archive_error(f"{table.name}.{column} holds a value of the wrong kind")
    return table, row


def read_archive(file: IO[bytes]) -> Iterator[tuple[MovedTable, ArchiveRow]]:
    """Yield an archive's rows.

    It accepts only our tables and columns, and only numbers and text that both engines take.
    """
    size = 0
    try:
        with gzip.GzipFile(mode="rb", fileobj=file) as packed:
            while line := packed.readline(_MAX_ROW_BYTES):
                size += len(line)
                if size > MAX_UNPACKED_BYTES or not line.endswith(b"\n"):
                    raise invalid_archive_error("it is too large, or was cut short")
                yield _parse_row(line)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise invalid_archive_error("it was damaged on its way") from None


def store_part(db: Database, project: str, digest: str, number: int, data: str) -> None:
    """Store one uploaded part.

    A project keeps its `MAX_UPLOADS` most recently written uploads, each for at most a day.
    """
    with db.write(project):
        db.lock("parcels")
        db.run("DELETE FROM parcels WHERE at < ?", system.now() - DAY)
        sql = (
            "SELECT digest FROM parcels WHERE project = ? AND digest != ?"
            " GROUP BY digest ORDER BY MAX(at) DESC"
        )
        for oldest in db.column(sql, project, digest)[MAX_UPLOADS - 1 :]:
            db.run("DELETE FROM parcels WHERE project = ? AND digest = ?", project, oldest)
        key = {"project": project, "digest": digest, "number": number}
        db.upsert("parcels", key, data=data, at=system.now())


def assemble_parts(db: Database, project: str, digest: str, file: IO[bytes], hint: str) -> None:
    """Write the stored parts to `file` and rewind it. Raises with `hint` if any is missing."""
    hasher, number = hashlib.sha256(), 0
    sql = "SELECT data FROM parcels WHERE project = ? AND digest = ? AND number = ?"
    while data := db.value(sql, project, digest, number):
        try:
            part = base64.b64decode(data, validate=True)
        except ValueError:
            break
        hasher.update(part)
        file.write(part)
        number += 1
    if hasher.hexdigest() != digest:
        raise BadInput("incomplete_parcel", "The hub does not have all parts of the upload.", hint)
    file.seek(0)


def delete_parts(db: Database, project: str, digest: str | None = None) -> None:
    """Delete the parts of one upload, or of all the project's."""
    with db.write(project):
        db.lock("parcels")
        sql = "DELETE FROM parcels WHERE project = ? AND digest = COALESCE(?, digest)"
        db.run(sql, project, digest)
