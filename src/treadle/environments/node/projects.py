"""Find a commit's Node projects, and the parts of their manifests that affect an install."""

import graphlib
import json
import os
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from treadle.environments.preparation import Preparation
from treadle.git.layout import is_under
from treadle.util import bounded_yaml
from treadle.util.parsing import get_strings, get_table, parse_json

MANAGER_BY_LOCK_FILE = {
    "pnpm-lock.yaml": "pnpm",
    "npm-shrinkwrap.json": "npm",
    "package-lock.json": "npm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
DEPENDENCY_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies")
_INSTALL_KEYS = (
    *DEPENDENCY_SECTIONS,
    *("peerDependencies", "peerDependenciesMeta", "dependenciesMeta", "bundleDependencies"),
    *("overrides", "resolutions", "workspaces", "pnpm", "packageManager"),
)
_SETTINGS_FILES = ("pnpm-workspace.yaml", ".pnpmfile.cjs", ".pnpmfile.mjs", ".yarnrc.yml")
_TARBALL = re.compile(r'"(?:file:)?([^"]+\.(?:tgz|tar\.gz|tar))"')
_INSTALL_SCRIPTS = ("install", "postinstall", "prepare")
_NO_BUILD = re.compile(r"husky|lefthook|git-?hooks|hooksPath|patch-package|^\s*(true|is-ci|exit)\b")
"""A pattern for the steps of an install script that build nothing in the checkout."""


@dataclass(frozen=True)
class NodeProject:
    """One install: a package, or a workspace with its members."""

    folder: str
    manager: str
    lock: str | None
    packages: dict[str, dict[str, Any]]
    """Each package's folder and its package.json."""
    module_folders: list[str]
    """The paths at which the project may have `node_modules` folders."""
    inputs: list[str]
    """The files besides each package.json that decide what is installed."""
    copied_files: list[str]
    """The files of local packages that an install copies instead of linking."""
    archives: list[str]
    """The commit's tarballs that the project depends on."""

    @property
    def root_modules(self) -> str:
        """The path of its top-level `node_modules`, which also names it in reports."""
        return posixpath.join(self.folder, "node_modules")

    @property
    def manifests(self) -> list[str]:
        return [manifest_path(folder) for folder in self.packages]

    @property
    def has_dependencies(self) -> bool:
        return any(dependencies(package) for package in self.packages.values())


def manifest_path(folder: str) -> str:
    return posixpath.join(folder, "package.json")


def dependencies(
    package: dict[str, Any], sections: tuple[str, ...] = DEPENDENCY_SECTIONS
) -> dict[str, str]:
    return {name: str(spec) for key in sections for name, spec in get_table(package, key).items()}


def _pnpm_workspace(prep: Preparation, folder: str) -> dict[str, Any]:
    try:
        return get_table(
            bounded_yaml.load(prep.read(posixpath.join(folder, "pnpm-workspace.yaml")))
        )
    except bounded_yaml.YamlError:
        return {}


def _matches_glob(parts: list[str], pattern: list[str]) -> bool:
    if not pattern:
        return not parts
    if pattern[0] == "**":
        return any(_matches_glob(parts[skip:], pattern[1:]) for skip in range(len(parts) + 1))
    return (
        bool(parts) and fnmatchcase(parts[0], pattern[0]) and _matches_glob(parts[1:], pattern[1:])
    )


def _workspace_members(prep: Preparation, root: str, candidates: list[str]) -> Iterator[str]:
    listed = parse_json(prep.read(manifest_path(root))).get("workspaces")
    patterns = get_strings(_pnpm_workspace(prep, root).get("packages"))
    patterns = patterns or get_strings(listed) or get_strings(get_table(listed).get("packages"))
    for folder in candidates:
        is_member = False
        for pattern in patterns:
            full = posixpath.normpath(posixpath.join(root, pattern.removeprefix("!")))
            if _matches_glob(folder.split("/"), full.split("/")):
                is_member = not pattern.startswith("!")
        if is_member:
            yield folder


def _copied_folders(
    prep: Preparation, root: str, manager: str, packages: dict[str, dict[str, Any]]
) -> Iterator[str]:
    by_name = {str(package.get("name")): folder for folder, package in packages.items()}
    injects_all = _pnpm_workspace(prep, root).get("injectWorkspacePackages") == "true"
    npmrc = prep.read(posixpath.join(root, ".npmrc"))
    copies_files = manager != "npm" or re.search(r"install-links\s*=\s*true", npmrc)
    for folder, package in packages.items():
        for name, spec in dependencies(package).items():
            meta = get_table(package, "dependenciesMeta", name)
            is_injected = injects_all or meta.get("injected")
            if spec.startswith("file:") and copies_files:
                path = posixpath.normpath(posixpath.join(folder, spec.removeprefix("file:")))
                yield "" if path == "." else path
            elif is_injected and name in by_name:
                yield by_name[name]


def _find_tarballs(prep: Preparation, packages: dict[str, dict[str, Any]]) -> Iterator[str]:
    for folder, package in packages.items():
        overrides = [package.get("overrides"), package.get("resolutions"), package.get("pnpm")]
        specs = json.dumps([dependencies(package), overrides], ensure_ascii=False)
        for spec in _TARBALL.findall(specs):
            path = posixpath.normpath(posixpath.join(folder, spec))
            if path in prep.files or path in prep.changed:
                yield path


def _load_project(prep: Preparation, root: str, members: list[str]) -> NodeProject:
    packages = {f: parse_json(prep.read(manifest_path(f))) for f in [root, *members]}
    declared_manager = str(packages[root].get("packageManager", "")).partition("@")[0]
    locks = [name for name in MANAGER_BY_LOCK_FILE if posixpath.join(root, name) in prep.files]
    locks.sort(key=lambda name: MANAGER_BY_LOCK_FILE[name] != declared_manager)
    if locks:
        manager = MANAGER_BY_LOCK_FILE[locks[0]]
    elif declared_manager in MANAGER_BY_LOCK_FILE.values():
        manager = declared_manager
    else:
        has_store = os.path.isdir(prep.request.user_path(root, "node_modules", ".pnpm"))
        manager = "pnpm" if has_store or _pnpm_workspace(prep, root) else "npm"
    inputs = [posixpath.join(root, name) for name in (*MANAGER_BY_LOCK_FILE, *_SETTINGS_FILES)]
    inputs = [path for path in inputs if path in prep.files or path in prep.changed]
    patches = posixpath.join(root, "patches")
    if patches in prep.files_by_folder:
        inputs += [f"{patches}/{name}" for name in prep.files_by_folder[patches]]
    copied = {
        f for f in _copied_folders(prep, root, manager, packages) if f in prep.files_by_folder
    }
    modules = [posixpath.join(folder, "node_modules") for folder in packages]
    return NodeProject(
        root,
        manager,
        posixpath.join(root, locks[0]) if locks else None,
        packages,
        [path for path in modules if not prep.is_tracked(path)],
        inputs,
        [path for folder in sorted(copied) for path in prep.files if is_under(path, folder)],
        sorted(set(_find_tarballs(prep, packages))),
    )


def find(prep: Preparation) -> list[NodeProject]:
    """Find every project. The root counts without a package.json, as it may have modules."""
    remaining = sorted({"", *prep.folders_with("package.json", "pnpm-workspace.yaml")})
    remaining = [folder for folder in remaining if "node_modules" not in folder.split("/")]
    projects = []
    while remaining:
        root = remaining.pop(0)
        is_installed = os.path.isdir(prep.request.user_path(root, "node_modules"))
        if is_installed or prep.is_primary(root):
            members = list(_workspace_members(prep, root, remaining))
            remaining = sorted(set(remaining).difference(members))
            projects.append(_load_project(prep, root, members))
    return [project for project in projects if project.root_modules in project.module_folders]


def fingerprint(project: NodeProject, read: Callable[[str], str]) -> dict[str, object]:
    """Return everything that decides an install's result, from the files that `read` gives."""
    inputs: dict[str, object] = {path: read(path).replace("\r\n", "\n") for path in project.inputs}
    for path in project.manifests:
        package = parse_json(read(path))
        keys: tuple[str, ...] = _INSTALL_KEYS
        if path != manifest_path(project.folder):
            keys += ("name", "bin")  # a member is linked under these
        inputs[path] = {key: package[key] for key in keys if package.get(key)}
    return inputs


def edits_package(prep: Preparation, project: NodeProject, folder: str) -> bool:
    """Return whether the change edits a package, or a workspace member that it depends on."""
    needs = dependencies(project.packages[folder])
    members = [f for f, package in project.packages.items() if str(package.get("name")) in needs]
    return any(is_under(path, parent) for path in prep.changed for parent in (folder, *members))


def install_scripts(project: NodeProject) -> list[tuple[str, str]]:
    """Return the (folder, script) pairs by which an install builds the project's packages."""
    by_name = {str(package.get("name")): folder for folder, package in project.packages.items()}
    needs = {
        folder: [by_name[name] for name in dependencies(package) if name in by_name]
        for folder, package in sorted(project.packages.items(), reverse=True)
    }
    try:
        order = list(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError:
        order = list(needs)
    return [
        (folder, name)
        for folder in order
        for name in _INSTALL_SCRIPTS
        if (script := get_table(project.packages[folder], "scripts").get(name))
        and not all(map(_NO_BUILD.search, re.split(r"&&|\|\||;", str(script))))
    ]
