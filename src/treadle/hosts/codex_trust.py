"""Whether Codex has been told to trust our hooks. It skips untrusted ones without a word."""

import json
import os
import re
import shutil
import subprocess
import threading
import tomllib
from collections.abc import Iterable, Iterator
from typing import Any

from treadle import files
from treadle.hosts import bundle
from treadle.parsing import table
from treadle.version import VERSION

_SECONDS_TO_ANSWER = 10


def _ask_codex(folder: str) -> list[dict[str, Any]] | None:
    """Codex's own list of hooks, or None if it cannot be had."""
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
            timer = threading.Timer(_SECONDS_TO_ANSWER, server.terminate)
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


def _numbered(value: object) -> Iterator[tuple[int, dict[str, Any]]]:
    return enumerate(map(table, value if isinstance(value, list) else []))


def event_name(event: str) -> str:
    """As Codex spells it in its record of trust."""
    return re.sub(r"\B([A-Z])", r"_\1", event).lower()


def _trusted(folder: str) -> list[str]:
    """The hooks' keys. Only Codex can tell if a recorded hash is current."""
    config = tomllib.loads(files.read_settings(os.path.join(folder, "config.toml")) or "")
    state = {key: table(value) for key, value in table(config, "hooks", "state").items()}
    listed = _ask_codex(folder) if state else None
    if listed is None:
        return [k for k, v in state.items() if v.get("trusted_hash") and v.get("enabled", True)]
    return [h["key"] for h in listed if h.get("trustStatus") == "trusted" and h.get("enabled")]


def untrusted_in_plugin(folder: str, events: Iterable[str]) -> list[str]:
    # A key is PLUGIN@MARKETPLACE:FILE:event_name:group:handler.
    names = {name for key in _trusted(folder) if bundle.is_ours(key) for name in key.split(":")}
    return [event for event in events if event_name(event) not in names]


def untrusted(folder: str, commands: list[object]) -> list[str]:
    """The events of ours that lack trust."""
    path, trusted = os.path.join(folder, "hooks.json"), _trusted(folder)
    # A key is FILE:event_name:group:handler.
    keys = {(os.path.realpath(file), *rest) for file, *rest in (k.rsplit(":", 3) for k in trusted)}
    events = table(json.loads(files.read_settings(path) or "{}"), "hooks")
    return [
        event
        for event, groups in events.items()
        for g, group in _numbered(groups)
        for h, handler in _numbered(group.get("hooks"))
        if handler.get("command") in commands
        and (os.path.realpath(path), event_name(event), str(g), str(h)) not in keys
    ]
