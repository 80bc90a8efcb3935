"""Recognition of shell commands run by an MCP client that has no hooks.

Each stdio server leaves a file in the home that names its client's process. A command that runs
below that process counts as the server's agent. It is a file and not a row, so that a server which
is never called registers no agent, and starts without the store or the hub.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress

from treadle.home import Home
from treadle.platform import system
from treadle.platform.system import Process
from treadle.processes import inspection
from treadle.request import client_processes
from treadle.util import files
from treadle.util.text import DAY, escape_surrogates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

McpClient = tuple[str, str | None, str]
"""A client's name, the server whose session it has if any, and its chosen handle."""

_FIELDS = (
    *("name", "client", "server", "agent", "has_session", "folder", "is_main"),
    *("is_script", "has_other_store"),
)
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
"""Variables that each client sets for its agent's commands, with or without hooks and servers."""
_AGENT_NAMES = {
    *_AGENT_VARIABLES.values(),
    *("claude", "codex", "kimi", "kilo", "hermes", "zed", "windsurf", "continue", "crush", "amp"),
}
"""A word in the name by which each of these clients introduces itself."""
_SDK_NAME = "mcp"
"""The name of a client on the Python SDK that chooses none."""


def _folder(home: Home) -> str:
    return os.path.join(home.folder, "clients")


def _load_records(home: Home) -> list[dict[str, Any]]:
    """Load the servers' files, each with its `path` and when it was last `used`."""
    records, names = [], []
    with suppress(OSError):
        names = os.listdir(_folder(home))
    for name in names:
        if name.endswith(".json"):
            path = os.path.join(_folder(home), name)
            with suppress(OSError, ValueError, TypeError, KeyError), open(path, "rb") as file:
                written = json.load(file)
                record = {key: written[key] for key in _FIELDS}
                records.append({**record, "path": path, "used": os.path.getmtime(path)})
    return records


class ServerRegistration:
    """A stdio server's file in the home, which exists for as long as the server runs."""

    def __init__(self, home: Home, folder: str, handle: str | None, *, is_main: bool) -> None:
        """Prepare the record. `is_main` means the default toolset, which claims tasks."""
        self._home, self._path = home, ""
        client, server = client_processes.find_client(), system.find_process(os.getpid())
        if client and server and not home.broker:
            self._path = os.path.join(_folder(home), f"{os.urandom(8).hex()}.json")
            self._record = {
                "client": client.identity,
                "server": server.identity,
                "agent": (handle or os.environ.get("TREADLE_AGENT", ""))[:100],
                "has_session": not handle,
                "folder": os.path.realpath(folder),
                "is_main": is_main,
                "is_script": client_processes.is_script(client),
                "has_other_store": client_processes.has_other_store(client, home),
            }

    def renew(self, name: str) -> None:
        """Record a message from the client of that name. A full disk does not stop the server."""
        if not self._path:
            return
        with suppress(OSError):
            try:
                os.utime(self._path)
            except FileNotFoundError:
                self._home.create(_folder(self._home))
                self._remove_stale()
                record = {**self._record, "name": escape_surrogates(name[:100]).replace("\0", "?")}
                files.write_atomically(self._path, json.dumps(record).encode(), 0o600)

    def _remove_stale(self) -> None:
        for record in _load_records(self._home):
            is_running = system.is_running(record["server"])
            is_old = system.now() - record["used"] * 1000 > 7 * DAY
            if is_running is False or (is_running is None and is_old):
                with suppress(FileNotFoundError):
                    os.remove(record["path"])

    def close(self) -> None:
        with suppress(OSError):
            os.remove(self._path)


def _running(records: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return [record for record in records if system.is_running(record["server"])]


def _choose_server(records: list[dict[str, Any]]) -> McpClient | None:
    """Choose among servers: first by folder, then by the default toolset, then by last use."""

    def rank(record: dict[str, Any]) -> tuple[bool, bool, float]:
        is_here = False
        with suppress(OSError):
            is_here = os.path.join(os.getcwd(), "").startswith(os.path.join(record["folder"], ""))
        return is_here, record["is_main"], record["used"]

    best = max(records, key=rank, default=None)
    if best is None:
        return None
    return best["name"], best["server"] if best["has_session"] else None, best["agent"]


def _client_name_from_env() -> str | None:
    if os.environ.get("OPENCODE_TERMINAL"):  # a terminal that OpenCode opened for a person
        return None
    return next((name for key, name in _AGENT_VARIABLES.items() if os.environ.get(key)), None)


def _name_words(record: dict[str, Any]) -> list[str]:
    return re.split(r"[\W_]", record["name"].lower())


def _is_operators_program(servers: list[dict[str, Any]], *, used_shell: bool) -> bool:
    """Return whether these servers' client drives Treadle for a person. In doubt, False."""
    if used_shell and any(_AGENT_NAMES.intersection(_name_words(server)) for server in servers):
        return False
    names = {server["name"] for server in servers}
    if len(names) > 1 or any(server["is_script"] for server in servers):
        return True
    # An agent's client may show these signs too, but it runs its commands through a shell.
    folders = [server["folder"] for server in servers if server["is_main"]]
    return not used_shell and (
        len(folders) > len(set(folders))
        or names == {_SDK_NAME}
        or any(server["has_other_store"] for server in servers)
    )


def _has_own_handle(mcp_client: McpClient, client: Process) -> bool:
    """Return whether TREADLE_AGENT was set for this command, not for the client or server."""
    handle = os.environ.get("TREADLE_AGENT")
    if not handle or handle == mcp_client[2]:
        return False
    return handle != inspection.environment(client.pid).get("TREADLE_AGENT")


def _is_sibling(record: dict[str, Any], ancestors: list[Process]) -> bool:
    """Return whether one program started both that client and us, as an editor might."""
    client = system.find_process(int(record["client"].rsplit("|", 2)[1]))
    return client is not None and any(client.parent_pid == ancestor.pid for ancestor in ancestors)


def _possible_launchers() -> list[Process]:
    """Return our ancestors, nearest first, and then the leader of our process group.

    A command left in the background loses its parent, but may stay in the client's group.
    """
    group = os.getpgrp() if hasattr(os, "getpgrp") else os.getpid()
    ancestors = list(system.ancestors())
    is_known = group in (os.getpid(), *(ancestor.pid for ancestor in ancestors))
    leader = None if is_known else system.find_process(group)
    return [*ancestors, leader] if leader else ancestors


def find_calling_client(home: Home) -> McpClient | None:
    """Return the MCP client whose agent runs this command, if any."""
    env_name, records = _client_name_from_env(), _load_records(home)
    launchers = _possible_launchers() if records else []
    for depth, client in enumerate(launchers):
        servers = _running(record for record in records if record["client"] == client.identity)
        if (mcp_client := _choose_server(servers)) is None:
            continue
        if not env_name:
            between = launchers[:depth]
            if client_processes.is_editor_terminal(between, client):
                return None
            used_shell = client_processes.used_shell(between, client)
            if _is_operators_program(servers, used_shell=used_shell):
                continue  # an agent may have started that program
        return (mcp_client[0], None, "") if _has_own_handle(mcp_client, client) else mcp_client
    if env_name is None:
        return None
    alike = _running(r for r in records if env_name in _name_words(r) and _is_sibling(r, launchers))
    return _choose_server(alike) or (env_name, None, "")
