"""Reading the small files that people edit, and replacing files whole."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from treadle.errors import BadInput

MAX_SETTINGS_BYTES = 1_000_000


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


@contextmanager
def _drafted(path: str, data: bytes, mode: int) -> Iterator[str]:
    """A complete copy on disk, beside where it is to go."""
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "xb", opener=privately) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.chmod(draft, mode)
        yield draft
    finally:
        if os.path.exists(draft):
            os.remove(draft)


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


def create(path: str, data: bytes) -> bool:
    """Make a file appear whole, unless the name is taken. Returns whether it did."""
    with _drafted(path, data, 0o644) as draft:
        try:
            os.link(draft, path)
        except OSError:  # the name is taken, or this disk has no hard links
            if os.path.lexists(path):
                return False
            os.replace(draft, path)
    return True
