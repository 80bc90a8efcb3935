"""One hook event, from start to finish. What a moment alone needs is imported by that moment."""

from __future__ import annotations

import os

from treadle.agents import actors, enrolment, presence
from treadle.agents.actors import Actor
from treadle.agents.enrolment import Sighting
from treadle.git import layout
from treadle.home import Home
from treadle.hosts.base import HookEvent, Host
from treadle.projects import resolve
from treadle.projects.resolve import Place
from treadle.sessions import edits
from treadle.sessions.reply import AT_PROMPT, AT_TOOL, Listener, Reply, alert_news, tell
from treadle.store.database import Database


def _open_turn(
    db: Database, place: Place, actor: Actor, sighting: Sighting, event: HookEvent, reply: Reply
) -> None:
    from treadle.board.model import Board
    from treadle.projects import register
    from treadle.sessions import briefing, conflicts, lifetime

    register.refresh(db, place, actor)
    lost = lifetime.come_back(db, actor, is_new_session=event.cause == "startup")
    listener = Listener(db, sighting.session, event.subagent)
    if event.moment == "prompt" and not lost:
        tell(
            db,
            place.project,
            lambda: alert_news(db, actor, place.project) + conflicts.news(db, place, actor),
            reply,
            AT_PROMPT,
        )
    elif event.cause != "startup" or not listener.has_heard("briefing"):
        briefing.brief(Board(db, place, actor), lost, reply)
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
    if event.moment == "before_tool" and "git" in event.command and not reply.deny:
        from treadle.sessions import discards

        listener = Listener(db, sighting.session, event.subagent)
        discards.check(db, home, actor or actors.unsaved(host.name), listener, event, reply)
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
    if event.moment == "after_tool" and "git" in event.command:
        from treadle.sessions import discards

        discards.settle(db, home, actor, event)
    if event.moment == "before_tool" and event.call_id:
        enrolment.expect_call(db, sighting, event.call_id)
    if place is None:
        return
    presence.note(db, place, actor, new_turn=event.moment == "prompt")
    if event.moment == "prompt":
        from treadle.sessions import conflicts

        conflicts.look(db, home, place, actor, reply.began)
    if event.moment in ("start", "prompt"):
        _open_turn(db, place, actor, sighting, event, reply)
    elif event.moment == "after_tool" and not event.subagent:
        tell(db, place.project, lambda: alert_news(db, actor, place.project), reply, AT_TOOL)
    elif event.moment == "stop":
        from treadle.sessions import conflicts, turns

        turns.finish(db, place, actor)
        conflicts.look(db, home, place, actor, reply.began)
