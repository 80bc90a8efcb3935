"""A hook's side of an event that a hub handles. `operations/hooks.py` is the hub's."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress

from treadle.agents.enrolment import session_id
from treadle.agents.forwarding import Link, describe_checkout
from treadle.claims import last_seen, pending
from treadle.errors import Unavailable
from treadle.git.layout import Checkout
from treadle.hosts import transcripts
from treadle.hosts.base import HookEvent, Host
from treadle.projects import config
from treadle.remote.wire import HOOK_PATH
from treadle.request.context import RequestContext
from treadle.sessions import kickoff, recording, scenes
from treadle.sessions.reply import AT_PROMPT, AT_START, Reply
from treadle.sessions.routing import Route
from treadle.text import inert, storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WAKE_PATH = "/forward/v1/wake"
_WORDS = ("moment", "session", "cause", "subagent", "call_id")
_PROMPT_ENDS = 4_000
"""Characters from each end of a prompt: more than recall reads."""
_SECONDS_BETWEEN_LOOKS = 2.0


def _prompt(event: HookEvent, context: RequestContext) -> str:
    """Recall takes a prompt's words. Where the user has switched that off, they stay here."""
    from treadle.privacy import credentials
    from treadle.sessions import waking

    text = event.prompt
    if waking.is_ours(text):
        return waking.OPENING
    if not config.personal(context, "memory").get("memory.auto", True):
        from treadle.sessions import orchestrating

        if orchestrating.sets_goal(text):
            return "/goal set"
        return text[: kickoff.HEAD] if kickoff.token_in(text) else ""
    if len(text) > 2 * _PROMPT_ENDS:
        text = f"{text[:_PROMPT_ENDS]}\n{text[-_PROMPT_ENDS:]}"
    head = kickoff.HEAD if kickoff.token_in(text) else 0  # its token looks like a credential
    return text[:head] + credentials.mask(text[head:])


def _opens_pull_request(event: HookEvent) -> bool:
    if "gh" not in event.command:
        return False
    from treadle.sessions import orchestrating

    return orchestrating.opens_pull_request(event)


def _described(checkout: Checkout, route: Route) -> dict[str, object] | None:
    """None stands for the one that the request describes anyway."""
    is_own = route.checkout is not None and route.checkout.root == checkout.root
    return None if is_own else describe_checkout(checkout, forgiving=True)


def _event(
    context: RequestContext, host: Host, event: HookEvent, route: Route
) -> dict[str, object]:
    """No command line, tool input or file content is in it."""
    facts: dict[str, object] = {name: storable(getattr(event, name)) for name in _WORDS}
    facts["can_speak"], facts["was_continued"] = event.can_speak, event.was_continued
    facts["host"], facts["is_here"] = host.name, route.is_here
    if route.edits or (event.edits == [] and route.is_here):
        facts["edits"] = [
            (_described(there, route), paths) for there, paths in route.edits.values()
        ]
    if event.prompt:
        facts["prompt"] = _prompt(event, context)
    if scenes.may_have_steps(event):
        from treadle.sessions import steps

        found = [pair for pair in steps.of(event, context.home) if route.takes(pair[0])]
        facts["steps"] = [(_described(there, route), taken) for there, taken in found]
    session = session_id(host.name, event.session)
    written = filter(route.takes, recording.written(event, context.home, session))
    facts["written"] = [_described(checkout, route) for checkout in written]
    facts["opens_pull_request"] = _opens_pull_request(event)
    if event.transcript and host.usage_marks:
        usage = transcripts.measure(event.transcript, [host])
        facts["context"] = (event.transcript, usage.tokens, usage.window or event.window)
    return facts


def _take(said: Any, briefing: Reply, reply: Reply) -> None:
    """Whatever answers, no more reaches the model than a hook may say."""
    texts = [said.get("briefing"), said.get("text")] if isinstance(said, dict) else [None]
    if not all(
        isinstance(text, str) and len(text.encode()) <= AT_START + AT_PROMPT for text in texts
    ):
        raise Unavailable("hub_unavailable", "The hub's answer cannot be read.", "Check the hub.")
    briefing.take(said["briefing"], deny=False)
    reply.take(said["text"], deny=said.get("deny") is True)


def handle(
    context: RequestContext,
    host: Host,
    event: HookEvent,
    route: Route,
    replies: tuple[Reply, Reply],
    seconds_left: Callable[[], float],
) -> None:
    """`replies` are the briefing and the reply, which gain each part as soon as it comes."""
    briefing, reply = replies
    link = Link(context, route.binding)  # the deadline is the hook's own
    link.wire.hurry()
    waiting = pending.Waiting(route.checkout)
    facts = _event(context, host, event, route) | {"pending": waiting.edits}
    request: dict[str, Any] = {"event": facts}

    def take(said: Any) -> None:
        _take(said, briefing, reply)
        if route.checkout and said.get("reservations") is not None:
            last_seen.save(route.checkout, said["reservations"])
        if said.get("has_pending_edits"):
            waiting.done()

    def update(answer: dict[str, Any] | None = None) -> None:
        if answer:
            take(answer.get("said"))
        request.update(seconds=seconds_left(), spent=len(reply.text.encode()))

    update()
    folder = event.cwd if route.is_here else ""
    said = link.send(HOOK_PATH, request, folder, route.checkout, forgiving=True, meanwhile=update)
    take(said)
    reply.decided = True
    if code := said.get("failure"):
        context.home.log(event.moment, inert(str(code))[:80], "the hub failed after it had spoken")


def wait_for_mail(context: RequestContext, host: Host, event: HookEvent, route: Route) -> bool:
    """As `waking.wait`. A hub that is away for a while does not end the wait."""
    link, parent = Link(context, route.binding), os.getppid()

    def look(waiter: str | None, **more: object) -> Any:
        request = {"look": {"host": host.name, "session": event.session, "waiter": waiter, **more}}
        return link.send(WAKE_PATH, request, event.cwd, route.checkout, forgiving=True)

    waiter = None
    while os.getppid() == parent:
        found = None
        with suppress(Unavailable):
            found = None if context.home.is_paused() else look(waiter)
        if found and not (waiter := found["waiter"]):
            break
        if found and found["text"]:
            try:
                host.wake(event.session, str(found["text"])[:AT_START])
            except Unavailable:
                look(waiter, take_back=found["told"])
                raise
            return True
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return False
