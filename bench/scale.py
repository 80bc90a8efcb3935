"""Compares a board of 100,000 tasks and 1,000,000 events with one of 1,000 tasks.

Then sixteen processes write to the large one at once, and both are audited.
"""

import json
import multiprocessing
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from threading import Barrier
from typing import Any

import psutil
from boards import COMMON, RARE, RARE_TASKS, Copy, fill, hook_payload
from measure import TREADLE, Server, compared, cpu_seconds, main

from treadle import TreadleError
from treadle.operations.core.executor import Executor
from treadle.operations.internal import dashboard_queries

SMALL, TARGET = 1_000, 1.5
WRITERS, ROUNDS, P99_MS, WORST_MS = 16, 100, 100, 1000
AUDIT_SECONDS, AUDIT_GROWTH = 30, 1.25


def in_turns(copies: list[Copy], runs: int, measure: Callable[[Copy], float]) -> list[Any]:
    return [tuple(map(measure, copies)) for _ in range(runs)]


def commands(copies: list[Copy], runs: int) -> Iterator[bool]:
    def run(arguments: str, expect: str, copy: Copy) -> float:
        return 1000 * cpu_seconds(copy.command("--as", "runner", *arguments.split()), "", expect)

    for arguments, expect in {
        "task add Measure": "Added T-",
        "claim --next": "Claimed T-",
        "task list --ready": "T-",
        f"task list --search {RARE}": "T-",
        f"task list --search {COMMON}": COMMON,
    }.items():
        pairs = in_turns(copies, runs, partial(run, arguments, expect))
        yield from compared(arguments, pairs, at_most=TARGET)
    for arguments in ("task list", "task show 500", "status", "board", "whoami", "who", "standup"):
        compared(arguments, in_turns(copies, runs // 4 + 1, partial(run, arguments, "")))


def hooks(copies: list[Copy], runs: int) -> None:
    def run(arguments: tuple[str, ...], expect: str, copy: Copy) -> float:
        command = [TREADLE, "hook", "--host", "claude", "--home", str(copy.home)]
        return 1000 * cpu_seconds(command, hook_payload(copy, *arguments), expect)

    for name, (arguments, expect) in {
        "at a session's start": (("SessionStart",), "claude-1"),
        "at a prompt": (("UserPromptSubmit",), ""),
        "before an edit, refused": (("PreToolUse", "Edit", "src/part3/a.py"), "deny"),
        "after an edit": (("PostToolUse", "Edit", "src/free.py"), ""),
    }.items():
        compared(f"hook {name}", in_turns(copies, runs, partial(run, arguments, expect)))


def mcp_round(server: Server) -> dict[str, float]:
    times = {}

    def call(label: str, **arguments: object) -> Any:
        times[label], text = server.timed(label.split()[0], **arguments)
        return json.loads(text)

    call("task_add", title="Measure")
    task = call("claim next", next=True)["task"]
    assert task["status"] == "running"
    server.timed("release", task=task["id"], done=True)
    assert {each["ready"] for each in call("task_list ready", ready=True)["items"]} == {True}
    assert call("task_list search, rare word", search=RARE)["total"] == RARE_TASKS
    assert COMMON in call("task_list search, common word", search=COMMON)["items"][0]["title"]
    return times


def mcp_calls(copies: list[Copy], runs: int) -> Iterator[bool]:
    with Server(copies[0].command("mcp")) as small, Server(copies[1].command("mcp")) as large:
        rounds = [(mcp_round(small), mcp_round(large)) for _ in range(runs)]
    for label in rounds[0][0]:
        pairs = [(first[label], second[label]) for first, second in rounds]
        yield from compared(f"MCP {label}", pairs, at_most=TARGET)


def dashboard(copies: list[Copy], runs: int) -> None:
    def read(operation: Any, arguments: dict[str, object], copy: Copy) -> float:
        with closing(Executor(str(copy.repository), home=str(copy.home))) as executor:
            executor.run(operation, arguments)
            started = time.perf_counter()
            executor.run(operation, arguments)
            return 1000 * (time.perf_counter() - started)

    for name, (operation, arguments) in {
        "columns": (dashboard_queries.columns, {}),
        "closed tasks": (dashboard_queries.latest_tasks, {"status": "done"}),
        "agents": (dashboard_queries.agent_list, {}),
    }.items():
        pairs = in_turns(copies, runs, partial(read, operation, arguments))
        compared(f"dashboard's {name}", pairs)


def write(copy: Copy, start: Barrier, number: int) -> tuple[list[float], int]:
    """The time of each write, and how many failed."""
    times, errors = [], 0

    def timed(call: Callable[..., Any], *arguments: str, **options: object) -> Any:
        started = time.perf_counter()
        result = call(*arguments, **options)
        times.append(1000 * (time.perf_counter() - started))
        return result

    with copy.client(f"writer{number}") as client:
        client.whoami()
        start.wait()
        for _ in range(ROUNDS):
            try:
                timed(client.task_add, "Written")
                task = timed(client.claim, next=True)["task"]["id"]
                timed(client.task_note, task, "Seen")
                timed(client.release, task, done=True)
            except TreadleError as error:
                print(error)
                errors += 1
    return times, errors


def writers(copy: Copy) -> bool:
    with multiprocessing.Manager() as manager, ProcessPoolExecutor(WRITERS) as pool:
        results = list(pool.map(partial(write, copy, manager.Barrier(WRITERS)), range(WRITERS)))
    times, errors = [t for each, _ in results for t in each], sum(n for _, n in results)
    p99 = statistics.quantiles(times, n=100)[-1]
    met = not errors and p99 < P99_MS and max(times) < WORST_MS
    print(
        f"{WRITERS} writers, {len(times):,} writes: {errors} errors,"
        f" p50 {statistics.median(times):.0f} ms, p99 {p99:.0f} ms (target {P99_MS}),"
        f" worst {max(times):.0f} ms (target {WORST_MS}){'' if met else '  MISSED'}"
    )
    return met


def audit(copy: Copy) -> tuple[bool, float]:
    """Whether it was in time, and its peak of memory in MB."""
    started, peak, cpu = time.perf_counter(), 0, 0.0
    with psutil.Popen(copy.command("audit", "--json"), stdout=subprocess.PIPE) as child:
        # Sampled, since the peak that the kernel reports of a child includes its parent's.
        while child.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak, cpu = max(peak, child.memory_info().rss), sum(child.cpu_times()[:2])
            time.sleep(0.02)
        seconds, found = time.perf_counter() - started, json.load(child.stdout)
    if not found.get("ok"):
        raise SystemExit(f"the audit failed: {found}")
    print(
        f"audit of {found['events']:9,} events: {seconds:4.1f} s (target {AUDIT_SECONDS}),"
        f" {cpu:.1f} s of CPU, at most {peak / 1e6:.0f} MB"
        f"{'' if seconds < AUDIT_SECONDS else '  MISSED'}"
    )
    return seconds < AUDIT_SECONDS, peak / 1e6


def compare(copies: list[Copy], runs: int) -> list[bool]:
    met = [*mcp_calls(copies, runs * 3), *commands(copies, runs)]
    hooks(copies, runs // 4 + 1)
    dashboard(copies, runs // 4 + 1)
    met.append(writers(copies[1]))
    (_, small), (is_in_time, large) = map(audit, copies)
    met.append(is_in_time)
    met += compared("audit's memory", [(small, large)], at_most=AUDIT_GROWTH, unit="MB")
    for copy in copies:
        if (log := copy.home / "hooks.log").exists():
            raise SystemExit(f"a hook failed: {log.read_text()}")
    return met


def measure(repository: Path, size: int, runs: int) -> list[bool]:
    copies = [fill(repository.parent / "small", SMALL), fill(repository.parent / "large", size)]
    for copy in copies:
        with copy.client() as client:
            status = client.status()
        print(f"{status['ready']:,} ready, of {status['counts']}")
    print(f"{'':38} {SMALL:7,} {size:7,} tasks")
    return compare(copies, runs)


if __name__ == "__main__":
    main(__doc__, "tasks", 100_000, measure)
