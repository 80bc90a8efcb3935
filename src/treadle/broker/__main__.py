"""Serve one run: `python -m treadle.broker SOCKET PROJECT MAIN CHECKOUT...`."""

import os
import socket
import sys
import threading

from treadle import errors
from treadle.broker.server import Server
from treadle.home import RUN_TOKEN_VARIABLE, Home
from treadle.operations.internal.broker_scope import RunScope


def main() -> None:
    """Serve until the worker closes standard input, or dies."""
    errors.set_crash_log(lambda: Home().prepare_crash_log(), owner="the worker")
    errors.report_uncaught_exceptions()
    descriptor, project, main_checkout, *checkouts = sys.argv[1:]
    scope = RunScope(Home(), project, main_checkout, checkouts)
    server = Server(socket.socket(fileno=int(descriptor)), os.environ[RUN_TOKEN_VARIABLE], scope)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.stdin.buffer.read()
    os._exit(0)


if __name__ == "__main__":
    main()
