"""A planned change to one file of the user's, which can be shown before it is made."""

import glob
import hashlib
import os
import stat
import time
from dataclasses import dataclass, field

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


def backups_of(path: str) -> list[str]:
    """Newest first."""
    return sorted(glob.glob(f"{glob.escape(path)}.treadle-*.bak"), reverse=True)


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
            stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{sha256(self.before)[:8]}"
            self.backup = f"{self.path}.treadle-{stamp}.bak"
            files.replace(self.backup, self.before, mode)
        if self.after is None:
            os.remove(real)
        else:
            os.makedirs(os.path.dirname(real), exist_ok=True)
            files.replace(real, self.after, mode)
