"""The routes that Treadle on another machine forwards to. They are not for other programs."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeVar

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from treadle.errors import BadInput, NotFound
from treadle.hub import callers, replies
from treadle.hub.core import Hub
from treadle.mcp import rests
from treadle.operations import completing, hooks, receiving, transfer_steps, unlisted, watching
from treadle.operations.catalogue import OPERATIONS
from treadle.operations.reception import Caller, HostedSite
from treadle.operations.site import ToolCall
from treadle.remote.envelope import Machine, Word
from treadle.request.client_calls import ClientCallNeeded

_FORWARDED = OPERATIONS | receiving.STEPS | transfer_steps.STEPS | unlisted.OPERATIONS


class _Envelope(msgspec.Struct):
    machine: Machine
    project: Word | None
    answers: dict[str, Any]
    arguments: dict[str, Any] = {}
    handle: Word | None = None
    tool_call: tuple[Word, dict[str, Any]] | None = None


class _Hook(_Envelope, kw_only=True):
    event: hooks.Event
    seconds: Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]
    spent: Annotated[int, msgspec.Meta(ge=0, le=1_000_000)]


class _Wake(_Envelope, kw_only=True):
    look: hooks.Look


class _Watch(_Envelope, kw_only=True):
    position: watching.Position | None


class _Complete(_Envelope, kw_only=True):
    kind: Word
    typed: Word


Sent = TypeVar("Sent", bound=_Envelope)


async def _read(hub: Hub, request: Request, kind: type[Sent]) -> tuple[Caller, Sent]:
    async with callers.token_first(hub, request):
        try:
            sent = msgspec.convert(await replies.json_body(request), kind)
        except (msgspec.ValidationError, UnicodeError) as error:
            message = f"The forwarded request is not valid: {str(error)[:200]}."
            hint = "Run the same release of Treadle as the hub does."
            raise BadInput("invalid_request", message, hint) from None
    caller = Caller(
        secret=replies.bearer(request),
        project=sent.project,
        handle=sent.handle,
        tool_call=sent.tool_call and ToolCall(*sent.tool_call),
        machine=sent.machine,
        answers=sent.answers,
    )
    return caller, sent


def routes(hub: Hub) -> list[Route]:
    async def at_site(caller: Caller, job: Callable[[HostedSite], object]) -> dict[str, object]:
        """The job's result, or what it must first ask of the caller's machine."""

        def result_or_question(site: HostedSite) -> dict[str, object]:
            try:
                return {"result": job(site)}
            except ClientCallNeeded as needed:
                return {**needed.reply}

        return await hub.at_site(caller, result_or_question)

    async def operation(request: Request) -> Response:
        caller, sent = await _read(hub, request, _Envelope)
        arguments = sent.arguments
        found = _FORWARDED.get(name := request.path_params["name"])
        if found is None:
            await hub.admit(caller)
            message = f"The hub has no operation {name[:80]!r}."
            raise NotFound("unknown_operation", message, "Upgrade Treadle on the hub.")

        fit = rests.fitting_forwarded(found, arguments, caller.tool_call)
        try:
            reply = await at_site(caller, lambda site: site.run(found, arguments, fit))
            return replies.as_json(reply)
        except Exception as error:
            return replies.failure(error, for_tools=caller.tool_call is not None)

    async def hook(request: Request) -> Response:
        caller, sent = await _read(hub, request, _Hook)
        handling = hooks.Handling(sent.event, sent.seconds, sent.spent)
        reply = await at_site(caller, handling.handle)
        return replies.as_json(reply if "result" in reply else {**reply, "said": handling.said()})

    async def wake(request: Request) -> Response:
        caller, sent = await _read(hub, request, _Wake)
        look = partial(hooks.look_for_mail, look=sent.look)
        return replies.as_json(await at_site(caller, look))

    async def watch(request: Request) -> Response:
        caller, sent = await _read(hub, request, _Watch)
        look = partial(watching.look_from, position=sent.position)
        return replies.as_json(await at_site(caller, look))

    async def complete(request: Request) -> Response:
        caller, sent = await _read(hub, request, _Complete)
        look = partial(completing.in_the_store, kind=sent.kind, typed=sent.typed)
        return replies.as_json(await at_site(caller, look))

    ends = {"operations/{name}": operation} | {e.__name__: e for e in (hook, wake, watch, complete)}
    return [Route(f"/forward/v1/{path}", end, methods=["POST"]) for path, end in ends.items()]
