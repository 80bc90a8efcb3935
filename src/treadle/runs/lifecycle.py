"""A run's passage from the queue to its receipt. Call these inside a transaction."""

from treadle import system
from treadle.agents import runs as leases
from treadle.agents.actors import OPERATOR
from treadle.board import ownership
from treadle.board.model import Board, Task, task_id
from treadle.errors import Refused
from treadle.runs import custody, model, spending, verdicts
from treadle.runs.model import CANCELLED, MERGE, PASSED, PREPARE, QUEUED, RUNNING, Run

RECEIPT, REPORT, SENT_BACK = "run.receipt", "run.report", "run.round"
ENQUEUE, DEQUEUE = "run.enqueue", "run.dequeue"
_IN_A_RECEIPT = ("task", "digest", "state", "reason", "base", "head", "merged", "pr", "round")


def _in_the_way(board: Board, other: Run) -> Refused:
    is_idle = other.step and not model.has_worker(board, other)
    look = (
        f"Carry it on with `treadle work --run {other.id}`"
        if is_idle
        else f"See `treadle run show {other.id}`"
    )
    return Refused(
        "run_open",
        f"{task_id(other.task)} already has the run {other.id}, which is {other.state}.",
        f"{look}, or end it with `treadle run cancel {other.id}`.",
        f'See run_show(run="{other.id}").',
        run=other.id,
    )


def require_free(board: Board, num: int, branch: str | None) -> Run | None:
    """Refuse unless the caller may give the task to a new run. Returns the idle one to replace."""
    task = board.get(num)
    ownership.require_open(board, task)
    for other in model.unfinished(board, "task = ?", num):
        if other.branch != branch or other.state != PASSED or model.has_worker(board, other):
            raise _in_the_way(board, other)
        require_owner(board, other)
        require_stoppable(board, other)
        _require_out_of_merge_queue(board, other)
        return other
    ownership.require_consent(board, task, None)
    ownership.require_unblocked(task, None)
    return None


def require_owner(board: Board, run: Run) -> None:
    if board.actor.id not in (OPERATOR, run.owner):
        message = f"Another started {run.id}, and only it or the operator can do this."
        raise Refused("not_yours", message, "Ask the user.")


def require_stoppable(board: Board, run: Run) -> None:
    if run.intent:
        waits = not model.has_worker(board, run)
        raise Refused(
            "merging",
            f"{run.id} is being merged, and the target may already have moved.",
            f"Let `treadle work --run {run.id}` find out." if waits else "Look again in a moment.",
        )


def is_in_merge_queue(board: Board, run: Run) -> bool:
    """Whether its pull request was in GitHub's merge queue when Treadle last looked."""
    events = model.events(board, run) if run.pr else []
    return [e.kind for e in events if e.kind in (ENQUEUE, DEQUEUE)][-1:] == [ENQUEUE]


def _require_out_of_merge_queue(board: Board, run: Run) -> None:
    """Refuse to end a run in passing while GitHub would still merge its work."""
    if is_in_merge_queue(board, run):
        raise Refused(
            "merging",
            f"{run.id} has #{run.pr} in GitHub's merge queue, which may have merged it by now.",
            f"See `treadle run show {run.id}`, or withdraw it with `treadle run cancel {run.id}`.",
        )


def queue(board: Board, run: Run, step: str) -> None:
    """Leave the run to a worker. One that is new, or had ended, claims its task."""
    if not run.is_open() and (earlier := require_free(board, run.task, run.branch)):
        end(board, earlier, CANCELLED, "superseded", f"{run.id} carries its work on.")
    run.actor = run.actor or leases.enrol(board.db, board.project, run.num).id
    run.fired_at = run.fired_at or system.now()
    run.state, run.step = PASSED if step == MERGE else QUEUED, step
    run.reason = run.detail = run.ended_at = None
    set_down(board, run)
    custody.take(board, run)


def set_down(board: Board, run: Run) -> None:
    """No worker has the run any longer, and one that thinks so can write nothing."""
    run.epoch += 1
    run.workflow, run.has_turn = None, 0
    if run.actor:
        leases.detach(board.db, run.actor, ended=run.ended_at is not None)
    model.save(board, run)


def wait(board: Board, run: Run, reason: str | None, detail: str) -> None:
    """Say why a run goes no further for now."""
    if (run.reason, run.detail) != (reason, detail):
        run.reason, run.detail = reason, detail
        model.record(board, run, "run.wait", {"reason": reason}, {"detail": detail})
        model.save(board, run)


def pass_gates(board: Board, run: Run) -> None:
    run.state = PASSED
    model.record(board, run, "run.pass", {"commit": run.head})
    custody.follow(board, run)


def send_back(board: Board, run: Run, reason: str, findings: list[str]) -> None:
    """Ask the agent for a further round."""
    run.round += 1
    model.record(
        board, run, SENT_BACK, {"reason": reason, "round": run.round}, verdicts.numbered(findings)
    )
    run.state, run.step = RUNNING, PREPARE
    run.has_turn, run.intent, run.in_line_since = 0, None, None
    custody.follow(board, run)


def end(
    board: Board,
    run: Run,
    state: str,
    reason: str | None,
    detail: str,
    paths: list[str] | None = None,
) -> None:
    """End the run with a receipt, and close or free its task. `paths` are those it merged."""
    if is_in_merge_queue(board, run):
        detail += f"\n#{run.pr} is still queued, and will be merged unless you remove it on GitHub."
    run.state, run.reason, run.detail, run.step = state, reason, detail, None
    run.ended_at = now = system.now()
    used = spending.Usage(spending.launches(board, [run.num]))
    receipt = {
        **{name: getattr(run, name) for name in _IN_A_RECEIPT},
        "seconds": (now - (run.fired_at or now)) // 1000,
        "input_tokens": used.input_tokens,
        "output_tokens": used.output_tokens,
        "cost_usd": used.usd,
    }
    model.record(board, run, RECEIPT, receipt, {"detail": detail})
    custody.give_up(board, run, report(board, run) or "", paths or [])
    set_down(board, run)


def cancel_for_lost_claim(board: Board, task: Task) -> None:
    """Cancel the runs of a task that this transaction has closed or given to another."""
    for run in model.unfinished(board, "task = ?", task.num):
        require_stoppable(board, run)
        _require_out_of_merge_queue(board, run)
        detail = f"{board.actor.handle} took {task.id} from it."
        end(board, run, CANCELLED, "claim_lost", detail)


def report(board: Board, run: Run) -> str | None:
    """The agent's last words."""
    event = model.latest(board, run, REPORT)
    return event.texts.get("report") if event else None
