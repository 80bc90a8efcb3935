"""The last scenes: `treadle work` merges a graph of tasks, and does not believe a false "done"."""

import sys

import tomlkit

from treadle.demo import lane
from treadle.demo.cast import TREADLE_COMMAND, DemoEnvironment, Narrate, Narrator
from treadle.system import shell_command
from treadle.text import abbreviate_list

_WORKER_LABEL = "overnight"
_WORKER_TIMEOUT_SECONDS = 120
_DEPENDENCIES = {
    lane.PRICES: (),
    lane.TAX: (),
    lane.RECEIPT: (lane.PRICES, lane.TAX),
    lane.COUPONS: (),
}
"""Each task's title, and the titles of the tasks that it depends on."""
_CHECK_SCRIPT = """\
import glob, importlib
for name in glob.glob("*.py"):
    importlib.import_module(name.removesuffix(".py"))
"""


def worker_files() -> dict[str, str]:
    """Return the files that runs need: a check, and settings that name it and the lane."""
    settings = {
        "checks": {"test": shell_command([sys.executable, "-B", "-m", "check"])},
        "lanes": {"scripted": {"command": [sys.executable, "-I", lane.__file__]}},
        # Some builds of Python do not start without that variable.
        "run": {"merge": "auto", "attempts": 1, "rounds": 1, "env": ["LD_LIBRARY_PATH"]},
    }
    return {"check.py": _CHECK_SCRIPT, ".treadle/config.toml": tomlkit.dumps(settings)}


class WorkerScenarios(Narrator):
    """The last scenarios: `treadle work` merges a task graph, and catches a false "done"."""

    def __init__(self, demo_env: DemoEnvironment, narrate: Narrate) -> None:
        super().__init__(demo_env, narrate)
        self.task_ids: dict[str, str] = {}
        """Task ids by title."""

    def _git_words(self, *arguments: str) -> list[str]:
        return self.demo_env.run("git", *arguments).split()

    def _merged_tasks(self) -> list[str]:
        """Return the tasks that the branch's first-parent commits name, oldest first."""
        trailers = "--format=%(trailers:key=Treadle-Task,valueonly)"
        return self._git_words("log", "--reverse", "--first-parent", trailers)

    def _is_done(self, task: str) -> bool:
        return bool(self.demo_env.treadle("task", "show", task)["status"] == "done")

    def run_worker(self) -> None:
        """Add the tasks, and run `treadle work` until it is idle."""
        self.heading("Four tasks are left for the night.")
        for title, earlier in _DEPENDENCIES.items():
            after = [self.task_ids[name] for name in earlier]
            flags = ["--label", _WORKER_LABEL, *(f"--after={task}" for task in after)]
            self.task_ids[title] = self.demo_env.treadle("task", "add", title, *flags)["id"]
            self.quote(
                self.task_ids[title], f"{title}, after {abbreviate_list(after)}" if after else title
            )
        arguments = ("work", "--label", _WORKER_LABEL, "--until-idle")
        self.heading(f"$ treadle {' '.join(arguments)}")
        self.demo_env.run(*TREADLE_COMMAND, *arguments, timeout=_WORKER_TIMEOUT_SECONDS)

    def verify_merges(self) -> bool:
        """Return whether each task was checked and merged after its dependencies."""
        titles = {self.task_ids[title]: title for title in lane.FILE_BY_TASK}
        merged, files = self._merged_tasks(), self._git_words("ls-tree", "--name-only", "HEAD")
        passed = []
        for task in merged:
            run = self.demo_env.treadle("run", "show", task)
            check = {gate["name"]: gate["outcome"] for gate in run["gates"]}["check:test"]
            self.quote(task, f"{run['state']} as {run['merge_commit'][:7]} (check: {check})")
            passed.append(check == "pass" and self._is_done(task))
        return (
            sorted(merged) == sorted(titles)
            and all(passed)
            and all(name in files for name, _ in lane.FILE_BY_TASK.values())
            and all(
                merged.index(self.task_ids[earlier]) < merged.index(task)
                for task, title in titles.items()
                for earlier in _DEPENDENCIES[title]
            )
        )

    def verify_false_done(self) -> bool:
        """Return whether the run that reported success but changed nothing has failed."""
        task = self.task_ids[lane.COUPONS]
        self.heading(f"Treadle measures each change, whatever the agent says. For {task}:")
        run = self.demo_env.treadle("run", "show", task)
        self.quote("its agent", run["report"] or "")
        self.quote("Treadle", f"{run['state']} ({run['reason']}). {run['detail']}")
        return (
            (run["report"], run["state"], run["reason"]) == (lane.REPORT, "failed", "no_change")
            and task not in self._merged_tasks()
            and not self._is_done(task)
        )
