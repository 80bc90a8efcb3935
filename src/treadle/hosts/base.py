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
_SHELLS = ("sh", "bash", "dash", "zsh", "fish", "cmd", "powershell", "pwsh", "treadle")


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
    shell_tool = "Bash"
    shell_folder = ""
    """The shell tool's argument for running a command in another folder."""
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
        """The host's own process, if it started this one directly or through a shell."""
        for ancestor in system.ancestors():
            if ancestor.name not in _SHELLS:
                return ancestor if self.is_program(ancestor) else None
        return None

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

    def hook_entries(self, file: str, hook: str) -> list[Entry]:
        """These must not change between releases: Codex would stop trusting them."""
        entries = []
        for event in self.moments:
            group: dict[str, object] = {}
            if event == "PreToolUse":
                group["matcher"] = "|".join([*self.edit_tools, "Bash", f"mcp__{SERVER}__.*"])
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
        event.name, event.prompt = payload["hook_event_name"], str(payload.get("prompt") or "")
        event.can_speak = moment not in self.mute_at
        event.cause = str(payload.get("source") or payload.get("reason") or "")
        event.subagent = str(payload.get("agent_id") or "")
        event.was_continued = bool(payload.get("stop_hook_active"))
        path, sizes = payload.get("transcript_path"), payload.get("context_window")
        if not event.subagent:
            event.transcript = path if isinstance(path, str) and path.isprintable() else None
            event.window = count(isinstance(sizes, dict) and sizes.get("context_window_size"))
        tool, tool_input = str(payload.get("tool_name")), payload.get("tool_input")
        if tool in self.edit_tools:
            paths = self.edited_paths(tool_input) if isinstance(tool_input, dict) else []
            event.edits = [os.path.join(cwd, path) for path in paths]
        elif tool == self.shell_tool and isinstance(tool_input, dict):
            event.command = str(tool_input.get("command"))
            paths = self.shell_edits(event.command)
            event.edits = [os.path.join(cwd, path) for path in paths] or None
            if folder := tool_input.get(self.shell_folder):
                quoted = str(folder).replace("'", "'\\''")
                event.command = f"cd '{quoted}' && {event.command}"
        elif tool.startswith("mcp__") and SERVER in tool:
            event.call_id = str(payload.get("tool_use_id") or "")
        if event.edits and isinstance(tool_input, dict):
            paths = self.replaced_paths(tool, tool_input)
            event.replaced = [os.path.join(cwd, path) for path in paths]
        return event

    def reply(self, event: HookEvent, text: str, deny: bool) -> str:
        if deny and event.moment in ("prompt", "stop"):
            return json.dumps({"decision": "block", "reason": text})
        output = {"hookEventName": event.name}
        if deny:
            output |= {"permissionDecision": "deny", "permissionDecisionReason": text}
        else:
            output["additionalContext"] = text
        return json.dumps({"hookSpecificOutput": output})
