"""What a page's forms and buttons do. Each is an operation, under its own rules."""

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

OFFERED: list[Operation[..., Any]] = [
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
"""A session is a cookie, so it gets no more than the pages need: it cannot make a token."""


async def act(hub: Hub, request: Request) -> Response:
    login.require_own_page(request)
    name = request.path_params["name"]
    operation = next((each for each in OFFERED if each.name == name), None)
    if operation is None:
        message = f"The dashboard has no action {name[:80]!r}."
        raise NotFound("unknown_operation", message, "Load the page again.")
    given = await replies.json_body(request)
    if "detach" in operation.parameters:
        given["detach"] = True
    return replies.as_json(await hub.call(login.caller(request), operation, given))
