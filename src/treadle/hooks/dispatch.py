"""Dispatch of one hook event to its handlers.

A module that only one event type needs is imported when that event comes.
"""

from __future__ import annotations

import os

from treadle.agents import actors, presence, registration
from treadle.agents.actors import Actor
from treadle.agents.registration import SessionInfo
from treadle.approvals import access
from treadle.board.model import Board, Task
from treadle.claims import footprints, path_claims, reservation_cache
from treadle.home import RUN_TOKEN_VARIABLE
from treadle.hooks.guard import edits
from treadle.hooks.hook_context import HookContext
from treadle.hooks.reply import MAX_TOOL_BYTES, Notification, Reply, SeenTracker, send_notifications
from treadle.hosts.base import HookEvent, Host
from treadle.store.database import Database


def _send_urgent(board: Board, reply: Reply) -> None:
    from treadle.hooks import notifications

    def gather() -> list[Notification]:
        return notifications.find_urgent(board.db, board.context, board.project, board.actor)

    send_notifications(board.db, board.project, gather, reply, MAX_TOOL_BYTES)


def _notify_after_tool(board: Board, reply: Reply) -> None:
    from treadle.mail import maintenance

    if not access.request_access(board.db, board.location, board.context, board.actor):
        maintenance.catch_up(board, maintenance.MAX_BACKLOG_PER_HOOK)
        _send_urgent(board, reply)


def _notify_of_overwrites(board: Board, reply: Reply) -> None:
    """Report at once that a shell changed a reserved file, which this call may depend on."""
    db, project, actor = board.db, board.project, board.actor
    sql = "SELECT 1 FROM alerts WHERE actor = ? AND project = ? AND told = 0 AND reason IN (?, ?)"
    has_alert = db.one(sql, actor.id, project, "overwritten", "overwrote")
    if has_alert and not access.find_refusal(db, project, actor):
        _send_urgent(board, reply)


def _show_traps(
    hook: HookContext, actor: Actor, tracker: SeenTracker, targets: edits.EditTargets, reply: Reply
) -> None:
    from treadle.hooks.memory_recall import AutoRecall

    for location, paths in targets:
        if not access.find_refusal(hook.db, location.project, actor):
            AutoRecall(hook.board_for(location, actor), tracker, reply).before_edit(paths)


def _handle_in_project(board: Board, tracker: SeenTracker, event: HookEvent, reply: Reply) -> None:
    presence.record(board.db, board.context, board.location, board.actor, event_type=event.type)
    can_notify = event.can_add_context and not event.subagent
    if event.type in ("start", "prompt"):
        from treadle.hooks import turn_start

        turn_start.handle(board, tracker, event, reply)
    elif event.type == "after_tool" and can_notify:
        _notify_after_tool(board, reply)
    elif event.type == "before_tool" and can_notify and not reply.text:
        _notify_of_overwrites(board, reply)
    elif event.type == "stop":
        from treadle.hooks import conflict_warnings, turn_end

        turn_end.handle(board)
        conflict_warnings.run_radar(board, reply.started_at)


def _calling_run(hook: HookContext) -> Actor | None:
    if RUN_TOKEN_VARIABLE not in os.environ:
        return None
    from treadle.agents import run_actors

    return run_actors.find_calling_run(hook.db, hook.context)


def _has_other_agents(db: Database, actor: Actor) -> bool:
    sql = "SELECT 1 FROM actors WHERE id NOT IN (?, ?) LIMIT 1"
    return db.one(sql, actor.id, actors.OPERATOR) is not None


class ResolvedEvent:
    """An event with its project, the files that it edits, and its agent if known."""

    def __init__(self, hook: HookContext, host: Host, event: HookEvent) -> None:
        self.hook, self.event, self.run = hook, event, _calling_run(hook)
        self.location = hook.find_location(event)
        self.targets = hook.edit_targets(event, self.location)
        self.session = registration.session_id(host.name, event.session)
        self.actor = self.run or registration.find_actor(hook.db, hook.context, self.session)
        self.caller = self.actor or actors.unsaved(host.name)
        self.tracker = SeenTracker(hook.db, self.session, event.subagent)

    def _may_discard(self, claims: list[list[Task]]) -> bool:
        """Test cheaply whether the call could discard another agent's edits.

        Most whole-file writes are in the caller's checkout, and concern nobody else.
        """
        db, caller = self.hook.db, self.caller
        if not self.event.replaced or self.event.command:
            checkout = self.location.checkout if self.location else None
            return self.hook.may_discard(self.event) and (
                _has_other_agents(db, caller) or reservation_cache.has_pending_edits(checkout)
            )
        return any(
            location is not self.location
            or reservation_cache.has_pending_edits(location.checkout)
            or footprints.list_others(db, location, caller, paths)
            or any(path_claims.claims_on(tasks, path) for path in paths)
            for (location, paths), tasks in zip(self.targets, claims, strict=True)
        )

    def check_tool_call(self, reply: Reply) -> None:
        """Run the guard on a tool call, and put any refusal or warning in the reply.

        No refusal depends on a write, so a busy store cannot prevent one.
        """
        hook, event, caller = self.hook, self.event, self.caller
        claims = edits.refuse_reserved(hook, caller, self.targets, reply)
        if self.run and self.targets:
            from treadle.hooks.guard import run_scope

            run_scope.refuse_out_of_scope(hook, self.run, self.targets, reply)
        if not reply.deny and self._may_discard(claims):
            from treadle.hooks.guard import discards

            discards.check(hook, self.location, caller, self.session, self.tracker, event, reply)
        if reply.deny:
            return
        if event.edits == [] and self.location:
            edits.warn_unchecked(reply, "it names no file that Treadle can read")
        else:
            edits.warn_of_overlaps(hook, caller, self.tracker, self.targets, claims, reply)


def _check_shell_changes(resolved: ResolvedEvent, actor: Actor) -> None:
    """Check what a shell command changed or discarded.

    It also runs at both ends of a turn, for a command that no hook followed.
    """
    hook, event = resolved.hook, resolved.event
    if not _has_other_agents(hook.db, actor):
        return
    if not resolved.run:
        for location in hook.shell_locations(event, resolved.location, resolved.session):
            from treadle.hooks.guard import shell_changes

            shell_changes.check(hook.board_for(location, actor), resolved.session, resolved.tracker)
    if not event.edits and hook.may_discard(event):
        from treadle.hooks.guard import discards

        discards.forget_discarded(hook, event)


def guard_only(hook: HookContext, host: Host, event: HookEvent, reply: Reply) -> None:
    """Do the part of `handle` that works on a store in an older format."""
    resolved = ResolvedEvent(hook, host, event)
    if resolved.location and resolved.location.checkout:
        board = hook.board_for(resolved.location, resolved.caller)
        reservation_cache.save(resolved.location.checkout, reservation_cache.read_from_store(board))
    if event.type == "before_tool":
        resolved.check_tool_call(reply)


def handle(hook: HookContext, host: Host, event: HookEvent, reply: Reply) -> None:
    """Handle one event: run the guard, renew the session, and build the reply."""
    db, resolved = hook.db, ResolvedEvent(hook, host, event)
    run, actor, tracker = resolved.run, resolved.actor, resolved.tracker
    location, targets = resolved.location, resolved.targets
    if run and event.type not in ("before_tool", "after_tool"):
        return  # a run's prompt is its briefing, and its worker renews its lease
    info = SessionInfo(host.name, event.session, hook.context.client.host_process(host))
    info.transcript, info.window, info.tokens = event.transcript, event.window, event.tokens

    if not run:
        for each in dict.fromkeys(filter(None, [location, *(each for each, _ in targets)])):
            hook.sync_clone(hook.board_for(each, resolved.caller))
    if event.type == "before_tool":
        resolved.check_tool_call(reply)
    if actor is None and (event.type == "end" or not (location or targets)):
        return
    if actor and event.type == "end" and event.cause != "clear":
        from treadle.hooks import session_lifecycle

        session_lifecycle.end_session(db, hook.context, actor, info)
        if location:
            hook.sync_clone(hook.board_for(location, actor))
        return

    is_known = run or (actor and event.type != "end" and registration.is_up_to_date(actor, info))
    if actor is None or not is_known:
        is_cleared = event.cause == "clear"
        actor = registration.register_session(db, hook.context, info, cleared=is_cleared)
    if event.type == "after_tool":
        edits.record(hook, actor, targets)
    if event.type in ("after_tool", "stop", "prompt"):
        _check_shell_changes(resolved, actor)
    if event.type == "before_tool" and event.call_id and not run:
        registration.record_tool_call(db, info, event.call_id)
    if event.type == "before_tool" and targets and not reply.deny:
        _show_traps(hook, actor, tracker, targets, reply)
    monitor = None
    if actor.role and not (event.subagent or reply.deny):
        from treadle.hooks.rotation.context_limits import ContextMonitor

        monitor = ContextMonitor(hook, location, actor, tracker, event, reply)
        monitor.enforce()
    if location is None or (reply.deny and event.type == "prompt"):
        return
    board = hook.board_for(location, actor)
    _handle_in_project(board, tracker, event, reply)
    if monitor and board.actor.id == actor.id:  # else this was a rotation's takeover
        monitor.advise()
