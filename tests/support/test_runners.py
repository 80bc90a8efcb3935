"""The real test runners, within reach of a test's project."""

import os
import shlex
import subprocess
import sys
import tempfile
from typing import NamedTuple

from treadle.runs.execution.script_search import find_scripts
from treadle.test_runners import collection
from treadle.test_runners.model import Report, ReportRequest


def provide_pytest(folder):
    """Put `python` and `pytest` in a folder that is on the PATH."""
    for name, arguments in {
        "python": "",
        "pytest": '-c "import pytest; exit(pytest.console_main())"',
    }.items():
        python = shlex.quote(sys.executable) + (" -P" if arguments else "")
        (folder / name).write_text(f'#!/bin/sh\nexec {python} {arguments} "$@"\n')
        (folder / name).chmod(0o755)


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
        with collection.collecting(request) as collector:
            done = subprocess.run(
                command,
                shell=True,
                cwd=project,
                env=variables | collector.variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            return Check(done.returncode, done.stdout, collector.read())
