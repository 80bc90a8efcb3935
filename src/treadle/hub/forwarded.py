"""The routes to which Treadle on a client's machine forwards. They are not a public API."""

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
from treadle.operations.reception import HubCaller, HubExecutor
from treadle.operations.site import ToolCall
from treadle.remote.envelope import MachineInfo, ShortText
from treadle.request.client_calls import ClientCallNeeded

_FORWARDED_OPERATIONS = OPERATIONS | receiving.STEPS | transfer_steps.STEPS | unlisted.OPERATIONS


class _Envelope(msgspec.Struct):
    """The body of a forwarded request."""

    machine: MachineInfo
    project: ShortText | None
    answers: dict[str, Any]
    arguments: dict[str, Any] = {}
    handle: ShortText | None = None
    tool_call: tuple[ShortText, dict[str, Any]] | None = None


class _HookEnvelope(_Envelope, kw_only=True):
    """A forwarded hook event."""

    event: hooks.ForwardedEvent
    seconds: Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]
    spent: Annotated[int, msgspec.Meta(ge=0, le=1_000_000)]


class _WakeEnvelope(_Envelope, kw_only=True):
    """A forwarded check for mail that should wake an idle session."""

    look: hooks.MailPoll


class _WatchEnvelope(_Envelope, kw_only=True):
    """A forwarded poll of `mail watch`."""

    position: watching.Cursor | None


class _CompleteEnvelope(_Envelope, kw_only=True):
    """A forwarded shell completion request."""

    kind: ShortText
    typed: ShortText


EnvelopeT = TypeVar("EnvelopeT", bound=_Envelope)


async def _parse_request(
    hub: Hub, request: Request, envelope_type: type[EnvelopeT]
) -> tuple[HubCaller, EnvelopeT]:
    """Validate a forwarded request, and return its caller and its envelope."""
    async with callers.auth_errors_first(hub, request):
        try:
            body = msgspec.convert(await replies.read_json_body(request), envelope_type)
        except (msgspec.ValidationError, UnicodeError) as error:
            message = f"The forwarded request is not valid: {str(error)[:200]}."
            hint = "Run the same release of Treadle as the hub does."
            raise BadInput("invalid_request", message, hint) from None
    caller = HubCaller(
        secret=replies.bearer_token(request),
        project=body.project,
        handle=body.handle,
        tool_call=body.tool_call and ToolCall(*body.tool_call),
        machine=body.machine,
        answers=body.answers,
    )
    return caller, body


def routes(hub: Hub) -> list[Route]:
    """Return the routes under `/forward/v1/`. All but the first are named after their handler."""

    async def run_as_caller(
        caller: HubCaller, job: Callable[[HubExecutor], object]
    ) -> dict[str, object]:
        """Return the job's result, or the client call that it needs first."""

        def result_or_client_call(executor: HubExecutor) -> dict[str, object]:
            try:
                return {"result": job(executor)}
            except ClientCallNeeded as needed:
                return {**needed.reply}

        return await hub.run_as_caller(caller, result_or_client_call)

    async def operation(request: Request) -> Response:
        caller, body = await _parse_request(hub, request, _Envelope)
        arguments = body.arguments
        found = _FORWARDED_OPERATIONS.get(name := request.path_params["name"])
        if found is None:
            await hub.authenticate(caller)
            message = f"The hub has no operation {name[:80]!r}."
            raise NotFound("unknown_operation", message, "Upgrade Treadle on the hub.")

        fit = rests.forwarded_truncator(found, arguments, caller.tool_call)
        try:
            reply = await run_as_caller(
                caller, lambda executor: executor.run(found, arguments, fit)
            )
            return replies.json_response(reply)
        except Exception as error:
            return replies.error_response(error, for_tools=caller.tool_call is not None)

    async def hook(request: Request) -> Response:
        caller, body = await _parse_request(hub, request, _HookEnvelope)
        handling = hooks.EventHandler(body.event, body.seconds, body.spent)
        reply = await run_as_caller(caller, handling.handle)
        return replies.json_response(
            reply if "result" in reply else {**reply, "said": handling.response()}
        )

    async def wake(request: Request) -> Response:
        caller, body = await _parse_request(hub, request, _WakeEnvelope)
        look = partial(hooks.poll_mail, poll=body.look)
        return replies.json_response(await run_as_caller(caller, look))

    async def watch(request: Request) -> Response:
        caller, body = await _parse_request(hub, request, _WatchEnvelope)
        look = partial(watching.poll_store, cursor=body.position)
        return replies.json_response(await run_as_caller(caller, look))

    async def complete(request: Request) -> Response:
        caller, body = await _parse_request(hub, request, _CompleteEnvelope)
        look = partial(completing.complete_from_store, kind=body.kind, typed=body.typed)
        return replies.json_response(await run_as_caller(caller, look))

    endpoints = {"operations/{name}": operation} | {
        e.__name__: e for e in (hook, wake, watch, complete)
    }
    return [
        Route(f"/forward/v1/{path}", endpoint, methods=["POST"])
        for path, endpoint in endpoints.items()
    ]
