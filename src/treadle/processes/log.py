"""The log of a run, which never holds a secret."""

import os
import threading
from collections.abc import Iterable

from treadle import files
from treadle.processes.masking import Masker
from treadle.text import storable


def append(path: str, data: bytes) -> None:
    """Add to a private file. It is opened each time, so there is nothing to flush or close."""
    with open(path, "ab", opener=files.privately) as file:
        file.write(data)


class Log:
    """An append-only text file (0600) that `treadle run logs --follow` tails."""

    def __init__(self, path: str, secrets: Iterable[str] = ()) -> None:
        self.path = os.path.abspath(path)
        self.masker = Masker(secrets)
        self._turn = threading.Lock()
        os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
        append(self.path, b"")

    def write(self, text: str) -> None:
        """Add one or more whole lines, masked."""
        self.write_masked(self.mask(text))

    def write_masked(self, text: str) -> None:
        """Add lines that `mask` has already seen."""
        with self._turn:
            append(self.path, storable(text if text.endswith("\n") else text + "\n").encode())

    def mask(self, text: str) -> str:
        """The text with a marker in place of each of the secrets, and of any other credential."""
        return self.masker.mask(text)
