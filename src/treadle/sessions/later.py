"""For hosts that cannot show text at every moment: saying it at the next moment that can.

News is not looked for at such a moment, and so stays untold. A start is put off whole, so that
the briefing is fresh when it is read. Any other text waits in a file.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress

from treadle import files
from treadle.agents import enrolment
from treadle.agents.enrolment import Sighting
from treadle.home import Home
from treadle.hosts.base import HookEvent, Host
from treadle.sessions import events
from treadle.sessions.reply import AT_PROMPT, AT_TOOL, Listener, Reply
from treadle.sessions.scenes import Scene
from treadle.text import WEEK

_PUT_OFF = "start put off"
_MOST_AT_ONCE = 3


def _has_room(event: HookEvent) -> bool:
    return event.can_speak and event.moment in ("prompt", "after_tool")


def _at(moment: str, event: HookEvent, cause: str) -> HookEvent:
    moved = HookEvent(moment, event.session, event.cwd)
    moved.cause = cause
    return moved


def handle(scene: Scene, host: Host, event: HookEvent, briefing: Reply, reply: Reply) -> None:
    """`events.handle`, after the start that this session is still owed, if any."""
    db, session = scene.db, Sighting(host.name, event.session).session
    listener = Listener(db, session, "")
    if event.moment == "start" and not event.can_speak:
        events.handle(scene, host, _at("arrival", event, event.cause), reply)  # only enrols
        if event.cause != "startup" and enrolment.known(db, scene.context, session):
            listener.heard([_PUT_OFF])
        return
    if "start" in host.mute_at and _has_room(event) and not event.subagent:
        if listener.has_heard(_PUT_OFF):
            events.handle(scene, host, _at("start", event, "resume"), briefing)
            listener.forget([_PUT_OFF])
        # Not by a mark: Kimi does not wait for its start hook, which may come after the prompt's.
        elif not listener.has_heard("briefing"):
            events.handle(scene, host, _at("start", event, "startup"), briefing)
    events.handle(scene, host, event, reply)


def _take(folder: str, owner: str, room: int) -> list[str]:
    """The oldest, however little room there is, and those after it that fit."""
    texts: dict[str, None] = {}
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else []:
        path = os.path.join(folder, name)
        with suppress(OSError):  # the hook of a parallel tool call was first
            if name.endswith(owner) and len(texts) < _MOST_AT_ONCE:
                with open(path, encoding="utf-8") as file:
                    text = file.read()
                if texts and len("\n".join([*texts, text, ""]).encode()) > room:
                    break
                os.remove(path)
                texts[text] = None
            elif os.path.getmtime(path) < time.time() - WEEK / 1000:
                os.remove(path)
    return list(texts)


def carry(home: Home, host: Host, event: HookEvent, text: str) -> str:
    """What to say now: nothing if `text` has to wait, or else what has waited and then `text`.

    Files, and not rows, because the text may be the warning that the store is out of reach.
    """
    folder = os.path.join(home.folder, "unsaid")
    context = "".join(filter(str.isalnum, event.session + event.subagent))
    owner = f".{host.name}.{context.encode('ascii', 'ignore')[-150:].decode()}.txt"
    if event.can_speak:
        room = (AT_PROMPT if event.moment == "prompt" else AT_TOOL) - len(text.encode())
        waited = _take(folder, owner, room) if _has_room(event) else []
        return "\n".join(filter(None, [*waited, text]))
    if text:
        home.create(folder)
        files.replace(os.path.join(folder, f"{time.time_ns()}{owner}"), text.encode(), 0o600)
    return ""
