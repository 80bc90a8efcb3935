"""What questions and effect requests share: an agent puts one, and the operator settles it."""

from __future__ import annotations

import re

from treadle import system
from treadle.board.model import Board
from treadle.errors import BadInput, NotFound
from treadle.store import journal
from treadle.text import shortened

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row

QUESTION, EFFECT = "question", "effect"
_KINDS = {"Q": QUESTION, "E": EFFECT}


class Petition:
    def __init__(self, row: Row) -> None:
        self.event = journal.Event(row)
        self.kind: str = row["sort"]
        self.num: int = row["num"]
        self.id = f"{self.kind[0].upper()}-{self.num:04d}"
        self.reply: str | None = row["reply"]
        self.chosen: int | None = row["chosen"]
        self.expires_at: int | None = row["expires_at"]
        has_run_out = row["state"] == "approved" and row["expires_at"] <= system.now()
        self.state: str = "expired" if has_run_out else row["state"]


def select(board: Board, clause: str, *parameters: object) -> list[Petition]:
    """Those that fit an SQL condition on `p`, oldest first."""
    rows = board.db.query(
        "SELECT e.*, p.kind AS sort, num, state, reply, chosen, expires_at FROM petitions p"
        " JOIN events e ON e.project = p.project AND e.seq = p.seq"
        f" WHERE p.project = ? AND {clause}",
        board.project,
        *parameters,
    )
    return sorted(map(Petition, rows), key=lambda petition: petition.event.seq)


def get(board: Board, reference: str) -> Petition:
    hint = "`treadle waiting` lists what is open."
    match = re.fullmatch(r"([QE])-?([0-9]{1,9})", reference.upper())
    if match is None:
        message = f"{reference[:80]!r} is not an id like Q-0001 (a question) or E-0001 (an effect)."
        raise BadInput("invalid_id", message, hint)
    kind = _KINDS[match[1]]
    for found in select(board, "p.kind = ? AND num = ?", kind, int(match[2])):
        return found
    message = f"There is no {kind} {reference.upper()} in the project {board.project}."
    raise NotFound(f"no_such_{kind}", message, hint)


def next_number(board: Board, kind: str) -> int:
    sql = "SELECT MAX(num) FROM petitions WHERE project = ? AND kind = ?"
    return int(board.db.value(sql, board.project, kind) or 0) + 1


def put(board: Board, kind: str, data: dict[str, object], texts: dict[str, str]) -> Petition:
    db, key, num = board.db, {"project": board.project, "kind": kind}, next_number(board, kind)
    seq = journal.append(
        db, board.project, board.author, f"{kind}.open", {"num": num, **data}, texts
    )
    db.insert("petitions", **key, num=num, seq=seq, actor=board.actor.id, state="open")
    return get(board, f"{kind[0]}{num}")


def move(board: Board, petition: Petition, state: str, **facts: object) -> Petition:
    key = {"project": board.project, "kind": petition.kind, "num": petition.num}
    data = {"num": petition.num, **facts}
    journal.append(board.db, board.project, board.author, f"{petition.kind}.{state}", data)
    board.db.update("petitions", key, state=state, **facts)
    return get(board, petition.id)


def decide(board: Board, petition: Petition, state: str, text: str, **facts: object) -> Petition:
    """Record the operator's word, and mail it. The record is what counts; the mail only tells."""
    from treadle.mail import sending  # most commands only read petitions

    to = sending.back_to(board.db, board.project, petition.event.actor)
    subject = f"{petition.id} {state}"
    if petition.kind == QUESTION:
        subject += f": {shortened(petition.event.texts['question'], 160)}"
    reply = sending.send(board, to, text, kind="answer", subject=subject)
    return move(board, petition, state, reply=reply, **facts)
