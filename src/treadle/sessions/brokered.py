"""A hook's side of an event in a run. `operations/broker_hooks.py` is the broker's."""

from __future__ import annotations

import time

from treadle.claims import guard
from treadle.home import Home
from treadle.hosts.base import HookEvent, Host
from treadle.remote.wire import HOOK_PATH, BrokerWire
from treadle.sessions.reply import Reply


def handle(home: Home, host: Host, event: HookEvent, reply: Reply, seconds: float) -> None:
    """Send the event to the run's broker, and take its reply. Links are followed on this side."""
    assert home.broker
    edits = event.edits and [real for file in event.edits for real in guard.spellings(file)]
    git = []
    if "git" in event.command:
        from treadle.sessions import git_commands

        git = [(there.root, commands) for there, commands in git_commands.discarding(event, home)]
    names = ("moment", "session", "subagent", "can_speak", "cwd")
    request = {name: getattr(event, name) for name in names}
    request |= {"host": host.name, "edits": edits, "git": git, "deadline": time.time() + seconds}
    wire = BrokerWire(*home.broker)
    wire.hurry()
    said = wire.post(HOOK_PATH, request)["result"]
    reply.take(said["text"], deny=said["deny"])
    reply.decided = True
