"""Read the code of a hand-in from git, on the machine that has it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, TypedDict

from msgspec import Meta

from treadle.claims import activity_log
from treadle.errors import NotFound
from treadle.git import changes, layout, patches, snapshots
from treadle.git.layout import Checkout
from treadle.git.repository import Repository
from treadle.git.runner import split_nul
from treadle.request.context import RequestContext
from treadle.runs.hand_in import keeping, own_commits, own_files
from treadle.runs.hand_in.own_commits import OwnChange
from treadle.runs.hand_in.own_files import Authorship
from treadle.runs.planning.repo_state import BranchName, CommitId
from treadle.runs.planning.target import Target
from treadle.util.text import escape_controls

MAX_PATHS = 200
_MAX_SNAPSHOT_FILES = 2_000
_GIT_SECONDS = 60
Paths = Annotated[list[Annotated[str, Meta(max_length=20_000)]], Meta(max_length=MAX_PATHS)]
Count = Annotated[int, Meta(ge=0, le=2**53)]


class WorkRequest(TypedDict):
    """The input of `read_work`: where the author has worked, and since when."""

    ref: str
    age: int
    """The milliseconds since the work began."""
    checkouts: dict[str, Authorship]
    """The checkouts to look in, by root."""
    current: str | None
    """The one of them that the author is in."""
    branch: str | None
    """The branch that the task is linked to."""
    is_branch_given: bool
    owners: dict[str, int]
    """The task that first handed in each commit."""
    concurrent: list[str]
    """Those of them that were handed in while this task was held too."""


class FoundWork(TypedDict):
    """The code of a hand-in. `board.work.Work` describes it."""

    branch: BranchName | None
    tip: CommitId
    base: CommitId
    head: CommitId
    snapshot: CommitId
    needs_merge: bool
    paths: Paths
    uncommitted: Paths
    uncommitted_count: Count
    size: tuple[Count, Count, Count]
    includes: Annotated[list[Count], Meta(max_length=MAX_PATHS)]


class WorkAnswer(TypedDict):
    """The result of `read_work`."""

    work: FoundWork | None
    is_branch_empty: bool
    """Whether the task's branch is here, and has no commit that the target lacks."""
    warnings: list[str]


def _names(paths: list[str]) -> list[str]:
    return [escape_controls(path) for path in paths[:MAX_PATHS]]


class _Reader:
    """The search of one clone for a task's work."""

    def __init__(self, target: Target, task: int, request: WorkRequest) -> None:
        self._target, self._task, self._request = target, task, request
        self._repository = target.repository
        self._since = activity_log.now() - request["age"] - activity_log.CLOCK_SLACK

    def _own_commits(self, tip: str) -> OwnChange:
        """Return the change of the task's commits that no copy of the target has."""
        repository, request = self._repository, self._request
        fork = repository.run_text("merge-base", tip, *self._target.all_tips(), allow_exit_1=True)
        is_joint = tip in request["concurrent"]  # the same commits do two tasks
        owners = {c: t for c, t in request["owners"].items() if not (is_joint and c == tip)}
        return own_commits.find(repository, fork or tip, tip, owners, self._task)

    def _describe(
        self,
        repository: Repository,
        branch: str | None,
        tip: str,
        change: OwnChange,
        uncommitted: list[str],
        *,
        needs_merge: bool,
    ) -> FoundWork | None:
        snapshot = change.head
        if uncommitted:
            tree = snapshots.tree_with_files(repository, tip, uncommitted[:_MAX_SNAPSHOT_FILES])
            snapshot = snapshots.commit(repository, tree, change.head, "Uncommitted work\n")
        shown = change.head if needs_merge and change.head != change.base else snapshot
        paths = repository.changed_paths(change.base, shown) if shown != change.base else []
        if not (paths or uncommitted):
            return None
        return {
            "branch": branch and escape_controls(branch),
            "tip": tip,
            "base": change.base,
            "head": change.head,
            "snapshot": snapshot,
            "needs_merge": needs_merge,
            "paths": _names(paths),
            "uncommitted": _names(uncommitted),
            "uncommitted_count": len(uncommitted),
            "size": patches.change_size(repository, change.base, shown),
            "includes": [*change.includes[:MAX_PATHS]],
        }

    def _in_place(self, checkout: Checkout, tip: str, dirty: set[str]) -> FoundWork | None:
        """Describe work that needs no merge: the author's files, committed since or not."""
        repository, known = Repository(checkout.root), self._request["checkouts"][checkout.root]
        made, committed, start = own_files.list_commits_made(repository, self._since), set(), tip
        if made:
            start = repository.resolve(f"{made[0]}^") or tip
            options = ("--no-walk", "--stdin", "--no-show-signature", "--no-renames", "--format=")
            listed = repository.run(
                "log", *options, "--name-only", "-z", stdin="\n".join(made).encode()
            )
            committed = {*split_nul(listed)}
        own = {*own_files.select(checkout, known, committed | dirty, self._since)}
        change = OwnChange(tip, tip)
        if own & committed:
            undone = [c for c in repository.diff_tree(start, tip) if c.path in own & committed]
            tree = snapshots.tree_without_changes(repository, tip, undone)
            change = OwnChange(snapshots.commit(repository, tree, tip, "Without the work\n"), tip)
        branch, uncommitted = _branch_of(checkout), sorted(own & dirty)
        return self._describe(repository, branch, tip, change, uncommitted, needs_merge=False)

    def in_checkout(self, checkout: Checkout) -> FoundWork | None:
        """Describe the author's work in a checkout, if it has any there."""
        repository, branch = Repository(checkout.root), _branch_of(checkout)
        if (tip := checkout.head() or repository.resolve("HEAD")) is None:
            return None
        dirty = changes.uncommitted_under(checkout.root, [""], _GIT_SECONDS)
        if branch != self._target.name:
            known, is_linked = self._request["checkouts"][checkout.root], _is_linked(checkout)
            left = own_files.select(checkout, known, dirty, 0 if is_linked else self._since)
            change = self._own_commits(tip)
            if change.base != change.head or (is_linked and left):
                return self._describe(repository, branch, tip, change, left, needs_merge=True)
        return self._in_place(checkout, tip, dirty)

    def on_branch(self, branch: str) -> FoundWork | None:
        """Describe the commits of a branch, whether or not it is checked out."""
        tip = branch != self._target.name and self.branch_tip(branch)
        if not tip:
            return None
        change = self._own_commits(tip)
        return self._describe(self._repository, branch, tip, change, [], needs_merge=True)

    def branch_tip(self, branch: str) -> str | None:
        repository = self._repository
        return repository.tip(branch) or repository.resolve(f"refs/remotes/origin/{branch}")

    def _list_checkouts(self) -> list[Checkout]:
        """Return the requested checkouts that belong to this clone, the last changed first."""
        clone = self._target.checkout
        roots = {clone.root, clone.main_root(), *layout.linked_worktrees(clone.common_dir)}
        opened = (layout.find_checkout(r, "") for r in self._request["checkouts"] if r in roots)
        checkouts = [each for each in opened if each and each.root in self._request["checkouts"]]
        return sorted(checkouts, key=self._changed_at, reverse=True)

    def _changed_at(self, checkout: Checkout) -> int:
        edited = self._request["checkouts"][checkout.root]["edited"]
        times = [activity_log.changed_at(checkout.root, path) for path in edited[:MAX_PATHS]]
        return max([activity_log.changed_at(checkout.git_dir, "logs/HEAD"), *times])

    def candidates(self) -> Iterator[FoundWork | None]:
        """Yield the work in each place where it may be, the likeliest first.

        An agent often stays in the main checkout, and works in a worktree that it has made.
        """
        request, checkouts = self._request, self._list_checkouts()
        branch = request["branch"]
        if branch and request["is_branch_given"]:
            yield from (self.in_checkout(c) for c in checkouts if _branch_of(c) == branch)
            yield self.on_branch(branch)
            return
        current = [each for each in checkouts if each.root == request["current"]]
        recent = [
            each
            for each in checkouts
            if each not in current and self._changed_at(each) >= self._since
        ]
        for checkout in (*current, *recent):
            if _is_linked(checkout):
                yield self.in_checkout(checkout)
        in_main = [self.in_checkout(each) for each in (*current, *recent) if not _is_linked(each)]
        yield from (work for work in in_main if work and work["needs_merge"])
        yield self.on_branch(branch) if branch else None
        yield from in_main


def _is_linked(checkout: Checkout) -> bool:
    return checkout.root != checkout.main_root()


def _branch_of(checkout: Checkout) -> str | None:
    if checkout.head():
        return checkout.branch()
    return Repository(checkout.root).run_text("branch", "--show-current") or None  # a reftable


def read_work(
    checkout: Checkout | None,
    context: RequestContext,
    is_team: bool,
    task: int,
    *,
    request: WorkRequest,
) -> WorkAnswer:
    """Find a task's work in a clone, and keep its commits."""
    answer: WorkAnswer = {"work": None, "is_branch_empty": False, "warnings": []}
    target, branch = None, request["branch"]
    with suppress(NotFound):  # a repository with no commit yet
        target = checkout and Target(context, checkout, is_team, fetch=False)
    if not target:
        return answer
    reader = _Reader(target, task, request)
    answer["work"] = work = next(filter(None, reader.candidates()), None)
    answer["is_branch_empty"] = bool(work is None and branch and reader.branch_tip(branch))
    if work is None and request["is_branch_given"] and not answer["is_branch_empty"]:
        message = f"There is no branch {branch!r} in this clone."
        raise NotFound("no_such_branch", message, "See `git branch`.")
    if work and work["needs_merge"]:
        head = work["head"] if work["head"] != work["base"] else None
        answer["warnings"] = keeping.keep(target, request["ref"], work["snapshot"], head)
    return answer
