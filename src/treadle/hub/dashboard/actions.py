"""The handler of the dashboard's forms and buttons. Each runs an ordinary operation."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from treadle.errors import NotFound
from treadle.hub import replies
from treadle.hub.core import Hub
from treadle.hub.dashboard import login
from treadle.operations import (
    mail,
    memory_changes,
    notices,
    oversight,
    rotation,
    run_steering,
    tasks,
)
from treadle.operations.declare import Operation

ALLOWED_OPERATIONS: list[Operation[..., Any]] = [
    oversight.answer,
    oversight.approve,
    oversight.deny,
    oversight.access_set,
    rotation.rotation_cancel,
    tasks.task_add,
    tasks.task_update,
    tasks.task_note,
    mail.mail_send,
    mail.mail_reply,
    mail.mail_ack,
    notices.notice_post,
    memory_changes.memory_close,
    run_steering.merge,
    run_steering.run_revise,
    run_steering.run_recheck,
    run_steering.run_cancel,
]
"""The operations that a browser session may run.

A session is only a cookie, so it gets no more than the pages need: it cannot create a token.
"""


async def handle_action(hub: Hub, request: Request) -> Response:
    """Run the operation that the path names, detached if it can be."""
    login.require_same_origin(request)
    name = request.path_params["name"]
    operation = next((each for each in ALLOWED_OPERATIONS if each.name == name), None)
    if operation is None:
        message = f"The dashboard has no action {name[:80]!r}."
        raise NotFound("unknown_operation", message, "Load the page again.")
    arguments = await replies.read_json_body(request)
    if "detach" in operation.parameters:
        arguments["detach"] = True
    return replies.json_response(
        await hub.call(login.caller_from_cookie(request), operation, arguments)
    )
