"""Each task's recent runs and hand-ins, added up. It reads only the store."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from treadle.board import hand_ins
from treadle.board.model import Board, Task
from treadle.board.workflow import Workflow
from treadle.platform import system
from treadle.runs import attempts, model, spending
from treadle.runs.evidence import model as evidence
from treadle.runs.evidence.model import Evidence
from treadle.runs.gates.verdicts import VERDICT_KIND
from treadle.runs.lifecycle import PASS_KIND, RECEIPT, REPORT, SIZE_FACTS
from treadle.runs.model import DISMISS_KIND, MERGED, Run
from treadle.runs.reverts import records
from treadle.store import journal
from treadle.store.database import batched, placeholders
from treadle.store.journal import Event

if TYPE_CHECKING:
    from treadle.store.database import Row

DISMISSED, SENT_BACK, IN_REVIEW = "dismissed", "sent_back", "review"
ACCEPTED, DONE, REVERTED = "accepted", "done", "reverted"
"""The outcomes that are not a run's state."""

_REVISE = f"task.{hand_ins.REVISE}"
_FREQUENT_KINDS = (VERDICT_KIND, attempts.LAUNCH, model.COMMIT_KIND)
"""The kinds of run event that are not loaded."""
_RECENT = "fired_at IS NOT NULL AND (ended_at IS NULL OR ended_at >= ?)"


class Size(NamedTuple):
    """The size of a change."""

    files: int
    added: int
    removed: int


class TaskWork:
    """One task's runs and hand-ins. Whatever was not measured is None."""

    def __init__(
        self,
        board: Board,
        task: Task,
        runs: list[Run],
        launches: list[Row],
        run_events: list[Event],
        task_events: list[Event],
    ) -> None:
        self.task, self.runs, self.run_events = task, runs, run_events
        self.usage = spending.UsageTotals(launches)
        self.attempts = {row["run"] for row in launches if row["role"] != "review"}
        """The runs in which an agent worked."""
        turns = _interactive_turns(task_events, board.workflow)
        self.rounds = len(turns) + sum(run.round for run in runs if run.num in self.attempts)
        times = [*turns, *(row["milliseconds"] for row in launches)]
        if launches and times[-1] is None and _is_launch_running(board, runs[-1], launches[-1]):
            times[-1] = system.now() - launches[-1]["at"]
        known = [each for each in times if each is not None]
        self.milliseconds = sum(known) if known else None
        """How long its agents and reviewers worked, which leaves out all waiting."""
        self.cost_usd = None if turns else self.usage.usd

        self.hand_in = hand_in = hand_ins.find(task_events, board.workflow)
        self.size: Size | None = None
        self.report = hand_in.note if hand_in else None
        self.by = hand_in.handle if hand_in else None
        if hand_in and hand_in.work:
            self.size = Size(hand_in.work.file_count, hand_in.work.added, hand_in.work.removed)
        counted = [run for run in runs if not run.plan.reverts or run.state == MERGED]
        run = counted[-1] if counted else None
        if run and hand_in and run.ended_at and run.ended_at <= hand_in.at:
            run = None
        self.run = run
        """The latest run, unless work was handed in after it ended."""
        if run:
            self._read_run(run, launches)
        self.outcome = self._find_outcome(board, task_events)

    def _read_run(self, run: Run, launches: list[Row]) -> None:
        """Take the size, report and lane from the run, where it has them."""
        if run.num in self.attempts:
            self.size = self.report = None
            self.by = [row["lane"] for row in launches if row["role"] != "review"][-1]
        for event in self.events_of(run):
            if event.kind == REPORT:
                self.report = event.texts.get("report")
            elif (
                event.kind in (PASS_KIND, model.PAUSE_KIND, RECEIPT)
                and event.data.get("files") is not None
            ):
                self.size = Size(*(event.data[name] for name in SIZE_FACTS))

    def events_of(self, run: Run) -> list[Event]:
        return [event for event in self.run_events if event.data["run"] == run.num]

    @cached_property
    def evidence(self) -> Evidence | None:
        """The evidence on the latest run's head."""
        return evidence.from_events(self.run, self.events_of(self.run)) if self.run else None

    def list_findings(self) -> list[str]:
        """Return the first line of each of that evidence's findings."""
        return [finding.headline for finding in self.evidence.findings] if self.evidence else []

    def _find_outcome(self, board: Board, task_events: list[Event]) -> str:
        run, hand_in, flow = self.run, self.hand_in, board.workflow
        later = [event for event in task_events if hand_in and event.seq > hand_in.seq]
        was_sent_back = any(event.kind == _REVISE for event in later)
        if run and records.removes_work(board, run):
            return REVERTED
        if run and (
            run.num in self.attempts or run.is_open() or run.state == MERGED or not hand_in
        ):
            ends = [e.kind for e in self.events_of(run) if e.kind in (RECEIPT, DISMISS_KIND)]
            return DISMISSED if run.ended_at and ends[-1:] == [DISMISS_KIND] else run.state
        if self.task.status in flow.successes:
            return ACCEPTED if any("from" in event.data for event in later) else DONE
        if hand_in and hand_in.is_waiting(self.task):
            return IN_REVIEW
        is_closed = self.task.status in flow.terminal
        return SENT_BACK if was_sent_back and not is_closed else self.task.status


def _is_launch_running(board: Board, run: Run, launch: Row) -> bool:
    is_working = launch["run"] == run.num and run.state in (model.RUNNING, model.REVIEWING)
    return is_working and model.has_worker(board, run)


def _interactive_turns(events: list[Event], workflow: Workflow) -> list[int | None]:
    """Return the time that each hand-in took, since the task was claimed or sent back."""
    turns: list[int | None] = []
    began = None
    for event in events:
        if hand_ins.is_hand_in(event, workflow):
            turns.append(None if began is None else event.at - began)
            began = None
        elif "holder" in event.data or event.kind == _REVISE:
            began = event.at
    return turns


def _reviewed_tasks(board: Board, since: int) -> set[int]:
    """Return the tasks that were handed in, sent back or taken out of review since then."""
    sql = (
        "SELECT DISTINCT task FROM events WHERE project = ? AND at >= ? AND task IS NOT NULL"
        " AND kind != 'task.create'"
        " AND (kind IN ('task.finish', ?) OR data LIKE ? OR data LIKE ?)"
    )
    patterns = f'%"{hand_ins.KEY}":%', f'%"from":"{board.workflow.on_done}"%'
    return set(board.db.column(sql, board.project, since, _REVISE, *patterns))


def _events_by_task(board: Board, nums: set[int]) -> dict[int | None, list[Event]]:
    by_task = defaultdict(list)
    for batch in batched(sorted(nums)):
        clause = (
            f"task IN {placeholders(batch)} AND task IS NOT NULL"
            " AND kind NOT IN ('task.create', 'task.note', 'task.handoff') ORDER BY task, seq"
        )
        for event in journal.select(board.db, board.project, clause, *batch):
            by_task[event.task].append(event)
    return by_task


def list_since(board: Board, since: int) -> list[TaskWork]:
    """Return the work on each task that has an open run, or a run or review since this time."""
    db, project = board.db, board.project
    runs: dict[int, list[Run]] = defaultdict(list)
    task_of = {}
    for run in model.select(board, f"{_RECENT} ORDER BY num", since):
        runs[run.task].append(run)
        task_of[run.num] = run.task
    in_recent = f"project = ? AND run IN (SELECT num FROM runs WHERE project = ? AND {_RECENT})"
    recent = project, project, since
    launches: dict[int, list[Row]] = defaultdict(list)
    for row in db.query(f"SELECT * FROM launches WHERE {in_recent} ORDER BY run, number", *recent):
        launches[task_of[row["run"]]].append(row)
    run_events: dict[int, list[Event]] = defaultdict(list)
    clause = (
        f"seq IN (SELECT seq FROM run_events WHERE {in_recent})"
        f" AND kind NOT IN {placeholders(_FREQUENT_KINDS)} ORDER BY seq"
    )
    for event in journal.select(db, project, clause, *recent, *_FREQUENT_KINDS):
        run_events[task_of[event.data["run"]]].append(event)
    reviewed = _reviewed_tasks(board, since)
    # A run without an agent judges work that may have been handed in long before.
    judged = {num for num in runs if all(row["role"] == "review" for row in launches[num])}
    task_events = _events_by_task(board, reviewed | judged)
    found = (
        TaskWork(board, task, runs[num], launches[num], run_events[num], task_events[num])
        for task in board.get_many(sorted({*runs, *reviewed}))
        for num in [task.num]
    )
    return [work for work in found if work.runs or work.hand_in]
