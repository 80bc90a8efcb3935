"""Run one command to its end under a guardian, and leave none of its processes behind."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from treadle import system
from treadle.processes.family import ProcessTree
from treadle.processes.launch import GuardedProcess
from treadle.processes.log import Log
from treadle.processes.output import LaunchLog, OutputStream
from treadle.processes.platforms import shell_arguments
from treadle.text import escape_controls

__all__ = ["ProcessResult", "run", "shell_arguments", "terminate_leftovers"]

FLOOD_BYTES = 256_000_000
FLOOD_LINES = 2_000_000
"""The limit on lines, which applies only where each costs a call of `on_line`."""
POLL_MS = 200

Cause = Literal["exit", "timeout", "flood", "stopped", "not_started"]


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
        transcript: LaunchLog,
        should_stop: Callable[[], bool],
        on_line: Callable[[str], str | None] | None,
    ) -> None:
        self._launch = launch
        self._should_stop = should_stop
        self._on_line = on_line
        self._streams = {
            launch.stdout: OutputStream(transcript, self._take_line if on_line else None),
            launch.stderr: OutputStream(transcript),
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
        transcript = LaunchLog(log)
        supervisor = _Supervisor(launch, transcript, should_stop, on_line)
        supervisor.follow()
    tail = transcript.finish()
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
