"""One hook event, from start to finish. What a moment alone needs is imported by that moment."""

from __future__ import annotations

import os

from treadle.agents import actors, enrolment, presence
from treadle.agents.actors import Actor
from treadle.agents.enrolment import Sighting
from treadle.board.model import Board, Task
from treadle.claims import footprints, guard, last_seen
from treadle.home import RUN_TOKEN
from treadle.hosts.base import HookEvent, Host
from treadle.oversight import access
from treadle.request.context import RequestContext
from treadle.sessions import edits
from treadle.sessions.reply import AT_TOOL, Listener, Reply, tell
from treadle.sessions.scenes import Scene
from treadle.store.database import Database


def _after_tool(board: Board, reply: Reply) -> None:
    from treadle.mail import upkeep
    from treadle.sessions import news

    db, project, actor = board.db, board.project, board.actor
    if not access.apply(db, board.place, board.context, actor):
        upkeep.collect(board, upkeep.MOST_IN_A_HOOK)
        tell(db, project, lambda: news.urgent(db, board.context, project, actor), reply, AT_TOOL)


def _before_tool(board: Board, reply: Reply) -> None:
    """That a shell has changed a reserved file cannot wait: this call may build on it."""
    db, project, actor = board.db, board.project, board.actor
    sql = "SELECT 1 FROM alerts WHERE actor = ? AND project = ? AND told = 0 AND reason IN (?, ?)"
    if db.one(sql, actor.id, project, "overwritten", "overwrote"):
        from treadle.sessions import news

        if not access.obstacle(db, project, actor):
            tell(
                db, project, lambda: news.urgent(db, board.context, project, actor), reply, AT_TOOL
            )


def _tell_traps(
    db: Database,
    context: RequestContext,
    actor: Actor,
    listener: Listener,
    targets: edits.Targets,
    reply: Reply,
) -> None:
    from treadle.sessions.memories import Memories

    for place, paths in targets:
        if not access.obstacle(db, place.project, actor):
            Memories(db, context, listener, reply).before_edit(place, paths)


def _in_project(board: Board, listener: Listener, event: HookEvent, reply: Reply) -> None:
    db, place, actor = board.db, board.place, board.actor
    presence.note(db, board.context, place, actor, moment=event.moment)
    if event.moment in ("start", "prompt"):
        from treadle.sessions import opening

        opening.open_turn(board, listener, event, reply)
    elif event.moment == "after_tool" and event.can_speak and not event.subagent:
        _after_tool(board, reply)
    elif event.moment == "before_tool" and event.can_speak and not (event.subagent or reply.text):
        _before_tool(board, reply)
    elif event.moment == "stop":
        from treadle.sessions import conflicts, turns

        turns.finish(db, board.context, place, actor)
        conflicts.look(db, board.context, place, actor, reply.began)


def _run(db: Database, context: RequestContext) -> Actor | None:
    if RUN_TOKEN not in os.environ:
        return None
    from treadle.agents import runs

    return runs.caller(db, context)


def _has_neighbours(db: Database, actor: Actor) -> bool:
    sql = "SELECT 1 FROM actors WHERE id NOT IN (?, ?) LIMIT 1"
    return db.one(sql, actor.id, actors.OPERATOR) is not None


class Call:
    """An event, with its project, the files that it edits, and its agent if that is known."""

    def __init__(self, scene: Scene, host: Host, event: HookEvent) -> None:
        self.scene, self.event, self.run = scene, event, _run(scene.db, scene.context)
        self.place = scene.place(event)
        self.targets = scene.targets(event, self.place)
        self.session = enrolment.session_id(host.name, event.session)
        self.actor = self.run or enrolment.known(scene.db, scene.context, self.session)
        self.caller = self.actor or actors.unsaved(host.name)
        self.listener = Listener(scene.db, self.session, event.subagent)

    def _may_discard(self, claims: list[list[Task]]) -> bool:
        """A quick test. Most whole-file writes are in the caller's checkout, and meet nobody."""
        db, caller = self.scene.db, self.caller
        if not self.event.replaced or self.event.command:
            return self.scene.may_discard(self.event) and (
                _has_neighbours(db, caller)
                or last_seen.has_pending_edits(self.place.checkout if self.place else None)
            )
        return any(
            place is not self.place
            or last_seen.has_pending_edits(place.checkout)
            or footprints.of_others(db, place, caller, paths)
            or any(guard.covering(tasks, path) for path in paths)
            for (place, paths), tasks in zip(self.targets, claims, strict=True)
        )

    def guard(self, reply: Reply) -> None:
        """Judge a tool call. No refusal depends on a write, so a busy store cannot prevent one."""
        scene, event, db, caller = self.scene, self.event, self.scene.db, self.caller
        claims = edits.check(db, self.scene.context, caller, self.targets, reply)
        if self.run and self.targets:
            from treadle.sessions import headless

            headless.keep_in_scope(db, self.scene.context, self.run, self.targets, reply)
        if not reply.deny and self._may_discard(claims):
            from treadle.sessions import discards

            discards.check(scene, self.place, caller, self.session, self.listener, event, reply)
        if reply.deny:
            return
        if event.edits == [] and self.place:
            edits.unchecked(reply, "it names no file that Treadle can read")
        else:
            edits.warn(db, self.scene.context, caller, self.listener, self.targets, claims, reply)


def _after_shell(context: RequestContext, call: Call, actor: Actor) -> None:
    """Also at the ends of a turn, for a command that no hook followed."""
    scene, event = call.scene, call.event
    if not _has_neighbours(scene.db, actor):
        return
    for place in [] if call.run else scene.written(event, call.place, call.session):
        from treadle.sessions import shell_changes

        shell_changes.check(Board(scene.db, context, place, actor), call.session, call.listener)
    if not event.edits and scene.may_discard(event):
        from treadle.sessions import discards

        discards.settle(scene, event)


def guard_only(scene: Scene, host: Host, event: HookEvent, reply: Reply) -> None:
    """What `handle` does that needs nothing of a store's latest format."""
    call = Call(scene, host, event)
    if call.place and call.place.checkout:
        reservations = last_seen.current(Board(scene.db, scene.context, call.place, call.caller))
        last_seen.save(call.place.checkout, reservations)
    if event.moment == "before_tool":
        call.guard(reply)


def handle(scene: Scene, host: Host, event: HookEvent, reply: Reply) -> None:
    db, call = scene.db, Call(scene, host, event)
    run, place, targets, actor = call.run, call.place, call.targets, call.actor
    if run and event.moment not in ("before_tool", "after_tool"):
        return  # its prompt is its briefing, and its life is its worker's
    sighting = Sighting(host.name, event.session, scene.context.client.host_process(host))
    sighting.transcript, sighting.window = event.transcript, event.window
    sighting.tokens, listener = event.tokens, call.listener

    if not run:
        for there in dict.fromkeys(filter(None, [place, *(there for there, _ in targets)])):
            scene.exchange(Board(db, scene.context, there, call.caller))
    if event.moment == "before_tool":
        call.guard(reply)
    if actor is None and (event.moment == "end" or not (place or targets)):
        return
    if actor and event.moment == "end" and event.cause != "clear":
        from treadle.sessions import lifetime

        lifetime.end(db, scene.context, actor, sighting)
        if place:
            scene.exchange(Board(db, scene.context, place, actor))
        return

    is_known = run or (actor and event.moment != "end" and enrolment.is_up_to_date(actor, sighting))
    if actor is None or not is_known:
        actor = enrolment.arrive(db, scene.context, sighting, cleared=event.cause == "clear")
    if event.moment == "after_tool":
        edits.record(db, scene.context, actor, targets)
    if event.moment in ("after_tool", "stop", "prompt"):
        _after_shell(scene.context, call, actor)
    if event.moment == "before_tool" and event.call_id and not run:
        enrolment.expect_call(db, sighting, event.call_id)
    if event.moment == "before_tool" and targets and not reply.deny:
        _tell_traps(db, scene.context, actor, listener, targets, reply)
    watch = None
    if actor.role and not (event.subagent or reply.deny):
        from treadle.sessions.orchestrating import Watch

        watch = Watch(db, scene.context, place, actor, listener, event, reply)
        watch.guard()
    if place is None or (reply.deny and event.moment == "prompt"):
        return
    board = Board(db, scene.context, place, actor)
    _in_project(board, listener, event, reply)
    if watch and board.actor.id == actor.id:  # else it has just taken over from another
        watch.advise()
