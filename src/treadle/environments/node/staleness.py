"""Telling whether the user's `node_modules` is what this commit's manifests would install."""

import os
import posixpath

from treadle.environments import folders
from treadle.environments.node import projects
from treadle.environments.node.projects import Project
from treadle.environments.preparation import Preparation
from treadle.parsing import parse_json, table

_RECORDS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml")
"""Each manager writes one of these in `node_modules` at every install."""


def _differs_from_users(work: Preparation, project: Project) -> bool:
    ours = projects.fingerprint(project, work.read)
    return ours != projects.fingerprint(project, work.read_users)


def is_edited(work: Preparation, project: Project) -> bool:
    """Whether the change itself edits what is installed."""
    if not work.changed.isdisjoint([*project.inputs, *project.copied_files, *project.archives]):
        return True
    if work.changed.isdisjoint(project.manifests):
        return False
    # The user may have this very change checked out.
    return _differs_from_users(work, project) or _changed_since_install(work, project)


def _installed_at(work: Preparation, project: Project) -> float:
    modules = work.request.in_source(project.subject)
    installed = max(folders.modified(os.path.join(modules, name)) for name in _RECORDS)
    return installed or folders.modified(modules)


def _changed_since_install(work: Preparation, project: Project, *, with_lock: bool = True) -> bool:
    installed = _installed_at(work, project)
    paths = [*project.manifests, *project.inputs]
    newer = [p for p in paths if folders.modified(work.request.in_source(p)) > installed]
    if not with_lock:
        newer = [path for path in newer if path != project.lock]
    ours = projects.fingerprint(project, work.read)
    for revision in work.repository.revisions(newer, installed):
        earlier = projects.fingerprint(project, revision.read)
        if any(earlier[path] != ours[path] for path in newer):
            return True
    return False


def _lacks_a_dependency(work: Preparation, project: Project) -> bool:
    for folder, package in project.packages.items():
        optional = table(package, "optionalDependencies")
        for name in projects.dependencies(package):
            places = (work.request.in_source(f, "node_modules", name) for f in _upwards(folder))
            if name not in optional and not any(map(os.path.lexists, places)):
                return True
    return False


def _upwards(folder: str) -> list[str]:
    return [folder, *_upwards(posixpath.dirname(folder))] if folder else [""]


def _npm_matches(lock: str, record: str) -> bool:
    locked, installed = (table(parse_json(text), "packages") for text in (lock, record))
    for path in locked.keys() | installed.keys():
        wanted, found = table(locked, path), table(installed, path)
        if "node_modules/" not in path or (not found and wanted.get("optional")):
            continue
        keys = ["version", "link"]
        if wanted.get("integrity") and found.get("integrity"):
            keys.append("integrity")
        elif str(wanted.get("resolved")).startswith("git"):
            keys.append("resolved")
        if any(wanted.get(key) != found.get(key) for key in keys):
            return False
    return True


def _matches_lock(work: Preparation, project: Project) -> bool | None:
    """By the manager's own record of what it installed; None if there is none to go by."""
    lock = work.read(project.lock) if project.lock else ""
    if project.manager == "pnpm" and lock:
        if record := work.read_users(f"{project.subject}/.pnpm/lock.yaml"):
            # Newer versions put a document about pnpm itself before the project's.
            wanted, found = (t.replace("\r\n", "\n").rpartition("---\n")[2] for t in (lock, record))
            return wanted.strip() == found.strip()
    elif project.manager == "npm" and '"packages"' in lock:
        record = work.read_users(f"{project.subject}/.package-lock.json")
        return _npm_matches(lock, record) if record else None
    return None


def is_stale(work: Preparation, project: Project) -> bool:
    """Whether the user's install differs from what the commit asks for."""
    if project.copied_files or _lacks_a_dependency(work, project):
        return True
    if any(work.is_replaced_since(path, _installed_at(work, project)) for path in project.archives):
        return True
    matches = _matches_lock(work, project)
    if matches is None:
        return _differs_from_users(work, project) or _changed_since_install(work, project)
    patches = [path for path in project.inputs if path != project.lock]
    return (
        not matches
        or any(work.read(path) != work.read_users(path) for path in patches)
        or _changed_since_install(work, project, with_lock=False)
    )
