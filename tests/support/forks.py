"""Python programs, forked from a process that has already imported Treadle and its libraries.

The MCP SDK and DBOS take a second to import, and most of a command's time goes on imports too. Each
program is still a process with its own environment and streams. Treadle cannot tell the difference,
provided that importing its modules reads nothing from the environment.
"""

import gc
import importlib
import json
import os
import runpy
import socket
import subprocess
import sys
import threading
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

_READ_AT_START = ("PYTHON", "LC_", "TZ")
_LANG = "C.UTF-8"
# A fork costs in proportion to its parent's size, so only these commands get the large libraries.
_LARGE_COMMANDS = {"mcp", "merge", "run", "serve", "work"}
_LARGE_MODULES = ("treadle.hub", "treadle.mcp", "treadle.runs.worker.pipeline")
_IMPORTED_BY_DBOS = ("sqlalchemy.dialects.sqlite", "sqlalchemy.dialects.postgresql.psycopg")


def can_fork(env):
    """Return whether a fork equals a cold start: Python reads some variables only at start-up."""
    return env.get("LANG") == _LANG and not any(name.startswith(_READ_AT_START) for name in env)


class Forks:
    """A pair of fork servers, one with the large libraries imported and one without."""

    def __init__(self):
        self._small, self._large = _Parent("small"), _Parent("large")

    def run(self, command, cwd, env, input, timeout):
        """Run a program as `subprocess.run` does, capturing its output."""
        with TemporaryFile() as stdin, TemporaryFile() as out, TemporaryFile() as err:
            os.pwrite(stdin.fileno(), input, 0)
            streams = [file.fileno() for file in (stdin, out, err)]
            with closing(self.start(command, cwd, env, streams)) as fork:
                status = fork.wait(timeout)
            out.seek(0)
            err.seek(0)
            return subprocess.CompletedProcess(command, status, out.read(), err.read())

    def start(self, command, cwd, env, streams):
        """Start a program with these three descriptors as its standard streams."""
        stdin, stdout, stderr = streams
        return Fork(self, command, cwd=cwd, env=env, stdin=stdin, stdout=stdout, stderr=stderr)

    def parent_for(self, command):
        return self._large if _LARGE_COMMANDS & set(command) else self._small

    def close(self):
        self._small.close()
        self._large.close()


class _Parent:
    """A fork server, which starts when the first program is requested."""

    def __init__(self, size):
        self._command = [sys.executable, "-P", __file__, size]
        self._socket, self._parents_socket = socket.socketpair()
        self._process, self._lock = None, threading.Lock()

    def request(self, command, cwd, env, streams):
        """Request a fork. Return a socket that will receive its pid, and then its status."""
        assert not any(name.startswith("PYTHON") for name in env), "too late for these to count"
        request = json.dumps([command, cwd, env], default=os.fsdecode)
        with self._lock, self._parents_socket:
            self._process = self._process or subprocess.Popen(
                self._command, env={"LANG": _LANG}, stdin=self._parents_socket
            )
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._socket, [b"."], [*streams, theirs.fileno()])
        ours.sendall(request.encode() + b"\n")
        return ours

    def close(self):
        self._socket.close()
        self._parents_socket.close()
        if self._process:
            self._process.wait()


class Fork(subprocess.Popen):
    """A Popen of a Python script, or of `python -c`. Takes cwd, env, the streams and encoding."""

    def __init__(self, forks, command, *, cwd=None, env=None, **streams):
        assert streams.keys() <= {"stdin", "stdout", "stderr", "text", "encoding"}
        cwd_and_env = cwd or os.getcwd(), dict(os.environ if env is None else env)
        self._request_fork = partial(forks.parent_for(command).request, command, *cwd_and_env)
        super().__init__(command, **streams)

    def _execute_child(self, *arguments):
        pipes = arguments[10:16]  # both ends for each stream, with -1 where it is inherited
        child_ends = pipes[0], pipes[3], pipes[5]
        streams = [n if end == -1 else end for n, end in enumerate(child_ends)]
        self._reports = self._request_fork(streams)
        self._close_pipe_fds(*pipes)
        self.pid = self._read_report(None)

    def _read_report(self, timeout):
        self._reports.settimeout(timeout)
        try:
            return int(self._reports.recv(16))
        except (TimeoutError, BlockingIOError):
            raise subprocess.TimeoutExpired(self.args, timeout) from None

    def wait(self, timeout=None):
        if self.returncode is None:
            self.returncode = self._read_report(timeout and max(timeout, 0))
            self._reports.close()
        return self.returncode

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def close(self):
        self.kill()
        self.wait()


def _report_exit(pid, reports):
    with reports:
        reports.sendall(b"%16d" % pid)
        reports.sendall(b"%16d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def _serve():
    """Fork for each request. Return only in a child, with the program that it is to run."""
    connection = socket.socket(fileno=os.dup(0))
    while descriptors := socket.recv_fds(connection, 1, 4)[1]:
        streams, reports = descriptors[:3], socket.socket(fileno=descriptors[3])
        with reports.makefile() as requests:
            request = json.loads(requests.readline())
        pid = os.fork()
        for number, stream in enumerate(streams):
            if pid == 0:
                os.dup2(stream, number)
            os.close(stream)
        if pid == 0:
            return request
        threading.Thread(target=_report_exit, args=(pid, reports), daemon=True).start()
    os._exit(0)


def _reopen(number, mode, errors="surrogateescape", **options):
    return open(number, mode, errors=errors, newline="\n", closefd=False, **options)


def _run_program(command, cwd, env):
    # Python sets its standard streams up for the kind of file that it starts with.
    sys.stdin, sys.stdout = _reopen(0, "r"), _reopen(1, "w")
    sys.stderr = _reopen(2, "w", "backslashreplace", buffering=1)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    if command[:2] == [sys.executable, "-c"]:
        sys.argv = ["-c", *command[3:]]
        gc.enable()
        exec(command[2], {"__name__": "__main__"})
        sys.stdout.flush()
        os._exit(0)  # finalizing all those modules would cost more than the fork saved
    else:
        sys.argv = command
        runpy.run_path(command[0], run_name="__main__")


def _modules(is_large):
    """Yield the names of the modules to preload, without importing them as `pkgutil` would."""
    package = Path(importlib.import_module("treadle").__file__).parent
    for path in sorted(package.rglob("*.py")):
        name = ".".join(path.relative_to(package.parent).with_suffix("").parts)
        if is_large or not name.startswith(_LARGE_MODULES):
            yield name.removesuffix(".__init__")
    if is_large:
        yield from _IMPORTED_BY_DBOS


if __name__ == "__main__":
    gc.disable()
    if sys.argv[1] == "large":  # as `treadle mcp` does, which here would be too late
        importlib.import_module("treadle.mcp.deferred_models").build_on_first_use()
    for name in _modules(is_large=sys.argv[1] == "large"):
        importlib.import_module(name)
    gc.freeze()  # or a child's first collection would copy every page that it shares with us
    _run_program(*_serve())
