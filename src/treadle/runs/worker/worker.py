"""The worker: it takes runs, renews their leases, and releases the unfinished ones."""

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

from treadle.agents import run_actors
from treadle.board.model import Board
from treadle.errors import Refused, Unavailable
from treadle.git import prerequisites
from treadle.git.repository import Repository
from treadle.platform import system
from treadle.remote import binding, checkouts
from treadle.runs import lifecycle, model, task_claim
from treadle.runs.execution import command_runner, sandboxing, workspaces
from treadle.runs.model import AGENT, MERGE, PASSED, PREPARE, PUBLISH, QUEUED, Run
from treadle.runs.owners import OwnerFilter
from treadle.runs.planning import target, verify_plan
from treadle.runs.settings import Lane
from treadle.runs.worker import worker_sessions
from treadle.runs.worker.budget import Budget
from treadle.runs.worker.job import Job, WorkerState
from treadle.store.database import WHOLE_STORE, Database
from treadle.store.reconnecting import ReconnectingDatabase, connect

if TYPE_CHECKING:
    from treadle.runs.worker.pipeline import Pipeline

TAKEN, JOB_LIMIT = "taken", "jobs"
_HEARTBEAT_SECONDS, _LOG_UPLOAD_SECONDS = 10, 1


def remaining_lanes(run: Run) -> list[Lane]:
    """Return the lanes that the run needs for the rest of its round."""
    if run.step in (PUBLISH, MERGE):
        return []
    if run.step in (PREPARE, AGENT):
        return run.plan.lanes()
    return list(run.plan.reviewers)


def _require_below_job_limit(
    board: Board, run: Run, max_jobs: int | None, owner_filter: OwnerFilter
) -> None:
    if max_jobs and run.step != MERGE:
        others = filter(owner_filter.includes, model.list_open(board, "num != ?", run.num))
        if sum(model.has_worker(board, other) for other in others) >= max_jobs:
            raise Refused(JOB_LIMIT, f"{max_jobs} runs are at work, which is the limit.", "")


class Worker:
    """A process's set of jobs, each driving one run.

    Call its methods from the main thread, which is also the only one that calls `notify`.
    """

    def __init__(
        self,
        board: Board,
        owner_filter: OwnerFilter,
        budget: Budget,
        notify: Callable[[str | None, str], None],
    ) -> None:
        prerequisites.require_version()
        self.board, self.home = board, board.home
        self.owner_filter, self.notify = owner_filter, notify
        clone = target.require_clone(board.location)
        self.clone, self._has_origin = clone.checkout.common_dir, clone.origin is not None
        self.scope = worker_sessions.WorkerScope(
            board.location.repository, self.clone, binding.machine_id(board.home), owner_filter
        )
        self.session_seq: int | None = None
        self._logs_uploaded_at = 0.0
        self.jobs: dict[int, Job] = {}
        self._callbacks: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._unstarted: list[tuple[Job, bool]] = []
        self.state = WorkerState(
            board.home,
            budget,
            lambda run, text: self._callbacks.put(lambda: self.notify(run, text)),
        )
        board.db = self._connect(board.db)
        self.was_interrupted = False
        self.finished: list[Run] = []
        """Each run as this worker left it, in order, without its plan, which may be long."""

    def _connect(self, db: Database | None = None) -> Database:
        connection = ReconnectingDatabase(self.home, self.state.stopping, db)
        connection.home = self.home
        return connection

    @cached_property
    def _pipeline(self) -> "Pipeline":
        from treadle.runs.worker.pipeline import Pipeline  # lazy: saves an idle worker 0.5 s

        return Pipeline(self.home)

    def _renew_leases(self, stopped: threading.Event) -> None:
        """Renew the leases until `stopped` is set.

        This has its own thread, since the others may wait a long time for git.
        """
        while not stopped.wait(_HEARTBEAT_SECONDS):
            if (jobs := list(self.jobs.values())) or self.session_seq:
                with (
                    suppress(Unavailable),
                    closing(connect(self.home)) as db,
                    db.write(WHOLE_STORE, durable=False),
                ):
                    for job in jobs:
                        run_actors.renew(db, self.board.context, job.board.actor.id, job.token)
                    if self.session_seq:
                        worker_sessions.renew(db, self.board.project, self.session_seq)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Handle signals and renew leases for the duration of the block.

        Ctrl-C only asks the worker to stop. However the block ends, every job is released.
        """

        def stop(*_: object) -> None:
            self.was_interrupted = True
            self.state.stopping.set()
            self._callbacks.put(lambda: None)

        handled = [
            number
            for number in system.termination_signals()
            if signal.getsignal(number) != signal.SIG_IGN or number == signal.SIGINT
        ]
        old_handlers = {number: signal.signal(number, stop) for number in handled}
        stopped = threading.Event()
        threading.Thread(target=self._renew_leases, args=[stopped], daemon=True).start()
        try:
            yield
        except BaseException:
            self.notify = lambda run, text: None  # the terminal may be what failed
            raise
        finally:
            if self.jobs:
                self.state.stopping.set()
                self.start()
            while self.jobs:
                with suppress(OSError, Unavailable):  # the next worker takes over what is left
                    self.poll(1)
            stopped.set()
            if "_pipeline" in vars(self):
                self._pipeline.close()
            for number, handler in old_handlers.items():
                signal.signal(number, handler)

    def has_commits_of(self, run: Run) -> bool:
        """Return whether the run's commits are in this clone, which may have been moved."""
        if not workspaces.is_on_this_machine(self.home, run):
            return False
        if checkouts.strip_prefix(run.clone) == self.clone:
            return True
        is_moved = not (checkouts.is_remote_path(run.clone) or os.path.isdir(run.clone))
        is_ours = run.repository == self.board.location.repository
        return is_moved and is_ours and Repository(self.clone).has_commit(run.head)

    def can_reach(self, run: Run) -> bool:
        """Return whether this clone has the run's commits, or can fetch them."""
        is_ours = run.repository == self.board.location.repository
        return (is_ours and self._has_origin and run.is_portable()) or self.has_commits_of(run)

    def may_take(self, run: Run) -> bool:
        """Return whether the run's owner matches and its commits can be reached."""
        return self.owner_filter.includes(run) and self.can_reach(run)

    def _assign(self, board: Board, loaded: Run, max_jobs: int | None, *, resume: bool) -> Job:
        """Take the run in the store under a new epoch, and return its job."""
        db, executor = board.db, self._pipeline.executor
        with db.write(board.project):
            run = model.get(board, loaded.num)
            if run.epoch != loaded.epoch or model.has_worker(board, run) or not self.may_take(run):
                raise Refused(TAKEN, "", "")
            _require_below_job_limit(board, run, max_jobs, self.owner_filter)
            task_claim.reserve_paths(board, run)
            run.epoch, run.has_turn, run.plan_unverified = run.epoch + 1, 0, 0
            if not run.plan.shared or self.has_commits_of(run):  # otherwise after the fetch
                run.clone, run.machine = self.clone, self.scope.machine
            if board.actor.process:
                facts = {"epoch": run.epoch, "step": run.step, "resumed": resume}
                model.record_event(board, run, "run.takeover", facts)
            if not resume:
                run.workflow = f"{db.id}/{run.project}/{run.id}/{run.epoch}/{executor}"
            run.port = command_runner.find_free_port(
                db.column("SELECT port FROM runs WHERE ended_at IS NULL")
            )
            token = run_actors.attach(db, board.context, board.actor.id)
            model.save(board, run)
        return Job(self.state, board, run, token)

    def take(self, loaded: Run, max_jobs: int | None) -> str | None:
        """Take a run, to be started by `start`. Returns why it must wait, if it must."""
        board = self.board.as_actor(loaded.actor or "", self._connect())
        # Resume only a dead worker's workflow: an unresponsive one may wake and continue it.
        is_dead = board.actor.is_running() is False
        resume = bool(is_dead and loaded.workflow and self._pipeline.can_resume(loaded.workflow))
        try:
            sandboxing.require(loaded.plan.check_settings)
            if loaded.plan_unverified:
                verify_plan.require_verified(board, loaded)
            self.jobs[loaded.num] = job = self._assign(board, loaded, max_jobs, resume=resume)
        except Refused as refusal:
            board.db.close()
            if refusal.code != TAKEN:
                self.record_wait(loaded, refusal.code, refusal.message)
            return refusal.code
        self.state.budget.reserve_round(loaded.num, remaining_lanes(job.run))
        self._unstarted.append((job, resume))
        if board.actor.process:
            job.notify(f"its worker is gone, so it resumes here from the step {job.run.step}")
        return None

    def record_wait(self, loaded: Run, reason: str, detail: str) -> None:
        """Record why a run that has no worker cannot be taken."""
        if loaded.reason != reason:
            board = self.board.as_actor(loaded.actor or "")
            with board.db.write(board.project):
                if (run := model.get(board, loaded.num)).epoch == loaded.epoch:
                    lifecycle.record_wait(board, run, reason, detail)
            self.notify(loaded.id, f"waits: {detail}")

    def start(self) -> None:
        """Start the jobs that were taken, together so that each gets its share of the budget."""
        while self._unstarted:
            job, resume = self._unstarted.pop(0)
            collect = partial(self._collect, job, job.run.workflow or "", resumed=resume)
            try:
                self._pipeline.start(job, partial(self._callbacks.put, collect), resume=resume)
            except Exception:
                collect()
                raise

    def _collect(self, job: Job, workflow: str, *, resumed: bool) -> None:
        """Close a job whose workflow has ended, releasing its run if the job still holds it."""
        self._pipeline.collect(workflow)
        del self.jobs[job.run.num]
        self.state.budget.release(job.run.num)
        job.upload_log(self.board)
        with closing(job), job.board.db.write(job.board.project):
            run = model.get(job.board, job.run.num)
            if was_ours := run.epoch == job.epoch:
                run.state = PASSED if run.state == PASSED else QUEUED
                lifecycle.release_from_worker(job.board, run)
                job.board.db.may_have_waiting.add(run.project)
        if resumed and was_ours and not (job.has_taken_over or self.state.stopping.is_set()):
            return  # DBOS only replayed the dead worker's own stop, so the run is yet to be tried
        self.finished.append(replace(run, plan_text=""))
        if run.ended_at and job.run.ended_at is None:
            self.notify(run.id, f"{run.state}: {run.detail}")

    def poll(self, seconds: float) -> None:
        """Wait for messages from the jobs, pass them on, and collect the jobs that ended."""
        if time.monotonic() - self._logs_uploaded_at >= _LOG_UPLOAD_SECONDS:
            self._logs_uploaded_at = time.monotonic()
            for job in self.jobs.values():
                job.upload_log(self.board)
        with suppress(queue.Empty):
            self._callbacks.get(timeout=seconds)()
            while True:
                self._callbacks.get_nowait()()
