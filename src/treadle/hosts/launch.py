"""The commands by which hosts and git start this Treadle."""

import os
import re
import sys
import sysconfig

from treadle.home import Home, default_folder
from treadle.hosts import HOSTS


def _program() -> list[str]:
    """Links are not followed: the one that pipx or uv makes stays put across upgrades."""
    script = "treadle.exe" if sys.platform == "win32" else "treadle"
    for path in (os.path.abspath(sys.argv[0]), os.path.join(sysconfig.get_path("scripts"), script)):
        if os.path.basename(path) == script and os.path.isfile(path):
            return [path]
    return [sys.executable, "-P", "-m", "treadle"]  # -P: never import from the agent's folder


def command(home: Home, *arguments: str) -> list[str]:
    """A home that is not the default is spelled out, whatever environment a host passes on."""
    elsewhere = [] if home.folder == default_folder() else ["--home", home.folder]
    return [*_program(), *arguments, *elsewhere]


def _hook_line(home: Home, host: str) -> str:
    return HOSTS[host].shell_command(command(home, "hook", "--host", host))


def hook(home: Home, host: str) -> str:
    """It succeeds even after Treadle has been removed from the machine."""
    return HOSTS[host].never_failing(_hook_line(home, host))


def waiter(home: Home, host: str) -> str:
    return f"{_hook_line(home, host)} --wake"


def names_waiter(settings: bytes | None) -> bool:
    """Whether a settings file starts a waiter, of this installation or another."""
    return bool(re.search(rb" hook --host \w+ [^\n;|]*--wake\b", settings or b""))


def is_hook(text: object) -> bool:
    """Whether this is our hook, from this installation or another."""
    return isinstance(text, str) and bool(re.search(r"treadle(\.exe)?['\"]? hook --host \w+", text))


def is_server(definition: object) -> bool:
    if not isinstance(definition, dict) or not isinstance(definition.get("args", []), list):
        return False
    words = [str(word) for word in (definition.get("command"), *definition.get("args", []))]
    return bool(re.search(r"(^|[\\/ ])treadle(\.exe)? (.* )?mcp( |$)", " ".join(words)))
