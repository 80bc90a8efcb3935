"""The caller's side of one guardian."""

import marshal
import os
from collections.abc import Callable, Iterator, Mapping, Sequence

from treadle import system
from treadle.processes import family, platforms
from treadle.processes.platforms import to_native

_CHUNK_BYTES = 65_536
_SHUTDOWN_MS = family.GRACE_MS + 1_000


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
        self._mark = family.new_mark()
        program = platforms.find_program(command[0], cwd, env)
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
            self._guardian = platforms.start_guardian(writer)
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
        family.set_mark(self._guardian.pid, self._mark)
        os.makedirs(os.path.dirname(self._record), mode=0o700, exist_ok=True)
        family.add_to_record(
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
        for pipe in platforms.wait_readable(self._open, seconds):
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
                list(self.read(0.2))  # a full pipe would keep them from ending in good order
            self._guardian.wait()
        finally:
            os.close(self._report_pipe)
            for output in self._outputs:
                output.close()

    def _terminate_tree(self) -> None:
        # By our own mark alone: a successor may be using the same record by now.
        own = family.ProcessTree()
        own.marks.add(self._mark)
        own.load_record(self._record, only=self._mark)
        own.terminate()
