"""Finding a commit's Node projects, and what in their manifests decides an install."""

import graphlib
import json
import os
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from treadle import bounded_yaml
from treadle.environments.paths import is_under
from treadle.environments.preparation import Preparation
from treadle.parsing import parse_json, strings, table

LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "npm-shrinkwrap.json": "npm",
    "package-lock.json": "npm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
SECTIONS = ("dependencies", "devDependencies", "optionalDependencies")
_INSTALL_KEYS = (
    *SECTIONS,
    *("peerDependencies", "peerDependenciesMeta", "dependenciesMeta", "bundleDependencies"),
    *("overrides", "resolutions", "workspaces", "pnpm", "packageManager"),
)
_SETTINGS = ("pnpm-workspace.yaml", ".pnpmfile.cjs", ".pnpmfile.mjs", ".yarnrc.yml")
_TARBALL = re.compile(r'"(?:file:)?([^"]+\.(?:tgz|tar\.gz|tar))"')
_INSTALL_SCRIPTS = ("install", "postinstall", "prepare")
_NO_BUILD = re.compile(r"husky|lefthook|git-?hooks|hooksPath|patch-package|^\s*(true|is-ci|exit)\b")
"""Steps of an install script that build nothing in the checkout."""


@dataclass(frozen=True)
class Project:
    """One install: a package, or a workspace with its members."""

    folder: str
    manager: str
    lock: str | None
    packages: dict[str, dict[str, Any]]
    """Each package's folder and its package.json."""
    modules: list[str]
    """Where its `node_modules` folders may be."""
    inputs: list[str]
    """The files besides each package.json that decide what is installed."""
    copied_files: list[str]
    """The files of local packages that an install copies instead of linking."""
    archives: list[str]
    """The commit's tarballs that it depends on."""

    @property
    def subject(self) -> str:
        return posixpath.join(self.folder, "node_modules")

    @property
    def manifests(self) -> list[str]:
        return [manifest_of(folder) for folder in self.packages]

    @property
    def has_dependencies(self) -> bool:
        return any(dependencies(package) for package in self.packages.values())


def manifest_of(folder: str) -> str:
    return posixpath.join(folder, "package.json")


def dependencies(package: dict[str, Any], sections: tuple[str, ...] = SECTIONS) -> dict[str, str]:
    return {name: str(spec) for key in sections for name, spec in table(package, key).items()}


def _pnpm_workspace(work: Preparation, folder: str) -> dict[str, Any]:
    try:
        return table(bounded_yaml.load(work.read(posixpath.join(folder, "pnpm-workspace.yaml"))))
    except bounded_yaml.Invalid:
        return {}


def _matches(parts: list[str], pattern: list[str]) -> bool:
    if not pattern:
        return not parts
    if pattern[0] == "**":
        return any(_matches(parts[skip:], pattern[1:]) for skip in range(len(parts) + 1))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


def _members(work: Preparation, root: str, candidates: list[str]) -> Iterator[str]:
    listed = parse_json(work.read(manifest_of(root))).get("workspaces")
    patterns = strings(_pnpm_workspace(work, root).get("packages"))
    patterns = patterns or strings(listed) or strings(table(listed).get("packages"))
    for folder in candidates:
        is_member = False
        for pattern in patterns:
            full = posixpath.normpath(posixpath.join(root, pattern.removeprefix("!")))
            if _matches(folder.split("/"), full.split("/")):
                is_member = not pattern.startswith("!")
        if is_member:
            yield folder


def _copied_folders(
    work: Preparation, root: str, manager: str, packages: dict[str, dict[str, Any]]
) -> Iterator[str]:
    by_name = {str(package.get("name")): folder for folder, package in packages.items()}
    injects_all = _pnpm_workspace(work, root).get("injectWorkspacePackages") == "true"
    npmrc = work.read(posixpath.join(root, ".npmrc"))
    copies_files = manager != "npm" or re.search(r"install-links\s*=\s*true", npmrc)
    for folder, package in packages.items():
        for name, spec in dependencies(package).items():
            is_injected = injects_all or table(package, "dependenciesMeta", name).get("injected")
            if spec.startswith("file:") and copies_files:
                path = posixpath.normpath(posixpath.join(folder, spec.removeprefix("file:")))
                yield "" if path == "." else path
            elif is_injected and name in by_name:
                yield by_name[name]


def _archives(work: Preparation, packages: dict[str, dict[str, Any]]) -> Iterator[str]:
    for folder, package in packages.items():
        forced = [package.get("overrides"), package.get("resolutions"), package.get("pnpm")]
        for spec in _TARBALL.findall(
            json.dumps([dependencies(package), forced], ensure_ascii=False)
        ):
            path = posixpath.normpath(posixpath.join(folder, spec))
            if path in work.files or path in work.changed:
                yield path


def _project(work: Preparation, root: str, members: list[str]) -> Project:
    packages = {f: parse_json(work.read(manifest_of(f))) for f in [root, *members]}
    named = str(packages[root].get("packageManager", "")).partition("@")[0]
    locks = [name for name in LOCKS if posixpath.join(root, name) in work.files]
    locks.sort(key=lambda name: LOCKS[name] != named)
    if locks:
        manager = LOCKS[locks[0]]
    elif named in LOCKS.values():
        manager = named
    else:
        has_store = os.path.isdir(work.request.in_source(root, "node_modules", ".pnpm"))
        manager = "pnpm" if has_store or _pnpm_workspace(work, root) else "npm"
    inputs = [posixpath.join(root, name) for name in (*LOCKS, *_SETTINGS)]
    inputs = [path for path in inputs if path in work.files or path in work.changed]
    patches = posixpath.join(root, "patches")
    if patches in work.by_folder:
        inputs += [f"{patches}/{name}" for name in work.by_folder[patches]]
    copied = {f for f in _copied_folders(work, root, manager, packages) if f in work.by_folder}
    modules = [posixpath.join(folder, "node_modules") for folder in packages]
    return Project(
        root,
        manager,
        posixpath.join(root, locks[0]) if locks else None,
        packages,
        [path for path in modules if not work.is_tracked(path)],
        inputs,
        [path for folder in sorted(copied) for path in work.files if is_under(path, folder)],
        sorted(set(_archives(work, packages))),
    )


def find(work: Preparation) -> list[Project]:
    """Every project, and the root even without a package.json: it may have `node_modules`."""
    left = sorted({"", *work.holding("package.json", "pnpm-workspace.yaml")})
    left = [folder for folder in left if "node_modules" not in folder.split("/")]
    found = []
    while left:
        root = left.pop(0)
        is_installed = os.path.isdir(work.request.in_source(root, "node_modules"))
        if is_installed or work.is_primary(root):
            members = list(_members(work, root, left))
            left = sorted(set(left).difference(members))
            found.append(_project(work, root, members))
    return [project for project in found if project.subject in project.modules]


def fingerprint(project: Project, read: Callable[[str], str]) -> dict[str, object]:
    """All that decides what an install makes, in the files that `read` gives."""
    found: dict[str, object] = {path: read(path).replace("\r\n", "\n") for path in project.inputs}
    for path in project.manifests:
        package = parse_json(read(path))
        keys: tuple[str, ...] = _INSTALL_KEYS
        if path != manifest_of(project.folder):
            keys += ("name", "bin")  # a member is linked under these
        found[path] = {key: package[key] for key in keys if package.get(key)}
    return found


def edits_package(work: Preparation, project: Project, folder: str) -> bool:
    """Whether the change edits a package, or a member of the workspace that it depends on."""
    needs = dependencies(project.packages[folder])
    own = [f for f, package in project.packages.items() if str(package.get("name")) in needs]
    return any(is_under(path, each) for path in work.changed for each in (folder, *own))


def install_scripts(project: Project) -> list[tuple[str, str]]:
    """The folders and names of the scripts by which an install builds the project's packages."""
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
        if (script := table(project.packages[folder], "scripts").get(name))
        and not all(map(_NO_BUILD.search, re.split(r"&&|\|\||;", str(script))))
    ]
