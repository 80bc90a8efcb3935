"""Handing a task in for review, and sending it back to its author."""

from __future__ import annotations

from treadle.agents import actors
from treadle.agents.actors import LAPSED, OPERATOR, Actor
from treadle.board import changes, hand_ins, ownership
from treadle.board.hand_ins import HandIn
from treadle.board.model import Board, Task
from treadle.errors import Refused


def author_of(board: Board, task: Task) -> Actor:
    """Return whose work a hand-in by the caller is: the holder's, even if another moves it."""
    return task.stored_holder or board.actor


def may_hand_in_again(board: Board, task: Task) -> bool:
    """Return whether the task waits for its review, and the caller is its author."""
    hand_in = hand_ins.latest(board, task.num)
    return bool(hand_in and hand_in.is_waiting(task) and hand_in.author == board.actor.id)


def save_hand_in(
    board: Board,
    task: Task,
    action: str,
    *,
    body: str | None = None,
    why: str | None = None,
    note: str | None = None,
) -> None:
    """Save a task's change as a hand-in of the work that was found for it."""
    author, work = author_of(board, task), hand_ins.current_work(board, task.num)
    record: dict[str, object] = {"author": author.id, "handle": author.handle}
    record |= {"is_recorded": bool(work) or task.num not in board.unread_work}
    record |= {"touches": touches} if (touches := task.stored["touches"]) else {}
    if work:
        record["work"] = work.facts
        task.branch = (work.branch if work.needs_merge else None) or task.branch
    names = ("branch", "files", "uncommitted")
    work_texts = {name: text for name in names if work and (text := work.texts.get(name))}
    details = changes.EventDetails({hand_ins.KEY: record}, work_texts)
    seq = changes.save(
        board, task, action, body=body, why=why, note=note, always=True, details=details
    )
    if work:
        columns = {
            "tip": work.tip if work.needs_merge else None,
            "snapshot": None if work.has_commits else work.snapshot,
            "commits": " ".join(work.commits),
        }
        key = {"project": board.project, "seq": seq, "task": task.num}
        board.db.insert("hand_ins", **key, actor=author.id, at=task.updated_at, **columns)


def require_not_claimed(board: Board, task: Task, hand_in: HandIn | None, why: str | None) -> None:
    """Refuse to judge a task that anyone but its author has a valid claim on."""
    if not (hand_in and hand_in.is_held_by_author(task)):
        ownership.require_no_other_holder(board, task, why)


def return_to_author(board: Board, task: Task, hand_in: HandIn | None, status: str) -> None:
    """Give a task back to its author in this status, or to anyone if the author is gone.

    The change is in memory, and the caller saves it.
    """
    author = hand_in and actors.get(board.db, hand_in.author)
    if author and author.id != OPERATOR and not author.is_retired and author.liveness() != LAPSED:
        ownership.set_holder(board, task, author)
        task.status = status
        if hand_in and hand_in.work and hand_in.touches and not task.touches:
            task.repository, task.touches = hand_in.work.repository, hand_in.touches
    else:
        ownership.set_holder(board, task, None)
        task.status = board.workflow.on_release


def send_back(board: Board, task: Task, reason: str, *, by_pipeline: bool = False) -> None:
    """Send a task in review back with a reason."""
    return_to_author(board, task, hand_ins.latest_open(board, task.num), board.workflow.on_claim)
    changes.save(board, task, hand_ins.REVISE, note=reason, by_pipeline=by_pipeline)


def revise(board: Board, task: Task, reason: str) -> None:
    """Send a task in review back, or add to the reason of one that has been sent back."""
    hand_in = hand_ins.latest_open(board, task.num)
    if hand_ins.is_in_review(board, task, hand_in):
        if board.actor.id != OPERATOR:  # whose word goes before a reviewer's claim
            require_not_claimed(board, task, hand_in, None)
        send_back(board, task, reason)
    elif hand_in or task.holder:
        changes.save(board, task, hand_ins.REVISE, note=reason)
    else:
        raise Refused(
            "not_handed_in",
            f"{task.id} is in {task.status}, and nobody has worked on it.",
            f"Leave that for whoever takes it, with `treadle task note {task.id} TEXT`.",
        )
