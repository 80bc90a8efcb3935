"""Transcripts in the hosts' formats, and sessions whose hooks name one."""

import json
import uuid

from support.world import Session

HOSTS = ("claude", "codex", "gemini")


def response(host, tokens, window=None):
    """Build the record of a model's response, with `tokens` of its context window used."""
    if host == "claude":
        usage = {"input_tokens": 1, "cache_creation_input_tokens": 20, "output_tokens": 300}
        usage["cache_read_input_tokens"] = tokens - 321
        return {"type": "assistant", "message": {"model": "claude-opus", "usage": usage}}
    if host == "codex":
        info = {
            "total_token_usage": {"total_tokens": tokens * 9},
            "last_token_usage": {"total_tokens": tokens},
            "model_context_window": window,
        }
        return {"type": "event_msg", "payload": {"type": "token_count", "info": info}}
    return {"type": "gemini", "content": "Done.", "tokens": {"input": 7, "total": tokens}}


def lines(*records):
    return "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records).encode()


class TranscriptSession(Session):
    """A session that has started, and whose transcript the test writes."""

    def __init__(self, world, host="claude", **env):
        super().__init__(world, host, world.repo, env)
        self._start("startup")

    def _start(self, source):
        self.transcript = self.world.write(f"{self.id}.jsonl", "", self.world.root)
        self.briefing = self.hook_context("SessionStart", source=source)

    def clear(self):
        self.hook("SessionEnd", reason="clear")
        self.id = str(uuid.uuid4())
        self._start("clear")

    def fill(self, tokens, window=None):
        with self.transcript.open("ab") as file:
            file.write(lines(response(self.host, tokens, window)))
        return self

    def reply(self, event, **fields):
        """Send a hook, and return its whole reply, or {} if it printed nothing."""
        payload = {"session_id": self.id, "cwd": str(self.cwd), "hook_event_name": event}
        payload |= {"transcript_path": str(self.transcript), **fields}
        arguments = ("hook", "--host", self.host)
        ran = self.world.cli(*arguments, stdin=json.dumps(payload), env=self.env)
        assert (ran.status, ran.err) == (0, "")
        assert not (self.world.home / "hooks.log").exists()
        return ran.json if ran.out else {}

    def hook(self, event, **fields):
        return self.reply(event, **fields).get("hookSpecificOutput", {})

    def after_tool(self, **fields):
        return self.hook_context("PostToolUse", tool_name="Read", tool_input={}, **fields)

    def denial_reason(self, command, **fields):
        """Return the hook's reason for refusing a shell command, or None."""
        reply = self.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}, **fields)
        return reply.get("permissionDecisionReason")

    def refusal(self, *arguments):
        """Run a command that must fail, and return its error code."""
        error = self.cli("--json", *arguments).json["error"]
        assert error["hint"]
        return error["code"]


def orchestrator(world, host="claude", **env):
    return TranscriptSession(world, host, TREADLE_ORCHESTRATOR="1", **env)
