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
IS_WINDOWS = sys.platform == "win32"
CASE_BLIND_PATHS = sys.platform in ("darwin", "win32")


_NOTICEABLE_SKEW = 250
_MACHINE_FILES = ("/etc/machine-id", "/etc/hostname")
"""Copies of one disk image may share the first, and are then told apart by the second."""
_MACHINE_DIGITS = 16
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


def _read(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def _read_proc(name: str) -> str:
    return _read(f"/proc/{name}")


def _hardware_id() -> str:
    """A Mac's UUID. Empty on other systems."""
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


def _namespace(separator: str) -> str:
    try:
        return f"{separator}{os.stat('/proc/self/ns/pid').st_ino}"
    except OSError:
        return ""


@cache
def _process_space() -> str:
    """Where a process id means what it means here; a sandbox or container has its own.

    The host name can change with the network, and machines can share a home folder, so this rests
    on neither.
    """
    if sys.platform == "win32":
        return _host_name()
    machine = _hardware_id() or "".join(map(_read, _MACHINE_FILES)).strip() or _host_name()
    # Hashed, as the machine id is to be kept private. hashlib would cost a hook milliseconds.
    digest = int.from_bytes(machine.encode(errors="replace")) % (2**64 - 59)
    return f"{digest:0{_MACHINE_DIGITS}x}{_namespace(':')}"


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
    space, own = space_of(token), _process_space()
    if space in (own, _host_name() + _namespace("/")):  # the second is how older records spell it
        return True
    # The machine may have been renamed since it started.
    is_this_boot = HAS_PROCFS and boot() != "" and f"|{boot()}+" in token
    return is_this_boot and (
        space[_MACHINE_DIGITS:] == own[_MACHINE_DIGITS:] or space.endswith(_namespace("/"))
    )


def as_now(token: str) -> str:
    """A recorded token as `Process` would spell it now, for comparing the two."""
    return _process_space() + token.removeprefix(space_of(token)) if is_here(token) else token


def is_running(token: str) -> bool | None:
    """Whether a recorded process still runs; None where that cannot be seen from here."""
    _, pid, _ = token.rsplit("|", 2)
    if not is_here(token) or process(os.getpid()) is None:
        return None
    if found := process(int(pid)):
        return found.token == as_now(token)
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
        if timeout == 0:
            return False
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


def shell_command(arguments: list[str]) -> str:
    """One line that the system's shell runs as these arguments."""
    if IS_WINDOWS:
        import subprocess

        # Forward slashes suit both cmd and the Git Bash that some hosts use.
        words = (subprocess.list2cmdline([each.replace("\\", "/")]) for each in arguments)
        return " ".join(f'"{w}"' if '"' not in w and {*w} & {*"&|<>^()';,"} else w for w in words)
    import shlex

    return shlex.join(arguments)


def powershell_or_bash_command(arguments: list[str]) -> str:
    """One line that means the same to both. Each argument is an absolute path or a plain word.

    PowerShell takes a word that starts with a quote for a string, so paths are quoted in parts.
    """
    import re

    def quote(part: re.Match[str]) -> str:
        if re.fullmatch(r"[A-Za-z0-9_.:-]+", part[0]):
            return part[0]
        return f"'{part[0]}'" if part[1] else f'"{part[0]}"'

    expanding = '$`"\u201c\u201d\u201e'  # PowerShell also takes typographic quotes for quotes
    parts = re.compile(f"([{expanding}]+)|[^/{expanding}]+")
    return " ".join(parts.sub(quote, each.replace("\\", "/")) for each in arguments)
