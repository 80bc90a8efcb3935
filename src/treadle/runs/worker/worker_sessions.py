"""The record of each `treadle work`: its scope, when it began, and why it stopped.

Each is a row of the table `shifts`.
"""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from treadle.agents.actors import WORKER_LEASE_MINUTES
from treadle.board.model import Board
from treadle.platform import system
from treadle.remote import checkouts
from treadle.runs.model import Run
from treadle.runs.owners import OwnerFilter
from treadle.store import journal
from treadle.store.database import Database
from treadle.util.text import MINUTE

if TYPE_CHECKING:
    from treadle.store.database import Row


@dataclass(frozen=True)
class WorkerScope:
    """A worker's clone and machine, and the owners whose runs it takes.

    It is stored as JSON in `shifts.beat`, where `owner_filter` has the key `patrons`.
    """

    repository: str
    clone: str
    machine: str
    owner_filter: OwnerFilter

    @classmethod
    def decode(cls, text: str) -> "WorkerScope":
        stored = json.loads(text)
        owner_filter = OwnerFilter(**stored.pop("patrons"))
        return cls(**stored, owner_filter=owner_filter)

    def encode(self) -> str:
        stored = asdict(self)
        stored["patrons"] = stored.pop("owner_filter")
        return json.dumps(stored)

    def covers(self, run: Run) -> bool:
        """Return whether the worker would take this run."""
        is_on_machine = run.machine in (None, self.machine)
        is_here = is_on_machine and checkouts.strip_prefix(run.clone) == self.clone
        can_fetch = run.repository == self.repository and run.is_portable()
        return (is_here or can_fetch) and self.owner_filter.includes(run)


def begin(board: Board, scope: WorkerScope, facts: Mapping[str, object]) -> int:
    """Record the start of a worker session, and return its journal sequence number."""
    own = system.find_process(os.getpid())
    with board.db.write(board.project):
        seq = journal.append(board.db, board.project, board.author, "work.start", facts)
        columns = {"beat": scope.encode(), "seen_at": system.now()}
        board.db.insert(
            "shifts", project=board.project, seq=seq, process=own and own.identity, **columns
        )
    return seq


def renew(db: Database, project: str, session_seq: int) -> None:
    """Record a heartbeat of the session."""
    db.update("shifts", {"project": project, "seq": session_seq}, seen_at=system.now())


def _is_gone(process: str | None, seen_at: int | None) -> bool:
    """Return whether a worker is gone. On another machine, judge by its heartbeat."""
    running = system.is_running(process) if process else None
    is_silent = seen_at is not None and system.now() - seen_at > WORKER_LEASE_MINUTES * MINUTE
    return is_silent if running is None else not running


def list_alive(board: Board) -> list[tuple[WorkerScope, int]]:
    """Return the scope of each live worker, and the number of its `work.start` event."""
    sql = "SELECT * FROM shifts WHERE project = ? AND stop_seq IS NULL AND seen_at > ?"
    rows = board.db.query(sql, board.project, system.now() - WORKER_LEASE_MINUTES * MINUTE)
    alive = (row for row in rows if not _is_gone(row["process"], row["seen_at"]))
    return [(WorkerScope.decode(row["beat"]), row["seq"]) for row in alive]


def count_workers_for(board: Board, run: Run) -> int:
    """Return how many live workers would take this run."""
    return sum(scope.covers(run) for scope, _ in list_alive(board))


def end(board: Board, session_seq: int, reason: str, detail: str, spent: float) -> None:
    """Record why the session stopped, and what it spent."""
    with board.db.write(board.project):
        facts = {"shift": session_seq, "reason": reason, "spent_usd": round(spent, 6)}
        seq = journal.append(
            board.db, board.project, board.author, "work.stop", facts, {"detail": detail}
        )
        board.db.update("shifts", {"project": board.project, "seq": session_seq}, stop_seq=seq)


class WorkerSession:
    """One invocation of `treadle work`. `reason` is None while it is running."""

    def __init__(self, board: Board, row: "Row") -> None:
        seq, stop_seq = row["seq"], row["stop_seq"]
        start, stop = (journal.get(board.db, board.project, each) for each in (seq, stop_seq))
        self.began: int = start.at if start else 0
        self.stopped: int | None = stop.at if stop else None
        self.reason: str | None = stop.data["reason"] if stop else None
        self.spent: float | None = stop.data["spent_usd"] if stop else None
        self.detail: str = stop.texts.get("detail", "") if stop else "It is still running."
        if not stop and _is_gone(row["process"], row["seen_at"]):
            self.reason = "killed"
            self.detail = "Its process is gone. Run `treadle work` to resume."


def latest(board: Board) -> WorkerSession | None:
    """Return the project's latest worker session, if it has had one."""
    row = board.db.one(
        "SELECT * FROM shifts WHERE project = ? ORDER BY seq DESC LIMIT 1", board.project
    )
    return WorkerSession(board, row) if row else None
