"""The worker's side of a run's broker: hold the port, and start the server on demand.

A run's programs have no access to the store. They send their calls to the broker, a child of the
worker (`treadle.broker`) that makes them as the run.
"""

import os
import selectors
import socket
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress

from treadle.home import RUN_TOKEN_VARIABLE, Home
from treadle.processes import detached, os_support


def _wait_readable(sockets: list[socket.socket], seconds: float | None) -> bool:
    with selectors.DefaultSelector() as selector:
        for each in sockets:
            selector.register(each, selectors.EVENT_READ)
        return bool(selector.select(seconds))


class BrokerProcess:
    """A loopback port that is held until `close`, and the server process behind it.

    The server also ends when the worker dies. `main` is the user's checkout, and `checkouts` are
    the folders that may hold the run's checkouts.
    """

    def __init__(
        self, home: Home, token: str, project: str, main: str, checkouts: Sequence[str]
    ) -> None:
        self._home, self._token = home, token
        self._arguments = [project, main, *checkouts]
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._wake_writer, self._wake_reader = socket.socketpair()
        self._lock = threading.Lock()
        self._server: subprocess.Popen[bytes] | None = None
        self._is_closed = False
        self.variables = {
            RUN_TOKEN_VARIABLE: home.token_with_broker(token, self._listener.getsockname()[1])
        }
        """The variables that a program needs, besides TREADLE_HOME, to reach the broker."""
        self._thread = threading.Thread(target=self._supervise, daemon=True)
        self._thread.start()

    def start(self) -> None:
        """Start the server now, so that the first call need not wait for it."""
        self._wake_writer.send(b".")

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._server:
                self._server.kill()
        self._wake_writer.close()
        self._thread.join()
        self._wake_reader.close()
        self._listener.close()

    def _serve(self) -> None:
        """Run the server until it ends. Its standard input closes when this process dies."""
        descriptor = self._listener.fileno()
        with self._lock:
            if self._is_closed:
                return
            self._server = server = subprocess.Popen(
                detached.python_command("treadle.broker", str(descriptor), *self._arguments),
                cwd=os.path.abspath(os.sep),
                env=os.environ
                | {"TREADLE_HOME": self._home.folder, RUN_TOKEN_VARIABLE: self._token},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                **os_support.inherit_options(descriptor),
            )
        with server:
            status = server.wait()
        if not self._is_closed:
            raise ChildProcessError(f"it ended with status {status}")

    def _supervise(self) -> None:
        while not self._is_closed:
            _wait_readable([self._listener, self._wake_reader], None)
            try:
                self._serve()
            except OSError as error:
                with suppress(OSError):
                    self._home.log_failure("-", "broker_failed", f"A run's broker failed: {error}.")
                self._drop_waiting_calls()

    def _drop_waiting_calls(self) -> None:
        """Fail the waiting calls, so that a broken server is not restarted endlessly."""
        with suppress(OSError):
            if _wait_readable([self._wake_reader], 0):
                self._wake_reader.recv(4096)
            while _wait_readable([self._listener], 0):
                self._listener.accept()[0].close()
