"""A planned change to one file of the user's, which can be shown before it is made."""

import glob
import hashlib
import os
import re
import stat
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from treadle import files
from treadle.errors import Refused


def read(path: str) -> bytes | None:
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
    return "absent" if content is None else hashlib.sha256(content).hexdigest()


def _is_backup(path: str) -> bool:
    """Ours are named by their own hash, so a user's namesake or edited copy does not pass."""
    named = re.search(r"\.treadle-\d{8}-\d{6}-([0-9a-f]{8})\.bak\Z", path)
    with suppress(Refused):
        is_file = os.path.isfile(path) and not os.path.islink(path)
        return bool(named and is_file and sha256(read(path)).startswith(named[1]))
    return False


def backups_of(path: str) -> list[str]:
    """Those that Treadle made, newest first."""
    found = glob.glob(f"{glob.escape(path)}.treadle-*.bak")
    return sorted(filter(_is_backup, found), reverse=True)


def _back_up(path: str, content: bytes, mode: int) -> str:
    """Copy a file to a free name, where nobody can read it who cannot read the original."""
    seconds = time.time()
    while True:
        stamp = time.strftime("%Y%m%d-%H%M%S", time.localtime(seconds))
        backup = f"{path}.treadle-{stamp}-{sha256(content)[:8]}.bak"
        if not os.path.lexists(backup) or _is_backup(backup):
            break
        seconds += 1
    files.replace(backup, content, mode & 0o700)
    # A link may lead into a private folder, and another group has other members.
    if not os.path.islink(path) and os.stat(backup).st_gid == os.stat(path).st_gid:
        os.chmod(backup, mode)
    return backup


def is_writable(path: str) -> bool:
    """Whether it, or else the nearest folder above it that exists, can be written."""
    nearest = next(each for each in (Path(path), *Path(path).parents) if os.path.lexists(each))
    return os.access(nearest, os.W_OK)


def changed_since(path: str) -> Refused:
    return Refused(
        "file_changed",
        f"{path} has changed since the preview.",
        "Nothing was written. Run the command again to see what it would do now.",
    )


def in_short(gist: list[tuple[str, str]]) -> list[str]:
    """A line for each heading, with its items."""
    items: dict[str, list[str]] = {}
    for heading, item in gist:
        items.setdefault(heading, []).append(item)
    return [f"+ {heading} {', '.join(each)}" for heading, each in items.items()]


@dataclass
class Change:
    path: str
    before: bytes | None
    after: bytes | None
    lines: list[str] = field(default_factory=list)
    """Our own entries, each after `+` or `-`. The rest of the file may hold secrets."""
    summary: list[str] = field(default_factory=list)
    """The same in fewer words, for `setup`."""
    mode: int = 0o600
    """For a new file. An existing one keeps its own."""
    needs_backup: bool = True
    backup: str | None = None

    def is_needed(self) -> bool:
        return self.after != self.before

    def outcome(self) -> str:
        return "Created" if self.before is None else "Deleted" if self.after is None else "Changed"

    def verify(self) -> None:
        if read(self.path) != self.before:
            raise changed_since(self.path)

    def apply(self) -> None:
        real = os.path.realpath(self.path)  # a link into a dotfiles folder stays a link
        mode = self.mode if self.before is None else stat.S_IMODE(os.stat(real).st_mode)
        if self.before is not None and self.needs_backup:
            self.backup = _back_up(self.path, self.before, mode)
        if self.after is None:
            os.remove(real)
        else:
            os.makedirs(os.path.dirname(real), exist_ok=True)
            files.replace(real, self.after, mode)
