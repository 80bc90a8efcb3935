"""The HTTP API: `POST /api/v1/<operation>`, its OpenAPI document, and login links.

Any program that has a token can call every operation.
"""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from treadle.errors import NotFound
from treadle.hub import callers, openapi, replies
from treadle.hub.core import Hub
from treadle.hub.openapi import API_PREFIX
from treadle.operations.catalogue import OPERATIONS
from treadle.operations.declare import Operation


def _find_operation(name: str) -> Operation[..., Any]:
    if name not in OPERATIONS:
        message = f"There is no operation {name[:80]!r}."
        raise NotFound("unknown_operation", message, f"GET {API_PREFIX}/openapi.json lists them.")
    return OPERATIONS[name]


def routes(hub: Hub) -> list[Route]:
    """Return the routes for operations and for the OpenAPI document."""

    async def call(request: Request) -> Response:
        async with callers.auth_errors_first(hub, request):
            operation = _find_operation(request.path_params["name"])
            arguments = await replies.read_json_body(request)
            caller = callers.caller_from_request(request, arguments.pop("project", None))
            if operation.writes:
                keys = [arguments.get("key"), *callers.header_values(request, "Idempotency-Key")]
                arguments["key"] = callers.single_value("idempotency key", keys)
        return replies.json_response(await hub.call(caller, operation, arguments))

    def describe(request: Request) -> Response:
        return Response(openapi.document_json(), media_type="application/json")

    return [
        Route("/openapi.json", describe),
        Route(f"{API_PREFIX}/openapi.json", describe),
        Route(API_PREFIX + "/{name}", call, methods=["POST"]),
    ]
