"""Measure `treadle work` on 50 tasks with an instant agent and an instant check, by the clock.

Treadle's own time is the whole command's, start included, less the time that its agents and checks
take when run directly.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from pathlib import Path

import tomlkit
from measure import TREADLE, git, missed, print_summary, scratch_repository

from treadle import Client

TARGET_SECONDS = 1.0
JOBS = (1, 4)
AGENT = 'echo "$TREADLE_TASK" > "$TREADLE_TASK.txt"'
CHECK = 'echo >> "$HOME/checks"'
"""A check that counts its own runs: a merged tree is checked again only if the target has moved."""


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
    git("commit", "--quiet", "--message", "Start")
    with Client(repository) as client:
        client.init()
        return [client.task_add(f"Write file {number}")["id"] for number in range(count)]


def time_script(script: str) -> float:
    """Return the median seconds of an agent's or a check's script, run without Treadle."""
    (folder := Path.home() / "bare").mkdir(exist_ok=True)
    env, times = os.environ | {"HOME": str(folder), "TREADLE_TASK": "task"}, []
    for _ in range(40):
        started = time.perf_counter()
        subprocess.run(["/bin/sh", "-c", script], cwd=folder, env=env, check=True)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def time_work(repository: Path, tasks: list[str], jobs: int) -> float:
    """Time `treadle work`, and verify that git and the board both show every task merged."""
    command = [TREADLE, "--json", "work", "--all-ready", "--until-idle", "--jobs", str(jobs)]
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    elapsed = time.perf_counter() - started
    if done.returncode:
        raise SystemExit(f"{command} failed: {done.stdout}{done.stderr}")
    with Client(repository) as client:
        closed = [task for task in tasks if client.task_show(task)["status"] == "done"]
    files = git("ls-tree", "--name-only", "HEAD").split()
    for what, found in {
        "one run": [run["task"] for run in json.loads(done.stdout)["runs"]],
        "one merge": git("log", "--format=%(trailers:key=Treadle-Task,valueonly)").split(),
        "its file": [name.removesuffix(".txt") for name in files if name.endswith(".txt")],
        "the status done": closed,
    }.items():
        if sorted(found) != sorted(tasks):
            raise SystemExit(f"not every task has {what}: {found}")
    return elapsed


def measure(count: int, jobs: int) -> bool:
    with scratch_repository(f"{count:,} tasks, --jobs {jobs}") as repository:
        elapsed = time_work(repository, fill(repository, count), jobs)
        checks = len((Path.home() / "checks").read_text().splitlines())
        # Programs that run side by side hide each other's time, so only their share is taken off.
        scripts = (count * time_script(AGENT) + checks * time_script(CHECK)) / jobs
    own = (elapsed - scripts) / count
    verdict = missed(own <= TARGET_SECONDS)
    print(f"all merged in {elapsed:.1f} s, with {scripts:.2f} s for the agents and {checks} checks")
    print(f"{'own time a task':38} {own * 1000:6.0f} ms  (target {TARGET_SECONDS} s){verdict}")
    return own <= TARGET_SECONDS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=50)
    options = parser.parse_args()
    met = [measure(options.tasks, jobs) for jobs in JOBS]
    print_summary(met)
