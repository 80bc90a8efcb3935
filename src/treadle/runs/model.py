"""The stored record of a run, and its journal events."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING

from treadle.agents import actors
from treadle.agents.actors import LAPSED
from treadle.board.completion_rules import run_id
from treadle.board.model import Board
from treadle.errors import BadInput, NotFound
from treadle.platform import system
from treadle.store import journal

if TYPE_CHECKING:
    from treadle.runs.planning.plan import Plan

# The states.
STAGED, QUEUED, RUNNING = "staged", "queued", "running"
CHECKING, REVIEWING, WAITING, PASSED = "checking", "reviewing", "waiting", "passed"
MERGED, COMPLETED, FAILED, CANCELLED = "merged", "completed", "failed", "cancelled"

# The steps.
PREPARE, AGENT, MEASURE = "prepare", "agent", "measure"
GATES, PUBLISH, MERGE = "gates", "publish", "merge"

COMMIT_KIND, APPROVE_KIND = "run.commit", "run.approve"
"""The events that give a run a new head, and that request the merge of its head."""
PAUSE_KIND, RESUME_KIND, DISMISS_KIND = "run.pause", "run.resume", "run.dismiss"
OVERRIDE_KIND, RECHECK_KIND = "run.override", "run.recheck"
QUESTION, TAKEN_OVER = "question", "taken_over"
"""The reasons for which a run is waiting."""


@dataclass
class Run:
    """A row of the `runs` table: one attempt to take a task to a merge.

    The migration describes the columns. Domain code changes the fields, and `save` stores them.
    """

    project: str
    num: int
    task: int
    repository: str
    clone: str
    staged_by: str
    """The id of the actor that staged it. Its column is `owner`, and its JSON key is `by`."""
    digest: str
    created_at: int
    updated_at: int
    branch: str
    base: str
    head: str
    last_round: int
    pr: int | None = None
    state: str = STAGED
    fired_at: int | None = None
    ended_at: int | None = None
    actor: str | None = None
    reason: str | None = None
    detail: str | None = None
    step: str | None = None
    epoch: int = 0
    workflow: str | None = None
    port: int | None = None
    incoming: str | None = None
    baseline: str | None = None
    round: int = 0
    approved: str | None = None
    in_line_since: int | None = None
    has_turn: int = 0
    intent: str | None = None
    merged: str | None = None
    person: str | None = None
    """Whose run it is: a token's owner, or `home:ID`. Its JSON key is `owner`."""
    machine: str | None = None
    pushed: str | None = None
    plan_unverified: int = 0
    """Whether its plan came from a client, and no worker has checked it against git yet.

    Its column is `is_hearsay`.
    """
    plan_text: str = field(default="", repr=False)

    @property
    def id(self) -> str:
        return run_id(self.num)

    @cached_property
    def plan(self) -> Plan:
        """The decoded plan."""
        from treadle.runs.planning import plan  # lazy: listing runs does not need it

        return plan.decode(self.plan_text)

    def columns(self) -> dict[str, object]:
        """Return the values that `save` stores, by column."""
        return {column: getattr(self, name) for name, column in _COLUMNS.items()}

    @property
    def relay_name(self) -> str:
        """The name of the run's relay ref at origin, which other stores may use too."""
        return f"{self.id}-{self.created_at}"

    def is_portable(self) -> bool:
        """Return whether any clone of its repository can fetch all that it has committed."""
        return self.pushed == self.head and self.plan.shared

    def is_open(self) -> bool:
        """Return whether the run has been fired and has not ended."""
        return self.fired_at is not None and self.ended_at is None

    def is_at_work(self) -> bool:
        """Return whether the run is open, and has not passed its gates."""
        return self.is_open() and self.state != PASSED

    def has_changed_since_approval(self) -> bool:
        """Return whether its head is no longer the one that the operator asked to merge."""
        return self.approved not in (None, self.head)

    def has_succeeded(self) -> bool:
        return self.state in (MERGED, COMPLETED)


_COLUMNS = {each.name: each.name for each in fields(Run) if each.name != "plan_text"}
_COLUMNS |= {"staged_by": "owner", "plan_unverified": "is_hearsay"}
"""The column of each field that `save` stores."""
_SELECT_LIST = ", ".join(
    f"{column} AS {name}" for name, column in {**_COLUMNS, "plan_text": "plan"}.items()
)


def select(board: Board, clause: str, *parameters: object) -> list[Run]:
    """Return the project's runs that match an SQL condition.

    The condition may end in ORDER BY and LIMIT.
    """
    sql = f"SELECT {_SELECT_LIST} FROM runs WHERE project = ? AND {clause}"
    return [Run(**dict(row)) for row in board.db.query(sql, board.project, *parameters)]


def list_open(board: Board, clause: str = "1 = 1", *parameters: object) -> list[Run]:
    """Return the runs that were fired and have not ended, oldest first."""
    runs = select(board, f"ended_at IS NULL AND state != '{STAGED}' AND {clause}", *parameters)
    return sorted(runs, key=lambda run: run.num)


def list_for_task(board: Board, task: int) -> list[Run]:
    """Return a task's runs, oldest first."""
    return select(board, "task = ? ORDER BY num", task)


def get(board: Board, reference: str | int) -> Run:
    """Return the run with this id or number. A task's id stands for its latest run."""
    hints = "See `treadle run list`.", "Give the id that run_start returned, or the task's."
    match = re.fullmatch(r"([RrTt]?)-?([0-9]{1,9})", str(reference).strip())
    if match is None:
        raise BadInput(
            "invalid_id", f"{str(reference)[:80]!r} is not a run id, such as R-0001.", *hints
        )
    num, is_task = int(match[2]), match[1] in ("T", "t")
    runs = select(board, f"{'task' if is_task else 'num'} = ? ORDER BY num DESC LIMIT 1", num)
    if not runs:
        name = f"of {board.get(num).id}" if is_task else run_id(num)
        raise NotFound(
            "no_such_run", f"There is no run {name} in the project {board.project}.", *hints
        )
    return runs[0]


def save(board: Board, run: Run) -> None:
    run.updated_at = system.now()
    board.db.update("runs", {"project": run.project, "num": run.num}, **run.columns())


def has_worker(board: Board, run: Run) -> bool:
    """Return whether a worker holds the run under a lease that has not expired."""
    actor = actors.get(board.db, run.actor) if run.actor else None
    return bool(actor and actor.process and actor.claim_liveness(None) != LAPSED)


def record_event(
    board: Board,
    run: Run,
    kind: str,
    data: Mapping[str, object],
    texts: Mapping[str, str] | None = None,
) -> int:
    """Append an event about the run to the journal, and return its sequence number."""
    seq = journal.append(
        board.db, board.project, board.author, kind, {"run": run.num, **data}, texts
    )
    board.db.insert("run_events", project=board.project, run=run.num, seq=seq)
    return seq


def list_events(board: Board, run: Run) -> list[journal.Event]:
    """Return the run's events, oldest first."""
    clause = "seq IN (SELECT seq FROM run_events WHERE project = ? AND run = ?) ORDER BY seq"
    return journal.select(board.db, board.project, clause, board.project, run.num)


def latest_event(board: Board, run: Run, kind: str) -> journal.Event | None:
    """Return the run's latest event of this kind, if it has one."""
    return next((event for event in list_events(board, run)[::-1] if event.kind == kind), None)
