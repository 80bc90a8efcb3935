"""Alerts: what a claim, release or close reports to each agent that it concerns.

An alert points at a journal event.
"""

from __future__ import annotations

from treadle.agents.actors import OPERATOR, Actor
from treadle.board.model import Board, Task, task_id
from treadle.platform import system
from treadle.store import journal
from treadle.store.database import Database, placeholders
from treadle.util.text import DAY, TemplateLine, abbreviate_list

_MAX_ALERTS = 20
_WITH_EVENTS = "alerts a JOIN events e ON e.project = a.project AND e.seq = a.seq"
_URGENT = {
    "asked": '{by} asks you to hand over {task}: release(task="{task}", to="{by}"), or continue.',
    "lost": "{by} took {task} from you. Stop working on it.",
    "given": '{by} gave you {task}. Read it with task_show(task="{task}").',
    "freed": "{task}, which you asked for, is free to claim.",
    "gone": '{task}, which you asked for, was finished or passed on: see task_show(task="{task}").',
    "unreserved": "Your claim on {task} had lapsed, and {by} claimed its paths. Keep off them.",
    "changed": "{by} changed your task {task}.",
    "overwritten": "«{{}}», which you reserved for {task}, changed while a command of {by}'s ran.",
    "overwrote": (
        "«{{}}», which {holder} reserved for {task}, changed while your command ran. They are told "
        "too. If that was you, agree with them on what to keep, and leave it alone from now on."
    ),
}
"""The alerts that are shown after a tool call too. The rest wait for a prompt."""
_TEMPLATES = _URGENT | {
    "paths": "{by} claimed {task}, with paths that you work on.",
    "source": "{by} claimed {task}, which comes from the same backlog row as your task.",
    "linked": "{by} claimed {task}, which is linked to your task.",
    "passed": "{task}, which bears on your work, is now held by {holder}.",
    "released": "{task}, which bears on your work, was released by {by}, with any paths it held.",
    "unblocked": "{by} closed {task}, the last task that yours was waiting for.",
    "merged": (
        "{by} merged {task}, which changed paths that you work on. Bring your branch up to date."
    ),
    "judged": "{by} moved {task}, which you handed in, to «{{}}».",
}


class Alert:
    """A journal event about a task, and the reason that it concerns an agent."""

    def __init__(self, event: journal.Event, reason: str, task: int) -> None:
        self.event = event
        self.reason = reason
        self.task = task_id(task)

    @property
    def note(self) -> str | None:
        """The reason or note that the event's author gave."""
        return self.event.texts.get("why") or self.event.texts.get("note")

    def line(self) -> TemplateLine:
        """Return the alert as a line for a model."""
        event, changed = self.event, self.event.data.get("set", {})
        names = {"by": event.handle, "task": self.task, "holder": event.data.get("holder")}
        status = [changed["status"]] if self.reason == "judged" else []
        paths = [abbreviate_list(event.data["paths"])] if event.kind == "agent.overwrite" else []
        line = TemplateLine(_TEMPLATES[self.reason].format(**names), *status, *paths)
        if self.reason == "paths" and changed.get("touches"):
            verb = "reserves" if changed.get("exclusive") else "touches"
            line += TemplateLine(f" It {verb} «{{}}».", abbreviate_list(changed["touches"]))
        return line + TemplateLine(" They said: «{}»", self.note) if self.note else line


def handover_requesters(board: Board, task: Task) -> list[str]:
    """Return the ids of the actors that have asked for the task to be handed over."""
    return board.db.column(
        f"SELECT e.actor FROM {_WITH_EVENTS}"
        " WHERE a.project = ? AND a.task = ? AND a.reason = 'asked'",
        board.project,
        task.num,
    )


def has_requested_handover(board: Board, task: Task) -> bool:
    return board.actor.id in handover_requesters(board, task)


def watchers(board: Board, task: Task) -> list[str]:
    """Return the ids of the actors to alert when the task's claim ends."""
    sql = "SELECT actor FROM watchers WHERE project = ? AND task = ?"
    return board.db.column(sql, board.project, task.num)


def watch(db: Database, project: str, task: int, actor: str, because: int = 0) -> None:
    """Alert the actor when the claim on `task` ends, unless its claim on `because` ends first."""
    db.upsert("watchers", {"project": project, "task": task, "actor": actor, "because": because})


def post(board: Board, task: Task, seq: int, reasons: dict[str | None, str]) -> None:
    """Alert each of these actors for its reason, except the author and those alerted already."""
    for actor, reason in reasons.items():
        if actor not in (None, board.actor.id):
            board.db.run(
                "INSERT INTO alerts (actor, project, seq, task, reason) VALUES (?, ?, ?, ?, ?)"
                " ON CONFLICT DO NOTHING",
                *(actor, board.project, seq, task.num, reason),
            )


def _for_new_holder(board: Board, task: Task, by_pipeline: bool) -> dict[str | None, str]:
    db, key = board.db, (board.project, task.num)
    former, holder = (actor.id if actor else None for actor in (task.stored_holder, task.holder))
    reasons: dict[str | None, str] = {}
    if former:
        reasons = dict.fromkeys(watchers(board, task), "passed" if holder else "released")
        ended = "because = ?" if holder else "? IN (because, task)"
        db.run(f"DELETE FROM watchers WHERE project = ? AND {ended}", *key)
    reasons |= dict.fromkeys(
        handover_requesters(board, task), "freed" if board.is_ready(task) else "gone"
    )
    # Earlier alerts about the task are out of date, except former holders' "lost" alerts.
    db.run(
        "DELETE FROM alerts WHERE project = ? AND task = ? AND (reason != 'lost' OR actor = ?)",
        *key,
        holder or "",
    )
    if by_pipeline:  # a run has its task in its prompt
        holder = None
    return reasons | {former: "lost", holder: "given"}


def _for_new_status(board: Board, task: Task, old_status: str) -> dict[str | None, str]:
    workflow = board.workflow
    reasons: dict[str | None, str] = {}
    if task.status in workflow.successes and old_status not in workflow.successes:
        dependents = "SELECT task FROM dependencies WHERE project = ? AND blocker = ?"
        for other in board.held_tasks_among(dependents, board.project, task.num):
            if other.holder and not other.blockers:
                reasons[other.holder.id] = "unblocked"
    was_in_review = workflow.is_submitted(old_status) and old_status not in workflow.terminal
    if was_in_review and (board.is_closed(task) or not workflow.is_submitted(task.status)):
        events = journal.task_events(board.db, board.project, task.num)
        submitters = [e.actor for e in events if e.data["set"].get("status") == workflow.on_done]
        reasons |= {actor: "judged" for actor in submitters[-1:] if actor != OPERATOR}
    return reasons


def post_for_change(
    board: Board, task: Task, action: str, seq: int, *, forced: bool, by_pipeline: bool
) -> None:
    """Alert the agents that a change to a task concerns."""
    reasons: dict[str | None, str] = {}
    if task.stored.get("assignee") != (holder := task.holder.id if task.holder else None):
        reasons = _for_new_holder(board, task, by_pipeline)
    elif reason := {"ask": "asked", "unreserve": "unreserved"}.get(action, forced and "changed"):
        reasons[holder] = reason
    if (old_status := task.stored.get("status", task.status)) != task.status:
        urgent = {actor: reason for actor, reason in reasons.items() if reason in _URGENT}
        reasons |= _for_new_status(board, task, str(old_status)) | urgent
    post(board, task, seq, reasons)


def _select(
    db: Database,
    actor: Actor,
    project: str,
    clause: str,
    *parameters: object,
    limit: int = _MAX_ALERTS,
) -> list[Alert]:
    rows = db.query(
        f"SELECT e.*, a.reason, a.task AS about FROM {_WITH_EVENTS}"
        f" WHERE a.actor = ? AND a.project = ? AND {clause} ORDER BY a.seq DESC LIMIT ?",
        actor.id,
        project,
        *parameters,
        limit,
    )
    return [Alert(journal.Event(row), row["reason"], row["about"]) for row in rows]


def list_unnotified(db: Database, actor: Actor, project: str, *, urgent: bool) -> list[Alert]:
    """Return the alerts that no hook has shown yet, newest first: the urgent, or the rest."""
    clause = f"a.told = 0 AND a.reason {'' if urgent else 'NOT'} IN {placeholders(_URGENT)}"
    return _select(db, actor, project, clause, *_URGENT)


def list_pending(board: Board) -> list[Alert]:
    """Return open handover requests, and the last day's alerts that no hook has shown.

    Reading them changes nothing.
    """
    clause = "(a.reason = 'asked' OR (a.told = 0 AND e.at > ?))"
    return _select(board.db, board.actor, board.project, clause, system.now() - DAY)


def list_since(board: Board, start: int) -> list[Alert]:
    """Return the caller's alerts since `start`, shown or not, newest first."""
    return _select(board.db, board.actor, board.project, "e.at > ?", start, limit=2**31)


def mark_notified(db: Database, actor: Actor, alert: Alert) -> None:
    key: dict[str, object] = {"actor": actor.id, "project": alert.event.project}
    db.update("alerts", key | {"seq": alert.event.seq}, told=1)
