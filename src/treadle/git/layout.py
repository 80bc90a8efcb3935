"""Which repository a path is in, read from git's own files: a hook cannot afford to start git."""

from __future__ import annotations

import os
from collections.abc import Iterator

from treadle.text import storable

SETTINGS_FOLDER = ".treadle"
WORKFLOW_NAMES = ("workflow.yaml", "workflow.yml", "workflow.json")
LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
"""Git sets them for its hooks. A git that inherits them ignores the folder that it runs in."""
REGISTRATION = ".treadle-gitdir"
"""After the path of a run's checkout: the file that names its git directory in the clone."""
_UNFINISHED = {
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


def _ref(git_dir: str, name: str) -> str:
    """What a ref's own file holds, or would hold where git keeps its refs in a reftable."""
    if not os.path.isdir(os.path.join(git_dir, "reftable")):
        return _read(git_dir, name)
    from treadle.git import reftable

    return reftable.read(git_dir, name)


def _links(common: str) -> dict[str, str]:
    """Where each linked worktree's `.git` file should be, by that worktree's git directory."""
    folder = os.path.join(common, "worktrees")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    git_dirs = [os.path.join(folder, name) for name in names]
    return {each: os.path.join(each, link) for each in git_dirs if (link := _read(each, "gitdir"))}


class Checkout:
    """A worktree (`root`), its own git directory, and the one that the whole clone shares."""

    def __init__(self, root: str, git_dir: str, *, has_git: bool = True) -> None:
        self.root = root
        self.git_dir = git_dir
        self.has_git = has_git
        link = _read(git_dir, "commondir")
        self.common = os.path.realpath(os.path.join(git_dir, link)) if link else git_dir

    def branch(self) -> str | None:
        return storable(_ref(self.git_dir, "HEAD").partition("ref: refs/heads/")[2]) or None

    def head(self) -> str | None:
        """The commit that is checked out, if there is one."""
        head = _ref(self.git_dir, "HEAD")
        if not head.startswith("ref: "):
            return head or None
        name = head.removeprefix("ref: ")
        if loose := _ref(self.common, name):
            return loose
        before, found, _ = (_read(self.common, "packed-refs") + "\n").partition(f" {name}\n")
        return before.rpartition("\n")[2] if found else None

    def unfinished(self) -> str | None:
        """What git has stopped in the middle of, if anything."""
        for sign, action in _UNFINISHED.items():
            if os.path.exists(os.path.join(self.git_dir, sign)) or _ref(self.git_dir, sign):
                return action
        return None

    def moves(self) -> list[tuple[str, str]] | None:
        """Each commit that HEAD has moved to and the action that did it, if a plain file says."""
        entries = (line.partition("\t") for line in _read(self.git_dir, "logs", "HEAD").split("\n"))
        moves = [
            (ids.split(" ")[1], why.partition(":")[0]) for ids, _, why in entries if " " in ids
        ]
        return moves or None

    def main(self) -> str:
        """The checkout that settings are read from.

        A bare clone has none of its own, so the worktree on its default branch stands in.
        """
        if self.git_dir == self.common and not self._is_bare():
            return self.root
        if os.path.basename(self.common) == ".git" and not self._is_bare():
            return os.path.dirname(self.common)
        head, links = _ref(self.common, "HEAD"), _links(self.common)
        heads = {each: _ref(each, "HEAD") for each in links}  # a run's own are detached
        for git_dir in sorted(links, key=lambda d: (heads[d] != head, "ref:" not in heads[d], d)):
            link = links[git_dir]
            if os.path.isfile(link):
                return os.path.dirname(os.path.realpath(link))
        return self.root

    def name(self) -> str:
        """What people call the repository: its folder, without `.git`."""
        if not self._is_bare():
            return os.path.basename(self.main())
        parent, name = os.path.split(self.common)
        return os.path.basename(parent) if name.startswith(".") else name.removesuffix(".git")

    def origin(self) -> str | None:
        url = self._setting('remote "origin"', "url")
        return normalise_remote(url, self.main()) if url else None

    def relative(self, path: str) -> str | None:
        """A real, absolute path as the repository spells it; None if it lies outside."""
        prefix = os.path.join(self.root, "")
        if not os.path.normcase(path).startswith(os.path.normcase(prefix)):
            return None
        return storable(path[len(prefix) :].replace(os.sep, "/"))

    def _is_bare(self) -> bool:
        return self._setting("core", "bare") == "true"

    def _setting(self, section: str, key: str) -> str | None:
        current = ""
        for line in _read(self.common, "config").splitlines():
            line = line.strip()
            if line.startswith("["):
                current = line[1:].partition("]")[0].lower()
            elif current == section and line.partition("=")[0].strip().lower() == key:
                return line.partition("=")[2].strip().strip('"').replace("\\\\", "\\")
        return None


def linked_worktrees(common: str) -> list[str]:
    """The roots of a clone's worktrees, other than its main one. Some may be gone."""
    return [os.path.dirname(os.path.realpath(link)) for link in _links(common).values()]


def module_git_dirs(git_dir: str) -> dict[str, str]:
    """The git directories that it keeps for submodules, by their names, nested ones too."""
    found, modules = {}, os.path.join(git_dir, "modules")
    for folder, inner, names in os.walk(modules):
        if "HEAD" in names:
            name = os.path.relpath(folder, modules).replace(os.sep, "/")
            found[name.replace("/modules/", "/")] = folder
            inner[:] = {"modules"}.intersection(inner)
    return found


def git_dirs_of(common: str, root: str) -> list[str]:
    """What the clone keeps about the linked worktree that is, or was, at `root`."""
    link = os.path.join(os.path.realpath(root), ".git")
    return [git_dir for git_dir, to in _links(common).items() if os.path.realpath(to) == link]


def normalise_remote(url: str, base: str = "") -> str:
    """`host/owner/name` for every spelling of a remote, or the real path of a local one."""
    scheme, has_scheme, rest = url.partition("://")
    if has_scheme and scheme.lower() != "file":
        address, _, path = rest.partition("/")
        host = address.rpartition("@")[2].partition(":")[0]
    elif not has_scheme and 1 < url.find(":") < (url.replace("\\", "/") + "/").find("/"):
        address, _, path = url.partition(":")
        host = address.rpartition("@")[2]
    else:
        return storable(os.path.realpath(os.path.join(base, rest if has_scheme else url)))
    return storable(f"{host}/{path.strip('/')}".lower().removesuffix(".git"))


def registered_git_dir(root: str) -> str | None:
    """For a run's checkout, the clone's record of it as a linked worktree."""
    return _read(root + REGISTRATION) or None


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


def enclosing(file: str, home: str) -> Iterator[Checkout]:
    """Every checkout that a real path lies in, innermost first."""
    while (folder := os.path.dirname(file)) != file:
        checkout = locate(folder, home)
        if checkout is None:
            return
        yield checkout
        file = checkout.root


def locate(path: str, home: str) -> Checkout | None:
    """The checkout around a path, which need not exist.

    Outside git, a folder with a settings file counts as one. Treadle's `home` looks like
    such a settings folder and is not.
    """
    folder, plain = os.path.realpath(path), None
    while True:
        if found := _checkout_at(folder):
            return found
        settings = os.path.join(folder, SETTINGS_FOLDER)
        if plain is None and os.path.isfile(config_path(folder)):
            homes = (home, os.path.join(os.path.expanduser("~"), SETTINGS_FOLDER))
            if os.path.realpath(settings) not in map(os.path.realpath, homes):
                plain = Checkout(folder, settings, has_git=False)
        folder, name = os.path.split(folder)
        if not name:
            return plain
