"""A worktree's log of when each session ran shell commands and edit tools.

A file's time, held against the log, tells who changed it. So a hook need not run git after each
shell command, and none waits for the store. The log is in the worktree's git directory.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from treadle import files
from treadle.git.layout import Checkout

BEGIN, END, IDLE, REMOVE = "begin", "end", "idle", "remove"
"""A shell command or the edit of a path begins or ends; a turn does; a command removes a path."""
BACKGROUND, SAVED = "/background", "/saved"
"""In place of a path: a command outlasts its tool call; the changes so far have footprints."""

# In milliseconds.
CLOCK_SLACK = 10
"""File times come from a coarser clock than ours."""
_QUICK = 2_000
"""A command that short is the one that changed a file, whatever else ran. A formatter that a host
runs after an edit takes no longer."""
_LONGEST_EDIT = 10_000
"""An edit that fails brings no hook to end it."""
_LONGEST_COMMAND = 600_000
"""Nor does a command that the user declines or interrupts, or one in the background."""

_BYTES_KEPT = 24_000


def now() -> int:
    """By the clock that file times come from, where `system.now` may follow a server's."""
    return time.time_ns() // 1_000_000


def changed_at(root: str, path: str) -> int:
    """When a file last changed. A deleted one goes by the nearest folder that is left."""
    full = os.path.join(root, path)
    while not os.path.lexists(full):
        full = os.path.dirname(full)
    return time_of(os.lstat(full))


def time_of(status: os.stat_result) -> int:
    """A program can set a file's modification time, but on Windows there is no better one."""
    return status.st_ctime_ns // 1_000_000 if os.name == "posix" else int(status.st_mtime * 1000)


def _field(text: str) -> str:
    return text.replace("\t", " ").replace("\n", " ")


def _path(checkout: Checkout) -> str:
    return os.path.join(checkout.git_dir, "treadle-activity.log")


def note(checkout: Checkout, session: str, kind: str, paths: Iterable[str] = ("",)) -> None:
    """Append to the log. Without `paths`, it is about the session's shell."""
    start = f"{now()}\t{_field(session)}\t{kind}\t"
    data = "".join(f"{start}{_field(path)}\n" for path in paths).encode(errors="backslashreplace")
    with suppress(OSError), open(_path(checkout), "ab", buffering=0) as file:
        file.write(data)


def _read(checkout: Checkout) -> bytes:
    try:
        with open(_path(checkout), "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def trim(checkout: Checkout) -> None:
    """Drop the older entries. Call it once the files that they explain have footprints."""
    with suppress(OSError):
        files.replace(_path(checkout), _read(checkout)[-_BYTES_KEPT:].partition(b"\n")[2])


class Activity:
    """The log, as it was when this was made."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout, self._root = checkout, checkout.root
        self._text = _read(checkout).decode(errors="replace")
        self._entries: dict[str, list[tuple[int, str, str]]] = {}
        self._commands: list[tuple[int, int, str, bool]] | None = None

    def is_long(self) -> bool:
        return len(self._text) > 2 * _BYTES_KEPT

    def has_others_than(self, session: str) -> bool:
        return self._text.count(f"\t{_field(session)}\t") < self._text.count("\n")

    def has_unsaved_commands(self, session: str) -> bool:
        """Whether another session has ended a shell command since the changes were last saved."""
        recent = self._text.rpartition(f"\t{SAVED}\n")[2]
        return recent.count(f"\t{END}\t\n") > recent.count(f"\t{_field(session)}\t{END}\t\n")

    def last_saved(self) -> int:
        return max((at for at, _, _ in self._of(SAVED)), default=0)

    def _of(self, path: str) -> list[tuple[int, str, str]]:
        if not self._entries:
            for line in self._text.split("\n"):
                with suppress(ValueError):  # a full disk can cut a line short
                    at, session, kind, about = line.split("\t")
                    self._entries.setdefault(about, []).append((int(at), session, kind))
        return self._entries.get(_field(path), [])

    def _shell_commands(self) -> list[tuple[int, int, str, bool]]:
        """Each with its start, its end, its session, and whether a hook saw it end."""
        if self._commands is None:
            found, last = [], dict[str, tuple[int, str]]()
            for at, session, kind in self._of(""):
                start, before = last.get(session, (at, IDLE))
                if kind == END:
                    found.append((start, at, session, True))
                elif before == BEGIN:
                    found.append((start, min(at, start + _LONGEST_COMMAND), session, False))
                last[session] = at, kind
            running = [(at, session) for session, (at, kind) in last.items() if kind == BEGIN]
            running += [(at, session) for at, session, _ in self._of(BACKGROUND)]
            self._commands = found + [(at, at + _LONGEST_COMMAND, s, False) for at, s in running]
        return self._commands

    def _latest_first(self, session: str) -> Iterator[tuple[int, str]]:
        """The entries of the session's shell. Most hooks need only the last few."""
        for line in reversed(self._text.split("\n")):
            at, _, rest = line.partition(f"\t{_field(session)}\t")
            if rest.endswith("\t") and at.isdecimal():
                yield int(at), rest[:-1]

    def unchecked_since(self, session: str) -> int | None:
        """The start of the shell commands that the session's latest entry ended, if there are any.

        Some hosts send no hook after a command that fails, so there can be several. One in the
        background counts for as long as it may be running.
        """
        own, starts = self._latest_first(session), []
        (_, last), (start, before) = next(own, (0, IDLE)), next(own, (0, ""))
        if before == BEGIN or (before and last == END):
            starts.append(start)
        for at, kind in own if before == BEGIN else ():
            if kind != BEGIN:
                break
            starts.append(at)
        for at, whose, _ in self._of(BACKGROUND) if BACKGROUND in self._text else ():
            starts += [at] * (whose == _field(session) and now() < at + _LONGEST_COMMAND)
        return min(starts) - CLOCK_SLACK if starts else None

    def _commands_at(self, changed: int) -> list[tuple[int, int, str, bool]]:
        return [c for c in self._shell_commands() if c[0] - CLOCK_SLACK <= changed <= c[1]]

    def _sessions_at(self, changed: int) -> list[str]:
        """Those whose commands may have made a change."""
        during = self._commands_at(changed)
        ended = sorted((end - start, whose) for start, end, whose, has_ended in during if has_ended)
        if ended and ended[0][0] < _QUICK:
            return [ended[0][1]]
        return list(dict.fromkeys(command[2] for command in during))

    def _editor(self, path: str) -> str | None:
        """The session whose edit tool made the file's latest change, or that has its credit."""
        entries, changed = self._of(path), changed_at(self._root, path)
        for at, session, kind in entries:
            if kind == END and changed <= at:
                return session
        for at, session, kind in entries[-1:]:
            longest = {BEGIN: _LONGEST_EDIT, END: _QUICK}.get(kind, 0)
            is_latest = all(command[0] < at for command in self._commands_at(changed))
            if at - CLOCK_SLACK <= changed < at + longest and is_latest:
                return session
        return None

    def last_known(self, path: str) -> str | None:
        """The session that was last known to change a file, whatever has touched it since."""
        return next((whose for _, whose, kind in self._of(path)[::-1] if kind != BEGIN), None)

    def remover(self, path: str) -> str | None:
        """The session that last removed a file which is gone, or a folder above it."""
        if os.path.lexists(os.path.join(self._root, path)):
            return None
        names = path.split("/")
        paths = ("/".join(names[: count + 1]) for count in range(len(names)))
        entries = [entry for each in paths for entry in self._of(each) if entry[2] != BEGIN]
        return max(entries)[1] if entries and max(entries)[2] == REMOVE else None

    def authors(self, path: str) -> list[str]:
        """The sessions that may have made the file's latest change, as commands can overlap."""
        known = self.remover(path) or self._editor(path)
        return [known] if known else self._sessions_at(changed_at(self._root, path))

    def shell_author(self, path: str) -> str | None:
        """The session whose shell made the file's latest change, if there is no doubt."""
        authors = [] if self._editor(path) else self.authors(path)
        return authors[0] if len(authors) == 1 else None

    def keep_removers(self, paths: Iterable[str]) -> None:
        """Settle who removed these files, since the time of their folder will move on."""
        for path in paths:
            is_gone = not os.path.lexists(os.path.join(self._root, path))
            if is_gone and not self.remover(path) and (author := self.shell_author(path)):
                note(self._checkout, author, REMOVE, [path])
