"""The real test runners, within reach of a test's project."""

import os
import shlex
import subprocess
import sysconfig
import tempfile
import venv
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from support import toolchains
from treadle.runs.execution.script_search import find_scripts
from treadle.test_runners import collection
from treadle.test_runners.model import Report, ReportRequest

_NODE_SCRIPTS = {
    "jest": "jest/bin/jest.js",
    "pnpm": "pnpm/bin/pnpm.cjs",
    "yarn": "yarn/bin/yarn.js",
    "vitest": "vitest/vitest.mjs",
}


def provide_pytest(folder):
    """Put `python` and `pytest` in a folder that is on the PATH. Both have xdist and coverage."""
    environment = folder / "python-environment"
    venv.create(environment, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    # Only these, since other plugins of ours take seconds to load.
    for name in (
        "coverage",
        "pytest",
        "iniconfig",
        "packaging",
        "pluggy",
        "pygments",
        "pytest-xdist",
        "execnet",
    ):
        distribution = metadata.distribution(name)
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            (packages / top).symlink_to(distribution.locate_file(top))
    (environment / "bin/pytest").write_text(
        "import pytest\nraise SystemExit(pytest.console_main())"
    )
    python = shlex.quote(str(environment / "bin/python"))
    script = shlex.quote(str(environment / "bin/pytest"))
    for name, command in {"python": python, "pytest": f"{python} {script}"}.items():
        (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / name).chmod(0o755)


def provide_node(folder, missing):
    """Put `node`, `npm`, `pnpm`, `yarn`, `jest` and `vitest` in a folder that is on the PATH."""
    for name in ("node", "npm"):
        (folder / name).symlink_to(toolchains.find(name, missing))
    for name, script in _NODE_SCRIPTS.items():
        (folder / name).symlink_to(toolchains.find_pinned(f"node_modules/{script}", missing))


def provide_go(folder, missing):
    """Put `go` in a folder that is on the PATH, and return the variables that it needs."""
    (folder / "go").symlink_to(toolchains.find("go", missing))
    return {
        "GOCACHE": str(toolchains.TOOLCHAINS / "go-cache"),
        "CGO_ENABLED": "0",
        "GOPROXY": "off",
    }


class Check(NamedTuple):
    status: int
    output: str
    report: Report | None

    @property
    def outcomes(self):
        """The results as sorted lines, such as `test_a.py::test_b passed`."""
        return sorted(f"{result.id} {result.outcome}" for result in self.report.results)


def write_files(project, files):
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)


def run_check(project, command, files, variables=(), **options):
    """Write a project's tracked files, and run a shell command there with a collector."""
    write_files(project, files)
    with tempfile.TemporaryDirectory(" temp") as temp_dir:
        outer = {
            name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")
        }
        variables = outer | {"TMPDIR": temp_dir} | dict(variables)
        scripts = find_scripts([command], str(project), files)
        request = ReportRequest(
            str(project), {*files}, temp_dir, command, scripts, variables, **options
        )
        collector = collection.Collector(request)
        done = subprocess.run(
            command,
            shell=True,
            cwd=project,
            env=variables | collector.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=90,
        )
        return Check(done.returncode, done.stdout, collector.read())
