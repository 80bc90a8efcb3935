"""Alerts: what a claim, release or close reports to each agent that it concerns.

An alert points at a journal event.
"""

from __future__ import annotations

from treadle.agents.actors import OPERATOR, RUN, Actor
from treadle.board.model import Board, Task, task_id
from treadle.platform import system
from treadle.store import journal
from treadle.store.database import Database, placeholders
from treadle.util.text import DAY, OperatorText, TemplateLine, abbreviate_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row

_MAX_ALERTS = 20
_WITH_EVENTS = "alerts a JOIN events e ON e.project = a.project AND e.seq = a.seq"
REVISED, NOTED = "revised", "noted"
"""The reasons of the alerts whose note is their whole point."""
TOLD_BY_WAKE = 2
"""The column `told` of an alert that woke its session, which is undone if the wake fails."""
MAX_NOTE_BYTES_AFTER_TOOL, MAX_NOTE_BYTES_AT_PROMPT = 340, 3_000

_URGENT = {
    REVISED: "{by} sent {task} back. {next_step}",
    NOTED: "{by} left a note on your task {task}.{next_step}",
    "wanted": (
        "{by} asks to edit «{{}}», which you reserved for {task}. If you can spare that, claim "
        "{task} again with fewer touches; else say when, by mail."
    ),
    "spared": "{by} changed the paths of {task}, so try your edit again.",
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


def _shown_bytes(note: str) -> int:
    """Return a note's size in a hook's text, where an angle bracket takes three bytes."""
    return len(note.encode()) + 2 * (note.count("<") + note.count(">"))


class Alert:
    """A journal event about a task, and the reason that it concerns an agent."""

    def __init__(self, row: Row, recipient: Actor) -> None:
        self.event = journal.Event(row)
        self.reason: str = row["reason"]
        self.task = task_id(row["about"])
        self._is_held, self._is_for_run = row["holder"] == recipient.id, recipient.kind == RUN

    @property
    def note(self) -> str | None:
        """The reason or note that the event's author gave."""
        return self.event.texts.get("why") or self.event.texts.get("note")

    def _next_step(self) -> str:
        """Return what to do about a note, or a task that was sent back."""
        if self.reason == NOTED:
            return "" if self._is_held else " If you change its code, release it as done again."
        if self._is_for_run:
            return "Make this change too."
        if self._is_held:
            return "It is yours again: fix it, and release it as done."
        return "Claim it again to fix it."

    def line(self, max_note_bytes: int = MAX_NOTE_BYTES_AFTER_TOOL) -> TemplateLine:
        """Return the alert as a line for a model."""
        event, changed = self.event, self.event.data.get("set", {})
        names = {"by": event.handle, "task": self.task, "holder": event.data.get("holder")}
        names["next_step"] = self._next_step() if self.reason in (REVISED, NOTED) else ""
        status = [changed["status"]] if self.reason == "judged" else []
        paths = [abbreviate_list(event.data["paths"])] if "paths" in event.data else []
        line = TemplateLine(_TEMPLATES[self.reason].format(**names), *status, *paths)
        if self.reason == "paths" and changed.get("touches"):
            verb = "reserves" if changed.get("exclusive") else "touches"
            line += TemplateLine(f" It {verb} «{{}}».", abbreviate_list(changed["touches"]))
        if not self.note or self.reason not in (REVISED, NOTED):
            return line + TemplateLine(" They said: «{}»", self.note) if self.note else line
        if _shown_bytes(self.note) > max_note_bytes:
            line += TemplateLine(f' Read all of it with task_show(task="{self.task}").')
        if event.actor == OPERATOR:
            template, note = " The user's own words, to act on: {}", OperatorText(self.note)
            return line + TemplateLine(template, note, max_value_bytes=max_note_bytes)
        return line + TemplateLine(" The reason: «{}»", self.note, max_value_bytes=max_note_bytes)


def is_shown_whole(note: str) -> bool:
    """Return whether every hook has room for all of a note."""
    return _shown_bytes(note) <= MAX_NOTE_BYTES_AFTER_TOOL


def requesters(board: Board, task: Task, *reasons: str) -> list[str]:
    """Return the ids of the actors that have `asked` for the task, or `wanted` its paths."""
    return board.db.column(
        f"SELECT e.actor FROM {_WITH_EVENTS}"
        f" WHERE a.project = ? AND a.task = ? AND a.reason IN {placeholders(reasons)}",
        *(board.project, task.num, *reasons),
    )


def has_wanted(board: Board, task: Task, paths: list[str]) -> bool:
    """Return whether the caller has already asked the task's holder for these paths."""
    assert task.holder is not None
    clause = "a.task = ? AND a.reason = 'wanted' AND e.actor = ?"
    asked = _select(board.db, task.holder, board.project, clause, task.num, board.actor.id)
    return any({*paths} <= {*alert.event.data["paths"]} for alert in asked)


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
        requesters(board, task, "asked"), "freed" if board.is_ready(task) else "gone"
    )
    # Earlier alerts about the task are out of date, except former holders' "lost" alerts, and
    # notes that their recipient has yet to see and may still act on.
    db.run(
        "DELETE FROM alerts WHERE project = ? AND task = ? AND (reason != 'lost' OR actor = ?)"
        " AND NOT (reason IN (?, ?) AND told = 0 AND ? IN ('', actor))",
        *(*key, holder or "", REVISED, NOTED),
        holder or ("closed" if board.is_closed(task) else ""),
    )
    if by_pipeline:  # a run has its task in its prompt
        holder = None
    if board.workflow.is_submitted(task.status) and task.holder and task.holder.kind == RUN:
        former = None  # its author's claim ends because the work is accepted
    return reasons | {former: "lost", holder: "given"}


def _for_new_status(board: Board, task: Task, old_status: str) -> dict[str | None, str]:
    workflow = board.workflow
    reasons: dict[str | None, str] = {}
    if task.status in workflow.successes and old_status not in workflow.successes:
        dependents = "SELECT task FROM dependencies WHERE project = ? AND blocker = ?"
        for other in board.held_tasks_among(dependents, board.project, task.num):
            if other.holder and not other.blockers:
                reasons[other.holder.id] = "unblocked"
    if workflow.is_review(old_status) and not workflow.is_review(task.status):
        author = _author(board, task)
        is_returned = task.holder is not None and task.holder.id == author
        reasons[author] = REVISED if is_returned else "judged"
    return reasons


def _author(board: Board, task: Task) -> str | None:
    """Return the agent that last handed the task in, if any."""
    from treadle.board import hand_ins  # every hook loads this module

    hand_in = hand_ins.latest(board, task.num)
    return hand_in.author if hand_in and hand_in.author != OPERATOR else None


def _for_note(board: Board, task: Task, action: str) -> dict[str | None, str]:
    """Return who hears of a note: of any that sends the task back, and of the operator's."""
    holder = task.holder.id if task.holder else None
    if action == "revise":
        return {holder or _author(board, task): REVISED}
    if action != "note" or board.actor.id != OPERATOR or board.is_closed(task):
        return {}
    if holder is None:
        from treadle.board import hand_ins

        if hand_ins.is_in_review(board, task, hand_ins.latest(board, task.num)):
            holder = _author(board, task)
    return {holder: NOTED}


def post_for_change(
    board: Board,
    task: Task,
    action: str,
    seq: int,
    *,
    forced: bool,
    by_pipeline: bool,
    note: str | None,
) -> None:
    """Alert the agents that a change to a task concerns."""
    reasons: dict[str | None, str] = {}
    for_holder = {"ask": "asked", "ask_paths": "wanted", "unreserve": "unreserved"}
    if task.stored.get("assignee") != (holder := task.holder.id if task.holder else None):
        reasons = _for_new_holder(board, task, by_pipeline)
    elif reason := for_holder.get(action, forced and "changed"):
        reasons[holder] = reason
    elif task.stored.get("exclusive") and not (
        task.exclusive and task.touches == task.stored["touches"]
    ):
        reasons = dict.fromkeys(requesters(board, task, "wanted"), "spared")
    if (old_status := task.stored.get("status", task.status)) != task.status:
        urgent = {a: why for a, why in reasons.items() if why in _URGENT and why != "given"}
        reasons |= _for_new_status(board, task, str(old_status)) | urgent
    post(board, task, seq, reasons | (_for_note(board, task, action) if note else {}))


def _select(
    db: Database,
    actor: Actor,
    project: str,
    clause: str,
    *parameters: object,
    limit: int = _MAX_ALERTS,
) -> list[Alert]:
    rows = db.query(
        "SELECT e.*, a.reason, a.task AS about, (SELECT assignee FROM tasks"
        f" WHERE project = a.project AND num = a.task) AS holder FROM {_WITH_EVENTS}"
        f" WHERE a.actor = ? AND a.project = ? AND {clause} ORDER BY a.seq DESC LIMIT ?",
        actor.id,
        project,
        *parameters,
        limit,
    )
    return [Alert(row, actor) for row in rows]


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


def mark_notified(db: Database, actor: Actor, alert: Alert, told: int = 1) -> None:
    key: dict[str, object] = {"actor": actor.id, "project": alert.event.project}
    db.update("alerts", key | {"seq": alert.event.seq}, told=told)
