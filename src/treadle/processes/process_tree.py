"""Find and end all the processes of a launch, even those that have detached.

Each launch has a random *mark*. Its record is a file of lines `MARK IDENTITY`, each naming one of
its processes. Lines are only ever added, so launches that share a record cannot hide each other.
"""

import os
import signal
import sys
import time
from collections.abc import Iterable
from contextlib import suppress

from treadle.platform import system
from treadle.util import files
from treadle.util.backoff import Backoff

GRACE_MS = 2_000
KILL_TIMEOUT_MS = 5_000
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
        """Do nothing: only Linux can carry a mark on a process."""

    def _mark_of(pid: int) -> int | None:
        return None


if sys.platform == "win32":

    def _session_of(pid: int) -> int | None:
        return None

    def _parent_of(process: system.Process) -> int | None:
        """Return None: Windows keeps a dead parent's id, which may be reused. Jobs cover this."""
        return None

    def _signal(pid: int, *, kill: bool) -> None:
        os.kill(pid, signal.SIGTERM)

else:

    def _session_of(pid: int) -> int | None:
        with suppress(OSError):
            return os.getsid(pid) or None
        return None

    def _parent_of(process: system.Process) -> int | None:
        return process.parent_pid

    def _signal(pid: int, *, kill: bool) -> None:
        os.kill(pid, signal.SIGKILL if kill else signal.SIGTERM)
        os.kill(pid, signal.SIGCONT)  # a suspended process cannot act on SIGTERM


def new_mark() -> int:
    """Return a random mark, too large to equal an ordinary resource limit."""
    return 1 << 62 | int.from_bytes(os.urandom(7))


def add_to_record(record: str, mark: int, processes: Iterable[system.Process]) -> None:
    """Append these processes of a launch to its record."""
    with open(record, "ab", opener=files.private_opener) as file:
        file.write("".join(f"{mark} {process.identity}\n" for process in processes).encode())


class ProcessTree:
    """The processes that are recorded or marked, their descendants, and their sessions."""

    def __init__(self) -> None:
        self.marks: set[int] = set()
        self.identities: set[str] = set()

    def load_record(self, record: str, only: int | None = None) -> None:
        """Add the launches in a record, or `only` the one with this mark."""
        with suppress(FileNotFoundError, NotADirectoryError), open(record, "rb") as file:
            for line in file:
                mark, _, identity = line.decode(errors="replace").rstrip("\n").partition(" ")
                # A mark that a crash cut short could equal an ordinary limit.
                if len(mark) == 19 and mark.isdecimal() and only in (None, int(mark)):
                    self.marks.add(int(mark))
                    self.identities.add(system.normalize_identity(identity))

    def members(self, session: int | None = None) -> list[system.Process]:
        """Return the live members other than this process, roots first.

        A session's id may have been reused, so it counts only through a live member, or if the
        caller passes it as `session`.
        """
        others = {
            process: _session_of(pid) for pid in _pids() if (process := system.find_process(pid))
        }
        matched = [
            p for p in others if p.identity in self.identities or _mark_of(p.pid) in self.marks
        ]
        members: list[system.Process] = []
        parents: set[int] = set()
        sessions = {session}
        while True:
            members += matched
            parents.update(process.pid for process in matched)
            sessions.update(others.pop(process) for process in matched)
            sessions.discard(None)
            matched = [p for p in others if _parent_of(p) in parents or others[p] in sessions]
            if not matched:
                break
        self.identities.update(process.identity for process in members)
        members.sort(key=lambda process: process.parent_pid in parents)
        return [process for process in members if process.pid != os.getpid()]

    def terminate(self, session: int | None = None, grace: int = GRACE_MS) -> None:
        """Ask all to exit, kill any that outlast the grace period, and wait until they are gone."""
        members = self.members(session)
        _signal_all(members, kill=False)
        kill_at = system.awake_time() + grace
        delays = iter(Backoff(0.001, 0.05))
        while members and system.awake_time() < kill_at + KILL_TIMEOUT_MS:
            time.sleep(next(delays))
            # A scan misses a process whose parent forks it and exits meanwhile, so scan twice.
            members = self.members(session) or self.members(session)
            if system.awake_time() >= kill_at:
                _signal_all(members, kill=True)


def _signal_all(processes: list[system.Process], *, kill: bool) -> None:
    for process in processes:
        if system.is_running(process.identity):
            with suppress(OSError):
                _signal(process.pid, kill=kill)
