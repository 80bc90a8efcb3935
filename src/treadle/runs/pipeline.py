"""Driving a run's steps with DBOS, which records each one that ends and resumes after it.

Our own tables say which step comes next, so a workflow that cannot be resumed is simply replaced.
"""

import logging
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, SetWorkflowID, WorkflowHandle

from treadle import system
from treadle.errors import STORE, TreadleError, Unavailable
from treadle.home import Home
from treadle.runs import door, exchange, gates, merging, pooling, pulls, rounds
from treadle.runs.bench import Stopped
from treadle.runs.job import Job
from treadle.runs.model import AGENT, GATES, MEASURE, MERGE, PREPARE, PUBLISH, QUEUED
from treadle.text import WEEK, timestamp
from treadle.version import VERSION

APPLICATION_VERSION = f"{VERSION}+steps.1"
"""A workflow is resumed only by the version that began it."""
SCHEMA = "treadle_pipeline"
_RETRY_AFTER = 1
_CONNECTIONS = 3
"""DBOS closes none that it has opened, and would open 20. Its migrations need two at once."""

_jobs: dict[str, tuple[Job, Callable[[], None]]] = {}
"""By workflow: its job, and what to call when it is over. DBOS itself holds only plain data."""


def _function(job: Job, step: str) -> Callable[[Job], None]:
    return {
        PREPARE: rounds.prepare,
        AGENT: rounds.agent,
        MEASURE: rounds.measure,
        GATES: gates.gates,
        PUBLISH: pulls.publish,
        MERGE: pulls.merge if job.plan.deliver == "pr" else merging.merge,
    }[step]


def _report_crash(error: Exception) -> TreadleError:
    """Log a bug. The error names no path, since the run's record and log are shared."""
    return TreadleError.unexpected(error, owner="the worker")


def _attempt(job: Job, step: str) -> TreadleError | None:
    try:
        job.pause(0)
        if not job.has_moved_in:  # no step of its own, since a resumed workflow would skip that
            job.move_in()
            if not door.is_as_staged(job.board, job.run):
                job.fail("digest_mismatch", "Its plan is not the one that was staged.")
                return None
        if not job.has_arrived:
            exchange.arrive(job)
            job.has_arrived = True
        exchange.catch_up(job)
        job.copy_diff()
        if job.run.step == step:  # a round that another machine began starts again
            _function(job, step)(job)
    except TreadleError as error:
        return error
    except OSError as error:
        return Unavailable.of(error)
    except Stopped:
        if step == AGENT and job.has_arrived and exchange.is_relayed(job.run):
            with suppress(TreadleError, OSError):
                rounds.keep_work(job)  # whoever goes on with it may not have these files
        raise
    except Exception as error:
        return _report_crash(error)
    return None


def _perform(workflow: str, step: str) -> str | None:
    """Do a step, unless it is done already. Returns the next, or None when ours is over."""
    job = _jobs[workflow][0]
    with suppress(Stopped):
        error = _attempt(job, step) if job.run.step == step else None
        if isinstance(error, Unavailable) and step != AGENT and job.run.step == step:
            job.pause(_RETRY_AFTER)  # git may have met another git's lock
            error = _attempt(job, step)
        if error and error.component == STORE:
            job.say(f"interrupted: {error.message}")
            return None
        if error and step in (PUBLISH, MERGE):  # the work is good, and may even be merged
            job.wait_for_person(error.code, f"{error} Then run `treadle merge {job.run.id}`.", step)
        elif isinstance(error, Unavailable) and not job.has_arrived:
            job.enter(QUEUED)
            job.wait_for_person(error.code, str(error), step)
        elif error:
            job.fail(error.code, str(error))
        if job.run.ended_at:
            job.copy_diff()
            exchange.leave(job)
        return job.run.step if job.run.epoch == job.epoch else None
    if job.crew.home.database_url and job.has_arrived:
        with suppress(Stopped, TreadleError, OSError):
            exchange.wind_up(job)
    return None


def _run_step(workflow: str, step: str) -> str | None:
    """Perform a step, and log a bug in its error handling, which DBOS would keep to itself."""
    try:
        return _perform(workflow, step)
    except (TreadleError, OSError):
        raise
    except Exception as error:
        failure = _report_crash(error)
        _jobs[workflow][0].say(f"interrupted: {failure}")
        raise failure from None  # DBOS stores the message of what it catches


@DBOS.workflow(name="run", max_recovery_attempts=None)
def _workflow() -> None:
    workflow = DBOS.workflow_id or ""
    job, when_over = _jobs[workflow]
    try:
        step: str | None = DBOS.run_step({"name": "begin"}, lambda: job.run.step)
        while step:
            step = DBOS.run_step({"name": step}, _run_step, workflow, step)
    finally:
        when_over()


def _file(home: Home) -> str:
    return os.path.join(home.folder, "pipeline.db")


def _database_url(home: Home) -> str:
    """On SQLite a file of its own, which backups need not hold. On PostgreSQL a schema."""
    if home.database_url is None:
        path = _file(home)
        # The switch to WAL waits for nobody, so workers take turns.
        with system.locked(f"{path}.lock", 60), closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
        return f"sqlite:///{path}"
    from psycopg.conninfo import conninfo_to_dict
    from sqlalchemy import URL

    given = {name: str(value) for name, value in conninfo_to_dict(home.database_url).items()}
    user, password, name = (given.pop(key, None) for key in ("user", "password", "dbname"))
    return URL.create("postgresql", user, password, database=name, query=given).render_as_string(
        hide_password=False
    )


class Pipeline:
    """DBOS is one for the whole process, so only a process of Treadle's own makes this."""

    def __init__(self, home: Home) -> None:
        self.executor = os.urandom(8).hex()
        self._queue: str | None = None
        self._handles: dict[str, WorkflowHandle[Any]] = {}
        config: DBOSConfig = {
            "name": "treadle",
            "application_version": APPLICATION_VERSION,
            "executor_id": self.executor,
            "dbos_system_schema": SCHEMA,
            "serializer": DBOSPortableJSONSerializer(),
            "use_listen_notify": False,
            "sys_db_pool_size": _CONNECTIONS,
            "log_level": "CRITICAL",
        }
        for name in [name for name in os.environ if name.startswith("DBOS_")]:
            del os.environ[name]  # they are meant for the user's own application
        logging.getLogger("dbos").disabled = True
        try:
            with pooling.starting(home) as more:
                DBOS(config={**config, **more, "system_database_url": _database_url(home)})
                DBOS.listen_queues([self.executor])
                DBOS.launch()
        except Exception as error:
            where = f"the schema {SCHEMA}" if home.database_url else _file(home)
            raise Unavailable(
                "pipeline_unavailable",
                f"DBOS cannot use {where} ({type(error).__name__}).",
                "Check that it can be written. It holds no record, "
                "so it may be removed while no worker runs.",
            ) from error

    def can_resume(self, workflow: str) -> bool:
        status = DBOS.get_workflow_status(workflow)
        return bool(
            status
            and status.status in ("PENDING", "ENQUEUED")
            and status.app_version == APPLICATION_VERSION
        )

    def drive(self, job: Job, when_over: Callable[[], None], *, resume: bool) -> None:
        """A resumed workflow goes through a queue that only this worker listens to."""
        workflow = job.run.workflow
        assert workflow is not None
        _jobs[workflow] = job, when_over
        if resume:
            if self._queue is None:
                self._queue = DBOS.register_queue(self.executor, polling_interval_sec=0.1).name
            self._handles[workflow] = DBOS.resume_workflow(workflow, queue_name=self._queue)
        else:
            with SetWorkflowID(workflow):
                self._handles[workflow] = DBOS.start_workflow(_workflow)

    def collect(self, workflow: str) -> None:
        """Once it is over. Whatever DBOS makes of it, the run's own row says how things stand."""
        with suppress(Exception):
            self._handles.pop(workflow).get_result(polling_interval_sec=0.01)
        del _jobs[workflow]

    def close(self) -> None:
        with suppress(Exception):
            if self._queue:
                DBOS.delete_queue(self._queue)
            old = DBOS.list_workflows(
                end_time=timestamp(system.now() - 4 * WEEK),
                limit=1000,
                load_input=False,
                load_output=False,
            )
            if old:
                DBOS.delete_workflows([status.workflow_id for status in old])
