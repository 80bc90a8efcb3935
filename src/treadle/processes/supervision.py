"""Running one command to its end, and leaving none of its processes behind."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from treadle import system
from treadle.processes.family import Family
from treadle.processes.launch import Launch
from treadle.processes.log import Log
from treadle.processes.output import Stream, Transcript
from treadle.processes.platforms import shell
from treadle.text import inert

__all__ = ["Ended", "end_leftovers", "run", "shell"]

FLOOD_BYTES = 256_000_000
FLOOD_LINES = 2_000_000
"""Counted only where each line costs a call of `on_line`."""
POLL_MS = 200

Cause = Literal["exit", "timeout", "flood", "stopped", "not_started"]


@dataclass(frozen=True)
class Ended:
    """How a command ended.

    `status` is given only for "exit", and is negative for a signal. `tail` is the end of the
    output, masked, or for "not_started" the reason. "stopped" also covers an end from outside:
    by `end_leftovers`, or because the guardian was killed.
    """

    cause: Cause
    status: int | None
    tail: str
    seconds: float


class _Supervisor:
    """Passes a launch's output on, and stops it when asked to or flooded."""

    def __init__(
        self,
        launch: Launch,
        transcript: Transcript,
        should_stop: Callable[[], bool],
        on_line: Callable[[str], str | None] | None,
    ) -> None:
        self._launch = launch
        self._should_stop = should_stop
        self._on_line = on_line
        self._streams = {
            launch.stdout: Stream(transcript, self._take_line if on_line else None),
            launch.stderr: Stream(transcript),
        }
        self._poll_at: float = system.awake() + POLL_MS
        self._bytes = self._lines = 0
        self.is_flooded = False

    def follow(self) -> None:
        while not self._launch.is_over:
            self._read(min(max(self._poll_at - system.awake(), 0), POLL_MS) / 1000)
            self._poll()
        # Only what is there already: a stranger that was handed the pipes may never close them.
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
        if system.awake() >= self._poll_at:
            self._poll_at = system.awake() + POLL_MS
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
) -> Ended:
    """Run a command with exactly `env`, for at most `timeout` seconds of the machine being awake.

    Each line of stdout goes to `on_line`, unmasked, and what that returns is logged in its place.
    Both callbacks run in this thread. `record` is a file for `end_leftovers`; launches may share
    one, and it is never removed here. `prefix` is a program that starts the command, by its path.
    """
    began = system.awake()

    def ended(cause: Cause, tail: str, status: int | None = None) -> Ended:
        return Ended(cause, status, tail, (system.awake() - began) / 1000)

    def not_started(reason: object) -> Ended:
        line = inert(log.mask(f"Cannot start {command[0] if command else 'it'}: {reason}."))
        log.write_masked(line)
        return ended("not_started", line)

    try:
        launch = Launch(command, cwd, env, stdin, timeout, record, should_stop, prefix)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        return not_started(f"{error.strerror}{where}")
    except ValueError as error:
        return not_started(error)
    with closing(launch):
        transcript = Transcript(log)
        supervisor = _Supervisor(launch, transcript, should_stop, on_line)
        supervisor.follow()
    tail = transcript.finish()
    cause, detail = launch.outcome
    if supervisor.is_flooded:
        return ended("flood", tail)
    if cause == "exit":
        return ended("exit", tail, int(detail))
    if cause == "not_started":
        return not_started(detail)
    if not cause:
        log.write("[treadle: the process that guarded this command died, so it was ended]")
    is_late = not cause and system.awake() - began >= timeout * 1000
    return ended("timeout" if cause == "timeout" or is_late else "stopped", tail)


def end_leftovers(record: str, unless: Callable[[], bool] = lambda: False) -> None:
    """End whatever the launches with this record left running, and wait until it is gone.

    `unless` is asked once the record is read, so a caller can spare its successor's launches.
    """
    family = Family()
    family.read(record)
    if family.marks and not unless():
        family.end()
