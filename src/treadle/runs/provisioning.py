"""Prepare a checkout for a run's programs: dependencies, copied files and script paths."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from treadle import environments, files
from treadle.environments import PreparedEnvironment
from treadle.git import worktrees
from treadle.git.worktree import SandboxLimits, Worktree
from treadle.projects import roots
from treadle.runs import copies
from treadle.runs import workspace as workspace_module
from treadle.runs.bench import CommandRunner, PreparedCheckout


def check_out(runner: CommandRunner, folder: str, commit: str) -> Worktree:
    """Create a worktree of a commit, whose git commands run in the sandbox if there is one."""
    files.remove_tree(workspace_module.environment_folder(folder))
    policy = runner.base_policy
    limits: SandboxLimits = {
        "hidden": [*policy.hidden],
        "readable": [*policy.readable],
        "writable": [*policy.writable],
        "variables": [*runner.common_variables, *runner.configured_variables],
    }
    return worktrees.add_worktree(
        runner.repository, folder, commit, limits if runner.sandbox else None
    )


@contextmanager
def open_checkout(
    runner: CommandRunner, folder: str, environment: PreparedEnvironment | None = None
) -> Iterator[PreparedCheckout]:
    """Yield the checkout in this folder, with its own TMPDIR for the duration."""
    with workspace_module.temporary_folder() as temporary:
        yield PreparedCheckout(folder, environment or PreparedEnvironment(), temporary)


@contextmanager
def disposable_checkout(
    runner: CommandRunner, commit: str
) -> Iterator[tuple[PreparedCheckout, Worktree]]:
    """Yield a temporary checkout of a commit, free of anything else that an agent left."""
    try:
        worktree = check_out(runner, runner.workspace.checkout, commit)
        with open_checkout(runner, worktree.root) as checkout:
            try:
                yield checkout, worktree
            finally:
                for sibling in checkout.environment.siblings:
                    files.remove_tree(sibling)
    finally:
        workspace_module.remove_checkout(runner.repository, runner.workspace.checkout)


def _users_other_worktrees(runner: CommandRunner) -> list[str]:
    source, ours = (
        runner.repository.root,
        os.path.join(os.path.realpath(runner.workspace.home.runs), ""),
    )
    found = {*roots.clone_roots(source), *roots.root_aliases(source, source)} - {source}
    return sorted(root for root in found if not root.startswith(ours))


def add_dependencies(
    runner: CommandRunner,
    checkout: PreparedCheckout,
    worktree: Worktree,
    changed: Sequence[str],
    *,
    may_overlay: bool = False,
    include_configured: bool = True,
) -> None:
    """Give a fresh checkout its environment, and the submodules that the user lacks.

    `changed` are the paths that the run edits. `include_configured` is as for
    `CommandRunner.variables_for`.
    """
    workspace, variables = (
        runner.workspace,
        runner.variables_for(checkout, include_configured=include_configured),
    )
    if empty := [path for path, inner in worktree.submodules() if inner is None]:
        update = ("submodule", "update", "--init", "--recursive", "--depth=1", "--", *empty)
        runner.install(checkout, ["git", *update], checkout.root, variables)
        worktree.mark_submodules_fetched()
    scratch = workspace_module.environment_folder(checkout.root)
    workspace.home.create(scratch, workspace.caches, workspace.environments)
    request = environments.EnvironmentRequest(
        user_checkout=runner.repository.root,
        aliases=_users_other_worktrees(runner),
        checkout=checkout.root,
        scratch=scratch,
        package_cache=workspace.caches,
        install_cache=workspace.environments,
        variables=variables,
        files=worktree.tracked_files(),
        changed=changed,
        may_overlay=may_overlay and runner.sandbox is not None and runner.sandbox.has_overlays,
        has_setup=runner.settings.setup is not None,
        execute=partial(runner.install, checkout),
        commands=runner.settings.commands() if include_configured else (),
        allow_writes=checkout.environment.siblings.append,
    )
    checkout.environment = found = environments.prepare(request)
    worktree.ignore(found.created)
    for line in filter(None, [*found.summary, found.unverified]):
        runner.log.write(line)


def populate(
    runner: CommandRunner,
    checkout: PreparedCheckout,
    worktree: Worktree,
    changed: Sequence[str],
    *,
    may_overlay: bool,
) -> list[str]:
    """Add the dependencies and the copied files, and return the paths of the copied files.

    Top-level files come first, since an install may need one, such as `.npmrc`.
    """
    clone, named = runner.repository, runner.settings.copy
    early = copies.copy_into(clone, copies.list_top_level(clone.root, named), checkout.root, ())
    add_dependencies(runner, checkout, worktree, changed, may_overlay=may_overlay)
    return early + copies.copy_into(clone, named, checkout.root, checkout.environment.created)
