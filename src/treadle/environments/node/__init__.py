"""Prepare `node_modules` for npm, pnpm and yarn, including workspaces."""

import os
from functools import partial

from treadle.environments import filesystem
from treadle.environments.install_cache import cache_key
from treadle.environments.layers import Layer
from treadle.environments.node import managers, projects, relocation, staleness
from treadle.environments.node.projects import NodeProject
from treadle.environments.path_mapping import PathMap
from treadle.environments.preparation import Preparation


def _provide_modules(
    prep: Preparation, project: NodeProject, lowers: dict[str, str], path_map: PathMap
) -> None:
    """Provide these `node_modules`, and run the scripts that an install would have run."""
    scripts = [] if prep.request.has_setup else projects.install_scripts(project)
    for path, lower in lowers.items():
        layer = Layer(os.path.realpath(lower), prep.request.checkout_path(path))
        relocation.relocate(
            layer, path_map.extended({layer.lower: layer.target}), managers.pnpm_store(prep)
        )
        prep.provide_layer(layer, must_copy=bool(scripts))
    for folder, script in scripts:
        if failure := managers.run_script(prep, project, folder, script):
            prep.report_failure(
                projects.manifest_path(folder),
                failure,
                blocks_merge=projects.edits_package(prep, project, folder),
                what=f"failed in its {script} script",
            )


def _install(prep: Preparation, project: NodeProject, *, is_optional: bool) -> str | None:
    """Install afresh, or restore the same install from the cache. Return the failure."""
    if failure := staleness.check_tarball_checksums(prep, project):
        return failure
    request = prep.request
    node = os.path.realpath(prep.which("node") or "node")
    key = cache_key(
        project.folder,
        project.manager,
        node,
        filesystem.mtime(node),
        projects.fingerprint(project, prep.read),
        [project.packages[f]["scripts"][name] for f, name in projects.install_scripts(project)],
        prep.git.blob_ids([*project.copied_files, *project.archives]),
    )
    if entry := prep.install_cache.find(key):
        lowers = {path: entry.path(path) for path in entry.origins}
        # Absolute paths name the old checkout, and relative links now lead into the entry.
        path_map = dict.fromkeys([entry.checkout, entry.path("").rstrip(os.sep)], request.checkout)
        _provide_modules(prep, project, lowers, PathMap(path_map))
        prep.report(project.root_modules, "from an earlier install of the same dependencies")
        return None
    targets = {path: request.checkout_path(path) for path in project.module_folders}
    for target in targets.values():
        filesystem.remove(target)
    install = partial(managers.install, prep, project)
    if failure := prep.try_install(key, install, is_optional=is_optional):
        for target in targets.values():
            filesystem.remove(target)
        return failure
    created = {path: target for path, target in targets.items() if os.path.isdir(target)}
    for target in created.values():
        prep.record_created(target)
    if created:  # yarn's Plug'n'Play makes none, and leaves nothing that could be reused
        prep.cache_install(key, created)
    prep.report(project.root_modules, f"installed afresh with {project.manager}")
    return None


def _prepare_project(prep: Preparation, project: NodeProject) -> None:
    user_modules = {path: prep.request.user_path(path) for path in project.module_folders}
    user_modules = {path: folder for path, folder in user_modules.items() if os.path.isdir(folder)}
    is_edited = staleness.is_edited(prep, project)
    if user_modules:
        must_install = is_edited or staleness.is_stale(prep, project)
    else:
        is_wanted = project.lock is not None or (is_edited and project.has_dependencies)
        must_install = is_wanted and prep.is_primary(project.folder)
    if must_install or prep.request.has_setup:
        managers.seed_npm_cache(prep, project)
    if must_install and prep.request.has_setup and not prep.which(project.manager):
        prep.report(project.root_modules, "left to the setup")
    elif must_install:
        failure = _install(prep, project, is_optional=bool(user_modules) and not is_edited)
        if failure is None:
            return
        # The install scripts may be what failed, and without the user's modules nothing tests them.
        scripts = (
            [] if user_modules or prep.request.has_setup else projects.install_scripts(project)
        )
        is_suspect = any(projects.edits_package(prep, project, folder) for folder, _ in scripts)
        prep.report_failure(project.root_modules, failure, blocks_merge=is_edited or is_suspect)
    if user_modules:
        _provide_modules(prep, project, user_modules, prep.path_map)
        prep.report(project.root_modules, "yours")
    elif not must_install and not project.has_dependencies:
        _provide_modules(prep, project, {}, prep.path_map)


def prepare(prep: Preparation) -> None:
    """Provide the dependencies of every Node project in the commit."""
    node_projects = projects.find(prep)
    managers.redirect_caches(prep, {project.manager for project in node_projects})
    for project in node_projects:
        _prepare_project(prep, project)
