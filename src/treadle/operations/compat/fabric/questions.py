"""Questions to the operator for Fabric's tools, which poll for the answer."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from treadle.approvals import operator_requests
from treadle.board.model import Board
from treadle.errors import NotFound
from treadle.operations.approvals import operator_decisions, request_responses
from treadle.operations.approvals.request_responses import OperatorRequestResponse
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import operation


class QuestionReceipt(TypedDict):
    """The result of `question_put`."""

    id: str
    repeated: bool


@operation("write")
def question_put(
    board: Board,
    text: Annotated[str, a.Prose(8_000, lines=True)],
    *,
    options: Annotated[Sequence[str], a.Prose(300)] = (),
    blocks: a.TaskIds = (),
    key: a.Key = None,
) -> QuestionReceipt:
    """Call `ask`, which has no `repeated`, and limits too low for the details that Fabric adds."""
    question = operator_decisions.ask.function(board, text, options=options, blocks=blocks)
    return {"id": question["id"], "repeated": False}


@operation("read")
def question_show(board: Board, id: operator_decisions.RequestId) -> OperatorRequestResponse:
    """Read a question, and its answer if it has one.

    No public operation finds one by id: `whoami` has only open ones, `task_show` only a task's.
    """
    request = operator_requests.get(board, id)
    if request.kind != operator_requests.QUESTION:
        message = f"{request.id} asks for approval, and is no question."
        raise NotFound("no_such_question", message, "Make the same request again to see.")
    return request_responses.request_response(board, request)
