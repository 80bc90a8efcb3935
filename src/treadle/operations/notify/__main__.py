"""The notifier's entry point. `processes/notifier.py` starts it."""

import os
import sys
import time
from contextlib import suppress

from treadle import errors
from treadle.errors import TreadleError
from treadle.home import Home
from treadle.platform import system
from treadle.processes import notifier

_PAUSE_SECONDS = 1
"""Lets a burst of writes share one notifier, and a step of several transactions end."""


def _run(home: Home, job: str, project: str, argument: str) -> None:
    """Do one job. `argument` is a check's marker, the process to watch, or a stop's reason."""
    detail = os.environ.get(notifier.DETAIL_VARIABLE, "")
    if job == notifier.CHECK:
        time.sleep(_PAUSE_SECONDS)
        with suppress(OSError):
            os.remove(argument)
    while job == notifier.WATCH and system.is_running(argument):
        time.sleep(_PAUSE_SECONDS)
    # Only now, so that a watcher stays small.
    from treadle.operations.notify import announcing, settings  # noqa: PLC0415

    if not (configured := settings.load(home)).destinations:
        return
    if job == notifier.STOPPED:
        announcing.announce_stop(home, configured, project, argument, detail)
    elif job == notifier.WATCH and detail:
        announcing.announce_stop(home, configured, project, "killed", detail)
    announcing.announce_new_items(home, configured, project)


def main(job: str, project: str, argument: str) -> None:
    home = Home()
    errors.set_crash_log(lambda: home.prepare_crash_log(create=False))
    try:
        _run(home, job, project, argument)
    except Exception as error:
        notifier.record_failure(home, TreadleError.from_exception(error).format_for_log())


if __name__ == "__main__":
    main(*sys.argv[1:])
