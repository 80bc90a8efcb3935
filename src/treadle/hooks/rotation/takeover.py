"""A successor's takeover: it becomes the agent that rotated, with all that the agent had.

No claim, message, run or grant is moved, so none can be dropped on the way, or arrive too late.
"""

from __future__ import annotations

from treadle.agents import actors, presence, registration, rotations
from treadle.agents.actors import ORCHESTRATOR, PLAIN, Actor
from treadle.agents.rotations import PASSED, Rotation
from treadle.board.model import Board, Task
from treadle.claims import releasing
from treadle.errors import NotFound, Refused
from treadle.hooks.rotation import handoff_prompt
from treadle.store.database import WHOLE_STORE
from treadle.util.text import TemplateLine, abbreviate_list


def projects_to_lock(board: Board, token: str) -> list[str]:
    """Return the projects that the transaction of `take_over` has to lock."""
    agent = rotations.by_token(board.db, board.project, token).event.actor
    sql = (  # its current claims may be parked before the lock is taken
        "SELECT project FROM parked WHERE actor = ?"
        " UNION SELECT project FROM tasks WHERE assignee = ?"
    )
    return [WHOLE_STORE, board.project, *board.db.column(sql, agent, agent)]


def _require_fresh(board: Board) -> None:
    """Refuse a caller that is not a session, or has claims or runs of its own.

    The swap would leave those with the retired session.
    """
    actor = board.actor
    has_work = board.db.one(
        "SELECT 1 FROM tasks WHERE assignee = ?"
        " UNION ALL SELECT 1 FROM runs WHERE owner = ? AND ended_at IS NULL",
        *[actor.id] * 2,
    )
    if actor.kind != "session" or has_work:
        raise Refused(
            "not_a_successor",
            "Only an agent's session that has no claims or runs of its own can take over.",
            "Do not act on the handoff. The user can start a successor: `treadle rotation list`.",
        )


def _require_current(board: Board, rotation: Rotation, agent: Actor) -> None:
    """Refuse an old handoff that would retire a later session that works under the same handle."""
    is_other_session = agent.session not in (None, rotation.event.data["session"])
    if is_other_session and not agent.ended and agent.is_running() is not False:
        held = [task.id for task in board.as_actor(agent.id).own_tasks()]
        if newer_claims := [task for task in held if task not in rotation.claims]:
            raise Refused(
                "rotation_stale",
                f"{agent.handle} is working in another session, which holds "
                f"{abbreviate_list(newer_claims)}.",
                f"Do not act on the handoff. The user can cancel {rotation.id}, "
                "or have that session rotate.",
            )


def _claims_taken_by_others(board: Board, rotation: Rotation, excluded: set[str]) -> list[Task]:
    """Return the rotation's tasks, apart from the `excluded` ones, that others now hold.

    A session that is killed parks nothing: its claims lapse, and any agent may take them.
    """
    tasks = [board.get(task) for task in rotation.claims if task not in excluded]
    return [task for task in tasks if task.holder and not task.is_held_by(board.actor)]


def take_over(board: Board, token: str) -> tuple[Rotation, list[Task]]:
    """Make the caller's session the rotating agent's, and set `board.actor` to that agent.

    Returns the rotation, and the claims that others have taken since the handoff.
    """
    db, successor = board.db, actors.get(board.db, board.actor.id)
    rotation = rotations.by_token(db, board.project, token)
    agent, retired_as = actors.get(db, rotation.event.actor), None
    agent.require_usable_by_caller(board.context)
    if agent.id == successor.id and agent.session == rotation.event.data["session"]:
        rotations.require_waiting(rotation)
        message = f"This session wrote {rotation.id}, and cannot be its own successor."
        raise Refused("not_a_successor", message, "Leave the handoff to a new session.")
    if agent.id == successor.id and rotation.state == PASSED:
        return rotation, []
    rotations.require_waiting(rotation)
    if agent.id != successor.id:  # else TREADLE_AGENT or /clear made them one actor
        _require_fresh(board)
        _require_current(board, rotation, agent)
        registration.swap_sessions(db, agent, successor)
        retired_as = successor.handle
        stage = f"Retired: {agent.handle} goes on"
        presence.report(db, board.context, board.project, successor, stage, None)
    orchestrates = rotation.orchestrates or successor.role == ORCHESTRATOR
    db.update("actors", {"id": agent.id}, role=ORCHESTRATOR if orchestrates else PLAIN)
    board.actor = actors.get(db, agent.id)
    rotations.close(db, board.context, rotation, board.actor, PASSED, retired_as=retired_as)
    parked = db.column("SELECT DISTINCT project FROM parked WHERE actor = ?", agent.id)
    lost = [task for p in parked for task in releasing.unpark(board.for_project(p))]
    return rotation, lost + _claims_taken_by_others(board, rotation, {task.id for task in lost})


def take_over_at_prompt(board: Board, token: str) -> tuple[TemplateLine, list[Task]]:
    """Take over for a session whose prompt is a handoff.

    Returns the line to show the session, and the claims that it has lost.
    """
    try:
        with board.db.write(*set(projects_to_lock(board, token))):
            rotation, lost = take_over(board, token)
    except (Refused, NotFound) as error:
        return TemplateLine(str(error)), []
    presence.record(board.db, board.context, board.location, board.actor, event_type="prompt")
    template = (
        f"{handoff_prompt.TAKEN_OVER} by the rotation {{}}, with your predecessor's handle, "
        "claims, mail and runs. What follows replaces any earlier briefing."
    )
    return TemplateLine(template, rotation.id), lost
