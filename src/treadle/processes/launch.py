"""The caller's side of one guardian."""

import marshal
import os
from collections.abc import Callable, Iterator, Mapping, Sequence

from treadle import system
from treadle.processes import family, platforms
from treadle.processes.platforms import native

_CHUNK_BYTES = 65_536
_ENDING_MS = family.GRACE_MS + 1_000


class Launch:
    """A command under its guardian. Once `close` returns, none of its processes is left."""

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
        self._mark = family.new_mark()
        program = platforms.find_program(command[0], cwd, env)
        request = marshal.dumps(
            (
                os.getpid(),
                native(self._record),
                self._mark,
                timeout,
                native(prefix[0] if prefix else program),
                [native(argument) for argument in (*prefix, *command)],
                native(cwd),
                {native(name): native(value) for name, value in env.items()},
                stdin.encode(errors="replace"),
            )
        )
        self._report = b""
        self._overdue_at = system.awake() + timeout * 1000 + _ENDING_MS
        self._report_pipe, writer = os.pipe()
        try:
            self._guardian = platforms.start_guardian(writer)
        except BaseException:
            os.close(self._report_pipe)
            raise
        finally:
            os.close(writer)
        assert self._guardian.stdin
        assert self._guardian.stdout
        assert self._guardian.stderr
        self._lifeline = self._guardian.stdin
        self._outputs = (self._guardian.stdout, self._guardian.stderr)
        self.stdout, self.stderr = (output.fileno() for output in self._outputs)
        self._open = {self._report_pipe, self.stdout, self.stderr}
        try:
            self._begin(request, should_stop)
        except BaseException:
            self.close()
            raise

    def _begin(self, request: bytes, should_stop: Callable[[], bool]) -> None:
        # The guardian starts nothing before the request, so nothing can run unrecorded.
        family.set_mark(self._guardian.pid, self._mark)
        os.makedirs(os.path.dirname(self._record), mode=0o700, exist_ok=True)
        family.note(self._record, self._mark, filter(None, [system.process(self._guardian.pid)]))
        # Whoever takes over after this question finds the launch in the record, and ends it.
        if should_stop():
            self._report = b"stopped\n"
            self.stop()
            return
        unsent = memoryview(request)
        while unsent:
            unsent = unsent[self._lifeline.write(unsent) :]

    @property
    def is_over(self) -> bool:
        return self._report_pipe not in self._open

    @property
    def outcome(self) -> tuple[str, str]:
        """The guardian's cause and detail, which are empty if it did not live to give them."""
        cause, _, detail = self._report.decode(errors="replace").split("\n")[0].partition(" ")
        return cause, detail

    def read(self, seconds: float) -> Iterator[tuple[int, bytes]]:
        """The next bytes of `stdout` and `stderr`, waiting this long at most for any."""
        for pipe in platforms.readable(self._open, seconds):
            if not (data := os.read(pipe, _CHUNK_BYTES)):
                self._open.remove(pipe)
                if pipe == self._report_pipe and not self._report:
                    self._end_family()
            elif pipe == self._report_pipe:
                self._report += data
            else:
                yield pipe, data
        if not self.is_over and not self._report and system.awake() > self._overdue_at:
            self._end_family()  # the guardian is suspended or stuck
            self._guardian.kill()

    def stop(self) -> None:
        self._lifeline.close()
        self._overdue_at = min(self._overdue_at, system.awake() + _ENDING_MS)

    def close(self) -> None:
        try:
            self.stop()
            while not self.is_over:
                list(self.read(0.2))  # a full pipe would keep them from ending in good order
            self._guardian.wait()
        finally:
            os.close(self._report_pipe)
            for output in self._outputs:
                output.close()

    def _end_family(self) -> None:
        # By our own mark alone: a successor may be using the same record by now.
        own = family.Family()
        own.marks.add(self._mark)
        own.read(self._record, only=self._mark)
        own.end()
