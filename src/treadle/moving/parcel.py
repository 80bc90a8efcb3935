"""A project on its way: gzipped lines of JSON, each a table's name and then one row's values."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from typing import IO, Any

from treadle.errors import BadInput
from treadle.moving.tables import MOVED, Table
from treadle.store.database import Database
from treadle.text import storable

PART_BYTES = 600_000
"""In base64, and with its envelope, a part stays under the 1 MB that a hub takes."""
MOST_PARTS = 1_000
MOST_BYTES = 4_000_000_000
"""Unpacked."""
_MOST_IN_A_ROW = 32_000_000

Row = dict[str, Any]


def invalid(cause: str) -> BadInput:
    return BadInput(
        "invalid_parcel",
        f"The hub does not accept the project: {cause.rstrip('.')}.",
        "Nothing was moved. Run `treadle audit` here, and mend what it finds.",
    )


def select(db: Database, sql: str, *parameters: object) -> Iterator[Row]:
    return (dict(row) for rows in db.batches(sql, *parameters) for row in rows)


def write(file: IO[bytes], rows: Iterable[tuple[Table, Row]]) -> None:
    with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed:
        for table, row in rows:
            values = [table.name, *(row[column] for column in table.columns)]
            packed.write(json.dumps(values, separators=(",", ":")).encode() + b"\n")


def _is_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value and storable(value) == value


def _row(line: bytes) -> tuple[Table, Row]:
    try:
        name, *values = json.loads(line)
        table = MOVED[name]
        row = dict(zip(table.columns, values, strict=True))
    except (ValueError, LookupError, TypeError, RecursionError):
        raise invalid("it holds a row of no table that moves") from None
    for column, value in row.items():
        is_number = type(value) is int and abs(value) < 2**63
        if value is not None and not (is_number if column in table.numbers else _is_text(value)):
            raise invalid(f"{table.name}.{column} holds a value of the wrong kind")
    return table, row


def read(file: IO[bytes]) -> Iterator[tuple[Table, Row]]:
    """Only rows of our tables and columns, and with numbers and text that both engines take."""
    size = 0
    try:
        with gzip.GzipFile(mode="rb", fileobj=file) as packed:
            while line := packed.readline(_MOST_IN_A_ROW):
                size += len(line)
                if size > MOST_BYTES or not line.endswith(b"\n"):
                    raise invalid("it is too large, or was cut short")
                yield _row(line)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise invalid("it was damaged on its way") from None
