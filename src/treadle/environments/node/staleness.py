"""Detect whether the user's `node_modules`, or the lock file, is stale for this commit."""

import base64
import hashlib
import os
import posixpath
from pathlib import Path

from treadle.environments import filesystem
from treadle.environments.node import projects
from treadle.environments.node.projects import NodeProject
from treadle.environments.preparation import Preparation
from treadle.util.parsing import get_table, parse_json

_INSTALL_RECORDS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml")
"""Each manager writes one of these in `node_modules` at every install."""


def _differs_from_user_checkout(prep: Preparation, project: NodeProject) -> bool:
    in_commit = projects.fingerprint(project, prep.read)
    return in_commit != projects.fingerprint(project, prep.read_user_file)


def is_edited(prep: Preparation, project: NodeProject) -> bool:
    """Return whether the change itself edits what is installed."""
    if not prep.changed.isdisjoint([*project.inputs, *project.copied_files, *project.archives]):
        return True
    if prep.changed.isdisjoint(project.manifests):
        return False
    # The user may have this same change checked out.
    return _differs_from_user_checkout(prep, project) or _changed_since_install(prep, project)


def _installed_at(prep: Preparation, project: NodeProject) -> float:
    modules = prep.request.user_path(project.root_modules)
    installed = max(filesystem.mtime(os.path.join(modules, name)) for name in _INSTALL_RECORDS)
    return installed or filesystem.mtime(modules)


def _changed_since_install(
    prep: Preparation, project: NodeProject, *, with_lock: bool = True
) -> bool:
    installed = _installed_at(prep, project)
    paths = [*project.manifests, *project.inputs]
    newer = [p for p in paths if filesystem.mtime(prep.request.user_path(p)) > installed]
    if not with_lock:
        newer = [path for path in newer if path != project.lock]
    in_commit = projects.fingerprint(project, prep.read)
    for revision in prep.git.revisions(newer, installed):
        earlier = projects.fingerprint(project, revision.read)
        if any(earlier[path] != in_commit[path] for path in newer):
            return True
    return False


def _lacks_a_dependency(prep: Preparation, project: NodeProject) -> bool:
    for folder, package in project.packages.items():
        optional = get_table(package, "optionalDependencies")
        for name in projects.dependencies(package):
            candidates = (
                prep.request.user_path(f, "node_modules", name) for f in _folder_and_parents(folder)
            )
            if name not in optional and not any(map(os.path.lexists, candidates)):
                return True
    return False


def _folder_and_parents(folder: str) -> list[str]:
    return [folder, *_folder_and_parents(posixpath.dirname(folder))] if folder else [""]


def _npm_matches(lock: str, record: str) -> bool:
    locked, installed = (get_table(parse_json(text), "packages") for text in (lock, record))
    for path in locked.keys() | installed.keys():
        wanted, actual = get_table(locked, path), get_table(installed, path)
        if "node_modules/" not in path or (not actual and wanted.get("optional")):
            continue
        keys = ["version", "link"]
        if wanted.get("integrity") and actual.get("integrity"):
            keys.append("integrity")
        elif str(wanted.get("resolved")).startswith("git"):
            keys.append("resolved")
        if any(wanted.get(key) != actual.get(key) for key in keys):
            return False
    return True


def _matches_lock(prep: Preparation, project: NodeProject) -> bool | None:
    """Return whether the manager's install record matches the lock; None without a record."""
    lock = prep.read(project.lock) if project.lock else ""
    if project.manager == "pnpm" and lock:
        if record := prep.read_user_file(f"{project.root_modules}/.pnpm/lock.yaml"):
            # Newer versions put a document about pnpm itself before the project's.
            wanted, found = (t.replace("\r\n", "\n").rpartition("---\n")[2] for t in (lock, record))
            return wanted.strip() == found.strip()
    elif project.manager == "npm" and '"packages"' in lock:
        record = prep.read_user_file(f"{project.root_modules}/.package-lock.json")
        return _npm_matches(lock, record) if record else None
    return None


def is_stale(prep: Preparation, project: NodeProject) -> bool:
    """Return whether the user's install differs from what the commit asks for."""
    if project.copied_files or _lacks_a_dependency(prep, project):
        return True
    if any(prep.is_replaced_since(path, _installed_at(prep, project)) for path in project.archives):
        return True
    matches = _matches_lock(prep, project)
    if matches is None:
        return _differs_from_user_checkout(prep, project) or _changed_since_install(prep, project)
    other_inputs = [path for path in project.inputs if path != project.lock]
    return (
        not matches
        or any(prep.read(path) != prep.read_user_file(path) for path in other_inputs)
        or _changed_since_install(prep, project, with_lock=False)
    )


def check_tarball_checksums(prep: Preparation, project: NodeProject) -> str | None:
    """Return why the lock file is out of date for a tarball in the commit, if it is.

    An install would take the old tarball from a cache.
    """
    lock = prep.read(project.lock) if project.lock and project.manager in ("npm", "pnpm") else ""
    for path in project.archives if "sha512-" in lock else ():
        file = prep.request.checkout_path(path)
        digest = hashlib.sha512(Path(file).read_bytes() if os.path.isfile(file) else b"").digest()
        if base64.b64encode(digest).decode() not in lock:
            return f"{project.lock} does not have the checksum of {path}"
    return None
