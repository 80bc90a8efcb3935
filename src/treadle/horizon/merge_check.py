"""Check with git and the forge whether a task's pull request and branch are merged.

A task's status is no evidence of a merge.
"""

from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Literal, TypedDict, cast

from treadle.board.model import Board, Task
from treadle.errors import NotFound, Unavailable
from treadle.git import merge_detection
from treadle.git.forge import forge
from treadle.git.forge.forge import Forge
from treadle.git.forge.pull_request import PullRequest
from treadle.git.layout import Checkout
from treadle.git.merge_detection import MergeDetector, MergedWork, ScratchRepository
from treadle.request.context import RequestContext
from treadle.runs import model
from treadle.runs.planning import repo_state
from treadle.runs.planning.target import Target, known_tip
from treadle.util.text import escape_controls

MERGED, OPEN, REVERTED, UNVERIFIED, STALE = "merged", "open", "reverted", "unverified", "stale"


@dataclass(frozen=True)
class MergeStatus:
    """The result of checking whether a task's work is merged, with an explanation."""

    outcome: str
    detail: str
    commit: str | None = None
    """The commit that merged or reverted the work."""
    seconds: int = 0
    """The time of the merge, in Unix seconds."""
    authored: int = 0
    """The author date of `commit`, which a rebase does not change."""


class TaskLinks(TypedDict):
    """The fields of a task that a merge check needs."""

    id: str
    created_at: int
    pr: int | None
    branch: str | None
    run: tuple[str, str, int | None] | None
    """The run that merged that branch: its id, the merge commit and its pull request."""


def task_links(board: Board, task: Task) -> TaskLinks:
    runs = model.select(board, "task = ? AND merged IS NOT NULL ORDER BY num", task.num)
    runs = [run for run in runs if not run.plan.reverts][-1:]
    merges = [(r.id, r.merged, r.pr) for r in runs if r.merged and r.branch == task.branch]
    return {
        "id": task.id,
        "created_at": task.created_at,
        "pr": task.pr,
        "branch": task.branch,
        "run": next(iter(merges), None),
    }


class MergeChecker:
    """A checker of whether tasks' branches and pull requests are merged into the target.

    It raises `Unavailable` when git or the forge cannot be asked.
    """

    def __init__(self, target: Target, scratch: ScratchRepository) -> None:
        self._target, self._git = target, target.repository
        self._detector, self._forge = MergeDetector(scratch, target.commit), Forge(self._git.root)
        self._trunk = self._detector.trunk
        self._has_forge = target.deliver == "pr" or forge.is_github(target.origin, self._git.root)
        self._refs, self._checked = self._git.branches("refs/"), set[str]()

    def is_current(self) -> bool:
        """Return whether the target and every branch that was checked have not moved since."""
        target, refs = self._target, self._git.branches("refs/")
        is_at_tip = known_tip(self._git, target.name, target.deliver) == target.commit
        return is_at_tip and all(refs.get(name) == self._refs.get(name) for name in self._checked)

    def _status_of_merge(self, label: str, merge: MergedWork) -> MergeStatus:
        name, commit = self._target.name, self._trunk.commits[merge.commit]
        if revert := self._detector.find_revert(merge):
            detail = f"{label} was merged, but is undone in {revert[:10]}."
            return MergeStatus(REVERTED, detail, revert)
        detail = f"{label} was merged into {name} by {merge.commit[:10]}."
        return MergeStatus(MERGED, detail, merge.commit, commit.committed, commit.authored)

    def _check_commit(self, label: str, commit: str, head: str | None = None) -> MergeStatus:
        if commit in self._trunk:
            return self._status_of_merge(label, self._detector.for_commit(commit, head))
        problem = f"{self._target.name} here does not have its commit, {commit[:10]}"
        return MergeStatus(UNVERIFIED, f"{label} was merged, but {problem}.")

    def _fetch_head(self, pull: PullRequest) -> str | None:
        """Fetch a pull request's head if possible. Its last commits may be from elsewhere."""
        with suppress(Unavailable):
            self._git.fetch_pull(pull.number, pull.head)
        return self._git.resolve(f"{pull.head}^{{commit}}")

    def _pull_contains(self, pull: PullRequest, commits: list[str]) -> bool:
        head = self._fetch_head(pull)
        return all(head and self._git.contains(head, commit) for commit in commits)

    def _check_pull(self, pull: PullRequest) -> MergeStatus:
        label, commit = f"#{pull.number}", pull.merge_commit or pull.head
        if pull.state != "merged":
            return MergeStatus(OPEN, f"{label} is {pull.state}, and not merged.")
        if pull.base == self._target.name or commit in self._trunk:
            return self._check_commit(label, commit, self._fetch_head(pull))
        lower = self._forge.latest(pull.base)  # a stacked pull request
        is_here = lower and self._fetch_head(lower) and self._git.resolve(f"{commit}^{{commit}}")
        if lower and is_here and lower.state == "merged" and self._pull_contains(lower, [commit]):
            return self._check_pull(lower)
        return MergeStatus(OPEN, f"{label} was merged into {escape_controls(pull.base)} only.")

    def _branch_heads(self, branch: str) -> list[str]:
        """Return a branch's heads here and at origin, without one that merely lags behind."""
        names = f"heads/{branch}", f"remotes/origin/{branch}"
        self._checked.update(names)
        heads = list({self._refs[name]: None for name in names if name in self._refs})
        fork = self._git.merge_base(*heads) if len(heads) > 1 else None
        return [head for head in heads if head != fork]

    def _check_branch(self, task: TaskLinks, branch: str) -> MergeStatus:
        label, heads = escape_controls(branch), self._branch_heads(branch)
        if branch == self._target.name:
            return MergeStatus(UNVERIFIED, f"{label} is the target itself, which proves nothing.")
        status, is_by_name = self._check_heads(branch, heads)
        is_by_name = is_by_name or f"heads/{branch}" not in self._refs
        if status.outcome == MERGED and is_by_name and status.seconds < task["created_at"] // 1000:
            return MergeStatus(
                UNVERIFIED, f"A branch called {label} was merged before {task['id']} existed."
            )
        return status

    def _check_heads(self, branch: str, heads: list[str]) -> tuple[MergeStatus, bool]:
        """Return the status of a branch's heads, and whether it was matched by name alone."""
        label, name, detector = escape_controls(branch), self._target.name, self._detector
        merges = [detector.find_by_branch(branch, head) for head in heads]
        merges = merges or [detector.find_by_name(branch)]
        if heads and all(merges) and (merge := merges[0]):
            return self._status_of_merge(label, merge), merge.is_by_name
        pull = self._forge.latest(branch) if self._has_forge else None
        if pull and pull.state == "merged" and self._pull_contains(pull, heads):
            return self._check_pull(pull), True
        doubts = (detector.explain_uncertainty(branch, head) for head in heads)
        if doubt := next(filter(None, doubts), None):
            return MergeStatus(UNVERIFIED, f"{label} may be merged, but {doubt}."), False
        if heads or (pull and pull.state == "open"):
            detail = f"{label} has no work that is merged whole into {name}."
            return MergeStatus(OPEN, detail), False
        if merge := merges[0]:
            return self._status_of_merge(label, merge), True
        detail = f"There is no branch {label}, and no merge of it in {name}."
        return MergeStatus(UNVERIFIED, detail), False

    def _view_pull(self, number: int) -> PullRequest | MergeStatus:
        try:
            return self._forge.view(number)
        except (NotFound, Unavailable) as error:
            if self._has_forge and isinstance(error, Unavailable):
                raise
            return MergeStatus(UNVERIFIED, error.message)

    def _pull_contains_branch(self, pull: PullRequest) -> bool:
        """Return whether the pull request's branch has had no further work."""
        heads = [head for head in self._branch_heads(pull.branch) if head not in self._trunk]
        return self._pull_contains(pull, heads)

    def _check_links(self, task: TaskLinks) -> list[MergeStatus]:
        statuses, pr, branch = [], task["pr"], task["branch"]
        if task["run"]:
            run, commit, run_pr = task["run"]
            statuses.append(self._check_commit(run, commit))
            pr, branch = None if pr == run_pr else pr, None
        pull = self._view_pull(pr) if pr else None
        if isinstance(pull, PullRequest) and not (branch and pull.state == "closed"):
            statuses.append(self._check_pull(pull))
            if branch == pull.branch and (pull.state == "open" or self._pull_contains_branch(pull)):
                branch = None
        elif isinstance(pull, MergeStatus) and (self._has_forge or not branch):
            statuses.append(pull)
        return [*statuses, self._check_branch(task, branch)] if branch else statuses

    def check(self, task: TaskLinks) -> MergeStatus | None:
        """Return a task's status: merged only if every link is. None if it has no link."""
        statuses = sorted(self._check_links(task), key=lambda s: (s.outcome == MERGED, -s.seconds))
        return next(iter(statuses), None)


class _MergeStatusData(TypedDict):
    """A `MergeStatus` as a client call returns it."""

    outcome: Literal["merged", "open", "reverted", "unverified", "stale"]
    detail: str
    commit: repo_state.CommitId | None
    seconds: int
    authored: int


def proofs_of_links(
    checkout: Checkout, context: RequestContext, is_team: bool, tasks: list[TaskLinks]
) -> dict[str, _MergeStatusData] | None:
    """Check these tasks on the client's machine, and return each status by task id.

    Returns None if the target or a branch moved meanwhile.
    """
    target = repo_state.load_target(checkout, context, is_team)
    with merge_detection.scratch_repository(target.repository) as scratch:
        checker = MergeChecker(target, scratch)
        results = {task["id"]: checker.check(task) for task in tasks}
    statuses = {
        id: cast(_MergeStatusData, asdict(status)) for id, status in results.items() if status
    }
    return statuses if checker.is_current() else None
