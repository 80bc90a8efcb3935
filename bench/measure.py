"""Shared helpers for timing processes and MCP calls, and for reporting the results.

A process is timed by its CPU time, right after one run of the floor (a minimal Python process), and
the figure is the median of those pairs' ratios. MCP calls are timed by the clock, from request to
reply.
"""

import argparse
import compileall
import itertools
import json
import os
import platform
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import treadle

TREADLE = str(Path(sys.executable).with_name("treadle"))
FLOOR = [sys.executable, "-c", "import json, sqlite3"]
HOOK_TARGET, CLI_TARGET, MCP_TARGET_MS = 1.6, 3.5, 5.0
GIT_IDENTITY = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]


def git(*arguments: str) -> str:
    """Run git in the current folder, and return its output."""
    return subprocess.check_output(["git", *GIT_IDENTITY, *arguments], text=True)


def missed(is_met: bool) -> str:
    """Return the suffix that marks a missed target in a report's line."""
    return "" if is_met else "  MISSED"


def print_summary(met: list[bool]) -> None:
    print(f"{sum(met)} of {len(met)} targets met")


def require_no_hook_failure(home: Path) -> None:
    """Exit if a hook logged a failure, which its own exit status never shows."""
    if (log := home / "hooks.log").exists():
        raise SystemExit(f"a hook failed: {log.read_text()}")


@contextmanager
def scratch_repository(title: str) -> Iterator[Path]:
    """Change to a new repository, with a scratch home and an otherwise empty environment."""
    compileall.compile_dir(Path(treadle.__file__).parent, quiet=1)
    print(
        f"{title}; {os.cpu_count()} cores, {platform.machine()}, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    )
    with tempfile.TemporaryDirectory(prefix="treadle-bench-") as scratch:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=scratch, CLAUDE_PID=str(os.getppid()))
        repository = Path(scratch).resolve() / "shop"
        subprocess.run(["git", "init", "--quiet", repository], check=True)
        os.chdir(repository)
        yield repository
        os.chdir("/")
        require_no_hook_failure(Path(scratch) / ".treadle")


def cpu_seconds(command: list[str], stdin: str = "", expect: str = "") -> float:
    """Run a command and return its CPU time. It must succeed and print `expect`."""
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


def versus_floor(name: str, target: float, runs: int, measure: Callable[[], float]) -> bool:
    """Print the median ratio of `measure` to the floor, and return whether it met the target."""
    pairs = [(cpu_seconds(FLOOR), measure()) for _ in range(runs)]
    ratio = statistics.median(ours / floor for floor, ours in pairs)
    floor, ours = (statistics.median(times) * 1000 for times in zip(*pairs, strict=True))
    verdict = missed(ratio <= target)
    print(f"{name:38} {ours:6.1f} ms  {ratio:4.2f}x of {floor:4.1f} ms (target {target}x){verdict}")
    return ratio <= target


def report_ratio(
    name: str,
    pairs: list[tuple[float, float]],
    *,
    at_most: float | None = None,
    at_least: float | None = None,
    unit: str = "ms",
) -> list[bool]:
    """Print the median ratio of second to first. Return whether it met its target, if any."""
    ratio = statistics.median(second / first for first, second in pairs)
    first, second = map(statistics.median, zip(*pairs, strict=True))
    met = [ratio <= at_most] if at_most else [ratio >= at_least] if at_least else []
    verdict = f" (target {at_most or at_least}x){missed(all(met))}" if met else ""
    print(f"{name:38} {first:7.1f} {second:7.1f} {unit}  {ratio:6.2f}x{verdict}", flush=True)
    return met


class McpServer(subprocess.Popen[str]):
    """A warm MCP server (Treadle's by default) that records how long each kind of call took."""

    def __init__(self, command: Sequence[str] = (TREADLE, "mcp")) -> None:
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self._ids = itertools.count(1)
        self._times: dict[str, list[float]] = {}
        client = {"name": "bench", "version": "0"}
        self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=self.stdin)

    def request(self, method: str, **params: object) -> tuple[float, str]:
        """Send a request, and return its milliseconds and the reply."""
        assert self.stdout
        message = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
        line = json.dumps(message)
        started = time.perf_counter()
        print(line, file=self.stdin, flush=True)
        while True:
            reply = self.stdout.readline()
            elapsed = time.perf_counter() - started
            if "method" not in json.loads(reply):  # a server may send notifications
                return elapsed * 1000, reply

    def timed_call(
        self, tool: str, session: str = "bench", /, **arguments: object
    ) -> tuple[float, str]:
        """Call a tool, and return its milliseconds and its text."""
        meta = {"sessionId": session}
        elapsed, reply = self.request("tools/call", name=tool, arguments=arguments, _meta=meta)
        result = json.loads(reply)["result"]
        if result.get("isError"):
            raise SystemExit(f"{tool} failed: {reply}")
        return elapsed, result["content"][0]["text"]

    def call(self, label: str, session: str = "bench", **arguments: object) -> Any:
        """Call the tool that is the label's first word, and record the time under the label."""
        elapsed, text = self.timed_call(label.split()[0], session, **arguments)
        self._times.setdefault(label, []).append(elapsed)
        return json.loads(text)

    def report(self) -> Iterator[bool]:
        for label, measured in self._times.items():
            median = statistics.median(measured)
            verdict = missed(median <= MCP_TARGET_MS)
            print(f"MCP {label:34} {median:6.1f} ms  (target {MCP_TARGET_MS} ms){verdict}")
            yield median <= MCP_TARGET_MS


def main(
    description: str | None, noun: str, size: int, measure: Callable[[Path, int, int], list[bool]]
) -> None:
    """Parse a benchmark's options, and run `measure` in a scratch repository.

    `measure` gets the repository, how many of `noun` to fill it with, and the number of runs.
    """
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(f"--{noun}", dest="size", type=int, default=size)
    parser.add_argument(
        "--runs", type=int, default=40, help="pairs a process; MCP gets five times as many"
    )
    options = parser.parse_args()
    with scratch_repository(f"{options.size:,} {noun}") as repository:
        met = measure(repository, options.size, options.runs)
    print_summary(met)
