"""The real package managers and compilers, as a folder for a test's PATH."""

import hashlib
import os
import shutil
import sys
import sysconfig
from pathlib import Path

TOOLCHAINS = Path(__file__).parents[2] / ".tools/toolchains"
OUTER_ENVIRONMENT = dict(os.environ)
"""The environment that pytest started in, for finding programs and downloading packages."""
BASE_PYTHON = Path(sys.executable).resolve()
_PINNED = {
    "uv": "bin/uv",
    "poetry": "bin/poetry",
    "pnpm": "node_modules/pnpm/bin/pnpm.cjs",
    "yarn": "node_modules/.bin/yarn",
}
_COMPILER = sysconfig.get_config_var("CC").split()[0]
_SYSTEM = (
    *("node", "npm", "cc", "as", "ld", _COMPILER),
    *("cp", "grep", "head", "ls", "mkdir", "mv", "readlink", "rm", "stty", "tr", "true"),
)


def find(name, missing):
    found = shutil.which(name, path=OUTER_ENVIRONMENT["PATH"])
    if found is None:
        missing(f"{name} is not installed")
    return Path(found)


def find_pinned(path, missing):
    if not (TOOLCHAINS / ".synced").exists():
        missing("the pinned tools are not installed: run `make toolchains`")
    return TOOLCHAINS / path


def link_all(folder, missing):
    """Fill a folder with links to the package managers and all that they run."""
    for name, path in _PINNED.items():
        (folder / name).symlink_to(find_pinned(path, missing))
    for name in set(_SYSTEM):
        (folder / Path(name).name).symlink_to(find(name, missing))
    for name in ("python", "python3"):
        (folder / name).symlink_to(BASE_PYTHON)
    return folder


def rust_variables(missing):
    """Return the variables that let cargo find its toolchain from another home folder."""
    find("cargo", missing)
    usual = Path(OUTER_ENVIRONMENT.get("HOME", "/"), ".rustup")
    return {"RUSTUP_HOME": OUTER_ENVIRONMENT.get("RUSTUP_HOME", str(usual))}


def snapshot(*folders, skip=()):
    """Return each file's digest and each link's target, to show that nothing was changed."""
    found = {}
    for folder in folders:
        for parent, inner, files in os.walk(folder):
            inner[:] = [name for name in inner if Path(parent, name) not in skip]
            for name in inner + files:
                path = Path(parent, name)
                if path.is_symlink():
                    found[str(path)] = os.readlink(path)
                elif path.is_file():
                    found[str(path)] = hashlib.sha1(path.read_bytes()).hexdigest()
    return found


def differences(before, after):
    """Return the paths in which two snapshots differ."""
    return sorted(path for path in before | after if before.get(path) != after.get(path))
