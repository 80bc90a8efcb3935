"""Codex's settings for one launch. They go on the command line, above every file of settings."""

import hashlib
import json
import os
import sys
import tomllib
from collections.abc import Iterator
from itertools import islice
from typing import Any

from treadle.home import RUN_TOKEN_VARIABLE
from treadle.hosts import HOSTS, launch
from treadle.hosts.base import MCP_SERVER_NAME
from treadle.hosts.codex_trust import snake_case_event
from treadle.hosts.headless.base import LaunchRequest
from treadle.hosts.headless.records import JsonValue, read_settings

_KEYS = ("CODEX_API_KEY", "OPENAI_API_KEY")

_MAX_FOLDERS_SEARCHED = 10_000
"""A bound on the search, since a symlink among the skills may lead anywhere."""

_COMMAND_LINE_SOURCE = (
    r"C:\<session-flags>\config.toml" if sys.platform == "win32" else "/<session-flags>/config.toml"
)
"""The file name to which Codex attributes hooks that are given on its command line."""


def _format_toml(value: object) -> str:
    if isinstance(value, dict):
        return (
            "{"
            + ",".join(f"{_format_toml(key)}={_format_toml(item)}" for key, item in value.items())
            + "}"
        )
    if isinstance(value, list):
        return "[" + ",".join(map(_format_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _codex_home(request: LaunchRequest) -> str:
    return request.folder_from_variable("CODEX_HOME", ".codex")


def _trust_hash(event: str, group: dict[str, Any]) -> str:
    """Compute the hash that Codex records when a user trusts this hook."""
    handlers = [{**handler, "async": False} for handler in group["hooks"]]
    identity = {**group, "event_name": snake_case_event(event), "hooks": handlers}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _connected_hook_keys(request: LaunchRequest) -> Iterator[str]:
    """Yield the keys of the hooks that `connect` installed."""
    folder = _codex_home(request)
    events = read_settings(os.path.join(folder, "hooks.json"), json.loads)["hooks"]
    keys = [
        f"hooks.json:{snake_case_event(event)}:{g}:{h}"
        for event in events.keys
        for g, group in enumerate(events[event])
        for h, handler in enumerate(group["hooks"])
        if launch.is_hook_command(handler["command"].text)
    ]
    for variant in (folder, os.path.realpath(folder)):
        yield from (os.path.join(variant, key) for key in keys)


def _user_config(request: LaunchRequest) -> JsonValue:
    return read_settings(os.path.join(_codex_home(request), "config.toml"), tomllib.loads)


def _trust_settings(request: LaunchRequest, level: str) -> dict[str, object]:
    folders = (request.folder, os.path.realpath(request.folder))
    return {"projects": {folder: {"trust_level": level} for folder in folders}} if level else {}


def _agent_settings(request: LaunchRequest) -> dict[str, object]:
    hooks = request.hook_settings("codex")
    state: dict[str, object] = {key: {"enabled": False} for key in _connected_hook_keys(request)}
    for event, (group,) in hooks.items():
        state[f"{_COMMAND_LINE_SOURCE}:{snake_case_event(event)}:0:0"] = {
            "trusted_hash": _trust_hash(event, group)
        }
    entries = HOSTS["codex"].settings_entries("", request.server_command(), list(request.tools))
    server: Any = next(entry.value for entry in entries if entry.keys[0] == "mcp_servers")
    variables = list(dict.fromkeys([*server["env_vars"], RUN_TOKEN_VARIABLE]))
    return {
        # To Codex the run's checkout is another repository than the one that the user trusts.
        **_trust_settings(
            request, _user_config(request)["projects"][request.clone]["trust_level"].text
        ),
        "features.hooks": True,
        "hooks": {**hooks, "state": state},
        f"mcp_servers.{MCP_SERVER_NAME}": {**server, "env_vars": variables, "enabled": True},
        # The environment is already filtered, and the defaults would hide the run's token.
        "shell_environment_policy": {"inherit": "all", "ignore_default_excludes": True},
    }


def _find_skills(checkout: str) -> Iterator[str]:
    """Yield the checkout's skill files as Codex finds them, following symlinks."""
    seen = set()
    for root in (".agents", ".codex"):
        walk = os.walk(os.path.join(checkout, root, "skills"), followlinks=True)
        for folder, inner, files in islice(walk, _MAX_FOLDERS_SEARCHED):
            if (real := os.path.realpath(folder)) in seen:
                inner.clear()
            elif "SKILL.md" in files:
                yield os.path.join(real, "SKILL.md")
            seen.add(real)


def _reviewer_settings(request: LaunchRequest) -> dict[str, object]:
    config = _user_config(request)
    return {
        "features.hooks": False,
        "features.plugins": False,
        "features.apps": False,
        # Servers run outside the sandbox.
        "mcp_servers": {name: {"enabled": False} for name in config["mcp_servers"].keys},
        **_trust_settings(request, "untrusted"),
        "project_doc_max_bytes": 0,
        "skills.include_instructions": False,
        # Unlisted, a skill is still loaded by its $name in the prompt, which holds the diff.
        "skills.config": [
            {"path": path, "enabled": False} for path in _find_skills(request.folder)
        ],
    }


def _provider_settings(request: LaunchRequest) -> dict[str, object]:
    if not request.base_url:
        return {}
    provider = {"name": "The lane's provider", "base_url": request.base_url}
    if key := next(filter(request.environment.get, _KEYS), None):
        provider["env_key"] = key
    return {"model_provider": "treadle_lane", "model_providers.treadle_lane": provider}


def _config_overrides(request: LaunchRequest) -> list[str]:
    """Return the `-c` options that hold the settings for a launch."""
    settings = {
        "approval_policy": "never",
        # Otherwise it waits for ever on a provider that is down.
        "features.unbounded_connection_retries": False,
        **(_reviewer_settings(request) if request.role == "review" else _agent_settings(request)),
        **_provider_settings(request),
    }
    return [
        word for key, value in settings.items() for word in ("-c", f"{key}={_format_toml(value)}")
    ]
