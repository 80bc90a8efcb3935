"""A worktree's log of when each session ran shell commands and edit tools.

A file's time, held against the log, tells who changed it. So no hook has to run git after a shell
command, and none waits for the store. The log is in the worktree's git directory.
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

CLOCK_SLACK = 10
"""Milliseconds. File times come from a coarser clock than ours."""
_LONGEST_EDIT = 10_000
"""Milliseconds. An edit that fails brings no hook to end it."""
_LONGEST_COMMAND = 600_000
"""Likewise for a command that the user declines or interrupts."""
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
    data = "".join(f"{start}{_field(path)}\n" for path in paths).encode(errors="replace")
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
    if len(data := _read(checkout)) > 2 * _BYTES_KEPT:
        with suppress(OSError):
            files.replace(_path(checkout), data[-_BYTES_KEPT:].partition(b"\n")[2])


class Activity:
    """The log, as it was when this was made."""

    def __init__(self, checkout: Checkout) -> None:
        self._root, self._text = checkout.root, _read(checkout).decode(errors="replace")
        self._checkout = checkout
        self._entries: dict[str, list[tuple[int, str, str]]] = {}
        self._commands: list[tuple[bool, int, int, int, str]] | None = None

    def has_others_than(self, session: str) -> bool:
        return self._text.count(f"\t{_field(session)}\t") < self._text.count("\n")

    def _of(self, path: str) -> list[tuple[int, str, str]]:
        if not self._entries:
            for line in self._text.split("\n"):
                with suppress(ValueError):  # a full disk can cut a line short
                    at, session, kind, about = line.split("\t")
                    self._entries.setdefault(about, []).append((int(at), session, kind))
        return self._entries.get(_field(path), [])

    def _shell_commands(self) -> list[tuple[bool, int, int, int, str]]:
        """Each with its start, end and session, after two keys that put the shortest first."""
        if self._commands is None:
            found, last = [], dict[str, tuple[int, str]]()
            for at, session, kind in self._of(""):
                start, before = last.get(session, (at, IDLE))
                end = at if kind == END else min(at, start + _LONGEST_COMMAND)
                if before == BEGIN or kind == END:
                    found.append((False, end - start, start, end, session))
                last[session] = at, kind
            found += [
                (True, -start, start, start + _LONGEST_COMMAND, session)
                for session, (start, kind) in last.items()
                if kind == BEGIN
            ]
            self._commands = sorted(found)
        return self._commands

    def last_command(self, session: str) -> int | None:
        """The start of the shell commands that the session's latest entry ended, if there are any.

        Some hosts send no hook after a command that fails, so there can be several.
        """
        own = self._latest_first(session)
        (_, last), (start, before) = next(own, (0, IDLE)), next(own, (0, ""))
        if not before or not (before == BEGIN or last == END):
            return None
        for at, kind in own if before == BEGIN else ():
            if kind != BEGIN:
                break
            start = at
        return start - CLOCK_SLACK

    def _latest_first(self, session: str) -> Iterator[tuple[int, str]]:
        """The entries of the session's shell. Most hooks need only the last few."""
        for line in reversed(self._text.split("\n")):
            at, _, rest = line.partition(f"\t{_field(session)}\t")
            if rest.endswith("\t") and at.isdecimal():
                yield int(at), rest[:-1]

    def _command_at(self, changed: int) -> tuple[int, str | None]:
        """The start and the session of the shell command that a change is put down to."""
        commands = self._shell_commands()
        during = (c for c in commands if c[2] - CLOCK_SLACK <= changed <= c[3])
        return next(((start, session) for _, _, start, _, session in during), (0, None))

    def editor(self, path: str) -> str | None:
        """The session whose edit tool made the file's latest change, if one did."""
        entries, changed = self._of(path), changed_at(self._root, path)
        for at, session, kind in entries:
            if kind == END and changed <= at:
                return session
        for at, session, kind in entries[-1:]:
            is_under_way = kind == BEGIN and at - CLOCK_SLACK <= changed <= at + _LONGEST_EDIT
            if is_under_way and self._command_at(changed)[0] < at:
                return session
        return None

    def remover(self, path: str) -> str | None:
        """The session that last removed a file which is gone, or a folder above it."""
        if os.path.lexists(os.path.join(self._root, path)):
            return None
        names = path.split("/")
        paths = ("/".join(names[: count + 1]) for count in range(len(names)))
        entries = [entry for each in paths for entry in self._of(each) if entry[2] != BEGIN]
        return max(entries)[1] if entries and max(entries)[2] == REMOVE else None

    def author(self, path: str) -> str | None:
        """The session that made the file's latest change, by any means, as far as the log shows."""
        by_time = self._command_at(changed_at(self._root, path))[1]
        return self.remover(path) or self.editor(path) or by_time

    def keep_removers(self, paths: Iterable[str]) -> None:
        """Settle who removed these files, since the time of their folder will move on."""
        for path in paths:
            is_gone = not os.path.lexists(os.path.join(self._root, path))
            if is_gone and not self.remover(path) and (author := self.author(path)):
                note(self._checkout, author, REMOVE, [path])
