"""A planned change to one of the user's files, which can be previewed and backed up."""

import glob
import hashlib
import os
import re
import stat
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from treadle.errors import Refused
from treadle.util import files


def read_file(path: str) -> bytes | None:
    """Return a file's content, or None if it does not exist."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Refused(
            "unreadable_file",
            f"{path} cannot be read: {error.strerror}.",
            "Make it a readable file or move it aside, then try again.",
        ) from None


def sha256(content: bytes | None) -> str:
    """Return the hex digest of a file's content, or `absent` for no file."""
    return "absent" if content is None else hashlib.sha256(content).hexdigest()


def _is_backup(path: str) -> bool:
    """Return whether Treadle made this backup.

    Its name includes its own hash, so a user's similarly named or edited copy does not pass.
    """
    named = re.search(r"\.treadle-\d{8}-\d{6}-([0-9a-f]{8})\.bak\Z", path)
    with suppress(Refused):
        is_file = os.path.isfile(path) and not os.path.islink(path)
        return bool(named and is_file and sha256(read_file(path)).startswith(named[1]))
    return False


def find_backups(path: str) -> list[str]:
    """Return the backups that Treadle made of a file, newest first."""
    found = glob.glob(f"{glob.escape(path)}.treadle-*.bak")
    return sorted(filter(_is_backup, found), reverse=True)


def _back_up(path: str, content: bytes, mode: int) -> str:
    """Copy a file to an unused name, readable by nobody who cannot read the original."""
    seconds = time.time()
    while True:
        stamp = time.strftime("%Y%m%d-%H%M%S", time.localtime(seconds))
        backup = f"{path}.treadle-{stamp}-{sha256(content)[:8]}.bak"
        if not os.path.lexists(backup) or _is_backup(backup):
            break
        seconds += 1
    files.write_atomically(backup, content, mode & 0o700)
    # A link may lead into a private folder, and another group has other members.
    if not os.path.islink(path) and os.stat(backup).st_gid == os.stat(path).st_gid:
        os.chmod(backup, mode)
    return backup


def is_writable(path: str) -> bool:
    """Return whether a path, or else its nearest existing parent, can be written."""
    nearest = next(each for each in (Path(path), *Path(path).parents) if os.path.lexists(each))
    return os.access(nearest, os.W_OK)


def file_changed_error(path: str) -> Refused:
    return Refused(
        "file_changed",
        f"{path} has changed since the preview.",
        "Nothing was written. Run the command again to see what it would do now.",
    )


def format_summary(summary: list[tuple[str, str]]) -> list[str]:
    """Format (heading, item) pairs as one line for each heading."""
    items: dict[str, list[str]] = {}
    for heading, item in summary:
        items.setdefault(heading, []).append(item)
    return [f"+ {heading} {', '.join(group)}" for heading, group in items.items()]


@dataclass
class FileChange:
    """A file's content before and after a change. None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None
    lines: list[str] = field(default_factory=list)
    """Preview lines for Treadle's entries only, since the rest may hold secrets.

    Each starts with `+` or `-`.
    """
    summary: list[str] = field(default_factory=list)
    """A shorter form of `lines`, for `setup`."""
    mode: int = 0o600
    """The mode for a new file. An existing file keeps its own."""
    needs_backup: bool = True
    backup: str | None = None

    def is_needed(self) -> bool:
        return self.after != self.before

    def outcome(self) -> str:
        return "Created" if self.before is None else "Deleted" if self.after is None else "Changed"

    def verify(self) -> None:
        """Raise if the file has changed since the change was planned."""
        if read_file(self.path) != self.before:
            raise file_changed_error(self.path)

    def apply(self) -> None:
        """Back the file up if need be, and then write or delete it."""
        real = os.path.realpath(self.path)  # a link into a dotfiles folder stays a link
        mode = self.mode if self.before is None else stat.S_IMODE(os.stat(real).st_mode)
        if self.before is not None and self.needs_backup:
            self.backup = _back_up(self.path, self.before, mode)
        if self.after is None:
            os.remove(real)
        else:
            os.makedirs(os.path.dirname(real), exist_ok=True)
            files.write_atomically(real, self.after, mode)
