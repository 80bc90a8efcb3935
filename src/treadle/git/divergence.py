"""Compare two lines of history: their merge bases, and what each has changed since."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable

from treadle.errors import Unavailable
from treadle.git.layout import Checkout
from treadle.git.read_only import ReadOnlyGit, TreeEntry, c_quote, make_entry
from treadle.git.runner import split_nul

TreeDiff = dict[str, tuple[TreeEntry, TreeEntry]]
"""The old and new entry of each changed path."""

_ORIGIN = "refs/remotes/origin/"
COMMIT_ACTIONS = r"commit|cherry-pick|revert|am$|.*\((pick|reword|edit|squash|fixup|continue)\)"
"""A pattern for the reflog actions that create a commit."""


def trunk_tips(reader: ReadOnlyGit, target: str | None) -> dict[str, str]:
    """Return the tips of the branch that work is merged into, here and at origin, by name.

    That is `target` if it exists, or else origin's default branch, `main`, `master`, or the main
    checkout's branch.
    """

    def list_refs(*refs: str) -> dict[str, list[str]]:
        output = reader.run("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *refs)
        lines = (line.split(" ", 2) for line in os.fsdecode(output).split("\n")[:-1])
        return {ref: rest for ref, *rest in lines}

    def refs_of(branch: str) -> dict[str, str]:
        return {branch: f"refs/heads/{branch}", f"origin/{branch}": f"{_ORIGIN}{branch}"}

    checked_out = Checkout("", reader.checkout.common_dir).branch()
    names = [name for name in ("main", "master", checked_out, target) if name]
    found = list_refs(f"{_ORIGIN}HEAD", *(ref for n in names for ref in refs_of(n).values()))
    default = found.get(f"{_ORIGIN}HEAD", ["", ""])[1].removeprefix(_ORIGIN)
    if default and default not in names:
        found |= list_refs(*refs_of(default).values())
    for branch in filter(None, (target, default, *names)):
        if tips := {name: found[ref][0] for name, ref in refs_of(branch).items() if ref in found}:
            return tips
    return {}


class SharedHistory:
    """The commits of two worktrees, which may be in separate clones.

    `cache` is shared between pairs of worktrees, most of which run the same queries.
    """

    def __init__(self, reader: ReadOnlyGit, other: Checkout, cache: dict[object, bytes]) -> None:
        self._reader = reader
        self._cache = cache
        self._variables = {}
        if other.common_dir != reader.checkout.common_dir:
            objects = c_quote(os.path.join(other.common_dir, "objects"))
            self._variables["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = objects

    def _run_cached(
        self, *arguments: str, lines: Iterable[str] = (), allow_exit_1: bool = False
    ) -> bytes:
        key = (arguments, lines := tuple(lines))
        if key not in self._cache:
            self._cache[key] = self._reader.run(
                *arguments, lines=lines, variables=self._variables, allow_exit_1=allow_exit_1
            )
        return self._cache[key]

    def merge_bases(self, *commits: str) -> list[str]:
        """Return the best common ancestors. Merges in both directions give several."""
        if len(set(commits)) == 1:
            return [commits[0]]
        found = self._run_cached("merge-base", "--all", "--octopus", *commits, allow_exit_1=True)
        return found.decode().split()

    def diff(self, base: str, commit: str) -> TreeDiff:
        if base == commit:
            return {}
        listed = split_nul(
            self._run_cached("diff-tree", "-r", "-z", "--ignore-submodules=none", base, commit)
        )
        changes = {}
        for line, path in zip(listed[::2], listed[1::2], strict=True):
            old_mode, mode, old, new, _ = line[1:].split()
            changes[path] = (make_entry(old_mode, old), make_entry(mode, new))
        return changes

    def list_files(self, commit: str, folders: set[str]) -> dict[str, TreeEntry]:
        """Return a commit's files below these folders."""
        listed = split_nul(self._run_cached("ls-tree", "-r", "-z", commit, "--", *sorted(folders)))
        split = (line.split("\t", 1) for line in listed)
        return {path: (metadata[:6], metadata.split()[2]) for metadata, path in split}

    def own_paths(
        self,
        head: str,
        bases: list[str],
        merged: Collection[str],
        made_in: Checkout | None,
        shared: Collection[str],
    ) -> set[str] | None:
        """Return the paths changed by `head`'s own commits; None if all since `bases` are.

        A commit that is on the trunk (`merged`) is not its own, unless it was made in the worktree
        `made_in` and has not reached the other clone's trunk (`shared`).
        """

        def commits(*exclude: str) -> set[str]:
            return set(self._run_cached("rev-list", head, "--not", *exclude, "--").decode().split())

        if head in bases:
            return None
        since_bases, own = commits(*bases), commits(*bases, *merged)
        if made_in and own != since_bases:
            reflog = made_in.head_reflog()
            made = {commit for commit, action in reflog or [] if re.match(COMMIT_ACTIONS, action)}
            unshared = commits(*bases, *shared)
            own |= unshared & made if reflog else unshared
        if own == since_bases and len(bases) == 1:
            return None
        arguments = ["diff-tree", "--stdin", "-r", "-z", "-c", "--name-only", "--no-commit-id"]
        return set(split_nul(self._run_cached(*arguments, lines=sorted(own)))) if own else set()

    def read_blobs(self, oids: Collection[str]) -> dict[str, bytes]:
        if not oids:
            return {}
        output = self._reader.run("cat-file", "--batch", lines=oids, variables=self._variables)
        blobs, offset = {}, 0
        for oid in oids:
            start = output.index(b"\n", offset) + 1
            size = output[offset:start].split()[-1]
            if not size.isdigit():
                cause = f"this clone lacks the object {oid[:9]}"
                raise Unavailable("git_failed", f"{cause}.", "Fetch it.", cause=cause)
            offset = start + int(size) + 1
            blobs[oid] = output[start : offset - 1]
        return blobs
