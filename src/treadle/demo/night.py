"""The last scenes: `treadle work` merges a graph of tasks, and does not believe a false "done"."""

import sys

import tomlkit

from treadle.demo import lane
from treadle.demo.cast import TREADLE, Narrator, Stage, Tell
from treadle.system import shell_command
from treadle.text import some

_LABEL = "overnight"
_SECONDS = 120
_GRAPH = {
    lane.PRICES: (),
    lane.TAX: (),
    lane.RECEIPT: (lane.PRICES, lane.TAX),
    lane.COUPONS: (),
}
"""Each task's title, and those that it comes after."""
_CHECK = """\
import glob, importlib
for name in glob.glob("*.py"):
    importlib.import_module(name.removesuffix(".py"))
"""


def files() -> dict[str, str]:
    """What the repository must hold for runs: a check, and settings that name it and the lane."""
    settings = {
        "checks": {"test": shell_command([sys.executable, "-B", "-m", "check"])},
        "lanes": {"scripted": {"command": [sys.executable, "-I", lane.__file__]}},
        # Some builds of Python do not start without that variable.
        "run": {"merge": "auto", "attempts": 1, "rounds": 1, "env": ["LD_LIBRARY_PATH"]},
    }
    return {"check.py": _CHECK, ".treadle/config.toml": tomlkit.dumps(settings)}


class Night(Narrator):
    def __init__(self, stage: Stage, tell: Tell) -> None:
        super().__init__(stage, tell)
        self.tasks: dict[str, str] = {}
        """Ids, by title."""

    def _in_git(self, *arguments: str) -> list[str]:
        return self.stage.run("git", *arguments).split()

    def _merged(self) -> list[str]:
        """The tasks that the branch's own commits name, oldest first."""
        trailers = "--format=%(trailers:key=Treadle-Task,valueonly)"
        return self._in_git("log", "--reverse", "--first-parent", trailers)

    def _is_done(self, task: str) -> bool:
        return bool(self.stage.treadle("task", "show", task)["status"] == "done")

    def work(self) -> None:
        self.scene("Four tasks are left for the night.")
        for title, earlier in _GRAPH.items():
            after = [self.tasks[name] for name in earlier]
            flags = ["--label", _LABEL, *(f"--after={task}" for task in after)]
            self.tasks[title] = self.stage.treadle("task", "add", title, *flags)["id"]
            self.quote(self.tasks[title], f"{title}, after {some(after)}" if after else title)
        arguments = ("work", "--label", _LABEL, "--until-idle")
        self.scene(f"$ treadle {' '.join(arguments)}")
        self.stage.run(*TREADLE, *arguments, seconds=_SECONDS)

    def graph(self) -> bool:
        titles = {self.tasks[title]: title for title in lane.WORK}
        merged, files = self._merged(), self._in_git("ls-tree", "--name-only", "HEAD")
        proofs = []
        for task in merged:
            run = self.stage.treadle("run", "show", task)
            check = {gate["name"]: gate["outcome"] for gate in run["gates"]}["check:test"]
            self.quote(task, f"{run['state']} as {run['merge_commit'][:7]} (check: {check})")
            proofs.append(check == "pass" and self._is_done(task))
        return (
            sorted(merged) == sorted(titles)
            and all(proofs)
            and all(name in files for name, _ in lane.WORK.values())
            and all(
                merged.index(self.tasks[earlier]) < merged.index(task)
                for task, title in titles.items()
                for earlier in _GRAPH[title]
            )
        )

    def false_done(self) -> bool:
        task = self.tasks[lane.COUPONS]
        self.scene(f"Treadle measures each change, whatever the agent says. For {task}:")
        run = self.stage.treadle("run", "show", task)
        self.quote("its agent", run["report"] or "")
        self.quote("Treadle", f"{run['state']} ({run['reason']}). {run['detail']}")
        return (
            (run["report"], run["state"], run["reason"]) == (lane.REPORT, "failed", "no_change")
            and task not in self._merged()
            and not self._is_done(task)
        )
