"""Whether a piece of work has landed on a trunk, and is still there."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from treadle.git.program import fields
from treadle.git.reflog import Reflog
from treadle.git.scratch import Scratch
from treadle.git.trunk import Trunk

_MOST_TRIED = 200
"""Commits on the same files that are tried, in a search for a squash."""


@dataclass(frozen=True)
class Landing:
    """The work is the change from `old` to `new`, and `commit` brought it into the trunk."""

    commit: str
    old: str
    new: str
    parts: frozenset[str]
    """To revert any of these commits takes some of the work out."""
    is_by_name: bool = False
    """Whether only a subject ties it to its branch, whose name may have been used before."""


class Landings:
    def __init__(self, repository: Scratch, tip: str) -> None:
        self._git, self.trunk = repository, Trunk(repository, tip)

    def _own(self, head: str, base: str) -> list[str]:
        return self._git.text("rev-list", "--first-parent", head, f"^{base}", "--").split()

    def _landing(self, commit: str, old: str, new: str, own: list[str]) -> Landing:
        ways = (self.trunk.arrivals, self.trunk.merge_of)
        carriers = {way[each] for way in ways for each in (commit, *own) if each in way}
        return Landing(self.trunk.arrivals[commit], old, new, frozenset({commit, *own, *carriers}))

    def _before(self, commit: str) -> str:
        return self.trunk.line_from(commit, 2)[-1]

    def _of_merge(self, merge: str, head: str) -> Landing:
        before = self._before(merge)
        old = self._git.fork_point(before, head) or before
        return self._landing(merge, old, head, self._own(head, before))

    def _of_copy(self, commit: str, head: str | None) -> Landing:
        """A squash of `head`, or the last commit of its rebase."""
        options = ("--no-merges", "--format=oneline", f"{commit}..{head}", "--")
        listed = self._git.text("rev-list", *options).splitlines() if head else []
        originals = dict(line.partition(" ")[::2] for line in listed)
        copies = self.trunk.line_from(commit, len(originals) or 1)
        if [self.trunk.commits[copy].subject for copy in copies] != [*originals.values()]:
            copies = [commit]
        return self._landing(commit, self._before(copies[-1]), commit, [*copies, *originals])

    def of_commit(self, commit: str, head: str | None = None) -> Landing:
        """For a merge, squash or rebase that the trunk has. `head` is what was merged."""
        merged = self.trunk.commits[commit].parents[1:]
        return self._of_merge(commit, merged[0]) if merged else self._of_copy(commit, head)

    def _unless_empty(self, landing: Landing, merge: str) -> Landing | None:
        """`git merge -s ours` records a merge, and takes none of the work."""
        git, before = self._git, self._before(merge)
        is_dropped = not git.changed(before, merge) and not git.absorbs(before, landing.new)
        return None if is_dropped or not git.changed(landing.old, landing.new) else landing

    def of_name(self, branch: str) -> Landing | None:
        """The last merge whose subject names it."""
        for merge in self.trunk.merges_named[branch][:1]:
            return self._unless_empty(replace(self.of_commit(merge), is_by_name=True), merge)
        return None

    def _candidates(self, base: str, head: str) -> Iterator[str]:
        """The line's commits on the branch's files, from when each of those has been changed."""
        paths = set(self._git.changed(base, head))
        options = ("--reverse", "--first-parent", "--diff-merges=first-parent", "--no-renames")
        form = ("--no-show-signature", "--name-only", "-z", "--format=/%H")
        log = self._git.output("log", *options, *form, f"{base}..{self.trunk.tip}", "--")
        untouched, commit = set(paths), None
        for field in (each.removeprefix("\n") for each in fields(log)):
            if field.startswith("/"):  # as no path does
                commit = field[1:]
            elif commit and field in paths:
                untouched.discard(field)
                if not untouched:
                    yield commit
                    commit = None

    def _of_rewritten(self, head: str) -> Landing | None:
        """Squashed or rebased: some commit of the line has all that the branch changes."""
        base = self._git.fork_point(self.trunk.tip, head)
        tried = islice(self._candidates(base, head), _MOST_TRIED) if base else ()
        commit = next((commit for commit in tried if self._git.absorbs(commit, head)), None)
        return self._of_copy(commit, head) if commit else None

    def _of_own(self, own: list[str]) -> Landing | None:
        if own[-1] not in self.trunk:
            return self._of_rewritten(own[-1])
        first = next(commit for commit in own if commit in self.trunk)
        landing = self._landing(own[-1], self._before(first), own[-1], own)
        return self._unless_empty(landing, landing.commit)

    def _of_held(self, branch: str, head: str, reflog: Reflog) -> Landing | None:
        """A branch with no commit of its own is part of the trunk too, and has landed nothing."""
        if reflog.own_commits and (landing := self._of_own(reflog.own_commits)):
            return landing
        if merge := self.trunk.merge_of.get(head):
            name = self.trunk.commits[merge].merged_branch
            if name == branch or not (name or reflog.was_cut_here):
                return self._unless_empty(self._of_merge(merge, head), merge)
        return None if reflog.was_cut_here else self.of_name(branch)

    def _without_updates(self, head: str) -> str:
        """A branch whose work has landed may go on to merge the trunk."""
        while head not in self.trunk:
            first, *merged = self._git.text("rev-parse", f"{head}^@").split() or [head]
            if not (merged and merged[0] in self.trunk) or self._git.changed(merged[0], head):
                break
            head = first
        return head

    def of_branch(self, branch: str, head: str) -> Landing | None:
        head = self._without_updates(head)
        if head in self.trunk:
            return self._of_held(branch, head, Reflog(self._git, branch))
        return self._of_rewritten(head)

    def doubt(self, branch: str, head: str) -> str | None:
        """Why a branch that has no landing may have been merged all the same."""
        if head in self.trunk and not Reflog(self._git, branch).was_cut_here:
            return "this clone cannot tell whether it ever had commits of its own"
        is_shallow = self._git.text("rev-parse", "--is-shallow-repository") == "true"
        if is_shallow and self._git.fork_point(self.trunk.tip, head) is None:
            return "this clone is too shallow to tell: run `git fetch --unshallow`"
        return None

    def revert_of(self, landing: Landing) -> str | None:
        """A commit that took some of the work out, or the tip if none of it is left there."""
        git, tip, parts = self._git, self.trunk.tip, landing.parts
        reverts = {revert for part in parts for revert in self.trunk.reverts_of(part)} - parts
        if reverts and not git.holds_change(tip, landing.old, landing.new):
            return min(reverts)
        is_gone = git.holds_change(tip, landing.new, landing.old)
        return tip if is_gone and git.changed(landing.old, landing.new) else None
