"""Check whether Codex trusts Treadle's hooks. It silently skips untrusted ones."""

import json
import os
import re
import shutil
import subprocess
import threading
import tomllib
from collections.abc import Iterable, Iterator
from typing import Any

from treadle.hosts import marketplace_plugin
from treadle.util import files
from treadle.util.parsing import get_table
from treadle.version import VERSION

_RESPONSE_TIMEOUT = 10


def _list_hooks(folder: str) -> list[dict[str, Any]] | None:
    """Ask Codex's app server for its list of hooks; None if that fails."""
    program = shutil.which("codex")
    if program is None:
        return None
    client = {"name": "treadle", "version": VERSION}
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": client}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [folder]}},
    ]
    pipe = subprocess.PIPE
    try:
        with subprocess.Popen(
            [program, "app-server"], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=0
        ) as server:
            assert server.stdin
            assert server.stdout
            timer = threading.Timer(_RESPONSE_TIMEOUT, server.terminate)
            timer.start()
            try:
                server.stdin.write("".join(json.dumps(r) + "\n" for r in requests).encode())
                reply = next(m for m in map(json.loads, server.stdout) if m.get("id") == 2)
                return list(reply["result"]["data"][0]["hooks"])
            finally:
                timer.cancel()
                server.terminate()
    except (OSError, ValueError, LookupError, TypeError, StopIteration):
        return None


def _enumerate_tables(value: object) -> Iterator[tuple[int, dict[str, Any]]]:
    return enumerate(map(get_table, value if isinstance(value, list) else []))


def snake_case_event(event: str) -> str:
    """Convert an event's name to the form in Codex's trust records."""
    return re.sub(r"\B([A-Z])", r"_\1", event).lower()


def _trusted_keys(folder: str) -> list[str]:
    """Return the keys of the trusted hooks. Only Codex can tell if a stored hash is current."""
    config = tomllib.loads(files.read_settings(os.path.join(folder, "config.toml")) or "")
    state = {key: get_table(value) for key, value in get_table(config, "hooks", "state").items()}
    listed = _list_hooks(folder) if state else None
    if listed is None:
        return [k for k, v in state.items() if v.get("trusted_hash") and v.get("enabled", True)]
    return [h["key"] for h in listed if h.get("trustStatus") == "trusted" and h.get("enabled")]


def untrusted_plugin_events(folder: str, events: Iterable[str]) -> list[str]:
    """Return those of these events whose hook in the marketplace plugin is not trusted."""
    # A key is PLUGIN@MARKETPLACE:FILE:event_name:group:handler.
    names = {
        name
        for key in _trusted_keys(folder)
        if marketplace_plugin.is_treadle_plugin(key)
        for name in key.split(":")
    }
    return [event for event in events if snake_case_event(event) not in names]


def untrusted_events(folder: str, commands: list[object]) -> list[str]:
    """Return the events whose hook runs one of these commands and is not trusted."""
    path, trusted = os.path.join(folder, "hooks.json"), _trusted_keys(folder)
    # A key is FILE:event_name:group:handler.
    keys = {(os.path.realpath(file), *rest) for file, *rest in (k.rsplit(":", 3) for k in trusted)}
    events = get_table(json.loads(files.read_settings(path) or "{}"), "hooks")
    return [
        event
        for event, groups in events.items()
        for g, group in _enumerate_tables(groups)
        for h, handler in _enumerate_tables(group.get("hooks"))
        if handler.get("command") in commands
        and (os.path.realpath(path), snake_case_event(event), str(g), str(h)) not in keys
    ]
