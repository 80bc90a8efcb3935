"""Start the notifier, the short-lived process that calls the user's command or webhook.

Nothing here waits for it or raises. It is `treadle.operations.notify`, and takes one of three jobs.
"""

import os
import subprocess
import time
from contextlib import suppress

from treadle.git.layout import LOCATION_VARIABLES
from treadle.home import Home
from treadle.platform import system
from treadle.processes import detached
from treadle.util.text import escape_controls, iso_timestamp

CHECK, WATCH, STOPPED = "check", "watch", "stopped"
DETAIL_VARIABLE = "TREADLE_STOP_DETAIL"
"""Holds why `work` stopped, since other users can read a process's arguments."""
_MAX_START_SECONDS = 20
"""A notifier that has not begun its check after this long is taken to have died."""


def failure_path(home: Home) -> str:
    """Return the path of the file that holds the last failure."""
    return os.path.join(home.folder, "notify-failure")


def record_failure(home: Home, message: str) -> None:
    """Keep a failure for `treadle doctor`, in place of the one before."""
    with suppress(OSError), open(failure_path(home), "w", encoding="utf-8") as file:
        file.write(f"{iso_timestamp(system.now())}: {escape_controls(message)}")


def environment(home: Home) -> dict[str, str]:
    """Return this process's environment, less what names a run, a token, an agent or a checkout."""
    dropped = ("TREADLE_", "PWD", "OLDPWD", *LOCATION_VARIABLES)
    kept = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    database = {"TREADLE_DATABASE_URL": home.database_url} if home.database_url else {}
    return kept | database | {"TREADLE_HOME": home.folder}


def start(
    home: Home, job: str, project: str, argument: str, detail: str = ""
) -> "subprocess.Popen[bytes] | None":
    """Start a notifier in Treadle's home, and so outside any checkout."""
    command = detached.python_command("treadle.operations.notify", job, project, argument)
    try:
        variables = environment(home) | {DETAIL_VARIABLE: detail}
        process = detached.start(command, home.folder, environment=variables)
        detached.reap_in_background(process)
    except (OSError, ValueError, RuntimeError) as error:
        record_failure(home, f"The notifier could not be started: {error}")
        return None
    return process


def request_check(home: Home, store: str, project: str) -> None:
    """Have a notifier look for what newly waits, unless one is about to.

    A notifier removes the marker before it reads the store, so it sees every write that found one.
    """
    marker = os.path.join(home.cache, f"notify-{store}-{project}")
    with suppress(OSError):
        if 0 <= time.time() - os.path.getmtime(marker) < _MAX_START_SECONDS:
            return
    with suppress(OSError):
        home.create(home.cache)
        open(marker, "w").close()
    start(home, CHECK, project, marker)
