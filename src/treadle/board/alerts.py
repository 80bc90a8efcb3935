"""Telling an agent what others did to its tasks. An alert points at a journal event."""

from __future__ import annotations

from treadle import system
from treadle.agents.actors import Actor
from treadle.board.model import Board, Task, task_id
from treadle.store import journal
from treadle.store.database import Database
from treadle.text import DAY, Line

_MOST = 20
_WITH_EVENTS = "alerts a JOIN events e ON e.project = a.project AND e.seq = a.seq"
_SENTENCES = {
    "asked": '{0} asks you to hand over {1}: release(task="{1}", to="{0}"), or carry on.',
    "lost": "{0} took {1} from you. Stop working on it.",
    "given": '{0} gave you {1}. Read it with task_show(task="{1}").',
    "freed": "{1}, which you asked for, is free to claim.",
    "gone": '{1}, which you asked for, was finished or passed on: see task_show(task="{1}").',
    "unreserved": "Your claim on {1} had lapsed, and {0} claimed its paths. Keep off them.",
    "changed": "{0} changed your task {1}.",
}


class Alert:
    def __init__(self, event: journal.Event, reason: str) -> None:
        self.event = event
        self.reason = reason
        self.task = task_id(event.task or 0)

    def line(self) -> Line:
        line = Line(_SENTENCES[self.reason].format(self.event.handle, self.task))
        words = self.event.texts.get("why") or self.event.texts.get("note")
        return line + Line(" They said: «{}»", words) if words else line


def _askers(board: Board, task: Task) -> list[str]:
    return board.db.column(
        f"SELECT e.actor FROM {_WITH_EVENTS}"
        " WHERE a.project = ? AND a.task = ? AND a.reason = 'asked'",
        board.project,
        task.num,
    )


def has_asked(board: Board, task: Task) -> bool:
    return board.actor.id in _askers(board, task)


def raise_for(board: Board, task: Task, action: str, seq: int, *, forced: bool) -> None:
    """Alert those whom a change concerns, other than its author."""
    former, holder = (actor.id if actor else None for actor in (task.stored_holder, task.holder))
    concerned: dict[str | None, str] = {}
    if former != holder:
        concerned = dict.fromkeys(_askers(board, task), "freed" if board.is_ready(task) else "gone")
        concerned |= {former: "lost", holder: "given"}
        # What was said of the task is out of date, except that others have still lost it.
        board.db.run(
            "DELETE FROM alerts WHERE project = ? AND task = ? AND (reason != 'lost' OR actor = ?)",
            board.project,
            task.num,
            holder or "",
        )
    elif reason := {"ask": "asked", "unreserve": "unreserved"}.get(action, forced and "changed"):
        concerned[holder] = reason
    for actor, reason in concerned.items():
        if actor not in (None, board.actor.id):
            row = {"project": board.project, "seq": seq, "task": task.num, "reason": reason}
            board.db.insert("alerts", actor=actor, **row)


def _select(
    db: Database, actor: Actor, project: str, clause: str, *parameters: object
) -> list[Alert]:
    rows = db.query(
        f"SELECT e.*, a.reason FROM {_WITH_EVENTS}"
        f" WHERE a.actor = ? AND a.project = ? AND {clause} ORDER BY a.seq DESC LIMIT {_MOST}",
        actor.id,
        project,
        *parameters,
    )
    return [Alert(journal.Event(row), row["reason"]) for row in rows]


def untold(db: Database, actor: Actor, project: str) -> list[Alert]:
    """What no hook has told the actor yet, newest first."""
    return _select(db, actor, project, "a.told = 0")


def waiting(board: Board) -> list[Alert]:
    """Open requests, and the last day's news that no hook has told. Looking changes nothing."""
    clause = "(a.reason = 'asked' OR (a.told = 0 AND e.at > ?))"
    return _select(board.db, board.actor, board.project, clause, system.now() - DAY)


def mark_told(db: Database, actor: Actor, alert: Alert) -> None:
    key: dict[str, object] = {"actor": actor.id, "project": alert.event.project}
    db.update("alerts", key | {"seq": alert.event.seq}, told=1)
