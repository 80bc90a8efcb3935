"""Two folders read as one, for memory that has been kept in both."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from treadle.errors import BadInput
from treadle.memory.folder import TOO_RECENT, Folder, is_markdown, local_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.memory.entries import Entry

_RANDOM_SUFFIX = rb"-[0-9a-f]{4}\.md\Z"
"""The ending of the names that icarus and Treadle generate. Only copies share such a name."""


class FolderPair(Folder):
    """Two memory folders that are read as one. New entries go to the first.

    A file of the second is named by its path from the first. With `entries_only`, the second is
    somebody's repository, whose own documents are ignored.
    """

    def __init__(self, path: str, second: str, *, entries_only: bool) -> None:
        super().__init__(path)
        self._second, self._entries_only = Folder(second), entries_only
        with suppress(ValueError):  # on another drive
            second = os.path.relpath(second, path)
        self._second_prefix = os.fsencode(second.replace(os.sep, "/") + "/")

    def _path(self, name: bytes) -> bytes:
        if name.startswith(self._second_prefix):
            return self._second._path(name.removeprefix(self._second_prefix))
        return self._prefix + name

    def exists(self) -> bool:
        return True

    def find_changed(self, signatures: Iterable[tuple[bytes, int]]) -> list[bytes]:
        return [
            name
            for name, old_signature in signatures
            if old_signature == TOO_RECENT or self.signature(name) != old_signature
        ]

    def listing_signature(self) -> int:
        both = super().listing_signature(), self._second.listing_signature()
        return TOO_RECENT if TOO_RECENT in both else hash(both)

    def _holds_different_entries(self, name: bytes) -> bool:
        """Return whether the two files with this name hold different entries."""
        if re.search(_RANDOM_SUFFIX, name):
            return False
        with suppress(BadInput):
            first, second = self.read(name), self._second.read(name)
            if "id" in first.header and "id" in second.header:
                return first.ref != second.ref
            return (first.summary, first.body) != (second.summary, second.body)
        return False

    def names(self) -> set[bytes]:
        """List both folders. An entry copied from the second to the first counts once."""
        first, others = super().names(), set(filter(is_markdown, self._second.names()))
        second = (others - first).union(filter(self._holds_different_entries, others & first))
        if self._entries_only:
            second = set(filter(self._second.has_entry_header, second))
        return first | {self._second_prefix + name for name in second}

    def remove(self, entry: Entry) -> None:
        """Remove the entry, and any identical copy, which would otherwise take its place."""
        with suppress(BadInput):
            if (copy := self._second.read(local_name(entry.name))).text == entry.text:
                self._second.remove(copy)
        super().remove(entry)
