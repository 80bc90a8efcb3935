"""Deferred replies, for hosts that cannot show text at every event type.

At such an event, notifications are not looked for, and so stay pending. A session start is deferred
whole, so that the briefing is fresh when it is read. Any other text waits in a file.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress

from treadle.agents import registration
from treadle.home import Home
from treadle.hooks import dispatch
from treadle.hooks.hook_context import HookContext
from treadle.hooks.reply import MAX_PROMPT_BYTES, MAX_TOOL_BYTES, Reply, SeenTracker
from treadle.hosts.base import HookEvent, Host
from treadle.util import files
from treadle.util.text import WEEK

_DEFERRED_START_TOPIC = "start put off"
_MAX_TEXTS_PER_REPLY = 3


def _can_show_deferred(event: HookEvent) -> bool:
    return event.can_add_context and event.type in ("prompt", "after_tool")


def _copy_as(event_type: str, event: HookEvent, cause: str) -> HookEvent:
    copy = HookEvent(event_type, event.session, event.cwd)
    copy.cause = cause
    return copy


def handle(hook: HookContext, host: Host, event: HookEvent, briefing: Reply, reply: Reply) -> None:
    """Run `dispatch.handle` for the session's deferred start, if any, then for `event`."""
    db, session = hook.db, registration.session_id(host.name, event.session)
    tracker = SeenTracker(db, session, "")
    if event.type == "start" and not event.can_add_context:
        # No handler knows this type, so the session is only registered.
        dispatch.handle(hook, host, _copy_as("arrival", event, event.cause), reply)
        if event.cause != "startup" and registration.find_actor(db, hook.context, session):
            tracker.mark_seen([_DEFERRED_START_TOPIC])
        return
    if "start" in host.silent_event_types and _can_show_deferred(event) and not event.subagent:
        if tracker.has_seen(_DEFERRED_START_TOPIC):
            dispatch.handle(hook, host, _copy_as("start", event, "resume"), briefing)
            tracker.forget([_DEFERRED_START_TOPIC])
        # A startup sets no topic: Kimi does not wait for its start hook, which may run later.
        elif not tracker.has_seen("briefing"):
            dispatch.handle(hook, host, _copy_as("start", event, "startup"), briefing)
    dispatch.handle(hook, host, event, reply)


def _pop_deferred(folder: str, suffix: str, max_bytes: int) -> list[str]:
    """Remove and return the oldest deferred text, even if too long, and later ones that fit."""
    texts: dict[str, None] = {}
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else []:
        path = os.path.join(folder, name)
        with suppress(OSError):  # a parallel tool call's hook has removed it
            if name.endswith(suffix) and len(texts) < _MAX_TEXTS_PER_REPLY:
                with open(path, encoding="utf-8") as file:
                    text = file.read()
                if texts and len("\n".join([*texts, text, ""]).encode()) > max_bytes:
                    break
                os.remove(path)
                texts[text] = None
            elif os.path.getmtime(path) < time.time() - WEEK / 1000:
                os.remove(path)
    return list(texts)


def defer_or_flush(home: Home, host: Host, event: HookEvent, text: str) -> str:
    """Return the text to show now: any deferred texts and then `text`.

    If the host cannot show text at this event, save `text` and return nothing. It is saved in a
    file, not a row, because it may be the warning that the store is unreachable.
    """
    folder = os.path.join(home.folder, "unsaid")
    recipient = "".join(filter(str.isalnum, event.session + event.subagent))
    suffix = f".{host.name}.{recipient.encode('ascii', 'ignore')[-150:].decode()}.txt"
    if event.can_add_context:
        limit = MAX_PROMPT_BYTES if event.type == "prompt" else MAX_TOOL_BYTES
        max_bytes = limit - len(text.encode())
        deferred = _pop_deferred(folder, suffix, max_bytes) if _can_show_deferred(event) else []
        return "\n".join(filter(None, [*deferred, text]))
    if text:
        home.create(folder)
        path = os.path.join(folder, f"{time.time_ns()}{suffix}")
        files.write_atomically(path, text.encode(), 0o600)
    return ""
