"""A run's log, which never holds a secret, and writing a program's output to it.

Output is logged in whole lines, in bounded time, memory and disk space.
"""

import os
import threading
from collections.abc import Iterable

from treadle import files
from treadle.processes.masking import Masker
from treadle.text import escape_surrogates


def append(path: str, data: bytes) -> None:
    """Append to a private file. It is opened each time, so nothing needs flushing."""
    with open(path, "ab", opener=files.private_opener) as file:
        file.write(data)


class Log:
    """An append-only text file (0600) that `treadle run logs --follow` tails."""

    def __init__(self, path: str, secrets: Iterable[str] = ()) -> None:
        self.path = os.path.abspath(path)
        self.masker = Masker(secrets)
        self._lock = threading.Lock()
        os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
        append(self.path, b"")

    def write(self, text: str) -> None:
        """Add one or more whole lines, masked."""
        self.write_masked(self.mask(text))

    def write_masked(self, text: str) -> None:
        """Add lines that `mask` has already seen."""
        with self._lock:
            append(
                self.path, escape_surrogates(text if text.endswith("\n") else text + "\n").encode()
            )

    def mask(self, text: str) -> str:
        """Return the text with a marker in place of each secret, and of any other credential."""
        return self.masker.mask(text)
