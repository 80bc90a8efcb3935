"""Count failed attempts at a task, and limit how often an agent may retry."""

from treadle.agents.actors import OPERATOR
from treadle.board.model import Board
from treadle.errors import Refused
from treadle.runs import model
from treadle.runs.gates import verdicts
from treadle.runs.gates.required import REVIEW_PREFIX
from treadle.runs.gates.verdicts import BLOCK, REVISE
from treadle.runs.model import FAILED, GATES, PREPARE, Run
from treadle.store import journal
from treadle.util.text import plural

LAUNCH = "run.launch"
QUOTA, OUTAGE, BUDGET, BROKEN = "quota", "outage", "budget", "broken"
"""A launch's `excuse`: why the lane could not work. It then counts as no failed attempt."""
_MAX_OUTAGES = 3
"""After this many lasting outages, the task's own requests may be the cause."""
_EDIT_KINDS = ("task.edit", "task.note", "task.revise")
_RESET_KINDS = (*_EDIT_KINDS, "task.move")


def _has_many_outages(board: Board, run: Run) -> bool:
    """Return whether the task had reached `_MAX_OUTAGES` by the end of this run.

    Each outage that ended an epoch of a run counts once.
    """
    since = last_reset_at(board, run.task)
    excuses = {
        (earlier.num, event.data["epoch"]): event.data["excuse"]
        for earlier in model.list_for_task(board, run.task)
        for event in model.list_events(board, earlier)
        if earlier.num <= run.num and event.kind == LAUNCH and event.at >= since
    }
    return [*excuses.values()].count(OUTAGE) >= _MAX_OUTAGES


def resumable_step(board: Board, run: Run) -> str | None:
    """Return the step from which a run that failed with an excuse can resume."""
    launch = model.latest_event(board, run, LAUNCH) if run.state == FAILED else None
    # Ending the run raised the epoch by one. An older launch is from before it was requeued.
    if launch and launch.data["excuse"] and launch.data["epoch"] == run.epoch - 1:
        if launch.data["excuse"] == OUTAGE and _has_many_outages(board, run):
            return None
        return GATES if launch.data["role"] == "review" else PREPARE
    return None


def _last_operator_event_at(board: Board, task: int, kinds: tuple[str, ...]) -> int:
    events = journal.task_events(board.db, board.project, task)
    return max((e.at for e in events if e.actor == OPERATOR and e.kind in kinds), default=0)


def last_reset_at(board: Board, task: int) -> int:
    """Return when the operator last edited, moved or noted the task.

    That resets the count of attempts.
    """
    return _last_operator_event_at(board, task, _RESET_KINDS)


def is_task_edited(board: Board, run: Run) -> bool:
    """Return whether the operator has edited or noted the task since the run was staged."""
    return _last_operator_event_at(board, run.task, _EDIT_KINDS) > run.created_at


def list_failed(board: Board, task: int) -> list[Run]:
    """Return the task's runs that failed without an excuse since its last reset."""
    since = last_reset_at(board, task)
    runs = (run for run in model.list_for_task(board, task) if run.state == FAILED)
    return [run for run in runs if (run.ended_at or 0) >= since and not resumable_step(board, run)]


def require_below_limit(board: Board, used: int, limit: int, noun: str) -> None:
    """Refuse an agent that has used up its attempts. The operator has no limit."""
    if board.actor.kind != OPERATOR and used >= limit:
        raise Refused(
            "attempts_used",
            f"This task has had {plural(used, noun)}, and only the operator may add more.",
            "Tell the user what it failed for.",
        )


def _find_rejection(board: Board, tree: str) -> str | None:
    latest = {e.data["gate"]: e.data["outcome"] for e in verdicts.list_for_subject(board, tree)}
    for gate, outcome in latest.items():
        if gate.startswith(REVIEW_PREFIX) and outcome in (REVISE, BLOCK):
            return f"The gate {gate} has given the verdict {outcome} on these same files."
    return None


def require_not_rejected(board: Board, tree: str) -> None:
    """Refuse an agent's request to review a tree that a reviewer has rejected.

    Otherwise it could ask again and again until one review passes.
    """
    if board.actor.kind != OPERATOR and (rejection := _find_rejection(board, tree)):
        hint = "Commit a change that answers its findings, or ask the user."
        raise Refused("gate_owed", rejection, hint)


def find_deferred_rejection(board: Board, run: Run, tree: str) -> str | None:
    """Apply the rule of `require_not_rejected` on the worker, returning its message.

    This is for an agent that asked for a recheck where the branch could not be read.
    """
    recheck = model.latest_event(board, run, model.RECHECK_KIND)
    is_deferred = recheck and recheck.actor != OPERATOR and recheck.data.get("unseen") == run.round
    return _find_rejection(board, tree) if is_deferred else None
