"""Reach pytest through a plugin that it finds by its entry point.

A plugin that is named with `-p` fails the run if it cannot be imported. This one is only missed.
"""

import os
import posixpath
import re
import shlex

from treadle.test_runners.workspace import Workspace

_LAUNCHERS = {"pytest", "tox", "nox", "hatch", "pdm", "poe", "pixi", "invoke", "python", "python3"}
_CONFIG_FILES = {
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
}
_METADATA = b"Metadata-Version: 2.1\nName: treadle-report\nVersion: 1\nLicense: MIT\n"


def prepare(workspace: Workspace) -> dict[str, str]:
    """Install the plugin if the command may start pytest, and return the variables it needs."""
    if workspace.words.isdisjoint(_LAUNCHERS) and "py.test" not in workspace.text:
        return {}
    workspace.inject("treadle_pytest.py")
    workspace.write("treadle_report-1.dist-info/METADATA", _METADATA)
    workspace.write(
        "treadle_report-1.dist-info/entry_points.txt", b"[pytest11]\ntreadle = treadle_pytest\n"
    )
    before = workspace.request.variables
    added = {"PYTHONPATH": (os.pathsep if before.get("PYTHONPATH") else "") + workspace.folder}
    if workspace.words & {"PYTHONPATH", "tox", "nox"} and not _sets_pythonpath(workspace):
        # The variable may not arrive. Since 8.4, pytest also finds plugins through this option.
        option = shlex.quote(f"pythonpath={shlex.quote(workspace.folder)}")
        added["PYTEST_ADDOPTS"] = f" -o {option}"
    workspace.settings["pytest_added"] = added
    return {name: before.get(name, "") + value for name, value in added.items()}


def _sets_pythonpath(workspace: Workspace) -> bool:
    """Return whether the project sets pytest's `pythonpath`, which an override would replace."""
    paths = (path for path in workspace.request.files if posixpath.basename(path) in _CONFIG_FILES)
    texts = (
        workspace.request.variables.get("PYTEST_ADDOPTS", ""),
        *map(workspace.read_source, paths),
    )
    return any(re.search(r"pythonpath\W*=", text) for text in texts)
