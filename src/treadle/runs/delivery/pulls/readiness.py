"""Decide whether a pull request is ready to merge, and when to retry a refused merge."""

from treadle.board.model import Board
from treadle.git.forge.ci_status import CiState
from treadle.git.forge.pull_request import PullRequestWithCi
from treadle.platform import system
from treadle.runs import model
from treadle.runs.delivery.pulls import head_sync
from treadle.runs.gates import required
from treadle.runs.model import Run
from treadle.store import journal
from treadle.store.journal import Event
from treadle.util.backoff import Backoff
from treadle.util.text import HOUR, MINUTE, abbreviate_list, escape_controls

_MERGE_REQUEST_KINDS = (head_sync.PUSH_KIND, model.RECHECK_KIND, model.APPROVE_KIND)
APPROVAL, RETARGETED = "approval", "pr_retargeted"
CI_PENDING, CI_UNREADABLE = "ci_pending", "ci_unreadable"
WAIT_REASONS = (APPROVAL, RETARGETED, CI_PENDING, CI_UNREADABLE)
MERGE_REFUSED = "merge_refused"
_REFUSAL_KIND = "run.refusal"
_BACKOFF = Backoff(MINUTE, HOUR)


def events_since_request(board: Board, run: Run, kind: str) -> list[Event]:
    """Return the events of a kind since the last push, `treadle merge` or `run recheck`."""
    events: list[Event] = []
    for event in model.list_events(board, run):
        if event.kind in _MERGE_REQUEST_KINDS:
            events.clear()
        elif event.kind == kind:
            events.append(event)
    return events


def ci_state(board: Board, run: Run, pull: PullRequestWithCi) -> CiState:
    """Return the CI state of the run's head. An override waives only the absence of CI."""
    push, state = head_sync.find_head_push(board, run), pull.ci.state
    if push is None or pull.head != run.head:
        return "pending"
    # Just after a push, the checks may not have reported yet, or only the quickest have.
    is_early = system.now() - push.at < min(run.plan.ci_grace, run.plan.check_settings.deadline)
    if is_early and state != "red":
        return "pending"
    if state == "none" and required.NO_CI in required.waived_gates(board, run, run.head):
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


def _digest(pull: PullRequestWithCi) -> str:
    return journal.digest(_REFUSAL_KIND, repr(pull))[:16]


def record_refusal(board: Board, run: Run, pull: PullRequestWithCi) -> None:
    """Record that GitHub refused the merge. Call it inside a transaction."""
    model.record_event(board, run, _REFUSAL_KIND, {"commit": pull.head, "seen": _digest(pull)})


def is_retry_due(board: Board, run: Run, pull: PullRequestWithCi) -> bool:
    """Return whether to retry a refused merge: on a change, or after a backoff.

    The backoff covers causes that a pull request does not show, such as a setting.
    """
    refusals = events_since_request(board, run, _REFUSAL_KIND)
    if not refusals or refusals[-1].data["seen"] != _digest(pull):
        return True
    return system.now() - refusals[-1].at >= _BACKOFF.delay(len(refusals) - 1)
