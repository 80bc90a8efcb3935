"""All that differs between Linux, macOS and Windows: clocks, processes, locks and quoting."""

from __future__ import annotations

import _thread
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

HAS_PROCFS = sys.platform == "linux"
CASE_BLIND_PATHS = sys.platform in ("darwin", "win32")


_NOTICEABLE_SKEW = 250
_skew = 0


def now() -> int:
    """Milliseconds since 1970: by the database's clock, once a server has shown it."""
    return time.time_ns() // 1_000_000 + _skew


def follow_clock(theirs: int, asked_at: int) -> None:
    """`theirs` was read some time since `asked_at`. Machines that share a store share its time."""
    global _skew
    answered_at = now()
    if not asked_at - _NOTICEABLE_SKEW <= theirs <= answered_at + _NOTICEABLE_SKEW:
        _skew += theirs - (asked_at + answered_at) // 2


def awake() -> int:
    """Milliseconds on a clock that stops while the machine sleeps. Comparable within one boot."""
    if sys.platform == "win32":
        import ctypes

        ticks = ctypes.c_ulonglong()
        ctypes.windll.kernel32.QueryUnbiasedInterruptTime(ctypes.byref(ticks))
        return ticks.value // 10_000
    return time.monotonic_ns() // 1_000_000


@cache
def boot() -> str:
    """Names this start of this machine."""
    if HAS_PROCFS:
        return _read_proc("sys/kernel/random/boot_id").strip()
    import psutil

    return f"{_process_space()}@{round(psutil.boot_time() / 60)}"


def _read_proc(name: str) -> str:
    try:
        with open(f"/proc/{name}", "rb", buffering=0) as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""


@cache
def _process_space() -> str:
    """Where a process id means what it means here; a sandbox or container has its own."""
    if sys.platform == "win32":
        return os.environ.get("COMPUTERNAME", "")
    try:
        return f"{os.uname().nodename}/{os.stat('/proc/self/ns/pid').st_ino}"
    except OSError:
        return os.uname().nodename


class Process:
    """A running process. Its `token` holds its start time, so a reused id cannot pass for it."""

    def __init__(self, pid: int, parent: int, name: str, started: str) -> None:
        self.pid = pid
        self.parent = parent
        self.name = name.lower().removesuffix(".exe")
        self.token = f"{_process_space()}|{pid}|{started}"

    def arguments(self) -> list[str]:
        if HAS_PROCFS:
            return _read_proc(f"{self.pid}/cmdline").split("\0")[:-1]
        import psutil

        try:
            return psutil.Process(self.pid).cmdline()
        except psutil.Error:
            return []


def process(pid: int) -> Process | None:
    """The process with this id, unless it has ended."""
    if HAS_PROCFS:
        head, _, tail = _read_proc(f"{pid}/stat").rpartition(")")
        fields = tail.split()
        if not fields or fields[0] in "ZX":
            return None
        return Process(pid, int(fields[1]), head.partition("(")[2], f"{boot()}+{fields[19]}")
    import psutil

    try:
        found = psutil.Process(pid)
        if found.status() == psutil.STATUS_ZOMBIE:
            return None
        return Process(pid, found.ppid(), found.name(), f"{found.create_time():.0f}")
    except (psutil.Error, OverflowError):
        return None


def ancestors() -> Iterator[Process]:
    """This process's parent, its parent, and so on."""
    seen = {0}
    pid = os.getppid()
    while pid not in seen and (found := process(pid)):
        yield found
        seen.add(pid)
        pid = found.parent


def _is_hidden(pid: int) -> bool:
    """Whether a process exists that we may not look at, such as another user's."""
    if HAS_PROCFS:
        try:
            os.kill(pid, 0)
        except (OSError, OverflowError) as error:
            return isinstance(error, PermissionError)
        return False
    import psutil

    try:
        psutil.Process(pid).status()
    except (psutil.Error, OverflowError) as error:
        return isinstance(error, psutil.AccessDenied)
    return False


def space_of(token: str) -> str:
    """The same for all the processes that can see each other."""
    return token.rsplit("|", 2)[0]


def is_here(token: str) -> bool:
    """Whether a recorded process was one of this machine's, and in our sight."""
    return space_of(token) == _process_space()


def is_running(token: str) -> bool | None:
    """Whether a recorded process still runs; None where that cannot be seen from here."""
    _, pid, _ = token.rsplit("|", 2)
    if not is_here(token) or process(os.getpid()) is None:
        return None
    if found := process(int(pid)):
        return found.token == token
    return None if _is_hidden(int(pid)) else False


def lock_file(path: str, timeout: float) -> int:
    """Lock a file and return its descriptor; closing it, or dying, gives the lock up."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if not _lock(descriptor, max(timeout, 0)):
            raise TimeoutError(path)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


@contextmanager
def locked(path: str, timeout: float) -> Iterator[None]:
    descriptor = lock_file(path, timeout)
    try:
        yield
    finally:
        os.close(descriptor)


if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int, timeout: float) -> bool:
        deadline = time.monotonic() + timeout
        while True:
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
                return True
            except PermissionError:
                if time.monotonic() >= deadline:
                    return False
                time.sleep(0.002)

else:
    import fcntl

    def _try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _lock(descriptor: int, timeout: float) -> bool:
        if _try_lock(descriptor):
            return True
        # flock has no timeout and polling is unfair, so a thread waits on a duplicate. If we have
        # given up by the time it wins, closing that last descriptor passes the lock on.
        duplicate = os.dup(descriptor)
        done = _thread.allocate_lock()
        done.acquire()

        def wait() -> None:
            try:
                fcntl.flock(duplicate, fcntl.LOCK_EX)
            finally:
                os.close(duplicate)
                done.release()

        _thread.start_new_thread(wait, ())
        return done.acquire(timeout=timeout) and _try_lock(descriptor)


def flush_folder(path: str) -> None:
    """Put a folder's list of names on disk. Windows offers no way to."""
    if sys.platform != "win32":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def at_deadline(seconds: float, give_up: Callable[[], object]) -> None:
    """Call `give_up` after `seconds`, whatever the process is doing; it may be called twice.

    A thread cannot interrupt a runaway regular expression, nor a signal a wait inside SQLite.
    """

    def watch() -> None:
        time.sleep(seconds)
        give_up()

    _thread.start_new_thread(watch, ())
    if sys.platform != "win32":
        import _signal  # type: ignore[import-not-found]  # `signal` builds enums on import

        _signal.signal(_signal.SIGALRM, lambda *_: give_up())
        _signal.setitimer(_signal.ITIMER_REAL, seconds)


def ending_signals() -> list[int]:
    """Those by which a person or a terminal asks a program to end. Windows has no SIGHUP."""
    import signal

    return [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


def become(command: list[str], environment: dict[str, str]) -> None:
    """Give this process, and its terminal, over to a program. Windows can only wait for it."""
    if sys.platform == "win32":
        import subprocess

        os._exit(subprocess.call(command, env=environment))
    import signal

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would too
    os.execvpe(command[0], command, environment)


def shell_command(arguments: list[str]) -> str:
    """One line that a host's shell runs as these arguments."""
    if sys.platform == "win32":
        import subprocess

        # Forward slashes suit both cmd and the Git Bash that some hosts use.
        return subprocess.list2cmdline([argument.replace("\\", "/") for argument in arguments])
    import shlex

    return shlex.join(arguments)
