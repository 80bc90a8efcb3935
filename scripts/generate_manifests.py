"""Write the plugin's manifests from what `connect` installs. See `make docs`."""

import json
import tomllib
from pathlib import Path

from treadle.hosts import HOSTS, marketplace_plugin
from treadle.hosts.base import MCP_SERVER_NAME, PORTABLE_EXIT
from treadle.install.connect import approved_tools
from treadle.version import VERSION

ROOT = Path(__file__).parents[1]
PLUGIN = "src/treadle/plugin"
_PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
_ABOUT = {"name": MCP_SERVER_NAME, "description": _PROJECT["description"]}
_AUTHOR = {"name": "Treadle"}


def _plugin(host):
    command = f"treadle hook --host {host} --plugin"
    # Claude Code has one text for all systems.
    hook = command + (PORTABLE_EXIT if host == "claude" else " || exit 0")
    entries = HOSTS[host].settings_entries(hook, ["treadle", "mcp"], approved_tools())
    hooks = {entry.keys[1]: [entry.value] for entry in entries if entry.keys[0] == "hooks"}
    (server,) = (entry.value for entry in entries if entry.keys[1:] == [MCP_SERVER_NAME])
    server.pop("required", None)  # or Codex would not start where `treadle` is not on the PATH
    if host == "claude":
        server["env"] = {marketplace_plugin.SERVER_VARIABLE: host}
        for group in hooks["PreToolUse"]:
            group["matcher"] = group["matcher"].replace("mcp__", f"mcp__plugin_{MCP_SERVER_NAME}_")
    else:
        for (group,) in hooks.values():
            group["hooks"][0]["commandWindows"] = command + PORTABLE_EXIT
    return _ABOUT | {
        "version": VERSION,
        "author": _AUTHOR,
        "license": _PROJECT["license"],
        "mcpServers": {MCP_SERVER_NAME: server},
        "hooks": hooks if host == "claude" else {"hooks": hooks},
    }


def texts():
    """Return each manifest's text, by path.

    Codex reads Claude Code's marketplace, but needs its own hooks and server.
    """
    listed = [_ABOUT | {"source": f"./{PLUGIN}"}]
    manifests = {
        ".claude-plugin/marketplace.json": _ABOUT | {"owner": _AUTHOR, "plugins": listed},
        f"{PLUGIN}/.claude-plugin/plugin.json": _plugin("claude"),
        f"{PLUGIN}/.codex-plugin/plugin.json": _plugin("codex"),
    }
    return {ROOT / path: f"{json.dumps(each, indent=2)}\n" for path, each in manifests.items()}


if __name__ == "__main__":
    for path, text in texts().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
