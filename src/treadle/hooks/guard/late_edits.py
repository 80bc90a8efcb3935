"""Edits that are recorded late: a shell's, and those made while the store was busy."""

from __future__ import annotations

from collections.abc import Collection

from treadle.agents import actors, registration
from treadle.agents.actors import Actor
from treadle.agents.registration import SessionInfo
from treadle.board import alerts
from treadle.board.model import Board, Task
from treadle.claims import footprints, path_claims, pending_edits, reservation_cache
from treadle.claims.pending_edits import PendingEdits
from treadle.errors import Unavailable
from treadle.projects.resolve import ProjectLocation
from treadle.request.context import RequestContext
from treadle.store import journal
from treadle.store.database import SHORT_TIMEOUT, Database

_MAX_BATCHES = 20


def actors_by_session(db: Database, sessions: Collection[str]) -> dict[str, Actor]:
    """Return the actor of each of these sessions that the store knows."""
    return {session: actor for session in sessions if (actor := actors.by_session(db, session))}


def alert_overwrite(board: Board, reserved: list[tuple[str, Task]]) -> None:
    """Alert the caller and each holder that the caller changed reserved files.

    Call it inside a transaction.
    """
    for task in {task.num: task for _, task in reserved}.values():
        paths = [path for path, owner in reserved if owner is task]
        assert task.holder is not None
        data = {"reserved_for": task.id, "holder": task.holder.handle, "paths": paths}
        seq = journal.append(board.db, board.project, board.author, "agent.overwrite", data)
        alerts.post(board, task, seq, {task.holder.id: "overwritten"})
        # From the holder's board, since no alert goes to the actor that posts it.
        holders_board = Board(board.db, board.context, board.location, task.holder)
        alerts.post(holders_board, task, seq, {board.actor.id: "overwrote"})


def flush_pending(db: Database, context: RequestContext, location: ProjectLocation) -> None:
    """Move the pending edits of a clone on this machine to the store."""
    for _ in range(_MAX_BATCHES):
        batch = pending_edits.PendingBatch(location.checkout)
        if batch.edits and not record_pending(db, context, location, batch.edits):
            return
        batch.remove()
        if not reservation_cache.has_pending_edits(location.checkout):
            return


def record_pending(
    db: Database, context: RequestContext, location: ProjectLocation, pending: list[PendingEdits]
) -> bool:
    """Store pending edits as footprints, and alert whoever reserved the files.

    Returns False if the store is busy.
    """
    try:
        _record(db, context, location, pending)
    except Unavailable:
        return False
    return True


def _record(
    db: Database, context: RequestContext, location: ProjectLocation, pending: list[PendingEdits]
) -> None:
    sessions = {edits[0] for edits in pending}
    by_session = actors_by_session(db, sessions)
    for session in sessions - set(by_session):
        by_session[session] = registration.register_session(
            db, context, SessionInfo.from_session_id(session), timeout=SHORT_TIMEOUT
        )
    with db.write(location.project, durable=False, timeout=SHORT_TIMEOUT):
        for session, worktree, head, paths, needs_alert in pending:
            board = Board(db, context, location, by_session[session])
            if board.actor.belongs_to_caller(context):
                footprints.record_in_worktree(db, location, worktree, head, board.actor, paths)
                claims = path_claims.others_path_claims(board) if needs_alert else []
                alert_overwrite(board, path_claims.reserved_paths(claims, paths))
