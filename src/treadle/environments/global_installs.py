"""Sending the tools that a run installs globally to a folder that goes with its checkout."""

import os
import sys

from treadle.environments.preparation import Preparation


def redirect_global_installs(prep: Preparation) -> None:
    """Send global installs by npm, pipx, uv, Cargo and Go to the checkout's scratch folder.

    The user's own tools stay on the PATH, after these.
    """
    prefix = os.path.join(prep.request.scratch, "global")
    bin_dir = os.path.join(prefix, "bin")
    os.makedirs(os.path.join(prefix, "lib"), exist_ok=True)  # npm needs it to exist
    folder_by_variable = {
        "npm_config_prefix": bin_dir if sys.platform == "win32" else prefix,
        "CARGO_INSTALL_ROOT": prefix,
        "PIPX_HOME": os.path.join(prefix, "pipx"),
        "UV_TOOL_DIR": os.path.join(prefix, "uv"),
        **dict.fromkeys(("PIPX_BIN_DIR", "UV_TOOL_BIN_DIR", "GOBIN"), bin_dir),
    }
    for name, folder in folder_by_variable.items():
        prep.set_variable(name, folder)
    prep.prepend_path("PATH", bin_dir)
