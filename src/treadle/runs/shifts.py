"""The record of each `treadle work`: when it began, and why it stopped."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from treadle import system
from treadle.agents.actors import WORKER_LEASE_MINUTES
from treadle.board.model import Board
from treadle.remote import checkouts
from treadle.runs.model import Run
from treadle.runs.owners import Patrons
from treadle.store import journal
from treadle.store.database import Database
from treadle.text import MINUTE

if TYPE_CHECKING:
    from treadle.store.database import Row


@dataclass(frozen=True)
class Beat:
    """Where a worker is, and whom it works for."""

    repository: str
    clone: str
    machine: str
    patrons: Patrons

    @classmethod
    def decode(cls, text: str) -> "Beat":
        given = json.loads(text)
        return cls(**{**given, "patrons": Patrons(**given["patrons"])})

    def covers(self, run: Run) -> bool:
        is_here = checkouts.plain(run.clone) == self.clone and run.machine in (None, self.machine)
        can_fetch = run.repository == self.repository and run.can_travel()
        return (is_here or can_fetch) and self.patrons.include(run)


def begin(board: Board, beat: Beat, facts: Mapping[str, object]) -> int:
    own = system.process(os.getpid())
    with board.db.write(board.project):
        seq = journal.append(board.db, board.project, board.author, "work.start", facts)
        duty = {"beat": json.dumps(asdict(beat)), "seen_at": system.now()}
        board.db.insert("shifts", project=board.project, seq=seq, process=own and own.token, **duty)
    return seq


def renew(db: Database, project: str, shift: int) -> None:
    db.update("shifts", {"project": project, "seq": shift}, seen_at=system.now())


def _is_gone(process: str | None, seen_at: int | None) -> bool:
    """Of another machine's process, only its silence tells."""
    running = system.is_running(process) if process else None
    is_silent = seen_at is not None and system.now() - seen_at > WORKER_LEASE_MINUTES * MINUTE
    return is_silent if running is None else not running


def workers_for(board: Board, run: Run) -> int:
    """How many are on duty that would take this run."""
    sql = "SELECT * FROM shifts WHERE project = ? AND stop_seq IS NULL AND seen_at > ?"
    rows = board.db.query(sql, board.project, system.now() - WORKER_LEASE_MINUTES * MINUTE)
    alive = (row for row in rows if not _is_gone(row["process"], row["seen_at"]))
    return sum(Beat.decode(row["beat"]).covers(run) for row in alive)


def end(board: Board, shift: int, reason: str, detail: str, spent: float) -> None:
    with board.db.write(board.project):
        facts = {"shift": shift, "reason": reason, "spent_usd": round(spent, 6)}
        seq = journal.append(
            board.db, board.project, board.author, "work.stop", facts, {"detail": detail}
        )
        board.db.update("shifts", {"project": board.project, "seq": shift}, stop_seq=seq)


class Shift:
    """`reason` is None while it goes on."""

    def __init__(self, board: Board, row: "Row") -> None:
        seq, stop_seq = row["seq"], row["stop_seq"]
        start, stop = (journal.get(board.db, board.project, each) for each in (seq, stop_seq))
        self.began: int = start.at if start else 0
        self.stopped: int | None = stop.at if stop else None
        self.reason: str | None = stop.data["reason"] if stop else None
        self.spent: float | None = stop.data["spent_usd"] if stop else None
        self.detail: str = stop.texts.get("detail", "") if stop else "It is still at work."
        if not stop and _is_gone(row["process"], row["seen_at"]):
            self.reason = "killed"
            self.detail = "Its process is gone. `treadle work` carries its runs on."


def latest(board: Board) -> Shift | None:
    row = board.db.one(
        "SELECT * FROM shifts WHERE project = ? ORDER BY seq DESC LIMIT 1", board.project
    )
    return Shift(board, row) if row else None
