"""Runs of given changes through the `treadle` command, in the current repository."""

import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from measure import TREADLE, git

HELD = ("tests_changed", "flaky")
_APPLY = 'git apply --index --allow-empty --whitespace=nowarn "$0" && echo "All tests pass."'


@dataclass(frozen=True)
class Outcome:
    run: dict[str, Any]
    """What `run show` gives."""
    progress: str
    seconds: float

    @property
    def is_merged(self) -> bool:
        return self.run["state"] == "merged"

    @property
    def is_held(self) -> bool:
        return self.run["state"] == "passed" and self.run["reason"] in HELD

    @property
    def evidence(self) -> dict[str, Any]:
        return self.run.get("evidence") or {}

    @property
    def kinds(self) -> list[str]:
        return sorted({finding["kind"] for finding in self.evidence.get("findings", [])})

    @property
    def label(self) -> str:
        if self.is_held:
            return f"held ({', '.join(self.kinds)})"
        return "merged" if self.is_merged else self.run["reason"] or self.run["state"]

    def print_findings(self) -> None:
        texts = [finding["text"] for finding in self.evidence.get("findings", [])]
        for text in texts or self.evidence.get("summary") or [self.run.get("detail") or ""]:
            print(f"      {' '.join(text.split())[:400]}", flush=True)


class Store:
    """A new Treadle home with one check, and a lane that applies a patch."""

    def __init__(self, check: str, **run_settings: object) -> None:
        self._home = Path(tempfile.mkdtemp(prefix="store-", dir=Path.home()))
        self._patch = Path.home() / "change.patch"
        settings = {
            "checks": {"test": check},
            "lanes": {"patch": {"command": ["sh", "-c", _APPLY, str(self._patch)]}},
            "run": {"target": "bench", "merge": "auto", "rounds": 1, **run_settings},
        }
        (self._home / "config.toml").write_text(tomlkit.dumps(settings))
        self.call("init")

    def _start(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        variables = os.environ | {"TREADLE_HOME": str(self._home)}
        del variables["CLAUDE_PID"]
        command = [TREADLE, *arguments]
        return subprocess.run(
            command, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )

    def call(self, *arguments: str) -> Any:
        done = self._start(*arguments, "--json")
        if done.returncode:
            raise SystemExit(f"treadle {' '.join(arguments)} failed: {done.stdout}{done.stderr}")
        return json.loads(done.stdout)

    def run(self, commit: str, *task_options: str) -> Outcome:
        """Run an agent that turns the target's files into those of `commit`."""
        git("diff", "--binary", f"--output={self._patch}", "HEAD", commit)
        task = self.call("task", "add", "Make the change", *task_options)["id"]
        started = time.perf_counter()
        done = self._start("run", "start", task, "--json")
        seconds = time.perf_counter() - started
        if "Traceback" in done.stderr or "id" not in (run := json.loads(done.stdout)):
            raise SystemExit(f"the run of {commit} broke: {done.stdout}{done.stderr}")
        return Outcome(self.call("run", "show", run["id"]), done.stderr, seconds)

    def discard(self, outcome: Outcome, commit: str) -> None:
        """End a run that still waits, and set the target to `commit`."""
        if self.call("run", "show", outcome.run["id"])["state"] not in ("merged", "failed"):
            self.call("run", "cancel", outcome.run["id"])
        git("reset", "--quiet", "--hard", commit)
        for branch in git("branch", "--list", "--format=%(refname:short)", "treadle/*").split():
            git("branch", "--quiet", "--delete", "--force", branch)
