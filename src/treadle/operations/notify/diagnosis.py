"""What `doctor` says about notifications."""

import os
from contextlib import suppress
from typing import Literal

from treadle.errors import BadInput
from treadle.home import Home
from treadle.operations.notify import delivery, settings
from treadle.operations.notify.notification import Notification
from treadle.platform import system
from treadle.processes import notifier
from treadle.util import files
from treadle.util.text import WEEK, iso_timestamp

Finding = tuple[Literal["ok", "warning", "problem"], str, str | None]
"""A check's status, message and hint."""

_NOWHERE = "Notifications have nowhere to go."
_TEST = Notification("test", None, None, None, "This is a test.", "treadle waiting")


def _setup_hint(home: Home) -> str:
    return f"Set `command` or `webhook` under [notify] in {home.config}."


def describe(home: Home) -> Finding:
    """Say where notifications go, or give the last failure if it is recent."""
    if not (destinations := settings.load(home).destinations):
        return "warning", _NOWHERE, _setup_hint(home)
    failure = files.read_settings(notifier.failure_path(home)) or ""
    if failure >= iso_timestamp(system.now() - WEEK):
        hint = "`treadle doctor --notify` sends a test, and clears this if it arrives."
        return "warning", f"A notification failed at {failure}", hint
    return "ok", f"Notifications go to the {' and the '.join(destinations)}.", None


def send_test(home: Home) -> list[Finding]:
    """Send a test to each destination, and forget the last failure if all take it."""
    if not (configured := settings.load(home)).destinations:
        raise BadInput("invalid_config", _NOWHERE, _setup_hint(home))
    findings: list[Finding] = []
    for destination in configured.destinations:
        if failure := delivery.send(home, configured, destination, _TEST):
            findings.append(("problem", failure, f"Check [notify] in {home.config}."))
        else:
            findings.append(("ok", f"The {destination} took a test notification.", None))
    if all(status == "ok" for status, _, _ in findings):
        with suppress(FileNotFoundError):
            os.remove(notifier.failure_path(home))
    return findings
