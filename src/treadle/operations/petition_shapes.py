"""Questions and effect requests as every door returns them."""

from typing import TypedDict

from treadle.board.model import Board, Task
from treadle.operations.shapes import ids, masked
from treadle.oversight import petitions, questions
from treadle.text import timestamp


class Petition(TypedDict):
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


def _answer(board: Board, petition: petitions.Petition) -> str | None:
    if petition.state != "answered" or petition.reply is None:
        return None
    from treadle.mail import messages  # most tasks have no question

    return masked(messages.by_ids(board.db, [petition.reply])[0].body)


def of(board: Board, petition: petitions.Petition, *, allowed: bool = False) -> Petition:
    """`allowed` is true only for the one request that uses a grant up."""
    event = petition.event
    text = event.texts.get("question") or event.texts.get("why")
    return {
        "id": petition.id,
        "kind": event.data.get("effect", petition.kind),
        "state": petition.state,
        "at": timestamp(event.at),
        "by": event.handle,
        "text": text and masked(text),
        "options": [masked(option) for option in questions.options(petition)],
        "blocks": ids(event.data.get("blocks", [])),
        "answer": _answer(board, petition),
        "chosen": None if petition.chosen is None else petition.chosen + 1,
        "target": event.texts.get("target"),
        "expires": timestamp(petition.expires_at) if petition.expires_at else None,
        "allowed": allowed,
    }


def about(board: Board, task: Task) -> list[Petition]:
    return [of(board, question) for question in questions.about(board, task)]
