"""Sending the tools that a run installs globally to a folder that goes with its checkout."""

import os
import sys

from treadle.environments.preparation import Preparation


def redirect(work: Preparation) -> None:
    """For npm, pipx, uv, Cargo and Go. The user's own tools stay on the PATH, after these."""
    prefix = os.path.join(work.request.scratch, "global")
    programs = os.path.join(prefix, "bin")
    os.makedirs(os.path.join(prefix, "lib"), exist_ok=True)  # npm needs it to exist
    places = {
        "npm_config_prefix": programs if sys.platform == "win32" else prefix,
        "CARGO_INSTALL_ROOT": prefix,
        "PIPX_HOME": os.path.join(prefix, "pipx"),
        "UV_TOOL_DIR": os.path.join(prefix, "uv"),
        **dict.fromkeys(("PIPX_BIN_DIR", "UV_TOOL_BIN_DIR", "GOBIN"), programs),
    }
    for name, folder in places.items():
        work.set(name, folder)
    work.prepend("PATH", programs)
