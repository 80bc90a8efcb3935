"""The end of a session and its resumption, with what they do to its claims."""

from __future__ import annotations

from treadle.agents import actors, presence, registration
from treadle.agents.actors import Actor
from treadle.agents.registration import SessionInfo
from treadle.board.model import Board, Task
from treadle.hooks.reply import prune_seen
from treadle.platform import system
from treadle.projects import resolve
from treadle.request.context import RequestContext
from treadle.store import moved_projects
from treadle.store.database import WHOLE_STORE, Database
from treadle.util.text import WEEK


def _boards(
    db: Database, context: RequestContext, actor: Actor, projects: list[str]
) -> list[Board]:
    locations = filter(None, (resolve.by_id(db, project) for project in projects))
    return [
        Board(db, context, location, actor)
        for location in locations
        if not moved_projects.has_moved(location.row)
    ]


def prune_old_sessions(db: Database, project: str) -> None:
    """Delete the records of sessions long gone, so that they do not slow hooks down."""
    before = system.now() - 4 * WEEK
    with db.write(WHOLE_STORE, project, durable=False):
        presence.prune_lapsed(db, project, before)
        prune_seen(db, before)


def end_session(db: Database, context: RequestContext, actor: Actor, info: SessionInfo) -> None:
    """End a session, and release its claims in every project."""
    # Codex may report an end a minute late, when the session has been resumed elsewhere.
    recorded = actor.process and system.normalize_identity(actor.process)
    is_other_process = info.process not in (None, recorded)
    if actor.session != info.session or (is_other_process and actor.is_running()):
        return
    from treadle.claims import releasing

    projects = db.column(
        "SELECT id FROM projects p WHERE EXISTS"
        " (SELECT 1 FROM tasks WHERE project = p.id AND assignee = ?)",
        actor.id,
    )
    with db.write(WHOLE_STORE, *projects):
        if actors.get(db, actor.id).session != info.session:
            return  # its successor has just taken over
        for board in _boards(db, context, actor, projects):
            releasing.park(board)
        registration.end_session(db, actor)


def restore_claims(board: Board, *, is_new_session: bool) -> list[Task]:
    """Give a resumed session its claims again, and return those that it has lost."""
    db, actor = board.db, board.actor
    projects = db.column("SELECT DISTINCT project FROM parked WHERE actor = ?", actor.id)
    if not projects:
        return []
    from treadle.agents import rotations  # runs at every prompt, and few get this far
    from treadle.claims import releasing

    with db.write(*projects):
        if is_new_session and not rotations.list_waiting(db, actor):  # only the handle is reused
            db.run("DELETE FROM parked WHERE actor = ?", actor.id)
        boards = _boards(db, board.context, actor, projects)
        return [task for project_board in boards for task in releasing.unpark(project_board)]
