"""Run the user's command or post to the user's webhook, within a time limit."""

import http.client
import json
import os
import re
import threading
import time
import urllib.error
import urllib.request

from treadle.home import Home
from treadle.operations.notify.notification import Notification, to_title
from treadle.operations.notify.settings import COMMAND, NotifySettings
from treadle.processes import notifier, supervision
from treadle.processes.log import Log
from treadle.util import files
from treadle.version import VERSION

TIMEOUT_SECONDS = 15
_TOO_MANY_REQUESTS, _RETRY_SECONDS = 429, (2, 4)
_ONLY_ON_STDIN = ("title", "next", "text") if os.name == "nt" else ()
"""cmd.exe expands a variable before it parses the line, and so would run an agent's text."""


def _run_command(home: Home, command: list[str], notification: Notification) -> str | None:
    data = notification.for_command()
    names = [name for name in data if name not in _ONLY_ON_STDIN]
    variables = {f"TREADLE_NOTIFY_{name.upper()}": data[name] or "" for name in names}
    with files.temporary_folder(home.folder, hidden=True) as folder:
        result = supervision.run(
            command,
            cwd=home.folder,
            env=notifier.environment(home) | variables,
            stdin=json.dumps(data) + "\n",
            timeout=TIMEOUT_SECONDS,
            log=Log(os.path.join(folder, "log")),
            record=os.path.join(folder, "processes"),
        )
    if result.status == 0:
        return None
    if result.cause == "timeout":
        return f"did not end within {TIMEOUT_SECONDS} s"
    last_line = result.tail.strip().rpartition("\n")[2]
    output = to_title(re.sub(r"\w+://\S+", "[URL]", last_line))  # it may call a webhook itself
    status = "failed" if result.status is None else f"ended with status {result.status}"
    return f"{status}: {output.rstrip('.')}" if output else status


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Treats a redirect as a failure: following it would turn the POST into a GET."""

    def redirect_request(self, *arguments: object, **options: object) -> None:
        return None


def _post(url: str, notification: Notification) -> str | None:
    headers = {"Content-Type": "application/json", "User-Agent": f"Treadle/{VERSION}"}
    request = urllib.request.Request(url, json.dumps(notification.for_webhook()).encode(), headers)
    delays = list(_RETRY_SECONDS)
    while True:
        try:
            urllib.request.build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS).close()
        except urllib.error.HTTPError as error:
            error.close()
            if error.code != _TOO_MANY_REQUESTS or not delays:
                return f"answered with status {error.code}"
            time.sleep(delays.pop(0))
        except (OSError, ValueError, http.client.HTTPException) as error:
            cause = getattr(error, "reason", error)  # whose own text may quote the URL
            if isinstance(cause, TimeoutError):
                return f"did not answer within {TIMEOUT_SECONDS} s"
            name = getattr(cause, "reason", None) or getattr(cause, "strerror", None)
            return f"could not be reached: {name or type(cause).__name__}"
        else:
            return None


def _post_in_time(url: str, notification: Notification) -> str | None:
    """Post from a thread, since a socket's timeout bounds neither a lookup nor a slow answer."""
    outcomes: list[str | None] = []
    thread = threading.Thread(target=lambda: outcomes.append(_post(url, notification)), daemon=True)
    thread.start()
    thread.join(TIMEOUT_SECONDS)
    return outcomes[0] if outcomes else f"did not answer within {TIMEOUT_SECONDS} s"


def send(
    home: Home, settings: NotifySettings, destination: str, notification: Notification
) -> str | None:
    """Send a notification to the command or the webhook. Returns the failure, if there is one."""
    if destination == COMMAND:
        failure = _run_command(home, settings.command, notification)
    else:
        failure = _post_in_time(settings.webhook, notification)
    return failure and f"The {destination} {failure}."
