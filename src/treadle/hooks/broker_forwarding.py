"""Forwarding of a run's hook events to its broker. The broker's side is in `operations/`."""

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

        steps = [
            (checkout.root, checkout_steps) for checkout, checkout_steps in find_risky(event, home)
        ]
    names = ("session", "subagent", "cwd", "edits")
    request = {name: getattr(event, name) for name in names}
    request |= {"moment": event.type, "can_speak": event.can_add_context}
    request |= {"host": host.name, "steps": steps, "deadline": time.time() + seconds}
    transport = BrokerTransport(*home.broker)
    transport.disable_backoff()
    response = transport.post(HOOK_PATH, request)["result"]
    reply.keep_forwarded(response["text"], deny=response["deny"])
    reply.decided = True
