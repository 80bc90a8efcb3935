"""A folder of entry files, the source of truth for memory.

File names are bytes, as they need not be UTF-8.
"""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from operator import attrgetter

from treadle.platform import system
from treadle.util import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.home import Home
    from treadle.memory.entries import Entry

COLD = b"cold/"
MAX_BYTES = 1_000_000
TOO_RECENT = 0
"""The signature of a file so recent that a further change might not alter its time.

It matches nothing.
"""

_SECOND_NS = 10**9
STAT_FIELDS = attrgetter("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")
_CLOCK_TICK_NS = _SECOND_NS // 50
_HEADER_BYTES = 4_096
_BOM_BYTES = b"\xef\xbb\xbf\xfe\xff"


def is_markdown(name: bytes) -> bool:
    return name[-3:].lower() == b".md" and not name.rpartition(b"/")[2].startswith(b".")


def local_name(name: bytes) -> bytes:
    """Return a file's name within its own folder, without any `FolderPair` prefix."""
    folder, _, file = name.rpartition(b"/")
    return COLD + file if folder.rpartition(b"/")[2] + b"/" == COLD else file


def is_cold(name: bytes) -> bool:
    """Return whether the file is in the `cold` subfolder."""
    return local_name(name).startswith(COLD)


def short_hash(text: str) -> str:
    """Return a cheap hash that distinguishes paths. Importing hashlib is too slow for hooks."""
    return f"{int.from_bytes(os.fsencode(text)) % (10**18 + 3):016x}"


class Folder:
    """A memory folder: list, read and write its entry files, and detect changes."""

    visible_project = ""
    """The one project whose entries the caller may see. Empty if it may see all."""
    warning = ""
    """A warning that explains why this is not the folder that the caller may expect."""

    def __init__(self, path: str) -> None:
        self.path = os.path.abspath(path)
        self.label = self.path
        """The folder's name in messages to the caller."""
        self._prefix = os.fsencode(os.path.join(self.path, ""))

    def exists(self) -> bool:
        return os.path.lexists(self.path)

    def has_file(self, is_wanted: Callable[[bytes], bool] = is_markdown) -> bool:
        """Return whether the folder has a file with such a name."""
        with suppress(FileNotFoundError), os.scandir(self._prefix) as top:
            if any(is_wanted(file.name) for file in top):  # lazy: the first file usually decides
                return True
        return any(map(is_wanted, self.names()))

    def sync(self, timeout: float, *, deadline: float | None = None, force: bool = False) -> None:
        """Fetch the latest changes, if the folder is a copy of a team's memory.

        `deadline` is a `time.monotonic` value. `force` compares every file, even if nothing should
        have changed.
        """

    def cache_prefix(self, home: Home) -> str:
        """Return the path prefix of this folder's cache files."""
        return os.path.join(home.cache, f"memory-{short_hash(os.path.realpath(self.path))}")

    def _path(self, name: bytes) -> bytes:
        return self._prefix + name

    def path_of(self, name: bytes) -> str:
        return os.fsdecode(self._path(name))

    def has_entry_header(self, name: bytes) -> bool:
        """Return whether the file starts with a header as icarus and Treadle write it."""
        if not (is_markdown(name) and os.path.isfile(self._path(name))):
            return False
        with suppress(OSError), open(self._path(name), "rb") as file:
            start = file.read(_HEADER_BYTES).lstrip(_BOM_BYTES).replace(b"\0", b"")  # UTF-16 too
            lines = start.split(b"\n---")[0]
            keys = {line.partition(b":")[0].strip() for line in lines.splitlines()}
            return {b"---", b"agent"} <= keys and not keys.isdisjoint({b"timestamp", b"tier"})
        return False

    def signature(self, name: bytes) -> int | None:
        """Return a number that differs after any change to the file, or None if it is gone."""
        try:
            status = os.lstat(self._path(name))
        except (FileNotFoundError, NotADirectoryError):
            return None
        modified = status.st_mtime_ns
        # FAT's times have a resolution of two seconds.
        tick = _CLOCK_TICK_NS if modified % _SECOND_NS else 2 * _SECOND_NS
        if -tick < time.time_ns() - modified < tick:
            return TOO_RECENT
        return hash(STAT_FIELDS(status))

    def find_changed(self, signatures: Iterable[tuple[bytes, int]]) -> list[bytes]:
        """Return the names, of these (name, signature) pairs, whose signature has changed."""
        changed, prefix, folder_fd = [], self._prefix, None
        with suppress(OSError):  # as on Windows
            folder_fd = os.open(prefix, os.O_RDONLY)  # saves walking the path each time
            prefix = b""
        try:
            for name, signature in signatures:  # runs thousands of times, so makes few calls
                try:
                    if hash(STAT_FIELDS(os.lstat(prefix + name, dir_fd=folder_fd))) != signature:
                        changed.append(name)
                except OSError:
                    changed.append(name)
        finally:
            if folder_fd is not None:
                os.close(folder_fd)
        return changed

    def modified_time(self, name: bytes) -> float:
        """Return the file's modification time, or 0 if that cannot be read."""
        try:
            return os.lstat(self._path(name)).st_mtime
        except OSError:
            return 0

    def listing_signature(self) -> int:
        """Return a number that changes when a file is added, renamed or removed.

        Editing a file in place does not change it.
        """
        both = self.signature(b""), self.signature(COLD)
        return TOO_RECENT if TOO_RECENT in both else hash(tuple(filter(None, both)))

    def names(self) -> set[bytes]:
        """List the top level and `cold`. Other subfolders, such as Obsidian's, are not read."""
        names = set(os.listdir(self._prefix)) if os.path.lexists(self.path) else set()
        if os.path.isdir(self._prefix + COLD):
            names.update(COLD + name for name in os.listdir(self._prefix + COLD))
        return names

    def read(self, name: bytes) -> Entry:
        """Read and parse an entry.

        Raises `BadInput`, whose message is meant to follow the file's name.
        """
        # Imported late, since tool-call hooks seldom read an entry.
        from treadle.memory.entries import Entry, unreadable_entry_error

        try:
            status = os.lstat(self._path(name))
            if not stat.S_ISREG(status.st_mode):  # a link could lead to any file on the machine
                raise unreadable_entry_error("it is a link or a folder, not a file.")
            if status.st_size > MAX_BYTES:
                raise unreadable_entry_error("it is larger than 1 MB.")
            with open(self._path(name), "rb", buffering=0) as file:
                data = file.readall()
        except OSError as error:
            raise unreadable_entry_error(f"it cannot be read: {error.strerror}.") from None
        entry = Entry(name, data, status.st_mtime_ns // _SECOND_NS * 1000)
        if self.visible_project and entry.project != self.visible_project:
            raise unreadable_entry_error("it is not this project's.")
        return entry

    def create(self, name: bytes, data: bytes) -> bool:
        """Create the file unless the name is taken, and return whether it was created."""
        os.makedirs(folder := os.path.dirname(self.path_of(name)), exist_ok=True)
        if is_created := files.create_atomically(self.path_of(name), data):
            system.fsync_folder(folder)
        return is_created

    def replace(self, entry: Entry, text: str) -> None:
        """Replace an entry's text, keeping its encoding, permissions and date."""
        path = self.path_of(entry.name)
        files.write_atomically(path, text.encode(entry.codec), stat.S_IMODE(os.stat(path).st_mode))
        if entry.header.body_start and not entry.is_dated:  # its file's time is the only one it has
            os.utime(path, (time.time(), entry.at / 1000))
        system.fsync_folder(os.path.dirname(path))

    def remove(self, entry: Entry) -> None:
        path = self.path_of(entry.name)
        with suppress(FileNotFoundError):
            os.remove(path)
        system.fsync_folder(os.path.dirname(path))
