"""A session's tool calls, with the hooks that its host would send around them."""

import os
import subprocess


def bash(line, cwd):
    """Run a line with the system's own programs, which a test's PATH lacks."""
    env = os.environ | {"PATH": os.environ["PATH"] + os.pathsep + os.defpath}
    return subprocess.run(["bash", "-c", line], cwd=cwd, env=env, capture_output=True)


def call(session, tool, work, **given):
    """Do the work unless the hook refuses. Return the refusal, and the hooks' added context."""
    before = session.hook("PreToolUse", tool_name=tool, tool_input=given)
    if before.get("permissionDecision") == "deny":
        return before["permissionDecisionReason"], ""
    work()
    after = session.hook_context("PostToolUse", tool_name=tool, tool_input=given)
    return "", before.get("additionalContext", "") + after


def run(session, line):
    def work():
        bash(line, session.cwd).check_returncode()

    return call(session, "Bash", work, command=line)


def refusal(session, line):
    """Return the hook's reason for refusing a command, or "". The command is not run."""
    reply = session.hook("PreToolUse", tool_name="Bash", tool_input={"command": line})
    session.hook("PostToolUse", tool_name="Bash", tool_input={"command": line})
    return reply.get("permissionDecisionReason", "")


def write(session, path, text="replaced\n"):
    file = session.cwd / path
    return call(session, "Write", lambda: file.write_text(text), file_path=str(file))
