"""The response type for questions and effect requests, the same in every interface."""

from typing import TypedDict

from treadle.approvals import operator_requests, questions
from treadle.board.model import Board, Task
from treadle.operations.core.responses import mask, task_ids
from treadle.util.text import iso_timestamp


class OperatorRequestResponse(TypedDict):
    """A question or an effect request, with the operator's answer.

    `resumed` has the runs that the call which closed it has queued again. With `needs_worker`, one
    of them goes on only once `treadle work` is run.
    """

    id: str
    kind: str
    state: str
    at: str
    by: str
    text: str | None
    options: list[str]
    blocks: list[str]
    answer: str | None
    chosen: int | None
    target: str | None
    expires: str | None
    allowed: bool
    resumed: list[str]
    needs_worker: bool


def _answer_text(board: Board, request: operator_requests.OperatorRequest) -> str | None:
    text = operator_requests.reply_text(board, request) if request.state == "answered" else None
    return text and mask(text)


def request_response(
    board: Board, request: operator_requests.OperatorRequest, *, allowed: bool = False
) -> OperatorRequestResponse:
    """Build a request's response. `allowed` is true only for the call that uses a grant."""
    event = request.event
    text = event.texts.get("question") or event.texts.get("why")
    return {
        "id": request.id,
        "kind": event.data.get("effect", request.kind),
        "state": request.state,
        "at": iso_timestamp(event.at),
        "by": event.handle,
        "text": text and mask(text),
        "options": [mask(option) for option in questions.options(request)],
        "blocks": task_ids(event.data.get("blocks", [])),
        "answer": _answer_text(board, request),
        "chosen": None if request.chosen is None else request.chosen + 1,
        "target": event.texts.get("target"),
        "expires": iso_timestamp(request.expires_at) if request.expires_at else None,
        "allowed": allowed,
        "resumed": [],
        "needs_worker": False,
    }


def task_questions(board: Board, task: Task) -> list[OperatorRequestResponse]:
    """Return the questions about a task."""
    return [request_response(board, question) for question in questions.for_task(board, task)]
