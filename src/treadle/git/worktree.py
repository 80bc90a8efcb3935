"""Reading a run's checkout through its own `.git`."""

import filecmp
import glob
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Self, TypedDict

from treadle import files
from treadle.errors import Unavailable
from treadle.git import layout, private
from treadle.git.layout import Checkout
from treadle.git.program import fields
from treadle.git.reading import SUBMODULE
from treadle.git.repository import Change, Repository
from treadle.sandbox import detection
from treadle.sandbox.policy import Policy

SANDBOX_FILE = "treadle-sandbox.json"
"""In the clone's record of a checkout: its `Limits`, or null."""
_MOST_COMMITS = 200
_CONVERSIONS = ("text", "eol", "crlf", "filter", "ident", "working-tree-encoding")


class Limits(TypedDict):
    """The paths of a sandbox's policy, and the names of the variables that pass into it."""

    hidden: list[str]
    readable: list[str]
    writable: list[str]
    variables: list[str]


def _listing(paths: Sequence[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def files_below(folder: str) -> list[str]:
    return sorted(
        os.path.relpath(os.path.join(parent, name), folder)
        for parent, _, names in os.walk(folder)
        for name in names
    )


def _sandbox_for(root: str) -> list[str]:
    """The run may have put any command in its config, so git gets no more than the run had."""
    limits: Limits | None = None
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
    def __init__(self, root: str, launcher: Sequence[str]) -> None:
        # Without its `.git`, git would take the folder for part of whatever lies around it.
        super().__init__(
            root, {"GIT_CEILING_DIRECTORIES": os.path.dirname(root)} | private.VARIABLES
        )
        self._sandbox, self._git_dir = launcher, os.path.join(root, ".git")

    @classmethod
    def at(cls, root: str) -> Self:
        return cls(root, _sandbox_for(root))

    def _launcher(self) -> Sequence[str]:
        return self._sandbox

    def is_whole(self) -> bool:
        git_dir = layout.registered_git_dir(self.root)
        return bool(git_dir and os.path.isdir(git_dir) and private.exists(self.root))

    def head(self) -> str | None:
        """Its commit, unless a rebase or the like is under way. It starts no process."""
        is_private = os.path.isdir(self._git_dir)
        own = Checkout(self.root, self._git_dir) if is_private else layout.locate(self.root, "")
        return None if own is None or own.root != self.root or own.unfinished() else own.head()

    def fetched(self, branch: str) -> list[str]:
        """The tips that its fetches of this branch have seen. It starts no process."""
        if not os.path.isfile(fetch_head := os.path.join(self._git_dir, "FETCH_HEAD")):
            return []
        pattern = os.path.join("logs", "refs", "remotes", "*", glob.escape(branch))
        logs = [os.path.join(self._git_dir, p) for p in glob.glob(pattern, root_dir=self._git_dir)]
        found = []
        for path in filter(os.path.isfile, [*logs, fetch_head]):
            with open(path, encoding="utf-8", errors="replace") as file:
                for line in file:
                    if path != fetch_head or f"branch '{branch}' of" in line:
                        found += re.findall(r"[0-9a-f]{40,64}", line)[:2]
        return found

    def move_branch(self, branch: str, commit: str, old: str | None) -> bool:
        """Unless it is checked out here, or has moved from `old`. Says whether it did."""
        if Checkout(self.root, self._git_dir).branch() != branch:
            with suppress(Unavailable):
                self.output("update-ref", f"refs/heads/{branch}", commit, *filter(None, [old]))
                return True
        return False

    def _status(self) -> list[tuple[str, str]]:
        """Each path with git's letter for its file against the index."""
        form = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
        listed = fields(self.output("status", *form, "--ignore-submodules=dirty"))
        return [(line[3:], line[1]) for line in listed]

    def _forget(self, *names: str) -> None:
        for name in names:
            with suppress(FileNotFoundError):
                os.remove(os.path.join(self._git_dir, name))

    def ignore(self, paths: Sequence[str]) -> None:
        """Have git leave these files and folders alone."""
        patterns = (re.sub(r"[*?[\\ ]", r"\\\g<0>", path) for path in paths)
        exclude = os.path.join(os.path.realpath(self.root), ".git", "info", "exclude")
        if os.path.realpath(exclude) == exclude:  # an installer may have run here
            with open(exclude, "ab") as file:
                file.write(os.fsencode("".join(f"\n/{pattern}\n" for pattern in patterns)))

    def dirty(self) -> list[str]:
        """All that differs from HEAD and is not ignored. A nested repository ends in `/`."""
        return list(dict.fromkeys(path for path, _ in self._status()))

    def ignored(self) -> list[str]:
        """The files that git ignores, and the folders that it ignores whole."""
        form = ("--porcelain", "-z", "--no-renames", "--ignore-submodules=all")
        listed = fields(self.output("status", *form, "--untracked-files=all", "--ignored=matching"))
        return [line[3:].rstrip("/") for line in listed if line.startswith("!!")]

    def submodules(self) -> Iterator[tuple[str, "Worktree | None"]]:
        """Each by its path, those inside others too. None stands for one not checked out."""
        if not os.path.exists(os.path.join(self.root, ".gitmodules")):
            return
        listed = fields(self.output("ls-files", "--stage", "-z"))
        paths = (line.partition("\t")[2] for line in listed if line.startswith(SUBMODULE))
        for path in (path for path in dict.fromkeys(paths) if not self._is_gone(path)):
            inner = Worktree(os.path.join(self.root, path), self._sandbox)
            if os.path.exists(inner._git_dir):
                yield path, inner
                yield from ((f"{path}/{name}", each) for name, each in inner.submodules())
            else:
                yield path, None

    def mark_submodules_fetched(self) -> None:
        """Record that their commits are not their own, though no remote branch may hold them."""
        for _, inner in self.submodules():
            if inner and inner.resolve("HEAD"):
                inner.output("update-ref", "refs/remotes/treadle/start", "HEAD")

    def dirty_in_submodules(self) -> list[str]:
        """What `dirty` does not see. In one that is not checked out, that is every file."""
        return [
            f"{path}/{name}"
            for path, inner in self.submodules()
            for name in (inner.dirty() if inner else files_below(os.path.join(self.root, path)))
        ]

    def has_own_commits(self, clone: Repository | None, *options: str, git_dir: str = "") -> bool:
        """Whether a branch, the stash or HEAD holds files that neither a remote nor `clone` has."""
        options = (*options, f"--max-count={_MOST_COMMITS}", "--no-commit-header", "--format=%T")
        place = ["--git-dir", git_dir, "--work-tree", self.root] if git_dir else []
        listed = self.output("rev-list", *options, "--all", "--not", "--remotes", options=place)
        trees = set(listed.decode().split())
        return bool(trees - set(clone.sizes(trees) if clone else ()))

    def submodule_git_dirs(self) -> dict[str, str]:
        """By path, or by name for one that is no longer checked out."""
        found = layout.module_git_dirs(self._git_dir)
        own = ((path, each._git_dir) for path, each in self.submodules() if each)
        return found | {path: git_dir for path, git_dir in own if os.path.isdir(git_dir)}

    def _is_gone(self, path: str) -> bool:
        """So is what lies beyond a link, which git refuses even to look at."""
        full = os.path.join(os.path.realpath(self.root), os.path.normpath(path))
        folder = os.path.dirname(full)
        return not os.path.lexists(full) or os.path.realpath(folder) != folder

    def snapshot(self, is_work: Callable[[str], bool]) -> str:
        """A tree of the index and the files that count as work. Nothing else may run here now."""
        self._forget("index.lock", "HEAD.lock")
        unstaged = [path for path, letter in self._status() if letter != " "]
        paths = [path for path in unstaged if not path.endswith("/") and is_work(path)]
        if gone := [path for path in paths if self._is_gone(path)]:
            self.output("update-index", "--force-remove", "-z", "--stdin", stdin=_listing(gone))
        if there := [path for path in paths if not self._is_gone(path)]:
            options = ("--add", "--remove", "--replace", "-z", "--stdin")
            self.output("update-index", *options, stdin=_listing(there))
        return self.text("write-tree")

    def only_converted(self, changes: Sequence[Change]) -> list[str]:
        """The changed files that are as git checked them out, so only a filter made them differ."""
        modified = {c.path: c for c in changes if c.mode == c.old_mode and c.mode[:2] == "10"}
        if not modified or any(os.path.basename(c.path) == ".gitattributes" for c in changes):
            return []
        asked = ("check-attr", "-z", "--stdin", *_CONVERSIONS)
        found = fields(self.output(*asked, stdin=_listing([*modified])))
        converted = zip(found[::3], found[2::3], strict=True)
        paths = sorted({path for path, value in converted if value not in ("unspecified", "unset")})
        if not paths:
            return []
        with files.temporary_folder(self._git_dir) as folder:
            index = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
            entries = _listing([f"{modified[p].mode} {modified[p].old}\t{p}" for p in paths])
            self.output("update-index", "-z", "--index-info", stdin=entries, variables=index)
            before = os.path.join(folder, "files", "")
            self.output("checkout-index", "--all", f"--prefix={before}", variables=index)
            return filecmp.cmpfiles(before, self.root, paths, shallow=False)[0]

    def unstage(self, tree: str, paths: list[str]) -> None:
        """Make the index say of these paths what the tree says."""
        options = ("--pathspec-from-file=-", "--pathspec-file-nul")
        self.output("reset", "--quiet", tree, *options, stdin=_listing(paths))

    def return_to(self, commit: str) -> None:
        """HEAD and the index. The files stay as they are."""
        self.detach_at(commit)
        self.output("reset", "--quiet")

    def detach_at(self, commit: str) -> None:
        """Move HEAD alone, whichever branch it was on."""
        self.output("update-ref", "--no-deref", "HEAD", commit)

    def settle_at(self, commit: str, branch: str) -> None:
        """Show a commit of the clone's as its HEAD and on a branch, here and in the clone."""
        self.detach_at(commit)
        self._forget("MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "CHERRY_PICK_HEAD", "REVERT_HEAD")
        self.move_branch(branch, commit, None)
        linked = Repository(self.root)
        linked.output("update-ref", "--no-deref", "HEAD", commit)
        linked.output("read-tree", "--reset", "--no-sparse-checkout", commit)
