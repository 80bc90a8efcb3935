"""The handler of the dashboard's forms and buttons. Each runs an ordinary operation."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from treadle.errors import NotFound
from treadle.hub import http_helpers
from treadle.hub.dashboard import login
from treadle.hub.state import Hub
from treadle.operations.approvals import operator_decisions
from treadle.operations.core.declare import Operation
from treadle.operations.mail import messaging, notices
from treadle.operations.memory import editing
from treadle.operations.rotation import handover
from treadle.operations.runs import review, steer, takeover
from treadle.operations.tasks import claims, tasks

ALLOWED_OPERATIONS: list[Operation[..., Any]] = [
    operator_decisions.answer,
    operator_decisions.approve,
    operator_decisions.deny,
    operator_decisions.access_set,
    handover.rotation_cancel,
    tasks.task_add,
    tasks.task_update,
    tasks.task_note,
    claims.release,
    review.task_accept,
    review.task_revise,
    messaging.mail_send,
    messaging.mail_reply,
    messaging.mail_ack,
    notices.notice_post,
    editing.memory_close,
    steer.merge,
    steer.run_revise,
    steer.run_recheck,
    steer.run_cancel,
    steer.run_dismiss,
    takeover.run_resume,
]
"""The operations that a browser session may run.

A session is only a cookie, so it may run only what the pages need. It cannot create a token.
"""


async def handle_action(hub: Hub, request: Request) -> Response:
    """Run the operation that the path names, detached if it starts agents."""
    login.require_same_origin(request)
    name = request.path_params["name"]
    operation = next((allowed for allowed in ALLOWED_OPERATIONS if allowed.name == name), None)
    if operation is None:
        message = f"The dashboard has no action {name[:80]!r}."
        raise NotFound("unknown_operation", message, "Load the page again.")
    arguments = await http_helpers.read_json_body(request)
    if operation.starts_agents:
        arguments["detach"] = True
    return http_helpers.json_response(
        await hub.call(login.caller_from_cookie(request), operation, arguments)
    )
