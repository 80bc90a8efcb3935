"""The folder of entries, which is the truth. Names are bytes, as they need not be UTF-8."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from operator import attrgetter

from treadle import files, system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.home import Home
    from treadle.memory.entries import Entry

COLD = b"cold/"
MAX_BYTES = 1_000_000
UNSETTLED = 0
"""Stands for a time so recent that a further change might not move it. It matches nothing."""

_SECOND = 10**9
FACTS = attrgetter("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")
_TICK = _SECOND // 50
_HEADER_BYTES = 4_096
_ORDER_MARKS = b"\xef\xbb\xbf\xfe\xff"


def is_markdown(name: bytes) -> bool:
    return name[-3:].lower() == b".md" and not name.rpartition(b"/")[2].startswith(b".")


def within(name: bytes) -> bytes:
    """The name in the file's own folder, if that is the second of a `FolderPair`."""
    folder, _, file = name.rpartition(b"/")
    return COLD + file if folder.rpartition(b"/")[2] + b"/" == COLD else file


def is_cold(name: bytes) -> bool:
    return within(name).startswith(COLD)


def short_hash(text: str) -> str:
    """Tells paths apart. Hooks cannot afford to import a real hash."""
    return f"{int.from_bytes(os.fsencode(text)) % (10**18 + 3):016x}"


class Folder:
    only = ""
    """The one project whose entries can be seen, if the rest are not the caller's business."""
    notice = ""
    """Why this is not the folder that the caller may expect."""

    def __init__(self, path: str) -> None:
        self.path = os.path.abspath(path)
        self.label = self.path
        """What the caller is told that it is."""
        self._prefix = os.fsencode(os.path.join(self.path, ""))

    def exists(self) -> bool:
        return os.path.lexists(self.path)

    def catch_up(self, patience: float, *, until: float | None = None, anew: bool = False) -> None:
        """If it is a copy, fetch what has changed, up to a `time.monotonic`.

        `anew` compares every file, even where nothing should have.
        """

    def cache_stem(self, home: Home) -> str:
        """The paths of its cache files start with this."""
        return os.path.join(home.cache, f"memory-{short_hash(os.path.realpath(self.path))}")

    def _path(self, name: bytes) -> bytes:
        return self._prefix + name

    def path_of(self, name: bytes) -> str:
        return os.fsdecode(self._path(name))

    def has_entry_header(self, name: bytes) -> bool:
        """Whether the file starts as those do that icarus and Treadle write."""
        if not (is_markdown(name) and os.path.isfile(self._path(name))):
            return False
        with suppress(OSError), open(self._path(name), "rb") as file:
            start = file.read(_HEADER_BYTES).lstrip(_ORDER_MARKS).replace(b"\0", b"")  # UTF-16 too
            lines = start.split(b"\n---")[0]
            keys = {line.partition(b":")[0].strip() for line in lines.splitlines()}
            return {b"---", b"agent"} <= keys and not keys.isdisjoint({b"timestamp", b"tier"})
        return False

    def signature(self, name: bytes) -> int | None:
        """Differs after any change to the file. None if it has gone."""
        try:
            found = os.lstat(self._path(name))
        except (FileNotFoundError, NotADirectoryError):
            return None
        modified = found.st_mtime_ns
        tick = _TICK if modified % _SECOND else 2 * _SECOND  # FAT counts in two seconds
        if -tick < time.time_ns() - modified < tick:
            return UNSETTLED
        return hash(FACTS(found))

    def differing(self, known: Iterable[tuple[bytes, int]]) -> list[bytes]:
        """Of these names, each with a signature, those that no longer have it."""
        changed, prefix, opened = [], self._prefix, None
        with suppress(OSError):  # as on Windows
            prefix, opened = b"", os.open(prefix, os.O_RDONLY)  # saves walking the path each time
        try:
            for name, signature in known:  # by the thousand, so it calls as little as it can
                try:
                    if hash(FACTS(os.lstat(prefix + name, dir_fd=opened))) != signature:
                        changed.append(name)
                except OSError:
                    changed.append(name)
        finally:
            if opened is not None:
                os.close(opened)
        return changed

    def modified(self, name: bytes) -> float:
        try:
            return os.lstat(self._path(name)).st_mtime
        except OSError:
            return 0

    def stamp(self) -> int:
        """Moves when a file is added, renamed or removed, but not when one is edited in place."""
        both = self.signature(b""), self.signature(COLD)
        return UNSETTLED if UNSETTLED in both else hash(tuple(filter(None, both)))

    def names(self) -> set[bytes]:
        """Whatever is at the top or in `cold`. Other folders, such as Obsidian's, do not count."""
        found = set(os.listdir(self._prefix)) if os.path.lexists(self.path) else set()
        if os.path.isdir(self._prefix + COLD):
            found.update(COLD + name for name in os.listdir(self._prefix + COLD))
        return found

    def read(self, name: bytes) -> Entry:
        """Raises `BadInput`, whose message goes after the file's name."""
        from treadle.memory.entries import Entry, broken  # hooks around a tool seldom read one

        try:
            found = os.lstat(self._path(name))
            if not stat.S_ISREG(found.st_mode):  # a link could lead to any file on the machine
                raise broken("it is a link or a folder, not a file.")
            if found.st_size > MAX_BYTES:
                raise broken("it is larger than 1 MB.")
            with open(self._path(name), "rb", buffering=0) as file:
                data = file.readall()
        except OSError as error:
            raise broken(f"it cannot be read: {error.strerror}.") from None
        entry = Entry(name, data, found.st_mtime_ns // _SECOND * 1000)
        if self.only and entry.project != self.only:
            raise broken("it is not this project's.")
        return entry

    def create(self, name: bytes, data: bytes) -> bool:
        """Returns whether the name was free."""
        os.makedirs(folder := os.path.dirname(self.path_of(name)), exist_ok=True)
        if is_made := files.create(self.path_of(name), data):
            system.flush_folder(folder)
        return is_made

    def replace(self, entry: Entry, text: str) -> None:
        path = self.path_of(entry.name)
        files.replace(path, text.encode(entry.codec), stat.S_IMODE(os.stat(path).st_mode))
        if entry.header.end and not entry.is_dated:  # its file's time is the only one it has
            os.utime(path, (time.time(), entry.at / 1000))
        system.flush_folder(os.path.dirname(path))

    def remove(self, entry: Entry) -> None:
        path = self.path_of(entry.name)
        with suppress(FileNotFoundError):
            os.remove(path)
        system.flush_folder(os.path.dirname(path))
