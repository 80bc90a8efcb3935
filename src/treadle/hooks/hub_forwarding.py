"""Forwarding of hook events to a hub. The hub's side is in `operations/internal/`."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress

from treadle.agents.hub_client import HubClient, describe_checkout
from treadle.agents.registration import session_id
from treadle.claims import pending_edits, reservation_cache
from treadle.errors import Unavailable
from treadle.git.layout import Checkout
from treadle.hooks import hook_context
from treadle.hooks.guard import activity_recorder
from treadle.hooks.hub_routing import Route
from treadle.hooks.reply import MAX_PROMPT_BYTES, MAX_START_BYTES, Reply
from treadle.hooks.rotation import handoff_prompt
from treadle.hosts import transcript_usage
from treadle.hosts.base import HookEvent, Host
from treadle.projects import config
from treadle.remote.transport import HOOK_PATH
from treadle.request.context import RequestContext
from treadle.util.text import escape_controls, escape_surrogates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WAKE_PATH = "/forward/v1/wake"

_PROMPT_END_CHARS = 4_000
"""The characters sent from each end of a long prompt, more than memory recall reads."""
_POLL_SECONDS = 2.0


def _prompt_to_send(context: RequestContext, event: HookEvent) -> str:
    """Return what the hub needs of the prompt.

    Automatic memory recall uses the prompt's words. If that is off, they are not sent.
    """
    from treadle.hooks import waking
    from treadle.privacy import credentials

    text = event.prompt
    if waking.is_wake_prompt(text):
        return waking.WAKE_PREFIX
    if not config.load_personal_if_mentioned(context, "memory").get("memory.auto", True):
        from treadle.hooks.rotation import context_limits

        if context_limits.sets_goal(text):
            return "/goal set"
        return text[: handoff_prompt.TOKEN_SEARCH_CHARS] if handoff_prompt.find_token(text) else ""
    if len(text) > 2 * _PROMPT_END_CHARS:
        text = f"{text[:_PROMPT_END_CHARS]}\n{text[-_PROMPT_END_CHARS:]}"
    # A rotation's token looks like a credential, and must not be masked.
    head = handoff_prompt.TOKEN_SEARCH_CHARS if handoff_prompt.find_token(text) else 0
    return text[:head] + credentials.mask(text[head:])


def _opens_pull_request(event: HookEvent) -> bool:
    if "gh" not in event.command:
        return False
    from treadle.hooks.rotation import context_limits

    return context_limits.opens_pull_request(event)


def _describe_unless_own(checkout: Checkout, route: Route) -> dict[str, object] | None:
    """Describe a checkout, or return None for the one that the request describes anyway."""
    is_own = route.checkout is not None and route.checkout.root == checkout.root
    return None if is_own else describe_checkout(checkout, forgiving=True)


def _encode_event(
    context: RequestContext, host: Host, event: HookEvent, route: Route
) -> dict[str, object]:
    """Build the event's JSON. It holds no command line, tool input or file content."""
    fields: dict[str, object] = {
        "host": host.name,
        "moment": event.type,
        "session": escape_surrogates(event.session),
        "cause": escape_surrogates(event.cause),
        "subagent": escape_surrogates(event.subagent),
        "call_id": escape_surrogates(event.call_id),
        "can_speak": event.can_add_context,
        "was_continued": event.was_continued,
        "is_here": route.is_here,
    }
    if route.edits or (event.edits == [] and route.is_here):
        fields["edits"] = [
            (_describe_unless_own(target, route), paths) for target, paths in route.edits.values()
        ]
    if event.prompt:
        fields["prompt"] = _prompt_to_send(context, event)
    if hook_context.may_have_steps(event):
        from treadle.hooks.guard import steps

        fields["steps"] = [
            (_describe_unless_own(target, route), checkout_steps)
            for target, checkout_steps in steps.find_risky(event, context.home)
            if route.covers(target)
        ]
    session = session_id(host.name, event.session)
    written = activity_recorder.checkouts_to_check(event, context.home, session)
    fields["written"] = [
        _describe_unless_own(checkout, route) for checkout in written if route.covers(checkout)
    ]
    fields["opens_pull_request"] = _opens_pull_request(event)
    if event.transcript and host.usage_markers:
        usage = transcript_usage.measure(event.transcript, [host])
        fields["context"] = (event.transcript, usage.tokens, usage.window or event.window)
    return fields


def _apply_response(response: Any, briefing: Reply, reply: Reply) -> None:
    """Add a hub's response to the replies.

    Its size is checked, so that no server can put more in the model's context than a hook may.
    """
    fields = response if isinstance(response, dict) else {}
    texts, limit = [fields.get("briefing"), fields.get("text")], MAX_START_BYTES + MAX_PROMPT_BYTES
    if not all(isinstance(text, str) and len(text.encode()) <= limit for text in texts):
        raise Unavailable("hub_unavailable", "The hub's answer cannot be read.", "Check the hub.")
    briefing.keep_forwarded(response["briefing"], deny=False)
    reply.keep_forwarded(response["text"], deny=response.get("deny") is True)


def handle(
    context: RequestContext,
    host: Host,
    event: HookEvent,
    route: Route,
    replies: tuple[Reply, Reply],
    seconds_left: Callable[[], float],
) -> None:
    """Send the route's part of an event to its hub.

    `replies` are the briefing and the reply, which are updated with each partial response.
    """
    briefing, reply = replies
    hub_client = HubClient(context, route.binding)  # the deadline is the hook's own
    hub_client.transport.disable_backoff()
    batch = pending_edits.PendingBatch(route.checkout)
    fields = _encode_event(context, host, event, route) | {"pending": batch.edits}
    request: dict[str, Any] = {"event": fields}

    def apply(response: Any) -> None:
        _apply_response(response, briefing, reply)
        if route.checkout and response.get("reservations") is not None:
            reservation_cache.save(route.checkout, response["reservations"])
        if response.get("has_pending_edits"):
            batch.remove()

    def update(partial: dict[str, Any] | None = None) -> None:
        if partial:
            apply(partial.get("said"))
        request.update(seconds=seconds_left(), spent=len(reply.text.encode()))

    update()
    folder = event.cwd if route.is_here else ""
    response = hub_client.send(
        HOOK_PATH, request, folder, route.checkout, forgiving=True, on_client_call=update
    )
    apply(response)
    reply.decided = True
    if code := response.get("failure"):
        context.home.log_failure(
            event.type, escape_controls(str(code))[:80], "the hub failed after part of its reply"
        )


def wait_for_mail(context: RequestContext, host: Host, event: HookEvent, route: Route) -> bool:
    """Wait for mail as `waking.wait` does, by polling a hub.

    A hub that is unavailable for a while does not end the wait.
    """
    hub_client, parent = HubClient(context, route.binding), os.getppid()

    def poll(waiter: str | None, **more: object) -> Any:
        request = {"look": {"host": host.name, "session": event.session, "waiter": waiter, **more}}
        return hub_client.send(WAKE_PATH, request, event.cwd, route.checkout, forgiving=True)

    waiter = None
    while os.getppid() == parent:
        response = None
        with suppress(Unavailable):
            response = None if context.home.is_paused() else poll(waiter)
        if response and not (waiter := response["waiter"]):
            break
        if response and response["text"]:
            try:
                host.wake(event.session, str(response["text"])[:MAX_START_BYTES])
            except Unavailable:
                poll(waiter, take_back=response["told"])
                raise
            return True
        time.sleep(_POLL_SECONDS)
    return False
