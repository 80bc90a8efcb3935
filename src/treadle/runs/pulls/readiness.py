"""Decide whether a pull request is ready to merge, and when to retry a refused merge."""

from treadle import system
from treadle.board.model import Board
from treadle.git.ci import CiState
from treadle.git.pull_request import PullRequestWithCi
from treadle.runs import obligations
from treadle.runs.model import Run
from treadle.runs.pulls import heads
from treadle.text import abbreviate_list, escape_controls

APPROVAL, RETARGETED = "approval", "pr_retargeted"
CI_PENDING, CI_UNREADABLE = "ci_pending", "ci_unreadable"
WAIT_REASONS = (APPROVAL, RETARGETED, CI_PENDING, CI_UNREADABLE)


def ci_state(board: Board, run: Run, pull: PullRequestWithCi) -> CiState:
    """Return the CI state of the run's head. An override waives only the absence of CI."""
    push, state = heads.find_head_push(board, run), pull.ci.state
    if push is None or pull.head != run.head:
        return "pending"
    # Just after a push, the checks may not have reported yet, or only the quickest have.
    is_early = system.now() - push.at < min(run.plan.ci_grace, run.plan.bench.deadline)
    if is_early and state != "red":
        return "pending"
    if state == "none" and obligations.NO_CI in obligations.waived_gates(board, run, run.head):
        state = "green"
    # Until GitHub has worked out the merge state, nothing shows whether protection allows it.
    return "pending" if state == "green" and pull.merge_state == "UNKNOWN" else state


def find_wait_reason(run: Run, pull: PullRequestWithCi, ci: CiState) -> tuple[str, str] | None:
    """Return a reason to wait and its message, for a pull request whose CI is not red."""
    name = f"#{pull.number}"
    if pull.base != run.plan.target:
        return (
            RETARGETED,
            f"{name} is now against {escape_controls(pull.base)}, not {run.plan.target}.",
        )
    if ci == "pending":
        return CI_PENDING, f"GitHub is still checking {name}: {pull.url}"
    if ci == "none":
        hint = f"To do without, run `treadle merge {run.id} --force --reason TEXT`."
        return CI_PENDING, f"No CI has reported on {name}. {hint}"
    if ci == "action_required":
        checks = abbreviate_list([str(check) for check in pull.ci.causes])
        return APPROVAL, f"The CI of {name} waits for a person: {checks}"
    if ci == "unreadable":
        why = " ".join(check.description for check in pull.ci.causes)
        return CI_UNREADABLE, f"The CI of {name} cannot be read: {why}"
    if pull.obstacle:
        return APPROVAL, f"{name} {pull.obstacle}: {pull.url}"
    # A merge queue takes no pull request that breaks a rule, and names the rule.
    if pull.merge_state == "BLOCKED" and not pull.has_merge_queue:
        return APPROVAL, f"{name} is blocked by branch protection, with no failed CI: {pull.url}"
    return None
