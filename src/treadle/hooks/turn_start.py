"""Handlers for a session's start and for each prompt, where a reply may be long."""

from __future__ import annotations

from functools import cache

from treadle.agents import dead_sessions
from treadle.approvals import access
from treadle.board.model import Board
from treadle.hooks import briefing, conflict_warnings, notifications, session_lifecycle, waking
from treadle.hooks.memory_recall import AutoRecall
from treadle.hooks.reply import (
    MAX_PROMPT_BYTES,
    Notification,
    Reply,
    SeenTracker,
    send_notifications,
)
from treadle.hooks.rotation import handoff_prompt
from treadle.hosts.base import HookEvent
from treadle.mail import maintenance
from treadle.projects import register


def _notify_at_prompt(board: Board, tracker: SeenTracker, reply: Reply) -> None:
    db, project, actor = board.db, board.project, board.actor

    def gather() -> list[Notification]:
        return [
            *notifications.find_urgent(db, board.context, project, actor, at_prompt=True),
            *conflict_warnings.find_unreported(board),
            *notifications.find_non_urgent(db, project, actor, tracker),
        ]

    conflict_warnings.run_radar(board, reply.started_at)
    send_notifications(db, project, gather, reply, MAX_PROMPT_BYTES)


def _brief_or_notify(board: Board, tracker: SeenTracker, event: HookEvent, reply: Reply) -> None:
    """Restore a resumed session's claims, then send a briefing or the new notifications."""
    db, is_prompt = board.db, event.type == "prompt"
    confirm_edits = cache(lambda: briefing.confirm_edits(board))
    dead_sessions.reap_dead_sessions(db, board.context)
    board.context.client.prefetch(confirm_edits)  # a client call restarts the request
    was_denied = briefing.clear_no_access(tracker)
    lost = session_lifecycle.restore_claims(board, is_new_session=event.cause == "startup")
    first = None
    if token := is_prompt and handoff_prompt.find_token(event.prompt):
        from treadle.hooks.rotation import takeover

        first, lost = takeover.take_over_at_prompt(board, token)
    maintenance.catch_up(board, maintenance.MAX_BACKLOG_PER_HOOK)
    if is_prompt:
        waking.record_prompt(board, event.prompt)
    if is_prompt and not (lost or was_denied or first):
        _notify_at_prompt(board, tracker, reply)
        # A session older than `treadle init` is briefed at its first prompt with no other reply.
        is_due = not (reply.text or event.subagent or tracker.has_seen("briefing"))
    else:
        is_due = event.cause != "startup" or not tracker.has_seen("briefing")
    if is_due:
        confirm_edits()
        essential = briefing.write_briefing(board, lost, reply, first)
        tracker.mark_seen(["briefing"])
        session_lifecycle.prune_old_sessions(db, board.project)
        if not is_prompt:
            AutoRecall(board, tracker, reply).at_start(essential)


def handle(board: Board, tracker: SeenTracker, event: HookEvent, reply: Reply) -> None:
    """Handle a start or a prompt: check access, brief or notify, and recall memory."""
    db, location, is_prompt = board.db, board.location, event.type == "prompt"
    register.refresh(db, location, board.context, board.author)
    if refusal := access.request_access(db, location, board.context, board.actor):
        briefing.report_no_access(refusal, tracker, reply, is_new_context=not is_prompt)
        return
    if not reply.spent:  # else an earlier attempt has done this
        _brief_or_notify(board, tracker, event, reply)
    if is_prompt:
        prompt = "" if waking.is_wake_prompt(event.prompt) else event.prompt
        AutoRecall(board, tracker, reply).at_prompt(prompt)
    else:
        from treadle.hooks import background_reconcile

        background_reconcile.start_if_due(board)
