"""What git and the forge say of a task's pull request and branch. A status proves nothing."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Literal, TypedDict, cast

from treadle.board.model import Board, Task
from treadle.errors import NotFound, Unavailable
from treadle.git import forge, scratch
from treadle.git.forge import Forge
from treadle.git.landings import Landing, Landings
from treadle.git.layout import Checkout
from treadle.git.pull_request import PullRequest
from treadle.git.scratch import Scratch
from treadle.request.context import RequestContext
from treadle.runs import grounds, model, target
from treadle.runs.target import Target
from treadle.text import inert

MERGED, OPEN, REVERTED, UNVERIFIED, STALE = "merged", "open", "reverted", "unverified", "stale"


@dataclass(frozen=True)
class Proof:
    outcome: str
    detail: str
    commit: str | None = None
    """The one that merged it, or that reverted it."""
    seconds: int = 0
    """When it was merged."""
    authored: int = 0
    """Likewise, except that a rebase does not renew it."""


class Links(TypedDict):
    """All of a task that git is asked about."""

    id: str
    created_at: int
    pr: int | None
    branch: str | None
    run: tuple[str, str, int | None] | None
    """The one that merged that branch: its id, the merge commit and its pull request."""


def links_of(board: Board, task: Task) -> Links:
    runs = model.select(board, "task = ? AND merged IS NOT NULL ORDER BY num", task.num)[-1:]
    merges = [(r.id, r.merged, r.pr) for r in runs if r.merged and r.branch == task.branch]
    return {
        "id": task.id,
        "created_at": task.created_at,
        "pr": task.pr,
        "branch": task.branch,
        "run": next(iter(merges), None),
    }


class Witness:
    """It raises `Unavailable` when git or the forge cannot be asked."""

    def __init__(self, where: Target, trials: Scratch) -> None:
        self._target, self._git = where, where.repository
        self._landings, self._forge = Landings(trials, where.commit), Forge(self._git.root)
        self._trunk = self._landings.trunk
        self._has_forge = where.deliver == "pr" or forge.is_github(where.origin, self._git.root)
        self._refs, self._used = self._git.branches("refs/"), set[str]()

    def is_current(self) -> bool:
        """Whether the target, and each branch that was looked at, is still where it was."""
        where, refs = self._target, self._git.branches("refs/")
        is_there = target.known_tip(self._git, where.name, where.deliver) == where.commit
        return is_there and all(refs.get(name) == self._refs.get(name) for name in self._used)

    def _landed(self, what: str, landing: Landing) -> Proof:
        name, made = self._target.name, self._trunk.commits[landing.commit]
        if revert := self._landings.revert_of(landing):
            return Proof(REVERTED, f"{what} was merged, but is undone in {revert[:10]}.", revert)
        detail = f"{what} was merged into {name} by {landing.commit[:10]}."
        return Proof(MERGED, detail, landing.commit, made.committed, made.authored)

    def _of_commit(self, what: str, commit: str, head: str | None = None) -> Proof:
        if commit in self._trunk:
            return self._landed(what, self._landings.of_commit(commit, head))
        lack = f"{self._target.name} here does not have its commit, {commit[:10]}"
        return Proof(UNVERIFIED, f"{what} was merged, but {lack}.")

    def _head_of(self, pull: PullRequest) -> str | None:
        """If it can be had. Its last commits may have been made elsewhere."""
        with suppress(Unavailable):
            self._git.fetch_pull(pull.number, pull.head)
        return self._git.resolve(f"{pull.head}^{{commit}}")

    def _holds(self, pull: PullRequest, commits: list[str]) -> bool:
        head = self._head_of(pull)
        return all(head and self._git.contains(head, commit) for commit in commits)

    def _of_pull(self, pull: PullRequest) -> Proof:
        what, commit = f"#{pull.number}", pull.merge_commit or pull.head
        if pull.state != "merged":
            return Proof(OPEN, f"{what} is {pull.state}, and not merged.")
        if pull.base == self._target.name or commit in self._trunk:
            return self._of_commit(what, commit, self._head_of(pull))
        below = self._forge.latest(pull.base)  # in a stack
        is_here = below and self._head_of(below) and self._git.resolve(f"{commit}^{{commit}}")
        if below and is_here and below.state == "merged" and self._holds(below, [commit]):
            return self._of_pull(below)
        return Proof(OPEN, f"{what} was merged into {inert(pull.base)} only.")

    def _heads(self, branch: str) -> list[str]:
        """Here and at the origin, leaving out one that merely lags behind the other."""
        names = f"heads/{branch}", f"remotes/origin/{branch}"
        self._used.update(names)
        heads = list({self._refs[name]: None for name in names if name in self._refs})
        fork = self._git.fork_point(*heads) if len(heads) > 1 else None
        return [head for head in heads if head != fork]

    def _of_branch(self, task: Links, branch: str) -> Proof:
        what, heads = inert(branch), self._heads(branch)
        if branch == self._target.name:
            return Proof(UNVERIFIED, f"{what} is the target itself, which proves nothing.")
        proof, is_by_name = self._of_heads(branch, heads)
        is_by_name = is_by_name or f"heads/{branch}" not in self._refs
        if proof.outcome == MERGED and is_by_name and proof.seconds < task["created_at"] // 1000:
            return Proof(
                UNVERIFIED, f"A branch called {what} was merged before {task['id']} existed."
            )
        return proof

    def _of_heads(self, branch: str, heads: list[str]) -> tuple[Proof, bool]:
        """Also whether it rests on the branch's name alone."""
        what, name, git = inert(branch), self._target.name, self._landings
        landings = [git.of_branch(branch, head) for head in heads] or [git.of_name(branch)]
        if heads and all(landings) and (landing := landings[0]):
            return self._landed(what, landing), landing.is_by_name
        pull = self._forge.latest(branch) if self._has_forge else None
        if pull and pull.state == "merged" and self._holds(pull, heads):
            return self._of_pull(pull), True
        if doubt := next(filter(None, (git.doubt(branch, head) for head in heads)), None):
            return Proof(UNVERIFIED, f"{what} may be merged, but {doubt}."), False
        if heads or (pull and pull.state == "open"):
            return Proof(OPEN, f"{what} has no work that is merged whole into {name}."), False
        if landing := landings[0]:
            return self._landed(what, landing), True
        return Proof(UNVERIFIED, f"There is no branch {what}, and no merge of it in {name}."), False

    def _view(self, number: int) -> PullRequest | Proof:
        try:
            return self._forge.view(number)
        except (NotFound, Unavailable) as error:
            if self._has_forge and isinstance(error, Unavailable):
                raise
            return Proof(UNVERIFIED, error.message)

    def _is_all_in(self, pull: PullRequest) -> bool:
        """Whether its branch has had no further work."""
        heads = [head for head in self._heads(pull.branch) if head not in self._trunk]
        return self._holds(pull, heads)

    def _of_links(self, task: Links) -> list[Proof]:
        found, pr, branch = [], task["pr"], task["branch"]
        if task["run"]:
            run, commit, its_pr = task["run"]
            found.append(self._of_commit(run, commit))
            pr, branch = None if pr == its_pr else pr, None
        pull = self._view(pr) if pr else None
        if isinstance(pull, PullRequest) and not (branch and pull.state == "closed"):
            found.append(self._of_pull(pull))
            if branch == pull.branch and (pull.state == "open" or self._is_all_in(pull)):
                branch = None
        elif isinstance(pull, Proof) and (self._has_forge or not branch):
            found.append(pull)
        return [*found, self._of_branch(task, branch)] if branch else found

    def proof(self, task: Links) -> Proof | None:
        """Every link has to be merged. None if it has no link."""
        found = sorted(self._of_links(task), key=lambda p: (p.outcome == MERGED, -p.seconds))
        return next(iter(found), None)


class _Said(TypedDict):
    outcome: Literal["merged", "open", "reverted", "unverified", "stale"]
    detail: str
    commit: grounds.Commit | None
    seconds: int
    authored: int


def proofs_of_links(
    checkout: Checkout, context: RequestContext, is_teams: bool, tasks: list[Links]
) -> dict[str, _Said] | None:
    """By task. None if the target or a branch moved meanwhile."""
    where = grounds.target_at(checkout, context, is_teams)
    with scratch.beside(where.repository) as trials:
        witness = Witness(where, trials)
        found = {task["id"]: witness.proof(task) for task in tasks}
    said = {id: cast(_Said, asdict(proof)) for id, proof in found.items() if proof}
    return said if witness.is_current() else None
