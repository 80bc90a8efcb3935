"""Measure reading the end of long transcripts, and the cost of an orchestrator's hooks."""

import json
import os
import sqlite3
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from measure import HOOK_TARGET, TREADLE, cpu_seconds, main, versus_floor

from treadle import Client
from treadle.hosts import HOSTS, transcript_usage

GROWTH_TARGET = 1.2
TOKENS = 123_456
SCANS = 200
"""The scans in one timing, since a single scan is too short for the clock."""

RESPONSES: dict[str, dict[str, Any]] = {
    "claude": {"type": "assistant", "message": {"usage": {"input_tokens": TOKENS}}},
    "codex": {
        "type": "event_msg",
        "payload": {"type": "token_count", "info": {"last_token_usage": {"total_tokens": TOKENS}}},
    },
    "gemini": {"type": "gemini", "tokens": {"total": TOKENS}},
}


def write_transcript(folder: Path, host: str, megabytes: int) -> Path:
    """Write a transcript in turns of 20 KB: a response, and then a tool's result."""
    result = {"type": "user", "content": "def total(cart): ...\n" * 905}
    turn = f"{json.dumps(RESPONSES[host])}\n{json.dumps(result)}\n".encode()
    path = folder / f"{host}-{megabytes}.jsonl"
    with path.open("wb") as file:
        while file.tell() < megabytes * 1_000_000:
            file.write(turn)
        os.fsync(file.fileno())  # or the disk would be busy during the timings
    return path


def time_command(path: Path) -> float:
    return cpu_seconds([TREADLE, "context", str(path)], expect=f"{TOKENS:,} tokens")


def time_scan(path: Path) -> float:
    hosts, started = list(HOSTS.values()), time.process_time()
    for _ in range(SCANS):
        if transcript_usage.measure(str(path), hosts).tokens != TOKENS:
            raise SystemExit(f"{path} was misread")
    return (time.process_time() - started) / SCANS


def time_pairs(
    name: str, runs: int, base: Callable[[], float], other: Callable[[], float], note: str = ""
) -> float:
    """Print and return the median ratio of `other` to `base`, timed alternately."""
    pairs = [(base(), other()) for _ in range(runs)]
    ratio = statistics.median(second / first for first, second in pairs)
    first, second = (statistics.median(times) * 1000 for times in zip(*pairs, strict=True))
    print(f"{name:38} {second:7.3f} ms  {ratio:4.2f}x of {first:7.3f} ms {note}")
    return ratio


def measure_growth(host: str, short: Path, long: Path, runs: int) -> Iterator[bool]:
    for name, timed in {"treadle context": time_command, "scan": time_scan}.items():
        timings, note = (partial(timed, short), partial(timed, long)), f"(target {GROWTH_TARGET}x)"
        yield time_pairs(f"{name}, {host}", runs, *timings, note) <= GROWTH_TARGET


def measure_hooks(repository: Path, path: Path, runs: int) -> Iterator[bool]:
    def hook(session: str, event: str, shell: str = "", expect: str = "") -> float:
        # The slowest case: the lease is due, so every run also writes.
        with closing(sqlite3.connect(Path.home() / ".treadle/treadle.db")) as db, db:
            db.execute("UPDATE actors SET seen_awake = seen_awake - 10000 WHERE session > ''")
        payload = {"session_id": session, "cwd": str(repository), "hook_event_name": event}
        payload |= {"transcript_path": str(path), "tool_name": "Bash", "prompt": "Continue"}
        text = json.dumps(payload | {"tool_input": {"command": shell}})
        return cpu_seconds([TREADLE, "hook", "--host", "claude"], text, expect)

    with Client(repository) as client:
        client.init()
    for number, session in enumerate(("plain", "lead"), 1):
        hook(session, "SessionStart", expect=f"claude-{number}")
    opting_in = ["env", "CLAUDE_CODE_SESSION_ID=lead", TREADLE, "orchestrate"]
    cpu_seconds(opting_in, expect="claude-2 is an orchestrator")
    for name, arguments in {
        "before a command": ("PreToolUse", "make test"),
        "before `gh pr create`": ("PreToolUse", "gh pr create --fill"),
        "after a tool": ("PostToolUse",),
        "at a prompt": ("UserPromptSubmit",),
    }.items():
        plain, lead = (partial(hook, session, *arguments) for session in ("plain", "lead"))
        time_pairs(f"orchestrator's hook {name}", runs, plain, lead, "(a plain session's)")
    after_tool = partial(hook, "lead", "PostToolUse")
    yield versus_floor("orchestrator's hook after a tool", HOOK_TARGET, runs, after_tool)


def measure(repository: Path, size: int, runs: int) -> list[bool]:
    met: list[bool] = []
    for host in RESPONSES:
        short, long = (
            write_transcript(repository.parent, host, megabytes) for megabytes in (1, size)
        )
        met += measure_growth(host, short, long, runs)
        if host == "claude":
            met += measure_hooks(repository, long, runs)
        long.unlink()
    return met


if __name__ == "__main__":
    main(__doc__, "megabytes", 200, measure)
