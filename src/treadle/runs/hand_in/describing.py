"""Describe a task's work in one checkout, or on one branch."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, TypedDict

from msgspec import Meta

from treadle.board.model import task_id
from treadle.git import changes, patches, snapshots
from treadle.git.layout import Checkout
from treadle.git.repository import Repository
from treadle.runs.hand_in import claim_times, own_commits, own_files
from treadle.runs.hand_in.claim_times import ClaimSpan
from treadle.runs.hand_in.own_commits import NO_TASK, Commit, EarlierHandIn, OwnChange, UnmergedWork
from treadle.runs.hand_in.own_files import Authorship, FileAuthors
from treadle.runs.planning.repo_state import BranchName, CommitId
from treadle.runs.planning.target import Target
from treadle.runs.reverts import redoing
from treadle.util.text import abbreviate_list, escape_controls, plural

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
    held_with: Annotated[list[Count], Meta(max_length=MAX_PATHS)]


class History(TypedDict):
    """What the store knows of the work on a task, and on others. Ages are in milliseconds."""

    age: int
    """Since the author began."""
    task_age: int
    """Since anyone first claimed the task."""
    delay: int
    """How long ago the ages may have been measured."""
    earlier: list[EarlierHandIn]
    """The project's latest hand-ins, oldest first."""
    spans: list[ClaimSpan]
    unmerged: list[UnmergedWork]
    reverted: list[redoing.RevertedWork]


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


class Describer:
    """The reader of one task's work. Its times are by this machine's clock."""

    def __init__(self, target: Target, task: int, history: History, now: int) -> None:
        self._target, self._repository = target, target.repository
        self._task, self._history, self._now = task, history, now
        self._earlier = history["earlier"]
        self.since = now - history["age"] - history["delay"]
        """When the author began."""
        self._task_since = now - history["task_age"] - history["delay"]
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

    def had_other_tasks(self) -> bool:
        """Return whether the author has held another task since it began this one."""
        others = (span for span in self._history["spans"] if span["task"] != self._task)
        return any(span["ended"] < self._history["age"] for span in others)

    def _tasks_held(self, commit: Commit) -> set[int]:
        spans, delay = self._history["spans"], self._history["delay"]
        return claim_times.list_tasks_held(spans, self._now - commit.at, delay)

    def _find_fixes(self, owners: dict[str, int], held: dict[str, set[int]]) -> dict[str, int]:
        """Return the commits that change only the files of another task that has been sent back."""
        held_now = {span["task"] for span in self._history["spans"] if not span["ended"]}
        if not (returned := held_now.intersection(owners.values()) - {self._task}):
            return {}
        paths = own_commits.list_paths(self._repository, [*owners, *held])
        files: dict[int, set[str]] = {}
        for id, owner in owners.items():
            files.setdefault(owner, set()).update(paths[id])
        return {
            id: other
            for id, tasks in held.items()
            for other in tasks & returned
            if paths[id] and paths[id] <= files[other] - files.get(self._task, set())
        }

    def _warn_left_out(self, what: str, branch: str | None) -> None:
        self.warnings.append(
            f"Left out of {branch or 'HEAD'}: {what}. If that is this task's, release it as done "
            "again, and name that branch."
        )

    def _own_change(self, tip: str, branch: str | None, authors: FileAuthors | None) -> OwnChange:
        """Return the task's change on a branch, with any of its work there that was reverted."""
        change, repository = self._unmerged_change(tip, branch, authors), self._repository
        reverted = self._history.get("reverted", [])
        if base := redoing.find_base(repository, reverted, change.base, change.head):
            return replace(
                change, base=base, head=own_commits.put_on(repository, base, change.head)
            )
        return change

    def _unmerged_change(
        self, tip: str, branch: str | None, authors: FileAuthors | None
    ) -> OwnChange:
        """Return the change of the task's commits that no copy of the target has.

        Without `authors`, a commit is the task's unless another task has handed it in, or its
        author held only other tasks when it was made.
        """
        repository, task = self._repository, self._task
        fork = repository.run_text("merge-base", tip, *self._target_tips, allow_exit_1=True)
        chain = own_commits.list_chain(repository, fork, tip) if fork not in ("", tip) else []
        if not chain:
            return OwnChange(tip, tip)
        owners = own_commits.find_owners(repository, chain, branch, self._earlier, task)
        new = [commit for commit in chain if commit.id not in owners]
        held = {commit.id: self._tasks_held(commit) for commit in new}
        others = {id: max(tasks) for id, tasks in held.items() if tasks and task not in tasks}
        others |= self._find_fixes(owners, held)
        if authors and new:
            others |= dict.fromkeys(self._find_unowned(new, authors), NO_TASK)
        if others:
            count = plural(len(others), "commit")
            self._warn_left_out(f"{count} from before the claim, or for another task", branch)
        change = own_commits.separate(repository, fork, chain, owners | others, task)
        shared = {num for id, tasks in held.items() if id not in others for num in tasks}
        return replace(change, held_with=tuple(sorted(shared - {task})))

    def _leave_out_copies(self, base: str, head: str, branch: str | None) -> tuple[str, str]:
        """Return the base and head of a change, without what other tasks have handed in."""
        unmerged = self._history["unmerged"]
        base, tasks = own_commits.add_copied_work(self._repository, base, head, unmerged)
        if not tasks:
            return base, head
        self._warn_left_out(f"the change of {abbreviate_list([*map(task_id, tasks)])}", branch)
        return base, own_commits.put_on(self._repository, base, head)

    def _describe(
        self,
        branch: str | None,
        tip: str,
        change: OwnChange,
        uncommitted: list[str],
        *,
        files: Repository,
        needs_merge: bool,
    ) -> FoundWork | None:
        """Describe a change, and the uncommitted paths of the checkout `files`."""
        base, head = change.base, change.head
        if is_merged_by_commits := needs_merge and head != base:
            base, head = self._leave_out_copies(base, head, branch)
        snapshot, is_whole = head, True
        if uncommitted:
            stored = uncommitted[:_MAX_SNAPSHOT_FILES]
            tree, skipped = snapshots.tree_with_files(files, head, stored)
            snapshot = snapshots.commit(files, tree, head, "Uncommitted work\n")
            is_whole = not skipped and stored == uncommitted
            if needs_merge and not is_merged_by_commits:
                base, snapshot = self._leave_out_copies(base, snapshot, branch)
                head = base
        shown = head if is_merged_by_commits else snapshot
        paths = files.changed_paths(base, shown) if shown != base else []
        if not paths and (is_whole or not uncommitted):
            return None
        return {
            "branch": branch and escape_controls(branch),
            "tip": tip,
            "base": base,
            "head": head,
            "snapshot": snapshot,
            "is_snapshot_whole": is_whole,
            "needs_merge": needs_merge,
            "commits": [*change.commits],
            "paths": _names(paths),
            "uncommitted": _names(uncommitted),
            "uncommitted_count": len(uncommitted),
            "size": patches.change_size(files, base, shown),
            "includes": [*change.includes[:MAX_PATHS]],
            "held_with": [*change.held_with[:MAX_PATHS]],
        }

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
        branch, made = branch_of(checkout), own_files.list_commits_made(repository, self.since)
        taken = {
            id for each in self._earlier if each["task"] != self._task for id in each["commits"]
        }
        made = [commit for commit in made if commit[: own_commits.SHORT_ID] not in taken]
        if made and branch != self._target.name:  # only those count that the target has
            lacking = repository.run_text("rev-list", *made, "--not", *self._target_tips).split()
            made = [commit for commit in made if commit not in lacking]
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
        return self._describe(branch, tip, change, uncommitted, files=repository, needs_merge=False)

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
                return self._describe(branch, tip, change, left, files=repository, needs_merge=True)
        return self._in_place(checkout, tip, dirty, authors)

    def on_branch(
        self, branch: str, tip: str, authors: FileAuthors | None = None
    ) -> FoundWork | None:
        """Describe the commits of a branch, whether or not it is checked out."""
        if branch == self._target.name:
            return None
        change = self._own_change(tip, branch, authors)
        return self._describe(branch, tip, change, [], files=self._repository, needs_merge=True)
