"""Provide one Python environment: the user's, a rebuilt copy of it, or a fresh one."""

import os
import posixpath
from functools import partial

from treadle.environments import filesystem, path_mapping
from treadle.environments.install_cache import cache_key
from treadle.environments.layers import Layer
from treadle.environments.path_mapping import PathMap
from treadle.environments.preparation import Preparation
from treadle.environments.python import (
    build_artifacts,
    inheritance,
    installers,
    local_projects,
    relocation,
    uv,
)
from treadle.environments.python.comparison import DependencyComparison
from treadle.environments.python.discovery import VenvLocation
from treadle.environments.python.installations import Installation
from treadle.environments.python.manifests import PythonProject

_VENV_ENTRY_NAME = ".environment"
"""The environment's name in a cached install, beside the build artifacts."""


class VenvProvisioner:
    """The provider of one environment. `user_env` is the user's Python for it, if any."""

    def __init__(
        self, prep: Preparation, location: VenvLocation, user_env: Installation | None
    ) -> None:
        self.prep, self.location, self.user_env = prep, location, user_env
        inside = path_mapping.relative_to(location.target, prep.request.checkout)
        self.subject = inside or f"Python in {location.folder}".removesuffix(" in ")
        self.local_projects: list[local_projects.LocalProject] = []
        self.path_map = prep.path_map
        if user_env:
            prefixes = {user_env.prefix, os.path.realpath(user_env.prefix)}
            if location.venv and not user_env.outer_sites:
                prefixes.add(location.venv)
            path_map = prep.path_map.extended(dict.fromkeys(prefixes, location.target))
            # Inherited folders keep their paths, even inside the user's checkout.
            path_map = path_map.extended(
                {f: f for f in (*user_env.outer_sites, *user_env.outer_scripts)}
            )
            self.local_projects, self.path_map = local_projects.find_local_projects(
                prep, location.folder, user_env, path_map
            )
        self.comparison = DependencyComparison(prep, location.folder, user_env, self.local_projects)
        self._is_probe_populated = False

    def _provide_user_env(self, user_env: Installation, *, must_copy: bool = False) -> None:
        prep, is_outer = self.prep, bool(user_env.outer_sites)
        if is_outer and not self._is_probe_populated:
            inheritance.populate_probe_venv(prep, user_env, self.local_projects, self.path_map)
            self._is_probe_populated = True
        layer = Layer(os.path.realpath(user_env.prefix), self.location.target)
        relocation.relocate(prep, layer, user_env, self.local_projects, self.path_map)
        if is_outer:
            inheritance.prepend_pythonpath(prep, layer, user_env.site_packages, self.local_projects)
        elif not (self.comparison.is_edited or self.comparison.first_difference):
            relocation.touch_stamp_files(prep, layer, self.comparison.root)
        prep.provide_layer(layer, must_copy=must_copy or is_outer)

    def _provide_built_env(self, prefix: str, path_map: PathMap, *, is_fresh: bool) -> None:
        """Provide an environment that Treadle built.

        A fresh one gets the user's undeclared tools.
        """
        prep, venv = self.prep, Installation(prefix)
        installed_projects, path_map = local_projects.find_local_projects(
            prep, self.location.folder, venv, path_map
        )
        layer = Layer(prefix, self.location.target)
        relocation.relocate(prep, layer, venv, installed_projects, path_map)
        if is_fresh and self.user_env and venv.site_packages == self.user_env.site_packages:
            kept = self.comparison.undeclared_packages - venv.distributions.keys()
            hidden = [dist for name, dist in self.comparison.installed.items() if name not in kept]
            if kept:
                inheritance.inherit(
                    prep, layer, venv.site_packages, self.user_env, hidden, prep.path_map
                )
        prep.provide_layer(layer)

    def _cache_key(self, *extra_inputs: object) -> str:
        prep, comparison = self.prep, self.comparison
        projects = [*comparison.projects, *comparison.other_projects]
        python = installers.base_interpreter(prep, comparison)
        return cache_key(
            *(self.location.folder, comparison.tool, comparison.lock),
            *(python, filesystem.mtime(python), extra_inputs),
            prep.read(posixpath.join(self.location.folder, ".python-version")),
            [(p.folder, p.version, p.dependency_settings, p.build_settings) for p in projects],
            [sorted(comparison.groups_to_install(project)) for project in comparison.projects],
            [local.project.folder for local in self.local_projects],
            prep.git.blob_ids(comparison.archives),
            prep.git.blob_ids(
                [path for p in projects for path in build_artifacts.build_inputs(prep, p)]
            ),
        )

    def _restore_from_cache(self, key: str, *, is_fresh: bool) -> bool:
        entry = self.prep.install_cache.find(key)
        if entry is None:
            return False
        prefix = entry.path(_VENV_ENTRY_NAME)
        path_map = dict.fromkeys([prefix, entry.origins[_VENV_ENTRY_NAME]], self.location.target)
        built = {name: entry.path(name) for name in entry.origins if name != _VENV_ENTRY_NAME}
        build_artifacts.copy_into_checkout(self.prep, built)
        path_map[entry.checkout] = self.prep.request.checkout
        self._provide_built_env(prefix, PathMap(path_map), is_fresh=is_fresh)
        return True

    def _record_and_cache(self, key: str | None) -> None:
        """Record what a build left in the checkout, and cache it if another checkout can use it."""
        prep, checkout, target = self.prep, self.prep.request.checkout, self.location.target
        installed_projects, _ = local_projects.find_local_projects(
            prep, self.location.folder, Installation(target), prep.path_map
        )
        origins = {_VENV_ENTRY_NAME: target}
        for local in installed_projects:
            project = local.project
            built = build_artifacts.find_in_worktree(prep, project, checkout)
            origins |= {path: prep.request.checkout_path(path) for path in built}
            if not local.dist.is_editable and build_artifacts.build_inputs(prep, project):
                compiled = build_artifacts.find_in_site_packages(prep, local)
                build_artifacts.copy_into_checkout(prep, compiled)
                key = None
            needs_folder = build_artifacts.needs_build_folder(local)
            if needs_folder or build_artifacts.shadows_source(prep, project, built):
                key = None
            for leftover in build_artifacts.find_leftovers(prep, project):
                prep.record_created(leftover)
        for path in origins.values():
            prep.record_created(path)
        if key:
            prep.cache_install(key, origins)

    def _install(self) -> str | None:
        key, target = self._cache_key("fresh"), self.location.target
        if self._restore_from_cache(key, is_fresh=True):
            self.prep.report(self.subject, "from an earlier install of the same dependencies")
            return None
        filesystem.remove(target)
        install = partial(installers.install, self.prep, self.comparison, target)
        is_optional = self.location.venv is not None and not self.comparison.is_edited
        if failure := self.prep.try_install(key, install, is_optional=is_optional):
            filesystem.remove(target)
            return failure
        self._record_and_cache(key)
        self._provide_built_env(target, PathMap({target: target}), is_fresh=True)
        reason = (
            self.user_env and not self.comparison.is_edited and self.comparison.first_difference
        )
        outcome = f"installed afresh with {self.comparison.tool}"
        self.prep.report(self.subject, f"{outcome}, since in yours {reason}" if reason else outcome)
        return None

    def _rebuild(self, user_env: Installation, stale: list[PythonProject]) -> str | None:
        """Provide the user's environment with these projects rebuilt. Return the failure."""
        installed = sorted(
            (dist.metadata_name, dist.installed_at) for dist in user_env.distributions.values()
        )
        # An inheriting environment points into this checkout's scratch folder: do not cache it.
        key = (
            None if user_env.outer_sites else self._cache_key("rebuilt", user_env.prefix, installed)
        )
        if key and self._restore_from_cache(key, is_fresh=False):
            return None
        self._provide_user_env(user_env, must_copy=True)
        failure = installers.rebuild(self.prep, stale, self.location.target)
        if failure is None:
            self._record_and_cache(key)
        return failure

    def _reuse_user_env(self, user_env: Installation) -> None:
        """Provide the user's environment, with the build artifacts that it needs."""
        prep, stale = self.prep, []
        usable: dict[str, str] = {}
        for local in self.local_projects:
            artifacts, is_complete = build_artifacts.find_reusable(prep, local)
            usable |= artifacts
            is_complete &= local.dist.is_editable or bool(relocation.source_roots(prep, local))
            is_tracked = prep.is_tracked(local.project.folder)
            if is_tracked and (not is_complete or self.comparison.must_rebuild(local)):
                stale.append(local.project)
            else:
                build_artifacts.copy_into_checkout(prep, artifacts)
        outcome = "yours, with the project built again" if stale else "yours"
        if not stale:
            self._provide_user_env(user_env)
        elif failure := self._rebuild(user_env, stale):
            build_artifacts.copy_into_checkout(prep, usable)
            inputs = [
                path for p in stale for path in (*p.paths, *build_artifacts.build_inputs(prep, p))
            ]
            prep.report_failure(
                self.subject, failure, blocks_merge=not prep.changed.isdisjoint(inputs)
            )
            outcome = "yours"
        prep.report(self.subject, outcome)

    def provide(self) -> bool:
        """Provide the environment, and return whether there is now one at the target."""
        prep, comparison = self.prep, self.comparison
        failure = None
        uv.copy_ignored_lock(prep, self.location.folder)
        is_unrelated = self.location.is_shared and not self.local_projects
        if not is_unrelated and (
            self.user_env is None or comparison.is_edited or comparison.first_difference
        ):
            is_global = self.user_env is not None and self.location.venv is None
            if prep.request.has_setup and (
                is_global or not installers.has_installer(prep, comparison.tool)
            ):
                prep.report(self.subject, "its dependencies are left to the setup")
            elif (failure := self._install()) is None:
                return True
            else:
                prep.report_failure(self.subject, failure, blocks_merge=comparison.is_edited)
        if self.user_env:
            self._reuse_user_env(self.user_env)
            has_new_version = any(
                m.project.version not in ("", m.dist.version) for m in self.local_projects
            )
            if failure or has_new_version or prep.has_outside_dependencies:
                uv.skip_sync(prep, self.location.folder)
        return self.user_env is not None
