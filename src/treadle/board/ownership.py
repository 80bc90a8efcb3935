"""Rules for who may take, give and move a task. Changes are in memory; the caller saves."""

from __future__ import annotations

from treadle.agents import actors, presence
from treadle.agents.actors import LAPSED, OPERATOR, SILENT, Actor
from treadle.board.model import Board, Task, task_id
from treadle.errors import BadInput, Refused
from treadle.hosts import HOSTS
from treadle.platform import system
from treadle.util.text import abbreviate_list, format_duration


def force_reason(force: bool, reason: str | None) -> str | None:
    """Return the reason for overriding another's claim. `force` and `reason` must come together."""
    if force != (reason is not None):
        raise BadInput(
            "invalid_argument",
            "Forcing needs a reason, which the task's history keeps."
            if force
            else "A reason goes only with force.",
            "Give both --force and --reason TEXT, or neither.",
            "Give both force=true and reason, or neither.",
        )
    return reason


def describe_idle(task: Task) -> str:
    assert task.holder is not None
    process_note = ", though its process still runs" if task.claim_liveness() == SILENT else ""
    return f"idle for {format_duration(task.holder.idle_time())}{process_note}"


def held_error(task: Task, holder: Actor) -> Refused:
    """Return the refusal for a task that another agent holds."""
    return Refused(
        "held",
        f"{task.id} is held by {holder.handle}, {describe_idle(task)}.",
        f"Ask for it with `treadle claim {task.id} --ask`, take other work with "
        "`treadle claim --next`, or override the claim by adding --force --reason TEXT.",
        f'Ask for it with claim(task="{task.id}", ask=true), take other work with '
        "claim(next=true), or override the claim by adding force=true and a reason.",
        holder=holder.handle,
        idle_seconds=holder.idle_time() // 1000,
    )


def require_no_other_holder(board: Board, task: Task, why: str | None) -> None:
    """Refuse to act against another's valid claim, unless `why` gives a reason to force."""
    if (holder := task.other_holder(board.actor)) and why is None:
        raise held_error(task, holder)


def require_open(board: Board, task: Task) -> None:
    if board.is_closed(task):
        raise Refused(
            "closed",
            f"{task.id} is {task.status}, and a closed task has no holder.",
            f"Reopen it with `treadle task move {task.id} STATUS`, or add a new task.",
            f'Reopen it with task_update(task="{task.id}", status=...), or add a new task.',
        )


def require_unblocked(task: Task, why: str | None) -> None:
    if task.is_blocked() and why is None:
        blockers = [task_id(num) for num in task.blockers]
        raise Refused(
            "blocked",
            f"{task.id} comes after {abbreviate_list(blockers, 5)}, not yet done."
            if blockers
            else (
                f"{task.id} waits for the operator to answer {abbreviate_list(task.questions, 5)}."
            ),
            "Take ready work with `treadle claim --next`, or add --force --reason TEXT.",
            "Take ready work with claim(next=true), or add force=true and a reason.",
            blocked_by=blockers,
            waits_for=task.questions,
        )


def _no_such_agent_error(code: str, message: str) -> Refused:
    return Refused(
        code, message, "See who is here with `treadle who`.", "See who is here with who()."
    )


def set_holder(board: Board, task: Task, actor: Actor | None) -> None:
    """Change the holder. The old claim's paths and lease are cleared."""
    if actor is not None and task.is_held_by(actor):
        return
    if actor is not None and actor.claim_liveness(None) == LAPSED:
        raise _no_such_agent_error("agent_gone", f"The session {actor.handle} has ended or lapsed.")
    task.holder = actor
    task.claimed_at = system.now() if actor else None
    task.minutes = board.lease_minutes if actor and actor.kind == "session" else None
    task.repository, task.touches, task.exclusive = None, [], False


def resolve_recipient(board: Board, handle: str) -> Actor:
    """Return the actor to give a task or mail to, creating it if the handle is new.

    A new handle is refused if it is more likely a typo for a session's.
    """
    handle = actors.validate_handle(handle)
    existing = actors.by_handle(board.db, handle)
    if existing and existing.is_retired:
        raise _no_such_agent_error("unknown_agent", f"{handle} has handed its work to a successor.")
    if existing is None:
        import difflib  # here, because the hook that ends a session loads this module

        active = presence.list_active(board.db, board.project)
        session_handles = [agent.actor.handle for agent in active if agent.actor.numbered]
        for suggestion in difflib.get_close_matches(handle.lower(), session_handles, 1, 0.8):
            raise _no_such_agent_error(
                "unknown_agent", f"There is no {handle}. Did you mean {suggestion}?"
            )
        host, _, number = handle.lower().rpartition("-")
        if host in HOSTS and number.isdecimal():  # no session would ever be given this name
            raise _no_such_agent_error("unknown_agent", f"There is no session {handle}.")
    return actors.get_or_create(board.db, handle)


def assign(board: Board, task: Task, handle: str | None, why: str | None) -> None:
    """Assign a task to a handle, or with None unassign it."""
    if handle is not None:
        if task.holder and task.holder.handle.lower() == handle.lower().removeprefix("@"):
            return
        require_open(board, task)
    if not board.is_closed(task):
        require_no_other_holder(board, task, why)
    set_holder(board, task, resolve_recipient(board, handle) if handle is not None else None)


def require_force_to_give(board: Board, task: Task, handle: str | None, why: str | None) -> None:
    """Refuse to assign a task to a third agent without force, for tools that only claim."""
    unchanged = [actor.handle.lower() for actor in (board.actor, task.holder) if actor]
    if handle is not None and handle.lower() not in unchanged and why is None:
        require_open(board, task)
        message = f"{board.actor.handle} cannot assign {task.id} to {handle} without force."
        raise Refused("not_yours_to_give", message, "Add force and a reason.")


def check_move(board: Board, task: Task, status: str) -> None:
    """Raise unless the workflow has a transition from the task's status to this one."""
    allowed = board.workflow.next_statuses(task.status)
    hint = f"From {task.status} it can go to: {', '.join(allowed) or 'nowhere'}."
    if status not in board.workflow.statuses:
        message = f"The workflow has no status {status!r}."
        raise BadInput("unknown_status", message, hint, allowed=allowed)
    if status == task.status:
        raise Refused("already_in_status", f"{task.id} is already in {status}.", hint)
    if status not in allowed:
        message = f"The workflow does not lead from {task.status} to {status}."
        raise Refused("invalid_transition", message, hint, allowed=allowed)


def move(board: Board, task: Task, status: str, why: str | None) -> None:
    """Move a task along a transition. Force overrides a claim, never the workflow.

    The operator holds a task only in a status where it is being worked on.
    """
    workflow = board.workflow
    check_move(board, task, status)
    if status in workflow.active or workflow.is_protected(task.status):
        require_no_other_holder(board, task, why)
        if status in workflow.active and task.status in workflow.waiting:
            require_unblocked(task, why)
        if not task.is_held_by(board.actor):
            set_holder(board, task, board.actor if status in workflow.active else None)
    is_work = status in workflow.active and not workflow.is_submitted(status)
    is_operators = board.actor.kind == OPERATOR and task.is_held_by(board.actor)
    if status in workflow.terminal or (is_operators and not is_work):
        set_holder(board, task, None)
    task.status = status
