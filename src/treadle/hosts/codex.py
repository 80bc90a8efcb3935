"""The adapter for Codex, and a parser for the paths in its `apply_patch` format."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from treadle.errors import Unavailable
from treadle.hosts.base import (
    MCP_SERVER_NAME,
    WAITER_TIMEOUT,
    ContextUsage,
    Host,
    SettingsEntry,
    approval_summary,
    server_summary,
)
from treadle.platform import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def patch_paths(patch: str, *, only_replaced: bool = False) -> list[str]:
    """Return every path that an `apply_patch` text adds, changes, deletes or moves to.

    `only_replaced` leaves out the files that it changes in place.
    """
    paths = []
    in_update, updated = False, ""
    for line in patch.split("\n"):
        # Headers may be indented, except inside an update, where a space marks a context line.
        header = line if in_update and line.startswith(" ") else line.strip()
        if header.startswith(_PATCH_HEADERS):
            in_update = header.startswith(("*** Update File:", "*** Move to:"))
            kind, _, path = (part.strip() for part in header.partition(":"))
            if only_replaced and kind == "*** Update File":
                updated = path
            else:
                paths += [updated, path] if kind == "*** Move to" else [path]
    return [path for path in dict.fromkeys(paths) if path]


def _track_cwd(script: str, folders: list[str | None]) -> None:
    """Apply the `cd`s in shell text to a stack that has a folder for each open subshell.

    None stands for a folder that only running the command would reveal.
    """
    import shlex

    for match in re.finditer(
        r"[()]|(?<![^\s;&|('\"])(cd|pushd|popd)(?![\w=-])([^\n;&|()]*)", script
    ):
        if match[0] == "(":
            folders.append(folders[-1])
        elif match[0] == ")":
            del folders[max(len(folders) - 1, 1) :]
        else:
            try:
                (target,) = shlex.split(match[2])
            except ValueError:
                target = "-"
            target, before = os.path.expanduser(target), folders[-1]
            is_known = not re.search(r"^[-+]|[$`*?]", target)
            is_known = is_known and (before is not None or os.path.isabs(target))
            folders[-1] = os.path.join(before or "", target) if is_known else None


def shell_patch_paths(command: str, *, only_replaced: bool = False) -> list[str]:
    """Return the paths in the patches that a shell command passes to `apply_patch`.

    Codex reports a lone `[cd DIR &&] apply_patch <<EOF` as an edit, with the right folder, but runs
    any other form as a plain command. Relative paths follow the command's `cd`s.
    """
    if "*** Begin Patch" not in command:
        return []
    paths: list[str] = []
    folders: list[str | None] = [""]
    parts = re.split(r"(?s)(\*\*\* Begin Patch.*?(?:\*\*\* End Patch|$))", command)
    for script, patch in zip(parts[::2], parts[1::2], strict=False):
        _track_cwd(script, folders)
        last_command = re.split(r"[\n;&|]", script.rstrip())[-1]
        if re.search(r"(?:^|\()\s*apply_patch\b", last_command):
            named = patch_paths(patch, only_replaced=only_replaced)
            resolvable = named if folders[-1] is not None else filter(os.path.isabs, named)
            paths += [os.path.join(folders[-1] or "", path) for path in resolvable]
    return paths


class Codex(Host):
    """The adapter for Codex."""

    name = "codex"
    title = "Codex"
    session_variable = "CODEX_SESSION_ID"
    mcp_client = "codex-mcp-client"
    edit_tools = ("apply_patch",)
    usage_markers = (b'"token_count"', b'"compacted"')
    prompt_options = ("--",)
    post_connect_hint = (
        'Restart Codex and choose "Trust all" when it asks about hooks (or use /hooks): '
        "until then it skips them."
    )

    def settings_folder(self) -> str:
        return os.environ.get("CODEX_HOME") or os.path.join(os.path.expanduser("~"), ".codex")

    def hooks_file(self) -> str:
        return os.path.join(self.settings_folder(), "hooks.json")

    def has_plugin(self) -> bool:
        import tomllib

        from treadle.hosts import marketplace_plugin
        from treadle.hosts.json_value import load_settings

        config = load_settings(os.path.join(self.settings_folder(), "config.toml"), tomllib.loads)
        plugins = config["plugins"]
        return any(
            marketplace_plugin.is_treadle_plugin(name) and plugins[name]["enabled"]
            for name in plugins.keys
        )

    def settings_entries(
        self, hook: str, server: list[str], tools: list[str]
    ) -> list[SettingsEntry]:
        definition = {
            "command": server[0],
            "args": server[1:],
            # Otherwise Codex starts the first turn without waiting for the tools.
            "required": True,
            "startup_timeout_sec": 30,
            # Codex hides these from servers but not from hooks, and both need the same values.
            "env_vars": [
                "TREADLE_HOME",
                "TREADLE_DATABASE_URL",
                "TREADLE_PROJECT",
                "TREADLE_AGENT",
                "TREADLE_RUN_TOKEN",
                "FABRIC_DIR",
                "FABRIC_PROJECT_ID",
                "TMUX",
                "HF_HOME",
            ],
            "tools": {tool: {"approval_mode": "approve"} for tool in tools},
        }
        config = os.path.join(self.settings_folder(), "config.toml")
        summary = [server_summary(server), *map(approval_summary, tools)]
        return [
            *self.hook_entries(self.hooks_file(), hook),
            SettingsEntry(config, ["mcp_servers", MCP_SERVER_NAME], definition, summary),
        ]

    def edited_paths(self, tool_input: Mapping[str, object]) -> list[str]:
        patch = tool_input.get("command")
        return patch_paths(patch) if isinstance(patch, str) else []

    def replaced_paths(self, tool: str, tool_input: Mapping[str, object]) -> list[str]:
        read = patch_paths if tool in self.edit_tools else shell_patch_paths
        return read(str(tool_input.get("command")), only_replaced=True)

    def shell_edits(self, command: str) -> list[str]:
        return shell_patch_paths(command)

    def is_powershell(self, payload: Mapping[str, object]) -> bool:
        return system.IS_WINDOWS

    def parse_usage(self, record: Any) -> ContextUsage | None:
        if record["type"] == "compacted":
            return ContextUsage.compacted()
        if (record["type"], record["payload"]["type"]) != ("event_msg", "token_count"):
            return None
        info = record["payload"]["info"]
        return ContextUsage.from_counts(
            info["last_token_usage"]["total_tokens"], info.get("model_context_window")
        )

    def session_id_from_meta(self, meta: Mapping[str, object]) -> object:
        return meta.get("sessionId")

    def outlives_sessions(self, process: system.Process) -> bool:
        return "app-server" in process.arguments()

    def waiter_handler(self, command: str) -> dict[str, object]:
        handler = {"type": "command", "command": self.force_exit_zero(command)}
        return {**handler, "async": True, "timeout": WAITER_TIMEOUT}

    def wake(self, session: str, text: str) -> None:
        import shutil
        import subprocess

        from treadle.platform.windows_commands import command_line

        program = shutil.which("codex") or "codex"
        arguments = ["queue", "--thread", session, "--message", text]
        try:
            command: str | list[str] = [program, *arguments]
            if system.IS_WINDOWS:
                command = command_line(program, arguments, os.environ)
            subprocess.run(command, input=b"", capture_output=True, check=True, timeout=30)
        except (OSError, subprocess.SubprocessError) as error:
            raise Unavailable(
                "wake_failed",
                f"`codex queue` did not succeed ({type(error).__name__}).",
                "Check that `codex` is on the PATH, and up to date.",
            ) from None

    def untrusted_hooks(self, commands: list[object]) -> list[str]:
        from treadle.hosts import codex_trust

        return codex_trust.untrusted_events(self.settings_folder(), commands)

    def untrusted_plugin_hooks(self) -> list[str]:
        from treadle.hosts import codex_trust

        return codex_trust.untrusted_plugin_events(self.settings_folder(), self.event_types)
