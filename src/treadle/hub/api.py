"""The HTTP API: `POST /api/v1/<operation>`, its OpenAPI document, and login links.

Any program that has a token can call every operation.
"""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from treadle.errors import NotFound
from treadle.hub import http_helpers, openapi
from treadle.hub.openapi import API_PREFIX
from treadle.hub.state import Hub
from treadle.operations.admin.local_hub import LOGIN_LINK_PATH
from treadle.operations.core.declare import Operation
from treadle.operations.registry import OPERATIONS


def _find_operation(name: str) -> Operation[..., Any]:
    if name not in OPERATIONS:
        message = f"There is no operation {name[:80]!r}."
        raise NotFound("unknown_operation", message, f"GET {API_PREFIX}/openapi.json lists them.")
    return OPERATIONS[name]


def routes(hub: Hub) -> list[Route]:
    """Return the routes for operations and for the OpenAPI document."""

    async def call(request: Request) -> Response:
        async with http_helpers.auth_errors_first(hub, request):
            operation = _find_operation(request.path_params["name"])
            arguments = await http_helpers.read_json_body(request)
            caller = http_helpers.caller_from_request(request, arguments.pop("project", None))
            if operation.writes:
                header_keys = http_helpers.header_values(request, "Idempotency-Key")
                keys = [arguments.get("key"), *header_keys]
                arguments["key"] = http_helpers.single_value("idempotency key", keys)
        return http_helpers.json_response(await hub.call(caller, operation, arguments))

    def openapi_document(request: Request) -> Response:
        return Response(openapi.document_json(), media_type="application/json")

    return [
        Route("/openapi.json", openapi_document),
        Route(f"{API_PREFIX}/openapi.json", openapi_document),
        Route(API_PREFIX + "/{name}", call, methods=["POST"]),
    ]


def login_link_routes(hub: Hub) -> list[Route]:
    """Return the route on which `treadle hub open` exchanges a token for a one-time code."""

    async def create_code(request: Request) -> Response:
        caller = http_helpers.caller_from_token(request)
        code = await hub.run_in_thread(lambda connection: connection.create_login_code(caller))
        return http_helpers.json_response({"code": code})

    return [Route(LOGIN_LINK_PATH, create_code, methods=["POST"])]
