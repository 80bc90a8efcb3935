"""The simulated repository, and what an agent does in a worktree of it."""

import re
import subprocess
from pathlib import Path

from sim import check
from sim.scenario import Scenario, Task

GOOD, BAD = "done", "defect"
_CONFLICT = re.compile(r"(?ms)^<{7} [^\n]*\n(.*?)^={7}\n(.*?)^>{7} [^\n]*\n")
_SETTINGS = {"user.name": "agent", "user.email": "agent@example.invalid", "gc.auto": "0"}


def line_of(task: Task, state: str = GOOD) -> str:
    return f"{state}({task.id!r})"


class Checkout:
    """A checkout of the simulated repository."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(["git", *arguments], cwd=self.root, capture_output=True)

    def output(self, *arguments: str) -> bytes:
        if (done := self._run(*arguments)).returncode:
            raise RuntimeError(f"git {' '.join(arguments)}: {done.stderr.decode()}")
        return done.stdout

    def git(self, *arguments: str) -> list[str]:
        return self.output(*arguments).decode().splitlines()

    def succeeds(self, *arguments: str) -> bool:
        """Run a git command whose status 1 means "no", and return whether its status was 0."""
        if (done := self._run(*arguments)).returncode not in (0, 1):
            raise RuntimeError(f"git {' '.join(arguments)}: {done.stderr.decode()}")
        return done.returncode == 0

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(exist_ok=True)
        (self.root / path).write_text(text)

    def worktree(self, name: str) -> "Checkout":
        self.git("worktree", "add", "--detach", str(self.root.parent / name), "main")
        return Checkout(self.root.parent / name)

    def begin(self, branch: str) -> None:
        self.git("checkout", "--force", "-b", branch, "main")
        self.git("clean", "--force", "-d")

    def edit(self, task: Task, path: str, state: str = GOOD) -> None:
        """Add the task's line to its section, or correct the one that is there."""
        text, line = (self.root / path).read_text(), line_of(task, state)
        end = f"# end of section {task.sections[path]}\n"
        text = text.replace(line_of(task, BAD), line)
        self.write(path, text if line in text else text.replace(end, f"{line}\n{end}"))

    def add_test(self, task: Task) -> None:
        self.write(f"tests/{task.id}", "".join(f"{p}:{line_of(task)}\n" for p in task.sections))

    def failures(self) -> list[tuple[str, str]]:
        return check.failures(check.read(str(self.root)))

    def commit(self, message: str) -> None:
        self.git("add", "--all")
        self.succeeds("commit", "--message", message)

    def is_behind(self) -> bool:
        return not self.succeeds("merge-base", "--is-ancestor", "main", "HEAD")

    def pull(self) -> bool:
        """Merge main, and return whether there was no conflict."""
        return self.succeeds("merge", "--no-edit", "main")

    def resolve(self, *, drop_theirs: bool) -> None:
        def resolved(found: re.Match[str]) -> str:
            lines = found[1] + ("" if drop_theirs else found[2])
            return "".join(dict.fromkeys(lines.splitlines(keepends=True)))

        for path in self.git("diff", "--name-only", "--diff-filter=U"):
            self.write(path, _CONFLICT.sub(resolved, (self.root / path).read_text()))
        self.commit("Merge main")

    def push(self) -> bool:
        """Push to main, and return whether it was accepted: only a fast-forward is."""
        return self.succeeds("push", ".", "HEAD:main")


def create(root: Path, scenario: Scenario, files: dict[str, str]) -> Checkout:
    """Create the repository. Main is not checked out, so that anyone may push to it."""
    root.mkdir()
    project = Checkout(root)
    project.git("init", "--initial-branch=main")
    for name, value in _SETTINGS.items():
        project.git("config", name, value)
    sections = range(scenario.assumptions.sections)
    text = "".join(f"# section {n}\n# end of section {n}\n\n" for n in sections)
    for path, content in (dict.fromkeys(scenario.modules, text) | files).items():
        project.write(path, content)
    project.commit("Start")
    project.git("checkout", "--detach")
    return project
