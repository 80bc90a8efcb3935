"""Compare the user's environment with what this commit's manifests require."""

import math
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from treadle.environments import filesystem
from treadle.environments.preparation import Preparation
from treadle.environments.python import discovery, local_projects, manifests, requirement_files
from treadle.environments.python.distributions import (
    Distribution,
    applies,
    dependency_closure,
    parse_requirements,
)
from treadle.environments.python.installations import Installation
from treadle.environments.python.local_projects import LocalProject
from treadle.environments.python.manifests import (
    MAIN_GROUP,
    TEST_GROUP_PATTERN,
    TOOL_BY_LOCK_FILE,
    PythonProject,
    RequirementGroup,
)
from treadle.git.layout import is_under
from treadle.util.parsing import get_table

_SEED_PACKAGES = frozenset({"pip", "setuptools", "wheel", "uv", "editables"})
"""The packages that installers and build backends add by themselves."""


def _is_same_version(one: str, other: str) -> bool:
    try:
        return Version(one) == Version(other)
    except InvalidVersion:
        return True


def _allows(requirement: Requirement, version: str) -> bool:
    try:
        return requirement.specifier.contains(Version(version), prereleases=True)
    except InvalidVersion:
        return True


class DependencyComparison:
    """A comparison of a project in the commit with the user's environment for it, if any."""

    def __init__(
        self,
        prep: Preparation,
        folder: str,
        user_env: Installation | None,
        installed_projects: list[LocalProject],
    ) -> None:
        self.prep, self.user_env = prep, user_env
        by_folder = {local.project.folder: local.project for local in installed_projects}
        self.root = by_folder.get(folder) or local_projects.load_project(prep, folder)
        self.tool = discovery.detect_installer(prep, folder)
        self.lock_path = discovery.find_lock_file(prep, folder)
        self.lock = prep.read(self.lock_path) if self.lock_path else ""
        self._nested_files = []
        if user_env and not self.lock:
            taken = {path for project in by_folder.values() for path in project.paths}
            nested = requirement_files.find_nested(prep, self.root, user_env)
            self._nested_files = [path for path in nested if path not in taken]
            self.root = PythonProject(folder, [*self.root.paths, *self._nested_files], prep.read)
        self.local_projects = [
            replace(m, project=self.root) if m.project.folder == folder else m
            for m in installed_projects
        ]
        self.projects = [self.root, *(p for p in by_folder.values() if p.folder != folder)]
        self.installed = user_env.distributions if user_env else {}
        self.markers = user_env.markers if user_env else {}
        self._local_names = {local.dist.name for local in installed_projects}
        self._local_names |= {project.name for project in self.projects}

    @cached_property
    def _locked_versions(self) -> dict[str, set[str]]:
        return manifests.locked_versions(self.lock)

    @cached_property
    def other_projects(self) -> list[PythonProject]:
        """The projects that the user has not installed, although the lock file may cover them."""
        if self.user_env and not self.root.setting("tool.uv.workspace"):
            return []
        covered_folders = {project.folder for project in self.projects}
        return [
            local_projects.load_project(self.prep, folder)
            for folder in self.prep.folders_with("pyproject.toml")
            if is_under(folder, self.root.folder) and folder not in covered_folders
        ]

    @cached_property
    def archives(self) -> list[str]:
        """The commit's wheels and source archives that an install may read."""
        return requirement_files.find_archives(self.prep, self.projects, self.lock)

    @cached_property
    def has_suitable_python(self) -> bool:
        """Whether uv would keep the user's interpreter for this commit."""
        version = self.markers.get("python_full_version", "")
        pinned = self.prep.read(posixpath.join(self.root.folder, ".python-version")).strip()
        if re.fullmatch(r"[\d.]+", pinned) and not f"{version}.".startswith(f"{pinned}."):
            return False
        required = parse_requirements(
            [f"python{self.root.setting('project.requires-python') or ''}"]
        )
        return bool(version) and all(_allows(requirement, version) for requirement in required)

    @cached_property
    def _working_copies(self) -> dict[str, PythonProject]:
        """Each project as the user's checkout has it now."""
        prep = self.prep
        return {
            p.folder: p
            if all(prep.read(path) == prep.read_user_file(path) for path in p.files)
            else PythonProject(p.folder, p.paths, prep.read_user_file)
            for p in self.projects
        }

    @cached_property
    def _history(self) -> list[tuple[float, PythonProject]]:
        """Each state of the projects since the first install, with the time at which it ended."""
        history = [(math.inf, project) for project in self._working_copies.values()]
        if self.installed:
            since = min(dist.installed_at for dist in self.installed.values())
            paths = [path for project in self.projects for path in project.files]
            for revision in self.prep.git.revisions(paths, since):
                history += [
                    (revision.until + 1, PythonProject(p.folder, p.paths, revision.read))
                    for p in self.projects
                    if any(
                        revision.read(path) not in ("", self.prep.read(path)) for path in p.files
                    )
                ]
        return history

    def _applicable(self, requirements: list[Requirement]) -> list[Requirement]:
        return [
            r for r in requirements if r.name not in self._local_names and applies(r, self.markers)
        ]

    def is_met(self, requirement: Requirement) -> bool:
        dist = self.installed.get(requirement.name)
        # A lock file may override a requirement, and decides the versions.
        return dist is not None and (
            bool(self._locked_versions) or _allows(requirement, dist.version)
        )

    def _groups(self, project: PythonProject) -> dict[RequirementGroup, list[Requirement]]:
        """Return a project's groups, taking dynamic ones from the installed metadata."""
        dist = next((m.dist for m in self.local_projects if m.project is project), None)
        if dist is None or project.has_static_dependencies:
            return project.groups
        extras: dict[RequirementGroup, list[Requirement]] = {}
        for requirement in dist.requirements:
            extra = re.search(r'extra == "([^"]+)"', str(requirement.marker))
            if extra and applies(requirement, self.markers, extra[1]):
                unversioned = parse_requirements([requirement.name])
                extras.setdefault(("extra", extra[1]), []).extend(unversioned)
        return extras | project.groups

    def groups_to_install(
        self, project: PythonProject
    ) -> dict[RequirementGroup, list[Requirement]]:
        """Return the groups to install: those that the user has, and new ones for tests."""
        current = self._groups(project)
        history = [(end, p.groups) for end, p in self._history if p.folder == project.folder]
        states = [current, *(groups for _, groups in history)]
        last_install = max((dist.installed_at for dist in self.installed.values()), default=0)
        chosen = {}
        for group, requirements in current.items():
            lists = [self._applicable(state[group]) for state in states if group in state]
            is_installed = any(needed and all(map(self.is_met, needed)) for needed in lists)
            is_new = group in project.groups and any(
                end > last_install + 1 and group not in groups for end, groups in history
            )
            is_main = group == MAIN_GROUP or (
                posixpath.basename(group[1]) == "requirements.txt"
                and group[1] not in self._nested_files
                and project is self.root
                and not self.lock
                and (is_new or MAIN_GROUP not in project.groups)
            )
            is_for_tests = (
                TEST_GROUP_PATTERN.search(posixpath.basename(group[1])) and project is self.root
            )
            is_assumed = is_for_tests and (is_new or self.user_env is None)
            is_assumed = is_assumed or (
                group[1] in self._nested_files and group[1] in self.prep.changed
            )
            if (is_main or is_installed or is_assumed) and not (self.lock and group[0] == "file"):
                chosen[group] = requirements
        return chosen

    @cached_property
    def requirements(self) -> list[Requirement]:
        """The requirements of all the groups to install."""
        groups = (
            group for project in self.projects for group in self.groups_to_install(project).values()
        )
        return [requirement for group in groups for requirement in self._applicable(group)]

    @cached_property
    def _declared(self) -> set[str]:
        return self._local_names.union(*(project.required_names for project in self.projects))

    @cached_property
    def _dropped(self) -> set[str]:
        """The packages that a manifest once required and that are still installed."""
        required = {
            name
            for until, project in self._history
            for name in project.required_names
            if name in self.installed and self.installed[name].installed_at < until
        }
        for local in self.local_projects:
            if local.project.has_static_dependencies:
                required |= {r.name for r in local.dist.requirements if applies(r, self.markers)}
        return (required & self.installed.keys()) - self._declared - _SEED_PACKAGES

    @cached_property
    def undeclared_packages(self) -> set[str]:
        """The packages that the user added without declaring them, with their dependencies.

        With a lock file only tools count: a library that the lock lacks must not be importable.
        """
        accounted_for = self._declared | self._dropped | self._locked_versions.keys()
        others = [dist for name, dist in self.installed.items() if name not in accounted_for]
        if self._locked_versions:
            others = [dist for dist in others if dist.scripts or "pytest11" in dist.entry_points]
        if not others:
            return set()
        needed = {
            requirement.name
            for dist in self.installed.values()
            for requirement in dist.requirements
            if dist.name in self._local_names or applies(requirement, self.markers)
        }
        # An extra of one of the repository's projects is not another package's dependency.
        roots = parse_requirements(dist.name for dist in others if dist.name not in needed)
        return dependency_closure(roots, self.installed, self.markers) - self._local_names

    def _changed_since_install(
        self, local: LocalProject, part: Callable[[PythonProject], object]
    ) -> bool:
        project, installed_at = local.project, local.dist.installed_at
        if part(project) != part(self._working_copies[project.folder]):
            return True
        written = (filesystem.mtime(self.prep.request.user_path(p)) for p in project.files)
        return max(written, default=0) > installed_at and any(
            until > installed_at and old.folder == project.folder and part(old) != part(project)
            for until, old in self._history
        )

    def must_rebuild(self, local: LocalProject) -> bool:
        """Return whether a project's build settings have changed since it was installed."""
        return self._changed_since_install(local, lambda project: project.build_settings)

    def _lock_differences(self) -> Iterator[str]:
        others = self.installed.keys() - self._local_names
        unlocked = others - self._locked_versions.keys() - _SEED_PACKAGES
        if unlocked and self.user_env and not self.user_env.outer_sites:
            yield from (
                f"{name} is not locked" for name in sorted(unlocked - self.undeclared_packages)
            )
        for name in sorted(others & self._locked_versions.keys()):
            dist = self.installed[name]
            commit = str(get_table(dist.direct_url, "vcs_info").get("commit_id", ""))
            is_locked = any(
                _is_same_version(dist.version, locked) for locked in self._locked_versions[name]
            )
            if not is_locked or commit not in self.lock:
                yield f"{name} {dist.version} is not the locked version"

    def _differences(self) -> Iterator[str]:
        for requirement in self.requirements:
            if not self.is_met(requirement):
                yield f"{requirement.name}{requirement.specifier} is missing"
            for extra in requirement.extras:
                dist: Distribution = self.installed[requirement.name]
                needs = (r.name for r in dist.requirements if applies(r, self.markers, extra))
                yield from (f"{name} is missing" for name in needs if name not in self.installed)
        if self.tool == "uv" and not self.has_suitable_python:
            yield "Python is not the version that the project asks for"
        if self._locked_versions:
            yield from self._lock_differences()
        for path in self.archives:
            name = canonicalize_name(re.split(r"-\d", posixpath.basename(path))[0])
            old = self.installed.get(name)
            if old and self.prep.is_replaced_since(path, old.installed_at):
                yield f"{name} is older than {path}"
        if self._dropped:
            needed = dependency_closure(self.requirements, self.installed, self.markers)
            unneeded = self._dropped - needed - self.undeclared_packages
            yield from (f"{name} is no longer required" for name in sorted(unneeded))
        for local in self.local_projects:
            if not local.project.has_static_dependencies and self._changed_since_install(
                local, lambda project: project.dependency_settings
            ):
                yield f"the dependencies of {local.dist.name} may have changed"

    @cached_property
    def first_difference(self) -> str | None:
        """The first way in which the user's environment differs from what the commit requires."""
        return next(self._differences(), None)

    def _edits_lock(self, path: str) -> bool:
        """Return whether the change edits a lock file, beyond the projects' own versions."""
        if path not in self.prep.changed:
            return False
        commit_lock, user_lock = self.prep.read(path), self.prep.read_user_file(path)
        others = (
            manifests.without_versions(lock, self._local_names) for lock in (commit_lock, user_lock)
        )
        # If they are equal, the user has this same change checked out.
        return commit_lock == user_lock or len(set(others)) > 1 or not self._locks_own_versions()

    def _locks_own_versions(self) -> bool:
        return all(
            _is_same_version(project.version, locked)
            for project in self.projects
            for locked in self._locked_versions.get(project.name, ())
        )

    @cached_property
    def is_edited(self) -> bool:
        """Whether the change itself edits the dependencies."""
        changed = self.prep.changed
        if any(
            self._edits_lock(posixpath.join(self.root.folder, name)) for name in TOOL_BY_LOCK_FILE
        ):
            return True
        if not changed.isdisjoint(self.archives):
            return True
        projects = [*self.projects, *(self.other_projects if changed else ())]
        edited = [project for project in projects if not changed.isdisjoint(project.files)]
        for project in edited:
            user_project = PythonProject(project.folder, project.paths, self.prep.read_user_file)
            if project.dependency_settings != user_project.dependency_settings:
                return True
        # The user may have this same change checked out.
        is_unlocked = self._locked_versions and any(
            r.name not in self._locked_versions for r in self.requirements
        )
        is_unlocked = is_unlocked or not self._locks_own_versions()
        return bool(edited and (is_unlocked or (self.user_env and self.first_difference)))
