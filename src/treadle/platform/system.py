"""Clocks, processes, file locks and shell quoting on Linux, macOS and Windows."""

from __future__ import annotations

import _thread
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

HAS_PROCFS = sys.platform == "linux"
IS_WINDOWS = sys.platform == "win32"
CASE_INSENSITIVE_PATHS = sys.platform in ("darwin", "win32")


_SKEW_TOLERANCE_MS = 250
_MACHINE_FILES = ("/etc/machine-id", "/etc/hostname")
"""Files that identify the machine. Clones of a disk image may differ only in the second."""
_MACHINE_DIGITS = 16
_skew = 0


def now() -> int:
    """Return milliseconds since 1970, by the database server's clock once that is known."""
    return time.time_ns() // 1_000_000 + _skew


def follow_clock(server_time: int, requested_at: int) -> None:
    """Adjust `now` to a server's clock, so that machines that share a store agree.

    `server_time` was read at some point since `requested_at`.
    """
    global _skew
    received_at = now()
    if not requested_at - _SKEW_TOLERANCE_MS <= server_time <= received_at + _SKEW_TOLERANCE_MS:
        _skew += server_time - (requested_at + received_at) // 2


def awake_time() -> int:
    """Return milliseconds on a clock that stops while the machine sleeps.

    Values are comparable only within one boot.
    """
    if sys.platform == "win32":
        import ctypes

        ticks = ctypes.c_ulonglong()
        ctypes.windll.kernel32.QueryUnbiasedInterruptTime(ctypes.byref(ticks))
        return ticks.value // 10_000
    return time.monotonic_ns() // 1_000_000


@cache
def boot_id() -> str:
    """Return an identifier of this boot of this machine."""
    if HAS_PROCFS:
        return _read_proc("sys/kernel/random/boot_id").strip()
    import psutil

    return f"{_pid_scope()}@{round(psutil.boot_time() / 60)}"


def _read(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def _read_proc(name: str) -> str:
    return _read(f"/proc/{name}")


def _hardware_id() -> str:
    """Return a Mac's UUID, or an empty string on other systems."""
    if sys.platform == "darwin":
        import ctypes

        uuid, timeout = ctypes.create_string_buffer(16), (ctypes.c_long * 2)(1, 0)
        gethostuuid = getattr(ctypes.CDLL(None), "gethostuuid", None)
        if gethostuuid and gethostuuid(uuid, timeout) == 0:
            return uuid.raw.hex()
    return ""


def _host_name() -> str:
    if sys.platform == "win32":
        return os.environ.get("COMPUTERNAME", "")
    return os.uname().nodename


def _pid_namespace_suffix(separator: str) -> str:
    try:
        return f"{separator}{os.stat('/proc/self/ns/pid').st_ino}"
    except OSError:
        return ""


@cache
def _pid_scope() -> str:
    """Return an identifier of this machine and pid namespace, in which pids are unique.

    A sandbox or container has its own namespace. The host name can change with the network, and
    machines can share a home folder, so this relies on neither.
    """
    if sys.platform == "win32":
        return _host_name()
    machine = _hardware_id() or "".join(map(_read, _MACHINE_FILES)).strip() or _host_name()
    # Hashed, as the machine id is to be kept private. hashlib would cost a hook milliseconds.
    digest = int.from_bytes(machine.encode(errors="replace")) % (2**64 - 59)
    return f"{digest:0{_MACHINE_DIGITS}x}{_pid_namespace_suffix(':')}"


class Process:
    """A running process. Its `identity` includes its start time, since pids are reused."""

    def __init__(self, pid: int, parent_pid: int, name: str, started: str) -> None:
        self.pid = pid
        self.parent_pid = parent_pid
        self.name = name.lower().removesuffix(".exe")
        self.identity = f"{_pid_scope()}|{pid}|{started}"

    def arguments(self) -> list[str]:
        """Return its command line, or an empty list if that cannot be read."""
        if HAS_PROCFS:
            return _read_proc(f"{self.pid}/cmdline").split("\0")[:-1]
        import psutil

        try:
            return psutil.Process(self.pid).cmdline()
        except psutil.Error:
            return []


def find_process(pid: int) -> Process | None:
    """Return the process with this id, or None if it has ended."""
    if HAS_PROCFS:
        head, _, tail = _read_proc(f"{pid}/stat").rpartition(")")
        fields = tail.split()
        if not fields or fields[0] in "ZX":
            return None
        return Process(pid, int(fields[1]), head.partition("(")[2], f"{boot_id()}+{fields[19]}")
    import psutil

    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        return Process(pid, process.ppid(), process.name(), f"{process.create_time():.0f}")
    except (psutil.Error, OverflowError):
        return None


def ancestors() -> Iterator[Process]:
    """Yield this process's parent, then its parent, and so on."""
    seen = {0}
    pid = os.getppid()
    while pid not in seen and (process := find_process(pid)):
        yield process
        seen.add(pid)
        pid = process.parent_pid


def _is_hidden(pid: int) -> bool:
    """Return whether a process exists that we may not inspect, such as another user's."""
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


def pid_scope_of(identity: str) -> str:
    """Return the part of an identity that is shared by processes that can see each other."""
    return identity.rsplit("|", 2)[0]


def is_local_process(identity: str) -> bool:
    """Return whether a recorded process belongs to this machine and this pid namespace."""
    scope, own_scope = pid_scope_of(identity), _pid_scope()
    legacy_scope = _host_name() + _pid_namespace_suffix("/")  # as older releases recorded it
    if scope in (own_scope, legacy_scope):
        return True
    # The machine may have been renamed since it started.
    is_this_boot = HAS_PROCFS and boot_id() != "" and f"|{boot_id()}+" in identity
    return is_this_boot and (
        scope[_MACHINE_DIGITS:] == own_scope[_MACHINE_DIGITS:]
        or scope.endswith(_pid_namespace_suffix("/"))
    )


def normalize_identity(identity: str) -> str:
    """Convert a recorded identity to the form that `Process` gives now, for comparison."""
    if not is_local_process(identity):
        return identity
    return _pid_scope() + identity.removeprefix(pid_scope_of(identity))


def is_running(identity: str) -> bool | None:
    """Return whether a recorded process still runs; None if that cannot be seen from here."""
    _, pid, _ = identity.rsplit("|", 2)
    if not is_local_process(identity) or find_process(os.getpid()) is None:
        return None
    if process := find_process(int(pid)):
        return process.identity == normalize_identity(identity)
    return None if _is_hidden(int(pid)) else False


def lock_file(path: str, timeout: float) -> int:
    """Lock a file and return its descriptor. Closing it, or exiting, releases the lock."""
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
    """Hold the lock on a file for the duration of the block."""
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
        if timeout == 0:
            return False
        # flock has no timeout and polling is unfair, so a thread waits on a duplicate. If we have
        # timed out by the time it has the lock, closing that last descriptor releases it.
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


def fsync_folder(path: str) -> None:
    """Flush a directory's entries to disk. Does nothing on Windows, which cannot."""
    if sys.platform != "win32":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def at_deadline(seconds: float, on_timeout: Callable[[], object]) -> None:
    """Call `on_timeout` after `seconds`, whatever the process is doing.

    It may be called twice, since both a thread and a signal are used: a thread cannot interrupt a
    runaway regular expression, nor a signal a wait inside SQLite.
    """

    def watch() -> None:
        time.sleep(seconds)
        on_timeout()

    _thread.start_new_thread(watch, ())
    if sys.platform != "win32":
        import _signal  # type: ignore[import-not-found]  # `signal` builds enums on import

        _signal.signal(_signal.SIGALRM, lambda *_: on_timeout())
        _signal.setitimer(_signal.ITIMER_REAL, seconds)


def termination_signals() -> list[int]:
    """Return the signals that ask a program to exit. Windows has no SIGHUP."""
    import signal

    return [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


def shell_command(arguments: list[str]) -> str:
    """Quote arguments as one command line for the system's shell."""
    if IS_WINDOWS:
        import subprocess

        # Forward slashes suit both cmd and the Git Bash that some hosts use.
        words = (subprocess.list2cmdline([argument.replace("\\", "/")]) for argument in arguments)
        return " ".join(f'"{w}"' if '"' not in w and {*w} & {*"&|<>^()';,"} else w for w in words)
    import shlex

    return shlex.join(arguments)


def powershell_or_bash_command(arguments: list[str]) -> str:
    """Quote arguments as one command line that PowerShell and bash read alike.

    Each argument is an absolute path or a plain word. PowerShell takes a word that starts with a
    quote for a string, so paths are quoted in parts.
    """
    import re

    def quote(part: re.Match[str]) -> str:
        if re.fullmatch(r"[A-Za-z0-9_.:-]+", part[0]):
            return part[0]
        return f"'{part[0]}'" if part[1] else f'"{part[0]}"'

    expanding = '$`"\u201c\u201d\u201e'  # PowerShell also takes typographic quotes for quotes
    parts = re.compile(f"([{expanding}]+)|[^/{expanding}]+")
    return " ".join(parts.sub(quote, argument.replace("\\", "/")) for argument in arguments)
