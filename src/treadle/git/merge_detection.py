"""Detect whether work has been merged into a trunk, and whether it was reverted."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from treadle.git.divergence import COMMIT_ACTIONS
from treadle.git.repository import Repository
from treadle.git.runner import split_nul
from treadle.git.trunk import Trunk
from treadle.util import files

_MAX_SQUASH_CANDIDATES = 200
"""How many commits on the same files are tried in the search for a squash merge."""


class BranchReflog:
    """The reflog of one local branch."""

    def __init__(self, repository: Repository, branch: str) -> None:
        self._git, self._entries = repository, list[tuple[str, str]]()
        if repository.tip(branch):
            options = ("--no-show-signature", "--walk-reflogs", "--format=%H %gs")
            log = repository.run_text("log", *options, f"refs/heads/{branch}", "--")
            self._entries = [line.partition(" ")[::2] for line in reversed(log.splitlines())]
        first = self._entries[0][1] if self._entries else ""
        is_from_remote = first.endswith(f"/{branch}")
        self.was_created_locally = first.startswith("branch: Created") and not is_from_remote
        """Whether the branch was created in this clone with no work, and not from a remote."""

    @cached_property
    def own_commits(self) -> list[str]:
        """The commits made on the branch in this clone, oldest first, with rebased copies."""
        commits = []
        for commit, message in self._entries:
            if re.match(COMMIT_ACTIONS, message.partition(":")[0]):
                commits.append(commit)
            elif rebase := re.search(r"\(finish\): \S+ onto ([0-9a-f]+)$", message):
                copies = self._git.run_text("rev-list", "--reverse", f"{rebase[1]}..{commit}")
                commits += copies.split()
        return commits


class ScratchRepository(Repository):
    """A view of a clone for trial merges, whose new objects go to a temporary folder."""

    def is_merge_noop(self, commit: str, other: str) -> bool:
        """Return whether merging `other` into the commit would change nothing."""
        tree, conflicts = self.merge_tree(commit, other)
        return not conflicts and tree == self.tree(commit)


@contextmanager
def scratch_repository(repository: Repository) -> Iterator[ScratchRepository]:
    """Yield a view of the clone in which trial merges leave no objects behind."""
    objects = repository.run("rev-parse", "--path-format=absolute", "--git-path", "objects")
    with files.temporary_folder() as folder:
        os.mkdir(os.path.join(folder, "info"))
        with open(os.path.join(folder, "info", "alternates"), "wb") as file:
            file.write(objects)
        yield ScratchRepository(repository.root, {"GIT_OBJECT_DIRECTORY": folder})


@dataclass(frozen=True)
class MergedWork:
    """The change from `old` to `new`, which `commit` brought into the trunk."""

    commit: str
    old: str
    new: str
    related_commits: frozenset[str]
    """The commits whose revert would remove some of the work."""
    is_by_name: bool = False
    """Whether only a merge's subject ties it to its branch, whose name may be a reused one."""


class MergeDetector:
    """A search of one trunk for merged, squashed, rebased and reverted work."""

    def __init__(self, repository: ScratchRepository, tip: str) -> None:
        self._git, self.trunk = repository, Trunk(repository, tip)

    def _commits_since(self, head: str, base: str) -> list[str]:
        return self._git.run_text("rev-list", "--first-parent", head, f"^{base}", "--").split()

    def _build_result(self, commit: str, old: str, new: str, commits: list[str]) -> MergedWork:
        indexes = (self.trunk.introduced_by, self.trunk.merge_by_parent)
        merges = {index[oid] for index in indexes for oid in (commit, *commits) if oid in index}
        return MergedWork(
            self.trunk.introduced_by[commit], old, new, frozenset({commit, *commits, *merges})
        )

    def _first_parent(self, commit: str) -> str:
        return self.trunk.first_parent_chain(commit, 2)[-1]

    def _from_merge_commit(self, merge: str, head: str) -> MergedWork:
        before = self._first_parent(merge)
        old = self._git.merge_base(before, head) or before
        return self._build_result(merge, old, head, self._commits_since(head, before))

    def _from_squash_or_rebase(self, commit: str, head: str | None) -> MergedWork:
        """Describe a commit that is a squash of `head`, or the last commit of its rebase."""
        options = ("--no-merges", "--format=oneline", f"{commit}..{head}", "--")
        listed = self._git.run_text("rev-list", *options).splitlines() if head else []
        originals = dict(line.partition(" ")[::2] for line in listed)
        copies = self.trunk.first_parent_chain(commit, len(originals) or 1)
        if [self.trunk.commits[copy].subject for copy in copies] != [*originals.values()]:
            copies = [commit]
        return self._build_result(
            commit, self._first_parent(copies[-1]), commit, [*copies, *originals]
        )

    def for_commit(self, commit: str, head: str | None = None) -> MergedWork:
        """Describe a merge, squash or rebase that is on the trunk. `head` is what was merged."""
        if merged := self.trunk.commits[commit].parents[1:]:
            return self._from_merge_commit(commit, merged[0])
        return self._from_squash_or_rebase(commit, head)

    def _unless_empty(self, work: MergedWork, merge: str) -> MergedWork | None:
        """Return None if the merge took none of the work, as with `git merge -s ours`."""
        git, before = self._git, self._first_parent(merge)
        if not git.changed_paths(before, merge) and not git.is_merge_noop(before, work.new):
            return None
        return work if git.changed_paths(work.old, work.new) else None

    def find_by_name(self, branch: str) -> MergedWork | None:
        """Find the last merge whose subject names the branch."""
        for merge in self.trunk.merges_by_branch[branch][:1]:
            return self._unless_empty(replace(self.for_commit(merge), is_by_name=True), merge)
        return None

    def _squash_candidates(self, base: str, head: str) -> Iterator[str]:
        """Yield mainline commits on the branch's files, once all of those have been changed."""
        paths = set(self._git.changed_paths(base, head))
        options = ("--reverse", "--first-parent", "--diff-merges=first-parent", "--no-renames")
        format_options = ("--no-show-signature", "--name-only", "-z", "--format=/%H")
        log = self._git.run("log", *options, *format_options, f"{base}..{self.trunk.tip}", "--")
        untouched, commit = set(paths), None
        for field in (record.removeprefix("\n") for record in split_nul(log)):
            if field.startswith("/"):  # no path starts with a slash
                commit = field[1:]
            elif commit and field in paths:
                untouched.discard(field)
                if not untouched:
                    yield commit
                    commit = None

    def _find_rewritten(self, head: str) -> MergedWork | None:
        """Find a squash or rebase: a mainline commit that has all the branch's changes."""
        base = self._git.merge_base(self.trunk.tip, head)
        tried = islice(self._squash_candidates(base, head), _MAX_SQUASH_CANDIDATES) if base else ()
        commit = next((commit for commit in tried if self._git.is_merge_noop(commit, head)), None)
        return self._from_squash_or_rebase(commit, head) if commit else None

    def _find_by_own_commits(self, own: list[str]) -> MergedWork | None:
        if own[-1] not in self.trunk:
            return self._find_rewritten(own[-1])
        first = next(commit for commit in own if commit in self.trunk)
        work = self._build_result(own[-1], self._first_parent(first), own[-1], own)
        return self._unless_empty(work, work.commit)

    def _find_contained(self, branch: str, head: str, reflog: BranchReflog) -> MergedWork | None:
        """Find the merge of a branch whose head is on the trunk.

        A branch with no commit of its own is on the trunk too, but has merged nothing.
        """
        if reflog.own_commits and (work := self._find_by_own_commits(reflog.own_commits)):
            return work
        if merge := self.trunk.merge_by_parent.get(head):
            name = self.trunk.commits[merge].merged_branch
            if name == branch or not (name or reflog.was_created_locally):
                return self._unless_empty(self._from_merge_commit(merge, head), merge)
        return None if reflog.was_created_locally else self.find_by_name(branch)

    def _skip_trunk_merges(self, head: str) -> str:
        """Step back over merges of the trunk into the branch, which may follow its own merge."""
        while head not in self.trunk:
            first, *merged = self._git.run_text("rev-parse", f"{head}^@").split() or [head]
            if not (merged and merged[0] in self.trunk) or self._git.changed_paths(merged[0], head):
                break
            head = first
        return head

    def find_by_branch(self, branch: str, head: str) -> MergedWork | None:
        """Find how a branch was merged, squashed or rebased into the trunk, if it was."""
        head = self._skip_trunk_merges(head)
        if head in self.trunk:
            return self._find_contained(branch, head, BranchReflog(self._git, branch))
        return self._find_rewritten(head)

    def explain_uncertainty(self, branch: str, head: str) -> str | None:
        """Return why a branch for which no merge was found may have been merged anyway."""
        if head in self.trunk and not BranchReflog(self._git, branch).was_created_locally:
            return "this clone cannot tell whether it ever had commits of its own"
        is_shallow = self._git.run_text("rev-parse", "--is-shallow-repository") == "true"
        if is_shallow and self._git.merge_base(self.trunk.tip, head) is None:
            return "this clone is too shallow to tell: run `git fetch --unshallow`"
        return None

    def find_revert(self, work: MergedWork) -> str | None:
        """Return a commit that reverted some of the work, or the tip if none of it is left."""
        git, tip, parts = self._git, self.trunk.tip, work.related_commits
        reverts = {revert for part in parts for revert in self.trunk.reverts_of(part)} - parts
        if reverts and not git.contains_change(tip, work.old, work.new):
            return min(reverts)
        is_gone = git.contains_change(tip, work.new, work.old)
        return tip if is_gone and git.changed_paths(work.old, work.new) else None
