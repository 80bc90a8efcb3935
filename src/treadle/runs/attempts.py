"""What counts as a failed attempt at a task, and how often an agent may try again."""

from treadle.agents.actors import OPERATOR
from treadle.board.model import Board
from treadle.errors import Refused
from treadle.runs import model, verdicts
from treadle.runs.model import FAILED, GATES, PREPARE, Run
from treadle.runs.obligations import REVIEW
from treadle.runs.verdicts import BLOCK, REVISE
from treadle.store import journal
from treadle.text import plural

LAUNCH, RECHECK = "run.launch", "run.recheck"
QUOTA, OUTAGE, BUDGET, BROKEN = "quota", "outage", "budget", "broken"
"""The excuses that a launch may have: its lane could not work, whatever the task."""
_MOST_OUTAGES = 3
"""After so many lasting ones, the task's own requests may be what the provider fails on."""
_REWORDINGS = ("task.edit", "task.note")
_FRESH_STARTS = (*_REWORDINGS, "task.move")


def _has_many_outages(board: Board, run: Run) -> bool:
    """Whether its task had that many by the run's end. Each ended one life of a run."""
    since = fresh_start(board, run.task)
    lives = {
        (earlier.num, event.data["epoch"]): event.data["excuse"]
        for earlier in model.of_task(board, run.task)
        for event in model.events(board, earlier)
        if earlier.num <= run.num and event.kind == LAUNCH and event.at >= since
    }
    return [*lives.values()].count(OUTAGE) >= _MOST_OUTAGES


def cut_short_at(board: Board, run: Run) -> str | None:
    """For a run that failed with an excuse, the step from which it could go on."""
    launch = model.latest(board, run, LAUNCH) if run.state == FAILED else None
    # Its end raised the epoch. A launch from before that is of an earlier life of the run.
    if launch and launch.data["excuse"] and launch.data["epoch"] == run.epoch - 1:
        if launch.data["excuse"] == OUTAGE and _has_many_outages(board, run):
            return None
        return GATES if launch.data["role"] == "review" else PREPARE
    return None


def _last_by_operator(board: Board, task: int, kinds: tuple[str, ...]) -> int:
    events = journal.about(board.db, board.project, task)
    return max((e.at for e in events if e.actor == OPERATOR and e.kind in kinds), default=0)


def fresh_start(board: Board, task: int) -> int:
    """When the operator last edited, moved or noted the task."""
    return _last_by_operator(board, task, _FRESH_STARTS)


def is_reworded(board: Board, run: Run) -> bool:
    """Whether the operator has edited or noted its task since it was staged."""
    return _last_by_operator(board, run.task, _REWORDINGS) > run.created_at


def failed(board: Board, task: int) -> list[Run]:
    """Those since its fresh start."""
    since = fresh_start(board, task)
    runs = (run for run in model.of_task(board, task) if run.state == FAILED)
    return [run for run in runs if (run.ended_at or 0) >= since and not cut_short_at(board, run)]


def require_left(board: Board, used: int, most: int, noun: str) -> None:
    if board.actor.kind != OPERATOR and used >= most:
        raise Refused(
            "attempts_used",
            f"This task has had {plural(used, noun)}, and only the operator may add more.",
            "Tell the user what it failed for.",
        )


def _rejection(board: Board, tree: str) -> str | None:
    latest = {e.data["gate"]: e.data["outcome"] for e in verdicts.about(board, tree)}
    for gate, outcome in latest.items():
        if gate.startswith(REVIEW) and outcome in (REVISE, BLOCK):
            return f"The gate {gate} has said {outcome} to these very files."
    return None


def require_unjudged(board: Board, tree: str) -> None:
    """An agent cannot ask for reviews of the same files until one says pass."""
    if board.actor.kind != OPERATOR and (rejection := _rejection(board, tree)):
        hint = "Commit a change that answers its findings, or ask the user."
        raise Refused("gate_owed", rejection, hint)


def unseen_rejection(board: Board, run: Run, tree: str) -> str | None:
    """The same rule, for an agent that asked for a recheck where the branch could not be seen."""
    asked = model.latest(board, run, RECHECK)
    is_unseen = asked and asked.actor != OPERATOR and asked.data.get("unseen") == run.round
    return _rejection(board, tree) if is_unseen else None
