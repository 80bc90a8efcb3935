"""Compare with Backlog.md on the same 1,000 tasks, and our MCP server with a minimal one.

Backlog.md gets its quickest settings: its own binary without npm's launcher, and no scanning of
other branches or remotes. It cannot take the next task, so both are told which task to claim.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from boards import COMMON, RARE, BenchProject, TaskSpec, fill, generate_tasks
from measure import McpServer, cpu_seconds, main, report_ratio

HERE = Path(__file__).resolve().parent
CLI_TARGET, MCP_TARGET, SERVER_TARGET = 15, 50, 1.15
PAGE = 20

_STATUSES = {"backlog": "To Do", "running": "In Progress", "review": "In Progress"}
_PRIORITIES = ["high", "high", "medium", "low", "low"]


def _find_peer() -> str:
    for found in (HERE.parent / ".tools/peer/node_modules").glob("backlog.md-*/backlog*"):
        return str(found)
    raise SystemExit("Backlog.md is not installed. Run `make bench PARTS=peer`.")


def _task_file(task: TaskSpec) -> str:
    fields = {
        "id": f"TASK-{task.num}",
        "title": task.title,
        "status": _STATUSES.get(task.status, "Done"),
        "assignee": [f"@{task.holder}"] if task.holder else [],
        "created_date": "2026-01-01 09:00",
        "labels": [task.label],
        "dependencies": [f"TASK-{num}" for num in task.after],
        "priority": _PRIORITIES[task.priority],
        "ordinal": task.num * 1000,
    }
    text = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
    text = f"---\n{text}---\n"
    for heading, section, words in (
        ("Description", "DESCRIPTION", task.body),
        ("Implementation Notes", "NOTES", "\n\n".join(task.notes)),
    ):
        marker = f"<!-- SECTION:{section}:"
        text += f"\n## {heading}\n\n{marker}BEGIN -->\n{words}\n{marker}END -->\n"
    return text


def fill_peer(program: str, tasks: list[TaskSpec]) -> None:
    """Create a Backlog.md project with these tasks in the current folder."""
    quick = ["--check-branches", "false", "--include-remote", "false"]
    cpu_seconds([program, "init", "shop", "--defaults", "--integration-mode", "none", *quick])
    settings = Path("backlog/config.yml").read_text()
    assert "remote_operations: false" in settings
    assert "check_active_branches: false" in settings
    for task in tasks:
        name = f"task-{task.num} - {task.title.replace(' ', '-')}.md"
        Path("backlog/tasks", name).write_text(_task_file(task))
    listed = subprocess.check_output([program, "task", "list", "--plain"], text=True)
    if listed.count("TASK-") != len(tasks):
        raise SystemExit(f"Backlog.md does not see all {len(tasks)} tasks")


def compare_commands(
    ours: BenchProject, program: str, free: list[int], rare: str, runs: int
) -> Iterator[bool]:
    """Compare the CLIs. `free` are tasks to claim, and `rare` is a title that `RARE` finds."""
    page = f"--limit {PAGE}"
    for name, our_line, our_expected, their_line, their_expected in (
        ("create", "task add Measure", "Added T-", "task create Measure", "Created task"),
        ("claim", "claim {}", "Claimed T-", "task edit {} -s In~Progress -a @me", "Updated task"),
        (
            "ready",
            f"task list --ready {page}",
            "T-",
            f"task list --ready --unassigned -s To~Do {page} --plain",
            "TASK-",
        ),
        *(
            (
                f"search, {kind} word",
                f"task list --all --search {word} {page}",
                expected,
                f"task list --search {word} {page} --plain",
                expected,
            )
            for kind, word, expected in (("rare", RARE, rare), ("common", COMMON, COMMON))
        ),
    ):
        pairs = []
        for _ in range(runs):
            num = free.pop() if name == "claim" else 0
            our_command = ours.command("--as", "me", *our_line.format(num).split())
            theirs = [word.replace("~", " ") for word in their_line.format(num).split()]
            our_time = cpu_seconds(our_command, expect=our_expected)
            pairs.append(
                (1000 * our_time, 1000 * cpu_seconds([program, *theirs], "", their_expected))
            )
        yield from report_ratio(f"CLI {name}", pairs, at_least=CLI_TARGET)


def _time_call(server: McpServer, tool: str, arguments: dict[str, object], expected: str) -> float:
    elapsed, text = server.timed_call(tool, **arguments)
    if expected not in text:
        raise SystemExit(f"{tool} did not return {expected!r}: {text}")
    return elapsed


def compare_mcp_calls(
    ours: BenchProject, program: str, free: list[int], rare: str, runs: int
) -> Iterator[bool]:
    def calls(num: int) -> Iterator[tuple[str, tuple, tuple]]:
        new = {"title": "Measure"}
        yield "create", ("task_add", new, "Measure"), ("task_create", new, "Measure")
        edit = {"id": f"TASK-{num}", "status": "In Progress", "assignee": ["@me"]}
        yield "claim", ("claim", {"task": str(num)}, "running"), ("task_edit", edit, "In Progress")
        ready = {"ready": True, "limit": PAGE}
        theirs = ready | {"unassigned": True, "status": "To Do"}
        yield "ready", ("task_list", ready, '"ready":true'), ("task_list", theirs, "TASK-")
        for kind, word, expected in (("rare", RARE, rare), ("common", COMMON, COMMON)):
            yield (
                f"search, {kind} word",
                ("task_list", {"search": word, "all": True, "limit": PAGE}, expected),
                ("task_search", {"query": word, "limit": PAGE}, expected),
            )

    rounds = [list(calls(free.pop())) for _ in range(runs + 1)]
    with McpServer(ours.command("mcp")) as our_server, McpServer([program, "mcp", "start"]) as peer:
        for kind in zip(*rounds, strict=True):
            # One server at a time, so that the peer's file watcher does not slow our calls.
            our_times = [_time_call(our_server, *call) for _, call, _ in kind]
            their_times = [_time_call(peer, *call) for _, _, call in kind]
            pairs = list(zip(our_times, their_times, strict=True))[1:]
            yield from report_ratio(f"MCP {kind[0][0]}", pairs, at_least=MCP_TARGET)
            _wait_until_idle(peer.pid)
        peer.terminate()


def _wait_until_idle(pid: int) -> None:
    process, deadline = psutil.Process(pid), time.monotonic() + 30
    while process.cpu_percent(0.3) > 10 and time.monotonic() < deadline:
        pass


def _measure_start(command: list[str]) -> tuple[float, float]:
    """Return the CPU time and memory of a server that has listed its tools and served one call."""
    with McpServer(command) as server:
        assert "whoami" in server.request("tools/list")[1]
        server.timed_call("whoami")
        process = psutil.Process(server.pid)
        return 1000 * sum(process.cpu_times()[:2]), process.memory_info().rss / 1e6


def compare_servers(ours: BenchProject, runs: int) -> Iterator[bool]:
    minimal = [sys.executable, str(HERE / "minimal_mcp_server.py")]
    pairs = [(_measure_start(minimal), _measure_start(ours.command("mcp"))) for _ in range(runs)]
    print(f"{'':38} {'1 tool':>7} Treadle")
    for at, (name, unit) in enumerate((("start", "ms"), ("memory", "MB"))):
        figures = [(theirs[at], own[at]) for theirs, own in pairs]
        yield from report_ratio(f"MCP server's {name}", figures, at_most=SERVER_TARGET, unit=unit)


def measure(repository: Path, size: int, runs: int) -> list[bool]:
    program, tasks, runs = _find_peer(), list(generate_tasks(size)), runs // 4 + 1
    ours = fill(repository.parent / "ours", size)
    fill_peer(program, tasks)
    with ours.client() as client:
        free = [int(task["id"][2:]) for task in client.task_list(ready=True, limit=200)["items"]]
    rare = next(task.title for task in tasks if RARE in task.body)
    version = subprocess.check_output([program, "--version"], text=True).strip()
    print(f"{'':38} Treadle Backlog.md {version}")
    return [
        *compare_commands(ours, program, free, rare, runs),
        *compare_mcp_calls(ours, program, free, rare, runs * 2),
        *compare_servers(ours, runs * 2),
    ]


if __name__ == "__main__":
    main(__doc__, "tasks", 1_000, measure)
