"""Find the settings that make a host skip Treadle's hooks although they are installed.

Each host's files are read in the order in which the host applies them.
"""

import glob
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from treadle.git.layout import Checkout
from treadle.hosts import jsonc, marketplace_plugin
from treadle.hosts.base import MCP_SERVER_NAME, Host
from treadle.operations.admin.health import CheckStatus
from treadle.util.parsing import get_strings, get_table, parse_json, parse_toml

_TRUE = ("1", "true", "yes", "on")


@dataclass(frozen=True)
class HookBlocker:
    """A setting that disables the hooks, and how to undo it."""

    cause: str
    """A description that names the file and the key."""
    hint: str
    status: CheckStatus = "problem"


@dataclass(frozen=True)
class HostStart:
    """The folder in which a host would be started, and how it gets Treadle's hooks."""

    folder: str
    checkout: Checkout | None
    by_plugin: bool


class _SettingsLayer:
    """A settings file. One that is missing or broken sets nothing."""

    def __init__(self, *parts: str, is_managed: bool = False) -> None:
        self.path, self._is_managed = os.path.join(*parts), is_managed
        text = ""
        if os.path.isfile(self.path):
            with suppress(OSError):
                text = Path(self.path).read_text("utf-8-sig", "replace")
        is_toml = self.path.endswith(".toml")
        self.settings = parse_toml(text) if is_toml else parse_json(jsonc.strip_comments(text))

    def get(self, *keys: str) -> Any:
        return get_table(self.settings, *keys[:-1]).get(keys[-1])

    def blocker(self, *keys: str, item: str | None = None) -> HookBlocker:
        """Build the blocker for the value at `keys`, or for one `item` of the list there."""
        name, value = ".".join(keys), json.dumps(item or self.get(*keys), ensure_ascii=False)
        cause = f"lists {value} in {name}" if item else f"sets {name} to {value}"
        who = "Ask your administrator to remove" if self._is_managed else "Remove"
        return HookBlocker(f"{self.path} {cause}", f"{who} that {'entry' if item else 'setting'}.")


def _deciding_layer(layers: list[_SettingsLayer], *keys: str) -> _SettingsLayer | None:
    """Return the last of the layers that sets this key."""
    return next((layer for layer in reversed(layers) if layer.get(*keys) is not None), None)


def _check_setting(
    layers: list[_SettingsLayer], blocking_value: bool, *keys: str
) -> Iterator[HookBlocker]:
    if (layer := _deciding_layer(layers, *keys)) and layer.get(*keys) is blocking_value:
        yield layer.blocker(*keys)


def _check_variable(name: str, values: tuple[str, ...] = _TRUE) -> Iterator[HookBlocker]:
    if (value := os.environ.get(name, "").lower()) in values:
        yield HookBlocker(f"the environment sets {name} to {value}", "Unset that variable.")


def _system_folder(linux: str, macos: str, windows: str) -> str:
    return {"darwin": macos, "win32": os.path.expandvars(windows)}.get(sys.platform, linux)


def _claude_blockers(host: Host, start: HostStart) -> Iterator[HookBlocker]:
    system = _system_folder(
        "/etc/claude-code", "/Library/Application Support/ClaudeCode", r"%ProgramFiles%\ClaudeCode"
    )
    drop_ins = sorted(glob.glob(os.path.join(glob.escape(system), "managed-settings.d", "*.json")))
    managed = [
        _SettingsLayer(system, name, is_managed=True)
        for name in ("managed-settings.json", *drop_ins)
    ]
    user = _SettingsLayer(host.hooks_file())
    project = _SettingsLayer(start.folder, ".claude", "settings.json")
    folders = [start.folder, *([start.checkout.main_root()] if start.checkout else [])]
    local = [_SettingsLayer(folder, ".claude", "settings.local.json") for folder in folders]
    # A project's shared file can turn hooks off, but not back on.
    shared = [project] if project.get("disableAllHooks") else []
    yield from _check_setting([user, *shared, *local, *managed], True, "disableAllHooks")
    yield from _check_setting(managed, True, "allowManagedHooksOnly")
    if start.by_plugin:
        overrides = [project, *local, *managed]
        for name, is_enabled in get_table(user.settings, "enabledPlugins").items():
            if is_enabled and marketplace_plugin.is_treadle_plugin(name):
                yield from _check_setting(overrides, False, "enabledPlugins", name)
    elif (layer := _deciding_layer(managed, key := "strictPluginOnlyCustomization")) and (
        layer.get(key) is True or "hooks" in get_strings(layer.get(key))
    ):
        yield layer.blocker(key)
    for name in ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"):
        layer = _deciding_layer([user, *managed], "env", name)
        if layer and str(layer.get("env", name)).lower() in _TRUE:
            yield layer.blocker("env", name)
        else:
            yield from _check_variable(name)


def _codex_project_layers(
    user: _SettingsLayer, start: HostStart, default_trust: str
) -> list[_SettingsLayer]:
    """Return the trusted config files from the repository's root down to the folder.

    `default_trust` is the trust level to assume where Codex has none yet.
    """
    root = start.checkout.root if start.checkout else start.folder
    main = start.checkout.main_root() if start.checkout else root
    levels = {
        os.path.realpath(path): get_table(entry).get("trust_level")
        for path, entry in get_table(user.settings, "projects").items()
        if "\0" not in path
    }
    folder = Path(start.folder)
    folders = [
        str(each) for each in (*reversed(folder.parents), folder) if each.is_relative_to(root)
    ]
    return [
        _SettingsLayer(each, ".codex", "config.toml")
        for each in folders
        if (levels.get(each) or levels.get(root) or levels.get(main) or default_trust) == "trusted"
    ]


def _codex_blockers_assuming(
    host: Host, start: HostStart, default_trust: str
) -> Iterator[HookBlocker]:
    system = _system_folder("/etc/codex", "/etc/codex", r"%ProgramData%\OpenAI\Codex")
    user = _SettingsLayer(host.settings_folder(), "config.toml")
    required = _SettingsLayer(system, "requirements.toml", is_managed=True)
    layers = [
        _SettingsLayer(system, "config.toml", is_managed=True),
        user,
        *_codex_project_layers(user, start, default_trust),
        _SettingsLayer(system, "managed_config.toml", is_managed=True),
    ]
    # The flag's old name counts only where no file has the new one.
    for candidates in ([required], layers):
        names = [
            name
            for name in ("hooks", "codex_hooks")
            if _deciding_layer(candidates, "features", name)
        ]
        if names:
            yield from _check_setting(candidates, False, "features", names[0])
            break
    yield from _check_setting([required], True, "allow_managed_hooks_only")


def _codex_blockers(host: Host, start: HostStart) -> Iterator[HookBlocker]:
    current = list(_codex_blockers_assuming(host, start, "untrusted"))
    yield from current
    for if_trusted in _codex_blockers_assuming(host, start, "trusted"):
        if if_trusted not in current:
            cause = f"{if_trusted.cause}, which counts once you trust this folder"
            yield HookBlocker(cause, if_trusted.hint, "warning")


def _gemini_trust_blockers(
    host: Host, folder: str, layers: list[_SettingsLayer]
) -> Iterator[HookBlocker]:
    yield from _check_variable("GEMINI_RESTRICTED_MODE", ("true",))
    yield from _check_variable("GEMINI_CLI_TRUST_WORKSPACE", ("false",))
    trusts_all = any(_check_setting(layers, False, "security", "folderTrust", "enabled"))
    if trusts_all or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return
    default = os.path.join(host.settings_folder(), "trustedFolders.json")
    file = _SettingsLayer(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or default)
    covering = [
        path
        for path, level in file.settings.items()
        if "\0" not in path
        and Path(folder).is_relative_to(
            os.path.realpath(os.path.dirname(path) if level == "TRUST_PARENT" else path)
        )
    ]
    if not covering:
        hint = "Start it here, and trust the folder when it asks."
        yield HookBlocker(f"{file.path} does not list this folder as trusted", hint, "warning")
    elif file.get(rule := max(covering, key=len)) == "DO_NOT_TRUST":
        yield HookBlocker(
            file.blocker(rule).cause, "Trust the folder, with /permissions in Gemini CLI."
        )


def _gemini_blockers(host: Host, start: HostStart) -> Iterator[HookBlocker]:
    folder = _system_folder(
        "/etc/gemini-cli", "/Library/Application Support/GeminiCli", r"C:\ProgramData\gemini-cli"
    )
    path = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or os.path.join(
        folder, "settings.json"
    )
    default_path = os.path.join(os.path.dirname(path), "system-defaults.json")
    defaults = _SettingsLayer(
        os.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or default_path, is_managed=True
    )
    user = _SettingsLayer(host.settings_folder(), "settings.json")
    system = _SettingsLayer(path, is_managed=True)
    # A project's file counts as soon as the folder is trusted, which our hooks need anyway.
    layers = [defaults, user, _SettingsLayer(start.folder, ".gemini", "settings.json"), system]
    yield from _check_setting(layers, False, "hooksConfig", "enabled")
    for layer in layers:  # the layers' lists are combined
        if MCP_SERVER_NAME in get_strings(layer.get("hooksConfig", "disabled")):
            yield layer.blocker("hooksConfig", "disabled", item=MCP_SERVER_NAME)
    if start.checkout:
        yield from _gemini_trust_blockers(host, start.folder, [defaults, user, system])


def _opencode_blockers(host: Host, start: HostStart) -> Iterator[HookBlocker]:
    yield from _check_variable("OPENCODE_PURE")


def _pi_blockers(host: Host, start: HostStart) -> Iterator[HookBlocker]:
    """Yield the entries of pi's `extensions` that exclude Treadle's.

    `!GLOB` excludes an extension unless `+PATH` names it, and `-PATH` always does.
    """
    relative = f"extensions/{MCP_SERVER_NAME}.js"
    absolute = Path(host.settings_folder(), relative).as_posix()
    layer, paths = _SettingsLayer(start.folder, ".pi", "settings.json"), [absolute]
    if absolute not in get_strings(layer.get("extensions")):  # as `pi config --local` takes it over
        layer, paths = _SettingsLayer(host.settings_folder(), "settings.json"), [absolute, relative]
    entries = get_strings(layer.get("extensions"))
    exact = [entry for entry in entries if entry[1:].removeprefix("./") in paths]
    is_forced = any(entry[0] == "+" for entry in exact)
    for entry in entries:
        matches = any(fnmatchcase(path, entry[1:]) for path in (*paths, f"{MCP_SERVER_NAME}.js"))
        is_excluded = entry[:1] == "!" and matches and not is_forced
        if is_excluded or (entry[:1] == "-" and entry in exact):
            yield layer.blocker("extensions", item=entry)


_FINDERS: dict[str, Callable[[Host, HostStart], Iterator[HookBlocker]]] = {
    "claude": _claude_blockers,
    "codex": _codex_blockers,
    "gemini": _gemini_blockers,
    "opencode": _opencode_blockers,
    "pi": _pi_blockers,
}
"""The function that finds each host's blockers. Kimi Code has no such setting."""


def find(
    host: Host, folder: str, checkout: Checkout | None, *, by_plugin: bool
) -> list[HookBlocker]:
    """Find what disables the hooks when the host starts in `folder` or the checkout's root."""
    if (finder := _FINDERS.get(host.name)) is None:
        return []
    folders = [*([checkout.root] if checkout else []), os.path.realpath(folder)]
    starts = (HostStart(each, checkout, by_plugin) for each in dict.fromkeys(folders))
    return list(dict.fromkeys(each for start in starts for each in finder(host, start)))
