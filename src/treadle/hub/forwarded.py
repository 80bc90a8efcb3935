"""The routes that Treadle on another machine forwards to. They are not for other programs."""

from collections.abc import Callable
from typing import Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from treadle.errors import BadInput, NotFound
from treadle.hub import replies
from treadle.hub.core import Hub
from treadle.mcp import bounds
from treadle.operations.catalogue import OPERATIONS
from treadle.operations.reception import Caller, Reception
from treadle.operations.site import ToolCall
from treadle.remote.asking import Unanswered
from treadle.remote.envelope import Machine, Word


class _Envelope(msgspec.Struct):
    machine: Machine
    project: Word | None
    answers: dict[str, Any]
    arguments: dict[str, Any] = {}
    handle: Word | None = None
    tool_call: tuple[Word, dict[str, Any]] | None = None


async def _read(request: Request) -> tuple[Caller, dict[str, Any]]:
    try:
        sent = msgspec.convert(await replies.json_body(request), _Envelope)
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
    return caller, sent.arguments


def _result_or_question(work: Callable[[], object]) -> dict[str, object]:
    try:
        return {"result": work()}
    except Unanswered as asked:
        return {"question": asked.question, "options": asked.options}


def routes(hub: Hub) -> list[Route]:
    async def operation(request: Request) -> Response:
        caller, arguments = await _read(request)
        found = OPERATIONS.get(name := request.path_params["name"])
        if found is None:
            message = f"The hub has no operation {name[:80]!r}."
            raise NotFound("unknown_operation", message, "Upgrade Treadle on the hub.")

        def fit(result: Any) -> Any:  # here, since only what is passed on counts as shown
            return bounds.fit(result, arguments) if caller.tool_call else result

        def work(reception: Reception) -> dict[str, object]:
            return _result_or_question(lambda: reception.run(caller, found, arguments, fit))

        try:
            return replies.as_json(await hub.work(work))
        except Exception as error:
            return replies.failure(error, for_tools=caller.tool_call is not None)

    return [Route("/forward/v1/operations/{name}", operation, methods=["POST"])]
