"""Create, move, repair and remove a run's checkouts.

Each has a private `.git`. The clone also records it as a linked worktree, whose HEAD protects the
borrowed objects from `git gc`, and through which the rest of Treadle reads its files.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from treadle.errors import Unavailable
from treadle.git import layout, submodules
from treadle.git.layout import REGISTRATION_SUFFIX, Checkout
from treadle.git.repository import GIT_TIMEOUT, Repository
from treadle.git.run_worktrees import private_git_dir
from treadle.git.run_worktrees.worktree import SANDBOX_FILE, SandboxLimits, Worktree
from treadle.platform import system
from treadle.util import files

_FULL_CHECKOUT_OPTIONS = [
    word
    for name in ("core.sparseCheckout", "index.sparse", "core.splitIndex", "core.ignoreStat")
    for word in ("-c", f"{name}=false")
]


@contextmanager
def _lock_worktree_list(repository: Repository) -> Iterator[str]:
    """Lock the clone's list of worktrees, and yield its common directory.

    Git fails if it meets a worktree that is half added.
    """
    common = repository.find_checkout().common_dir
    with system.locked(os.path.join(common, "treadle-worktrees.lock"), GIT_TIMEOUT):
        yield common


def _find_worktrees(repository: Repository, folder: str) -> Iterator[tuple[str, str]]:
    """Yield the root and git directory of each worktree at or below `folder`.

    Submodules are included.
    """
    inside = os.path.join(os.path.realpath(folder), "")
    with _lock_worktree_list(repository) as common:
        for root in layout.linked_worktrees(common):
            if os.path.join(root, "").startswith(inside):
                yield from ((root, git_dir) for git_dir in layout.worktree_git_dirs(common, root))
    for module in submodules.checked_out(repository).values():
        yield from _find_worktrees(module, folder)


def remove_worktrees(repository: Repository, folder: str) -> None:
    """Remove the worktrees at or below `folder`, even if dirty or half created.

    The folder is removed last, so that an interrupted removal can still be seen.
    """
    for _, git_dir in _find_worktrees(repository, folder):
        files.remove_tree(git_dir)
    with suppress(FileNotFoundError):
        os.remove(folder + REGISTRATION_SUFFIX)
    files.remove_tree(folder)


def move_worktrees(repository: Repository, folder: str, destination: str) -> None:
    """Rename a folder of worktrees, and update the clone's records of them."""
    for root, git_dir in _find_worktrees(repository, folder):
        moved = os.path.join(destination, os.path.relpath(root, os.path.realpath(folder)), ".git")
        files.write_atomically(
            os.path.join(git_dir, "gitdir"), os.fsencode(os.path.normpath(moved) + "\n")
        )
    os.rename(folder, destination)
    with suppress(FileNotFoundError):
        os.rename(folder + REGISTRATION_SUFFIX, destination + REGISTRATION_SUFFIX)


def _register(linked: Checkout, limits: SandboxLimits | None) -> None:
    with open(os.path.join(linked.git_dir, SANDBOX_FILE), "w", encoding="ascii") as file:
        json.dump(limits, file)
    files.write_atomically(linked.root + REGISTRATION_SUFFIX, os.fsencode(linked.git_dir))


def _check_out(repository: Repository, folder: str, commit: str) -> Checkout:
    """Check out a commit with the user's filters and credentials.

    LFS and partial clones need those to fetch.
    """
    with _lock_worktree_list(repository) as common:
        options = ("--quiet", "--detach", "--no-checkout")
        repository.run("worktree", "add", *options, folder, commit, options=_FULL_CHECKOUT_OPTIONS)
        (git_dir,) = layout.worktree_git_dirs(common, folder)
    linked = Checkout(folder, git_dir)
    settings = private_git_dir.inherited_config(repository)
    private_git_dir.copy_filter_folders(settings, repository.find_checkout(), git_dir)
    options = ("--quiet", "--hard", "--no-recurse-submodules")
    Repository(folder).run("reset", *options, options=_FULL_CHECKOUT_OPTIONS)
    if os.path.exists(os.path.join(folder, ".gitmodules")):
        settings = submodules.url_settings(repository, commit) + settings  # the user's own win
    private_git_dir.create(repository, settings, linked, commit)
    modules = submodules.checked_out(repository)
    for path, wanted in submodules.pinned_commits(repository, commit).items() if modules else ():
        if module := modules.get(path):
            with suppress(Unavailable):  # it stays empty, like one that the user lacks
                module.fetch_if_missing(wanted, wanted)
            if module.has_commit(wanted):
                _check_out(module, os.path.join(folder, path), wanted)
    return linked


def add_worktree(
    repository: Repository, folder: str, commit: str, limits: SandboxLimits | None
) -> Worktree:
    """Check out all of a commit, with the submodules that the user has checked out.

    `limits` are those of the programs that will run in it, or None without a sandbox.
    """
    remove_worktrees(repository, folder)
    _register(_check_out(repository, folder, commit), limits)
    return Worktree.open_at(folder)


def repair_worktree(repository: Repository, folder: str) -> None:
    """Give a worktree a private `.git`, if that was deleted or is a link to the clone."""
    if os.path.isdir(os.path.join(folder, ".git")):
        return
    with _lock_worktree_list(repository) as common:
        found = [Checkout(folder, git_dir) for git_dir in layout.worktree_git_dirs(common, folder)]
    for linked in found:
        if layout.registered_git_dir(folder) is None:
            _register(linked, None)
        if head := Repository(folder).resolve("HEAD"):
            settings = private_git_dir.inherited_config(repository)
            private_git_dir.create(repository, settings, linked, head)
