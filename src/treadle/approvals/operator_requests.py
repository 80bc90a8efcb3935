"""Storage for questions and effect requests: an agent opens one, and the operator decides."""

from __future__ import annotations

import re

from treadle.agents import actors
from treadle.board.model import Board
from treadle.errors import BadInput, NotFound
from treadle.platform import system
from treadle.store import journal
from treadle.util.text import OperatorText, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row

QUESTION, EFFECT = "question", "effect"
_KINDS = {"Q": QUESTION, "E": EFFECT}


class OperatorRequest:
    """A question or an effect request. In SQL it is a row of `petitions`."""

    def __init__(self, row: Row) -> None:
        self.event = journal.Event(row)
        self.kind: str = row["sort"]
        self.num: int = row["num"]
        self.id = f"{self.kind[0].upper()}-{self.num:04d}"
        self.reply: str | None = row["reply"]
        self.chosen: int | None = row["chosen"]
        self.expires_at: int | None = row["expires_at"]
        has_expired = row["state"] == "approved" and row["expires_at"] <= system.now()
        self.state: str = "expired" if has_expired else row["state"]


def select(board: Board, clause: str, *parameters: object) -> list[OperatorRequest]:
    """Return the requests that fit an SQL condition on `p`, oldest first."""
    rows = board.db.query(
        "SELECT e.*, p.kind AS sort, num, state, reply, chosen, expires_at FROM petitions p"
        " JOIN events e ON e.project = p.project AND e.seq = p.seq"
        f" WHERE p.project = ? AND {clause}",
        board.project,
        *parameters,
    )
    return sorted(map(OperatorRequest, rows), key=lambda request: request.event.seq)


def get(board: Board, reference: str) -> OperatorRequest:
    """Return the request with an id such as Q-0001 or E-0001."""
    hint = "`treadle waiting` lists what is open."
    match = re.fullmatch(r"([QE])-?([0-9]{1,9})", reference.upper())
    if match is None:
        message = f"{reference[:80]!r} is not an id like Q-0001 (a question) or E-0001 (an effect)."
        raise BadInput("invalid_id", message, hint)
    kind = _KINDS[match[1]]
    for request in select(board, "p.kind = ? AND num = ?", kind, int(match[2])):
        return request
    message = f"There is no {kind} {reference.upper()} in the project {board.project}."
    raise NotFound(f"no_such_{kind}", message, hint)


def reply_text(board: Board, request: OperatorRequest) -> str | None:
    """Return the operator's latest word on a request, if there is any."""
    if request.reply is None:
        return None
    from treadle.mail import messages  # most tasks have no question

    return messages.by_ids(board.db, [request.reply])[0].body


def describe(board: Board, request: OperatorRequest) -> str:
    """Return a request and its outcome as text."""
    texts, reply = request.event.texts, reply_text(board, request)
    asked = texts.get("question") or f"{request.event.data.get('effect')} {texts.get('target')}"
    outcome = f"The operator {request.state} it: {reply}" if reply else f"It is {request.state}."
    return (OperatorText if reply else str)(f"{asked}\n\n{outcome}")


def next_number(board: Board, kind: str) -> int:
    sql = "SELECT MAX(num) FROM petitions WHERE project = ? AND kind = ?"
    return int(board.db.value(sql, board.project, kind) or 0) + 1


def create(
    board: Board, kind: str, data: dict[str, object], texts: dict[str, str]
) -> OperatorRequest:
    """Open a request of this kind by the board's actor."""
    db, key, num = board.db, {"project": board.project, "kind": kind}, next_number(board, kind)
    seq = journal.append(
        db, board.project, board.author, f"{kind}.open", {"num": num, **data}, texts
    )
    db.insert("petitions", **key, num=num, seq=seq, actor=board.actor.id, state="open")
    return get(board, f"{kind[0]}{num}")


def set_state(
    board: Board,
    request: OperatorRequest,
    state: str,
    texts: dict[str, str] | None = None,
    /,
    **columns: object,
) -> OperatorRequest:
    """Change a request's state, journal that, and return the request as it now is."""
    key = {"project": board.project, "kind": request.kind, "num": request.num}
    data = {"num": request.num, **columns}
    journal.append(board.db, board.project, board.author, f"{request.kind}.{state}", data, texts)
    board.db.update("petitions", key, state=state, **columns)
    return get(board, request.id)


def decide(
    board: Board, request: OperatorRequest, state: str, text: str, **columns: object
) -> OperatorRequest:
    """Record the operator's decision, and mail it to the asker. Only the record counts."""
    from treadle.mail import sending  # most commands only read requests

    to = sending.MailAddress(board.project, actors.get(board.db, request.event.actor))
    subject = f"{request.id} {state}"
    if request.kind == QUESTION:
        subject += f": {shorten(request.event.texts['question'], 160)}"
    reply = sending.send(board, to, text, kind="answer", subject=subject)
    return set_state(board, request, state, reply=reply, **columns)
