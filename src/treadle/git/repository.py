"""The commits and branches of one clone, for the code that changes them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import IO, NamedTuple

from treadle.errors import Unavailable
from treadle.git import layout, program, usability
from treadle.git.layout import Checkout
from treadle.git.program import fields

PATIENCE = 1800
"""Seconds. A first checkout of a large repository is slow."""

LARGE_BYTES = 4_000_000
"""Git streams a larger file, and takes it for binary, where it would hold a smaller one whole."""

_OPTIONS = (
    *("-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.quotePath=false"),
    *("-c", f"core.bigFileThreshold={LARGE_BYTES}"),
    *("-c", "core.packedGitWindowSize=16m", "-c", "core.packedGitLimit=64m"),
)
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=none")
NOBODY = {
    f"GIT_{who}_{name}": value
    for who in ("AUTHOR", "COMMITTER")
    for name, value in (("NAME", "Treadle"), ("EMAIL", "treadle@localhost"))
}


class Move(NamedTuple):
    """Of a ref at origin. An empty commit stands for no ref."""

    ref: str
    new: str
    old: str | None
    """What origin must still have there. With None, it may only move forward, or be deleted."""


class Change(NamedTuple):
    """Of one path between two trees. An id of zeros stands for no file."""

    path: str
    old_mode: str
    mode: str
    old: str
    new: str


class Repository:
    """`root` is any of its worktrees. No hook of the user's runs, except before a push."""

    def __init__(self, root: str, variables: Mapping[str, str] | None = None) -> None:
        self.root, self._variables = root, variables or {}

    def output(
        self,
        *arguments: str,
        stdin: bytes | IO[bytes] = b"",
        stdout: IO[bytes] | None = None,
        options: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
        may_say_no: bool = False,
        timeout: float = PATIENCE,
    ) -> bytes:
        return program.output(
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
            may_say_no=may_say_no,
            shielded=True,
            launcher=self._launcher(),
        )

    def locate(self) -> Checkout:
        """Its worktree and git directories. It starts no process."""
        checkout = layout.locate(self.root, "")
        assert checkout is not None
        return checkout

    def _launcher(self) -> Sequence[str] | None:
        return None

    def text(self, *arguments: str, may_say_no: bool = False) -> str:
        return self.output(*arguments, may_say_no=may_say_no).decode(errors="replace").strip()

    def resolve(self, name: str) -> str | None:
        arguments = ("rev-parse", "--quiet", "--verify", "--end-of-options", name)
        return self.text(*arguments, may_say_no=True) or None

    def has(self, commit: str) -> bool:
        return self.resolve(f"{commit}^{{commit}}") is not None

    def sizes(self, objects: Iterable[str]) -> dict[str, int]:
        """In bytes, of those that it has."""
        wanted = "".join(f"{name}\n" for name in objects).encode()
        listed = self.output("cat-file", "--batch-check", stdin=wanted) if wanted else b""
        found = (line.split() for line in listed.decode().splitlines())
        return {facts[0]: int(facts[2]) for facts in found if len(facts) == 3}

    def is_on_a_ref(self, commit: str, *prefixes: str) -> bool:
        options = ("--count=1", f"--contains={commit}")
        return self.has(commit) and bool(self.text("for-each-ref", *options, *prefixes))

    def branches(self, prefix: str = "refs/heads/") -> dict[str, str]:
        """Each tip, by the rest of its name."""
        listed = self.text("for-each-ref", "--format=%(objectname) %(refname)", prefix)
        pairs = (line.split(" ", 1) for line in listed.splitlines())
        return {name.removeprefix(prefix): commit for commit, name in pairs}

    def tip(self, branch: str) -> str | None:
        """Only a branch's name will do, not an expression such as `main~2`."""
        listed = self.text(
            "for-each-ref", "--format=%(refname) %(objectname)", f"refs/heads/{branch}"
        )
        return dict(line.split(" ") for line in listed.splitlines()).get(f"refs/heads/{branch}")

    def tree(self, commit: str) -> str:
        return self.text("rev-parse", "--verify", f"{commit}^{{tree}}")

    def fork_point(self, one: str, other: str) -> str | None:
        return self.text("merge-base", one, other, may_say_no=True) or None

    def contains(self, commit: str, ancestor: str) -> bool:
        return commit == ancestor or self.fork_point(commit, ancestor) == ancestor

    def reaches(self, tip: str | None, commit: str) -> bool:
        """As `contains`, where there may be no tip, or this clone may lack the commit."""
        return bool(tip and self.has(commit) and self.contains(tip, commit))

    def file(self, commit: str, path: str) -> bytes | None:
        """What the path holds in that commit, following links that stay inside it."""
        answer = self.output(
            "cat-file", "--batch", "--follow-symlinks", stdin=f"{commit}:{path}\n".encode()
        )
        header, _, content = answer.partition(b"\n")
        return content[:-1] if header.split()[1] == b"blob" else None

    def holds(self, commit: str, line: str) -> bool:
        """Whether any of its files has this text."""
        text = line.encode(errors="replace")
        return bool(self.output("grep", "-l", "-F", "-f", "-", commit, stdin=text, may_say_no=True))

    def tracked(self) -> list[str]:
        return fields(self.output("ls-files", "-z"))

    def changed(self, old: str, new: str, *options: str) -> list[str]:
        form = ("-r", "--name-only", "-z", *PLAIN_DIFF)
        return fields(self.output("diff-tree", *form, *options, old, new))

    def changes(self, old: str, new: str) -> list[Change]:
        listed = fields(self.output("diff-tree", "-r", "--raw", "-z", *PLAIN_DIFF, old, new))
        pairs = zip(listed[::2], listed[1::2], strict=True)
        return [Change(path, *facts.removeprefix(":").split()[:4]) for facts, path in pairs]

    def log(self, old: str, new: str, *options: str) -> str:
        arguments = ("log", "--no-show-signature", *PLAIN_DIFF, *options, f"{old}..{new}", "--")
        return self.output(*arguments).decode(errors="replace")

    def merge(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """The tree that a merge would leave, with any markers, and the paths in conflict."""
        usability.require_version()
        options = ("--write-tree", "--name-only", "--no-messages", "-z")
        found = fields(self.output("merge-tree", *options, ours, theirs, may_say_no=True))
        if not found:
            raise Unavailable(
                "git_failed", "`git merge-tree` gave no answer.", "Run `git fsck`, and try again."
            )
        return found[0], [path for path in found[1:] if path]

    def replay(self, onto: str, old: str, new: str) -> tuple[str, list[str]]:
        """As `merge`, for the change from `old` to `new` alone, made in another commit."""
        make = ("commit-tree", "--no-gpg-sign", "-p", old)
        ours, theirs = (
            self.output(*make, f"{side}^{{tree}}", variables=NOBODY).decode().strip()
            for side in (onto, new)
        )
        return self.merge(ours, theirs)

    @cached_property
    def signs_commits(self) -> bool:
        return self.text("config", "--type=bool", "commit.gpgsign", may_say_no=True) == "true"

    def commit(
        self,
        tree: str,
        parents: Sequence[str],
        message: str | bytes,
        *,
        sign: bool = True,
        author: Mapping[str, str] | None = None,
    ) -> str:
        """As the user, or as Treadle where git knows of no user. Signed if the user's are."""
        arguments = ["commit-tree", tree, *(word for parent in parents for word in ("-p", parent))]
        arguments += ["--gpg-sign"] if sign and self.signs_commits else []
        text = message.encode() if isinstance(message, str) else message
        try:
            made = self.output(*arguments, stdin=text, variables=author)
        except Unavailable:
            made = self.output(*arguments, stdin=text, variables={**NOBODY, **(author or {})})
        return made.decode().strip()

    def fetch(self, branch: str) -> str:
        """The tip of a branch at the origin, now."""
        ref = f"refs/remotes/origin/{branch}"
        self._fetch(f"+refs/heads/{branch}:{ref}")
        return self.text("rev-parse", "--verify", ref)

    def fetch_pull(self, number: int, head: str) -> None:
        """A pull request's head, unless it is here. Its branch may be deleted by now."""
        self.obtain(head, f"refs/pull/{number}/head")

    def obtain(self, commit: str, ref: str) -> None:
        """Fetch a ref of origin's for the sake of this commit, unless that is here."""
        if not self.has(commit):
            self._fetch(ref)

    def at_origin(self, *refs: str) -> dict[str, str]:
        """Where those of them that exist stand now."""
        listed = self.output("ls-remote", "origin", *refs, timeout=300).decode(errors="replace")
        pairs = (line.split("\t", 1) for line in listed.splitlines())
        return {ref: commit for commit, ref in pairs if ref in refs}

    def _fetch(self, refspec: str) -> None:
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        self.output("fetch", *options, "origin", refspec, timeout=300)

    def push(self, commit: str, branch: str) -> None:
        """Never by force."""
        options = ("--quiet", "--no-follow-tags")
        self.output("push", *options, "origin", f"{commit}:refs/heads/{branch}", timeout=600)

    def push_together(self, moves: Sequence[Move], *, hooks: bool) -> None:
        """All of them or none."""
        options = ["--quiet", "--atomic", "--no-follow-tags", "--recurse-submodules=no"]
        options += [] if hooks else ["--no-verify"]
        options += [f"--force-with-lease={m.ref}:{m.old}" for m in moves if m.old is not None]
        self.output("push", *options, "origin", *(f"{m.new}:{m.ref}" for m in moves), timeout=600)

    def settings(self, pattern: str, *source: str) -> list[tuple[str, str]]:
        """The names that match, with their values. `source` may name a file or a blob."""
        listed = self.output("config", *source, "-z", "--get-regexp", pattern, may_say_no=True)
        return [setting.partition("\n")[::2] for setting in fields(listed)]
