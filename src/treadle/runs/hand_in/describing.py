"""Describe a task's work in one checkout, or on one branch."""

from functools import cached_property
from typing import Annotated, TypedDict

from msgspec import Meta

from treadle.git import changes, patches, snapshots
from treadle.git.layout import Checkout
from treadle.git.repository import Repository
from treadle.runs.hand_in import own_commits, own_files
from treadle.runs.hand_in.own_commits import NO_TASK, Commit, EarlierHandIn, OwnChange
from treadle.runs.hand_in.own_files import Authorship, FileAuthors
from treadle.runs.planning.repo_state import BranchName, CommitId
from treadle.runs.planning.target import Target
from treadle.util.text import escape_controls

MAX_PATHS = 200
_MAX_SNAPSHOT_FILES = 2_000
_GIT_SECONDS = 60
Paths = Annotated[list[Annotated[str, Meta(max_length=20_000)]], Meta(max_length=MAX_PATHS)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
ShortId = Annotated[str, Meta(pattern=rf"^[0-9a-f]{{{own_commits.SHORT_ID}}}\Z")]


class FoundWork(TypedDict):
    """The code of a hand-in. `board.work.Work` describes it."""

    branch: BranchName | None
    tip: CommitId
    base: CommitId
    head: CommitId
    snapshot: CommitId
    is_snapshot_whole: bool
    needs_merge: bool
    commits: Annotated[list[ShortId], Meta(max_length=own_commits.MAX_COMMITS)]
    paths: Paths
    uncommitted: Paths
    uncommitted_count: Count
    size: tuple[Count, Count, Count]
    includes: Annotated[list[Count], Meta(max_length=MAX_PATHS)]


def has_commits(work: FoundWork) -> bool:
    return work["base"] != work["head"]


def is_linked(checkout: Checkout) -> bool:
    return checkout.root != checkout.main_root()


def branch_of(checkout: Checkout) -> str | None:
    if checkout.head():
        return checkout.branch()
    return Repository(checkout.root).run_text("branch", "--show-current") or None  # a reftable


def _names(paths: list[str]) -> list[str]:
    return [escape_controls(path) for path in paths[:MAX_PATHS]]


def _describe(
    repository: Repository,
    branch: str | None,
    tip: str,
    change: OwnChange,
    uncommitted: list[str],
    *,
    needs_merge: bool,
) -> FoundWork | None:
    snapshot, is_whole = change.head, True
    if uncommitted:
        stored = uncommitted[:_MAX_SNAPSHOT_FILES]
        tree, skipped = snapshots.tree_with_files(repository, change.head, stored)
        snapshot = snapshots.commit(repository, tree, change.head, "Uncommitted work\n")
        is_whole = not skipped and stored == uncommitted
    shown = change.head if needs_merge and change.head != change.base else snapshot
    paths = repository.changed_paths(change.base, shown) if shown != change.base else []
    if not paths and (is_whole or not uncommitted):
        return None
    return {
        "branch": branch and escape_controls(branch),
        "tip": tip,
        "base": change.base,
        "head": change.head,
        "snapshot": snapshot,
        "is_snapshot_whole": is_whole,
        "needs_merge": needs_merge,
        "commits": [*change.commits],
        "paths": _names(paths),
        "uncommitted": _names(uncommitted),
        "uncommitted_count": len(uncommitted),
        "size": patches.change_size(repository, change.base, shown),
        "includes": [*change.includes[:MAX_PATHS]],
    }


class Describer:
    """The reader of one task's work. Its times are by this machine's clock."""

    def __init__(
        self, target: Target, task: int, earlier: list[EarlierHandIn], since: int, task_since: int
    ) -> None:
        self._target, self._repository = target, target.repository
        self._task, self._earlier = task, earlier
        self.since = since
        """When the author began."""
        self._task_since = task_since
        """When anyone first claimed the task."""
        self.warnings: list[str] = []

    @cached_property
    def _target_tips(self) -> list[str]:
        return self._target.all_tips()

    def _find_unowned(self, chain: list[Commit], authors: FileAuthors) -> set[str]:
        """Return the commits in a main checkout that are the user's, or another agent's."""
        paths, unowned = own_commits.list_paths(self._repository, [c.id for c in chain]), set()
        for commit in chain:
            verdicts = {authors.is_own(path, 0) for path in paths.get(commit.id, ())}
            is_older = commit.at < self._task_since // 1000 * 1000
            if True not in verdicts and (is_older or False in verdicts):
                unowned.add(commit.id)
        return unowned

    def _own_change(self, tip: str, branch: str | None, authors: FileAuthors | None) -> OwnChange:
        """Return the change of the task's commits that no copy of the target has.

        Without `authors`, each commit that no other task has handed in is the task's.
        """
        repository, task = self._repository, self._task
        fork = repository.run_text("merge-base", tip, *self._target_tips, allow_exit_1=True)
        chain = own_commits.list_chain(repository, fork, tip) if fork not in ("", tip) else []
        if not chain:
            return OwnChange(tip, tip)
        owners = own_commits.find_owners(repository, chain, branch, self._earlier, task)
        if authors and (new := [commit for commit in chain if commit.id not in owners]):
            owners |= dict.fromkeys(self._find_unowned(new, authors), NO_TASK)
        change = own_commits.separate(
            repository, fork, chain, lambda c: owners.get(c.id, task), task
        )
        if change.unowned:
            self.warnings.append(
                f"Commits on {branch or 'HEAD'} that are older than the claim, or another agent's, "
                f"are left out ({change.unowned:,}). If they are this task's, release it as done "
                "again, and name that branch."
            )
        return change

    def _after_earlier_snapshot(self, tip: str, branch: str | None) -> OwnChange:
        """Start from the files that the task before this one left uncommitted in the worktree."""
        start = tip
        for hand_in in self._earlier:
            if hand_in["task"] == self._task:
                break
            if hand_in["snapshot"] and (hand_in["tip"], hand_in["branch"]) == (tip, branch):
                start = hand_in["snapshot"]
        start = start if start == tip or self._repository.has_commit(start) else tip
        return OwnChange(start, start)

    def _in_place(
        self, checkout: Checkout, tip: str, dirty: set[str], authors: FileAuthors
    ) -> FoundWork | None:
        """Describe work that needs no merge: the author's files, committed since or not."""
        repository = Repository(checkout.root)
        made = own_files.list_commits_made(repository, self.since)
        committed = set[str]().union(*own_commits.list_paths(repository, made).values())
        own, change = {*authors.select(committed | dirty, self.since)}, OwnChange(tip, tip)
        if own & committed:
            start = repository.resolve(f"{made[0]}^") or tip
            if undone := [c for c in repository.diff_tree(start, tip) if c.path in own & committed]:
                tree = snapshots.tree_without_changes(repository, tip, undone)
                change = OwnChange(
                    snapshots.commit(repository, tree, tip, "Without the work\n"), tip
                )
        uncommitted = sorted(own & dirty)
        return _describe(
            repository, branch_of(checkout), tip, change, uncommitted, needs_merge=False
        )

    def in_checkout(
        self, checkout: Checkout, known: Authorship, *, is_named: bool = False
    ) -> FoundWork | None:
        """Describe the author's work in a checkout. With `is_named`, all its branch is meant."""
        repository, branch = Repository(checkout.root), branch_of(checkout)
        if (tip := checkout.head() or repository.resolve("HEAD")) is None:
            return None
        dirty = changes.uncommitted_under(checkout.root, [""], _GIT_SECONDS)
        authors, is_own_folder = FileAuthors(checkout, known), is_linked(checkout)
        if branch != self._target.name:
            is_shared = not is_named and (known["is_shared"] or not is_own_folder)
            change = self._own_change(tip, branch, authors if is_shared else None)
            is_committed = change.base != change.head
            left = authors.select(dirty, 0 if is_own_folder and is_committed else self.since)
            if not is_committed and is_own_folder and left:
                change = self._after_earlier_snapshot(tip, branch)
            if is_committed or (is_own_folder and left):
                return _describe(repository, branch, tip, change, left, needs_merge=True)
        return self._in_place(checkout, tip, dirty, authors)

    def on_branch(
        self, branch: str, tip: str, authors: FileAuthors | None = None
    ) -> FoundWork | None:
        """Describe the commits of a branch, whether or not it is checked out."""
        if branch == self._target.name:
            return None
        change = self._own_change(tip, branch, authors)
        return _describe(self._repository, branch, tip, change, [], needs_merge=True)
