"""Redirect tools' caches and global installs, since a run may not write to the home."""

import os
import shutil
import sys
from contextlib import suppress

from treadle.environments import filesystem
from treadle.environments.preparation import Preparation
from treadle.util import files

_KEPT_DOWNLOADS = {
    "PLAYWRIGHT_BROWSERS_PATH": "ms-playwright",
    "CYPRESS_CACHE_FOLDER": "Cypress",
    "TORCH_HOME": "torch",
    "HF_HUB_CACHE": os.path.join("huggingface", "hub"),
}
"""Downloads in the user's cache folder that tests need, and that the redirect would hide."""


def user_xdg_cache(prep: Preparation) -> str:
    """Return the user's own XDG cache folder."""
    return prep.request.variables.get("XDG_CACHE_HOME") or os.path.join(prep.home, ".cache")


def user_os_folder(prep: Preparation, variable: str, macos: str, default: str) -> str:
    """Return one of the user's standard folders on this OS. `variable` is the XDG one."""
    variables = prep.request.variables
    if sys.platform == "win32":
        return variables.get("APPDATA" if "CONFIG" in variable else "LOCALAPPDATA", prep.home)
    if sys.platform == "darwin":
        return os.path.join(prep.home, "Library", macos)
    return variables.get(variable) or os.path.join(prep.home, default)


def redirect_cache(prep: Preparation, variable: str, name: str) -> str:
    """Point a variable at a folder in Treadle's cache, and return that folder."""
    folder = os.path.join(prep.request.package_cache, name)
    prep.set_variable(variable, folder)
    return folder


def seed_cache(prep: Preparation, original: str, target: str, *, link: bool = False) -> None:
    """Copy or link one of the user's files or folders into Treadle's cache, if missing."""
    if os.path.lexists(target) or not os.path.exists(original):
        return
    cache, parent = prep.request.package_cache, os.path.dirname(target)
    expected = os.path.join(os.path.realpath(cache), os.path.relpath(parent, cache))
    if os.path.realpath(parent) != os.path.normpath(expected):
        return  # runs write here, and their symlinks could lead anywhere
    with suppress(OSError):  # another run was first, or the tool will download it
        os.makedirs(parent, exist_ok=True)
        if link:
            filesystem.link(original, target)
            return
        with files.temporary_folder(cache) as temp_folder:
            temp_path = os.path.join(temp_folder, "copy")
            (filesystem.copy_tree if os.path.isdir(original) else shutil.copy2)(original, temp_path)
            os.rename(temp_path, target)


def redirect_xdg_cache(prep: Preparation) -> None:
    """Redirect the XDG cache folder, but leave browsers and models where the user has them."""
    variables = prep.request.variables
    for variable, name in _KEPT_DOWNLOADS.items():
        is_configured = variable in variables or (
            variable == "HF_HUB_CACHE" and "HF_HOME" in variables
        )
        if not is_configured and os.path.isdir(folder := os.path.join(user_xdg_cache(prep), name)):
            prep.set_variable(variable, folder)
    # Puppeteer downloads its browser during an install, and ignores XDG_CACHE_HOME.
    has_puppeteer = os.path.isdir(os.path.join(prep.home, ".cache", "puppeteer"))
    if not has_puppeteer and "PUPPETEER_CACHE_DIR" not in variables:
        redirect_cache(prep, "PUPPETEER_CACHE_DIR", "puppeteer")
    redirect_cache(prep, "XDG_CACHE_HOME", "xdg")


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
