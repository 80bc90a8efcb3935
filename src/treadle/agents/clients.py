"""Recognising the shell of an MCP client that has no hooks to announce its session.

Each stdio server leaves a file in the home that names its client's process. A command that runs
below that process is the server's agent. It is a file and not a row, so that a server which is
never called enrols nobody, and starts without the store or the hub.
"""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from itertools import pairwise

from treadle import files, system
from treadle.home import Home
from treadle.processes import inspection
from treadle.system import Process
from treadle.text import DAY, storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Client = tuple[str, str | None, str]
"""Its own name, the server whose session it has if any, and the handle that was chosen for it."""

_FIELDS = ("name", "client", "server", "agent", "has_session", "folder", "is_main")
_SHELLS = ("sh", "ash", "bash", "dash", "ksh", "zsh", "fish", "nu", "cmd", "powershell", "pwsh")
_LAUNCHERS = (
    *("treadle", "uv", "uvx", "pipx", "poetry", "pdm", "pixi", "conda", "mise", "direnv", "py"),
    *("npx", "npm", "pnpm", "yarn", "bunx", "sudo", "timeout"),
)
_NO_CLIENTS = ("systemd", "init", "launchd", "sshd", "tmux", "screen")
"""They start servers for others, and people's terminals too."""
_TERMINALS = ("/dev/tty", "/dev/pts/")
_TERMINAL_VARIABLES = ("TERM_PROGRAM", "TERMINAL_EMULATOR", "NVIM", "VIM_TERMINAL", "INSIDE_EMACS")
"""An editor sets one of these in the terminals that it opens."""
_AGENT_VARIABLES = {
    "CLINE_ACTIVE": "cline",
    "ROO_ACTIVE": "roo",
    "COPILOT_CLI": "copilot",
    "COPILOT_AGENT": "copilot",
    "CURSOR_AGENT": "cursor",
    "GOOSE_TERMINAL": "goose",
    "QWEN_CODE": "qwen",
    "GEMINI_CLI": "gemini",
    "OPENCODE": "opencode",
    "PI_CODING_AGENT": "pi",
}
"""Each is set for the commands of that client's agent, with or without hooks and servers."""


def _folder(home: Home) -> str:
    return os.path.join(home.folder, "clients")


def _program(word: str) -> str:
    """The name in `/usr/bin/npx`, `uvx.exe`, `sshd-session` or the title `npm exec treadle`."""
    return re.split(r"[ .:-]", os.path.basename(word).lower())[0]


def _is_interactive_shell(process: Process) -> bool:
    """Whether it is a shell on a terminal that was given neither a command nor a script."""
    if process.name not in _SHELLS:
        return False
    if not inspection.open_files(process.pid).get(0, "/dev/tty").startswith(_TERMINALS):
        return False
    words = process.arguments()
    return not any(
        re.fullmatch(r"-[a-z]{0,3}c[a-z]?|-command|/c|[^-].*", word, re.IGNORECASE | re.DOTALL)
        for before, word in pairwise(words)
        if before not in ("--init-file", "--rcfile", "--init-command")
    )


def _is_launcher(process: Process) -> bool:
    names = (process.name, *process.arguments()[:2])
    return process.name in _SHELLS or any(_program(name) in _LAUNCHERS for name in names)


def _client_process() -> Process | None:
    """The program that writes to this server's input, past wrappers such as sh, uvx and npx."""
    pipe = inspection.open_files(os.getpid()).get(0)
    for ancestor in system.ancestors():
        if _is_interactive_shell(ancestor) or _program(ancestor.name) in _NO_CLIENTS:
            return None
        opened = inspection.open_files(ancestor.pid)
        own = opened.get(0)
        if pipe and own == pipe:
            continue
        is_piped = own is None or own.startswith(("pipe:", "socket:"))
        if pipe in opened.values() or not (is_piped and _is_launcher(ancestor)):
            return ancestor
        pipe = own  # as in `sh -c "tee log | treadle mcp"`
    return None


def _records(home: Home) -> list[dict[str, Any]]:
    """The servers' files, each with its `path` and when it was last `used`."""
    found, names = [], []
    with suppress(OSError):
        names = os.listdir(_folder(home))
    for name in names:
        if name.endswith(".json"):
            path = os.path.join(_folder(home), name)
            with suppress(OSError, ValueError, TypeError, KeyError), open(path, "rb") as file:
                written = json.load(file)
                record = {key: written[key] for key in _FIELDS}
                found.append({**record, "path": path, "used": os.path.getmtime(path)})
    return found


class Registration:
    """This server's file, for as long as it runs."""

    def __init__(self, home: Home, folder: str, handle: str | None, *, is_main: bool) -> None:
        """A server `is_main` if it has the default toolset, through which tasks are claimed."""
        self._home, self._path = home, ""
        client, server = _client_process(), system.process(os.getpid())
        if client and server and not home.broker:
            self._path = os.path.join(_folder(home), f"{os.urandom(8).hex()}.json")
            self._record = {
                "client": client.token,
                "server": server.token,
                "agent": (handle or os.environ.get("TREADLE_AGENT", ""))[:100],
                "has_session": not handle,
                "folder": os.path.realpath(folder),
                "is_main": is_main,
            }

    def renew(self, name: str) -> None:
        """Note a message from the client of that name. A full disk does not stop the server."""
        if not self._path:
            return
        with suppress(OSError):
            try:
                os.utime(self._path)
            except FileNotFoundError:
                self._home.create(_folder(self._home))
                self._remove_stale()
                record = {**self._record, "name": storable(name[:100]).replace("\0", "?")}
                files.replace(self._path, json.dumps(record).encode(), 0o600)

    def _remove_stale(self) -> None:
        for record in _records(self._home):
            is_running = system.is_running(record["server"])
            is_old = system.now() - record["used"] * 1000 > 7 * DAY
            if is_running is False or (is_running is None and is_old):
                with suppress(FileNotFoundError):
                    os.remove(record["path"])

    def close(self) -> None:
        with suppress(OSError):
            os.remove(self._path)


def _best(records: list[dict[str, Any]]) -> Client | None:
    """Of several servers, the one for this folder, with the default tools, and last called."""

    def rank(record: dict[str, Any]) -> tuple[bool, bool, float]:
        is_here = False
        with suppress(OSError):
            is_here = os.path.join(os.getcwd(), "").startswith(os.path.join(record["folder"], ""))
        return is_here, record["is_main"], record["used"]

    best = max((r for r in records if system.is_running(r["server"])), key=rank, default=None)
    if best is None:
        return None
    return best["name"], best["server"] if best["has_session"] else None, best["agent"]


def _named_by_variable() -> str | None:
    if os.environ.get("OPENCODE_TERMINAL"):  # one that OpenCode has opened for a person
        return None
    return next((name for key, name in _AGENT_VARIABLES.items() if os.environ.get(key)), None)


def _is_persons_terminal(between: list[Process], client: Process) -> bool:
    """Whether the client is an editor, and has opened this shell as a terminal of its own."""
    if not any(map(_is_interactive_shell, between)):
        return False
    inherited = inspection.environment(client.pid)
    return any(os.environ.get(key) not in (None, inherited.get(key)) for key in _TERMINAL_VARIABLES)


def _has_own_handle(found: Client, client: Process) -> bool:
    """Whether TREADLE_AGENT was set for this command, and not for the client or its server."""
    own = os.environ.get("TREADLE_AGENT")
    return bool(own) and own not in (
        found[2],
        inspection.environment(client.pid).get("TREADLE_AGENT"),
    )


def _is_sibling(record: dict[str, Any], ancestors: list[Process]) -> bool:
    """Whether one program started both that client and us, as an editor does its terminals."""
    client = system.process(int(record["client"].rsplit("|", 2)[1]))
    return client is not None and any(client.parent == each.pid for each in ancestors)


def around(home: Home) -> Client | None:
    """The client whose agent runs this command, if any."""
    named, records = _named_by_variable(), _records(home)
    ancestors = list(system.ancestors()) if records else []
    # A command left in the background loses its parent, but may stay in the client's group.
    leader = system.process(os.getpgrp()) if records and hasattr(os, "getpgrp") else None
    for depth, ancestor in enumerate([*ancestors, *filter(None, [leader])]):
        if found := _best([record for record in records if record["client"] == ancestor.token]):
            if not named and _is_persons_terminal(ancestors[:depth], ancestor):
                return None
            return (found[0], None, "") if _has_own_handle(found, ancestor) else found
    if named is None:
        return None
    alike = [r for r in records if named in re.split(r"\W", r["name"].lower())]
    return _best([r for r in alike if _is_sibling(r, ancestors)]) or (named, None, "")
