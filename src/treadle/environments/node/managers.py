"""Running npm, pnpm and yarn, with caches of Treadle's own."""

import os
import posixpath
from collections.abc import Collection

from treadle.environments import caches, folders
from treadle.environments.node.projects import Project
from treadle.environments.preparation import Preparation


def store(work: Preparation) -> str:
    """pnpm's store. The user's own is hard-linked into their `node_modules`."""
    return os.path.join(work.request.cache, "pnpm", "store")


def _share_versions(work: Preparation, users: str, ours: str) -> None:
    """Link the versions of package managers that the user has downloaded, by name and version."""
    for manager in folders.entries(users):
        for version in folders.entries(manager.path):
            target = os.path.join(ours, manager.name, version.name)
            caches.seed(work, version.path, target, link=True)


def _redirect_locks(work: Preparation) -> None:
    """pnpm 12 locks its store in XDG_RUNTIME_DIR, or else in /tmp whatever TMPDIR says."""
    users = work.request.variables.get("XDG_RUNTIME_DIR")
    ours = caches.use(work, "XDG_RUNTIME_DIR", "runtime")
    os.makedirs(ours, mode=0o700, exist_ok=True)
    for entry in folders.entries(users) if users else ():
        if not entry.name.startswith("pnpm"):  # such as a rootless Docker's socket
            caches.seed(work, entry.path, os.path.join(ours, entry.name), link=True)


def redirect_caches(work: Preparation, managers: Collection[str]) -> None:
    given = work.request.variables
    caches.use(work, "npm_config_cache", "npm")
    work.set("npm_config_update_notifier", "false")

    local = given.get("LOCALAPPDATA") or caches.xdg_folder(work)
    users = given.get("COREPACK_HOME") or os.path.join(local, "node", "corepack")
    ours = caches.use(work, "COREPACK_HOME", "corepack")
    _share_versions(work, os.path.join(users, "v1"), os.path.join(ours, "v1"))
    caches.seed(work, *(os.path.join(home, "lastKnownGood.json") for home in (users, ours)))
    work.set("COREPACK_ENABLE_AUTO_PIN", "0")  # it would edit package.json

    data = caches.system_folder(work, "XDG_DATA_HOME", "", os.path.join(".local", "share"))
    users = given.get("PNPM_HOME") or os.path.join(data, "pnpm")
    ours = caches.use(work, "PNPM_HOME", "pnpm")
    _share_versions(work, os.path.join(users, ".tools"), os.path.join(ours, ".tools"))
    if "pnpm" in managers:
        _redirect_locks(work)
        for prefix in ("npm_config", "pnpm_config"):  # before pnpm 11, and since
            work.set(f"{prefix}_store_dir", store(work))
            work.set(f"{prefix}_package_import_method", "clone-or-copy")
            work.set(f"{prefix}_verify_deps_before_run", "false")
            work.set(f"{prefix}_confirm_modules_purge", "false")

    caches.use(work, "YARN_GLOBAL_FOLDER", "yarn")
    if not work.holding(".yarnrc.yml"):  # newer versions may keep their cache in the commit
        caches.use(work, "YARN_CACHE_FOLDER", os.path.join("yarn", "cache"))


def _install_arguments(work: Preparation, project: Project) -> list[str]:
    """Those that write no lock file, and fail if the one there is out of date."""
    if project.manager == "npm":
        verb = ["ci"] if project.lock else ["install", "--no-package-lock"]
        return [*verb, "--include=dev", "--prefer-offline", "--no-audit", "--no-fund"]
    if project.manager == "yarn" and posixpath.join(project.folder, ".yarnrc.yml") in work.files:
        return ["install", "--immutable"]
    without_lock = "--no-save" if project.manager == "bun" else "--no-lockfile"
    return ["install", "--frozen-lockfile" if project.lock else without_lock]


def _run(work: Preparation, manager: str, arguments: list[str], folder: str) -> str | None:
    if program := work.which(manager):
        return work.execute([program, *arguments], folder)
    if manager in ("pnpm", "yarn") and (corepack := work.which("corepack")):
        return work.execute([corepack, manager, *arguments], folder)
    return f"{manager} is not on the PATH"


def install(work: Preparation, project: Project) -> str | None:
    """Install a project's dependencies in the checkout. Returns the failure."""
    return _run(work, project.manager, _install_arguments(work, project), project.folder)


def run_script(work: Preparation, project: Project, folder: str, script: str) -> str | None:
    return _run(work, project.manager, ["run", script], folder)
