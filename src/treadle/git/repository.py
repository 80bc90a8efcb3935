"""The commits and branches of one clone, for the code that changes them."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from treadle.errors import Unavailable
from treadle.git import program
from treadle.git.program import fields
from treadle.git.reading import SUBMODULE

PATIENCE = 1800
"""Seconds. A first checkout of a large repository is slow."""

_OPTIONS = ("-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.quotePath=false")
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
_PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=none")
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


class Repository:
    """`root` is any of its worktrees. No hook of the user's runs, except before a push."""

    def __init__(self, root: str, variables: Mapping[str, str] | None = None) -> None:
        self.root, self._variables = root, variables or {}

    def output(
        self,
        *arguments: str,
        stdin: bytes = b"",
        variables: Mapping[str, str] | None = None,
        may_say_no: bool = False,
        timeout: float = PATIENCE,
    ) -> bytes:
        return program.output(
            self.root,
            *arguments,
            timeout=timeout,
            options=_OPTIONS if arguments[0] == "push" else _OPTIONS + _NO_HOOKS,
            variables={
                "GIT_TERMINAL_PROMPT": "0",
                "GIT_NO_REPLACE_OBJECTS": "1",
                **self._variables,
                **(variables or {}),
            },
            stdin=stdin,
            may_say_no=may_say_no,
            shielded=True,
        )

    def text(self, *arguments: str, may_say_no: bool = False) -> str:
        return self.output(*arguments, may_say_no=may_say_no).decode(errors="replace").strip()

    def resolve(self, name: str) -> str | None:
        arguments = ("rev-parse", "--quiet", "--verify", "--end-of-options", name)
        return self.text(*arguments, may_say_no=True) or None

    def has(self, commit: str) -> bool:
        return self.resolve(f"{commit}^{{commit}}") is not None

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

    def changed(self, old: str, new: str, *options: str) -> list[str]:
        form = ("-r", "--name-only", "-z", *_PLAIN_DIFF)
        return fields(self.output("diff-tree", *form, *options, old, new))

    def new_submodules(self, old: str, new: str) -> list[str]:
        listed = fields(self.output("diff-tree", "-r", "--raw", "-z", *_PLAIN_DIFF, old, new))
        modes = (line.removeprefix(":").split()[:2] for line in listed[::2])
        pairs = zip(listed[1::2], modes, strict=True)
        return [path for path, (before, after) in pairs if before != after == SUBMODULE]

    def diff(self, old: str, new: str, *options: str) -> str:
        arguments = ("diff-tree", "-r", "--find-renames", *_PLAIN_DIFF, *(options or ["--patch"]))
        return self.output(*arguments, old, new).decode(errors="replace")

    def log(self, old: str, new: str, *options: str) -> str:
        arguments = ("log", "--no-show-signature", *_PLAIN_DIFF, *options, f"{old}..{new}", "--")
        return self.output(*arguments).decode(errors="replace")

    def merge(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """The tree that a merge would leave, with any markers, and the paths in conflict."""
        options = ("--write-tree", "--name-only", "--no-messages", "-z")
        found = fields(self.output("merge-tree", *options, ours, theirs, may_say_no=True))
        if not found:
            raise Unavailable(
                "git_failed", "`git merge-tree` failed.", "Install git 2.38 or later."
            )
        return found[0], [path for path in found[1:] if path]

    def commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        """As the user, or as Treadle where git knows of no user."""
        arguments = ["commit-tree", tree, *(word for parent in parents for word in ("-p", parent))]
        try:
            made = self.output(*arguments, stdin=message.encode())
        except Unavailable:
            made = self.output(*arguments, stdin=message.encode(), variables=NOBODY)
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

    def remote_urls(self, kind: str) -> list[str]:
        listed = self.output(
            "config", "-z", "--get-regexp", rf"^remote\..*\.{kind}$", may_say_no=True
        )
        return [setting.partition("\n")[2] for setting in fields(listed)]
