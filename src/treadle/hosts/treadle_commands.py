"""Build and recognise the command lines by which hosts and git start Treadle."""

import os
import re
import sys
import sysconfig

from treadle.home import Home, default_folder
from treadle.hosts import HOSTS


def _executable() -> list[str]:
    """Return the command that starts this installation.

    Symlinks are not resolved, since the one that pipx or uv makes is stable across upgrades.
    """
    script = "treadle.exe" if sys.platform == "win32" else "treadle"
    for path in (os.path.abspath(sys.argv[0]), os.path.join(sysconfig.get_path("scripts"), script)):
        if os.path.basename(path) == script and os.path.isfile(path):
            return [path]
    return [sys.executable, "-P", "-m", "treadle"]  # -P: never import from the agent's folder


def treadle_command(home: Home, *arguments: str) -> list[str]:
    """Build a Treadle command. A non-default home is passed explicitly, as `--home`.

    That way it does not depend on the environment that a host passes on.
    """
    home_option = [] if home.folder == default_folder() else ["--home", home.folder]
    return [*_executable(), *arguments, *home_option]


def _hook_line(home: Home, host: str) -> str:
    return HOSTS[host].shell_command(treadle_command(home, "hook", "--host", host))


def hook_command(home: Home, host: str) -> str:
    """Build a host's hook command, which succeeds even after Treadle has been removed."""
    return HOSTS[host].force_exit_zero(_hook_line(home, host))


def waiter_command(home: Home, host: str) -> str:
    """Build the command that waits for mail and wakes the session."""
    return f"{_hook_line(home, host)} --wake"


def mentions_waiter(settings: bytes | None) -> bool:
    """Return whether a settings file starts a waiter, of this installation or another."""
    return bool(re.search(rb" hook --host \w+ [^\n;|]*--wake\b", settings or b""))


def is_hook_command(text: object) -> bool:
    """Return whether this is Treadle's hook command, from this installation or another."""
    return isinstance(text, str) and bool(re.search(r"treadle(\.exe)?['\"]? hook --host \w+", text))


def is_server_definition(definition: object) -> bool:
    """Return whether an MCP server's definition starts Treadle, from any installation."""
    if not isinstance(definition, dict) or not isinstance(definition.get("args", []), list):
        return False
    words = [str(word) for word in (definition.get("command"), *definition.get("args", []))]
    return bool(re.search(r"(^|[\\/ ])treadle(\.exe)? (.* )?mcp( |$)", " ".join(words)))
