"""Recording edits that no edit hook recorded: a shell's, and those that found the store busy."""

from __future__ import annotations

from collections.abc import Collection

from treadle.agents import actors, enrolment
from treadle.agents.actors import Actor
from treadle.agents.enrolment import Sighting
from treadle.board import alerts
from treadle.board.model import Board, Task
from treadle.claims import footprints, guard, last_seen, pending
from treadle.claims.pending import Edits
from treadle.errors import Unavailable
from treadle.projects.resolve import Place
from treadle.request.context import RequestContext
from treadle.store import journal
from treadle.store.database import BRIEFLY, Database

_MOST_BATCHES = 20


def actors_of(db: Database, sessions: Collection[str]) -> dict[str, Actor]:
    """Of those sessions that the store knows."""
    return {session: actor for session in sessions if (actor := actors.by_session(db, session))}


def alert(board: Board, reserved: list[tuple[str, Task]]) -> None:
    """Tell the caller and each holder that it changed reserved files. Call it in a transaction."""
    for task in {task.num: task for _, task in reserved}.values():
        paths = [path for path, owner in reserved if owner is task]
        assert task.holder is not None
        facts = {"reserved_for": task.id, "holder": task.holder.handle, "paths": paths}
        seq = journal.append(board.db, board.project, board.author, "agent.overwrite", facts)
        alerts.post(board, task, seq, {task.holder.id: "overwritten"})
        holders_board = Board(
            board.db, board.context, board.place, task.holder
        )  # nobody is alerted by itself
        alerts.post(holders_board, task, seq, {board.actor.id: "overwrote"})


def catch_up(db: Database, context: RequestContext, place: Place) -> None:
    """Record the edits that wait in a clone of this machine's."""
    for _ in range(_MOST_BATCHES):
        waiting = pending.Waiting(place.checkout)
        if waiting.edits and not record_pending(db, context, place, waiting.edits):
            return
        waiting.done()
        if not last_seen.has_pending_edits(place.checkout):
            return


def record_pending(
    db: Database, context: RequestContext, place: Place, waiting: list[Edits]
) -> bool:
    """Make them footprints, and tell whoever reserved the files. False if the store is busy."""
    try:
        _record(db, context, place, waiting)
    except Unavailable:
        return False
    return True


def _record(db: Database, context: RequestContext, place: Place, waiting: list[Edits]) -> None:
    sessions = {edits[0] for edits in waiting}
    known = actors_of(db, sessions)
    for session in sessions - set(known):
        known[session] = enrolment.arrive(db, context, Sighting.again(session), patience=BRIEFLY)
    with db.write(place.project, durable=False, patience=BRIEFLY):
        for session, worktree, head, paths, is_news in waiting:
            if (board := Board(db, context, place, known[session])).actor.is_callers_own(context):
                footprints.record_in(db, place, worktree, head, board.actor, paths)
                claims = guard.declared_by_others(board) if is_news else []
                alert(board, guard.reservations(claims, paths))
