"""The table `[notify]` of the personal settings.

It is not among `config.SETTINGS`, so it is never read from a project, cached or sent to a hub, and
a mistake in it fails no command.
"""

import os
import time
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from treadle.errors import BadInput
from treadle.home import Home
from treadle.platform import system
from treadle.processes import os_support
from treadle.projects import config
from treadle.util import files

COMMAND, WEBHOOK = "command", "webhook"


def _is_url(value: object) -> bool:
    if not (isinstance(value, str) and value.isascii() and value.isprintable()) or " " in value:
        return False
    try:
        parts = urlsplit(value)
        has_host = bool(parts.hostname) and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https")


def _is_command(value: object) -> bool:
    words = value if isinstance(value, list) else [value]
    is_text = all(isinstance(word, str) and "\0" not in word for word in words)
    return bool(words and is_text and str(words[0]).strip())


_URL = (_is_url, "a quoted http or https URL, with no spaces and no user name")
RULES = {
    "notify.command": (_is_command, 'a shell command, or a list such as ["my-script", "--quiet"]'),
    "notify.webhook": _URL,
    "notify.dashboard": _URL,
}


@dataclass(frozen=True)
class NotifySettings:
    """Where notifications go."""

    command: list[str] = field(repr=False)
    webhook: str = field(repr=False)
    dashboard: str
    saved_at: int
    """When the file was last saved, by the store's clock."""

    @property
    def destinations(self) -> list[str]:
        return [COMMAND] * bool(self.command) + [WEBHOOK] * bool(self.webhook)


def _saved_at(path: str) -> int:
    age = time.time() - os.path.getmtime(path)
    return system.now() - int(age * 1000) if age > -1 else 0  # a date in the future says nothing


def load(home: Home) -> NotifySettings:
    """Load and check the settings. An error never quotes a value, which may be a secret."""
    text = files.read_settings(home.config)
    flat = config.flatten(text, home.config) if text else {}
    for name, (is_valid, rule) in RULES.items():
        if name in flat and not is_valid(flat[name]):
            message = f"{home.config}: `{name}` must be {rule}."
            raise BadInput("invalid_config", message, "Nothing is sent until you correct it.")
    command = flat.get("notify.command", [])
    return NotifySettings(
        command=os_support.shell_arguments(command) if isinstance(command, str) else command,
        webhook=flat.get("notify.webhook", ""),
        dashboard=flat.get("notify.dashboard", "").rstrip("/"),
        saved_at=_saved_at(home.config) if text else 0,
    )
