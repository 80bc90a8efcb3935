"""Have a notifier report the end of `treadle work`, however it ends."""

import os
from contextlib import suppress

from treadle.home import Home
from treadle.platform import system
from treadle.processes import notifier

_KILLED = "Its process is gone. Run `treadle work` to resume."
_MAX_DETAIL_CHARACTERS = 10_000


class WorkWatch:
    """A process that waits beside a worker, and notifies only if the worker is killed.

    Without `announces_stop`, as for the worker of one run, it only looks for what then waits.
    """

    def __init__(self, home: Home, project: str, *, announces_stop: bool) -> None:
        self._home, self._project, self._announces_stop = home, project, announces_stop
        self._watcher = None
        if home.may_notify() and (own := system.find_process(os.getpid())):
            detail = _KILLED if announces_stop else ""
            self._watcher = notifier.start(home, notifier.WATCH, project, own.identity, detail)

    def end(self, reason: str = "", detail: str = "") -> None:
        """End the watching process, and announce why the worker stopped."""
        if self._watcher:
            with suppress(OSError):
                self._watcher.kill()
        if self._announces_stop and self._home.may_notify():
            line = detail.replace("\0", "").partition("\n")[0][:_MAX_DETAIL_CHARACTERS]
            notifier.start(self._home, notifier.STOPPED, self._project, reason, line)
