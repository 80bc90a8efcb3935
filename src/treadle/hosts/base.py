"""What a host adapter provides, with the hook contract that Claude Code and Codex share."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

from treadle import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SERVER = "treadle"
"""The name under which hosts know our MCP server."""

OWN_FILE_MARK = "Written by `treadle connect`, which overwrites any change."
"""In the first line of a file that is wholly ours. By it we know those of earlier releases."""

WOKE = 75
"""An exit status that nothing else gives by accident, as a usage error gives 2."""
WAITER_SECONDS = 86_400

_MOMENTS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "Stop": "stop",
    "SessionEnd": "end",
}
TOOL_FAILED = "PostToolUseFailure"
"""Some hosts send this in place of PostToolUse, even for a command that exits non-zero."""
PORTABLE_EXIT = " ; exit 0"
"""PowerShell 5.1 has no `||`. To cmd these are more arguments, which a hook ignores."""
POWERSHELLS = ("powershell", "pwsh")
_LAUNCHERS = (
    *("sh", "bash", "dash", "zsh", "fish", "cmd", *POWERSHELLS, "treadle"),
    *("python", "python3", "pythonw"),  # a Windows virtual environment's starts the real one
)


class HookEvent:
    """A host's payload, cut down to the facts that Treadle uses."""

    def __init__(self, moment: str, session: str, cwd: str) -> None:
        self.moment = moment
        self.session = session
        self.cwd = cwd
        self.cause = ""
        """Why a session starts or ends: `startup`, `resume`, `clear`, `compact`..."""
        self.subagent = ""
        self.name = ""
        """What the host calls this event."""
        self.prompt = ""
        """Like `command`, it is looked at and never stored."""
        self.edits: list[str] | None = None
        """Absolute paths. None if the tool edits nothing; empty if we cannot tell what."""
        self.replaced: list[str] = []
        """Those of `edits` that are written whole, deleted or moved."""
        self.command = ""
        """What a shell tool is about to run. It is looked at, and never stored."""
        self.is_background = False
        """Whether `command` goes on after the tool call has returned."""
        self.is_powershell = False
        """Whether `command` is PowerShell, and not for a POSIX shell."""
        self.call_id = ""
        """Set for a call to one of our own MCP tools."""
        self.can_speak = True
        """Whether the model would read a reply that is not a refusal."""
        self.transcript: str | None = None
        self.window: int | None = None
        """The model's, in tokens. Like `transcript`, it is None in a subagent's events."""
        self.tokens: int | None = None
        """In the transcript, if the event comes from a machine that has measured it."""
        self.was_continued = False
        """Whether this turn has already been kept from stopping."""


class Usage:
    """The size of a context, in tokens. Where that is None, `doubt` says why."""

    def __init__(self, tokens: int | None, doubt: str = "", window: int | None = None) -> None:
        self.tokens = tokens
        self.doubt = doubt
        self.window = window
        self.host: str | None = None

    @classmethod
    def of(cls, tokens: object, window: object = None) -> Usage | None:
        """A request that failed is recorded with no tokens, and says nothing of the size."""
        return cls(count(tokens), window=count(window)) if count(tokens) else None

    @classmethod
    def compacted(cls) -> Usage:
        return cls(None, "the context was cut down after the model's last response")


def count(value: object) -> int | None:
    """A number of tokens, if that is what a host's value is."""
    return value if type(value) is int and 0 < value < 2**53 else None


class Entry:
    """Something of ours in a host's settings file, at the nested `keys`.

    With `in_list`, the value is one item among other people's. `gist` says what it does, as
    headings and items, so that a preview can list the items of one heading together.
    """

    def __init__(
        self,
        file: str,
        keys: list[str],
        value: object,
        gist: list[tuple[str, str]],
        in_list: bool = False,
    ) -> None:
        self.file = file
        self.keys = keys
        self.value = value
        self.gist = gist
        self.in_list = in_list


class OwnFile:
    """A file in a host's folder that holds nothing but ours. `gist` is as in `Entry`."""

    def __init__(self, path: str, text: str, gist: list[tuple[str, str]]) -> None:
        self.path = path
        self.text = text
        self.gist = gist


def hook_gist(hook: str, event: str) -> tuple[str, str]:
    return f"hooks that run `{hook}` at", event


def server_gist(server: list[str]) -> tuple[str, str]:
    return "an MCP server that runs", f"`{system.shell_command(server)}`"


def approval_gist(tool: str) -> tuple[str, str]:
    return "approval in advance for Treadle's tools", tool


def absolute(path: str, cwd: str) -> str:
    """On Windows, hosts also take Git Bash's `/c/Users` for `C:/Users`."""
    if system.IS_WINDOWS:
        import re

        path = re.sub(r"^/(?:mnt/|cygdrive/)?([A-Za-z])(?:/|$)", r"\1:/", path)
    return os.path.join(cwd, path)


def script_of(process: system.Process) -> list[str]:
    """The words that can name a script's program, whose process may go by Node's name."""
    return [word for word in process.arguments() if not word.startswith("-")][:2]


def _text(prompt: object) -> str:
    """A prompt may be a list of parts."""
    if not isinstance(prompt, list):
        return str(prompt or "")
    texts = (part.get("text") for part in prompt if isinstance(part, dict))
    return "\n".join(text for text in texts if isinstance(text, str))


def _in_folder(folder: str, command: str, is_powershell: bool) -> str:
    if is_powershell:
        quotes = "'\u2018\u2019\u201a\u201b"
        return "cd '" + "".join(c * 2 if c in quotes else c for c in folder) + f"'; {command}"
    return "cd '" + folder.replace("'", "'\\''") + f"' && {command}"


class Host:
    name: str
    """Also the name of its program."""
    title: str
    session_variable = ""
    """Holds the session id in the agent's shell. Without one, the shell goes by its ancestors."""
    mcp_client: str
    """What it calls itself to an MCP server."""
    edit_tools: tuple[str, ...]
    write_tool = ""
    """The one among them that writes a file whole."""
    shell_tools: tuple[str, ...] = ("Bash",)
    """Those that run commands."""
    shell_folder = ""
    """A shell tool's argument for running a command in another folder."""
    main_agent = ""
    """The `agent_id` in events that are not a subagent's."""
    runs_hooks_in_cmd = False
    """On Windows. The others run them in PowerShell or Git Bash."""
    moments: Mapping[str, str] = _MOMENTS
    """What each of its hook events is to us."""
    mute_at: tuple[str, ...] = ()
    """The moments at which it shows the model nothing but a refusal. See `sessions/later.py`."""
    allows_comments = False
    """In its JSON settings."""
    usage_marks: tuple[bytes, ...] = ()
    """Every line of its transcripts that `usage` has a use for holds one of these."""
    prompt_options: tuple[str, ...] = ()
    """What comes right before a first prompt, in the command that starts it in a terminal."""
    takes_first_prompt = True
    """Whether that command can have one at all."""
    file_mention = r"(?<![A-Za-z0-9_\\])@(?=\S)"
    """An `@` in a prompt that would make it attach a file."""
    after_connecting: str

    def folder(self) -> str:
        """Where its settings are."""
        raise NotImplementedError

    def entries(self, hook: str, server: list[str], tools: list[str]) -> list[Entry]:
        """The settings that run our hook and server, and approve these tools in advance."""
        return []

    def own_files(self, server: list[str], tools: list[str]) -> list[OwnFile]:
        return []

    def skills_folder(self) -> str:
        """Its own, so that no host sees skills whose tools it lacks."""
        return os.path.join(self.folder(), "skills")

    def other_skills_folders(self) -> list[str]:
        """Where a namesake would be shown beside ours, draw a warning, or be hidden by it."""
        return [os.path.join(os.path.expanduser("~"), ".agents", "skills")]

    def has_plugin(self) -> bool:
        """Whether the user has turned on the plugin of `bundle.py`, for all projects."""
        return False

    def hooks_file(self) -> str:
        """Where `connect` puts the hooks of a host that can also have that plugin."""
        return ""

    def edited_paths(self, tool_input: Mapping[str, Any]) -> list[str]:
        raise NotImplementedError

    def replaced_paths(self, tool: str, tool_input: Mapping[str, Any]) -> list[str]:
        """The files that a call to any tool writes whole, deletes or moves."""
        return self.edited_paths(tool_input) if tool == self.write_tool else []

    def resolve(self, path: str, cwd: str, tool_input: Mapping[str, Any]) -> list[str]:
        """The absolute paths that the host may take an edit tool's path to mean."""
        return [absolute(path, cwd)]

    def command_of(self, tool: str, tool_input: Mapping[str, Any]) -> str:
        """What a call to one of its shell tools runs."""
        command = tool_input.get("command")
        return command if isinstance(command, str) else ""

    def is_powershell(self, payload: Mapping[str, Any]) -> bool:
        """Whether the shell tool that this event is about runs PowerShell."""
        return str(payload["tool_name"]).lower() in POWERSHELLS

    def shell_edits(self, command: str) -> list[str]:
        """The files that a shell command is certain to change. Mostly there is no telling."""
        return []

    def usage(self, record: Any) -> Usage | None:
        """What a record of its transcript says of the context's size. A misfit may raise."""
        return None

    def session_in_call(self, meta: Mapping[str, object]) -> object:
        """The session id, if the host puts it in each MCP call."""
        return None

    def id_of_call(self, meta: Mapping[str, object]) -> object:
        """The id that a hook saw for this MCP call, if the host needs one to link the two."""
        return None

    def process(self) -> system.Process | None:
        """The host's own process, as one of its hooks or shells finds it."""
        return self.parent_process()

    def parent_process(self) -> system.Process | None:
        """The host's own process, if it started this one directly or through a launcher."""
        for ancestor in system.ancestors():
            if ancestor.name not in _LAUNCHERS or self._is_run_by(ancestor):
                return ancestor if self.is_program(ancestor) else None
        return None

    def _is_run_by(self, launcher: system.Process) -> bool:
        """Whether this is Python, running a script with the host's name."""
        scripts = script_of(launcher)[1:] if launcher.name.startswith("python") else []
        return any(os.path.basename(each).startswith(self.name) for each in scripts)

    def is_program(self, process: system.Process) -> bool:
        return process.name.startswith(self.name)

    def serves_many(self, process: system.Process) -> bool:
        """Whether that process outlives its sessions, and so proves none of them alive."""
        return False

    def untrusted_hooks(self, commands: list[object]) -> list[str]:
        """The events for which the host will not run one of these until the user trusts it."""
        return []

    def untrusted_plugin_hooks(self) -> list[str]:
        return []

    def waiter(self, command: str) -> dict[str, object] | None:
        """A second Stop handler that runs `command` in the background, if the host can be woken.

        The command waits for mail, calls `wake`, and then exits with `WOKE`.
        """
        return None

    def is_attended(self) -> bool:
        """False in a headless run that a waiter would keep from ending."""
        return True

    def wake(self, session: str, text: str) -> None:
        """Start a turn in an idle session, with this text."""
        raise NotImplementedError

    def shell_command(self, arguments: list[str]) -> str:
        """One line that the shell in which it runs hooks takes for these arguments."""
        if system.IS_WINDOWS and not self.runs_hooks_in_cmd:
            return system.powershell_or_bash_command(arguments)
        return system.shell_command(arguments)

    def never_failing(self, command: str) -> str:
        """The same, with status 0 even after Treadle has been removed from the machine."""
        is_portable = system.IS_WINDOWS and not self.runs_hooks_in_cmd
        return command + (PORTABLE_EXIT if is_portable else " || exit 0")

    def hook_entries(self, file: str, hook: str) -> list[Entry]:
        """Codex's must not change between releases: it would stop trusting them."""
        entries = []
        for event in self.moments:
            group: dict[str, object] = {}
            if event == "PreToolUse":
                tools = [*self.edit_tools, *self.shell_tools, f"mcp__{SERVER}__.*"]
                group["matcher"] = "|".join(tools)
            group["hooks"] = [{"type": "command", "command": hook, "timeout": 3}]
            gist = [hook_gist(hook, event)]
            entries.append(Entry(file, ["hooks", event], group, gist, in_list=True))
        return entries

    def parse(self, payload: Mapping[str, Any]) -> HookEvent | None:
        """None for an event that Treadle has no use for."""
        moment = self.moments.get(payload["hook_event_name"])
        if moment is None:
            return None
        session, cwd = payload["session_id"], payload.get("cwd") or os.getcwd()
        if not (session and isinstance(session, str) and isinstance(cwd, str)):
            raise ValueError("the payload has no usable session_id or cwd")
        event = HookEvent(moment, session, cwd)
        event.name, event.prompt = payload["hook_event_name"], _text(payload.get("prompt"))
        event.can_speak = moment not in self.mute_at
        event.cause = str(payload.get("source") or payload.get("reason") or "")
        agent = str(payload.get("agent_id") or "")
        event.subagent = "" if agent == self.main_agent else agent
        event.was_continued = bool(payload.get("stop_hook_active"))
        path, sizes = payload.get("transcript_path"), payload.get("context_window")
        if not event.subagent:
            event.transcript = path if isinstance(path, str) and path.isprintable() else None
            event.window = count(isinstance(sizes, dict) and sizes.get("context_window_size"))
        self._read_call(event, payload)
        return event

    def _read_call(self, event: HookEvent, payload: Mapping[str, Any]) -> None:
        tool, given = str(payload.get("tool_name")), payload.get("tool_input")
        tool_input = given if isinstance(given, dict) else {}
        paths = None
        if tool in self.edit_tools:
            paths = self.edited_paths(tool_input)
        elif tool in self.shell_tools and (command := self.command_of(tool, tool_input)):
            event.command, event.is_powershell = command, self.is_powershell(payload)
            event.is_background = any(map(tool_input.get, ("run_in_background", "is_background")))
            paths = self.shell_edits(command) or None
            if folder := tool_input.get(self.shell_folder):
                event.command = _in_folder(str(folder), command, event.is_powershell)
        elif tool.startswith("mcp__") and SERVER in tool:
            event.call_id = str(payload.get("tool_use_id") or "")
        if paths is not None and not self.has_failed(payload):
            meant = {path: self.resolve(path, event.cwd, tool_input) for path in paths}
            replaced = self.replaced_paths(tool, tool_input)
            event.edits = [each for path in paths for each in meant[path]]
            event.replaced = [each for path in replaced for each in meant.get(path, [])]

    def has_failed(self, payload: Mapping[str, Any]) -> bool:
        """Whether the event follows a tool call that failed, and so edited nothing."""
        return bool(payload["hook_event_name"] == TOOL_FAILED)

    def reply(self, event: HookEvent, text: str, deny: bool) -> str:
        if deny and event.moment in ("prompt", "stop"):
            return json.dumps({"decision": "block", "reason": text})
        output = {"hookEventName": event.name}
        if deny:
            output |= {"permissionDecision": "deny", "permissionDecisionReason": text}
        else:
            output["additionalContext"] = text
        return json.dumps({"hookSpecificOutput": output})
