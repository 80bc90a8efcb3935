"""The settings by which each host skips our hooks although they are installed.

The order of the files is each host's own, as its real program applies it.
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
from treadle.hosts import bundle, jsonc
from treadle.hosts.base import SERVER, Host
from treadle.operations.health import Status
from treadle.parsing import parse_json, parse_toml, strings, table

_TRUE = ("1", "true", "yes", "on")


@dataclass(frozen=True)
class Switch:
    cause: str
    """Names the file and the key."""
    hint: str
    status: Status = "problem"


@dataclass(frozen=True)
class Start:
    """Where a host would be started, and how it gets our hooks."""

    folder: str
    checkout: Checkout | None
    by_plugin: bool


class _Layer:
    """A settings file. One that is missing or broken sets nothing."""

    def __init__(self, *parts: str, is_managed: bool = False) -> None:
        self.path, self._is_managed = os.path.join(*parts), is_managed
        text = ""
        if os.path.isfile(self.path):
            with suppress(OSError):
                text = Path(self.path).read_text("utf-8-sig", "replace")
        is_toml = self.path.endswith(".toml")
        self.settings = parse_toml(text) if is_toml else parse_json(jsonc.bare(text))

    def get(self, *keys: str) -> Any:
        return table(self.settings, *keys[:-1]).get(keys[-1])

    def switch(self, *keys: str, item: str | None = None) -> Switch:
        """For the value at `keys`, or for one `item` of the list there."""
        name, value = ".".join(keys), json.dumps(item or self.get(*keys), ensure_ascii=False)
        cause = f"lists {value} in {name}" if item else f"sets {name} to {value}"
        who = "Ask your administrator to remove" if self._is_managed else "Remove"
        return Switch(f"{self.path} {cause}", f"{who} that {'entry' if item else 'setting'}.")


def _deciding(layers: list[_Layer], *keys: str) -> _Layer | None:
    """The last of the layers that sets this."""
    return next((layer for layer in reversed(layers) if layer.get(*keys) is not None), None)


def _if_set(layers: list[_Layer], off: bool, *keys: str) -> Iterator[Switch]:
    if (layer := _deciding(layers, *keys)) and layer.get(*keys) is off:
        yield layer.switch(*keys)


def _if_variable(name: str, values: tuple[str, ...] = _TRUE) -> Iterator[Switch]:
    if (value := os.environ.get(name, "").lower()) in values:
        yield Switch(f"the environment sets {name} to {value}", "Unset that variable.")


def _system_folder(linux: str, macos: str, windows: str) -> str:
    return {"darwin": macos, "win32": os.path.expandvars(windows)}.get(sys.platform, linux)


def _claude(host: Host, start: Start) -> Iterator[Switch]:
    system = _system_folder(
        "/etc/claude-code", "/Library/Application Support/ClaudeCode", r"%ProgramFiles%\ClaudeCode"
    )
    drop_ins = sorted(glob.glob(os.path.join(glob.escape(system), "managed-settings.d", "*.json")))
    managed = [
        _Layer(system, name, is_managed=True) for name in ("managed-settings.json", *drop_ins)
    ]
    user, project = _Layer(host.hooks_file()), _Layer(start.folder, ".claude", "settings.json")
    folders = [start.folder, *([start.checkout.main()] if start.checkout else [])]
    local = [_Layer(folder, ".claude", "settings.local.json") for folder in folders]
    # A project's shared file can turn hooks off, but not back on.
    shared = [project] if project.get("disableAllHooks") else []
    yield from _if_set([user, *shared, *local, *managed], True, "disableAllHooks")
    yield from _if_set(managed, True, "allowManagedHooksOnly")
    if start.by_plugin:
        for name in filter(bundle.is_ours, table(user.settings, "enabledPlugins")):
            if user.get("enabledPlugins", name):
                yield from _if_set([project, *local, *managed], False, "enabledPlugins", name)
    elif (layer := _deciding(managed, key := "strictPluginOnlyCustomization")) and (
        layer.get(key) is True or "hooks" in strings(layer.get(key))
    ):
        yield layer.switch(key)
    for name in ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"):
        layer = _deciding([user, *managed], "env", name)
        if layer and str(layer.get("env", name)).lower() in _TRUE:
            yield layer.switch("env", name)
        else:
            yield from _if_variable(name)


def _codex_project(user: _Layer, start: Start, unasked: str) -> list[_Layer]:
    """The files from the repository's root down to the folder, where Codex trusts them.

    `unasked` is the trust level to assume where it has none yet.
    """
    root = start.checkout.root if start.checkout else start.folder
    main = start.checkout.main() if start.checkout else root
    levels = {
        os.path.realpath(path): table(entry).get("trust_level")
        for path, entry in table(user.settings, "projects").items()
        if "\0" not in path
    }
    folder = Path(start.folder)
    folders = [
        str(each) for each in (*reversed(folder.parents), folder) if each.is_relative_to(root)
    ]
    return [
        _Layer(each, ".codex", "config.toml")
        for each in folders
        if (levels.get(each) or levels.get(root) or levels.get(main) or unasked) == "trusted"
    ]


def _codex_if(host: Host, start: Start, unasked: str) -> Iterator[Switch]:
    system = _system_folder("/etc/codex", "/etc/codex", r"%ProgramData%\OpenAI\Codex")
    user = _Layer(host.folder(), "config.toml")
    required = _Layer(system, "requirements.toml", is_managed=True)
    layers = [
        _Layer(system, "config.toml", is_managed=True),
        user,
        *_codex_project(user, start, unasked),
        _Layer(system, "managed_config.toml", is_managed=True),
    ]
    # The flag's old name counts only where no file has the new one.
    for among in ([required], layers):
        names = [name for name in ("hooks", "codex_hooks") if _deciding(among, "features", name)]
        if names:
            yield from _if_set(among, False, "features", names[0])
            break
    yield from _if_set([required], True, "allow_managed_hooks_only")


def _codex(host: Host, start: Start) -> Iterator[Switch]:
    now = list(_codex_if(host, start, "untrusted"))
    yield from now
    for later in _codex_if(host, start, "trusted"):
        if later not in now:
            cause = f"{later.cause}, which counts once you trust this folder"
            yield Switch(cause, later.hint, "warning")


def _gemini_distrust(host: Host, folder: str, layers: list[_Layer]) -> Iterator[Switch]:
    yield from _if_variable("GEMINI_RESTRICTED_MODE", ("true",))
    yield from _if_variable("GEMINI_CLI_TRUST_WORKSPACE", ("false",))
    trusts_all = any(_if_set(layers, False, "security", "folderTrust", "enabled"))
    if trusts_all or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return
    default = os.path.join(host.folder(), "trustedFolders.json")
    file = _Layer(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or default)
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
        yield Switch(f"{file.path} does not list this folder as trusted", hint, "warning")
    elif file.get(rule := max(covering, key=len)) == "DO_NOT_TRUST":
        yield Switch(file.switch(rule).cause, "Trust the folder, with /permissions in Gemini CLI.")


def _gemini(host: Host, start: Start) -> Iterator[Switch]:
    folder = _system_folder(
        "/etc/gemini-cli", "/Library/Application Support/GeminiCli", r"C:\ProgramData\gemini-cli"
    )
    path = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or os.path.join(
        folder, "settings.json"
    )
    beside = os.path.join(os.path.dirname(path), "system-defaults.json")
    defaults = _Layer(os.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or beside, is_managed=True)
    user, system = _Layer(host.folder(), "settings.json"), _Layer(path, is_managed=True)
    # A project's file counts as soon as the folder is trusted, which our hooks need anyway.
    layers = [defaults, user, _Layer(start.folder, ".gemini", "settings.json"), system]
    yield from _if_set(layers, False, "hooksConfig", "enabled")
    for layer in layers:  # these lists add up
        if SERVER in strings(layer.get("hooksConfig", "disabled")):
            yield layer.switch("hooksConfig", "disabled", item=SERVER)
    if start.checkout:
        yield from _gemini_distrust(host, start.folder, [defaults, user, system])


def _opencode(host: Host, start: Start) -> Iterator[Switch]:
    yield from _if_variable("OPENCODE_PURE")


def _pi(host: Host, start: Start) -> Iterator[Switch]:
    """`!GLOB` leaves an extension out unless `+PATH` names it, and `-PATH` does in any case."""
    relative = f"extensions/{SERVER}.js"
    absolute = Path(host.folder(), relative).as_posix()
    layer, paths = _Layer(start.folder, ".pi", "settings.json"), [absolute]
    if absolute not in strings(layer.get("extensions")):  # as `pi config --local` takes it over
        layer, paths = _Layer(host.folder(), "settings.json"), [absolute, relative]
    entries = strings(layer.get("extensions"))
    exact = [entry for entry in entries if entry[1:].removeprefix("./") in paths]
    is_forced = any(entry[0] == "+" for entry in exact)
    for entry in entries:
        matches = any(fnmatchcase(path, entry[1:]) for path in (*paths, f"{SERVER}.js"))
        if (entry[:1] == "-" and entry in exact) or (
            entry[:1] == "!" and matches and not is_forced
        ):
            yield layer.switch("extensions", item=entry)


_READERS: dict[str, Callable[[Host, Start], Iterator[Switch]]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "opencode": _opencode,
    "pi": _pi,
}
"""Kimi Code has no such setting."""


def find(host: Host, folder: str, checkout: Checkout | None, *, by_plugin: bool) -> list[Switch]:
    """What keeps our hooks from running, if the host is started here or at the checkout's root."""
    read = _READERS.get(host.name)
    folders = [*([checkout.root] if checkout else []), os.path.realpath(folder)]
    starts = (Start(each, checkout, by_plugin) for each in dict.fromkeys(folders))
    return (
        list(dict.fromkeys(each for start in starts for each in read(host, start))) if read else []
    )
