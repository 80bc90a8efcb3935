"""Measure hooks, commands and MCP calls on a board of 10,000 tasks."""

import json
import os
import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from measure import (
    CLI_TARGET,
    HOOK_TARGET,
    TREADLE,
    McpServer,
    cpu_seconds,
    main,
    versus_floor,
)

from treadle import Client

AGENTS = 8
FILES_EACH = 25

VERBS = ["add", "fix", "speed up", "document", "test", "remove", "rename", "split", "cache", "log"]
NOUNS = "login cart search invoice profile export webhook queue theme report".split()  # noqa: SIM905


def fill(repository: Path, count: int) -> None:
    """Fill the board: half are done, a fifth have a dependency, and eight agents reserve paths."""
    rng = random.Random(0)
    with Client(repository) as client:
        client.init()
        for number in range(1, count + 1):
            title = f"{rng.choice(VERBS)} the {rng.choice(NOUNS)} of part{number % 500}"
            client.task_add(
                title,
                body=" ".join(rng.choices(VERBS + NOUNS, k=3)) + " as agreed." * 20,
                priority=rng.randrange(5),
                after=[str(rng.randrange(1, number))] if number % 5 == 0 else [],
            )
            if number <= count // 2:
                client.task_update(str(number), status="done")
    for agent in range(AGENTS):
        with Client(repository, handle=f"agent{agent}") as client:
            client.claim(next=True, touches=[f"src/part{agent}/**"], exclusive=True)


def measure_hooks(repository: Path, home: Path, runs: int) -> Iterator[bool]:
    def hook(event: str, tool: str, path: str = "", expect: str = "") -> float:
        # The slowest case: the lease is due, so every run also writes.
        with closing(sqlite3.connect(home / "treadle.db")) as db, db:
            db.execute(
                "UPDATE actors SET seen_awake = seen_awake - 10000 WHERE session IS NOT NULL"
            )
        payload = {"session_id": "bench", "cwd": str(repository), "hook_event_name": event}
        payload |= {"tool_name": tool, "tool_use_id": os.urandom(8).hex()}
        given = {"command": path} if tool == "Bash" else {"file_path": str(repository / path)}
        text = json.dumps(payload | {"tool_input": given})
        return cpu_seconds([TREADLE, "hook", "--host", "claude"], text, expect)

    for number in range(AGENTS * FILES_EACH):
        (folder := repository / f"src/part{number % AGENTS}").mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.py").touch()
    (repository / "src/free.py").touch()
    hook("SessionStart", "", expect="claude-1")
    for name, arguments in {
        "after a read": ("PostToolUse", "Read"),
        "before an MCP call": ("PreToolUse", "mcp__treadle__claim"),
        "before an edit, allowed": ("PreToolUse", "Edit", "src/free.py"),
        "before an edit, refused": ("PreToolUse", "Edit", "src/part3/a.py", "deny"),
        "after an edit": ("PostToolUse", "Edit", "src/free.py"),
        "before a whole-file write": ("PreToolUse", "Write", "src/free.py"),
        "before a shell command": ("PreToolUse", "Bash", "pytest -q src/free.py 2>&1 | tail"),
        "after a shell command": ("PostToolUse", "Bash", "pytest -q src/free.py 2>&1 | tail"),
    }.items():
        yield versus_floor(f"hook {name}", HOOK_TARGET, runs, partial(hook, *arguments))


def measure_commands(runs: int) -> Iterator[bool]:
    for arguments in (
        "whoami",
        "status",
        "task add Measure",
        "task show T-0500",
        "task list",
        "task list --ready",
        "task list --search part77",
        "claim --next",
        "who",
        "board",
    ):
        command = [TREADLE, "--as", "runner", *arguments.split()]
        yield versus_floor(f"treadle {arguments}", CLI_TARGET, runs, partial(cpu_seconds, command))


def measure_mcp(runs: int) -> Iterator[bool]:
    with McpServer() as server:
        call = server.call
        for _ in range(runs):
            call("whoami")
            call("task_add", title="Measure")
            task = call("claim next", next=True)["task"]["id"]
            call("task_show", task=task)
            call("task_note", task=task, text="Seen")
            call("release", task=task, done=True)
            call("task_list")
            call("task_list ready", ready=True)
            call("task_list search", search="part77")
            call("task_list search, common word", search="login")
    return server.report()


def measure(repository: Path, size: int, runs: int) -> list[bool]:
    fill(repository, size)
    return [
        *measure_hooks(repository, Path.home() / ".treadle", runs),
        *measure_mcp(runs * 5),
        *measure_commands(runs),
    ]


if __name__ == "__main__":
    main(__doc__, "tasks", 10_000, measure)
