"""`treadle work`: choosing what a worker takes next, within its limits."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from treadle import system
from treadle.backoff import Backoff, KeyedBackoff
from treadle.board import relations
from treadle.board.model import Task
from treadle.errors import BadInput, TreadleError, Unavailable
from treadle.runs import (
    cleaning,
    door,
    lifecycle,
    merging,
    model,
    owners,
    planning,
    preflight,
    pulls,
    resuming,
    selection,
    tracks,
)
from treadle.runs.bench import Stopped
from treadle.runs.limits import Limits
from treadle.runs.model import MERGE, PASSED, PREPARE, Run
from treadle.runs.planning import Wishes
from treadle.runs.selection import Selection
from treadle.runs.settings import Lane
from treadle.runs.target import Target
from treadle.runs.worker import Worker, lanes_ahead

_LOOK_AGAIN = 1.0
_CATCH_UP = 30
_PAGE = 100
_FATAL = ("no_checks", "invalid_config", "disk_full", "sandbox_unavailable")
RETRY_BACKOFF = Backoff(2, 60)
"""Seconds before a worker returns to a run or a task that it did not get through."""


def retry_key(run: Run) -> str:
    """Return a run's key in the backoff. It has the reason, which queueing it by hand clears."""
    return f"{run.id} {run.reason}"


def delay_unfinished(retries: KeyedBackoff, returned: list[Run]) -> None:
    """Back off from runs that came back unfinished, unless one ended, which may unblock them."""
    for run in returned:
        if run.step:
            retries.record_failure(retry_key(run))
    if any(run.ended_at for run in returned):
        retries.clear()


@dataclass(frozen=True)
class Orders:
    selection: Selection
    jobs: int
    until_idle: bool
    lanes: list[Lane]
    """For selected tasks: those whose permissions the operator was shown."""


class Dispatcher:
    def __init__(self, worker: Worker, orders: Orders, target: Target) -> None:
        self.worker, self.orders, self.target = worker, orders, target
        self.board = worker.board
        self.began = system.now()
        self.left: dict[str, str] = {}
        """The selected tasks that it leaves to a person, and why."""
        self._left_at: dict[str, int] = {}
        """Their revisions then. One that changes is looked at again."""
        self._reviewers = target.settings.reviewers() if orders.selection else []
        """Those that the operator was shown."""
        self._limits = Limits(worker)
        self._retries = KeyedBackoff(RETRY_BACKOFF)
        self._caught_up = float("-inf")

    def _has_room(self) -> bool:
        return len(self.worker.jobs) < self.orders.jobs and not self.worker.crew.stopping.is_set()

    def _take_fired(self, free: list[Run], waiting: int) -> None:
        """Merges first, since they free others, and then by the tasks' priority."""
        due = [run for run in free if run.step and not self._retries.is_waiting(retry_key(run))]
        due.sort(key=lambda run: (run.state != PASSED, self.board.get(run.task).priority))
        for run in due:
            is_new = run.baseline is None and run.step == PREPARE
            if is_new and not self._limits.allow_one_more(waiting, self.target):
                continue
            try:
                can_start = self._has_room() and self._limits.allow_lanes(lanes_ahead(run))
                if can_start and self.worker.take(run, None) and run.is_hearsay:
                    self._retries.record_failure(retry_key(run))  # each look at it takes a fetch
            except BadInput as error:
                self.worker.hold(run, error.code, str(error))

    def _is_due(self, task: Task) -> bool:
        """A run frees its task a moment before its job comes back."""
        is_in_hand = any(job.run.task == task.num for job in self.worker.jobs.values())
        is_left = self._left_at.get(task.id) == task.rev or self._retries.is_waiting(task.id)
        return not (is_in_hand or is_left)

    def _ready(self) -> Iterator[Task]:
        """Asked for afresh after each page, because starting a task takes it off the list."""
        seen: set[int] = set()
        while self._has_room():
            first = self.orders.selection.filter(self.board).ready(len(seen) + _PAGE)
            page = [task for task in first if task.num not in seen]
            if not page:
                return
            seen.update(task.num for task in page)
            yield from filter(self._is_due, page)

    def _leave(self, task: Task, why: str, *, for_now: bool = False) -> None:
        if self.left.get(task.id) != why:
            self.worker.tell(None, f"{task.id} is left {'for now' if for_now else 'to you'}: {why}")
        self.left[task.id] = why
        if for_now:
            self._retries.record_failure(task.id)
        else:
            self._left_at[task.id] = task.rev

    def _can_use(self, task: Task, lane: Lane | None, reviewers: Sequence[Lane]) -> bool:
        agents = [lane] if lane else []
        unseen = [f"lane, {each.name}" for each in agents if each not in self.orders.lanes]
        unseen += [f"reviewer, {each.name}" for each in reviewers if each not in self._reviewers]
        if unseen:
            self._leave(task, f"its {unseen[0]}, is not as it was shown when work began")
            return False
        return self._limits.allow_lanes([*agents, *reviewers])

    def _can_start(self, task: Task) -> bool:
        settings = self.target.settings
        if why := selection.passed_over(self.board, task, settings.run.attempts, self.began):
            self._leave(task, why)
            return False
        for track in relations.tracks_over(self.board, task):
            for obstacle in tracks.obstacles(self.board, track, settings.plan_gate.required):
                self._leave(task, str(obstacle), for_now=True)
                return False
        if not self._limits.allow_paths(task):
            return False
        return self._can_use(task, planning.lane_of(task, settings), settings.reviewers())

    def _requeue(self, seen: Run, step: str) -> Run:
        """Unless it has changed hands since it was seen."""
        with self.board.db.write(self.board.project):
            if (run := model.get(self.board, seen.num)).epoch == seen.epoch:
                lifecycle.queue(self.board, run, step)
        return run

    def _carry_on(self, task: Task, seen: Run, step: str) -> None:
        run = self._requeue(seen, step)
        self.left.pop(task.id, None)
        self.worker.tell(run.id, f"carries on with {task.id}: {run.plan.title}")
        self._take_fired([run], 0)

    def _start(self, task: Task) -> None:
        """At the target's tip as it is now, which holds the work that the task comes after."""
        board = self.board
        told, self.target = self.target.warnings, Target.of(board)
        for warning in (each for each in self.target.warnings if each not in told):
            self.worker.tell(None, f"warning: {warning}")
        preflight.require_checks(self.target)
        if not self._limits.allow_base(self.target):
            return
        earlier = resuming.interrupted(self.worker, self.target, task)
        if earlier:
            plan, grounds = resuming.redraft(board, self.target, task, earlier)
        else:
            plan, grounds = planning.draft_here(board, self.target, task, Wishes())
        if not self._can_use(task, plan.lane, plan.reviewers):  # the settings may have changed
            return
        if earlier and (step := resuming.step_of(board, earlier, plan)):
            self._carry_on(task, earlier, step)
            return
        with board.db.write(board.project):
            if board.get(task.num).rev != task.rev:
                return
            run = door.stage(board, plan, grounds)
            if earlier:
                resuming.hand_over(board, earlier, run)
            door.fire(board, run)
        self.left.pop(task.id, None)
        self.worker.tell(run.id, f"takes {task.id}: {plan.title}")
        self.worker.take(run, None)

    def _take_selected(self, waiting: int) -> None:
        for task in self._ready():
            if "base_failed" in self._limits.reached or not self._has_room():
                return
            if not self._limits.allow_one_more(waiting, self.target):
                return
            try:
                if self._can_start(task):
                    self._start(task)
            except TreadleError as error:
                if error.code in _FATAL:
                    raise
                self._leave(task, str(error), for_now=isinstance(error, Unavailable))

    def _runs_here(self) -> list[Run]:
        return [run for run in model.unfinished(self.board) if self.worker.may_take(run)]

    def _catch_up(self) -> None:
        """With merges that people have made themselves, on GitHub or with git."""
        board, runs = self.board, self._runs_here()
        try:
            pulls.follow(board, runs)
        except TreadleError as error:
            self.worker.tell(None, error.message)
        for seen in merging.merged_by_hand(self.target.repository, runs):
            self._requeue(seen, MERGE)
        self._caught_up = time.monotonic()

    def _reason_to_stop(self, is_alone: bool, free: list[Run]) -> tuple[str, str] | None:
        """With no job in hand. Another worker's run may yet free a task, or lose its worker."""
        if final := self._limits.final():
            return final
        was_interrupted = any(
            self._retries.is_waiting(retry_key(run)) and run.step and not run.reason for run in free
        )
        if self.orders.until_idle and is_alone and not was_interrupted:
            idle = "idle", "Nothing is left that it may take."
            return next(iter(self._limits.reached.items()), idle)
        return None

    def _look(self) -> tuple[str, str] | None:
        """Start what can be started. Returns why it should stop, if it should."""
        worker = self.worker
        if time.monotonic() - self._caught_up > _CATCH_UP:
            self._catch_up()
        others = [run for run in self._runs_here() if run.num not in worker.jobs]
        free = [run for run in others if not model.has_worker(self.board, run)]
        waiting = sum(run.state == PASSED for run in free)
        self._limits.reached.clear()
        self._take_fired(free, waiting)
        if self.orders.selection:
            self._take_selected(waiting)
        worker.start()
        if worker.jobs:
            return None
        # Asked again, since another worker may just have taken the task that was ready.
        is_alone = len(free) == len(others) and not any(
            model.has_worker(self.board, run) for run in self._runs_here()
        )
        return self._reason_to_stop(is_alone, free)

    def _name_the_rest(self) -> None:
        board, tell = self.board, self.worker.tell
        for run in model.unfinished(board, "step IS NOT NULL"):
            if model.has_worker(board, run):
                continue
            if not self.worker.patrons.include(run):
                tell(run.id, f"is {run.person}'s. To take it, run {owners.way_to_take(run)}")
            elif not self.worker.can_reach(run):
                tell(run.id, f"waits for a worker in the clone at {run.clone}")
        parents = self.orders.selection.finished_parents(board)
        for task in parents.first(_PAGE, 0) if self.orders.selection else ():
            way = ": `treadle horizon reconcile --apply`" if task.band else ""
            tell(None, f"{task.id} has no open children left, and is yours to close{way}")

    def work(self, tick: Callable[[], None]) -> tuple[str, str]:
        """Returns why it stopped, as a reason and in words."""
        worker = self.worker
        cleaning.after_crashes(self.board)
        with suppress(Stopped):
            if not self._limits.allow_base(self.target):
                return "base_failed", self._limits.reached["base_failed"]
            collected, looked = 0, float("-inf")
            while not worker.crew.stopping.is_set():
                back, collected = worker.done[collected:], len(worker.done)
                delay_unfinished(self._retries, back)
                if back or time.monotonic() - looked >= _LOOK_AGAIN:
                    looked = time.monotonic()
                    if stop := self._look():
                        self._name_the_rest()
                        return stop
                tick()
                worker.listen(_LOOK_AGAIN / 2)
        return "interrupted", "It was told to stop. `treadle work` carries its runs on."
