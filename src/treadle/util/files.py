"""Settings files, atomic writes, and temporary files that are removed after a crash.

Each temporary path has a lock file, held by the process that made it, which names the path's
folder. When a process is killed the lock is released, and `sweep` removes both.
"""

import os
import re
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from treadle.errors import BadInput
from treadle.platform import system

MAX_SETTINGS_BYTES = 1_000_000
_PREFIX, _LOCK, _RANDOM_BYTES = ".treadle-", ".lock", 6
_TEMP_FILE_PATTERN = (
    r"\.treadle-[0-9a-f]{12}\.tmp"
    # Earlier versions' names for the temporary files of a memory entry and of a backup.
    r"|(.+-.+-[0-9a-f]{4}\.md|treadle-v\d+-[0-9a-f-]{20}\.db)\.[0-9a-f]{8}\.tmp([-.][a-z]+)?"
)
_LARGE_FOLDER_BYTES = 65_536
"""The size of a directory listing of about a thousand files."""
_ABANDONED_AFTER_SECONDS = 7 * 24 * 3600

_lock_folder: str | None = None
_swept_folders: set[str] = set()


def decode_utf8(data: bytes, origin: str) -> str:
    """Decode UTF-8 and drop a byte order mark. `origin` names the input in the error."""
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
    """Return a settings file's text, or None if there is no such file."""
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
    return decode_utf8(data, path)


def private_opener(path: str, flags: int) -> int:
    """Open a file so that only its owner may read it. For use as the `opener` of `open`."""
    return os.open(path, flags, 0o600)


def set_lock_folder(home: str) -> None:
    """Keep this process's lock files in the home, where any later command will find them."""
    global _lock_folder
    _lock_folder = home


def _remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        remove_tree(path)
    else:
        with suppress(FileNotFoundError, NotADirectoryError):
            os.remove(path)


def _temp_path_for(lock: str, parent: str, *, hidden: bool) -> str:
    name = os.path.basename(lock).removesuffix(_LOCK) + ".tmp"
    return os.path.join(parent, name if hidden else name[1:])


def _release(lock: str, descriptor: int, parent: str) -> None:
    """Remove a temporary path and then its lock file, which stays if the path does."""
    with suppress(OSError):
        try:
            for hidden in (True, False):
                _remove(_temp_path_for(lock, parent, hidden=hidden))
            if os.name != "nt":  # Windows removes no file that is open
                os.remove(lock)
        finally:
            os.close(descriptor)
        _remove(lock)


def sweep(folder: str) -> None:
    """Remove the temporary paths of this user's dead processes, by the lock files here."""
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.startswith(_PREFIX) and name.endswith(_LOCK):
                with suppress(OSError, ValueError):
                    if len(bytes.fromhex(name[len(_PREFIX) : -len(_LOCK)])) == _RANDOM_BYTES:
                        _sweep_one(os.path.join(folder, name))


def _is_owned_by_user(status: os.stat_result) -> bool:
    return os.name == "nt" or status.st_uid == os.geteuid()


def _sweep_one(lock: str) -> None:
    status = os.lstat(lock)
    if _is_owned_by_user(status) and stat.S_ISREG(status.st_mode):
        descriptor = system.lock_file(lock, 0)
        parent = os.fsdecode(os.read(descriptor, 65536)) or os.path.dirname(lock)
        _release(lock, descriptor, parent)


def _has_lock(name: str, folder: str) -> bool:
    lock = name.removesuffix(".tmp") + _LOCK
    return any(
        os.path.lexists(os.path.join(parent, lock)) for parent in (_lock_folder or folder, folder)
    )


def _sweep_unlocked(folder: str) -> None:
    """Remove temporary files that have no lock file and are too old to be in use.

    The home that held their locks was deleted, or their disk was not mounted when it was swept.
    """
    with suppress(OSError):
        for name in os.listdir(folder):
            is_temporary = ".tmp" in name and re.fullmatch(_TEMP_FILE_PATTERN, name)
            if is_temporary and not _has_lock(name, folder):
                with suppress(OSError):
                    status = os.lstat(path := os.path.join(folder, name))
                    age = time.time() - status.st_mtime
                    if _is_owned_by_user(status) and age > _ABANDONED_AFTER_SECONDS:
                        _remove(path)


def _should_sweep(folder: str) -> bool:
    """Return whether to search a folder for lock files.

    Few folders hold one, so a large folder is searched only one time in sixteen.
    """
    is_large = os.path.isdir(folder) and os.path.getsize(folder) > _LARGE_FOLDER_BYTES
    return not is_large or os.urandom(1)[0] < 16


def _create_lock(parent: str) -> tuple[str, int]:
    """Create and lock a lock file, in the home or else beside the temporary path.

    Returns its path and descriptor.
    """
    folder = _lock_folder or parent
    while True:
        lock = os.path.join(folder, _PREFIX + os.urandom(_RANDOM_BYTES).hex() + _LOCK)
        descriptor = None
        try:
            descriptor = system.lock_file(lock, 5)
            if folder != parent:
                os.write(descriptor, os.fsencode(parent))
            if os.fstat(descriptor).st_nlink:  # otherwise a sweep removed it before we locked it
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
def temporary_path(parent: str, *, hidden: bool = True) -> Iterator[str]:
    """Yield an unused path in `parent`, and remove it afterwards, even after a kill."""
    parent = os.path.abspath(parent)
    if _lock_folder:
        sweep(_lock_folder)
    if parent not in _swept_folders and _should_sweep(parent):
        _swept_folders.add(parent)
        sweep(parent)
        _sweep_unlocked(parent)
    lock, descriptor = _create_lock(parent)
    try:
        yield _temp_path_for(lock, parent, hidden=hidden)
    finally:
        _release(lock, descriptor, parent)


def temporary_root() -> str:
    """Return the system's temporary folder, or `/dev/shm` when every disk is full."""
    import tempfile  # hooks load this module

    try:
        return tempfile.gettempdir()
    except FileNotFoundError:
        if os.path.isdir("/dev/shm"):
            return "/dev/shm"
        raise


@contextmanager
def temporary_folder(parent: str | None = None, *, hidden: bool = False) -> Iterator[str]:
    """Yield a private, empty folder at a `temporary_path`.

    It is not hidden by default, since some programs skip everything in a hidden folder.
    """
    with temporary_path(parent or temporary_root(), hidden=hidden) as path:
        os.mkdir(path, 0o700)
        yield path


@contextmanager
def _temporary_copy(path: str, data: bytes, mode: int) -> Iterator[str]:
    """Write and sync `data` to a temporary file beside `path`, and yield its path."""
    with temporary_path(os.path.realpath(os.path.dirname(path))) as temp_path:
        with open(temp_path, "xb", opener=private_opener) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.chmod(temp_path, mode)
        yield temp_path


def write_atomically(path: str, data: bytes, mode: int = 0o644) -> None:
    """Write a file so that a reader, or a crash, finds either the old content or the new."""
    with _temporary_copy(path, data, mode) as temp_path:
        os.replace(temp_path, path)


def create_atomically(path: str, data: bytes, mode: int = 0o644) -> bool:
    """Create a file atomically unless the name is taken. Return whether it was created."""
    with _temporary_copy(path, data, mode) as temp_path:
        try:
            os.link(temp_path, path)
        except OSError:  # the name is taken, or this disk has no hard links
            if os.path.lexists(path):
                return False
            os.replace(temp_path, path)
    return True


def folder_size(folder: str) -> int:
    """Return the total size in bytes of the files below a folder."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


def remove_tree(folder: str) -> None:
    """Remove a folder if it exists, including read-only contents such as Go's modules."""
    import shutil  # hooks load this module

    shutil.rmtree(folder, ignore_errors=True)
    if os.path.isdir(folder) and not os.path.islink(folder):
        for parent, folders, names in os.walk(folder):
            for path in (parent, *(os.path.join(parent, name) for name in folders + names)):
                if not os.path.islink(path):
                    os.chmod(path, stat.S_IRWXU)
        shutil.rmtree(folder)
