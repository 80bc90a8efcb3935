"""The loop of `treadle work`: choose what the worker takes next, within its limits."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from treadle.board import relations
from treadle.board.model import Task
from treadle.errors import BadInput, TreadleError, Unavailable
from treadle.platform import system
from treadle.runs import lifecycle, model, owners
from treadle.runs.delivery import merging
from treadle.runs.delivery.pulls import state_sync
from treadle.runs.execution import cleanup
from treadle.runs.execution.command_runner import Stopped
from treadle.runs.gates import target_checks
from treadle.runs.model import MERGE, PASSED, PREPARE, Run
from treadle.runs.planning import planner, submit, track_requirements
from treadle.runs.planning.planner import RunOptions
from treadle.runs.planning.target import Target
from treadle.runs.settings import Lane
from treadle.runs.worker import interrupted_runs, selection
from treadle.runs.worker.limits import WorkLimits
from treadle.runs.worker.selection import Selection
from treadle.runs.worker.worker import Worker, remaining_lanes
from treadle.util.backoff import Backoff, KeyedBackoff

_POLL_SECONDS = 1.0
_MERGE_POLL_SECONDS = 30
_PAGE_SIZE = 100
_FATAL_CODES = ("no_checks", "invalid_config", "disk_full", "sandbox_unavailable")
RETRY_BACKOFF = Backoff(2, 60)
"""Seconds before a worker returns to a run or a task that it could not finish."""


def retry_key(run: Run) -> str:
    """Return a run's backoff key. It includes the reason, so a manual requeue resets the delay."""
    return f"{run.id} {run.reason}"


def delay_unfinished(retries: KeyedBackoff, returned: list[Run]) -> None:
    """Back off from runs that came back unfinished, unless one ended, which may unblock them."""
    for run in returned:
        if run.step:
            retries.record_failure(retry_key(run))
    if any(run.ended_at for run in returned):
        retries.clear()


@dataclass(frozen=True)
class WorkOptions:
    """The options of `treadle work`."""

    selection: Selection
    jobs: int
    until_idle: bool
    lanes: list[Lane]
    """The lanes for selected tasks: those whose permissions the operator was shown."""


class Dispatcher:
    """The scheduler that gives a worker fired runs and selected tasks."""

    def __init__(self, worker: Worker, options: WorkOptions, target: Target) -> None:
        self.worker, self.options, self.target = worker, options, target
        self.board = worker.board
        self.began = system.now()
        self.skipped: dict[str, str] = {}
        """The selected tasks that it leaves to a person, and why."""
        self._skipped_revisions: dict[str, int] = {}
        """Their revisions when they were skipped. A task that changes is reconsidered."""
        self._reviewers = target.settings.reviewers() if options.selection else []
        """The reviewers that the operator was shown."""
        self._limits = WorkLimits(worker)
        self._retries = KeyedBackoff(RETRY_BACKOFF)
        self._merges_polled_at = float("-inf")

    def _has_free_slot(self) -> bool:
        return len(self.worker.jobs) < self.options.jobs and not self.worker.state.stopping.is_set()

    def _take_fired(self, free: list[Run], awaiting_merge: int) -> None:
        """Take fired runs: merges first, since they unblock others, then by priority."""
        due = [run for run in free if run.step and not self._retries.is_waiting(retry_key(run))]
        due.sort(key=lambda run: (run.state != PASSED, self.board.get(run.task).priority))
        for run in due:
            is_new = run.baseline is None and run.step == PREPARE
            if is_new and not self._limits.allow_another_run(awaiting_merge, self.target):
                continue
            try:
                can_start = self._has_free_slot() and self._limits.allow_lanes(remaining_lanes(run))
                if can_start and self.worker.take(run, None) and run.plan_unverified:
                    self._retries.record_failure(retry_key(run))  # each verification takes a fetch
            except BadInput as error:
                self.worker.record_wait(run, error.code, str(error))

    def _is_due(self, task: Task) -> bool:
        """Return whether the task has no job here, was not skipped, and is not backing off.

        A run releases its task a moment before its job is collected.
        """
        has_job = any(job.run.task == task.num for job in self.worker.jobs.values())
        is_skipped = self._skipped_revisions.get(task.id) == task.rev
        return not (has_job or is_skipped or self._retries.is_waiting(task.id))

    def _ready_tasks(self) -> Iterator[Task]:
        """Yield the selected tasks that are ready.

        The query is repeated after each page, because starting a task takes it off the list.
        """
        seen: set[int] = set()
        while self._has_free_slot():
            first = self.options.selection.runnable(self.board).ready(len(seen) + _PAGE_SIZE)
            page = [task for task in first if task.num not in seen]
            if not page:
                return
            seen.update(task.num for task in page)
            yield from filter(self._is_due, page)

    def _skip(self, task: Task, why: str, *, for_now: bool = False) -> None:
        """Report a task as skipped, until it changes or, with `for_now`, for a backoff."""
        if self.skipped.get(task.id) != why:
            self.worker.notify(
                None, f"{task.id} is left {'for now' if for_now else 'to you'}: {why}"
            )
        self.skipped[task.id] = why
        if for_now:
            self._retries.record_failure(task.id)
        else:
            self._skipped_revisions[task.id] = task.rev

    def _can_use_lanes(self, task: Task, lane: Lane | None, reviewers: Sequence[Lane]) -> bool:
        agents = [lane] if lane else []
        not_shown = [f"lane, {each.name}" for each in agents if each not in self.options.lanes]
        not_shown += [f"reviewer, {each.name}" for each in reviewers if each not in self._reviewers]
        if not_shown:
            self._skip(task, f"its {not_shown[0]}, is not as it was shown when work began")
            return False
        return self._limits.allow_lanes([*agents, *reviewers])

    def _can_start(self, task: Task) -> bool:
        settings = self.target.settings
        if why := selection.skip_reason(self.board, task, settings.run.attempts, self.began):
            self._skip(task, why)
            return False
        for track in relations.enclosing_tracks(self.board, task):
            for obstacle in track_requirements.find_obstacles(
                self.board, track, settings.plan_gate.required
            ):
                self._skip(task, str(obstacle), for_now=True)
                return False
        if not self._limits.allow_paths(task):
            return False
        return self._can_use_lanes(task, planner.choose_lane(task, settings), settings.reviewers())

    def _requeue(self, loaded: Run, step: str) -> Run:
        """Queue the run again, unless its epoch has changed since it was read."""
        with self.board.db.write(self.board.project):
            if (run := model.get(self.board, loaded.num)).epoch == loaded.epoch:
                lifecycle.enqueue(self.board, run, step)
        return run

    def _resume(self, task: Task, loaded: Run, step: str) -> None:
        run = self._requeue(loaded, step)
        self.skipped.pop(task.id, None)
        self.worker.notify(run.id, f"resumes {task.id}: {run.plan.title}")
        self._take_fired([run], 0)

    def _start(self, task: Task) -> None:
        """Start a run at the target's current tip, which holds the predecessors' work."""
        board = self.board
        old_warnings, self.target = self.target.warnings, Target.load(board)
        for warning in (each for each in self.target.warnings if each not in old_warnings):
            self.worker.notify(None, f"warning: {warning}")
        target_checks.require_configured(self.target)
        if not self._limits.allow_base(self.target):
            return
        earlier = interrupted_runs.find_resumable(self.worker, self.target, task)
        if earlier:
            plan, state = interrupted_runs.redraft(board, self.target, task, earlier)
        else:
            plan, state = planner.draft_local_plan(board, self.target, task, RunOptions())
        if not self._can_use_lanes(task, plan.lane, plan.reviewers):  # settings may have changed
            return
        if earlier and (step := interrupted_runs.resume_step(board, earlier, plan)):
            self._resume(task, earlier, step)
            return
        with board.db.write(board.project):
            if board.get(task.num).rev != task.rev:
                return
            run = submit.stage(board, plan, state)
            if earlier:
                interrupted_runs.transfer_round(board, earlier, run)
            submit.fire(board, run)
        self.skipped.pop(task.id, None)
        self.worker.notify(run.id, f"takes {task.id}: {plan.title}")
        self.worker.take(run, None)

    def _take_selected(self, awaiting_merge: int) -> None:
        for task in self._ready_tasks():
            if "base_failed" in self._limits.reached or not self._has_free_slot():
                return
            if not self._limits.allow_another_run(awaiting_merge, self.target):
                return
            try:
                if self._can_start(task):
                    self._start(task)
            except TreadleError as error:
                if error.code in _FATAL_CODES:
                    raise
                self._skip(task, str(error), for_now=isinstance(error, Unavailable))

    def _eligible_runs(self) -> list[Run]:
        return [run for run in model.list_open(self.board) if self.worker.may_take(run)]

    def _poll_external_merges(self) -> None:
        """Pick up merges that people have made themselves, on GitHub or with git."""
        board, runs = self.board, self._eligible_runs()
        try:
            state_sync.sync_runs(board, runs)
        except TreadleError as error:
            self.worker.notify(None, error.message)
        for run in merging.find_manually_merged(self.target.repository, runs):
            self._requeue(run, MERGE)
        self._merges_polled_at = time.monotonic()

    def _reason_to_stop(self, is_alone: bool, free: list[Run]) -> tuple[str, str] | None:
        """Return why a worker that has no job should stop, if it should.

        Another worker's run may still unblock a task, or lose its worker.
        """
        if limit := self._limits.permanent_limit():
            return limit
        was_interrupted = any(
            self._retries.is_waiting(retry_key(run)) and run.step and not run.reason for run in free
        )
        if self.options.until_idle and is_alone and not was_interrupted:
            idle = "idle", "Nothing is left that it may take."
            return next(iter(self._limits.reached.items()), idle)
        return None

    def _dispatch_once(self) -> tuple[str, str] | None:
        """Start what can be started. Returns why the worker should stop, if it should."""
        worker = self.worker
        if time.monotonic() - self._merges_polled_at > _MERGE_POLL_SECONDS:
            self._poll_external_merges()
        others = [run for run in self._eligible_runs() if run.num not in worker.jobs]
        free = [run for run in others if not model.has_worker(self.board, run)]
        awaiting_merge = sum(run.state == PASSED for run in free)
        self._limits.reached.clear()
        self._take_fired(free, awaiting_merge)
        if self.options.selection:
            self._take_selected(awaiting_merge)
        worker.start()
        if worker.jobs:
            return None
        # Checked again, since another worker may just have taken the task that was ready.
        is_alone = len(free) == len(others) and not any(
            model.has_worker(self.board, run) for run in self._eligible_runs()
        )
        return self._reason_to_stop(is_alone, free)

    def _report_remaining(self) -> None:
        """Report the runs that this worker cannot take, and the parents left to close."""
        board, notify = self.board, self.worker.notify
        for run in model.list_open(board, "step IS NOT NULL"):
            if model.has_worker(board, run):
                continue
            if not self.worker.owner_filter.includes(run):
                notify(run.id, f"is {run.person}'s. To take it, run {owners.takeover_command(run)}")
            elif not self.worker.can_reach(run):
                notify(run.id, f"waits for a worker in the clone at {run.clone}")
        parents = self.options.selection.finished_parents(board)
        for task in parents.first(_PAGE_SIZE, 0) if self.options.selection else ():
            hint = ": `treadle horizon reconcile --apply`" if task.band else ""
            notify(None, f"{task.id} has no open children left, and is yours to close{hint}")

    def work(self, tick: Callable[[], None]) -> tuple[str, str]:
        """Dispatch until there is a reason to stop. Returns its code and its message."""
        worker = self.worker
        cleanup.clean_after_crashes(self.board)
        with suppress(Stopped):
            if not self._limits.allow_base(self.target):
                return "base_failed", self._limits.reached["base_failed"]
            collected, dispatched_at = 0, float("-inf")
            while not worker.state.stopping.is_set():
                returned, collected = worker.finished[collected:], len(worker.finished)
                delay_unfinished(self._retries, returned)
                if returned or time.monotonic() - dispatched_at >= _POLL_SECONDS:
                    dispatched_at = time.monotonic()
                    if stop := self._dispatch_once():
                        self._report_remaining()
                        return stop
                tick()
                worker.poll(_POLL_SECONDS / 2)
        return "interrupted", "It was told to stop. Run `treadle work` to resume."
