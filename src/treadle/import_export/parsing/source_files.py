"""Read another tool's files within size limits, and build the errors that refuse them."""

import os
import stat
from collections.abc import Callable, Iterator
from typing import IO

from treadle.errors import BadInput
from treadle.util import files
from treadle.util.text import abbreviate_list

MAX_BYTES = 200_000_000
"""The limit for one file, and for all the files of a folder together."""

Progress = Callable[[str, int, int], None]
"""A progress callback, which takes (label, done, total)."""


class UnreadableFile(BadInput):
    """A file that is too large, is not a regular one, or is not text.

    `cause` says which without the path, for a reader that skips the file and reports it.
    """

    def __init__(self, code: str, path: str, cause: str, hint: str) -> None:
        self.cause = cause.rstrip(".")
        super().__init__(code, f"{path}: {self.cause}.", hint)


def invalid_import_error(
    where: str, cause: str, hint: str = "Fix it, or save it again from its tool."
) -> BadInput:
    """Build the error for a bad file. `where` is its path, with `:LINE` if that is known."""
    return BadInput("invalid_import", f"{where}: {cause.rstrip('.')}.", hint)


def ambiguous_import_error(folder: str, boards: list[str]) -> BadInput:
    message = f"{folder} holds more than one board: {abbreviate_list(boards, 5)}."
    return BadInput("ambiguous_import", message, "Import them one by one, each by its own path.")


def require_size(path: str, size: int) -> None:
    if size > MAX_BYTES:
        raise UnreadableFile(
            "too_long",
            path,
            f"it has {size:,} bytes; the limit is {MAX_BYTES // 1_000_000} MB",
            "Check that it is the right one, or split it.",
        )


def _open_regular_file(path: str) -> IO[bytes]:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):  # a pipe or a device may never end
        raise UnreadableFile("invalid_import", path, "it is not a regular file", "Save it as one.")
    require_size(path, status.st_size)
    return open(path, "rb")


def read_text(path: str) -> str:
    """Return the file's text without a byte order mark, and with LF line endings."""
    with _open_regular_file(path) as file:
        try:
            return files.decode_utf8(file.read(), "it").replace("\r\n", "\n")
        except BadInput as error:
            raise UnreadableFile(error.code, path, error.message, error.hint) from None


def read_lines(path: str, progress: Progress) -> Iterator[tuple[int, str]]:
    """Yield the number and text of each line that is not blank."""
    with _open_regular_file(path) as file:
        size = os.fstat(file.fileno()).st_size
        for number, data in enumerate(file, 1):
            if number % 1000 == 0:
                progress("Bytes read", file.tell(), size)
            if line := files.decode_utf8(data, f"{path}:{number}").strip():
                yield number, line
