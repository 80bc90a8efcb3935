"""Node: `node_modules` of npm, pnpm and yarn, with workspaces."""

import os
from functools import partial

from treadle.environments import folders
from treadle.environments.layers import Layer
from treadle.environments.node import archives, managers, npm_cache, projects, relocation, staleness
from treadle.environments.node.projects import Project
from treadle.environments.paths import PathMap
from treadle.environments.preparation import Preparation
from treadle.environments.store import key_of


def _offer(work: Preparation, project: Project, lowers: dict[str, str], moves: PathMap) -> None:
    """Offer these `node_modules`, and run the scripts that an install would have run."""
    scripts = [] if work.request.has_setup else projects.install_scripts(project)
    for path, lower in lowers.items():
        layer = Layer(os.path.realpath(lower), work.request.in_checkout(path))
        relocation.relocate(layer, moves.plus({layer.lower: layer.target}), managers.store(work))
        work.offer(layer, must_copy=bool(scripts))
    for folder, script in scripts:
        if failure := managers.run_script(work, project, folder, script):
            work.report_failure(
                projects.manifest_of(folder),
                failure,
                blocks_merge=projects.edits_package(work, project, folder),
                what=f"failed in its {script} script",
            )


def _install(work: Preparation, project: Project, *, is_optional: bool) -> str | None:
    """Install afresh, or take that very install from the store. Returns the failure."""
    if failure := archives.lock_failure(work, project):
        return failure
    request = work.request
    node = os.path.realpath(work.which("node") or "node")
    key = key_of(
        project.folder,
        project.manager,
        node,
        folders.modified(node),
        projects.fingerprint(project, work.read),
        [project.packages[f]["scripts"][name] for f, name in projects.install_scripts(project)],
        work.repository.blobs([*project.copied_files, *project.archives]),
    )
    if entry := work.store.find(key):
        lowers = {path: entry.path(path) for path in entry.origins}
        # Absolute paths name the old checkout, and relative links now lead into the entry.
        moves = dict.fromkeys([entry.checkout, entry.path("").rstrip(os.sep)], request.checkout)
        _offer(work, project, lowers, PathMap(moves))
        work.report(project.subject, "from an earlier install of the same dependencies")
        return None
    targets = {path: request.in_checkout(path) for path in project.modules}
    for target in targets.values():
        folders.remove(target)
    install = partial(managers.install, work, project)
    if failure := work.attempt(key, install, is_optional=is_optional):
        for target in targets.values():
            folders.remove(target)
        return failure
    made = {path: target for path, target in targets.items() if os.path.isdir(target)}
    for target in made.values():
        work.made(target)
    if made:  # yarn's Plug'n'Play makes none, and leaves nothing that could be reused
        work.publish(key, made)
    work.report(project.subject, f"installed afresh with {project.manager}")
    return None


def _provide(work: Preparation, project: Project) -> None:
    users = {path: work.request.in_source(path) for path in project.modules}
    users = {path: folder for path, folder in users.items() if os.path.isdir(folder)}
    is_edited = staleness.is_edited(work, project)
    if users:
        must_install = is_edited or staleness.is_stale(work, project)
    else:
        is_wanted = project.lock is not None or (is_edited and project.has_dependencies)
        must_install = is_wanted and work.is_primary(project.folder)
    if must_install or work.request.has_setup:
        npm_cache.seed(work, project)
    if must_install and work.request.has_setup and not work.which(project.manager):
        work.report(project.subject, "left to the setup")
    elif must_install:
        failure = _install(work, project, is_optional=bool(users) and not is_edited)
        if failure is None:
            return
        # Without the user's to run the scripts on, nothing shows that they are not what failed.
        scripts = [] if users or work.request.has_setup else projects.install_scripts(project)
        is_suspect = any(projects.edits_package(work, project, folder) for folder, _ in scripts)
        work.report_failure(project.subject, failure, blocks_merge=is_edited or is_suspect)
    if users:
        _offer(work, project, users, work.moves)
        work.report(project.subject, "yours")
    elif not must_install and not project.has_dependencies:
        _offer(work, project, {}, work.moves)


def prepare(work: Preparation) -> None:
    found = projects.find(work)
    managers.redirect_caches(work, {project.manager for project in found})
    for project in found:
        _provide(work, project)
