"""Measures `treadle work` on 50 tasks with an instant agent and an instant check, by the clock.

Treadle's own time is the whole command's, start included, less its agents' and checks' run bare.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from pathlib import Path

import tomlkit
from measure import TREADLE, scratch_repository

from treadle import Client

TARGET_SECONDS = 1.0
JOBS = (1, 4)
AGENT = 'echo "$TREADLE_TASK" > "$TREADLE_TASK.txt"'
CHECK = 'echo >> "$HOME/checks"'
"""It counts its own runs: a merged tree is checked again only if the target has moved."""


def git(*arguments: str) -> list[str]:
    return subprocess.check_output(["git", *arguments], text=True).split()


def fill(repository: Path, count: int) -> list[str]:
    settings = {
        "checks": {"test": CHECK},
        "lanes": {"instant": {"command": ["/bin/sh", "-c", AGENT]}},
        "run": {"merge": "auto", "sandbox_write": ["~/checks"]},
    }
    (Path.home() / "checks").touch()
    (repository / ".treadle").mkdir()
    (repository / ".treadle/config.toml").write_text(tomlkit.dumps(settings))
    git("add", "--all")
    who = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    git(*who, "commit", "--quiet", "--message", "Start")
    with Client(repository) as client:
        client.init()
        return [client.task_add(f"Write file {number}")["id"] for number in range(count)]


def bare(script: str) -> float:
    """The median seconds of an agent or a check that Treadle has no part in."""
    (folder := Path.home() / "bare").mkdir(exist_ok=True)
    env, times = os.environ | {"HOME": str(folder), "TREADLE_TASK": "task"}, []
    for _ in range(40):
        started = time.perf_counter()
        subprocess.run(["/bin/sh", "-c", script], cwd=folder, env=env, check=True)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def work(repository: Path, tasks: list[str], jobs: int) -> float:
    """The seconds that it took, provided that git and the board both show every task merged."""
    command = [TREADLE, "--json", "work", "--all-ready", "--until-idle", "--jobs", str(jobs)]
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    elapsed = time.perf_counter() - started
    if done.returncode:
        raise SystemExit(f"{command} failed: {done.stdout}{done.stderr}")
    with Client(repository) as client:
        closed = [task for task in tasks if client.task_show(task)["status"] == "done"]
    files = git("ls-tree", "--name-only", "HEAD")
    for what, found in {
        "one run": [run["task"] for run in json.loads(done.stdout)["runs"]],
        "one merge": git("log", "--format=%(trailers:key=Treadle-Task,valueonly)"),
        "its file": [name.removesuffix(".txt") for name in files if name.endswith(".txt")],
        "the status done": closed,
    }.items():
        if sorted(found) != sorted(tasks):
            raise SystemExit(f"not every task has {what}: {found}")
    return elapsed


def measure(count: int, jobs: int) -> bool:
    with scratch_repository(f"{count:,} tasks, --jobs {jobs}") as repository:
        elapsed = work(repository, fill(repository, count), jobs)
        checks = len((Path.home() / "checks").read_text().splitlines())
        # Programs that run side by side hide each other's time, so only their share is taken off.
        theirs = (count * bare(AGENT) + checks * bare(CHECK)) / jobs
    own = (elapsed - theirs) / count
    verdict = "" if own <= TARGET_SECONDS else "  MISSED"
    print(f"all merged in {elapsed:.1f} s, with {theirs:.2f} s for the agents and {checks} checks")
    print(f"{'own time a task':38} {own * 1000:6.0f} ms  (target {TARGET_SECONDS} s){verdict}")
    return own <= TARGET_SECONDS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=50)
    options = parser.parse_args()
    met = [measure(options.tasks, jobs) for jobs in JOBS]
    print(f"{sum(met)} of {len(met)} targets met")
