"""A worktree's log of when each session ran shell commands and edit tools.

Comparing a file's time with the log shows who changed it. So a hook need not run git after each
shell command, and none waits for the store. The log is in the worktree's git directory.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from treadle.git.layout import Checkout
from treadle.util import files

BEGIN, END, IDLE, REMOVE = "begin", "end", "idle", "remove"
"""Kinds of entry: a command or edit begins; it ends; a turn begins or ends; a path is removed."""
BACKGROUND, SAVED = "/background", "/saved"
"""Pseudo-paths that mark a background command, and that earlier changes' authors are saved."""

# In milliseconds.
CLOCK_SLACK = 10
"""A tolerance, since file times come from a coarser clock than ours."""
_SHORT_COMMAND = 2_000
"""A change during a command shorter than this is attributed to it, whatever else ran.

A formatter that a host runs after an edit takes no longer.
"""
_MAX_EDIT_TIME = 10_000
"""The longest that an edit counts as running, since no hook follows a failed edit."""
_MAX_COMMAND_TIME = 600_000
"""The same for a command: no hook follows a declined, interrupted or background one."""

_BYTES_KEPT = 24_000


def now() -> int:
    """Return the time by the local clock, which file times use. `system.now` may use a server's."""
    return time.time_ns() // 1_000_000


def changed_at(root: str, path: str) -> int:
    """Return when a file last changed. For a deleted one, use its nearest existing folder."""
    full = os.path.join(root, path)
    while not os.path.lexists(full):
        full = os.path.dirname(full)
    return change_time(os.lstat(full))


def change_time(status: os.stat_result) -> int:
    """Return a file's change time in milliseconds.

    A program can set the modification time, so it is used only on Windows, which has no ctime.
    """
    return status.st_ctime_ns // 1_000_000 if os.name == "posix" else int(status.st_mtime * 1000)


def _escape_field(text: str) -> str:
    return text.replace("\t", " ").replace("\n", " ")


def _path(checkout: Checkout) -> str:
    return os.path.join(checkout.git_dir, "treadle-activity.log")


def append(checkout: Checkout, session: str, kind: str, paths: Iterable[str] = ("",)) -> None:
    """Append entries to the log. Without `paths`, the entry is about the session's shell."""
    start = f"{now()}\t{_escape_field(session)}\t{kind}\t"
    lines = "".join(f"{start}{_escape_field(path)}\n" for path in paths)
    with suppress(OSError), open(_path(checkout), "ab", buffering=0) as file:
        file.write(lines.encode(errors="backslashreplace"))


def _read(checkout: Checkout) -> bytes:
    try:
        with open(_path(checkout), "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def trim(checkout: Checkout) -> None:
    """Drop the older entries. Call it once the changes that they cover have footprints."""
    with suppress(OSError):
        files.write_atomically(_path(checkout), _read(checkout)[-_BYTES_KEPT:].partition(b"\n")[2])


class ActivityLog:
    """A snapshot of a worktree's activity log."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout, self._root = checkout, checkout.root
        self._text = _read(checkout).decode(errors="replace")
        self._entries: dict[str, list[tuple[int, str, str]]] = {}
        self._commands: list[tuple[int, int, str, bool]] | None = None

    def is_long(self) -> bool:
        return len(self._text) > 2 * _BYTES_KEPT

    def has_other_sessions(self, session: str) -> bool:
        """Return whether any session but this one is in the log."""
        return self._text.count(f"\t{_escape_field(session)}\t") < self._text.count("\n")

    def has_unsaved_commands(self, session: str) -> bool:
        """Return whether another session has ended a command since authors were last saved."""
        recent = self._text.rpartition(f"\t{SAVED}\n")[2]
        return recent.count(f"\t{END}\t\n") > recent.count(f"\t{_escape_field(session)}\t{END}\t\n")

    def last_saved(self) -> int:
        """Return when the authors of the changes were last saved, or 0."""
        return max((at for at, _, _ in self._entries_for(SAVED)), default=0)

    def _entries_for(self, path: str) -> list[tuple[int, str, str]]:
        if not self._entries:
            for line in self._text.split("\n"):
                with suppress(ValueError):  # a full disk can cut a line short
                    at, session, kind, entry_path = line.split("\t")
                    self._entries.setdefault(entry_path, []).append((int(at), session, kind))
        return self._entries.get(_escape_field(path), [])

    def _shell_commands(self) -> list[tuple[int, int, str, bool]]:
        """Return each command's start, end and session, and whether a hook saw it end."""
        if self._commands is None:
            found, last = [], dict[str, tuple[int, str]]()
            for at, session, kind in self._entries_for(""):
                start, before = last.get(session, (at, IDLE))
                if kind == END:
                    found.append((start, at, session, True))
                elif before == BEGIN:
                    found.append((start, min(at, start + _MAX_COMMAND_TIME), session, False))
                last[session] = at, kind
            running = [(at, session) for session, (at, kind) in last.items() if kind == BEGIN]
            running += [(at, session) for at, session, _ in self._entries_for(BACKGROUND)]
            self._commands = found + [(at, at + _MAX_COMMAND_TIME, s, False) for at, s in running]
        return self._commands

    def _shell_entries_newest_first(self, session: str) -> Iterator[tuple[int, str]]:
        """Yield the entries of the session's shell. Most hooks need only the last few."""
        for line in reversed(self._text.split("\n")):
            at, _, rest = line.partition(f"\t{_escape_field(session)}\t")
            if rest.endswith("\t") and at.isdecimal():
                yield int(at), rest[:-1]

    def unchecked_since(self, session: str) -> int | None:
        """Return the start of the commands that the session's latest entry ended, if any.

        Some hosts send no hook after a command that fails, so there can be several. A background
        command counts for as long as it may be running.
        """
        entries, starts = self._shell_entries_newest_first(session), []
        (_, last), (start, before) = next(entries, (0, IDLE)), next(entries, (0, ""))
        if before == BEGIN or (before and last == END):
            starts.append(start)
        for at, kind in entries if before == BEGIN else ():
            if kind != BEGIN:
                break
            starts.append(at)
        for at, owner, _ in self._entries_for(BACKGROUND) if BACKGROUND in self._text else ():
            starts += [at] * (owner == _escape_field(session) and now() < at + _MAX_COMMAND_TIME)
        return min(starts) - CLOCK_SLACK if starts else None

    def _commands_at(self, changed: int) -> list[tuple[int, int, str, bool]]:
        return [c for c in self._shell_commands() if c[0] - CLOCK_SLACK <= changed <= c[1]]

    def _sessions_at(self, changed: int) -> list[str]:
        """Return the sessions whose commands may have made a change at this time."""
        during = self._commands_at(changed)
        ended = sorted((end - start, whose) for start, end, whose, has_ended in during if has_ended)
        if ended and ended[0][0] < _SHORT_COMMAND:
            return [ended[0][1]]
        return list(dict.fromkeys(command[2] for command in during))

    def _edit_tool_author(self, path: str) -> str | None:
        """Return the session whose edit tool last changed the file, or is presumed to have."""
        entries, changed = self._entries_for(path), changed_at(self._root, path)
        for at, session, kind in entries:
            if kind == END and changed <= at:
                return session
        for at, session, kind in entries[-1:]:
            longest = {BEGIN: _MAX_EDIT_TIME, END: _SHORT_COMMAND}.get(kind, 0)
            is_latest = all(command[0] < at for command in self._commands_at(changed))
            if at - CLOCK_SLACK <= changed < at + longest and is_latest:
                return session
        return None

    def last_known_author(self, path: str) -> str | None:
        """Return the session last known to change a file, whatever has touched it since."""
        return next(
            (session for _, session, kind in self._entries_for(path)[::-1] if kind != BEGIN), None
        )

    def editors(self, path: str, since: int) -> set[str]:
        """Return the sessions that are known to have changed a file since then."""
        entries = self._entries_for(path)
        return {session for at, session, kind in entries if kind != BEGIN and at >= since}

    def removed_by(self, path: str) -> str | None:
        """Return the session that last removed a missing file, or a folder above it."""
        if os.path.lexists(os.path.join(self._root, path)):
            return None
        names = path.split("/")
        paths = ("/".join(names[: count + 1]) for count in range(len(names)))
        entries = [
            entry for prefix in paths for entry in self._entries_for(prefix) if entry[2] != BEGIN
        ]
        return max(entries)[1] if entries and max(entries)[2] == REMOVE else None

    def authors(self, path: str) -> list[str]:
        """Return the sessions that may have last changed the file. Commands can overlap."""
        author = self.removed_by(path) or self._edit_tool_author(path)
        return [author] if author else self._sessions_at(changed_at(self._root, path))

    def shell_author(self, path: str) -> str | None:
        """Return the session whose shell last changed the file, if there is no doubt."""
        authors = [] if self._edit_tool_author(path) else self.authors(path)
        return authors[0] if len(authors) == 1 else None

    def save_removals(self, paths: Iterable[str]) -> None:
        """Log who removed these files, before their folder's time changes again."""
        for path in paths:
            is_gone = not os.path.lexists(os.path.join(self._root, path))
            if is_gone and not self.removed_by(path) and (author := self.shell_author(path)):
                append(self._checkout, author, REMOVE, [path])
