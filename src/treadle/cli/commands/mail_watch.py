"""The polling loop of `treadle mail watch`, and the conditions that end it."""

import gc
import math
import os
import signal
import stat
import sys
import threading
import time

from treadle.cli import streams, terminal
from treadle.cli.shared import GlobalOptions
from treadle.errors import TreadleError
from treadle.operations.mail import inbox_watch
from treadle.platform import system
from treadle.util.text import format_duration, plural

_PARENT_CHECK_SECONDS = 1.0
"""How often to check that the parent is alive, whatever the polling interval."""


def _watch_stdin(stdin_closed: threading.Event) -> None:
    """Set `stdin_closed` when standard input closes, if it is a pipe or a socket.

    A terminal, a file or /dev/null does not show whether anyone is still listening.
    """
    mode = os.fstat(0).st_mode if sys.stdin else 0

    def drain() -> None:
        try:
            while os.read(0, 65_536):
                pass
        finally:
            stdin_closed.set()

    if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode):
        threading.Thread(target=drain, daemon=True).start()


def _print_update(update: inbox_watch.NewMail | TreadleError, pause: float, as_json: bool) -> None:
    if isinstance(update, TreadleError):
        if as_json:
            terminal.print_json(update.as_json() | {"retry_seconds": round(pause, 2)})
        else:
            delay = format_duration(int(max(pause, 1) * 1000))
            message = f"{update.message} Trying again in {delay}."
            terminal.print_line(("mail cannot be read: ", "red"), message, stream=sys.stderr)
    elif as_json:
        terminal.print_json(update)
    else:
        terminal.print_line(
            f"{plural(update['unread'], 'unread message')}, the latest {update['id']} from "
            f"{update['from']}: `treadle mail inbox`"
        )
    sys.stdout.flush()


def _poll_mail(options: GlobalOptions, interval: float) -> None:
    stdin_closed, parent = threading.Event(), system.find_process(os.getppid())
    _watch_stdin(stdin_closed)
    for update, pause in inbox_watch.watch(options.executor(), interval):
        if update is not None:
            _print_update(update, pause, options.json)
        next_poll = time.monotonic() + pause
        while (remaining := next_poll - time.monotonic()) > 0:
            if not streams.has_reader() or stdin_closed.wait(min(remaining, _PARENT_CHECK_SECONDS)):
                return
            if parent and system.is_running(parent.identity) is False:
                return


def run(options: GlobalOptions, interval: float) -> None:
    """Poll for mail until its input or output closes, the parent exits or a signal arrives."""
    if math.isnan(interval):  # click lets NaN through any range
        interval = 1
    gc.enable()
    for signal_number in system.termination_signals():
        signal.signal(signal_number, signal.default_int_handler)
    try:
        _poll_mail(options, interval)
    except KeyboardInterrupt:
        return
