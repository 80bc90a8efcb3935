"""A hook's side of an event in a run. `operations/broker_hooks.py` is the broker's."""

from __future__ import annotations

import time

from treadle.home import Home
from treadle.hosts.base import HookEvent, Host
from treadle.remote.wire import HOOK_PATH, BrokerWire
from treadle.sessions import scenes
from treadle.sessions.reply import Reply


def handle(home: Home, host: Host, event: HookEvent, reply: Reply, seconds: float) -> None:
    """Send the event to the run's broker, and take its reply."""
    assert home.broker
    steps = []
    if scenes.may_have_steps(event):
        from treadle.sessions.steps import of

        steps = [(there.root, taken) for there, taken in of(event, home)]
    names = ("moment", "session", "subagent", "can_speak", "cwd", "edits")
    request = {name: getattr(event, name) for name in names}
    request |= {"host": host.name, "steps": steps, "deadline": time.time() + seconds}
    wire = BrokerWire(*home.broker)
    wire.hurry()
    said = wire.post(HOOK_PATH, request)["result"]
    reply.take(said["text"], deny=said["deny"])
    reply.decided = True
