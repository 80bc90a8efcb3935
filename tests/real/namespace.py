"""Linux namespaces with no network but loopback, whose processes all die when the test ends."""

import os
import socket
import subprocess
import sys
from contextlib import suppress

import psutil

UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]

# The first process. It hands out a socket that listens inside, reaps orphans, and waits for us.
_INIT = """
import signal, socket, subprocess
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
assert [name for _, name in socket.if_nameindex()] == ["lo"]
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
outside, listener = socket.socket(fileno=0), socket.create_server(("127.0.0.1", 0))
socket.send_fds(outside, [b"."], [listener.fileno()])
outside.recv(1)
"""


class Namespace:
    """`listener` lets the test serve the processes inside while it stays outside itself."""

    def __init__(self):
        self._link, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen([*UNSHARE, sys.executable, "-c", _INIT], stdin=theirs)
        _, (descriptor,), _, _ = socket.recv_fds(self._link, 1, 1)
        self.listener = socket.socket(fileno=descriptor)
        (self._init,) = psutil.Process(self._process.pid).children()

    def command(self, folder, *arguments):
        """What runs these arguments inside, in that folder."""
        enter = ["nsenter", f"--target={self._init.pid}", "--preserve-credentials"]
        spaces = ["--user", "--net", "--pid", "--mount"]
        return [*enter, *spaces, "env", f"--chdir={folder}", *arguments]

    def processes(self):
        space, found = os.readlink(f"/proc/{self._init.pid}/ns/pid"), []
        for process in psutil.process_iter():
            with suppress(OSError):
                found += [process] if os.readlink(f"/proc/{process.pid}/ns/pid") == space else []
        return found

    def close(self):
        self._link.close()
        self._process.wait()
