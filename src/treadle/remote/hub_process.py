"""Starting and stopping a hub as a background process."""

import json
import os
import signal
import time
from contextlib import suppress

from treadle.errors import TreadleError, Unavailable
from treadle.git.layout import LOCATION_VARIABLES
from treadle.hosts import HOSTS
from treadle.platform import system
from treadle.processes import detached
from treadle.remote.hub_files import HubFiles, HubInfo
from treadle.util import files

_SECONDS_TO_START, _SECONDS_TO_STOP = 60, 10
_CALLER_VARIABLE_PREFIXES = (
    *("TREADLE_", "FABRIC_PROJECT_ID", "CLAUDE_PID", "CLAUDE_CODE_SESSION_", "CLAUDECODE"),
    *("PWD", "OLDPWD", *LOCATION_VARIABLES),
    *filter(None, (host.session_variable for host in HOSTS.values())),
)
"""The prefixes of the environment variables that a hub does not inherit."""


def _startup_error(hub_files: HubFiles) -> TreadleError:
    with open(hub_files.log, encoding="utf-8", errors="replace") as log:
        last = log.read().strip().rpartition("\n")[2]
    with suppress(ValueError, LookupError, TypeError):
        return TreadleError.from_json(json.loads(last))
    return Unavailable("hub_unavailable", "The hub did not start.", f"See {hub_files.log}.")


def start(hub_files: HubFiles, port: int | None, *, leased: bool) -> HubInfo:
    """Start a hub in the background, and wait until it has published its address."""
    home = hub_files.home
    environment = {
        k: v for k, v in os.environ.items() if not k.startswith(_CALLER_VARIABLE_PREFIXES)
    }
    environment["TREADLE_HOME"] = home.folder
    if home.database_url:
        environment["TREADLE_DATABASE_URL"] = home.database_url
    command = detached.python_command("treadle.hub.background", json.dumps([port, leased]))
    with open(hub_files.log, "wb", opener=files.private_opener) as log:
        process = detached.start(command, home.folder, log, environment)
    deadline = time.monotonic() + _SECONDS_TO_START
    while process.poll() is None and not hub_files.find_running() and time.monotonic() < deadline:
        time.sleep(0.02)
    if info := hub_files.find_running():
        detached.reap_in_background(process)
        return info
    process.kill()
    process.wait()
    raise _startup_error(hub_files)


def stop(info: HubInfo) -> None:
    """Stop the hub's process, and kill it if it does not stop in time."""
    for number in (signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM)):
        if system.is_running(info.process):
            with suppress(ProcessLookupError):
                os.kill(info.pid, number)
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while system.is_running(info.process) and time.monotonic() < deadline:
            time.sleep(0.02)
    if system.is_running(info.process) is not False:
        raise Unavailable(
            "hub_out_of_reach",
            f"The hub (process {info.pid}) cannot be stopped from here.",
            "Stop it on the machine where it runs, outside any sandbox.",
        )
