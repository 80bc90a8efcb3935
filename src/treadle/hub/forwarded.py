"""The routes for requests that a remote client forwards. They are not a public API."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeVar

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from treadle.errors import BadInput, NotFound
from treadle.hub import http_helpers
from treadle.hub.state import Hub
from treadle.mcp import continuation
from treadle.operations import compat
from treadle.operations.admin import import_export_hub, project_move_hub
from treadle.operations.core.hub_executor import HubCaller, HubExecutor
from treadle.operations.internal import hub_hooks, shell_completion
from treadle.operations.mail import inbox_watch
from treadle.operations.registry import OPERATIONS
from treadle.operations.tasks import reservations
from treadle.remote.envelope import MachineInfo, ShortText
from treadle.request.client_calls import ClientCallNeeded
from treadle.request.context import ToolCall

_FORWARDED_OPERATIONS = (
    OPERATIONS
    | project_move_hub.STEPS
    | import_export_hub.STEPS
    | compat.OPERATIONS
    | reservations.OPERATIONS
)


class _Envelope(msgspec.Struct):
    """The body of a forwarded request."""

    machine: MachineInfo
    project: ShortText | None
    answers: dict[str, Any]  # the results of client calls
    arguments: dict[str, Any] = {}
    handle: ShortText | None = None
    tool_call: tuple[ShortText, dict[str, Any]] | None = None


class _HookEnvelope(_Envelope, kw_only=True):
    """A forwarded hook event."""

    event: hub_hooks.ForwardedEvent
    seconds: Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]  # left until the hook's deadline
    spent: Annotated[int, msgspec.Meta(ge=0, le=1_000_000)]  # bytes of output so far


class _WakeEnvelope(_Envelope, kw_only=True):
    """A forwarded check for mail that should wake an idle session."""

    poll: hub_hooks.MailPoll = msgspec.field(name="look")


class _WatchEnvelope(_Envelope, kw_only=True):
    """A forwarded poll of `mail watch`."""

    cursor: inbox_watch.Cursor | None = msgspec.field(name="position")


class _CompleteEnvelope(_Envelope, kw_only=True):
    """A forwarded shell completion request."""

    kind: ShortText
    typed: ShortText


EnvelopeT = TypeVar("EnvelopeT", bound=_Envelope)


async def _parse_request(
    hub: Hub, request: Request, envelope_type: type[EnvelopeT]
) -> tuple[HubCaller, EnvelopeT]:
    """Validate a forwarded request, and return its caller and its envelope."""
    async with http_helpers.auth_errors_first(hub, request):
        try:
            body = msgspec.convert(await http_helpers.read_json_body(request), envelope_type)
        except (msgspec.ValidationError, UnicodeError) as error:
            message = f"The forwarded request is not valid: {str(error)[:200]}."
            hint = "Run the same release of Treadle as the hub does."
            raise BadInput("invalid_request", message, hint) from None
    caller = HubCaller(
        secret=http_helpers.bearer_token(request),
        project=body.project,
        handle=body.handle,
        tool_call=body.tool_call and ToolCall(*body.tool_call),
        machine=body.machine,
        answers=body.answers,
    )
    return caller, body


def routes(hub: Hub) -> list[Route]:
    """Return the routes under `/forward/v1/`."""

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

    async def run_operation(request: Request) -> Response:
        caller, body = await _parse_request(hub, request, _Envelope)
        arguments = body.arguments
        operation = _FORWARDED_OPERATIONS.get(name := request.path_params["name"])
        if operation is None:
            await hub.authenticate(caller)
            message = f"The hub has no operation {name[:80]!r}."
            raise NotFound(
                "unknown_operation", message, "Run the same release here and on the hub."
            )

        truncate = continuation.forwarded_truncator(operation, arguments, caller.tool_call)
        try:
            reply = await run_as_caller(
                caller, lambda executor: executor.run(operation, arguments, truncate)
            )
            return http_helpers.json_response(reply)
        except Exception as error:
            return http_helpers.error_response(error, for_tools=caller.tool_call is not None)

    async def hook(request: Request) -> Response:
        caller, body = await _parse_request(hub, request, _HookEnvelope)
        handler = hub_hooks.EventHandler(body.event, body.seconds, body.spent)
        reply = await run_as_caller(caller, handler.handle)
        return http_helpers.json_response(  # "said" is the output before the client call
            reply if "result" in reply else {**reply, "said": handler.response()}
        )

    async def wake(request: Request) -> Response:
        caller, body = await _parse_request(hub, request, _WakeEnvelope)
        job = partial(hub_hooks.poll_mail, poll=body.poll)
        return http_helpers.json_response(await run_as_caller(caller, job))

    async def watch(request: Request) -> Response:
        caller, body = await _parse_request(hub, request, _WatchEnvelope)
        job = partial(inbox_watch.poll_store, cursor=body.cursor)
        return http_helpers.json_response(await run_as_caller(caller, job))

    async def complete(request: Request) -> Response:
        caller, body = await _parse_request(hub, request, _CompleteEnvelope)
        job = partial(shell_completion.complete_from_store, kind=body.kind, typed=body.typed)
        return http_helpers.json_response(await run_as_caller(caller, job))

    endpoints = {
        "operations/{name}": run_operation,
        "hook": hook,
        "wake": wake,
        "watch": watch,
        "complete": complete,
    }
    return [
        Route(f"/forward/v1/{path}", endpoint, methods=["POST"])
        for path, endpoint in endpoints.items()
    ]
