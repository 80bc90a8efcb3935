"""Starting and ending the process of a hub in the background."""

import json
import os
import signal
import time
from contextlib import suppress

from treadle import files, system
from treadle.errors import TreadleError, Unavailable
from treadle.git.layout import LOCATION_VARIABLES
from treadle.hosts import HOSTS
from treadle.processes import detached
from treadle.remote.discovery import Card, Files

_SECONDS_TO_START, _SECONDS_TO_STOP = 60, 10
_OF_THE_CALLER = (
    *("TREADLE_", "FABRIC_PROJECT_ID", "CLAUDE_PID", "CLAUDE_CODE_SESSION_", "CLAUDECODE"),
    *("PWD", "OLDPWD", *LOCATION_VARIABLES),
    *filter(None, (host.session_variable for host in HOSTS.values())),
)
"""How the names of the variables begin that a hub does not inherit."""


def _failure_to_start(found: Files) -> TreadleError:
    with open(found.log, encoding="utf-8", errors="replace") as log:
        last = log.read().strip().rpartition("\n")[2]
    with suppress(ValueError, LookupError, TypeError):
        return TreadleError.from_json(json.loads(last))
    return Unavailable("hub_unavailable", "The hub did not start.", f"See {found.log}.")


def start(found: Files, port: int | None, *, leased: bool) -> Card:
    home = found.home
    environment = {k: v for k, v in os.environ.items() if not k.startswith(_OF_THE_CALLER)}
    environment["TREADLE_HOME"] = home.folder
    if home.database_url:
        environment["TREADLE_DATABASE_URL"] = home.database_url
    command = detached.python("treadle.hub.background", json.dumps([port, leased]))
    with open(found.log, "wb", opener=files.privately) as log:
        process = detached.start(command, home.folder, log, environment)
    deadline = time.monotonic() + _SECONDS_TO_START
    while process.poll() is None and not found.running() and time.monotonic() < deadline:
        time.sleep(0.02)
    if card := found.running():
        detached.forget(process)
        return card
    process.kill()
    process.wait()
    raise _failure_to_start(found)


def end(card: Card) -> None:
    for number in (signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM)):
        if system.is_running(card.process):
            with suppress(ProcessLookupError):
                os.kill(card.pid, number)
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while system.is_running(card.process) and time.monotonic() < deadline:
            time.sleep(0.02)
    if system.is_running(card.process) is not False:
        raise Unavailable(
            "hub_out_of_reach",
            f"The hub (process {card.pid}) cannot be stopped from here.",
            "Stop it on the machine where it runs, outside any sandbox.",
        )
