"""What has been said to a run since it was staged: notes, comments, answers and mail.

Every prompt has all of it. What the agent has not had by the end of its turn earns a further round.
"""

from collections.abc import Iterator
from typing import NamedTuple, cast

from treadle.agents.actors import OPERATOR
from treadle.approvals import operator_requests, questions
from treadle.approvals.operator_requests import OperatorRequest
from treadle.board import alerts, hand_ins
from treadle.board.alerts import NOTED, REVISED
from treadle.board.model import Board
from treadle.mail import messages
from treadle.runs import model
from treadle.runs.model import Run
from treadle.store import journal
from treadle.util.text import OperatorText

PROMPT = "run.prompt"


class Update(NamedTuple):
    """One thing that was said. With a `reason`, the agent must have it before the run passes.

    After one that is `NOTED`, the work may be right as it is. One that is `REVISED` needs a change.
    """

    seq: int
    label: str
    text: str
    reason: str | None


def list_requests(board: Board, run: Run) -> list[OperatorRequest]:
    """Return the run's own questions and effect requests, and the questions that block its task."""
    own = operator_requests.select(board, "p.actor = ?", run.actor)
    about_task = questions.for_task(board, board.get(run.task))
    others = [q for q in about_task if run.task in q.event.data["blocks"] or q.state != "open"]
    return [*{request.id: request for request in own + others}.values()]


def _notes(board: Board, run: Run) -> Iterator[Update]:
    sql = "SELECT seq FROM alerts WHERE actor = ? AND project = ? AND told = 1"
    shown = set(board.db.column(sql, run.actor, board.project))
    clause = "task = ? AND kind IN ('task.note', 'task.revise') AND actor != ? ORDER BY seq"
    for event in journal.select(board.db, board.project, clause, run.task, run.actor):
        rev = run.plan.rev  # 0 in the plan of an earlier release
        is_new = event.data["rev"] > rev if rev else event.at >= run.created_at
        if is_new and (note := event.texts.get("note")):
            is_comment = event.kind == f"task.{hand_ins.REVISE}"
            reason = REVISED if is_comment else NOTED if event.actor == OPERATOR else None
            was_shown = event.seq in shown and alerts.is_shown_whole(note)
            label = f"{'A change to make' if is_comment else 'A note'}, from {event.handle}"
            text = OperatorText(note) if event.actor == OPERATOR else note
            yield Update(event.seq, label, text, None if was_shown else reason)


def _answers_and_mail(board: Board, run: Run) -> Iterator[Update]:
    db, deliveries = board.db, "SELECT message FROM deliveries WHERE project = ? AND actor = ?"
    read = set(db.column(f"{deliveries} AND is_read = 1", board.project, run.actor))
    by_reply = {request.reply: request for request in list_requests(board, run) if request.reply}
    clause = f"m.id IN ({deliveries}) AND m.sender = ? AND m.to_actor IS NOT NULL"
    mail = messages.select(db, clause, board.project, run.actor, OPERATOR)
    for message in {m.id: m for m in mail + messages.by_ids(db, [*by_reply])}.values():
        if message.event.at >= run.created_at and message.project == board.project:
            label, text = "Mail from operator", cast(str, OperatorText(message.body))
            if request := by_reply.get(message.id):
                label, text = (
                    f"{request.id} is {request.state}",
                    operator_requests.describe(board, request),
                )
            yield Update(message.event.seq, label, text, None if message.id in read else NOTED)


def list_all(board: Board, run: Run) -> list[Update]:
    """Return the updates, newest first."""
    return sorted([*_notes(board, run), *_answers_and_mail(board, run)], reverse=True)


def take_for_prompt(board: Board, run: Run, tree: str) -> list[Update]:
    """Return the updates, and record that the agent gets them. Call it inside a transaction.

    A new comment asks for a change, so the round's is then measured from `tree`, the present one.
    """
    if updates := list_all(board, run):
        has_comment = any(update.reason == REVISED for update in _unread(board, run, updates))
        run.baseline = tree if has_comment else run.baseline
        model.record_event(board, run, PROMPT, {"round": run.round, "has_comment": has_comment})
        key: dict[str, object] = {"actor": run.actor, "project": board.project}
        for reason in (NOTED, REVISED):
            board.db.update("alerts", key | {"reason": reason}, told=1)
    return updates


def is_decision(event: journal.Event) -> bool:
    """Return whether the operator had the work judged as it is, whatever had been said before."""
    is_to_gates = event.kind == model.RESUME_KIND and event.data["step"] == model.GATES
    return event.actor == OPERATOR and (
        is_to_gates or event.kind in (model.APPROVE_KIND, model.RECHECK_KIND)
    )


def _unread(board: Board, run: Run, updates: list[Update]) -> list[Update]:
    due = [update for update in updates if update.reason]
    events = model.list_events(board, run) if due else []
    since = max((e.seq for e in events if e.kind == PROMPT or is_decision(e)), default=0)
    return [update for update in due if update.seq > since]


def list_unread(board: Board, run: Run) -> list[Update]:
    """Return the updates that the run's agent must still be given."""
    return _unread(board, run, list_all(board, run)) if run.plan.lane else []
