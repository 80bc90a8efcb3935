"""What a pull request needs before Treadle merges it, and what its run waits for otherwise."""

from treadle import system
from treadle.board.model import Board
from treadle.git.pull_request import BLOCKED, Ci, PullRequest
from treadle.runs import obligations
from treadle.runs.model import Run
from treadle.runs.pulls import heads
from treadle.text import MINUTE, inert

APPROVAL, CI_PENDING, RETARGETED = "approval", "ci_pending", "pr_retargeted"
_CI_STARTS_WITHIN = MINUTE


def ci(board: Board, run: Run, pull: PullRequest) -> Ci:
    """Of the run's head. An override excuses the want of any CI, and nothing else."""
    push = heads.push_of(board, run)
    if push is None or pull.head != run.head:
        return "pending"
    # Just after a push, the checks may not have reported yet, or only the quickest have.
    is_early = system.now() - push.at < min(_CI_STARTS_WITHIN, run.plan.bench.deadline)
    if is_early and (pull.ci == "none" or pull.obstacle == BLOCKED):
        return "pending"
    if pull.ci == "none" and obligations.NO_CI in obligations.waived(board, run, run.head):
        return "green"
    return pull.ci


def hindrance(run: Run, pull: PullRequest, ci: Ci) -> tuple[str, str] | None:
    """A reason to wait and its words, for a pull request whose CI is not red."""
    name = f"#{pull.number}"
    if pull.base != run.plan.target:
        return RETARGETED, f"{name} is now against {inert(pull.base)}, not {run.plan.target}."
    if ci == "pending":
        return CI_PENDING, f"The CI of {name} is still running: {pull.url}"
    if ci == "none":
        way = f"To do without, run `treadle merge {run.id} --force --reason TEXT`."
        return CI_PENDING, f"No CI has reported on {name}. {way}"
    return (APPROVAL, f"{name} {pull.obstacle}: {pull.url}") if pull.obstacle else None
