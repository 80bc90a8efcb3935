"""Run git in a run's checkout through its private `.git`, inside the sandbox."""

import filecmp
import glob
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Self, TypedDict

from treadle.errors import Unavailable
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.git.read_only import SUBMODULE_MODE
from treadle.git.repository import PathChange, Repository
from treadle.git.run_worktrees import private_git_dir
from treadle.git.runner import split_nul
from treadle.sandbox import detection
from treadle.sandbox.policy import Policy
from treadle.util import files

SANDBOX_FILE = "treadle-sandbox.json"
"""The file in the clone's record of a checkout that holds its `SandboxLimits`, or null."""
_MAX_COMMITS = 200
_CONVERSION_ATTRIBUTES = ("text", "eol", "crlf", "filter", "ident", "working-tree-encoding")


class SandboxLimits(TypedDict):
    """The paths of a sandbox's policy, and the names of the variables that pass into it."""

    hidden: list[str]
    readable: list[str]
    writable: list[str]
    variables: list[str]


def _join_nul(paths: Sequence[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def list_files(folder: str) -> list[str]:
    """Return the files below a folder, as sorted relative paths."""
    return sorted(
        os.path.relpath(os.path.join(parent, name), folder)
        for parent, _, names in os.walk(folder)
        for name in names
    )


def _sandbox_prefix(root: str) -> list[str]:
    """Return the command prefix that confines git as the run was confined.

    The run may have put any command in its git config.
    """
    limits: SandboxLimits | None = None
    if git_dir := layout.registered_git_dir(root):
        with suppress(FileNotFoundError), open(os.path.join(git_dir, SANDBOX_FILE), "rb") as file:
            limits = json.load(file)
    if limits is None or isinstance(sandbox := detection.find(), detection.NoSandbox):
        return []
    withheld = (name for name in os.environ if name not in limits["variables"])
    unset = [word for name in withheld if not name.startswith("GIT_") for word in ("-u", name)]
    policy = Policy(limits["hidden"], limits["readable"], [*limits["writable"], root])
    temporary = os.path.join(root, ".git")  # for filters
    return ["/usr/bin/env", *unset, f"TMPDIR={temporary}", *sandbox.prefix(policy)]


class Worktree(Repository):
    """A run's checkout, accessed through its private `.git`."""

    def __init__(self, root: str, launcher: Sequence[str]) -> None:
        # Without its `.git`, git would treat the folder as part of an enclosing repository.
        super().__init__(
            root, {"GIT_CEILING_DIRECTORIES": os.path.dirname(root)} | private_git_dir.VARIABLES
        )
        self._sandbox, self._git_dir = launcher, os.path.join(root, ".git")

    @classmethod
    def open_at(cls, root: str) -> Self:
        """Open the checkout at `root`, with the sandbox that was recorded for it."""
        return cls(root, _sandbox_prefix(root))

    def _launcher(self) -> Sequence[str]:
        return self._sandbox

    def is_intact(self) -> bool:
        """Return whether the private `.git` and the clone's record of the checkout exist."""
        git_dir = layout.registered_git_dir(self.root)
        return bool(git_dir and os.path.isdir(git_dir) and private_git_dir.exists(self.root))

    def head(self) -> str | None:
        """Return HEAD's commit, or None during a rebase or the like. Starts no process."""
        is_private = os.path.isdir(self._git_dir)
        root = self.root
        checkout = Checkout(root, self._git_dir) if is_private else layout.find_checkout(root, "")
        if checkout is None or checkout.root != root or checkout.operation_in_progress():
            return None
        return checkout.head()

    def fetched_tips(self, branch: str) -> list[str]:
        """Return the tips that the checkout's fetches of this branch saw. Starts no process."""
        if not os.path.isfile(fetch_head := os.path.join(self._git_dir, "FETCH_HEAD")):
            return []
        pattern = os.path.join("logs", "refs", "remotes", "*", glob.escape(branch))
        logs = [os.path.join(self._git_dir, p) for p in glob.glob(pattern, root_dir=self._git_dir)]
        tips = []
        for path in filter(os.path.isfile, [*logs, fetch_head]):
            with open(path, encoding="utf-8", errors="replace") as file:
                for line in file:
                    if path != fetch_head or f"branch '{branch}' of" in line:
                        tips += re.findall(r"[0-9a-f]{40,64}", line)[:2]
        return tips

    def move_branch(self, branch: str, commit: str, old: str | None) -> bool:
        """Move a branch, and return whether it moved.

        It does not if it is checked out here, or is no longer at `old`.
        """
        if Checkout(self.root, self._git_dir).branch() != branch:
            with suppress(Unavailable):
                self.run("update-ref", f"refs/heads/{branch}", commit, *filter(None, [old]))
                return True
        return False

    def _status(self) -> list[tuple[str, str]]:
        """Return each changed path with git's letter for its file against the index."""
        format_options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
        listed = split_nul(self.run("status", *format_options, "--ignore-submodules=dirty"))
        return [(line[3:], line[1]) for line in listed]

    def _remove_git_files(self, *names: str) -> None:
        for name in names:
            with suppress(FileNotFoundError):
                os.remove(os.path.join(self._git_dir, name))

    def ignore(self, paths: Sequence[str]) -> None:
        """Add these files and folders to git's exclude file."""
        patterns = (re.sub(r"[*?[\\ ]", r"\\\g<0>", path) for path in paths)
        exclude = os.path.join(os.path.realpath(self.root), ".git", "info", "exclude")
        if os.path.realpath(exclude) == exclude:  # an installer may have run here
            with open(exclude, "ab") as file:
                file.write(os.fsencode("".join(f"\n/{pattern}\n" for pattern in patterns)))

    def dirty_paths(self) -> list[str]:
        """Return the changed and new paths that are not ignored.

        A nested repository ends in `/`.
        """
        return list(dict.fromkeys(path for path, _ in self._status()))

    def ignored_paths(self) -> list[str]:
        """Return the files that git ignores, and the folders that it ignores entirely."""
        format_options = ("--porcelain", "-z", "--no-renames", "--ignore-submodules=all")
        listed = split_nul(
            self.run("status", *format_options, "--untracked-files=all", "--ignored=matching")
        )
        return [line[3:].rstrip("/") for line in listed if line.startswith("!!")]

    def submodules(self) -> Iterator[tuple[str, "Worktree | None"]]:
        """Yield each submodule's path and worktree, recursively; None if not checked out."""
        if not os.path.exists(os.path.join(self.root, ".gitmodules")):
            return
        listed = split_nul(self.run("ls-files", "--stage", "-z"))
        paths = (line.partition("\t")[2] for line in listed if line.startswith(SUBMODULE_MODE))
        for path in (path for path in dict.fromkeys(paths) if not self._is_missing(path)):
            inner = Worktree(os.path.join(self.root, path), self._sandbox)
            if os.path.exists(inner._git_dir):
                yield path, inner
                yield from ((f"{path}/{name}", nested) for name, nested in inner.submodules())
            else:
                yield path, None

    def mark_submodules_fetched(self) -> None:
        """Mark the submodules' commits as not the run's own, even if on no remote branch."""
        for _, inner in self.submodules():
            if inner and inner.resolve("HEAD"):
                inner.run("update-ref", "refs/remotes/treadle/start", "HEAD")

    def dirty_in_submodules(self) -> list[str]:
        """Return the dirty paths inside submodules. In one not checked out, every file counts."""
        return [
            f"{path}/{name}"
            for path, inner in self.submodules()
            for name in (
                inner.dirty_paths() if inner else list_files(os.path.join(self.root, path))
            )
        ]

    def has_own_commits(self, clone: Repository | None, *options: str, git_dir: str = "") -> bool:
        """Return whether a branch, the stash or HEAD has files that remotes and `clone` lack."""
        options = (*options, f"--max-count={_MAX_COMMITS}", "--no-commit-header", "--format=%T")
        git_dir_options = ["--git-dir", git_dir, "--work-tree", self.root] if git_dir else []
        listed = self.run(
            "rev-list", *options, "--all", "--not", "--remotes", options=git_dir_options
        )
        trees = set(listed.decode().split())
        return bool(trees - set(clone.object_sizes(trees) if clone else ()))

    def submodule_git_dirs(self) -> dict[str, str]:
        """Return the submodules' git directories by path, or by name if no longer checked out."""
        by_name = layout.submodule_git_dirs(self._git_dir)
        checked_out = ((path, inner._git_dir) for path, inner in self.submodules() if inner)
        return by_name | {path: git_dir for path, git_dir in checked_out if os.path.isdir(git_dir)}

    def _is_missing(self, path: str) -> bool:
        """Return whether a path does not exist, or lies beyond a symlink, which git refuses."""
        full = os.path.join(os.path.realpath(self.root), os.path.normpath(path))
        folder = os.path.dirname(full)
        return not os.path.lexists(full) or os.path.realpath(folder) != folder

    def snapshot(self, is_work: Callable[[str], bool]) -> str:
        """Stage the files that `is_work` accepts, and return the index's tree.

        Nothing else may be running in the checkout.
        """
        self._remove_git_files("index.lock", "HEAD.lock")
        unstaged = [path for path, letter in self._status() if letter != " "]
        paths = [path for path in unstaged if not path.endswith("/") and is_work(path)]
        if missing := [path for path in paths if self._is_missing(path)]:
            self.run("update-index", "--force-remove", "-z", "--stdin", stdin=_join_nul(missing))
        if present := [path for path in paths if not self._is_missing(path)]:
            options = ("--add", "--remove", "--replace", "-z", "--stdin")
            self.run("update-index", *options, stdin=_join_nul(present))
        return self.run_text("write-tree")

    def changed_only_by_filters(self, changes: Sequence[PathChange]) -> list[str]:
        """Return the files that are as git checked them out, and differ only by a filter."""
        modified = {c.path: c for c in changes if c.mode == c.old_mode and c.mode[:2] == "10"}
        if not modified or any(os.path.basename(c.path) == ".gitattributes" for c in changes):
            return []
        command = ("check-attr", "-z", "--stdin", *_CONVERSION_ATTRIBUTES)
        fields = split_nul(self.run(*command, stdin=_join_nul([*modified])))
        converted = zip(fields[::3], fields[2::3], strict=True)
        paths = sorted({path for path, value in converted if value not in ("unspecified", "unset")})
        if not paths:
            return []
        with files.temporary_folder(self._git_dir) as folder:
            index = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
            entries = _join_nul([f"{modified[p].mode} {modified[p].old}\t{p}" for p in paths])
            self.run("update-index", "-z", "--index-info", stdin=entries, variables=index)
            before = os.path.join(folder, "files", "")
            self.run("checkout-index", "--all", f"--prefix={before}", variables=index)
            return filecmp.cmpfiles(before, self.root, paths, shallow=False)[0]

    def unstage(self, tree: str, paths: list[str]) -> None:
        """Reset these paths in the index to their state in the tree."""
        options = ("--pathspec-from-file=-", "--pathspec-file-nul")
        self.run("reset", "--quiet", tree, *options, stdin=_join_nul(paths))

    def reset_mixed(self, commit: str) -> None:
        """Move HEAD and the index to a commit, and leave the files as they are."""
        self.detach_at(commit)
        self.run("reset", "--quiet")

    def detach_at(self, commit: str) -> None:
        """Detach HEAD at a commit, without changing the index or any branch."""
        self.run("update-ref", "--no-deref", "HEAD", commit)

    def adopt_commit(self, commit: str, branch: str) -> None:
        """Make a commit of the clone the HEAD here and in the clone's record, and move `branch`."""
        self.detach_at(commit)
        self._remove_git_files(
            "MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "CHERRY_PICK_HEAD", "REVERT_HEAD"
        )
        self.move_branch(branch, commit, None)
        linked = Repository(self.root)
        linked.run("update-ref", "--no-deref", "HEAD", commit)
        linked.run("read-tree", "--reset", "--no-sparse-checkout", commit)
