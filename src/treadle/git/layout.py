"""Find a path's repository by reading git's files, since hooks cannot afford to run git."""

from __future__ import annotations

import os
from collections.abc import Iterator

from treadle.util.text import escape_surrogates

SETTINGS_FOLDER = ".treadle"
WORKFLOW_NAMES = ("workflow.yaml", "workflow.yml", "workflow.json")
LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
"""Variables that git sets for its hooks. A git that inherits them ignores its cwd."""
REGISTRATION_SUFFIX = ".treadle-gitdir"
"""The suffix of the file beside a run's checkout that names its git dir in the clone."""
_IN_PROGRESS_MARKERS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


def config_path(folder: str) -> str:
    return os.path.join(folder, SETTINGS_FOLDER, "config.toml")


def workflow_files(folder: str) -> list[str]:
    paths = (os.path.join(folder, SETTINGS_FOLDER, name) for name in WORKFLOW_NAMES)
    return [path for path in paths if os.path.exists(path)]


def _read(*parts: str) -> str:
    try:
        with open(os.path.join(*parts), "rb", buffering=0) as file:
            return os.fsdecode(file.read()).strip()
    except OSError:
        return ""


def _read_ref(git_dir: str, name: str) -> str:
    """Return the contents of a loose ref, or their equivalent from a reftable."""
    if not os.path.isdir(os.path.join(git_dir, "reftable")):
        return _read(git_dir, name)
    from treadle.git import reftable

    return reftable.read_ref(git_dir, name)


def _worktree_links(common: str) -> dict[str, str]:
    """Map each linked worktree's git directory to the path of its `.git` file."""
    folder = os.path.join(common, "worktrees")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    git_dirs = [os.path.join(folder, name) for name in names]
    return {each: os.path.join(each, link) for each in git_dirs if (link := _read(each, "gitdir"))}


class Checkout:
    """A worktree (`root`), its own git directory, and the clone's shared `common_dir`."""

    def __init__(self, root: str, git_dir: str, *, has_git: bool = True) -> None:
        self.root = root
        self.git_dir = git_dir
        self.has_git = has_git
        link = _read(git_dir, "commondir")
        self.common_dir = os.path.realpath(os.path.join(git_dir, link)) if link else git_dir

    def branch(self) -> str | None:
        """Return the branch that is checked out, if any."""
        name = _read_ref(self.git_dir, "HEAD").partition("ref: refs/heads/")[2]
        return escape_surrogates(name) or None

    def head(self) -> str | None:
        """Return the commit that is checked out, if any."""
        head = _read_ref(self.git_dir, "HEAD")
        if not head.startswith("ref: "):
            return head or None
        name = head.removeprefix("ref: ")
        if loose := _read_ref(self.common_dir, name):
            return loose
        before, found, _ = (_read(self.common_dir, "packed-refs") + "\n").partition(f" {name}\n")
        return before.rpartition("\n")[2] if found else None

    def operation_in_progress(self) -> str | None:
        """Return the rebase, merge, cherry-pick or revert that is in progress, if any."""
        for marker, action in _IN_PROGRESS_MARKERS.items():
            is_on_disk = os.path.exists(os.path.join(self.git_dir, marker))
            if is_on_disk or _read_ref(self.git_dir, marker):
                return action
        return None

    def head_reflog(self) -> list[tuple[str, str]] | None:
        """Return HEAD's reflog as (commit, action) pairs; None if no plain file holds it."""
        entries = (line.partition("\t") for line in _read(self.git_dir, "logs", "HEAD").split("\n"))
        reflog = [
            (ids.split(" ")[1], message.partition(":")[0])
            for ids, _, message in entries
            if " " in ids
        ]
        return reflog or None

    def main_root(self) -> str:
        """Return the root of the main checkout, from which settings are read.

        A bare clone has none, so the worktree on its default branch is used.
        """
        if self.git_dir == self.common_dir and not self._is_bare():
            return self.root
        if os.path.basename(self.common_dir) == ".git" and not self._is_bare():
            return os.path.dirname(self.common_dir)
        head, links = _read_ref(self.common_dir, "HEAD"), _worktree_links(self.common_dir)
        heads = {folder: _read_ref(folder, "HEAD") for folder in links}  # runs' HEADs are detached
        for git_dir in sorted(links, key=lambda d: (heads[d] != head, "ref:" not in heads[d], d)):
            link = links[git_dir]
            if os.path.isfile(link):
                return os.path.dirname(os.path.realpath(link))
        return self.root

    def name(self) -> str:
        """Return the repository's name: that of its folder, without `.git`."""
        if not self._is_bare():
            return os.path.basename(self.main_root())
        parent, name = os.path.split(self.common_dir)
        return os.path.basename(parent) if name.startswith(".") else name.removesuffix(".git")

    def origin(self) -> str | None:
        """Return the normalised URL of the remote `origin`, if there is one."""
        url = self._read_config('remote "origin"', "url")
        return normalise_remote(url, self.main_root()) if url else None

    def relative_path(self, path: str) -> str | None:
        """Convert a real, absolute path to a path in the repository; None if it is outside."""
        prefix = os.path.join(self.root, "")
        if not os.path.normcase(path).startswith(os.path.normcase(prefix)):
            return None
        return escape_surrogates(path[len(prefix) :].replace(os.sep, "/"))

    def _is_bare(self) -> bool:
        return self._read_config("core", "bare") == "true"

    def _read_config(self, section: str, key: str) -> str | None:
        current = ""
        for line in _read(self.common_dir, "config").splitlines():
            line = line.strip()
            if line.startswith("["):
                current = line[1:].partition("]")[0].lower()
            elif current == section and line.partition("=")[0].strip().lower() == key:
                return line.partition("=")[2].strip().strip('"').replace("\\\\", "\\")
        return None


def linked_worktrees(common: str) -> list[str]:
    """Return the roots of a clone's linked worktrees. Some may no longer exist."""
    return [os.path.dirname(os.path.realpath(link)) for link in _worktree_links(common).values()]


def submodule_git_dirs(git_dir: str) -> dict[str, str]:
    """Return the git directories kept for submodules, including nested ones, by name."""
    by_name, modules = {}, os.path.join(git_dir, "modules")
    for folder, subfolders, names in os.walk(modules):
        if "HEAD" in names:
            name = os.path.relpath(folder, modules).replace(os.sep, "/")
            by_name[name.replace("/modules/", "/")] = folder
            subfolders[:] = {"modules"}.intersection(subfolders)
    return by_name


def worktree_git_dirs(common: str, root: str) -> list[str]:
    """Return the clone's git directories for the linked worktree that is or was at `root`."""
    link = os.path.join(os.path.realpath(root), ".git")
    return [
        git_dir for git_dir, to in _worktree_links(common).items() if os.path.realpath(to) == link
    ]


def normalise_remote(url: str, base: str = "") -> str:
    """Convert any form of a remote's URL to `host/owner/name`, or a local one to its path."""
    scheme, has_scheme, rest = url.partition("://")
    if has_scheme and scheme.lower() != "file":
        address, _, path = rest.partition("/")
        host = address.rpartition("@")[2].partition(":")[0]
    elif not has_scheme and 1 < url.find(":") < (url.replace("\\", "/") + "/").find("/"):
        address, _, path = url.partition(":")
        host = address.rpartition("@")[2]
    else:
        return escape_surrogates(os.path.realpath(os.path.join(base, rest if has_scheme else url)))
    return escape_surrogates(f"{host}/{path.strip('/')}".lower().removesuffix(".git"))


def registered_git_dir(root: str) -> str | None:
    """Return the clone's git directory for a run's checkout; None for other folders."""
    return _read(root + REGISTRATION_SUFFIX) or None


def _checkout_at(folder: str) -> Checkout | None:
    if registered := registered_git_dir(folder):
        return Checkout(folder, registered)
    dot_git = os.path.join(folder, ".git")
    if os.path.isfile(os.path.join(dot_git, "HEAD")):
        return Checkout(folder, os.path.realpath(dot_git))
    if link := _read(dot_git).partition("gitdir: ")[2]:
        return Checkout(folder, os.path.realpath(os.path.join(folder, link)))
    if os.path.isfile(os.path.join(folder, "HEAD")) and os.path.isdir(os.path.join(folder, "refs")):
        bare = Checkout(folder, folder)
        return bare if bare._is_bare() else None
    return None


def enclosing_checkouts(file: str, home: str) -> Iterator[Checkout]:
    """Yield every checkout that contains a real path, innermost first."""
    while (folder := os.path.dirname(file)) != file:
        checkout = find_checkout(folder, home)
        if checkout is None:
            return
        yield checkout
        file = checkout.root


def find_checkout(path: str, home: str) -> Checkout | None:
    """Find the checkout that contains a path, which need not exist.

    Outside git, a folder with a settings file counts as a checkout. Treadle's `home` looks like
    such a settings folder, and is excluded.
    """
    folder, without_git = os.path.realpath(path), None
    while True:
        if checkout := _checkout_at(folder):
            return checkout
        settings = os.path.join(folder, SETTINGS_FOLDER)
        if without_git is None and os.path.isfile(config_path(folder)):
            homes = (home, os.path.join(os.path.expanduser("~"), SETTINGS_FOLDER))
            if os.path.realpath(settings) not in map(os.path.realpath, homes):
                without_git = Checkout(folder, settings, has_git=False)
        folder, name = os.path.split(folder)
        if not name:
            return without_git


def is_under(path: str, folder: str) -> bool:
    """Return whether a git path is `folder` or lies inside it. The root folder is ""."""
    return not folder or path == folder or path.startswith(f"{folder}/")
