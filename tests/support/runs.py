"""A project whose agent and reviewer are shell scripts that each test writes."""

import os
import shlex
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import tomlkit

from support.world import TREADLE, CommandResult

WAIT_TIMEOUT = 120
PASS = """echo '{"verdict": "pass", "findings": []}'"""
CHECK = "! git grep --line-number BROKEN -- '*.txt'"
"""A check that fails if any text file contains BROKEN."""

_LIBRARY = """\
SHOP={folder}
treadle() {{ {treadle} "$@"; }}
# Succeed if this launch's prompt has the word.
was_told() {{ [ -n "$(sed -n "/$1/p" "$SHOP/$TREADLE_RUN.$TREADLE_ROUND.write")" ]; }}
# Tell the test that the script has reached this point, and wait until it is released.
hold() {{ : > "$SHOP/$1.reached"; until [ -e "$SHOP/$1.go" ]; do sleep 0.05; done; }}
"""
_START_DBOS = """
import os
from treadle.home import Home
from treadle.runs.worker.pipeline import Pipeline
Pipeline(Home())
os._exit(0)
"""


def make_pipeline_file(home):
    subprocess.run([sys.executable, "-c", _START_DBOS], env={"TREADLE_HOME": home}, check=True)
    with closing(sqlite3.connect(home / "pipeline.db")) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return home / "pipeline.db"


def outcome(run):
    return run["state"], run["reason"]


def wait_until(condition, explain=str):
    deadline = time.monotonic() + WAIT_TIMEOUT
    while not (found := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.02)
    return found


class Shop:
    """A project whose lane `script` runs each task's script, and `judge` the review script.

    Scripts, checks and setup can call `hold NAME`, `was_told WORD` and `treadle`, and keep files
    in `$SHOP`.
    """

    def __init__(self, world):
        self.world, self.repo, self.operator = world, world.repo, world.client()
        self.folder = world.root / "scripts"
        names = {"folder": shlex.quote(str(self.folder)), "treadle": shlex.quote(TREADLE)}
        self._library = shlex.quote(str(self.script("library", _LIBRARY.format(**names))))
        self.script("review", PASS)
        world.cleanup.callback(self._kill_leftovers)

    def script(self, name, text):
        return self.world.write(name, f"{text}\n", self.folder)

    def shell(self, command):
        """Wrap a check or setup command so that it can use the scripts' library."""
        return f". {self._library}; {command}"

    def lane(self, script, **settings):
        keep = 'cat > "$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE"'
        return {"command": ["sh", "-c", self.shell(f'{keep}; . "$SHOP/{script}"')], **settings}

    def configure(self, checks=None, lanes=None, plan_gate=None, **run):
        """Commit the settings on main. By default: one check, one round, and merge at once."""
        sandbox = {"sandbox_write": [str(self.folder)]}
        settings = {
            "checks": {"test": CHECK} if checks is None else checks,
            "lanes": {"script": self.lane("$TREADLE_TASK"), "judge": self.lane("review")}
            | (lanes or {}),
            "run": {"lane": "script", "merge": "auto", "rounds": 1} | sandbox | run,
        } | ({"plan_gate": plan_gate} if plan_gate else {})
        self.world.write(".treadle/config.toml", tomlkit.dumps(settings))
        self.world.git("add", ".treadle")
        self.world.git("commit", "--quiet", "--allow-empty", "--message", "settings")

    def task(self, script, title="A change", **fields):
        task = self.operator.task_add(title, **fields)["id"]
        self.script(task, script)
        return task

    def prompt(self, run="R-0001", round=1, role="write"):
        return (self.folder / f"{run}.{round}.{role}").read_text()

    def cli(self, *arguments, env=None, cwd=None):
        """Run a command as `World.cli` does, but always forked: a worker is slow to import."""
        options = {"cwd": cwd or self.repo, "env": os.environ | (env or {}), "input": b""}
        return CommandResult(
            self.world.forks.run([TREADLE, *arguments], timeout=WAIT_TIMEOUT, **options)
        )

    def json(self, *arguments, **options):
        """Return the JSON of a command, which may report a failed run but not be refused."""
        ran = self.cli("--json", *arguments, **options)
        assert ran.status in (0, 1), ran.out + ran.err
        assert "error" not in ran.json, ran.out
        return ran.json | {"status": ran.status}

    def start(self, task, *flags, **options):
        return self.json("run", "start", task, *flags, **options)

    def work(self, *flags):
        return self.json("work", "--until-idle", *flags)

    def fire(self, task, **choices):
        return self.operator.run_fire(self.operator.run_stage(task, **choices)["id"])["id"]

    def background(self, *arguments, env=None):
        """Start a command that is killed when the test ends. It prints to the file `output`."""
        output = self.folder / f"output-{os.urandom(4).hex()}"
        with open(os.devnull) as nothing, output.open("w") as file:
            streams = [nothing.fileno(), file.fileno(), file.fileno()]
            command, env = [TREADLE, *arguments], os.environ | (env or {})
            fork = self.world.forks.start(command, self.repo, env, streams)
        fork.output = output
        return self.world.cleanup.enter_context(closing(fork))

    def reached(self, name):
        """Wait until a script holds at this name."""
        wait_until((self.folder / f"{name}.reached").exists, lambda: self.operator.run_list())

    def release(self, name):
        (self.folder / f"{name}.go").touch()

    def show(self, run="R-0001", **options):
        return self.operator.run_show(run, **options)

    def status_of(self, task):
        return self.operator.task_show(task)["status"]

    def tip(self, branch="main"):
        return self.world.git("rev-parse", branch).strip()

    def files(self, commit="main"):
        return set(self.world.git("ls-tree", "-r", "--name-only", commit).splitlines())

    def merges(self, branch="main", cwd=None):
        """Return the runs that the branch's merge commits name, oldest first."""
        form = "--format=%(trailers:key=Treadle-Run,valueonly)"
        return self.world.git("log", "--reverse", "--first-parent", form, branch, cwd=cwd).split()

    def worktrees(self):
        """Return the clone's worktrees, except the main one."""
        lines = self.world.git("worktree", "list", "--porcelain").splitlines()
        return [line.split(" ", 1)[1] for line in lines if line.startswith("worktree ")][1:]

    def processes(self, variable="TREADLE_RUN"):
        """Return the live processes that this project's runs have started."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                env = process.environ()
                if env.get("HOME") == str(self.world.home.parent) and variable in env:
                    found.append(process)
        return found

    def _kill_leftovers(self):
        """Kill the test's remaining processes, including any git that a wrapper still holds."""
        for process in self.processes("HOME"):
            with suppress(psutil.Error):
                process.kill()
