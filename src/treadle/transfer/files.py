"""Opening another tool's files, within limits, and refusing them in one way."""

import os
import stat
from collections.abc import Callable, Iterator
from typing import IO

from treadle import files
from treadle.errors import BadInput
from treadle.text import some

MAX_BYTES = 200_000_000
"""Of one file, and of all the files of a folder together."""

Progress = Callable[[str, int, int], None]
"""(what, done, total)"""


class UnreadableFile(BadInput):
    """A file that is too large, is not a regular one, or is not text.

    `cause` says which without the path, for a reader that skips the file and reports it.
    """

    def __init__(self, code: str, path: str, cause: str, hint: str) -> None:
        self.cause = cause.rstrip(".")
        super().__init__(code, f"{path}: {self.cause}.", hint)


def invalid(
    where: str, cause: str, hint: str = "Mend it, or save it again from its tool."
) -> BadInput:
    """`where` is a file's path, followed by `:LINE` if a line is at fault."""
    return BadInput("invalid_import", f"{where}: {cause.rstrip('.')}.", hint)


def several(folder: str, boards: list[str]) -> BadInput:
    message = f"{folder} holds more than one board: {some(boards, 5)}."
    return BadInput("ambiguous_import", message, "Import them one by one, each by its own path.")


def require_size(path: str, size: int) -> None:
    if size > MAX_BYTES:
        raise UnreadableFile(
            "too_long",
            path,
            f"it has {size:,} bytes; the limit is {MAX_BYTES // 1_000_000} MB",
            "Check that it is the right one, or split it.",
        )


def _opened(path: str) -> IO[bytes]:
    facts = os.stat(path)
    if not stat.S_ISREG(facts.st_mode):  # a pipe or a device may never end
        raise UnreadableFile("invalid_import", path, "it is not a regular file", "Save it as one.")
    require_size(path, facts.st_size)
    return open(path, "rb")


def text(path: str) -> str:
    """Without a byte order mark, and with `\\n` ending its lines."""
    with _opened(path) as file:
        try:
            return files.decode(file.read(), "it").replace("\r\n", "\n")
        except BadInput as error:
            raise UnreadableFile(error.code, path, error.message, error.hint) from None


def lines(path: str, progress: Progress) -> Iterator[tuple[int, str]]:
    """The number and text of each line that is not blank."""
    with _opened(path) as file:
        size = os.fstat(file.fileno()).st_size
        for number, data in enumerate(file, 1):
            if number % 1000 == 0:
                progress("Bytes read", file.tell(), size)
            if line := files.decode(data, f"{path}:{number}").strip():
                yield number, line
