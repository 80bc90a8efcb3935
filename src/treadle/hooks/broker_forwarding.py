"""Forwarding of a run's hook events to its broker. `operations/internal/` receives them."""

from __future__ import annotations

import time

from treadle.home import Home
from treadle.hooks import hook_context
from treadle.hooks.reply import Reply
from treadle.hosts.base import HookEvent, Host
from treadle.remote.transport import HOOK_PATH, BrokerTransport


def handle(home: Home, host: Host, event: HookEvent, reply: Reply, seconds: float) -> None:
    """Send the event to the run's broker, and put its response in the reply."""
    assert home.broker
    steps = []
    if hook_context.may_have_steps(event):
        from treadle.hooks.guard.steps import find_risky

        steps = [(checkout.root, found) for checkout, found in find_risky(event, home)]
    request = {
        "host": host.name,
        "moment": event.type,
        "session": event.session,
        "subagent": event.subagent,
        "can_speak": event.can_add_context,
        "cwd": event.cwd,
        "edits": event.edits,
        "steps": steps,
        "deadline": time.time() + seconds,
    }
    transport = BrokerTransport(*home.broker)
    transport.disable_backoff()
    response = transport.post(HOOK_PATH, request)["result"]
    reply.keep_forwarded(response["text"], deny=response["deny"])
    reply.decided = True
