"""Claiming a task, with the paths that the work will touch."""

from __future__ import annotations

from treadle.agents.actors import LAPSED, RUN
from treadle.board import alerts, changes, ownership, readiness_index
from treadle.board.listing import TaskFilter
from treadle.board.model import Board, Task
from treadle.claims import globs, related_work
from treadle.errors import BadInput, NotFound, Refused, RefusedAfterWrite
from treadle.util.text import abbreviate_list


def next_task(board: Board, label: str | None) -> Task:
    """Return the caller's most urgent assigned, unstarted task, or else the top ready one.

    A parent is skipped while it has open children, unless they all wait for it.
    """
    candidates = TaskFilter(board).label(label) if label else TaskFilter(board)
    task = candidates.next_in(readiness_index.assigned_buckets(board))
    if task := task or candidates.next_in(list(readiness_index.ready_buckets(board))):
        return task
    skipped = candidates.ready(1)
    but = f", apart from parents with open children, such as {skipped[0].id}" if skipped else ""
    raise NotFound(
        "nothing_ready",
        f"No task{f' labelled {label!r}' if label else ''} is ready{but}.",
        "See what is held or blocked with `treadle board`, or add work with `treadle task add`.",
        "See what is held or blocked with task_list(), or add work with task_add(title=...).",
    )


def _paths_reserved_error(task: Task, other: Task, paths: list[str]) -> Refused:
    assert other.holder is not None
    return Refused(
        "paths_reserved",
        f"{abbreviate_list(task.touches)} cannot be reserved: {other.holder.handle} "
        f"({ownership.describe_idle(other)}) has reserved {abbreviate_list(paths)} for {other.id}.",
        f"Narrow your paths, or ask for theirs: `treadle claim {other.id} --ask --touch PATH`.",
        f'Narrow your paths, or ask with claim(task="{other.id}", ask=true, touches=[...]).',
        holder=other.holder.handle,
        task=other.id,
        paths=paths,
    )


def reserve(board: Board, task: Task, *, by_pipeline: bool = False) -> None:
    """Enforce the rule that no two holders' exclusive paths overlap.

    A lapsed reservation is dropped for good, so its holder cannot return and lock the new one out.
    """
    assert task.holder is not None
    if not task.touches:
        return
    clause = "repository = ? AND is_exclusive = 1 AND num != ? AND assignee != ?"
    others = board.held_tasks(clause, task.repository, task.num, task.holder.id)
    clashes = [
        (other, paths) for other in others if (paths := related_work.overlapping_globs(task, other))
    ]
    for other, paths in clashes:
        if task.exclusive and other.claim_liveness() != LAPSED:
            raise _paths_reserved_error(task, other, paths)
    for other, _ in clashes:
        if other.claim_liveness() == LAPSED:
            other.exclusive = False
            changes.save(board, other, "unreserve", by_pipeline=by_pipeline)


def request_handover(board: Board, task: Task, note: str | None) -> None:
    """Ask the task's holder to hand it over, and refuse, if another agent has a valid claim."""
    holder = task.other_holder(board.actor)
    if holder is None or board.is_closed(task):
        return
    if board.actor.id not in alerts.requesters(board, task, "asked"):
        changes.save(board, task, "ask", note=note, always=True)
    refusal = ownership.held_error(task, holder)
    raise RefusedAfterWrite(
        refusal.code,
        f"{refusal.message} It has been asked to hand the task over.",
        "You will be told when its claim ends. Meanwhile take other work: `treadle claim --next`.",
        "You will be told when its claim ends. Meanwhile take other work with claim(next=true).",
        asked=True,
        **refusal.details,
    )


def request_paths(board: Board, task: Task, paths: list[str], note: str | None) -> None:
    """Ask the task's holder to free these paths, and refuse, unless the task itself is free."""
    if not paths or board.is_ready(task) or task.is_held_by(board.actor):
        return
    holder = task.other_holder(board.actor)
    is_reserved = any(globs.overlap(ours, theirs) for ours in paths for theirs in task.touches)
    if not (holder and task.exclusive and is_reserved):
        raise Refused(
            "not_reserved",
            f"{task.id} does not reserve {abbreviate_list(paths)}.",
            "Make your edit. To ask for the task itself, name no paths.",
        )
    if holder.kind != RUN and not alerts.has_wanted(board, task, paths):
        details = changes.EventDetails({"paths": paths}, {})
        changes.save(board, task, "ask_paths", note=note, always=True, details=details)
    alerts.watch(board.db, board.project, task.num, board.actor.id)
    refusal = ownership.held_error(task, holder)
    asked = f"It has been asked to free {abbreviate_list(paths)}."
    raise RefusedAfterWrite(
        refusal.code,
        f"{refusal.message} {'A run keeps its paths to its end.' if holder.kind == RUN else asked}",
        "You will be told when its paths change or its claim ends. Meanwhile edit other files.",
        None,
        asked=holder.kind != RUN,
        **refusal.details,
    )


def claim(
    board: Board,
    task: Task,
    *,
    touches: list[str],
    exclusive: bool | None,
    minutes: int | None,
    why: str | None = None,
    note: str | None = None,
) -> list[related_work.RelatedWork]:
    """Claim a task, and return warnings of related work.

    Claiming one's own task again changes only what is given.
    """
    workflow = board.workflow
    ownership.require_open(board, task)
    ownership.require_no_other_holder(board, task, why)
    is_mine = task.is_held_by(board.actor)
    if not is_mine or workflow.is_unstarted(task.status):
        ownership.require_unblocked(task, why)
    is_takeover = task.holder is not None and not is_mine
    if is_takeover and why is None:
        why = "the claim had lapsed"
    ownership.set_holder(board, task, board.actor)
    if workflow.is_unstarted(task.status):
        task.status = workflow.on_claim
    task.minutes = minutes or task.minutes
    if touches:
        task.repository, task.touches = board.location.repository, touches
    if exclusive is not None:
        task.exclusive = exclusive
    if task.exclusive and not task.touches:
        raise BadInput(
            "invalid_argument",
            "An exclusive claim needs paths to reserve.",
            "Add --touch GLOB, such as --touch 'src/auth/**'.",
            'Add touches, such as touches=["src/auth/**"].',
        )
    reserve(board, task)
    seq = changes.save(board, task, "takeover" if is_takeover else "claim", why=why, note=note)
    warnings = list(related_work.find(board, task))
    if seq and warnings:
        related_work.alert_related(board, task, seq, warnings)
    return warnings
