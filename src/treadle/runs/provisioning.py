"""Making a checkout for a run's programs, with its dependencies and its copied files."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from treadle import environments, files
from treadle.environments import Environment
from treadle.git import worktrees
from treadle.git.worktree import Limits, Worktree
from treadle.projects import roots
from treadle.runs import copies, workspace
from treadle.runs.bench import PreparedCheckout, Workbench


def check_out(bench: Workbench, folder: str, commit: str) -> Worktree:
    files.remove_tree(workspace.environment_of(folder))
    policy = bench.base_policy
    limits: Limits = {
        "hidden": [*policy.hidden],
        "readable": [*policy.readable],
        "writable": [*policy.writable],
        "variables": [*bench.listed, *bench.own],
    }
    return worktrees.add(bench.repository, folder, commit, limits if bench.sandbox else None)


@contextmanager
def entered(
    bench: Workbench, folder: str, found: Environment | None = None
) -> Iterator[PreparedCheckout]:
    """The checkout in this folder, with a TMPDIR of its own for as long as this lasts."""
    with workspace.temporary_folder() as temporary:
        yield PreparedCheckout(folder, found or Environment(), temporary)


@contextmanager
def disposable(bench: Workbench, commit: str) -> Iterator[tuple[PreparedCheckout, Worktree]]:
    """A checkout of only what the commit holds, and so of nothing that an agent left beside it."""
    try:
        worktree = check_out(bench, bench.space.checkout, commit)
        with entered(bench, worktree.root) as checkout:
            try:
                yield checkout, worktree
            finally:
                for sibling in checkout.environment.siblings:
                    files.remove_tree(sibling)
    finally:
        workspace.remove_checkout(bench.repository, bench.space.checkout)


def _users_other_worktrees(bench: Workbench) -> list[str]:
    source, ours = bench.repository.root, os.path.join(os.path.realpath(bench.space.home.runs), "")
    found = {*roots.beside(source), *roots.spellings(source, source)} - {source}
    return sorted(root for root in found if not root.startswith(ours))


def add_dependencies(
    bench: Workbench,
    checkout: PreparedCheckout,
    worktree: Worktree,
    changed: Sequence[str],
    *,
    may_overlay: bool = False,
    own: bool = True,
) -> None:
    """Give a fresh checkout its environment, and the submodules that the user lacks.

    `changed` are the paths that the run edits, and `own` is as for `Workbench.variables_in`.
    """
    space, variables = bench.space, bench.variables_in(checkout, own=own)
    if empty := [path for path, inner in worktree.submodules() if inner is None]:
        update = ("submodule", "update", "--init", "--recursive", "--depth=1", "--", *empty)
        bench.install(checkout, ["git", *update], checkout.root, variables)
        worktree.mark_submodules_fetched()
    scratch = workspace.environment_of(checkout.root)
    space.home.create(scratch, space.caches, space.environments)
    request = environments.Request(
        source=bench.repository.root,
        aliases=_users_other_worktrees(bench),
        checkout=checkout.root,
        scratch=scratch,
        cache=space.caches,
        store=space.environments,
        variables=variables,
        files=worktree.tracked(),
        changed=changed,
        may_overlay=may_overlay and bench.sandbox is not None and bench.sandbox.has_overlays,
        has_setup=bench.bench.setup is not None,
        execute=partial(bench.install, checkout),
        commands=bench.bench.commands() if own else (),
        allow_writes=checkout.environment.siblings.append,
    )
    checkout.environment = found = environments.prepare(request)
    worktree.ignore(found.created)
    for line in filter(None, [*found.summary, found.unverified]):
        bench.log.write(line)


def fill(
    bench: Workbench,
    checkout: PreparedCheckout,
    worktree: Worktree,
    changed: Sequence[str],
    *,
    may_overlay: bool,
) -> list[str]:
    """Add the dependencies and the copied files. Returns the paths of those.

    Files at the top come first, since an install may need one, such as `.npmrc`.
    """
    clone, named = bench.repository, bench.bench.copy
    early = copies.bring(clone, copies.at_the_top(clone.root, named), checkout.root, ())
    add_dependencies(bench, checkout, worktree, changed, may_overlay=may_overlay)
    return early + copies.bring(clone, named, checkout.root, checkout.environment.created)
