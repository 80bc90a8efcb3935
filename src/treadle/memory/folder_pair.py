"""Two folders read as one, for memory that has been kept in both."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from treadle.errors import BadInput
from treadle.memory.folder import UNSETTLED, Folder, is_markdown, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.memory.entries import Entry

_RANDOM_ENDING = rb"-[0-9a-f]{4}\.md\Z"
"""Of the names that icarus and Treadle give, which two files share only if one is a copy."""


class FolderPair(Folder):
    """New entries go to the first. A file of the second is named by its path from the first.

    With `entries_only`, the second is somebody's repository, whose own documents do not count.
    """

    def __init__(self, path: str, second: str, *, entries_only: bool) -> None:
        super().__init__(path)
        self._second, self._entries_only = Folder(second), entries_only
        with suppress(ValueError):  # on another drive
            second = os.path.relpath(second, path)
        self._mark = os.fsencode(second.replace(os.sep, "/") + "/")

    def _path(self, name: bytes) -> bytes:
        if name.startswith(self._mark):
            return self._second._path(name.removeprefix(self._mark))
        return self._prefix + name

    def exists(self) -> bool:
        return True

    def differing(self, known: Iterable[tuple[bytes, int]]) -> list[bytes]:
        return [name for name, was in known if was == UNSETTLED or self.signature(name) != was]

    def stamp(self) -> int:
        both = super().stamp(), self._second.stamp()
        return UNSETTLED if UNSETTLED in both else hash(both)

    def _is_namesake(self, name: bytes) -> bool:
        """Whether the two files of this name hold different entries."""
        if re.search(_RANDOM_ENDING, name):
            return False
        with suppress(BadInput):
            first, second = self.read(name), self._second.read(name)
            if "id" in first.header and "id" in second.header:
                return first.ref != second.ref
            return (first.summary, first.body) != (second.summary, second.body)
        return False

    def names(self) -> set[bytes]:
        """An entry that has been copied from the second to the first counts once."""
        first, others = super().names(), set(filter(is_markdown, self._second.names()))
        second = (others - first).union(filter(self._is_namesake, others & first))
        if self._entries_only:
            second = set(filter(self._second.has_entry_header, second))
        return first | {self._mark + name for name in second}

    def remove(self, entry: Entry) -> None:
        """An identical copy goes too, or it would take the entry's place."""
        with suppress(BadInput):
            if (copy := self._second.read(within(entry.name))).text == entry.text:
                self._second.remove(copy)
        super().remove(entry)
