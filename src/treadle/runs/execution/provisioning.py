"""Prepare a checkout for a run's programs: dependencies, copied files and script paths."""

import glob
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from treadle import environments
from treadle.environments.model import EnvironmentRequest, PreparedEnvironment
from treadle.git.layout import is_under
from treadle.git.run_worktrees import manager
from treadle.git.run_worktrees.worktree import SandboxLimits, Worktree
from treadle.projects import roots
from treadle.runs.execution import copied_files, script_search, workspaces
from treadle.runs.execution.command_runner import CommandRunner, PreparedCheckout
from treadle.util import files

_HOME = r"(?:~|\$?\$HOME|\$?\$\{HOME\}|\$\(HOME\))"
_PATH_START = r"""(?:(?<![\w./*)}-])|(?<=:-))(?<![\w)}]["'])"""
"""Not the end of a longer path: for a checkout in `/app`, neither `${PWD}/app` nor `"$D"/app`."""


def _checkout_path_pattern(root: str) -> str:
    """Return a regex for the user's checkout, which captures the rest of a path in it."""
    spellings, home = [re.escape(root)], os.path.realpath(os.path.expanduser("~"))
    if root.startswith(home + os.sep):
        spellings.append(_HOME + re.escape(root.removeprefix(home)))
    others = (re.escape(path.removeprefix(root)) for path in glob.glob(f"{glob.escape(root)} *"))
    longer = "|".join([r"[\w.@+-]", *others])  # `shop 2` is not `shop`
    return rf"{_PATH_START}(?:{'|'.join(spellings)})(?!{longer})((?:/[\w.@+-]*)*)"


def _unquoted_root(checkout: PreparedCheckout) -> str:
    """Return a path to the checkout that a script need not quote."""
    if os.name != "posix" or shlex.quote(checkout.root) == checkout.root:
        return checkout.root
    if not os.path.lexists(link := os.path.join(checkout.temp_dir, "treadle-checkout")):
        os.symlink(checkout.root, link)
    return link


def rewrite_script_paths(
    runner: CommandRunner, checkout: PreparedCheckout, worktree: Worktree
) -> None:
    """Point the checks' scripts at this checkout wherever they name the user's own.

    Otherwise such a check would test the user's files. Use it only in a disposable checkout.
    """
    root, commands = runner.repository.root, runner.settings.commands()
    pattern = _checkout_path_pattern(root)

    def rewrite(match: re.Match[str]) -> str:
        """Return the path in this checkout, unless it is an untracked file of the user's alone."""
        inside = match[1].strip("/")
        is_provided = any(is_under(inside, made) for made in checkout.environment.created)
        is_here = is_provided or os.path.lexists(checkout.root + match[1])
        is_users_only = not is_here and os.path.exists(root + match[1])
        is_users_only = is_users_only and not runner.repository.run_text("ls-files", "--", inside)
        return match[0] if is_users_only else _unquoted_root(checkout) + match[1]

    scripts = script_search.find_scripts(commands, checkout.root, checkout.files)
    for path, text in scripts.items():
        if (changed := re.sub(pattern, rewrite, text)) != text:
            with open(os.path.join(checkout.root, path), "wb") as rewritten:
                rewritten.write(os.fsencode(changed))
            worktree.run("update-index", "--assume-unchanged", "--", path)
            runner.log.write(f"{path}: its paths into {root} now lead into this checkout")


def check_out(runner: CommandRunner, folder: str, commit: str) -> Worktree:
    """Create a worktree of a commit, whose git commands run in the sandbox if there is one."""
    files.remove_tree(workspaces.environment_folder(folder))
    policy = runner.base_policy
    limits: SandboxLimits = {
        "hidden": [*policy.hidden],
        "readable": [*policy.readable],
        "writable": [*policy.writable],
        "variables": [*runner.common_variables, *runner.configured_variables],
    }
    return manager.add_worktree(
        runner.repository, folder, commit, limits if runner.sandbox else None
    )


@contextmanager
def open_checkout(
    runner: CommandRunner, folder: str, environment: PreparedEnvironment | None = None
) -> Iterator[PreparedCheckout]:
    """Yield the checkout in this folder, with its own TMPDIR for the duration."""
    with workspaces.temporary_folder() as temporary:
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
        workspaces.remove_checkout(runner.repository, runner.workspace.checkout)


def _users_other_worktrees(runner: CommandRunner) -> list[str]:
    source = runner.repository.root
    runs_folder = os.path.join(os.path.realpath(runner.workspace.home.runs), "")
    worktrees = {*roots.clone_roots(source), *roots.root_aliases(source, source)} - {source}
    return sorted(root for root in worktrees if not root.startswith(runs_folder))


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
    workspace = runner.workspace
    variables = runner.variables_for(checkout, include_configured=include_configured)
    if empty := [path for path, inner in worktree.submodules() if inner is None]:
        update = ("submodule", "update", "--init", "--recursive", "--depth=1", "--", *empty)
        runner.install(checkout, ["git", *update], checkout.root, variables)
        worktree.mark_submodules_fetched()
    checkout.files = worktree.tracked_files()
    scratch = workspaces.environment_folder(checkout.root)
    workspace.home.create(scratch, workspace.caches, workspace.environments)
    request = EnvironmentRequest(
        user_checkout=runner.repository.root,
        aliases=_users_other_worktrees(runner),
        checkout=checkout.root,
        scratch=scratch,
        package_cache=workspace.caches,
        install_cache=workspace.environments,
        variables=variables,
        files=checkout.files,
        changed=changed,
        may_overlay=may_overlay and runner.sandbox is not None and runner.sandbox.has_overlays,
        has_setup=runner.settings.setup is not None,
        execute=partial(runner.install, checkout),
        commands=runner.settings.commands() if include_configured else (),
        allow_writes=checkout.environment.siblings.append,
    )
    checkout.environment = environment = environments.prepare(request)
    worktree.ignore(environment.created)
    for line in filter(None, [*environment.summary, environment.unverified]):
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
    clone, patterns = runner.repository, runner.settings.copy
    early = copied_files.copy_into(
        clone, copied_files.list_top_level(clone.root, patterns), checkout.root, ()
    )
    add_dependencies(runner, checkout, worktree, changed, may_overlay=may_overlay)
    return early + copied_files.copy_into(
        clone, patterns, checkout.root, checkout.environment.created
    )
