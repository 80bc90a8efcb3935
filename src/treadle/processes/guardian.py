"""The guardian on Linux and macOS: the process between a caller and its command.

It enforces the deadline and ends the command's processes, whatever happens to the caller. Its stdin
carries one request, and EOF means stop. It reports `CAUSE DETAIL` on the descriptor that its
argument names. Every launch waits for it to start, so it imports little.
"""

import _signal  # type: ignore[import-not-found]  # `signal` builds enums on import
import _thread
import marshal
import os
import select
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.processes.process_tree import ProcessTree

_TICK_SECONDS = 0.25
_PR_SET_CHILD_SUBREAPER = 36
_STOP_SIGNALS = (_signal.SIGTERM, _signal.SIGINT, _signal.SIGHUP)


def _adopt_orphans() -> bool:
    """Become the parent of any descendant that loses its own, where the system allows it."""
    if sys.platform != "linux":
        return False
    try:
        import ctypes
    except ImportError:
        return False
    arguments = map(ctypes.c_ulong, (1, 0, 0, 0))
    return bool(ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *arguments) == 0)


def _open_signal_pipe() -> int:
    """Return a pipe that delivers the number of each SIGCHLD and stop signal."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    _signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    for number in (_signal.SIGCHLD, *_STOP_SIGNALS):
        _signal.signal(number, lambda *_: None)
    _signal.pthread_sigmask(_signal.SIG_SETMASK, ())
    return reader


def _write_and_close(descriptor: int, data: bytes) -> None:
    try:
        with open(descriptor, "wb") as pipe:
            pipe.write(data)
    except OSError:
        pass  # the command need not read it


def _start(
    report: int,
    program: bytes,
    command: list[bytes],
    cwd: bytes,
    env: dict[bytes, bytes],
    data: bytes,
) -> int:
    """Fork and execute the command in a new session, and return its pid."""
    stdin, stdin_writer = os.pipe()
    if child := os.fork():
        os.close(stdin)
        _thread.start_new_thread(_write_and_close, (stdin_writer, data))
        return child
    try:
        for number in _signal.valid_signals() - {_signal.SIGKILL, _signal.SIGSTOP}:
            _signal.signal(number, _signal.SIG_DFL)
        os.setsid()
        os.dup2(stdin, 0)
        os.chdir(cwd)
        os.execve(program, command, env)
    except (OSError, ValueError) as error:
        os.write(report, f"not_started {getattr(error, 'strerror', error)}\n".encode())
    finally:
        os._exit(127)


class _Monitor:
    """The guardian's view of its command and that command's descendants."""

    def __init__(self, child: int, record: bytes, mark: int, adopts: bool) -> None:
        self._child = child
        self._record = os.fsdecode(record)
        self._mark = mark
        self._adopts = adopts
        self._tree: ProcessTree | None = None
        self._status: int | None = None

    def _reap(self) -> bool:
        """Collect the children that have ended. Returns whether any is left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._child and self._status is None:
                    self._status = os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            return False
        return True

    def _track(self) -> "ProcessTree":
        """Record new descendants, so that they can be found once their parents are gone."""
        from treadle.platform import system
        from treadle.processes import process_tree

        if self._tree is None:
            self._tree = process_tree.ProcessTree()
            self._tree.marks.add(self._mark)
            if guardian := system.find_process(os.getpid()):
                self._tree.identities.add(guardian.identity)
        known = set(self._tree.identities)
        if new := [p for p in self._tree.members(self._child) if p.identity not in known]:
            try:  # noqa: SIM105  # contextlib is slow to import
                process_tree.add_to_record(self._record, self._mark, new)
            except OSError:
                pass  # a full disk must not end the monitoring
        return self._tree

    def wait(self, signals: int, caller: int, timeout: float) -> str:
        """Wait until the command exits, times out or must stop, and return the report."""
        deadline = time.monotonic() + timeout  # like system.awake, it stops during sleep
        track_at = time.monotonic() + (_TICK_SECONDS if self._adopts else 0)
        while True:
            remaining = max(deadline - time.monotonic(), 0)
            ready, _, _ = select.select([0, signals], [], [], min(remaining, _TICK_SECONDS))
            self._reap()
            if signals in ready and set(os.read(signals, 4096)) & set(_STOP_SIGNALS):
                return "stopped"
            if self._status is not None:
                return f"exit {self._status}"
            # A fork of the caller may hold our stdin open after the caller's death.
            if 0 in ready or os.getppid() != caller:
                return "stopped"
            if not remaining:
                return "timeout"
            # If we adopt orphans, tracking once is enough. That also imports `process_tree`,
            # before an upgrade can remove it.
            if time.monotonic() >= track_at:
                self._track()
                track_at = float("inf") if self._adopts else time.monotonic() + _TICK_SECONDS

    def end_all(self) -> None:
        """End every process that the command has left."""
        if self._reap() or not self._adopts:
            self._track().terminate(self._child)
            if self._reap():
                self._track().terminate(self._child, grace=0)
                self._reap()


def main() -> None:
    report = int(sys.argv[1])
    os.set_inheritable(report, False)
    signals = _open_signal_pipe()
    adopts = _adopt_orphans()
    try:
        caller, record, mark, timeout, *launch = marshal.load(sys.stdin.buffer)
    except EOFError:
        return
    monitor = _Monitor(_start(report, *launch), record, mark, adopts)
    try:
        outcome = monitor.wait(signals, caller, timeout)
    finally:
        monitor.end_all()
    _write_and_close(report, f"{outcome}\n".encode())
    os._exit(0)
