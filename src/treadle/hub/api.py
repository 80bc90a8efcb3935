"""`POST /api/v1/<operation>`: every operation, for any program that has a token."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from treadle.errors import NotFound
from treadle.hub import callers, openapi, replies
from treadle.hub.core import Hub
from treadle.hub.openapi import PREFIX
from treadle.operations.catalogue import OPERATIONS
from treadle.operations.declare import Operation


def _named(name: str) -> Operation[..., Any]:
    if name not in OPERATIONS:
        message = f"There is no operation {name[:80]!r}."
        raise NotFound("unknown_operation", message, f"GET {PREFIX}/openapi.json lists them.")
    return OPERATIONS[name]


def routes(hub: Hub) -> list[Route]:
    async def call(request: Request) -> Response:
        async with callers.token_first(hub, request):
            operation = _named(request.path_params["name"])
            arguments = await replies.json_body(request)
            caller = callers.of(request, arguments.pop("project", None))
            if operation.writes:
                keys = [arguments.get("key"), *callers.header(request, "Idempotency-Key")]
                arguments["key"] = callers.agreed("idempotency key", keys)
        return replies.as_json(await hub.call(caller, operation, arguments))

    def describe(request: Request) -> Response:
        return Response(openapi.text(), media_type="application/json")

    return [
        Route("/openapi.json", describe),
        Route(f"{PREFIX}/openapi.json", describe),
        Route(PREFIX + "/{name}", call, methods=["POST"]),
    ]
