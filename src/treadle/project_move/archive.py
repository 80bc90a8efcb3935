"""The archive in which a project is sent to a hub.

It is gzipped lines of JSON, each a table's name and then one row's values.
"""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from typing import IO, Any

from treadle.errors import BadInput
from treadle.project_move.tables import MOVED_TABLES, MovedTable
from treadle.store.database import Database
from treadle.util.text import escape_surrogates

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
        raise invalid_archive_error("it holds a row of an unknown table") from None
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
        raise invalid_archive_error("it was corrupted in transit") from None
