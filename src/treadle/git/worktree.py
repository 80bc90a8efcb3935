"""Reading a run's checkout through its own `.git`, and bringing its work into the clone."""

import filecmp
import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Self

from treadle.errors import Unavailable
from treadle.git import layout, private
from treadle.git.layout import Checkout
from treadle.git.program import fields
from treadle.git.reading import SUBMODULE
from treadle.git.repository import Change, Repository
from treadle.sandbox import detection
from treadle.sandbox.policy import Policy

SANDBOX_FILE = "treadle-sandbox.json"
"""In the clone's record of a checkout: what the sandbox hides from it, or null."""
_SMALL_PACK = 1_000_000
_MOST_COMMITS = 200
_CONVERSIONS = ("text", "eol", "crlf", "filter", "ident", "working-tree-encoding")
_KEPT_VARIABLES = r"PATH|HOME|LANG|LC_.*|XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|NOSYSTEM)"


def _listing(paths: Sequence[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _files_below(folder: str) -> list[str]:
    return sorted(
        os.path.relpath(os.path.join(parent, name), folder)
        for parent, _, names in os.walk(folder)
        for name in names
    )


def _sandbox_for(root: str) -> list[str]:
    """The run may have put any command in its config, so git gets no more than the run had."""
    hidden = None
    if git_dir := layout.registered_git_dir(root):
        with suppress(FileNotFoundError), open(os.path.join(git_dir, SANDBOX_FILE), "rb") as file:
            hidden = json.load(file)
    if hidden is None or isinstance(sandbox := detection.find(), detection.NoSandbox):
        return []
    withheld = (name for name in os.environ if not re.fullmatch(f"GIT_.*|{_KEPT_VARIABLES}", name))
    unset = [word for name in withheld for word in ("-u", name)]
    policy = Policy(hidden=hidden, readable=[Checkout(root, git_dir or "").common], writable=[root])
    return ["/usr/bin/env", *unset, *sandbox.prefix(policy)]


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
        own = Checkout(self.root, self._git_dir)
        return None if own.unfinished() else own.head()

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

    def tracked(self) -> list[str]:
        return fields(self.output("ls-files", "-z"))

    def dirty(self) -> list[str]:
        """All that differs from HEAD and is not ignored. A nested repository ends in `/`."""
        return list(dict.fromkeys(path for path, _ in self._status()))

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
            for name in (inner.dirty() if inner else _files_below(os.path.join(self.root, path)))
        ]

    def has_own_commits(self, clone: Repository | None) -> bool:
        """Whether a branch, the stash or HEAD holds files that neither a remote nor `clone` has."""
        options = (f"--max-count={_MOST_COMMITS}", "--no-commit-header", "--format=%T")
        trees = set(self.text("rev-list", *options, "--all", "--not", "--remotes").split())
        return bool(trees - set(clone.sizes(trees) if clone else ()))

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
        with tempfile.TemporaryDirectory(dir=self._git_dir) as folder:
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

    def _export_lfs(self, storage: str) -> None:
        """The content of files that were added to LFS here, each under its own SHA-256."""
        ours = os.path.join(self._git_dir, "lfs", "objects")
        for name in _files_below(ours):
            path, copy = os.path.join(ours, name), os.path.join(storage, "objects", name)
            if os.path.isfile(path) and not os.path.exists(copy):
                with open(path, "rb") as file:
                    digest = hashlib.file_digest(file, "sha256").hexdigest()
                if name == os.path.join(digest[:2], digest[2:4], digest):
                    os.makedirs(os.path.dirname(copy), exist_ok=True)
                    shutil.copyfile(path, draft := f"{copy}.{os.urandom(4).hex()}.tmp")
                    os.replace(draft, copy)

    def export(self, clone: Repository, wanted: Sequence[str], known: str) -> None:
        """Copy these commits and trees into the clone, which has the commit `known`."""
        revisions = "".join(f"{name}\n" for name in (*wanted, f"^{known}", f"^{known}^{{tree}}"))
        with tempfile.TemporaryFile(dir=os.path.dirname(self.root)) as pack:
            options = ("--quiet", "--revs", "--local", "--window=0", "--stdout")
            self.output("pack-objects", *options, stdin=revisions.encode(), stdout=pack)
            is_small = os.fstat(pack.fileno()).st_size < _SMALL_PACK
            pack.seek(0)
            command = ("unpack-objects", "-q") if is_small else ("index-pack", "--stdin")
            clone.output(*command, stdin=pack)
        if os.path.isdir(os.path.join(self._git_dir, "lfs")):
            storage = dict(clone.settings(r"^lfs\.storage$")).get("lfs.storage", "lfs")
            self._export_lfs(os.path.join(self._linked().common, storage))

    def _linked(self) -> Checkout:
        return Checkout(self.root, layout.registered_git_dir(self.root) or "")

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
        with suppress(Unavailable):  # one of the run's own may be in the way
            self.output("update-ref", f"refs/heads/{branch}", commit)
        linked = Repository(self.root)
        linked.output("update-ref", "--no-deref", "HEAD", commit)
        linked.output("read-tree", "--reset", "--no-sparse-checkout", commit)
