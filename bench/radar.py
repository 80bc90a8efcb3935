"""Measure the radar over 8 worktrees of a 5,000-file repository, by the clock.

Every two worktrees overlap, so each of the 28 pairs takes a trial merge. Half of each agent's
changes are committed, and agents 0 and 1, 2 and 3, and so on truly conflict.
"""

import argparse
import compileall
import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measure import GIT_IDENTITY, TREADLE, missed, require_no_hook_failure

import treadle

TARGET_SECONDS = 2.0
AGENTS, FILES_EACH = 8, 20


class Workspace:
    """A scratch repository with a worktree for each agent."""

    def __init__(self, root: Path, files: int) -> None:
        self.root = root
        self.repository = root / "shop"
        self.worktrees = [root / f"agent{number}" for number in range(AGENTS)]
        self.paths = [f"src/area{n // 250}/part{n // 25}/file{n}.py" for n in range(files)]
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(root)}
        self.environment |= {"GIT_CONFIG_NOSYSTEM": "1"}
        self._edits = itertools.count()

    def run(self, folder: Path, *command: str, stdin: str = "") -> str:
        done = subprocess.run(
            command, cwd=folder, env=self.environment, input=stdin, capture_output=True, text=True
        )
        if done.returncode:
            raise SystemExit(f"{command} failed: {done.stdout}{done.stderr}")
        return done.stdout

    def commit(self, folder: Path) -> None:
        self.run(folder, "git", "add", "--all")
        self.run(folder, "git", *GIT_IDENTITY, "-c", "gc.auto=0", "commit", "-qm", "Work")

    def change(self, agent: int, file: int, line: int) -> None:
        path = self.worktrees[agent] / self.paths[file]
        lines = path.read_text().split("\n")
        lines[line] = f"edit = {next(self._edits)}"
        path.write_text("\n".join(lines))

    def hook(self, folder: Path, event: str, **fields: object) -> str:
        payload = {"session_id": folder.name, "cwd": str(folder), "hook_event_name": event}
        command = [TREADLE, "hook", "--host", "claude"]
        return self.run(folder, *command, stdin=json.dumps(payload | fields))

    def prompt(self, agent: int = 0) -> str:
        return self.hook(self.worktrees[agent], "UserPromptSubmit")

    def build(self) -> None:
        for name in self.paths:
            path = self.repository / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(f"line{n} = {name!r}\n" for n in range(60)))
        self.run(self.repository, "git", "init", "--quiet", "--initial-branch=main")
        self.commit(self.repository)
        self.run(self.repository, "git", "gc", "--quiet")
        self.run(self.repository, TREADLE, "init")
        for worktree in self.worktrees:
            self.run(self.repository, "git", "worktree", "add", "--quiet", str(worktree))
        self.hook(self.worktrees[0], "SessionStart", source="startup")

    def make_changes(self) -> None:
        step = len(self.paths) // (FILES_EACH + 1)
        for agent, worktree in enumerate(self.worktrees):
            self.hook(worktree, "SessionStart", source="startup")
            for half in (0, 1):
                self.change(agent, half, agent * 5)
                self.change(agent, 2 + agent // 2 * 2 + half, 0)
                for number in range(1 + half, FILES_EACH + 1, 2):
                    self.change(agent, number * step + agent, 0)
                (worktree / f"new{agent}-{half}.py").write_text("new = True\n")
                if half == 0:
                    self.commit(worktree)

    def run_radar(self) -> None:
        found = json.loads(self.run(self.repository, TREADLE, "radar", "--json"))
        counts = found["total"], sum(item["conflict"] for item in found["items"])
        if counts != (AGENTS * (AGENTS - 1) // 2, AGENTS // 2) or found["unchecked"]:
            raise SystemExit(f"the radar is wrong: {counts}, {found['unchecked'][:1]}")


def time_action(
    name: str, runs: int, action: Callable[[], object], target: float | None = None
) -> bool:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    median = statistics.median(times)
    is_met = target is None or median < target
    verdict = f"  (target {target} s){missed(is_met)}" if target else ""
    print(f"{name:44} {median * 1000:6.0f} ms, worst {max(times) * 1000:4.0f}{verdict}")
    return is_met


def main(runs: int = 10, files: int = 5_000) -> bool:
    """Run the benchmark, and return whether the target was met."""
    compileall.compile_dir(Path(treadle.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory(prefix="treadle-bench-") as scratch:
        workspace = Workspace(Path(scratch).resolve(), files)
        workspace.build()
        version = workspace.run(workspace.root, "git", "version").strip()
        print(f"{AGENTS} worktrees of {files:,} files; {os.cpu_count()} cores, {version}")
        time_action("prompt hook, all agents in one worktree", runs, workspace.prompt)
        workspace.make_changes()
        prompts = next(
            (n for n in range(1, 21) if "would conflict" in workspace.prompt()), "over 20"
        )
        print(f"prompts until the first conflict is reported: {prompts}")
        is_met = time_action("treadle radar", runs, workspace.run_radar, TARGET_SECONDS)
        time_action("prompt hook, nothing changed", runs, workspace.prompt)
        time_action(
            "prompt hook, after an edit (7 trial merges)", runs, lambda: _edit_and_prompt(workspace)
        )
        require_no_hook_failure(workspace.root / ".treadle")
    return is_met


def _edit_and_prompt(workspace: Workspace) -> None:
    workspace.change(0, 1, 0)
    workspace.prompt()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--files", type=int, default=5_000)
    main(**vars(parser.parse_args()))
