"""What two lines of work share, and what each has done since."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable

from treadle.errors import Unavailable
from treadle.git.layout import Checkout
from treadle.git.program import fields
from treadle.git.reading import Entry, Reader, entry, quoted

Delta = dict[str, tuple[Entry, Entry]]
"""By path, what was there and what is."""

_TRUNKS = [f"refs/{at}/{name}" for at in ("heads", "remotes/origin") for name in ("main", "master")]
MAKES_A_COMMIT = r"commit|cherry-pick|revert|am$|.*\((pick|reword|edit|squash|fixup|continue)\)"


def trunks(reader: Reader) -> list[str]:
    """The tips of the branch that work is merged into, here and at the origin."""

    def listed(*refs: str) -> list[list[str]]:
        output = reader.output("for-each-ref", "--format=%(objectname) %(symref)", *refs)
        return [line.split(" ", 1) for line in os.fsdecode(output).split("\n")[:-1]]

    found = listed("refs/remotes/origin/HEAD", *_TRUNKS)
    others = [
        to.replace("remotes/origin", "heads", 1) for _, to in found if to not in ("", *_TRUNKS)
    ]
    if not found and (branch := Checkout("", reader.checkout.common).branch()):
        others = [f"refs/heads/{branch}"]
    return sorted({tip for tip, _ in found + (listed(*others) if others else [])})


class History:
    """The commits of two worktrees, which may be in separate clones.

    `answers` is shared between pairs, most of which ask the same of the same commits.
    """

    def __init__(self, reader: Reader, other: Checkout, answers: dict[object, bytes]) -> None:
        self._reader = reader
        self._answers = answers
        self._variables = {}
        if other.common != reader.checkout.common:
            objects = quoted(os.path.join(other.common, "objects"))
            self._variables["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = objects

    def _ask(self, *arguments: str, lines: Iterable[str] = (), may_say_no: bool = False) -> bytes:
        key = (arguments, lines := tuple(lines))
        if key not in self._answers:
            self._answers[key] = self._reader.output(
                *arguments, lines=lines, variables=self._variables, may_say_no=may_say_no
            )
        return self._answers[key]

    def bases(self, *commits: str) -> list[str]:
        """Their best common ancestors: several after merges in both directions."""
        if len(set(commits)) == 1:
            return [commits[0]]
        found = self._ask("merge-base", "--all", "--octopus", *commits, may_say_no=True)
        return found.decode().split()

    def delta(self, base: str, commit: str) -> Delta:
        if base == commit:
            return {}
        listed = fields(
            self._ask("diff-tree", "-r", "-z", "--ignore-submodules=none", base, commit)
        )
        found = {}
        for line, path in zip(listed[::2], listed[1::2], strict=True):
            old_mode, mode, old, new, _ = line[1:].split()
            found[path] = (entry(old_mode, old), entry(mode, new))
        return found

    def files(self, commit: str, folders: set[str]) -> dict[str, Entry]:
        """A commit's files below these folders."""
        listed = fields(self._ask("ls-tree", "-r", "-z", commit, "--", *sorted(folders)))
        split = (line.split("\t", 1) for line in listed)
        return {path: (facts[:6], facts.split()[2]) for facts, path in split}

    def own_paths(
        self, head: str, bases: list[str], merged: list[str], made_in: Checkout | None
    ) -> set[str] | None:
        """The paths changed by the commits that are this line's own; None if that is all of them.

        A commit on the trunk (`merged`) merely arrived, unless it was made in this worktree.
        """

        def commits(*known: str) -> set[str]:
            return set(self._ask("rev-list", head, "--not", *known, "--").decode().split())

        if head in bases:
            return None
        since, own = commits(*bases), commits(*bases, *merged)
        if made_in and own != since:
            moves = made_in.moves()
            made = {commit for commit, why in moves or [] if re.match(MAKES_A_COMMIT, why)}
            own |= since & made if moves else since
        if own == since and len(bases) == 1:
            return None
        arguments = ["diff-tree", "--stdin", "-r", "-z", "-c", "--name-only", "--no-commit-id"]
        return set(fields(self._ask(*arguments, lines=sorted(own)))) if own else set()

    def blobs(self, oids: Collection[str]) -> dict[str, bytes]:
        if not oids:
            return {}
        output = self._reader.output("cat-file", "--batch", lines=oids, variables=self._variables)
        found, at = {}, 0
        for oid in oids:
            start = output.index(b"\n", at) + 1
            size = output[at:start].split()[-1]
            if not size.isdigit():
                cause = f"this clone lacks the object {oid[:9]}"
                raise Unavailable("git_failed", f"{cause}.", "Fetch it.", cause=cause)
            at = start + int(size) + 1
            found[oid] = output[start : at - 1]
        return found
