"""Runs that wait with their work, and without a worker: for an answer, or for the operator's edits.

Call these inside a transaction.
"""

from treadle.agents import actors
from treadle.board.model import Board
from treadle.runs import lifecycle, model, task_claim, updates
from treadle.runs.model import PAUSE_KIND, PREPARE, QUESTION, RESUME_KIND, WAITING, Run
from treadle.util.text import abbreviate_list, shorten


def pause(board: Board, run: Run, reason: str, detail: str, **facts: object) -> None:
    """Make the run wait. It keeps its task and its checkout."""
    run.state, run.step, run.reason, run.detail = WAITING, None, reason, detail
    run.in_line_since = None
    model.record_event(board, run, PAUSE_KIND, {"reason": reason, **facts}, {"detail": detail})
    task_claim.sync_status(board, run)
    lifecycle.release_from_worker(board, run)


def resume(board: Board, run: Run, step: str) -> None:
    """Queue a waiting run. That spends no round."""
    model.record_event(board, run, RESUME_KIND, {"reason": run.reason, "step": step})
    lifecycle.enqueue(board, run, step)


def _describe_open_requests(board: Board, run: Run) -> str | None:
    requests = [each for each in updates.list_requests(board, run) if each.state == "open"]
    if requests and run.approved == run.head:  # the operator has had it merged all the same
        approval = model.latest_event(board, run, model.APPROVE_KIND)
        requests = [each for each in requests if not approval or each.event.seq > approval.seq]
    if not requests:
        return None
    first, ids = requests[0], abbreviate_list([request.id for request in requests])
    if "question" not in first.event.texts:
        return f"It waits for {ids}. Decide with `treadle approve {first.id}` or `treadle deny`."
    question = shorten(first.event.texts["question"], 300)
    return f"It waits for {ids}: {question}\nAnswer with `treadle answer {first.id} TEXT`."


def has_open_request(board: Board, run: Run) -> bool:
    return _describe_open_requests(board, run) is not None


def _is_worked_by_session(board: Board, run: Run) -> bool:
    """Return whether the run's worker is a `treadle work`, whose budget and limits apply."""
    sql = "SELECT 1 FROM shifts WHERE project = ? AND stop_seq IS NULL AND process = ?"
    return bool(board.db.one(sql, board.project, actors.get(board.db, run.actor or "").process))


def pause_for_answer(board: Board, run: Run, **facts: object) -> bool:
    """Make the run wait if it has an open question or request, and return whether it waits."""
    if detail := run.plan.lane and _describe_open_requests(board, run):
        pause(board, run, QUESTION, detail, by_work=_is_worked_by_session(board, run), **facts)
    return bool(detail)


def resume_answered(board: Board) -> list[Run]:
    """Queue the runs that have no open question left, and return them."""
    resumed = []
    for run in model.list_open(board, "state = ? AND reason = ?", WAITING, QUESTION):
        if detail := _describe_open_requests(board, run):
            lifecycle.record_wait(board, run, QUESTION, detail)
        else:
            resume(board, run, PREPARE)
            resumed.append(run)
    return resumed


def was_started_alone(board: Board, run: Run) -> bool:
    """Return whether the run had a worker of its own when it paused, as from `run start`."""
    event = model.latest_event(board, run, PAUSE_KIND)
    return event is not None and not event.data.get("by_work")
