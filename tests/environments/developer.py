"""A user's machine with one repository, and the checkouts that runs make of it."""

import os
import shlex
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.toolchains import differences, find, snapshot
from treadle.environments import prepare
from treadle.environments.model import EnvironmentRequest, PreparedEnvironment

IGNORED = ".venv\nvenv\nnode_modules\n__pycache__\n*.egg-info\nbuild\n*.so\n_version.py\ndist\n"


def write(folder, files):
    """None removes a file."""
    for name, text in files.items():
        path = folder / name
        if text is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


def call(argv, cwd, variables):
    return subprocess.run(
        argv, cwd=cwd, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )


def output(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@dataclass
class Checkout:
    request: EnvironmentRequest
    environment: PreparedEnvironment
    sandbox: list[str]
    commands: list[list[str]]
    """What `prepare` executed."""

    @property
    def path(self):
        return Path(self.request.checkout)

    @property
    def summary(self):
        return "\n".join(self.environment.summary)

    def call(self, line):
        mounts = []
        for lowers, target in self.environment.overlays:
            mounts += [word for lower in lowers for word in ("--overlay-src", lower)]
            mounts += ["--tmp-overlay", target]
        variables = {**self.request.variables, **self.environment.variables}
        line = self.environment.rewritten_command(line)
        return call([*self.sandbox, *mounts, "sh", "-ec", line], self.path, variables)

    def sh(self, line):
        return output(self.call(line))

    def imports(self, module, python="python"):
        done = self.call(f"{python} -c 'import {module}'")
        assert done.returncode == 0 or "No module named" in done.stderr, done.stderr
        return done.returncode == 0


class Developer:
    """With `bwrap`, checkouts get overlays and a read-only home; without, no sandbox at all."""

    def __init__(self, root, variables, seeds):
        self.root, self.variables, self.seeds, self.bwrap = root, variables, seeds, None
        self.home = Path(variables["HOME"])
        self.repo = self.home / "shop"
        self.state = root / "state"
        self.repo.mkdir()
        self.sh("git init -q -b main")
        self._checkouts = 0

    def sh(self, line, cwd=None):
        return output(call(["sh", "-ec", line], cwd or self.repo, self.variables))

    def commit(self, files=None):
        write(self.repo, {".gitignore": IGNORED} | (files or {}))
        self.sh("git add -A; git commit -q --allow-empty -m change")

    def add_programs(self, missing, *names):
        folder = self.root / f"{names[0]}-programs"
        folder.mkdir()
        for name in names:
            (folder / name).symlink_to(find(name, missing))
        self.variables["PATH"] += f":{folder}"

    def activate(self, venv):
        self.variables["VIRTUAL_ENV"] = str(venv)
        self.variables["PATH"] = f"{venv}/bin:{self.variables['PATH']}"

    def venv(self, packages, path=".venv", *, active=True):
        """A virtual environment that pip has filled."""
        venv = self.repo / path
        self.sh(f"python -m venv --without-pip '{venv}'")
        shutil.copytree(self.seeds / "lib", venv / "lib", dirs_exist_ok=True)
        script = shutil.copy(self.seeds / "bin/pip", venv / "bin")
        Path(script).write_text(Path(script).read_text().replace(str(self.seeds), str(venv)))
        self.sh(f"'{venv}/bin/python' -m pip install -q {packages}")
        if active:
            self.activate(venv)
        return venv

    @contextmanager
    def untouched(self):
        """Fails if anything in the home folder, which holds the repository, changes meanwhile."""
        before = snapshot(self.home)
        yield
        changed = differences(before, snapshot(self.home))
        assert not changed, changed

    def _sandbox(self, *writable):
        if not self.bwrap:
            return []
        binds = [word for folder in writable for word in ("--bind", folder, folder)]
        return [self.bwrap, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", *binds]

    def checkout(
        self, change=None, then="", *, name="checkout", has_setup=False, aliases=(), checks=()
    ):
        """Prepare a clone of main, with these files and the command `then` as the run's change."""
        self._checkouts += 1
        folder = self.state / str(self._checkouts)
        path, scratch, cache = folder / name, folder / "scratch", self.state / "cache"
        for each in (scratch, cache):
            each.mkdir(parents=True, exist_ok=True)
        self.sh(f"git clone -q . {shlex.quote(str(path))}")
        write(path, change or {})
        if change or then:
            self.sh(f"{then}\ngit add -A; git commit -qm run; git clean -qfdx", path)
        sandbox = self._sandbox(str(path), str(scratch), str(cache), self.variables["TMPDIR"])
        commands = []

        def execute(argv, cwd, variables):
            commands.append(list(argv))
            done = call([*sandbox, *argv], cwd, variables)
            return done.stdout + done.stderr or "failed" if done.returncode else None

        request = EnvironmentRequest(
            user_checkout=os.path.realpath(self.repo),
            aliases=[str(alias) for alias in aliases],
            checkout=str(path),
            scratch=str(scratch),
            package_cache=str(cache),
            install_cache=str(self.state / "store"),
            variables=dict(self.variables),
            files=self.sh("git ls-files", path).splitlines(),
            changed=self.sh("git diff --name-only --no-renames origin/main", path).splitlines(),
            may_overlay=bool(self.bwrap),
            has_setup=has_setup,
            execute=execute,
            commands=checks,
        )
        return Checkout(request, prepare(request), sandbox, commands)
