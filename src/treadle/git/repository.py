"""Read and change the commits, branches and remote refs of one clone."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import IO, NamedTuple

from treadle.errors import Unavailable
from treadle.git import layout, prerequisites, runner
from treadle.git.layout import Checkout
from treadle.git.runner import split_nul

GIT_TIMEOUT = 1800
"""In seconds. The first checkout of a large repository is slow."""

BIG_FILE_BYTES = 4_000_000
"""The size above which git streams a file and treats it as binary, instead of loading it."""

_OPTIONS = (
    *("-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.quotePath=false"),
    *("-c", f"core.bigFileThreshold={BIG_FILE_BYTES}"),
    *("-c", "core.packedGitWindowSize=16m", "-c", "core.packedGitLimit=64m"),
)
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
PLAIN_DIFF_OPTIONS = ("--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=none")
FALLBACK_IDENTITY = {
    f"GIT_{who}_{name}": value
    for who in ("AUTHOR", "COMMITTER")
    for name, value in (("NAME", "Treadle"), ("EMAIL", "treadle@localhost"))
}


class RefUpdate(NamedTuple):
    """An update of a ref at origin. An empty commit id stands for no ref."""

    ref: str
    new: str
    old: str | None
    """The value that origin must still have. With None, only a fast-forward or a deletion."""


class PathChange(NamedTuple):
    """The change to one path between two trees. An id of zeros stands for no file."""

    path: str
    old_mode: str
    mode: str
    old: str
    new: str


class Repository:
    """A clone, through any of its worktrees (`root`). The user's git hooks run only for a push."""

    def __init__(self, root: str, variables: Mapping[str, str] | None = None) -> None:
        self.root, self._variables = root, variables or {}

    def run(
        self,
        *arguments: str,
        stdin: bytes | IO[bytes] = b"",
        stdout: IO[bytes] | None = None,
        options: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
        allow_exit_1: bool = False,
        timeout: float = GIT_TIMEOUT,
    ) -> bytes:
        """Run git in this repository and return its output. See `runner.run_git`."""
        return runner.run_git(
            self.root,
            *arguments,
            timeout=timeout,
            options=[*_OPTIONS, *(() if arguments[0] == "push" else _NO_HOOKS), *options],
            variables={
                "GIT_TERMINAL_PROMPT": "0",
                "GIT_NO_REPLACE_OBJECTS": "1",
                **self._variables,
                **(variables or {}),
            },
            stdin=stdin,
            stdout=stdout,
            allow_exit_1=allow_exit_1,
            new_session=True,
            launcher=self._launcher(),
        )

    def find_checkout(self) -> Checkout:
        """Return its worktree and git directories, without starting a process."""
        checkout = layout.find_checkout(self.root, "")
        assert checkout is not None
        return checkout

    def _launcher(self) -> Sequence[str] | None:
        return None

    def run_text(self, *arguments: str, allow_exit_1: bool = False) -> str:
        """Run git and return its output as stripped text."""
        return self.run(*arguments, allow_exit_1=allow_exit_1).decode(errors="replace").strip()

    def resolve(self, name: str) -> str | None:
        """Return the object id that a revision names; None if there is none."""
        arguments = ("rev-parse", "--quiet", "--verify", "--end-of-options", name)
        return self.run_text(*arguments, allow_exit_1=True) or None

    def has_commit(self, commit: str) -> bool:
        return self.resolve(f"{commit}^{{commit}}") is not None

    def object_sizes(self, objects: Iterable[str]) -> dict[str, int]:
        """Return the size in bytes of each of these objects that the clone has."""
        wanted = "".join(f"{name}\n" for name in objects).encode()
        listed = self.run("cat-file", "--batch-check", stdin=wanted) if wanted else b""
        found = (line.split() for line in listed.decode().splitlines())
        return {columns[0]: int(columns[2]) for columns in found if len(columns) == 3}

    def is_on_a_ref(self, commit: str, *prefixes: str) -> bool:
        """Return whether a ref with one of these prefixes contains the commit."""
        options = ("--count=1", f"--contains={commit}")
        return self.has_commit(commit) and bool(self.run_text("for-each-ref", *options, *prefixes))

    def branches(self, prefix: str = "refs/heads/") -> dict[str, str]:
        """Return the tip of each ref with this prefix, by the rest of its name."""
        listed = self.run_text("for-each-ref", "--format=%(objectname) %(refname)", prefix)
        pairs = (line.split(" ", 1) for line in listed.splitlines())
        return {name.removeprefix(prefix): commit for commit, name in pairs}

    def tip(self, branch: str) -> str | None:
        """Return a branch's commit, or None. An expression such as `main~2` is not accepted."""
        listed = self.run_text(
            "for-each-ref", "--format=%(refname) %(objectname)", f"refs/heads/{branch}"
        )
        return dict(line.split(" ") for line in listed.splitlines()).get(f"refs/heads/{branch}")

    def tree(self, commit: str) -> str:
        return self.run_text("rev-parse", "--verify", f"{commit}^{{tree}}")

    def merge_base(self, one: str, other: str) -> str | None:
        return self.run_text("merge-base", one, other, allow_exit_1=True) or None

    def contains(self, commit: str, ancestor: str) -> bool:
        """Return whether `ancestor` is `commit` or one of its ancestors."""
        return commit == ancestor or self.merge_base(commit, ancestor) == ancestor

    def reaches(self, tip: str | None, commit: str) -> bool:
        """Return whether `tip` contains the commit; False if either is missing."""
        return bool(tip and self.has_commit(commit) and self.contains(tip, commit))

    def read_file(self, commit: str, path: str) -> bytes | None:
        """Return a file's content in a commit, following symlinks that stay inside it."""
        response = self.run(
            "cat-file", "--batch", "--follow-symlinks", stdin=f"{commit}:{path}\n".encode()
        )
        header, _, content = response.partition(b"\n")
        return content[:-1] if header.split()[1] == b"blob" else None

    def contains_text(self, commit: str, line: str) -> bool:
        """Return whether any file of the commit contains this text."""
        text = line.encode(errors="replace")
        return bool(self.run("grep", "-l", "-F", "-f", "-", commit, stdin=text, allow_exit_1=True))

    def tracked_files(self) -> list[str]:
        return split_nul(self.run("ls-files", "-z"))

    def changed_paths(self, old: str, new: str, *options: str) -> list[str]:
        form = ("-r", "--name-only", "-z", *PLAIN_DIFF_OPTIONS)
        return split_nul(self.run("diff-tree", *form, *options, old, new))

    def diff_tree(self, old: str, new: str) -> list[PathChange]:
        output = self.run("diff-tree", "-r", "--raw", "-z", *PLAIN_DIFF_OPTIONS, old, new)
        listed = split_nul(output)
        pairs = zip(listed[::2], listed[1::2], strict=True)
        return [PathChange(path, *info.removeprefix(":").split()[:4]) for info, path in pairs]

    def log(self, old: str, new: str, *options: str) -> str:
        options = ("--no-show-signature", *PLAIN_DIFF_OPTIONS, *options)
        return self.run("log", *options, f"{old}..{new}", "--").decode(errors="replace")

    def merge_tree(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """Return the tree of a merge, with any conflict markers, and the conflicted paths."""
        prerequisites.require_version()
        options = ("--write-tree", "--name-only", "--no-messages", "-z")
        fields = split_nul(self.run("merge-tree", *options, ours, theirs, allow_exit_1=True))
        if not fields:
            raise Unavailable(
                "git_failed", "`git merge-tree` gave no answer.", "Run `git fsck`, and try again."
            )
        return fields[0], [path for path in fields[1:] if path]

    def cherry_pick_tree(self, onto: str, old: str, new: str) -> tuple[str, list[str]]:
        """Return the tree and conflicts from applying the change `old`..`new` to `onto`."""
        command = ("commit-tree", "--no-gpg-sign", "-p", old)
        ours, theirs = (
            self.run(*command, f"{side}^{{tree}}", variables=FALLBACK_IDENTITY).decode().strip()
            for side in (onto, new)
        )
        return self.merge_tree(ours, theirs)

    def contains_change(self, commit: str, old: str, new: str) -> bool:
        """Return whether applying the change from `old` to `new` to the commit is a no-op."""
        return self.cherry_pick_tree(commit, old, new) == (self.tree(commit), [])

    @cached_property
    def signs_commits(self) -> bool:
        return self.run_text("config", "--type=bool", "commit.gpgsign", allow_exit_1=True) == "true"

    def commit(
        self,
        tree: str,
        parents: Sequence[str],
        message: str | bytes,
        *,
        sign: bool = True,
        author: Mapping[str, str] | None = None,
    ) -> str:
        """Create a commit as the user, or as Treadle if git has no identity.

        It is signed if the user signs commits, unless `sign` is false.
        """
        arguments = ["commit-tree", tree, *(word for parent in parents for word in ("-p", parent))]
        arguments += ["--gpg-sign"] if sign and self.signs_commits else []
        text = message.encode() if isinstance(message, str) else message
        try:
            output = self.run(*arguments, stdin=text, variables=author)
        except Unavailable:
            if self._has_identity(author):
                raise
            identity = {**FALLBACK_IDENTITY, **(author or {})}
            output = self.run(*arguments, stdin=text, variables=identity)
        return output.decode().strip()

    def _has_identity(self, variables: Mapping[str, str] | None) -> bool:
        """Return whether git can name both the author and the committer of a new commit."""
        try:
            for role in ("AUTHOR", "COMMITTER"):
                self.run("var", f"GIT_{role}_IDENT", variables=variables)
        except Unavailable:
            return False
        return True

    def fetch(self, branch: str) -> str:
        """Fetch a branch from origin and return its tip."""
        ref = f"refs/remotes/origin/{branch}"
        self._fetch(f"+refs/heads/{branch}:{ref}")
        return self.run_text("rev-parse", "--verify", ref)

    def fetch_pull(self, number: int, head: str) -> None:
        """Fetch a pull request's head if it is missing, even if its branch has been deleted."""
        self.fetch_if_missing(head, f"refs/pull/{number}/head")

    def fetch_if_missing(self, commit: str, ref: str) -> None:
        """Fetch a ref from origin, unless the clone already has `commit`."""
        if not self.has_commit(commit):
            self._fetch(ref)

    def ls_remote(self, *refs: str) -> dict[str, str]:
        """Return the current commit of each of these refs that exists at origin."""
        listed = self.run("ls-remote", "origin", *refs, timeout=300).decode(errors="replace")
        pairs = (line.split("\t", 1) for line in listed.splitlines())
        return {ref: commit for commit, ref in pairs if ref in refs}

    def _fetch(self, refspec: str) -> None:
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        self.run("fetch", *options, "origin", refspec, timeout=300)

    def push(self, commit: str, branch: str) -> None:
        """Push a commit to a branch at origin, never by force."""
        options = ("--quiet", "--no-follow-tags")
        self.run("push", *options, "origin", f"{commit}:refs/heads/{branch}", timeout=600)

    def push_atomic(self, updates: Sequence[RefUpdate], *, run_hooks: bool) -> None:
        """Push several ref updates, so that all succeed or none does."""
        options = ["--quiet", "--atomic", "--no-follow-tags", "--recurse-submodules=no"]
        options += [] if run_hooks else ["--no-verify"]
        options += [f"--force-with-lease={u.ref}:{u.old}" for u in updates if u.old is not None]
        self.run("push", *options, "origin", *(f"{u.new}:{u.ref}" for u in updates), timeout=600)

    def config_entries(self, pattern: str, *source: str) -> list[tuple[str, str]]:
        """Return the config entries whose names match. `source` may name a file or a blob."""
        listed = self.run("config", *source, "-z", "--get-regexp", pattern, allow_exit_1=True)
        return [setting.partition("\n")[::2] for setting in split_nul(listed)]
