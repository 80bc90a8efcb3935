"""Releasing a task: finished, handed over, let go, or parked until its session is resumed."""

from __future__ import annotations

import json

from treadle.agents.actors import OPERATOR
from treadle.board import changes, ownership
from treadle.board.model import Board, Task
from treadle.claims import claiming
from treadle.errors import Refused
from treadle.store import journal

_PARKED_FIELDS = ("status", "minutes", "repository", "touches", "exclusive")


def _require_holder(board: Board, task: Task, why: str | None) -> None:
    if task.is_held_by(board.actor) or (task.holder and why):
        return
    if task.holder is None:
        raise Refused(
            "not_held",
            f"Nobody holds {task.id}; it is in {task.status}.",
            f"Claim it first with `treadle claim {task.id}`.",
            f'Claim it first with claim(task="{task.id}").',
        )
    raise Refused(
        "not_yours",
        f"{task.id} is held by {task.holder.handle} ({ownership.describe_idle(task)}), "
        f"and you are {board.actor.handle}.",
        f"Free it with `treadle release {task.id} --let-go --force --reason TEXT`.",
        f'Leave it to them, or ask for it with claim(task="{task.id}", ask=true).',
        holder=task.holder.handle,
    )


def require_claim(board: Board, task: Task, holder: str | None) -> None:
    """Refuse to release a claim that has ended, and report how it ended.

    `holder` is the handle that the caller gave as the claim's holder.
    """
    handle = board.actor.handle
    if holder and holder.lower() != handle.lower():
        message = f"That claim on {task.id} was made by {holder}, and you are {handle}."
        raise Refused("not_yours", message, "Release only claims of your own.")
    if task.is_held_by(board.actor):
        return
    events = journal.task_events(board.db, board.project, task.num)
    for ending in [event for event in events if event.data.get("former") == handle][-1:]:
        if ending.actor == OPERATOR:
            message = f"The operator ended your claim on {task.id}."
            raise Refused("released_by_operator", message, "Stop working on it.")
        if ending.actor == board.actor.id:
            message = f"You have released {task.id} already."
            raise Refused("already_released", message, "Nothing more is needed.")
    _require_holder(board, task, None)


def finish(board: Board, task: Task, note: str | None, why: str | None) -> None:
    """Release a task as done, and hand its work in. `why` overrides another's claim.

    An author may hand code in again while the task waits for its review. Code that needs a merge
    keeps the task open, even in a workflow without review.
    """
    from treadle.board import hand_ins, review  # the hook that ends a session loads this module

    workflow, earlier = board.workflow, hand_ins.latest(board, task.num)
    waiting = earlier if earlier and earlier.is_waiting(task) else None
    work, author = hand_ins.current_work(board, task.num), review.author_of(board, task)
    is_repeat = waiting and waiting.author == board.actor.id and (work or waiting.work)
    if task.holder or not is_repeat:
        _require_holder(board, task, why)
    if not (workflow.is_submitted(task.status) and task.status in workflow.active):
        is_unmerged = work and hand_ins.lacks_merge(board, work)
        # From a later active status, either would be a step back.
        task.status = hand_ins.review_status(workflow) if is_unmerged else workflow.on_done
    ownership.set_holder(board, task, None)
    if waiting and waiting.author != author.id and task.num not in board.found_work:
        details = changes.EventDetails({hand_ins.KEY: False}, {})  # a reviewer has finished
        changes.save(board, task, "finish", note=note, why=why, details=details)
    else:
        review.save_hand_in(board, task, "finish", note=note, why=why)


def let_go(board: Board, task: Task, note: str | None, why: str | None) -> None:
    """Release an unfinished task. One in progress returns to the `on_release` status."""
    _require_holder(board, task, why)
    if board.workflow.is_in_progress(task.status):
        task.status = board.workflow.on_release
    ownership.set_holder(board, task, None)
    changes.save(board, task, "release", note=note, why=why)


def hand_over(board: Board, task: Task, handle: str, note: str | None, why: str | None) -> None:
    """Give a task to another agent. Its paths go with it, so they are never unguarded."""
    _require_holder(board, task, why)
    ownership.require_open(board, task)
    paths = task.repository, task.touches, task.exclusive
    ownership.set_holder(board, task, ownership.resolve_recipient(board, handle))
    task.repository, task.touches, task.exclusive = paths
    claiming.reserve(board, task)
    changes.save(board, task, "handover", note=note, why=why)


def park(board: Board) -> None:
    """Release the claims of an ending session, and remember them in case it is resumed."""
    for task in board.own_tasks():
        if not board.actor.numbered and board.workflow.is_unstarted(task.status):
            continue  # assigned to the handle, which outlives this session
        claim = {name: getattr(task, name) for name in _PARKED_FIELDS}
        let_go(board, task, None, "the session ended")
        key = {"actor": board.actor.id, "project": board.project, "task": task.num}
        board.db.upsert("parked", key, claim=json.dumps(claim | {"left_in": task.status}))


def unpark(board: Board) -> list[Task]:
    """Reclaim the parked tasks that have not changed since, and return the others."""
    lost = []
    where, key = "WHERE actor = ? AND project = ?", (board.actor.id, board.project)
    for row in board.db.query(f"SELECT task, claim FROM parked {where} ORDER BY task", *key):
        task, claim = board.get(row["task"]), json.loads(row["claim"])
        if task.is_held_by(board.actor):
            continue
        if task.holder is not None or task.status != claim["left_in"]:
            lost.append(task)
            continue
        ownership.set_holder(board, task, board.actor)
        for name in _PARKED_FIELDS:
            setattr(task, name, claim[name])
        try:
            claiming.reserve(board, task)
        except Refused:
            lost.append(task)
        else:
            changes.save(board, task, "claim", why="the session was resumed")
    board.db.run(f"DELETE FROM parked {where}", *key)
    return lost
