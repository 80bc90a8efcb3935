"""The host adapter interface, with the hook protocol that Claude Code and Codex share."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

from treadle.platform import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MCP_SERVER_NAME = "treadle"
"""The name under which hosts know Treadle's MCP server."""

MANAGED_FILE_MARKER = "Written by `treadle connect`, which overwrites any change."
"""The text in the first line of a `ManagedFile`. It also identifies earlier releases' files."""

EXIT_WOKEN = 75
"""A waiter's exit status after a wake-up. Unlike 2, no other failure exits with it."""
WAITER_TIMEOUT = 86_400

_EVENT_TYPES = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "Stop": "stop",
    "SessionEnd": "end",
}
TOOL_FAILED_EVENT = "PostToolUseFailure"
"""The event that some hosts send in place of PostToolUse, even for a non-zero exit."""
PORTABLE_EXIT = " ; exit 0"
"""A suffix that forces exit status 0 in PowerShell 5.1, which has no `||`.

cmd passes these words on as arguments, which a hook ignores.
"""
POWERSHELLS = ("powershell", "pwsh")
_LAUNCHERS = (
    *("sh", "bash", "dash", "zsh", "fish", "cmd", *POWERSHELLS, "treadle"),
    *("python", "python3", "pythonw"),  # a Windows venv's python.exe starts the real Python
)


class HookEvent:
    """A host's hook payload, reduced to the fields that Treadle uses."""

    def __init__(self, type: str, session: str, cwd: str) -> None:
        self.type = type
        """`start`, `prompt`, `before_tool`, `after_tool`, `stop` or `end`."""
        self.session = session
        self.cwd = cwd
        self.cause = ""
        """Why a session starts or ends: `startup`, `resume`, `clear`, `compact`..."""
        self.subagent = ""
        self.name = ""
        """The host's own name for this event."""
        self.prompt = ""
        """The user's prompt. Like `command`, it is inspected and never stored."""
        self.edits: list[str] | None = None
        """Absolute paths that the tool edits. None if it edits nothing; empty if unknown."""
        self.replaced: list[str] = []
        """Those of `edits` that are written whole, deleted or moved."""
        self.command = ""
        """The command that a shell tool is about to run. It is inspected and never stored."""
        self.is_background = False
        """Whether `command` keeps running after the tool call has returned."""
        self.is_powershell = False
        """Whether `command` is PowerShell, and not for a POSIX shell."""
        self.call_id = ""
        """The id of a call to one of Treadle's MCP tools; empty for other tools."""
        self.can_add_context = True
        """Whether the model would see a reply that is not a refusal."""
        self.transcript: str | None = None
        self.window: int | None = None
        """The model's context window in tokens. Like `transcript`, None for a subagent."""
        self.tokens: int | None = None
        """The transcript's token count, if the machine that sent the event measured it."""
        self.was_continued = False
        """Whether a hook has already prevented this turn from stopping."""

    @property
    def is_tool_call(self) -> bool:
        """Whether the event comes just before or after a tool call."""
        return self.type in ("before_tool", "after_tool")


class ContextUsage:
    """The tokens in a model's context window. If that is None, `unknown_reason` says why."""

    def __init__(
        self, tokens: int | None, unknown_reason: str = "", window: int | None = None
    ) -> None:
        self.tokens = tokens
        self.unknown_reason = unknown_reason
        self.window = window
        self.host: str | None = None

    @classmethod
    def from_counts(cls, tokens: object, window: object = None) -> ContextUsage | None:
        """Build a usage from a transcript's values; None if they hold no token count.

        A failed request is recorded with no tokens, and says nothing about the size.
        """
        count = parse_token_count(tokens)
        return cls(count, window=parse_token_count(window)) if count else None

    @classmethod
    def compacted(cls) -> ContextUsage:
        """Build the usage of a context that was compacted, and whose size is not yet known."""
        return cls(None, "the context was compacted after the model's last response")


def parse_token_count(value: object) -> int | None:
    """Return a host's value if it is a valid number of tokens, and otherwise None."""
    return value if type(value) is int and 0 < value < 2**53 else None


class SettingsEntry:
    """One of Treadle's entries in a host's settings file, at the nested `keys`.

    With `in_list`, the value is one item in a list shared with others. `summary` says what it does,
    as (heading, item) pairs, so that a preview can list the items of one heading together.
    """

    def __init__(
        self,
        file: str,
        keys: list[str],
        value: object,
        summary: list[tuple[str, str]],
        in_list: bool = False,
    ) -> None:
        self.file = file
        self.keys = keys
        self.value = value
        self.summary = summary
        self.in_list = in_list


class ManagedFile:
    """A file in a host's folder that Treadle owns entirely. See `SettingsEntry.summary`."""

    def __init__(self, path: str, text: str, summary: list[tuple[str, str]]) -> None:
        self.path = path
        self.text = text
        self.summary = summary


def hook_summary(hook: str, event: str) -> tuple[str, str]:
    return f"hooks that run `{hook}` at", event


def server_summary(server: list[str]) -> tuple[str, str]:
    return "an MCP server that runs", f"`{system.shell_command(server)}`"


def approval_summary(tool: str) -> tuple[str, str]:
    return "approval in advance for Treadle's tools", tool


def absolute_path(path: str, cwd: str) -> str:
    """Resolve a path against `cwd`. On Windows, Git Bash's `/c/Users` means `C:/Users`."""
    if system.IS_WINDOWS:
        import re

        path = re.sub(r"^/(?:mnt/|cygdrive/)?([A-Za-z])(?:/|$)", r"\1:/", path)
    return os.path.join(cwd, path)


def script_arguments(process: system.Process) -> list[str]:
    """Return the arguments that may name a process's script, since its name may be `node`."""
    return [word for word in process.arguments() if not word.startswith("-")][:2]


def _prompt_text(prompt: object) -> str:
    """Return a prompt's text. A host may send it as a list of parts."""
    if not isinstance(prompt, list):
        return str(prompt or "")
    texts = (part.get("text") for part in prompt if isinstance(part, dict))
    return "\n".join(text for text in texts if isinstance(text, str))


def _prefix_with_cd(folder: str, command: str, is_powershell: bool) -> str:
    if is_powershell:
        quotes = "'\u2018\u2019\u201a\u201b"
        return "cd '" + "".join(c * 2 if c in quotes else c for c in folder) + f"'; {command}"
    return "cd '" + folder.replace("'", "'\\''") + f"' && {command}"


class Host:
    """An adapter for one agent CLI: its settings, hook protocol, tools and transcripts."""

    name: str
    """The host's name, which is also that of its program."""
    title: str
    session_variable = ""
    """The variable with the session id in the agent's shell. If "", parent processes are used."""
    mcp_client: str
    """The client name that the host gives to an MCP server."""
    edit_tools: tuple[str, ...]
    write_tool = ""
    """The edit tool that writes a whole file."""
    shell_tools: tuple[str, ...] = ("Bash",)
    """The tools that run commands."""
    shell_cwd_argument = ""
    """The shell tool's argument for running a command in another folder."""
    main_agent_id = ""
    """The `agent_id` in events that are not a subagent's."""
    runs_hooks_in_cmd = False
    """Whether the host runs hooks in cmd on Windows, rather than in PowerShell or Git Bash."""
    event_types: Mapping[str, str] = _EVENT_TYPES
    """Treadle's event type for each of the host's hook events."""
    silent_event_types: tuple[str, ...] = ()
    """The event types at which the model is shown only refusals, so other text is deferred."""
    allows_comments = False
    """Whether its JSON settings may have comments."""
    usage_markers: tuple[bytes, ...] = ()
    """Byte strings, one of which is in every transcript line that `parse_usage` can use."""
    prompt_options: tuple[str, ...] = ()
    """The options that precede a first prompt in the host's interactive command."""
    takes_first_prompt = True
    """Whether the host's interactive command accepts a first prompt."""
    file_mention = r"(?<![A-Za-z0-9_\\])@(?=\S)"
    """A pattern for an `@` in a prompt that would make the host attach a file."""
    post_connect_hint: str

    def settings_folder(self) -> str:
        """Return the folder of the user's settings for this host."""
        raise NotImplementedError

    def settings_entries(
        self, hook: str, server: list[str], tools: list[str]
    ) -> list[SettingsEntry]:
        """Return the settings that run Treadle's hook and server, and pre-approve these tools."""
        return []

    def managed_files(self, server: list[str], tools: list[str]) -> list[ManagedFile]:
        """Return the whole files that `connect` writes for this host."""
        return []

    def skills_folder(self) -> str:
        """Return the host's own skills folder, so that no host sees skills whose tools it lacks."""
        return os.path.join(self.settings_folder(), "skills")

    def other_skills_folders(self) -> list[str]:
        """Return the other folders in which the host finds skills.

        A skill of the same name there would be shown beside ours, cause a warning, or be hidden by
        it.
        """
        return [os.path.join(os.path.expanduser("~"), ".agents", "skills")]

    def has_plugin(self) -> bool:
        """Return whether the user has enabled Treadle's marketplace plugin for all projects."""
        return False

    def hooks_file(self) -> str:
        """Return the file in which `connect` puts hooks, if the host supports the plugin."""
        return ""

    def edited_paths(self, tool_input: Mapping[str, Any]) -> list[str]:
        """Return the paths that a call to an edit tool names."""
        raise NotImplementedError

    def replaced_paths(self, tool: str, tool_input: Mapping[str, Any]) -> list[str]:
        """Return the files that a call to any tool overwrites, deletes or moves."""
        return self.edited_paths(tool_input) if tool == self.write_tool else []

    def resolve_path(self, path: str, cwd: str, tool_input: Mapping[str, Any]) -> list[str]:
        """Return the absolute paths that the host may resolve an edit tool's path to."""
        return [absolute_path(path, cwd)]

    def extract_command(self, tool: str, tool_input: Mapping[str, Any]) -> str:
        """Return the command that a call to one of its shell tools runs."""
        command = tool_input.get("command")
        return command if isinstance(command, str) else ""

    def is_powershell(self, payload: Mapping[str, Any]) -> bool:
        """Return whether the shell tool that this event is about runs PowerShell."""
        return str(payload["tool_name"]).lower() in POWERSHELLS

    def shell_edits(self, command: str) -> list[str]:
        """Return the files that a shell command is certain to change, which is usually unknown."""
        return []

    def parse_usage(self, record: Any) -> ContextUsage | None:
        """Read the context size from a transcript record. Other kinds of record may raise."""
        return None

    def session_id_from_meta(self, meta: Mapping[str, object]) -> object:
        """Return the session id, if the host puts it in each MCP call's metadata."""
        return None

    def call_id_from_meta(self, meta: Mapping[str, object]) -> object:
        """Return the id that a hook saw for this MCP call, if needed to link the two."""
        return None

    def find_process(self) -> system.Process | None:
        """Find the host's process, from one of its hooks or shells."""
        return self.parent_process()

    def parent_process(self) -> system.Process | None:
        """Find the host's process, if it started this one directly or through a launcher."""
        for ancestor in system.ancestors():
            if ancestor.name not in _LAUNCHERS or self._is_run_by(ancestor):
                return ancestor if self.is_host_process(ancestor) else None
        return None

    def _is_run_by(self, launcher: system.Process) -> bool:
        """Return whether `launcher` is Python, running a script with the host's name."""
        scripts = script_arguments(launcher)[1:] if launcher.name.startswith("python") else []
        return any(os.path.basename(script).startswith(self.name) for script in scripts)

    def is_host_process(self, process: system.Process) -> bool:
        return process.name.startswith(self.name)

    def outlives_sessions(self, process: system.Process) -> bool:
        """Return whether a host process outlives its sessions, and so proves none alive."""
        return False

    def untrusted_hooks(self, commands: list[object]) -> list[str]:
        """Return the events whose hooks run these commands and still await the user's trust."""
        return []

    def untrusted_plugin_hooks(self) -> list[str]:
        """Return the events whose hook in the marketplace plugin is not yet trusted."""
        return []

    def waiter_handler(self, command: str) -> dict[str, object] | None:
        """Return a second Stop handler that runs `command` in the background.

        None if the host cannot be woken. The command waits for mail, calls `wake`, and then exits
        with `EXIT_WOKEN`.
        """
        return None

    def is_attended(self) -> bool:
        """Return whether the session is interactive. With a waiter, a headless one never ends."""
        return True

    def wake(self, session: str, text: str) -> None:
        """Start a turn in an idle session, with this text."""
        raise NotImplementedError

    def shell_command(self, arguments: list[str]) -> str:
        """Quote arguments as one command line for the shell that runs the host's hooks."""
        if system.IS_WINDOWS and not self.runs_hooks_in_cmd:
            return system.powershell_or_bash_command(arguments)
        return system.shell_command(arguments)

    def force_exit_zero(self, command: str) -> str:
        """Make a command exit with 0, even after Treadle has been removed from the machine."""
        is_portable = system.IS_WINDOWS and not self.runs_hooks_in_cmd
        return command + (PORTABLE_EXIT if is_portable else " || exit 0")

    def hook_entries(self, file: str, hook: str) -> list[SettingsEntry]:
        """Return a settings entry for each hook event.

        Codex's entries must not change between releases, or Codex would stop trusting them.
        """
        entries = []
        for event in self.event_types:
            group: dict[str, object] = {}
            if event == "PreToolUse":
                tools = [*self.edit_tools, *self.shell_tools, f"mcp__{MCP_SERVER_NAME}__.*"]
                group["matcher"] = "|".join(tools)
            group["hooks"] = [{"type": "command", "command": hook, "timeout": 3}]
            summary = [hook_summary(hook, event)]
            entries.append(SettingsEntry(file, ["hooks", event], group, summary, in_list=True))
        return entries

    def parse_event(self, payload: Mapping[str, Any]) -> HookEvent | None:
        """Parse a hook's payload; None for an event that Treadle does not use."""
        event_type = self.event_types.get(payload["hook_event_name"])
        if event_type is None:
            return None
        session, cwd = payload["session_id"], payload.get("cwd") or os.getcwd()
        if not (session and isinstance(session, str) and isinstance(cwd, str)):
            raise ValueError("the payload has no usable session_id or cwd")
        event = HookEvent(event_type, session, cwd)
        event.name, event.prompt = payload["hook_event_name"], _prompt_text(payload.get("prompt"))
        event.can_add_context = event_type not in self.silent_event_types
        event.cause = str(payload.get("source") or payload.get("reason") or "")
        agent = str(payload.get("agent_id") or "")
        event.subagent = "" if agent == self.main_agent_id else agent
        event.was_continued = bool(payload.get("stop_hook_active"))
        path, context_window = payload.get("transcript_path"), payload.get("context_window")
        if not event.subagent:
            event.transcript = path if isinstance(path, str) and path.isprintable() else None
            event.window = parse_token_count(
                isinstance(context_window, dict) and context_window.get("context_window_size")
            )
        self._parse_tool_call(event, payload)
        return event

    def _parse_tool_call(self, event: HookEvent, payload: Mapping[str, Any]) -> None:
        tool, raw_input = str(payload.get("tool_name")), payload.get("tool_input")
        tool_input = raw_input if isinstance(raw_input, dict) else {}
        paths = None
        if tool in self.edit_tools:
            paths = self.edited_paths(tool_input)
        elif tool in self.shell_tools and (command := self.extract_command(tool, tool_input)):
            event.command, event.is_powershell = command, self.is_powershell(payload)
            event.is_background = any(map(tool_input.get, ("run_in_background", "is_background")))
            paths = self.shell_edits(command) or None
            if folder := tool_input.get(self.shell_cwd_argument):
                event.command = _prefix_with_cd(str(folder), command, event.is_powershell)
        elif tool.startswith("mcp__") and MCP_SERVER_NAME in tool:
            event.call_id = str(payload.get("tool_use_id") or "")
        if paths is not None and not self.has_failed(payload):
            resolved = {path: self.resolve_path(path, event.cwd, tool_input) for path in paths}
            replaced = self.replaced_paths(tool, tool_input)
            event.edits = [absolute for path in paths for absolute in resolved[path]]
            event.replaced = [absolute for path in replaced for absolute in resolved.get(path, [])]

    def has_failed(self, payload: Mapping[str, Any]) -> bool:
        """Return whether the event follows a tool call that failed, and so edited nothing."""
        return bool(payload["hook_event_name"] == TOOL_FAILED_EVENT)

    def format_reply(self, event: HookEvent, text: str, deny: bool) -> str:
        """Format a hook's output, which adds `text` to the context or, with `deny`, refuses."""
        if deny and event.type in ("prompt", "stop"):
            return json.dumps({"decision": "block", "reason": text})
        output = {"hookEventName": event.name}
        if deny:
            output |= {"permissionDecision": "deny", "permissionDecisionReason": text}
        else:
            output["additionalContext"] = text
        return json.dumps({"hookSpecificOutput": output})
