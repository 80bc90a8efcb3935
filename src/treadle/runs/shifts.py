"""The record of each `treadle work`: when it began, and why it stopped."""

import os
from collections.abc import Mapping

from treadle import system
from treadle.board.model import Board
from treadle.store import journal


def begin(board: Board, facts: Mapping[str, object]) -> int:
    own = system.process(os.getpid())
    with board.db.write(board.project):
        seq = journal.append(board.db, board.project, board.actor, "work.start", facts)
        board.db.insert("shifts", project=board.project, seq=seq, process=own and own.token)
    return seq


def end(board: Board, shift: int, reason: str, detail: str, spent: float) -> None:
    with board.db.write(board.project):
        facts = {"shift": shift, "reason": reason, "spent_usd": round(spent, 6)}
        seq = journal.append(
            board.db, board.project, board.actor, "work.stop", facts, {"detail": detail}
        )
        board.db.update("shifts", {"project": board.project, "seq": shift}, stop_seq=seq)


class Shift:
    """`reason` is None while it goes on."""

    def __init__(self, board: Board, seq: int, stop_seq: int | None, process: str | None) -> None:
        start, stop = (journal.get(board.db, board.project, each) for each in (seq, stop_seq))
        self.began: int = start.at if start else 0
        self.stopped: int | None = stop.at if stop else None
        self.reason: str | None = stop.data["reason"] if stop else None
        self.spent: float | None = stop.data["spent_usd"] if stop else None
        self.detail: str = stop.texts.get("detail", "") if stop else "It is still at work."
        if not stop and process and system.is_running(process) is False:
            self.reason, self.detail = (
                "killed",
                "Its process is gone. `treadle work` carries its runs on.",
            )


def latest(board: Board) -> Shift | None:
    row = board.db.one(
        "SELECT * FROM shifts WHERE project = ? ORDER BY seq DESC LIMIT 1", board.project
    )
    return Shift(board, row["seq"], row["stop_seq"], row["process"]) if row else None
