"""The adapter for pi. The part that runs inside it is pi.js."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from treadle.hosts.base import TOOL_FAILED_EVENT, Host, absolute_path, script_arguments
from treadle.hosts.js_plugin import JsPluginHost
from treadle.platform import system

_UNICODE_SPACES = dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " ")


def _path_from_url(url: str) -> str:
    from urllib.parse import unquote, urlsplit

    parts = urlsplit(url.replace("\\", "/"))
    path = unquote(parts.path)
    if system.IS_WINDOWS:
        return path[1:] if parts.netloc in ("", "localhost") else f"//{parts.netloc}{path}"
    return path


def _path_variants(path: str) -> Iterator[str]:
    """Yield the variants of a path that pi tries, in its order. macOS creates such names."""
    yield path
    from unicodedata import normalize

    for form in (path, path.translate(_UNICODE_SPACES)):
        yield form
        yield form.replace(" AM.", "\u202fAM.").replace(" PM.", "\u202fPM.")
        yield normalize("NFD", form)
        yield form.replace("'", "\u2019")
        yield normalize("NFD", form).replace("'", "\u2019")


class Pi(JsPluginHost):
    """The adapter for pi."""

    name = "pi"
    title = "pi"
    session_variable = "TREADLE_PI_SESSION"
    mcp_client = "pi"
    edit_tools = ("edit", "write")
    write_tool = "write"
    shell_tools = ("bash", "powershell")
    event_types: Mapping[str, str] = {**Host.event_types, TOOL_FAILED_EVENT: "after_tool"}
    plugin_folder = "extensions"
    post_connect_hint = "Restart pi, or type /reload in it."

    def settings_folder(self) -> str:
        default = os.path.join("~", ".pi", "agent")
        return os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or default)

    def edited_paths(self, tool_input: Mapping[str, object]) -> list[str]:
        path = tool_input.get("path")
        return [path] if isinstance(path, str) else []

    def resolve_path(self, path: str, cwd: str, tool_input: Mapping[str, object]) -> list[str]:
        if path.startswith("@") and not os.path.exists(os.path.join(cwd, path.split("/")[0])):
            path = path[1:]  # as older versions of pi do
        path = _path_from_url(path) if path.startswith("file://") else os.path.expanduser(path)
        path = os.path.normpath(absolute_path(path, cwd))
        if "content" in tool_input:  # `write` takes the name as it is
            return [path]
        return [next(filter(os.path.lexists, _path_variants(path)), path)]

    def is_host_process(self, process: system.Process) -> bool:
        """Return whether a process is pi. The name must match exactly, unlike pip or pipx."""
        words = [process.name, *script_arguments(process)]
        return any(os.path.basename(w) == self.name or "pi-coding-agent" in w for w in words)
