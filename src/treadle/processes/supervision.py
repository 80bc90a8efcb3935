"""Run one command to its end under a guardian, and leave none of its processes behind."""

import marshal
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from treadle.platform import system
from treadle.processes import os_support, process_tree
from treadle.processes.log import LaunchLog, Log, OutputStream
from treadle.processes.os_support import to_native
from treadle.processes.process_tree import ProcessTree
from treadle.util.text import escape_controls

_CHUNK_BYTES = 65_536
_SHUTDOWN_MS = process_tree.GRACE_MS + 1_000
FLOOD_BYTES = 256_000_000
FLOOD_LINES = 2_000_000
"""The limit on output lines. It applies only if `on_line` is called for each."""
POLL_MS = 200
Cause = Literal["exit", "timeout", "flood", "stopped", "not_started"]


class GuardedProcess:
    """A command under its guardian, from the caller's side.

    Once `close` returns, none of its processes is left.
    """

    def __init__(
        self,
        command: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        stdin: str,
        timeout: float,
        record: str,
        should_stop: Callable[[], bool],
        prefix: Sequence[str] = (),
    ) -> None:
        if not command:
            raise ValueError("the command is empty")
        cwd = os.path.abspath(cwd)
        self._record = os.path.abspath(record)
        self._mark = process_tree.new_mark()
        program = os_support.find_program(command[0], cwd, env)
        request = marshal.dumps(
            (
                os.getpid(),
                to_native(self._record),
                self._mark,
                timeout,
                to_native(prefix[0] if prefix else program),
                [to_native(argument) for argument in (*prefix, *command)],
                to_native(cwd),
                {to_native(name): to_native(value) for name, value in env.items()},
                stdin.encode(errors="replace"),
            )
        )
        self._report = b""
        self._overdue_at = system.awake_time() + timeout * 1000 + _SHUTDOWN_MS
        self._report_pipe, writer = os.pipe()
        try:
            self._guardian = os_support.start_guardian(writer)
        except BaseException:
            os.close(self._report_pipe)
            raise
        finally:
            os.close(writer)
        assert self._guardian.stdin
        assert self._guardian.stdout
        assert self._guardian.stderr
        self._control_pipe = self._guardian.stdin
        self._outputs = (self._guardian.stdout, self._guardian.stderr)
        self.stdout, self.stderr = (output.fileno() for output in self._outputs)
        self._open = {self._report_pipe, self.stdout, self.stderr}
        try:
            self._send_request(request, should_stop)
        except BaseException:
            self.close()
            raise

    def _send_request(self, request: bytes, should_stop: Callable[[], bool]) -> None:
        # The guardian starts nothing before the request, so nothing can run unrecorded.
        process_tree.set_mark(self._guardian.pid, self._mark)
        os.makedirs(os.path.dirname(self._record), mode=0o700, exist_ok=True)
        process_tree.add_to_record(
            self._record, self._mark, filter(None, [system.find_process(self._guardian.pid)])
        )
        # Whoever takes over after this check finds the launch in the record, and ends it.
        if should_stop():
            self._report = b"stopped\n"
            self.stop()
            return
        unsent = memoryview(request)
        while unsent:
            unsent = unsent[self._control_pipe.write(unsent) :]

    @property
    def has_ended(self) -> bool:
        return self._report_pipe not in self._open

    @property
    def outcome(self) -> tuple[str, str]:
        """The guardian's cause and detail, both empty if it died before reporting."""
        cause, _, detail = self._report.decode(errors="replace").split("\n")[0].partition(" ")
        return cause, detail

    def read(self, seconds: float) -> Iterator[tuple[int, bytes]]:
        """Yield the next bytes of `stdout` and `stderr`, waiting at most this long for any."""
        for pipe in os_support.wait_readable(self._open, seconds):
            if not (data := os.read(pipe, _CHUNK_BYTES)):
                self._open.remove(pipe)
                if pipe == self._report_pipe and not self._report:
                    self._terminate_tree()
            elif pipe == self._report_pipe:
                self._report += data
            else:
                yield pipe, data
        if not self.has_ended and not self._report and system.awake_time() > self._overdue_at:
            self._terminate_tree()  # the guardian is suspended or stuck
            self._guardian.kill()

    def stop(self) -> None:
        """Ask the guardian to end the command."""
        self._control_pipe.close()
        self._overdue_at = min(self._overdue_at, system.awake_time() + _SHUTDOWN_MS)

    def close(self) -> None:
        try:
            self.stop()
            while not self.has_ended:
                list(self.read(0.2))  # a full pipe would keep the processes from exiting cleanly
            self._guardian.wait()
        finally:
            os.close(self._report_pipe)
            for output in self._outputs:
                output.close()

    def _terminate_tree(self) -> None:
        # Match only this launch's mark: a successor may be using the same record by now.
        tree = ProcessTree()
        tree.marks.add(self._mark)
        tree.load_record(self._record, only=self._mark)
        tree.terminate()


@dataclass(frozen=True)
class ProcessResult:
    """How a command ended.

    `status` is given only for "exit", and is negative for a signal. `tail` is the end of the
    output, masked, or for "not_started" the reason. "stopped" also covers an end from outside:
    by `terminate_leftovers`, or because the guardian was killed.
    """

    cause: Cause
    status: int | None
    tail: str
    seconds: float


class _Supervisor:
    """The reader of a command's output, which stops it on request or on a flood."""

    def __init__(
        self,
        launch: GuardedProcess,
        launch_log: LaunchLog,
        should_stop: Callable[[], bool],
        on_line: Callable[[str], str | None] | None,
    ) -> None:
        self._launch = launch
        self._should_stop = should_stop
        self._on_line = on_line
        self._streams = {
            launch.stdout: OutputStream(launch_log, self._take_line if on_line else None),
            launch.stderr: OutputStream(launch_log),
        }
        self._poll_at: float = system.awake_time() + POLL_MS
        self._bytes = self._lines = 0
        self.is_flooded = False

    def follow(self) -> None:
        while not self._launch.has_ended:
            self._read(min(max(self._poll_at - system.awake_time(), 0), POLL_MS) / 1000)
            self._poll()
        # Only what is there already: another process that got the pipes may never close them.
        while self._read(0) and not self.is_flooded:
            self._poll()
        for stream in self._streams.values():
            stream.close(is_cut=self.is_flooded)

    def _read(self, seconds: float) -> bool:
        before = self._bytes
        for pipe, data in self._launch.read(seconds):
            self._bytes += len(data)
            if not self.is_flooded:
                self._streams[pipe].feed(data)
                if self._bytes > FLOOD_BYTES or self._lines > FLOOD_LINES:
                    self.is_flooded = True
                    self._launch.stop()
        return self._bytes > before

    def _take_line(self, line: str) -> str | None:
        assert self._on_line
        self._lines += 1
        self._poll()  # one read may hold thousands of lines
        return self._on_line(line)

    def _poll(self) -> None:
        if system.awake_time() >= self._poll_at:
            self._poll_at = system.awake_time() + POLL_MS
            if self._should_stop():
                self._poll_at = float("inf")
                self._launch.stop()


def run(
    command: Sequence[str],
    *,
    cwd: str,
    env: Mapping[str, str],
    stdin: str = "",
    timeout: float,
    log: Log,
    record: str,
    should_stop: Callable[[], bool] = lambda: False,
    on_line: Callable[[str], str | None] | None = None,
    prefix: Sequence[str] = (),
) -> ProcessResult:
    """Run a command with exactly `env`, for at most `timeout` seconds of the machine being awake.

    Each line of stdout goes to `on_line`, unmasked, and what that returns is logged in its place.
    Both callbacks run in this thread. `record` is for `terminate_leftovers`; launches may share
    one, and it is never removed here. `prefix` is a program that starts the command, by its path.
    """
    began = system.awake_time()

    def build_result(cause: Cause, tail: str, status: int | None = None) -> ProcessResult:
        return ProcessResult(cause, status, tail, (system.awake_time() - began) / 1000)

    def not_started(reason: object) -> ProcessResult:
        line = escape_controls(
            log.mask(f"Cannot start {command[0] if command else 'it'}: {reason}.")
        )
        log.write_masked(line)
        return build_result("not_started", line)

    try:
        launch = GuardedProcess(command, cwd, env, stdin, timeout, record, should_stop, prefix)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        return not_started(f"{error.strerror}{where}")
    except ValueError as error:
        return not_started(error)
    with closing(launch):
        launch_log = LaunchLog(log)
        supervisor = _Supervisor(launch, launch_log, should_stop, on_line)
        supervisor.follow()
    tail = launch_log.finish()
    cause, detail = launch.outcome
    if supervisor.is_flooded:
        return build_result("flood", tail)
    if cause == "exit":
        return build_result("exit", tail, int(detail))
    if cause == "not_started":
        return not_started(detail)
    if not cause:
        log.write("[treadle: the process that guarded this command died, so it was ended]")
    is_late = not cause and system.awake_time() - began >= timeout * 1000
    return build_result("timeout" if cause == "timeout" or is_late else "stopped", tail)


def terminate_leftovers(record: str, unless: Callable[[], bool] = lambda: False) -> None:
    """End whatever the launches in this record left running, and wait until it is gone.

    `unless` is called once the record is read, so that a caller can spare its successor's launches.
    """
    tree = ProcessTree()
    tree.load_record(record)
    if tree.marks and not unless():
        tree.terminate()
