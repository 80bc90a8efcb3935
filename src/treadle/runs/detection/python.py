"""Detect Python tests: pytest, unittest or Django's runner, through uv or Poetry if used."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from typing import Any

from treadle.platform import system
from treadle.runs.detection.model import CommitFiles, Suite, innermost_folder, is_within
from treadle.util.parsing import get_table

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "manage.py")
_LOCKS = ("uv.lock", "poetry.lock")
_REQUIREMENTS = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt")
_TEST_FILE = r"(^|/)(test[^/]*|[^/]*_test|tests?/.*)\.py$"
_PATTERN = r"\b(py\.?test|unittest|tox|nox)\b|manage\.py test"


def _mentions_pytest(value: object) -> bool:
    return "pytest" in str(value).lower()


def _uv_options(files: CommitFiles, folder: str, pyproject: dict[str, Any]) -> str:
    """Return the options that `uv run` needs to have pytest in the environment."""
    groups, uv = get_table(pyproject, "dependency-groups"), get_table(pyproject, "tool", "uv")
    defaults = uv.get("default-groups", ["dev"])
    usual = [group for name, group in groups.items() if defaults == "all" or name in str(defaults)]
    included = [groups.get(name) for name in re.findall(r"include-group': '([\w.-]+)", str(usual))]
    required = get_table(pyproject, "project").get("dependencies"), uv.get("dev-dependencies")
    if _mentions_pytest([usual, included, required]):
        return ""
    extras = get_table(pyproject, "project", "optional-dependencies")
    for flag, sets in (("--group", groups), ("--extra", extras)):
        names = [name for name, packages in sets.items() if _mentions_pytest(packages)]
        if names:
            name = min(names, key=lambda name: "test" not in name)
            return f" {system.shell_command([flag, name])}"
    is_in_member = "workspace" in uv and _mentions_pytest(files.read_text(folder, "uv.lock"))
    return " --all-packages" if is_in_member else " --with pytest"


def _unittest_arguments(files: CommitFiles, folder: str, tests: list[str]) -> str | None:
    """Return the arguments with which unittest finds all these files, if any do."""
    if not all(posixpath.basename(path).startswith("test") for path in tests):
        return None
    folders = {posixpath.dirname(path) for path in tests}

    def is_found(inner: str, start: str) -> bool:
        while inner != start and files.has(inner, "__init__.py"):
            inner = posixpath.dirname(inner)
        return inner == start

    for start in (folder, posixpath.commonpath(folders)):
        if all(is_found(each, start) for each in folders):
            discover = ["discover", "-s", start.removeprefix(folder).lstrip("/")]
            return system.shell_command(["-m", "unittest", *(discover if start != folder else [])])
    return None


def _commands(files: CommitFiles, folder: str, tests: list[str], needs_pytest: bool) -> list[str]:
    pyproject = files.read_document(folder, "pyproject.toml")
    tools = get_table(pyproject, "tool")
    python = "python3" if os.name != "nt" and not shutil.which("python") else "python"
    run = run_pytest = ""
    if files.has(folder, "poetry.lock") or ("poetry" in tools and not files.has(folder, "uv.lock")):
        run, run_pytest, python = "poetry run ", "poetry run ", "python"
    elif files.has(folder, "uv.lock"):
        run, python = "uv run ", "python"
        run_pytest = f"uv run{_uv_options(files, folder, pyproject)} "
    commands = [f"{run_pytest}pytest -q", f"{run_pytest}{python} -m pytest -q"]
    if "workspace" in get_table(tools, "uv") and run_pytest == "uv run ":
        commands.insert(1, "uv run --all-packages pytest -q")
    if not run and any(is_within(path, posixpath.join(folder, "src")) for path in files.paths):
        commands.append("pytest -q -o pythonpath=src")
    settings = (files.read_text(folder, name) for name in (*_MANIFESTS, *_REQUIREMENTS))
    if needs_pytest or files.has(folder, "pytest.ini") or any(map(_mentions_pytest, settings)):
        return commands
    runner = (
        "manage.py test"
        if files.has(folder, "manage.py")
        else _unittest_arguments(files, folder, tests)
    )
    return [f"{run}{python} {runner}", *commands] if runner else commands


def find(files: CommitFiles) -> Iterator[Suite]:
    """Yield a suite for each folder with tests.

    A test belongs to the nearest folder with a lock file, or else to the outermost project.
    """
    locked, projects = files.folders_with(*_LOCKS), files.folders_with(*_MANIFESTS, *_REQUIREMENTS)
    by_folder: dict[str, list[str]] = {}
    for path in files.grep("^[[:space:]]*(async )?def test", _TEST_FILE):
        folder = innermost_folder(path, locked)
        if folder is None:
            folder = next((project for project in projects if is_within(path, project)), "")
        by_folder.setdefault(folder, []).append(path)
    only_pytest = files.grep(
        "^(async )?def test|^(import|from) pytest|^class Test[^(]*:", _TEST_FILE
    )
    for folder, tests in by_folder.items():
        commands = _commands(files, folder, tests, needs_pytest=bool({*tests} & {*only_pytest}))
        yield Suite(folder, "python", tuple(commands), _PATTERN)
