"""One hook event, from start to finish. What a moment alone needs is imported by that moment."""

from __future__ import annotations

import os
from functools import partial

from treadle.agents import actors, enrolment, presence
from treadle.agents.enrolment import Sighting
from treadle.board.model import Board
from treadle.git import layout
from treadle.home import Home
from treadle.hosts.base import HookEvent, Host
from treadle.mail import upkeep
from treadle.oversight import access
from treadle.projects import resolve
from treadle.sessions import edits, news
from treadle.sessions.reply import AT_PROMPT, AT_TOOL, Listener, News, Reply, tell
from treadle.store.database import Database

_MOST_INHERITED = 2_000
"""Messages that one hook has time to put in a newcomer's mailbox."""


def _open_turn(
    board: Board, home: Home, listener: Listener, event: HookEvent, reply: Reply
) -> None:
    from treadle.projects import register
    from treadle.sessions import briefing, lifetime, waking

    db, place, actor = board.db, board.place, board.actor
    register.refresh(db, place, actor)
    if obstacle := access.apply(db, place, home, actor):
        briefing.keep_out(obstacle, listener, reply, afresh=event.moment == "start")
        return
    lost = lifetime.come_back(db, actor, is_new_session=event.cause == "startup")
    upkeep.collect(board, _MOST_INHERITED)
    if event.moment == "prompt":
        waking.note_prompt(db, place.project, actor, event.prompt)
    if not briefing.was_kept_out(listener) and event.moment == "prompt" and not lost:

        def gather() -> list[News]:
            urgent = news.after_tool(db, place.project, actor)
            return urgent + news.at_prompt(db, place.project, actor, listener)

        tell(db, place.project, gather, reply, AT_PROMPT)
    elif event.cause != "startup" or not listener.has_heard("briefing"):
        briefing.brief(board, lost, reply)
        listener.heard(["briefing"])
        lifetime.tidy(db, place.project)


def handle(db: Database, home: Home, host: Host, event: HookEvent, reply: Reply) -> None:
    """An edit is judged before any write, so a busy store cannot switch the guard off."""
    named = os.environ.get("TREADLE_PROJECT")
    place = resolve.find(db, layout.locate(event.cwd, home.folder), named, forgiving=True)
    targets = edits.locate(db, home.folder, place, event.edits or [])
    sighting = Sighting.of(host, event.session, host.process())
    actor = enrolment.known(db, sighting.session)

    if event.moment == "before_tool" and event.edits is not None:
        if event.edits or place is None:
            listener = Listener(db, sighting.session, event.subagent)
            edits.check(db, actor or actors.unsaved(host.name), listener, targets, reply)
        else:
            edits.unchecked(reply, "it names no file that Treadle can read")
    if actor is None and (event.moment == "end" or not (place or targets)):
        return
    if actor and event.moment == "end" and event.cause != "clear":
        from treadle.sessions import lifetime

        lifetime.end(db, actor, sighting)
        return

    if actor is None or event.moment == "end" or not enrolment.is_up_to_date(actor, sighting):
        actor = enrolment.arrive(db, sighting, cleared=event.cause == "clear")
    if event.moment == "after_tool":
        edits.record(db, actor, targets)
    if event.moment == "before_tool" and event.call_id:
        enrolment.expect_call(db, sighting, event.call_id)
    if place is None:
        return
    presence.note(db, place, actor, new_turn=event.moment == "prompt")
    if event.moment in ("start", "prompt"):
        listener = Listener(db, sighting.session, event.subagent)
        _open_turn(Board(db, place, actor), home, listener, event, reply)
    elif event.moment == "after_tool" and event.can_speak and not event.subagent:
        if not access.apply(db, place, home, actor):
            upkeep.collect(Board(db, place, actor), _MOST_INHERITED)
            tell(
                db,
                place.project,
                partial(news.after_tool, db, place.project, actor),
                reply,
                AT_TOOL,
            )
    elif event.moment == "stop":
        from treadle.sessions import turns

        turns.finish(db, place, actor)
