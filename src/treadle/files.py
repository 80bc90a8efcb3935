"""Reading the small files that people edit, replacing files whole, and temporary files.

Each temporary path has a lock file, which its process holds, and which names the folder that the
path is in. When a process is killed the lock comes free, and `sweep` removes both.
"""

import os
import re
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from treadle import system
from treadle.errors import BadInput

MAX_SETTINGS_BYTES = 1_000_000
_PREFIX, _LOCK, _RANDOM_BYTES = ".treadle-", ".lock", 6
_DRAFT = (
    r"\.treadle-[0-9a-f]{12}\.tmp"
    # As earlier versions named those of a memory entry and of a backup.
    r"|(.+-.+-[0-9a-f]{4}\.md|treadle-v\d+-[0-9a-f-]{20}\.db)\.[0-9a-f]{8}\.tmp([-.][a-z]+)?"
)
_LARGE_FOLDER = 65_536
"""Bytes of names, which is about a thousand files."""
_ABANDONED_AFTER = 7 * 24 * 3600

_home: str | None = None
_swept: set[str] = set()


def decode(data: bytes, origin: str) -> str:
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(
            "invalid_encoding",
            f"{origin} is not UTF-8 text (byte 0x{data[error.start]:02x} on line {line}).",
            "Save it as UTF-8 and try again.",
        ) from None


def read_settings(path: str) -> str | None:
    """A settings file's text, or None if there is no such file."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_SETTINGS_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise BadInput(
            "unreadable_file",
            f"{path} cannot be read: {error.strerror}.",
            "Make it a readable file, or remove it.",
        ) from None
    if len(data) > MAX_SETTINGS_BYTES:
        raise BadInput(
            "too_long", f"{path} is larger than 1 MB.", "Check that it is the right file."
        )
    if b"\0" in data and data[:2] not in (b"\xff\xfe", b"\xfe\xff"):
        raise BadInput("invalid_encoding", f"{path} holds NUL bytes.", "Save it as UTF-8 text.")
    return decode(data, path)


def privately(path: str, flags: int) -> int:
    """An `opener`, for a file that only its owner may read."""
    return os.open(path, flags, 0o600)


def keep_locks_in(home: str) -> None:
    """From now on this process locks its temporary paths there, where any command will look."""
    global _home
    _home = home


def _remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        remove_tree(path)
    else:
        with suppress(FileNotFoundError, NotADirectoryError):
            os.remove(path)


def _path_of(lock: str, parent: str, *, hidden: bool) -> str:
    name = os.path.basename(lock).removesuffix(_LOCK) + ".tmp"
    return os.path.join(parent, name if hidden else name[1:])


def _release(lock: str, descriptor: int, parent: str) -> None:
    """Remove a temporary path and then its lock file, which stays if the path does."""
    with suppress(OSError):
        try:
            for hidden in (True, False):
                _remove(_path_of(lock, parent, hidden=hidden))
            if os.name != "nt":  # Windows removes no file that is open
                os.remove(lock)
        finally:
            os.close(descriptor)
        _remove(lock)


def sweep(folder: str) -> None:
    """Remove the temporary paths of this user's dead processes, whose lock files are here."""
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.startswith(_PREFIX) and name.endswith(_LOCK):
                with suppress(OSError, ValueError):
                    if len(bytes.fromhex(name[len(_PREFIX) : -len(_LOCK)])) == _RANDOM_BYTES:
                        _sweep_one(os.path.join(folder, name))


def _is_ours(found: os.stat_result) -> bool:
    return os.name == "nt" or found.st_uid == os.geteuid()


def _sweep_one(lock: str) -> None:
    found = os.lstat(lock)
    if _is_ours(found) and stat.S_ISREG(found.st_mode):
        descriptor = system.lock_file(lock, 0)
        parent = os.fsdecode(os.read(descriptor, 65536)) or os.path.dirname(lock)
        _release(lock, descriptor, parent)


def _has_lock(name: str, folder: str) -> bool:
    lock = name.removesuffix(".tmp") + _LOCK
    return any(os.path.lexists(os.path.join(each, lock)) for each in (_home or folder, folder))


def _sweep_unlocked(folder: str) -> None:
    """Remove drafts that have no lock file, once they are too old to be in use.

    Their home has been deleted since, or their disk was not mounted when it was swept.
    """
    with suppress(OSError):
        for name in os.listdir(folder):
            if ".tmp" in name and re.fullmatch(_DRAFT, name) and not _has_lock(name, folder):
                with suppress(OSError):
                    found = os.lstat(path := os.path.join(folder, name))
                    if _is_ours(found) and time.time() - found.st_mtime > _ABANDONED_AFTER:
                        _remove(path)


def _is_worth_listing(folder: str) -> bool:
    """Few folders hold a lock file, so a large one is searched only one time in sixteen."""
    is_large = os.path.isdir(folder) and os.path.getsize(folder) > _LARGE_FOLDER
    return not is_large or os.urandom(1)[0] < 16


def _lock_for(parent: str) -> tuple[str, int]:
    """A new lock file and its descriptor: in the home, or else beside the temporary path."""
    folder = _home or parent
    while True:
        lock = os.path.join(folder, _PREFIX + os.urandom(_RANDOM_BYTES).hex() + _LOCK)
        descriptor = None
        try:
            descriptor = system.lock_file(lock, 5)
            if folder != parent:
                os.write(descriptor, os.fsencode(parent))
            if os.fstat(descriptor).st_nlink:  # or a sweep came before we had locked it
                return lock, descriptor
        except OSError as error:
            with suppress(OSError):
                os.remove(lock)
            if folder == parent:
                raise OSError(error.errno, error.strerror, parent) from None
            folder = parent
        if descriptor is not None:
            os.close(descriptor)


@contextmanager
def temporary(parent: str, *, hidden: bool = True) -> Iterator[str]:
    """An unused path in this folder. What is there at the end is removed, even after a kill."""
    parent = os.path.abspath(parent)
    if _home:
        sweep(_home)
    if parent not in _swept and _is_worth_listing(parent):
        _swept.add(parent)
        sweep(parent)
        _sweep_unlocked(parent)
    lock, descriptor = _lock_for(parent)
    try:
        yield _path_of(lock, parent, hidden=hidden)
    finally:
        _release(lock, descriptor, parent)


def temporary_root() -> str:
    """The system's folder for temporary files or, when every disk is full, the one in memory."""
    import tempfile  # hooks load this module

    try:
        return tempfile.gettempdir()
    except FileNotFoundError:
        if os.path.isdir("/dev/shm"):
            return "/dev/shm"
        raise


@contextmanager
def temporary_folder(parent: str | None = None, *, hidden: bool = False) -> Iterator[str]:
    """A private, empty folder at a `temporary` path. Some programs skip all in a hidden one."""
    with temporary(parent or temporary_root(), hidden=hidden) as path:
        os.mkdir(path, 0o700)
        yield path


@contextmanager
def _drafted(path: str, data: bytes, mode: int) -> Iterator[str]:
    """A complete copy on disk, beside where it is to go."""
    with temporary(os.path.realpath(os.path.dirname(path))) as draft:
        with open(draft, "xb", opener=privately) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.chmod(draft, mode)
        yield draft


def replace(path: str, data: bytes, mode: int = 0o644) -> None:
    """Write a file so that a reader, or a crash, finds either the old content or the new."""
    with _drafted(path, data, mode) as draft:
        os.replace(draft, path)


def size(folder: str) -> int:
    """Bytes on disk."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


def remove_tree(folder: str) -> None:
    """Remove a folder if it is there, read-only folders in it too, such as Go's modules."""
    import shutil  # hooks load this module

    shutil.rmtree(folder, ignore_errors=True)
    if os.path.isdir(folder) and not os.path.islink(folder):
        for parent, folders, names in os.walk(folder):
            for path in (parent, *(os.path.join(parent, name) for name in folders + names)):
                if not os.path.islink(path):
                    os.chmod(path, stat.S_IRWXU)
        shutil.rmtree(folder)


def create(path: str, data: bytes, mode: int = 0o644) -> bool:
    """Make a file appear whole, unless the name is taken. Returns whether it did."""
    with _drafted(path, data, mode) as draft:
        try:
            os.link(draft, path)
        except OSError:  # the name is taken, or this disk has no hard links
            if os.path.lexists(path):
                return False
            os.replace(draft, path)
    return True
