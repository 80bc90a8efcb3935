"""Measures the speed targets on a board of 10,000 tasks. Run it with `make bench`.

Each process is timed by its CPU time, right after one run of the floor, and the figure is the
median of those pairs' ratios. MCP calls are timed by the clock, from request to reply.
"""

import argparse
import compileall
import itertools
import json
import os
import platform
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import treadle
from treadle import Client

TREADLE = str(Path(sys.executable).with_name("treadle"))
FLOOR = [sys.executable, "-c", "import json, sqlite3"]
HOOK_TARGET, CLI_TARGET, MCP_TARGET_MS = 1.6, 3.5, 5.0
AGENTS = 8

VERBS = ["add", "fix", "speed up", "document", "test", "remove", "rename", "split", "cache", "log"]
NOUNS = [
    "login",
    "cart",
    "search",
    "invoice",
    "profile",
    "export",
    "webhook",
    "queue",
    "theme",
    "report",
]


def fill(repository: Path, count: int) -> None:
    """Half of the tasks are done, a fifth depend on another, and eight agents hold reservations."""
    chance = random.Random(0)
    with Client(repository) as client:
        client.init()
        for number in range(1, count + 1):
            title = f"{chance.choice(VERBS)} the {chance.choice(NOUNS)} of part{number % 500}"
            client.task_add(
                title,
                body=" ".join(chance.choices(VERBS + NOUNS, k=3)) + " as agreed." * 20,
                priority=chance.randrange(5),
                after=[str(chance.randrange(1, number))] if number % 5 == 0 else [],
            )
            if number <= count // 2:
                client.task_update(str(number), status="done")
    for agent in range(AGENTS):
        with Client(repository, handle=f"agent{agent}") as client:
            client.claim(next=True, touches=[f"src/part{agent}/**"], exclusive=True)


def cpu_seconds(command: list[str], stdin: str = "", expect: str = "") -> float:
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:
        assert child.stdin
        assert child.stdout
        child.stdin.write(stdin)
        child.stdin.close()
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0 or expect not in output:
        raise SystemExit(f"{command} failed: {output}")
    return usage.ru_utime + usage.ru_stime


def paired(name: str, target: float, runs: int, measure: Callable[[], float]) -> bool:
    pairs = [(cpu_seconds(FLOOR), measure()) for _ in range(runs)]
    ratio = statistics.median(ours / floor for floor, ours in pairs)
    floor, ours = (statistics.median(times) * 1000 for times in zip(*pairs, strict=True))
    verdict = "" if ratio <= target else "  MISSED"
    print(f"{name:38} {ours:6.1f} ms  {ratio:4.2f}x of {floor:4.1f} ms (target {target}x){verdict}")
    return ratio <= target


def hooks(repository: Path, home: Path, runs: int) -> Iterator[bool]:
    def hook(event: str, tool: str, path: str = "", expect: str = "") -> float:
        # The dearest case: the lease is due, so every run also writes.
        with closing(sqlite3.connect(home / "treadle.db")) as db, db:
            db.execute(
                "UPDATE actors SET seen_awake = seen_awake - 10000 WHERE session IS NOT NULL"
            )
        payload = {"session_id": "bench", "cwd": str(repository), "hook_event_name": event}
        payload |= {"tool_name": tool, "tool_use_id": os.urandom(8).hex()}
        text = json.dumps(payload | {"tool_input": {"file_path": str(repository / path)}})
        return cpu_seconds([TREADLE, "hook", "--host", "claude"], text, expect)

    hook("SessionStart", "", expect="claude-1")
    for name, arguments in {
        "after a read": ("PostToolUse", "Read"),
        "before an MCP call": ("PreToolUse", "mcp__treadle__claim"),
        "before an edit, allowed": ("PreToolUse", "Edit", "src/free.py"),
        "before an edit, refused": ("PreToolUse", "Edit", "src/part3/a.py", "deny"),
        "after an edit": ("PostToolUse", "Edit", "src/free.py"),
    }.items():
        yield paired(f"hook {name}", HOOK_TARGET, runs, partial(hook, *arguments))
    if (home / "hooks.log").exists():
        raise SystemExit(f"a hook failed: {(home / 'hooks.log').read_text()}")


def commands(runs: int) -> Iterator[bool]:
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
        yield paired(f"treadle {arguments}", CLI_TARGET, runs, partial(cpu_seconds, command))


def mcp_calls(runs: int) -> Iterator[bool]:
    ids = itertools.count(1)
    pipes = subprocess.PIPE
    with subprocess.Popen([TREADLE, "mcp"], stdin=pipes, stdout=pipes, text=True) as server:

        def request(method: str, **params: object) -> tuple[float, str]:
            assert server.stdout
            message = json.dumps(
                {"jsonrpc": "2.0", "id": next(ids), "method": method, "params": params}
            )
            started = time.perf_counter()
            print(message, file=server.stdin, flush=True)
            reply = server.stdout.readline()
            return (time.perf_counter() - started) * 1000, reply

        client = {"name": "bench", "version": "0"}
        request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin)
        times: dict[str, list[float]] = {}

        def call(label: str, **arguments: object) -> str:
            name, meta = label.split()[0], {"sessionId": "bench"}
            elapsed, reply = request("tools/call", name=name, arguments=arguments, _meta=meta)
            result = json.loads(reply)["result"]
            if result.get("isError"):
                raise SystemExit(f"{label} failed: {reply}")
            times.setdefault(label, []).append(elapsed)
            return str(result["content"][0]["text"])

        for _ in range(runs):
            call("whoami")
            call("task_add", title="Measure")
            task = json.loads(call("claim next", next=True))["task"]["id"]
            call("task_show", task=task)
            call("task_note", task=task, text="Seen")
            call("release", task=task, done=True)
            call("task_list")
            call("task_list ready", ready=True)
            call("task_list search", search="part77")
            call("task_list search, common word", search="login")
    for label, measured in times.items():
        median = statistics.median(measured)
        verdict = "" if median <= MCP_TARGET_MS else "  MISSED"
        print(f"MCP {label:34} {median:6.1f} ms  (target {MCP_TARGET_MS} ms){verdict}")
        yield median <= MCP_TARGET_MS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=10_000)
    parser.add_argument(
        "--runs", type=int, default=40, help="pairs a process; MCP gets five times as many"
    )
    options = parser.parse_args()
    compileall.compile_dir(Path(treadle.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory(prefix="treadle-bench-") as scratch:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=scratch, CLAUDE_PID=str(os.getppid()))
        repository = Path(scratch).resolve() / "shop"
        subprocess.run(["git", "init", "--quiet", repository], check=True)
        os.chdir(repository)
        fill(repository, options.tasks)
        print(
            f"{options.tasks:,} tasks; {os.cpu_count()} cores, {platform.machine()}, "
            f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
        )
        met = [
            *hooks(repository, Path(scratch) / ".treadle", options.runs),
            *mcp_calls(options.runs * 5),
            *commands(options.runs),
        ]
        os.chdir("/")
    print(f"{sum(met)} of {len(met)} targets met")


if __name__ == "__main__":
    main()
