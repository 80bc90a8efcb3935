"""Reach pytest through a plugin that it finds by its entry point.

A plugin that is named with `-p` fails the run if it cannot be imported. This one is only missed.
"""

import os
import re
import shlex

from treadle.test_runners.workspace import Workspace, read_plugin

_LAUNCHERS = {"pytest", "tox", "nox", "hatch", "pdm", "poe", "pixi", "invoke", "python", "python3"}
_TOX_TABLES = ("testenv", "env_run_base", "tool.tox.env_run_base")
_METADATA = b"Metadata-Version: 2.1\nName: treadle-report\nVersion: 1\nLicense: MIT\n"
_LOADER = 'exec(compile({source!r}, "<treadle>", "exec"))  # pragma: no cover\n'
"""The plugin's module, in a form that adds nothing to a project's coverage."""
_WRAPPER = """PATH=$rest
case $PYTHONPATH in *{folder}*) ;; *) PYTHONPATH=${{PYTHONPATH:+$PYTHONPATH:}}{folder} ;; esac
export PYTHONPATH
exec {name} "$@"
"""


def prepare(workspace: Workspace) -> dict[str, str]:
    """Install the plugin if the command may start pytest, and return the variables it needs."""
    text = re.sub(r"\bpython3? -m pip", "", workspace.text)  # which would list the plugin
    if _LAUNCHERS.isdisjoint(re.findall(r"\w+", text)) and "py.test" not in text:
        return {}
    loader = _LOADER.format(source=read_plugin("treadle_pytest.py"))
    workspace.write("treadle_pytest.py", loader.encode())
    workspace.write("treadle_report-1.dist-info/METADATA", _METADATA)
    workspace.write(
        "treadle_report-1.dist-info/entry_points.txt", b"[pytest11]\ntreadle = treadle_pytest\n"
    )
    before, variables = workspace.request.variables, {}
    if before.get("PYTHONPATH"):
        variables["PYTHONPATH"] = before["PYTHONPATH"] + os.pathsep + workspace.folder
    elif not re.search(r"\$[{(]?PYTHONPATH", workspace.text):  # an empty entry is a folder too
        variables["PYTHONPATH"] = workspace.folder
    if "PYTHONPATH" in workspace.words:  # the command may replace the variable
        for name in workspace.words & {*_LAUNCHERS, "uv", "poetry", "coverage"} - {"tox"}:
            script = _WRAPPER.format(folder=shlex.quote(workspace.folder), name=name)
            variables |= workspace.wrap_program(name, script)
    elif "tox" in workspace.words and not before.get("PYTHONPATH"):
        overrides = (f"{table}.pass_env+=PYTHONPATH" for table in _TOX_TABLES)
        variables["TOX_OVERRIDE"] = ";".join(filter(None, [before.get("TOX_OVERRIDE"), *overrides]))
    return variables
