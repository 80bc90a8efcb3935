"""Making and removing a run's checkouts.

Each has a `.git` of its own. The clone also records it as a linked worktree, whose HEAD keeps
`git gc` from the objects that it borrows, and through which the rest of Treadle reads its files.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from treadle import files, system
from treadle.errors import Unavailable
from treadle.git import layout, private, submodules
from treadle.git.layout import REGISTRATION, Checkout
from treadle.git.repository import PATIENCE, Repository
from treadle.git.worktree import SANDBOX_FILE, Limits, Worktree

_WHOLE_AND_PLAIN = [
    word
    for name in ("core.sparseCheckout", "index.sparse", "core.splitIndex", "core.ignoreStat")
    for word in ("-c", f"{name}=false")
]


@contextmanager
def _registry(repository: Repository) -> Iterator[str]:
    """Git fails on meeting a worktree that is half added, so changes to their list take turns."""
    common = repository.locate().common
    with system.locked(os.path.join(common, "treadle-worktrees.lock"), PATIENCE):
        yield common


def _records(repository: Repository, folder: str) -> Iterator[tuple[str, str]]:
    """The root and git directory of each worktree at or below `folder`, submodules included."""
    inside = os.path.join(os.path.realpath(folder), "")
    with _registry(repository) as common:
        for root in layout.linked_worktrees(common):
            if os.path.join(root, "").startswith(inside):
                yield from ((root, git_dir) for git_dir in layout.git_dirs_of(common, root))
    for module in submodules.checked_out(repository).values():
        yield from _records(module, folder)


def remove(repository: Repository, folder: str) -> None:
    """The worktrees at or below `folder`, whatever they hold and however far their making got.

    The folder goes last, so that it still shows if this is cut short.
    """
    for _, git_dir in _records(repository, folder):
        files.remove_tree(git_dir)
    with suppress(FileNotFoundError):
        os.remove(folder + REGISTRATION)
    files.remove_tree(folder)


def move(repository: Repository, folder: str, to: str) -> None:
    for root, git_dir in _records(repository, folder):
        moved = os.path.join(to, os.path.relpath(root, os.path.realpath(folder)), ".git")
        files.replace(os.path.join(git_dir, "gitdir"), os.fsencode(os.path.normpath(moved) + "\n"))
    os.rename(folder, to)
    with suppress(FileNotFoundError):
        os.rename(folder + REGISTRATION, to + REGISTRATION)


def _register(linked: Checkout, limits: Limits | None) -> None:
    with open(os.path.join(linked.git_dir, SANDBOX_FILE), "w", encoding="ascii") as file:
        json.dump(limits, file)
    files.replace(linked.root + REGISTRATION, os.fsencode(linked.git_dir))


def _check_out(repository: Repository, folder: str, commit: str) -> Checkout:
    """With the user's own filters and logins, so that LFS and partial clones can fetch."""
    with _registry(repository) as common:
        options = ("--quiet", "--detach", "--no-checkout")
        repository.output("worktree", "add", *options, folder, commit, options=_WHOLE_AND_PLAIN)
        (git_dir,) = layout.git_dirs_of(common, folder)
    linked = Checkout(folder, git_dir)
    private.copy_keys(settings := private.settings_of(repository), repository.locate(), git_dir)
    options = ("--quiet", "--hard", "--no-recurse-submodules")
    Repository(folder).output("reset", *options, options=_WHOLE_AND_PLAIN)
    if os.path.exists(os.path.join(folder, ".gitmodules")):
        settings = submodules.urls(repository, commit) + settings  # the user's own win
    private.create(repository, settings, linked, commit)
    modules = submodules.checked_out(repository)
    for path, wanted in submodules.of_commit(repository, commit).items() if modules else ():
        if module := modules.get(path):
            with suppress(Unavailable):  # it is then left empty, as one that the user lacks
                module.obtain(wanted, wanted)
            if module.has(wanted):
                _check_out(module, os.path.join(folder, path), wanted)
    return linked


def add(repository: Repository, folder: str, commit: str, limits: Limits | None) -> Worktree:
    """All of a commit, with the submodules that the user has checked out.

    `limits` are those of the programs that will run in it, or None without a sandbox.
    """
    remove(repository, folder)
    _register(_check_out(repository, folder, commit), limits)
    return Worktree.at(folder)


def repair(repository: Repository, folder: str) -> None:
    """Give a worktree a `.git` of its own, if that was deleted or is a link to the clone."""
    if os.path.isdir(os.path.join(folder, ".git")):
        return
    with _registry(repository) as common:
        found = [Checkout(folder, git_dir) for git_dir in layout.git_dirs_of(common, folder)]
    for linked in found:
        if layout.registered_git_dir(folder) is None:
            _register(linked, None)
        if head := Repository(folder).resolve("HEAD"):
            private.create(repository, private.settings_of(repository), linked, head)
