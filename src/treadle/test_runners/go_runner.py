"""Reach `go test` through a `go` that comes first on the PATH.

`-json` in GOFLAGS would replace the usual output, and `-exec` would defeat the test cache and miss
the packages that do not compile.
"""

import os
import shlex
import sys

from treadle.test_runners.workspace import Workspace

_WRAPPER = """PATH=$rest
case " $* " in " test "* | " -C"*" test "*)
  [ -x {python} ] && [ "$TREADLE_OUTER_RUNNER" != {folder} ] && exec {python} -I -S {script} "$@"
esac
exec go "$@"
"""


def prepare(workspace: Workspace) -> dict[str, str]:
    """Install the wrapper if the command may start `go test`, and return the variables it needs."""
    if not ({"go", "test"} <= workspace.words or "gotestsum" in workspace.words):
        return {}
    values = {
        "python": os.path.realpath(sys.executable),
        "folder": workspace.folder,
        "script": workspace.inject("go_wrapper.py"),
    }
    quoted = {name: shlex.quote(value) for name, value in values.items()}
    return workspace.wrap_program("go", _WRAPPER.format_map(quoted))
