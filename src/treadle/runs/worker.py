"""A worker: it takes runs, keeps their leases, and hands back what it has not finished."""

import os
import queue
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from treadle import system
from treadle.agents import runs as leases
from treadle.board.model import Board
from treadle.errors import Refused, Unavailable
from treadle.git import usability
from treadle.git.repository import Repository
from treadle.remote import binding, checkouts
from treadle.runs import (
    bench,
    custody,
    isolation,
    lifecycle,
    model,
    shifts,
    target,
    vetting,
    workspace,
)
from treadle.runs.job import Crew, Job
from treadle.runs.model import AGENT, MERGE, PASSED, PREPARE, PUBLISH, QUEUED, Run
from treadle.runs.owners import Patrons
from treadle.runs.patience import Patient, connect
from treadle.runs.purse import Purse
from treadle.runs.settings import Lane
from treadle.store.database import WHOLE_STORE

if TYPE_CHECKING:
    from treadle.runs.pipeline import Pipeline

TAKEN, TOO_MANY = "taken", "jobs"
_HEARTBEAT, _COPY_LOGS = 10, 1


def lanes_ahead(run: Run) -> list[Lane]:
    """Those that the run needs for the rest of its round."""
    if run.step in (PUBLISH, MERGE):
        return []
    if run.step in (PREPARE, AGENT):
        return run.plan.lanes()
    return list(run.plan.reviewers)


def _require_room(board: Board, run: Run, most: int | None, patrons: Patrons) -> None:
    if most and run.step != MERGE:
        others = filter(patrons.include, model.unfinished(board, "num != ?", run.num))
        if sum(model.has_worker(board, other) for other in others) >= most:
            raise Refused(TOO_MANY, f"{most} runs are at work, which is the limit.", "")


class Worker:
    """Its methods belong to the main thread, which is also the only one that calls `tell`."""

    def __init__(
        self,
        board: Board,
        patrons: Patrons,
        purse: Purse,
        tell: Callable[[str | None, str], None],
    ) -> None:
        usability.require_version()
        self.board, self.home, self.patrons, self.tell = board, board.home, patrons, tell
        clone = target.clone_of(board.place)
        self.clone, self._has_origin = clone.checkout.common, clone.origin is not None
        self.beat = shifts.Beat(
            board.place.repository, self.clone, binding.machine(board.home), patrons
        )
        self.shift: int | None = None
        self._logs_copied = 0.0
        self.jobs: dict[int, Job] = {}
        self._news: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._unstarted: list[tuple[Job, bool]] = []
        self.crew = Crew(
            board.home, purse, lambda run, text: self._news.put(lambda: self.tell(run, text))
        )
        board.db = Patient(board.home, self.crew.stopping, board.db)
        self.was_interrupted = False
        self.done: list[Run] = []
        """Each run as this worker left it, in that order. Without its plan, which may be long."""

    @cached_property
    def _pipeline(self) -> "Pipeline":
        from treadle.runs.pipeline import Pipeline  # half a second, which an idle worker is spared

        return Pipeline(self.home)

    def _keep_leases(self, over: threading.Event) -> None:
        """In a thread of its own, since every other may wait on git for long."""
        while not over.wait(_HEARTBEAT):
            if (jobs := list(self.jobs.values())) or self.shift:
                with (
                    suppress(Unavailable),
                    closing(connect(self.home)) as db,
                    db.write(WHOLE_STORE, durable=False),
                ):
                    for job in jobs:
                        leases.renew(db, self.board.context, job.board.actor.id, job.token)
                    if self.shift:
                        shifts.renew(db, self.board.project, self.shift)

    @contextmanager
    def on_duty(self) -> Iterator[None]:
        """Ctrl-C only asks it to stop. However this ends, every job has been handed back."""

        def stop(*_: object) -> None:
            self.was_interrupted = True
            self.crew.stopping.set()
            self._news.put(lambda: None)

        heeded = [
            number
            for number in system.ending_signals()
            if signal.getsignal(number) != signal.SIG_IGN or number == signal.SIGINT
        ]
        before = {number: signal.signal(number, stop) for number in heeded}
        over = threading.Event()
        threading.Thread(target=self._keep_leases, args=[over], daemon=True).start()
        try:
            yield
        except BaseException:
            self.tell = lambda run, text: None  # the terminal may be what failed
            raise
        finally:
            if self.jobs:
                self.crew.stopping.set()
                self.start()
            while self.jobs:
                with suppress(OSError, Unavailable):  # the next worker takes over what is left
                    self.listen(1)
            over.set()
            if "_pipeline" in vars(self):
                self._pipeline.close()
            for number, handler in before.items():
                signal.signal(number, handler)

    def is_here(self, run: Run) -> bool:
        """Whether the run's commits are in this clone, which may have been moved."""
        if not workspace.is_of_machine(self.home, run):
            return False
        if checkouts.plain(run.clone) == self.clone:
            return True
        is_moved = not (checkouts.is_afar(run.clone) or os.path.isdir(run.clone))
        is_ours = run.repository == self.board.place.repository
        return is_moved and is_ours and Repository(self.clone).has(run.head)

    def can_reach(self, run: Run) -> bool:
        is_ours = run.repository == self.board.place.repository
        return (is_ours and self._has_origin and run.can_travel()) or self.is_here(run)

    def may_take(self, run: Run) -> bool:
        return self.patrons.include(run) and self.can_reach(run)

    def _assign(self, board: Board, seen: Run, most_at_once: int | None, *, resume: bool) -> Job:
        db, executor = board.db, self._pipeline.executor
        with db.write(board.project):
            run = model.get(board, seen.num)
            if run.epoch != seen.epoch or model.has_worker(board, run) or not self.may_take(run):
                raise Refused(TAKEN, "", "")
            _require_room(board, run, most_at_once, self.patrons)
            custody.reserve_paths(board, run)
            run.epoch, run.has_turn, run.is_hearsay = run.epoch + 1, 0, 0
            if not run.plan.shared or self.is_here(run):  # or else once its commits have come
                run.clone, run.machine = self.clone, self.beat.machine
            if board.actor.process:
                facts = {"epoch": run.epoch, "step": run.step, "resumed": resume}
                model.record(board, run, "run.takeover", facts)
            if not resume:
                run.workflow = f"{db.id}/{run.project}/{run.id}/{run.epoch}/{executor}"
            run.port = bench.free_port(db.column("SELECT port FROM runs WHERE ended_at IS NULL"))
            token = leases.attach(db, board.context, board.actor.id)
            model.save(board, run)
        return Job(self.crew, board, run, token)

    def take(self, seen: Run, most_at_once: int | None) -> str | None:
        """Make a run ours, to be started by `start`. Otherwise, say why it has to wait."""
        board = self.board.as_actor(seen.actor or "", Patient(self.home, self.crew.stopping))
        # A worker that is only silent may wake and go on with its workflow, so that is replaced.
        is_dead = board.actor.is_running() is False
        resume = bool(is_dead and seen.workflow and self._pipeline.can_resume(seen.workflow))
        try:
            isolation.require(seen.plan.bench)
            if seen.is_hearsay:
                vetting.require_true(board, seen)
            self.jobs[seen.num] = job = self._assign(board, seen, most_at_once, resume=resume)
        except Refused as refusal:
            board.db.close()
            if refusal.code != TAKEN:
                self.hold(seen, refusal.code, refusal.message)
            return refusal.code
        self.crew.purse.admit(seen.num, lanes_ahead(job.run))
        self._unstarted.append((job, resume))
        if board.actor.process:
            job.say(f"its worker is gone, so it goes on here from the step {job.run.step}")
        return None

    def hold(self, seen: Run, reason: str, detail: str) -> None:
        """Note why a run that nobody has cannot be taken."""
        if seen.reason != reason:
            board = self.board.as_actor(seen.actor or "")
            with board.db.write(board.project):
                if (run := model.get(board, seen.num)).epoch == seen.epoch:
                    lifecycle.wait(board, run, reason, detail)
            self.tell(seen.id, f"waits: {detail}")

    def start(self) -> None:
        """Together, so that each knows how many share the budget."""
        while self._unstarted:
            job, resume = self._unstarted.pop(0)
            collect = partial(self._collect, job, job.run.workflow or "", resumed=resume)
            try:
                self._pipeline.drive(job, partial(self._news.put, collect), resume=resume)
            except Exception:
                collect()
                raise

    def _collect(self, job: Job, workflow: str, *, resumed: bool) -> None:
        self._pipeline.collect(workflow)
        del self.jobs[job.run.num]
        self.crew.purse.dismiss(job.run.num)
        job.copy_log(self.board)
        with closing(job), job.board.db.write(job.board.project):
            run = model.get(job.board, job.run.num)
            if was_ours := run.epoch == job.epoch:
                run.state = PASSED if run.state == PASSED else QUEUED
                lifecycle.set_down(job.board, run)
        if resumed and was_ours and not (job.has_moved_in or self.crew.stopping.is_set()):
            return  # DBOS only replayed the dead worker's own stop, so the run is yet to be tried
        self.done.append(replace(run, plan_text=""))
        if run.ended_at and job.run.ended_at is None:
            self.tell(run.id, f"{run.state}: {run.detail}")

    def listen(self, seconds: float) -> None:
        """Wait for news from the jobs, pass it on, and collect those that are over."""
        if time.monotonic() - self._logs_copied >= _COPY_LOGS:
            self._logs_copied = time.monotonic()
            for job in self.jobs.values():
                job.copy_log(self.board)
        with suppress(queue.Empty):
            self._news.get(timeout=seconds)()
            while True:
                self._news.get_nowait()()
