"""The loop behind `treadle mail watch`, and the ways in which it ends."""

import gc
import math
import os
import signal
import stat
import sys
import threading
import time

from treadle import system
from treadle.cli import screen
from treadle.cli.shared import Options
from treadle.errors import TreadleError
from treadle.operations import watching
from treadle.text import age, plural

_PARENT_CHECK = 1.0
"""Seconds between looks at the parent, however long the pause."""


def _end_with_input(ended: threading.Event) -> None:
    """A terminal, a file or /dev/null says nothing of whether anyone still listens."""
    mode = os.fstat(0).st_mode if sys.stdin else 0

    def drain() -> None:
        try:
            while os.read(0, 65_536):
                pass
        finally:
            ended.set()

    if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode):
        threading.Thread(target=drain, daemon=True).start()


def _print(found: watching.Rise | TreadleError, pause: float, as_json: bool) -> None:
    if isinstance(found, TreadleError):
        if as_json:
            screen.write_json(found.as_json() | {"retry_seconds": round(pause, 2)})
        else:
            words = f"{found.message} Trying again in {age(int(max(pause, 1) * 1000))}."
            screen.line(("mail cannot be read: ", "red"), words, stream=sys.stderr)
    elif as_json:
        screen.write_json(found)
    else:
        screen.line(
            f"{plural(found['unread'], 'unread message')}, the latest {found['id']} from "
            f"{found['from']}: `treadle mail inbox`"
        )
    sys.stdout.flush()


def _watch(options: Options, interval: float) -> None:
    ended, parent = threading.Event(), system.process(os.getppid())
    _end_with_input(ended)
    for found, pause in watching.watch(options.site(), interval):
        if found is not None:
            _print(found, pause, options.json)
        until = time.monotonic() + pause
        while (left := until - time.monotonic()) > 0:
            if ended.wait(min(left, _PARENT_CHECK)):
                return
            if parent and system.is_running(parent.token) is False:
                return


def run(options: Options, interval: float) -> None:
    if math.isnan(interval):  # click lets NaN through any range
        interval = 1
    gc.enable()
    for number in system.ending_signals():
        signal.signal(number, signal.default_int_handler)
    try:
        _watch(options, interval)
    except KeyboardInterrupt:
        return
