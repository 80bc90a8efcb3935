"""Compare a board of 100,000 tasks and 1,000,000 events with one of 1,000 tasks.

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
from boards import COMMON, RARE, RARE_TASKS, BenchProject, fill, hook_payload
from measure import (
    TREADLE,
    McpServer,
    cpu_seconds,
    main,
    missed,
    report_ratio,
    require_no_hook_failure,
)

from treadle import TreadleError
from treadle.operations.core.executor import Executor
from treadle.operations.internal import dashboard_queries

SMALL, TARGET = 1_000, 1.5
WRITERS, ROUNDS, P99_MS, WORST_MS = 16, 100, 100, 1000
AUDIT_SECONDS, AUDIT_GROWTH = 30, 1.25


def measure_pairs(
    projects: list[BenchProject], runs: int, measure: Callable[[BenchProject], float]
) -> list[Any]:
    return [tuple(map(measure, projects)) for _ in range(runs)]


def measure_commands(projects: list[BenchProject], runs: int) -> Iterator[bool]:
    def run(arguments: str, expect: str, project: BenchProject) -> float:
        return 1000 * cpu_seconds(project.command("--as", "runner", *arguments.split()), "", expect)

    for arguments, expect in {
        "task add Measure": "Added T-",
        "claim --next": "Claimed T-",
        "task list --ready": "T-",
        f"task list --search {RARE}": "T-",
        f"task list --search {COMMON}": COMMON,
    }.items():
        pairs = measure_pairs(projects, runs, partial(run, arguments, expect))
        yield from report_ratio(arguments, pairs, at_most=TARGET)
    for arguments in ("task list", "task show 500", "status", "board", "whoami", "who", "standup"):
        report_ratio(arguments, measure_pairs(projects, runs // 4 + 1, partial(run, arguments, "")))


def measure_hooks(projects: list[BenchProject], runs: int) -> None:
    def run(arguments: tuple[str, ...], expect: str, project: BenchProject) -> float:
        command = [TREADLE, "hook", "--host", "claude", "--home", str(project.home)]
        return 1000 * cpu_seconds(command, hook_payload(project, *arguments), expect)

    for name, (arguments, expect) in {
        "at a session's start": (("SessionStart",), "claude-1"),
        "at a prompt": (("UserPromptSubmit",), ""),
        "before an edit, refused": (("PreToolUse", "Edit", "src/part3/a.py"), "deny"),
        "after an edit": (("PostToolUse", "Edit", "src/free.py"), ""),
    }.items():
        report_ratio(f"hook {name}", measure_pairs(projects, runs, partial(run, arguments, expect)))


def mcp_round(server: McpServer) -> dict[str, float]:
    times = {}

    def call(label: str, **arguments: object) -> Any:
        times[label], text = server.timed_call(label.split()[0], **arguments)
        return json.loads(text)

    call("task_add", title="Measure")
    task = call("claim next", next=True)["task"]
    assert task["status"] == "running"
    server.timed_call("release", task=task["id"], done=True)
    assert {each["ready"] for each in call("task_list ready", ready=True)["items"]} == {True}
    assert call("task_list search, rare word", search=RARE)["total"] == RARE_TASKS
    assert COMMON in call("task_list search, common word", search=COMMON)["items"][0]["title"]
    return times


def measure_mcp(projects: list[BenchProject], runs: int) -> Iterator[bool]:
    with (
        McpServer(projects[0].command("mcp")) as small,
        McpServer(projects[1].command("mcp")) as large,
    ):
        rounds = [(mcp_round(small), mcp_round(large)) for _ in range(runs)]
    for label in rounds[0][0]:
        pairs = [(first[label], second[label]) for first, second in rounds]
        yield from report_ratio(f"MCP {label}", pairs, at_most=TARGET)


def measure_dashboard(projects: list[BenchProject], runs: int) -> None:
    def read(operation: Any, arguments: dict[str, object], project: BenchProject) -> float:
        with closing(Executor(str(project.repository), home=str(project.home))) as executor:
            executor.run(operation, arguments)
            started = time.perf_counter()
            executor.run(operation, arguments)
            return 1000 * (time.perf_counter() - started)

    for name, (operation, arguments) in {
        "columns": (dashboard_queries.columns, {}),
        "closed tasks": (dashboard_queries.latest_tasks, {"status": "done"}),
        "agents": (dashboard_queries.agent_list, {}),
    }.items():
        pairs = measure_pairs(projects, runs, partial(read, operation, arguments))
        report_ratio(f"dashboard's {name}", pairs)


def run_writer(project: BenchProject, start: Barrier, number: int) -> tuple[list[float], int]:
    """Write in a loop. Return the time of each write, and how many failed."""
    times, errors = [], 0

    def timed(call: Callable[..., Any], *arguments: str, **options: object) -> Any:
        started = time.perf_counter()
        result = call(*arguments, **options)
        times.append(1000 * (time.perf_counter() - started))
        return result

    with project.client(f"writer{number}") as client:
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


def measure_writers(project: BenchProject) -> bool:
    with multiprocessing.Manager() as manager, ProcessPoolExecutor(WRITERS) as pool:
        results = list(
            pool.map(partial(run_writer, project, manager.Barrier(WRITERS)), range(WRITERS))
        )
    times, errors = [t for each, _ in results for t in each], sum(n for _, n in results)
    p99 = statistics.quantiles(times, n=100)[-1]
    met = not errors and p99 < P99_MS and max(times) < WORST_MS
    print(
        f"{WRITERS} writers, {len(times):,} writes: {errors} errors,"
        f" p50 {statistics.median(times):.0f} ms, p99 {p99:.0f} ms (target {P99_MS}),"
        f" worst {max(times):.0f} ms (target {WORST_MS}){missed(met)}"
    )
    return met


def measure_audit(project: BenchProject) -> tuple[bool, float]:
    """Run `audit`. Return whether it met its time target, and its peak memory in MB."""
    started, peak, cpu = time.perf_counter(), 0, 0.0
    with psutil.Popen(project.command("audit", "--json"), stdout=subprocess.PIPE) as child:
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
        f"{missed(seconds < AUDIT_SECONDS)}"
    )
    return seconds < AUDIT_SECONDS, peak / 1e6


def compare(projects: list[BenchProject], runs: int) -> list[bool]:
    met = [*measure_mcp(projects, runs * 3), *measure_commands(projects, runs)]
    measure_hooks(projects, runs // 4 + 1)
    measure_dashboard(projects, runs // 4 + 1)
    met.append(measure_writers(projects[1]))
    (_, small), (is_in_time, large) = map(measure_audit, projects)
    met.append(is_in_time)
    met += report_ratio("audit's memory", [(small, large)], at_most=AUDIT_GROWTH, unit="MB")
    for project in projects:
        require_no_hook_failure(project.home)
    return met


def measure(repository: Path, size: int, runs: int) -> list[bool]:
    projects = [fill(repository.parent / "small", SMALL), fill(repository.parent / "large", size)]
    for project in projects:
        with project.client() as client:
            status = client.status()
        print(f"{status['ready']:,} ready, of {status['counts']}")
    print(f"{'':38} {SMALL:7,} {size:7,} tasks")
    return compare(projects, runs)


if __name__ == "__main__":
    main(__doc__, "tasks", 100_000, measure)
