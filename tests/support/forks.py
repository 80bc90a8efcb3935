"""Python programs, forked from a process that has already imported Treadle and its libraries.

The MCP SDK and DBOS take a second to import, and most of a command's time goes on imports too.
Each program is still a process with its own environment and streams. That is all the same to
Treadle so long as importing its modules reads nothing from their surroundings.
"""

import gc
import importlib
import json
import os
import pkgutil
import runpy
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing, contextmanager, suppress
from tempfile import TemporaryFile

_READ_AT_START = ("PYTHON", "LC_", "TZ")
_LANG = "C.UTF-8"


def can_fork(env):
    """Whether a fork would be what a cold start is: Python reads some variables only then."""
    return env.get("LANG") == _LANG and not any(name.startswith(_READ_AT_START) for name in env)


class Forks:
    """The parent of the programs, which starts when the first is asked for."""

    def __init__(self):
        self._link, self._theirs = socket.socketpair()
        self._parent, self._lock = None, threading.Lock()

    def run(self, command, cwd, env, input, timeout):
        """As subprocess.run does, capturing the output."""
        with TemporaryFile() as stdin, TemporaryFile() as out, TemporaryFile() as err:
            os.pwrite(stdin.fileno(), input, 0)
            streams = [file.fileno() for file in (stdin, out, err)]
            with closing(self.start(command, cwd, env, streams)) as fork:
                status = fork.wait(timeout)
            out.seek(0)
            err.seek(0)
            return subprocess.CompletedProcess(command, status, out.read(), err.read())

    @contextmanager
    def piped(self, command, cwd, env):
        """A program with pipes of text as `stdin` and `stdout`, which is killed on the way out."""
        (its_input, our_output), (our_input, its_output) = os.pipe(), os.pipe()
        fork = self.start(command, cwd, env, [its_input, its_output, 2])
        os.close(its_input)
        os.close(its_output)
        with (
            open(our_output, "w", encoding="utf-8") as fork.stdin,
            open(our_input, encoding="utf-8") as fork.stdout,
            closing(fork),
        ):
            yield fork

    def start(self, command, cwd, env, streams):
        """A program with these three descriptors as its standard streams."""
        assert not any(name.startswith("PYTHON") for name in env), "too late for these to count"
        order = json.dumps([command, cwd, env], default=os.fsdecode)
        with self._lock, self._theirs:
            # Python sets its standard streams up for the kind of file that it starts with.
            pipes = {"stdin": self._theirs, "stdout": subprocess.PIPE}
            self._parent = self._parent or subprocess.Popen(
                [sys.executable, "-P", __file__], env={"LANG": _LANG}, **pipes
            )
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._link, [b"."], [*streams, theirs.fileno()])
        ours.sendall(order.encode() + b"\n")
        return Fork(ours)

    def close(self):
        self._link.close()
        self._theirs.close()
        if self._parent:
            self._parent.communicate()


class Fork:
    """As much of a Popen as the tests need. Its parent reports its id, and then its status."""

    def __init__(self, reports):
        self._reports = reports
        self.pid, self.returncode = self._report(None), None

    def _report(self, timeout):
        self._reports.settimeout(timeout)
        return int(self._reports.recv(16))

    def wait(self, timeout=None):
        if self.returncode is None:
            self.returncode = self._report(timeout)
            self._reports.close()
        return self.returncode

    def close(self):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
            self.wait()


def _watch(pid, reports):
    with reports:
        reports.sendall(b"%16d" % pid)
        reports.sendall(b"%16d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def _serve():
    """Returns in each child, with what it is to run."""
    link = socket.socket(fileno=os.dup(0))
    while descriptors := socket.recv_fds(link, 1, 4)[1]:
        streams, reports = descriptors[:3], socket.socket(fileno=descriptors[3])
        with reports.makefile() as orders:
            order = json.loads(orders.readline())
        pid = os.fork()
        for number, stream in enumerate(streams):
            if pid == 0:
                os.dup2(stream, number)
            os.close(stream)
        if pid == 0:
            return order
        threading.Thread(target=_watch, args=(pid, reports), daemon=True).start()
    os._exit(0)


def _become(command, cwd, env):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = command
    runpy.run_path(command[0], run_name="__main__")


if __name__ == "__main__":
    gc.disable()
    for module in pkgutil.walk_packages(importlib.import_module("treadle").__path__, "treadle."):
        importlib.import_module(module.name)
    gc.freeze()  # or a child's first collection would copy every page that it shares with us
    _become(*_serve())
