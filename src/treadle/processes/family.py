"""Finding and ending all the processes of a launch, wherever they have gone.

Each launch has a random *mark*. Its record is a file of lines `MARK TOKEN`, each naming one of its
processes. Lines are only ever added, so launches that use one record cannot hide each other.
"""

import os
import signal
import sys
import time
from collections.abc import Iterable
from contextlib import suppress

from treadle import files, system
from treadle.backoff import Backoff

GRACE_MS = 2_000
PATIENCE_MS = 5_000
"""How long to wait for what SIGKILL does not end: another user's process, or one stuck on I/O."""

if sys.platform == "linux":
    import resource

    # Linux has ignored this limit since 2.4, yet every descendant inherits it. So it can carry
    # the mark through setsid, a double fork and a cleared environment.
    _RLIMIT_LOCKS = 10

    def set_mark(pid: int, mark: int) -> None:
        with suppress(OSError, ValueError):
            _, hard = resource.prlimit(pid, _RLIMIT_LOCKS)
            resource.prlimit(pid, _RLIMIT_LOCKS, (mark, hard))

    def _mark_of(pid: int) -> int | None:
        with suppress(OSError):
            return resource.prlimit(pid, _RLIMIT_LOCKS)[0]
        return None

    def _pids() -> list[int]:
        return [int(name) for name in os.listdir("/proc") if name.isdigit()]

else:
    from psutil import pids as _pids

    def set_mark(pid: int, mark: int) -> None:
        """Only Linux has somewhere to put it."""

    def _mark_of(pid: int) -> int | None:
        return None


if sys.platform == "win32":

    def _session_of(pid: int) -> int | None:
        return None

    def _parent_of(process: system.Process) -> int | None:
        """Windows goes on naming a dead parent, whose id may be reused. The job stands in."""
        return None

    def _signal(pid: int, *, kill: bool) -> None:
        os.kill(pid, signal.SIGTERM)

else:

    def _session_of(pid: int) -> int | None:
        with suppress(OSError):
            return os.getsid(pid) or None
        return None

    def _parent_of(process: system.Process) -> int | None:
        return process.parent

    def _signal(pid: int, *, kill: bool) -> None:
        os.kill(pid, signal.SIGKILL if kill else signal.SIGTERM)
        os.kill(pid, signal.SIGCONT)  # a suspended process cannot act on SIGTERM


def new_mark() -> int:
    return 1 << 62 | int.from_bytes(os.urandom(7))


def note(record: str, mark: int, processes: Iterable[system.Process]) -> None:
    with open(record, "ab", opener=files.privately) as file:
        file.write("".join(f"{mark} {process.token}\n" for process in processes).encode())


class Family:
    """The processes that are known or marked, their descendants, and all in their sessions."""

    def __init__(self) -> None:
        self.marks: set[int] = set()
        self.tokens: set[str] = set()

    def read(self, record: str, only: int | None = None) -> None:
        """Take in the launches of a record, or `only` the one with this mark."""
        with suppress(FileNotFoundError, NotADirectoryError), open(record, "rb") as file:
            for line in file:
                mark, _, token = line.decode(errors="replace").rstrip("\n").partition(" ")
                # A mark that a crash cut short could equal an ordinary limit.
                if len(mark) == 19 and mark.isdecimal() and only in (None, int(mark)):
                    self.marks.add(int(mark))
                    self.tokens.add(system.as_now(token))

    def members(self, session: int | None = None) -> list[system.Process]:
        """Those alive but for this process, with the ones that have no parent among them first.

        A session's id may have been reused, so it counts only through a live member, or if the
        caller vouches for it.
        """
        others = {process: _session_of(pid) for pid in _pids() if (process := system.process(pid))}
        found = [p for p in others if p.token in self.tokens or _mark_of(p.pid) in self.marks]
        members: list[system.Process] = []
        parents: set[int] = set()
        sessions = {session}
        while True:
            members += found
            parents.update(process.pid for process in found)
            sessions.update(others.pop(process) for process in found)
            sessions.discard(None)
            found = [p for p in others if _parent_of(p) in parents or others[p] in sessions]
            if not found:
                break
        self.tokens.update(process.token for process in members)
        members.sort(key=lambda process: process.parent in parents)
        return [process for process in members if process.pid != os.getpid()]

    def end(self, session: int | None = None, grace: int = GRACE_MS) -> None:
        """Ask all to end, kill any that outlast the grace, and wait until they are gone."""
        members = self.members(session)
        _signal_all(members, kill=False)
        kill_at = system.awake() + grace
        delays = iter(Backoff(0.001, 0.05))
        while members and system.awake() < kill_at + PATIENCE_MS:
            time.sleep(next(delays))
            # A look misses a process whose parent forks it and exits meanwhile, so look twice.
            members = self.members(session) or self.members(session)
            if system.awake() >= kill_at:
                _signal_all(members, kill=True)


def _signal_all(processes: list[system.Process], *, kill: bool) -> None:
    for process in processes:
        if system.is_running(process.token):
            with suppress(OSError):
                _signal(process.pid, kill=kill)
