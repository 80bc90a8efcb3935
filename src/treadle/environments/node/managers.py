"""Run npm, pnpm and yarn, with Treadle's own caches seeded from the user's."""

import base64
import os
import posixpath
import re
import sys
from collections.abc import Collection

from treadle.environments import cache_redirects, filesystem
from treadle.environments.node.projects import NodeProject
from treadle.environments.preparation import Preparation

_INTEGRITY = re.compile(r"sha512-([A-Za-z0-9+/]{86}==)")


def pnpm_store(prep: Preparation) -> str:
    """Return Treadle's pnpm store. The user's store is hard-linked into their `node_modules`."""
    return os.path.join(prep.request.package_cache, "pnpm", "store")


def _link_manager_versions(prep: Preparation, user_dir: str, run_dir: str) -> None:
    """Link the versions of package managers that the user has downloaded, by name and version."""
    for manager in filesystem.list_dir(user_dir):
        for version in filesystem.list_dir(manager.path):
            target = os.path.join(run_dir, manager.name, version.name)
            cache_redirects.seed_cache(prep, version.path, target, link=True)


def _redirect_locks(prep: Preparation) -> None:
    """Redirect XDG_RUNTIME_DIR, where pnpm 12 locks its store.

    Without that variable it uses /tmp, whatever TMPDIR says.
    """
    user_dir = prep.request.variables.get("XDG_RUNTIME_DIR")
    run_dir = cache_redirects.redirect_cache(prep, "XDG_RUNTIME_DIR", "runtime")
    os.makedirs(run_dir, mode=0o700, exist_ok=True)
    for entry in filesystem.list_dir(user_dir) if user_dir else ():
        if not entry.name.startswith("pnpm"):  # such as a rootless Docker's socket
            cache_redirects.seed_cache(
                prep, entry.path, os.path.join(run_dir, entry.name), link=True
            )


def redirect_caches(prep: Preparation, managers: Collection[str]) -> None:
    variables = prep.request.variables
    cache_redirects.redirect_cache(prep, "npm_config_cache", "npm")
    prep.set_variable("npm_config_update_notifier", "false")

    local = variables.get("LOCALAPPDATA") or cache_redirects.user_xdg_cache(prep)
    user_dir = variables.get("COREPACK_HOME") or os.path.join(local, "node", "corepack")
    run_dir = cache_redirects.redirect_cache(prep, "COREPACK_HOME", "corepack")
    _link_manager_versions(prep, os.path.join(user_dir, "v1"), os.path.join(run_dir, "v1"))
    cache_redirects.seed_cache(
        prep, *(os.path.join(home, "lastKnownGood.json") for home in (user_dir, run_dir))
    )
    prep.set_variable("COREPACK_ENABLE_AUTO_PIN", "0")  # it would edit package.json

    data = cache_redirects.user_os_folder(
        prep, "XDG_DATA_HOME", "", os.path.join(".local", "share")
    )
    user_dir = variables.get("PNPM_HOME") or os.path.join(data, "pnpm")
    run_dir = cache_redirects.redirect_cache(prep, "PNPM_HOME", "pnpm")
    _link_manager_versions(prep, os.path.join(user_dir, ".tools"), os.path.join(run_dir, ".tools"))
    if "pnpm" in managers:
        _redirect_locks(prep)
        for prefix in ("npm_config", "pnpm_config"):  # before pnpm 11, and since
            prep.set_variable(f"{prefix}_store_dir", pnpm_store(prep))
            prep.set_variable(f"{prefix}_package_import_method", "clone-or-copy")
            prep.set_variable(f"{prefix}_verify_deps_before_run", "false")
            prep.set_variable(f"{prefix}_confirm_modules_purge", "false")

    cache_redirects.redirect_cache(prep, "YARN_GLOBAL_FOLDER", "yarn")
    if not prep.folders_with(
        ".yarnrc.yml"
    ):  # newer versions may keep their cache in the repository
        cache_redirects.redirect_cache(prep, "YARN_CACHE_FOLDER", os.path.join("yarn", "cache"))


def _install_arguments(prep: Preparation, project: NodeProject) -> list[str]:
    """Return arguments that write no lock file, and fail if the existing one is out of date."""
    if project.manager == "npm":
        verb = ["ci"] if project.lock else ["install", "--no-package-lock"]
        return [*verb, "--include=dev", "--prefer-offline", "--no-audit", "--no-fund"]
    if project.manager == "yarn" and posixpath.join(project.folder, ".yarnrc.yml") in prep.files:
        return ["install", "--immutable"]
    without_lock = "--no-save" if project.manager == "bun" else "--no-lockfile"
    return ["install", "--frozen-lockfile" if project.lock else without_lock]


def _run(prep: Preparation, manager: str, arguments: list[str], folder: str) -> str | None:
    if program := prep.which(manager):
        return prep.execute([program, *arguments], folder)
    if manager in ("pnpm", "yarn") and (corepack := prep.which("corepack")):
        return prep.execute([corepack, manager, *arguments], folder)
    return f"{manager} is not on the PATH"


def install(prep: Preparation, project: NodeProject) -> str | None:
    """Install a project's dependencies in the checkout. Return the failure, or None."""
    return _run(prep, project.manager, _install_arguments(prep, project), project.folder)


def run_script(prep: Preparation, project: NodeProject, folder: str, script: str) -> str | None:
    return _run(prep, project.manager, ["run", script], folder)


def _user_npm_cache(prep: Preparation) -> str:
    variables = prep.request.variables
    default = os.path.join(prep.home, ".npm")
    if sys.platform == "win32":
        default = os.path.join(variables.get("LOCALAPPDATA", prep.home), "npm-cache")
    return variables.get("npm_config_cache") or variables.get("NPM_CONFIG_CACHE") or default


def seed_npm_cache(prep: Preparation, project: NodeProject) -> None:
    """Copy the locked packages from the user's npm cache to Treadle's.

    Each is copied by its checksum, which is all that `npm ci` looks for.
    """
    if project.manager != "npm" or not project.lock:
        return
    cache_dirs = (_user_npm_cache(prep), prep.variables["npm_config_cache"])
    for integrity in _INTEGRITY.findall(prep.read(project.lock)):
        digest = base64.b64decode(integrity).hex()
        path = os.path.join("_cacache", "content-v2", "sha512", digest[:2], digest[2:4], digest[4:])
        cache_redirects.seed_cache(prep, *(os.path.join(cache, path) for cache in cache_dirs))
