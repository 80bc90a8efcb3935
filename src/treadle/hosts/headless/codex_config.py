"""Codex's settings for one launch. They go on the command line, above every file of settings."""

import hashlib
import json
import os
import sys
import tomllib
from collections.abc import Iterator
from itertools import islice
from typing import Any

from treadle.home import RUN_TOKEN
from treadle.hosts import HOSTS, launch
from treadle.hosts.base import SERVER
from treadle.hosts.codex_trust import event_name
from treadle.hosts.headless.base import Request
from treadle.hosts.headless.records import Record, read_settings

KEYS = ("CODEX_API_KEY", "OPENAI_API_KEY")

_FOLDERS_SEARCHED = 10_000
"""A link among the skills may lead anywhere."""

_COMMAND_LINE = (
    r"C:\<session-flags>\config.toml" if sys.platform == "win32" else "/<session-flags>/config.toml"
)
"""The file that Codex takes the hooks of its command line to come from."""


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def home(request: Request) -> str:
    return request.folder_in("CODEX_HOME", ".codex")


def _hash(event: str, group: dict[str, Any]) -> str:
    """What Codex records when a user trusts this hook."""
    handlers = [{**handler, "async": False} for handler in group["hooks"]]
    identity = {**group, "event_name": event_name(event), "hooks": handlers}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _connected_hooks(request: Request) -> Iterator[str]:
    """The keys of the hooks that `connect` installed."""
    folder = home(request)
    events = read_settings(os.path.join(folder, "hooks.json"), json.loads)["hooks"]
    places = [
        f"hooks.json:{event_name(event)}:{g}:{h}"
        for event in events.names
        for g, group in enumerate(events[event])
        for h, handler in enumerate(group["hooks"])
        if launch.is_hook(handler["command"].text)
    ]
    for spelling in (folder, os.path.realpath(folder)):
        yield from (os.path.join(spelling, place) for place in places)


def _config(request: Request) -> Record:
    return read_settings(os.path.join(home(request), "config.toml"), tomllib.loads)


def _trust(request: Request, level: str) -> dict[str, object]:
    folders = (request.folder, os.path.realpath(request.folder))
    return {"projects": {folder: {"trust_level": level} for folder in folders}} if level else {}


def _agent(request: Request) -> dict[str, object]:
    hooks = request.hooks("codex")
    state: dict[str, object] = {key: {"enabled": False} for key in _connected_hooks(request)}
    for event, (group,) in hooks.items():
        state[f"{_COMMAND_LINE}:{event_name(event)}:0:0"] = {"trusted_hash": _hash(event, group)}
    entries = HOSTS["codex"].entries("", request.server(), list(request.tools))
    server: Any = next(entry.value for entry in entries if entry.keys[0] == "mcp_servers")
    variables = list(dict.fromkeys([*server["env_vars"], RUN_TOKEN]))
    return {
        # To Codex the run's checkout is another repository than the one that the user trusts.
        **_trust(request, _config(request)["projects"][request.clone]["trust_level"].text),
        "features.hooks": True,
        "hooks": {**hooks, "state": state},
        f"mcp_servers.{SERVER}": {**server, "env_vars": variables, "enabled": True},
        # The environment is a listed one already, and these would keep the token from the shell.
        "shell_environment_policy": {"inherit": "all", "ignore_default_excludes": True},
    }


def _skills(checkout: str) -> Iterator[str]:
    """As Codex finds them, through links."""
    seen = set()
    for root in (".agents", ".codex"):
        walk = os.walk(os.path.join(checkout, root, "skills"), followlinks=True)
        for folder, inner, files in islice(walk, _FOLDERS_SEARCHED):
            if (real := os.path.realpath(folder)) in seen:
                inner.clear()
            elif "SKILL.md" in files:
                yield os.path.join(real, "SKILL.md")
            seen.add(real)


def _reviewer(request: Request) -> dict[str, object]:
    config = _config(request)
    return {
        "features.hooks": False,
        "features.plugins": False,
        "features.apps": False,
        # Servers run outside the sandbox.
        "mcp_servers": {name: {"enabled": False} for name in config["mcp_servers"].names},
        **_trust(request, "untrusted"),
        "project_doc_max_bytes": 0,
        "skills.include_instructions": False,
        # Unlisted, a skill is still loaded by its $name in the prompt, which holds the diff.
        "skills.config": [{"path": path, "enabled": False} for path in _skills(request.folder)],
    }


def _provider(request: Request) -> dict[str, object]:
    if not request.base_url:
        return {}
    provider = {"name": "The lane's provider", "base_url": request.base_url}
    if key := next(filter(request.environment.get, KEYS), None):
        provider["env_key"] = key
    return {"model_provider": "treadle_lane", "model_providers.treadle_lane": provider}


def overrides(request: Request) -> list[str]:
    settings = {
        "approval_policy": "never",
        # Otherwise it waits for ever on a provider that is down.
        "features.unbounded_connection_retries": False,
        **(_reviewer(request) if request.role == "review" else _agent(request)),
        **_provider(request),
    }
    return [word for key, value in settings.items() for word in ("-c", f"{key}={_toml(value)}")]
