"""A session's end, and its return."""

from __future__ import annotations

from treadle import system
from treadle.agents import actors, enrolment, presence
from treadle.agents.actors import Actor
from treadle.agents.enrolment import Sighting
from treadle.board.model import Board, Task
from treadle.projects import resolve
from treadle.request.context import RequestContext
from treadle.sessions.reply import forget_said
from treadle.store import departures
from treadle.store.database import WHOLE_STORE, Database
from treadle.text import WEEK


def _boards(
    db: Database, context: RequestContext, actor: Actor, projects: list[str]
) -> list[Board]:
    places = filter(None, (resolve.by_id(db, project) for project in projects))
    return [
        Board(db, context, place, actor) for place in places if not departures.has_left(place.row)
    ]


def tidy(db: Database, project: str) -> None:
    """Drop what is kept about sessions long gone, so that years of them slow no hook."""
    before = system.now() - 4 * WEEK
    with db.write(WHOLE_STORE, project, durable=False):
        presence.forget_lapsed(db, project, before)
        forget_said(db, before)


def end(db: Database, context: RequestContext, actor: Actor, sighting: Sighting) -> None:
    """Release what the session holds, in every project."""
    # Codex may report an end a minute late, when the session has been resumed elsewhere.
    recorded = actor.process and system.as_now(actor.process)
    if actor.session != sighting.session or (
        sighting.process not in (None, recorded) and actor.is_running()
    ):
        return
    from treadle.claims import releasing

    projects = db.column(
        "SELECT id FROM projects p WHERE EXISTS"
        " (SELECT 1 FROM tasks WHERE project = p.id AND assignee = ?)",
        actor.id,
    )
    with db.write(WHOLE_STORE, *projects):
        if actors.get(db, actor.id).session != sighting.session:
            return  # its successor has just taken over
        for board in _boards(db, context, actor, projects):
            releasing.park(board)
        enrolment.end(db, actor)


def come_back(
    db: Database, context: RequestContext, actor: Actor, *, is_new_session: bool
) -> list[Task]:
    """Give a resumed session its claims again. Returns those that others have taken since."""
    projects = db.column("SELECT DISTINCT project FROM parked WHERE actor = ?", actor.id)
    if not projects:
        return []
    from treadle.agents import rotations  # every prompt comes by here, and few get this far
    from treadle.claims import releasing

    with db.write(*projects):
        if is_new_session and not rotations.waiting(db, actor):  # it has only the name
            db.run("DELETE FROM parked WHERE actor = ?", actor.id)
        return [
            task
            for board in _boards(db, context, actor, projects)
            for task in releasing.unpark(board)
        ]
