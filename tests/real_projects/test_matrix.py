"""From `run init` alone, runs on real projects merge what works and change nothing else."""

import json
import subprocess

import pytest
import tomlkit
from environments.developer import call, write
from real_projects.projects import PROJECTS

from support.runs import wait_until
from support.toolchains import differences, snapshot
from support.world import TREADLE

FOUR = ("one", "two", "three", "four")


class Session:
    """The user's commands. Their lane copies in a task's files, and then runs its script."""

    def __init__(self, user):
        self.user, self.tasks = user, user.root / "tasks"
        self.state = user.home / ".treadle"
        self.treadle("init")
        script = f"cp -R {self.tasks}/$TREADLE_TASK/. .; . {self.tasks}/$TREADLE_TASK.sh; echo done"
        lane = {"command": ["sh", "-ec", script]}
        settings = {"lanes": {"agent": lane}, "run": {"merge": "auto", "rounds": 1}}
        write(self.state, {"config.toml": tomlkit.dumps(settings)})

    def treadle(self, *arguments):
        done = call([TREADLE, "--json", *arguments], self.user.repo, self.user.variables)
        answer = json.loads(done.stdout)
        assert "error" not in answer, answer
        return answer

    def task(self, files, script=""):
        task = self.treadle("task", "add", "A change")["id"]
        write(self.tasks / task, files)
        write(self.tasks, {f"{task}.sh": script})
        return task

    def logs(self):
        return "\n".join(path.read_text()[-3000:] for path in self.state.glob("runs/*/*/*log*"))

    def start(self, files):
        return self.treadle("run", "start", self.task(files))

    def work_at_once(self, changes, check):
        """Each agent waits until all have made their change, and then runs the tests itself."""
        go = self.user.root / "go"
        script = f"echo waiting-for-the-others; until [ -e {go} ]; do sleep 0.05; done; {check}"
        for files in changes:
            self.task(files, script)

        def count_waiting():
            return self.logs().count("\nwaiting-for-the-others")

        command = [TREADLE, "--json", "work", "--all-ready", "--until-idle", "--jobs", "4"]
        options = {"cwd": self.user.repo, "env": self.user.variables, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, **options) as worker:
            try:
                wait_until(lambda: count_waiting() == len(changes) or worker.poll() is not None)
                assert count_waiting() == len(changes), self.logs()
            finally:
                go.touch()
            return json.loads(worker.communicate()[0])["runs"]

    def belongings(self):
        """All that is the user's: their files and environment, git's settings, refs and stash."""
        user, git = self.user, self.user.repo / ".git"
        found = snapshot(user.home, git / "hooks", git / "info", skip={self.state, git})
        found["config"], found["stash"] = (git / "config").read_text(), user.sh("git stash list")
        found["status"] = user.sh("git status --porcelain --branch")
        refs = user.sh("git for-each-ref --format='%(refname) %(objectname)'").splitlines()
        return found | dict(r.split() for r in refs if not r.startswith("refs/heads/treadle/"))


@pytest.mark.parametrize(
    ("sandbox", "name"), [*(("bubblewrap", name) for name in PROJECTS), (None, "uv"), (None, "npm")]
)
def test_runs_on_a_real_project(user, sandbox, name, missing):
    project = PROJECTS[name]
    project.create(user, missing)
    user.commit({"notes.txt": "committed\n", ".gitignore": (user.repo / ".gitignore").read_text()})
    user.sh("echo stashed > notes.txt; git stash -q; echo edited > notes.txt; echo > untracked.txt")
    session = Session(user)
    before = session.belongings()

    proposal = session.treadle("run", "init", "--yes")
    assert list(proposal["checks"].values()) == [project.check], proposal
    user.sh("git add .treadle; git commit -qm 'Add checks' .treadle")

    broken = session.start(project.breaking(user.repo))
    assert (broken["state"], broken["reason"]) == ("failed", "checks_failed"), session.logs()
    session.treadle("task", "move", broken["task"], "cancelled")

    first = project.feature("first") | project.test_of_features()
    assert session.start(first)["state"] == "merged", session.logs()

    runs = session.work_at_once([project.feature(each) for each in FOUR], project.check)
    assert [run["state"] for run in runs] == ["merged"] * 4, session.logs()

    merged = [*first, *(path for each in FOUR for path in project.feature(each))]
    expected = [str(user.repo / path) for path in (*merged, ".treadle/config.toml")]
    assert differences(before, session.belongings()) == sorted([*expected, "refs/heads/main"])
    user.sh(project.check)
