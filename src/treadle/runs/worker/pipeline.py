"""Drive a run's steps with DBOS, which records each finished step and resumes after it.

Our own tables say which step comes next, so a workflow that cannot be resumed is replaced.
"""

import logging
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, SetWorkflowID, WorkflowHandle
from sqlalchemy import URL, Engine, event

from treadle.errors import STORE, TreadleError, Unavailable
from treadle.home import Home
from treadle.platform import system
from treadle.runs.delivery import merging, origin_sync
from treadle.runs.delivery.pulls import merge_step, publish_step
from treadle.runs.execution import rounds
from treadle.runs.execution.command_runner import Stopped
from treadle.runs.gates import gate_step
from treadle.runs.model import AGENT, GATES, MEASURE, MERGE, PREPARE, PUBLISH, QUEUED
from treadle.runs.planning import submit
from treadle.runs.worker.job import Job
from treadle.store.database import LOCK_TIMEOUT
from treadle.util.text import WEEK, iso_timestamp
from treadle.version import VERSION

APPLICATION_VERSION = f"{VERSION}+steps.1"
"""A workflow is resumed only by the version that began it."""
SCHEMA = "treadle_pipeline"
_RETRY_SECONDS = 1
_POOL_SIZE = 3
"""DBOS would open 20 connections and never close them. Its migrations need two at once."""
_jobs: dict[str, tuple[Job, Callable[[], None]]] = {}
"""The job and completion callback of each workflow. DBOS holds only plain data."""


def _without_session_lock(_: Any, __: Any, sql: str, parameters: Any, *___: Any) -> tuple[str, Any]:
    """Turn DBOS's session lock on its migrations into a transaction lock.

    Behind a pooler, it would unlock in another session.
    """
    return sql.replace("pg_try_advisory_lock(", "pg_try_advisory_xact_lock("), parameters


@contextmanager
def _pooler_config(home: Home) -> Iterator[DBOSConfig]:
    """Yield the extra DBOS settings that a connection pooler needs, if there is one.

    Launch DBOS inside the block. Behind a pooler, no session outlasts a transaction.
    """
    if home.database_url is None:
        yield {}
        return
    from treadle.store.postgres import Postgres

    with closing(Postgres(home.database_url, LOCK_TIMEOUT)) as db:
        if not db.is_pooled:
            yield {}
            return
        event.listen(Engine, "before_cursor_execute", _without_session_lock, retval=True)
        with db.long_lock("treadle pipeline"):
            yield {
                "db_engine_kwargs": {"connect_args": {"prepare_threshold": None}},
                "sys_db_idle_transaction_timeout_sec": 0,  # it would be set for the session
            }


def _step_function(job: Job, step: str) -> Callable[[Job], None]:
    return {
        PREPARE: rounds.prepare_step,
        AGENT: rounds.agent_step,
        MEASURE: rounds.measure_step,
        GATES: gate_step.run_gates,
        PUBLISH: publish_step.publish,
        MERGE: merge_step.merge if job.plan.deliver == "pr" else merging.merge_step,
    }[step]


def _report_crash(error: Exception) -> TreadleError:
    """Log a bug. The error names no path, since the run's record and log are shared."""
    return TreadleError.unexpected(error, owner="the worker")


def _try_step(job: Job, step: str) -> TreadleError | None:
    """Take over and sync the run if needed, then run one step. Returns its error, if any."""
    try:
        job.sleep(0)
        if not job.has_taken_over:  # not a step, which a resumed workflow would skip
            job.take_over()
            if not submit.is_plan_intact(job.board, job.run):
                job.fail("digest_mismatch", "Its plan is not the one that was staged.")
                return None
        if not job.has_fetched:
            origin_sync.fetch_run(job)
            job.has_fetched = True
        origin_sync.push_pending(job)
        job.upload_diff()
        if job.run.step == step:  # a round that another machine began starts again
            _step_function(job, step)(job)
    except TreadleError as error:
        return error
    except OSError as error:
        return Unavailable.from_os_error(error)
    except Stopped:
        if step == AGENT and job.has_fetched and origin_sync.is_relayed(job.run):
            with suppress(TreadleError, OSError):
                rounds.save_work(job)  # the next worker may not have these files
        raise
    except Exception as error:
        return _report_crash(error)
    return None


def _perform(workflow: str, step: str) -> str | None:
    """Run a step unless it is done already. Returns the next, or None if the job is over."""
    job = _jobs[workflow][0]
    with suppress(Stopped):
        error = _try_step(job, step) if job.run.step == step else None
        if isinstance(error, Unavailable) and step != AGENT and job.run.step == step:
            job.sleep(_RETRY_SECONDS)  # another git process may have held a lock
            error = _try_step(job, step)
        if error and error.component == STORE:
            job.notify(f"interrupted: {error.message}")
            return None
        if error and step in (PUBLISH, MERGE):  # the work is good, and may even be merged
            job.wait_for_person(error.code, f"{error} Then run `treadle merge {job.run.id}`.", step)
        elif isinstance(error, Unavailable) and not job.has_fetched:
            job.set_state(QUEUED)
            job.wait_for_person(error.code, str(error), step)
        elif error:
            job.fail(error.code, str(error))
        if job.run.ended_at:
            job.upload_diff()
            origin_sync.clean_origin(job)
        return job.run.step if job.run.epoch == job.epoch else None
    if job.worker_state.home.database_url and job.has_fetched:
        with suppress(Stopped, TreadleError, OSError):
            origin_sync.push_if_cancelled(job)
    return None


def _run_step(workflow: str, step: str) -> str | None:
    """Perform a step, and log a bug in its error handling, which DBOS would swallow."""
    try:
        return _perform(workflow, step)
    except (TreadleError, OSError):
        raise
    except Exception as error:
        failure = _report_crash(error)
        _jobs[workflow][0].notify(f"interrupted: {failure}")
        raise failure from None  # DBOS stores the message of what it catches


@DBOS.workflow(name="run", max_recovery_attempts=None)
def _workflow() -> None:
    workflow = DBOS.workflow_id or ""
    job, on_done = _jobs[workflow]
    try:
        step: str | None = DBOS.run_step({"name": "begin"}, lambda: job.run.step)
        while step:
            step = DBOS.run_step({"name": step}, _run_step, workflow, step)
    finally:
        on_done()


def _sqlite_path(home: Home) -> str:
    return os.path.join(home.folder, "pipeline.db")


def _database_url(home: Home) -> str:
    """Return the URL of DBOS's database.

    On SQLite it is a separate file, which backups need not hold. On PostgreSQL it is a schema.
    """
    if home.database_url is None:
        path = _sqlite_path(home)
        # The switch to WAL does not wait for locks, so workers take turns.
        with system.locked(f"{path}.lock", 60), closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
        return f"sqlite:///{path}"
    from psycopg.conninfo import conninfo_to_dict

    parameters = {name: str(value) for name, value in conninfo_to_dict(home.database_url).items()}
    user, password, name = (parameters.pop(key, None) for key in ("user", "password", "dbname"))
    return URL.create(
        "postgresql", user, password, database=name, query=parameters
    ).render_as_string(hide_password=False)


class Pipeline:
    """The process's DBOS instance, which runs one workflow for each job.

    DBOS is global to the process, so only Treadle's own processes create this.
    """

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
            "sys_db_pool_size": _POOL_SIZE,
            "log_level": "CRITICAL",
        }
        for name in [name for name in os.environ if name.startswith("DBOS_")]:
            del os.environ[name]  # they are meant for the user's own application
        logging.getLogger("dbos").disabled = True
        try:
            with _pooler_config(home) as pooler_config:
                DBOS(config={**config, **pooler_config, "system_database_url": _database_url(home)})
                DBOS.listen_queues([self.executor])
                DBOS.launch()
        except Exception as error:
            where = f"the schema {SCHEMA}" if home.database_url else _sqlite_path(home)
            raise Unavailable(
                "pipeline_unavailable",
                f"DBOS cannot use {where} ({type(error).__name__}).",
                "Check that it can be written. It holds no record, "
                "so it may be removed while no worker runs.",
            ) from error

    def can_resume(self, workflow: str) -> bool:
        """Return whether the workflow is unfinished, and was begun by this version."""
        status = DBOS.get_workflow_status(workflow)
        return bool(
            status
            and status.status in ("PENDING", "ENQUEUED")
            and status.app_version == APPLICATION_VERSION
        )

    def start(self, job: Job, on_done: Callable[[], None], *, resume: bool) -> None:
        """Start or resume the job's workflow.

        A resumed workflow goes through a queue that only this worker listens to.
        """
        workflow = job.run.workflow
        assert workflow is not None
        _jobs[workflow] = job, on_done
        if resume:
            if self._queue is None:
                self._queue = DBOS.register_queue(self.executor, polling_interval_sec=0.1).name
            self._handles[workflow] = DBOS.resume_workflow(workflow, queue_name=self._queue)
        else:
            with SetWorkflowID(workflow):
                self._handles[workflow] = DBOS.start_workflow(_workflow)

    def collect(self, workflow: str) -> None:
        """Forget a workflow that has ended.

        Its result in DBOS is ignored, since the run's own row holds the outcome.
        """
        with suppress(Exception):
            self._handles.pop(workflow).get_result(polling_interval_sec=0.01)
        del _jobs[workflow]

    def close(self) -> None:
        """Delete this worker's queue, and workflows older than four weeks."""
        with suppress(Exception):
            if self._queue:
                DBOS.delete_queue(self._queue)
            old = DBOS.list_workflows(
                end_time=iso_timestamp(system.now() - 4 * WEEK),
                limit=1000,
                load_input=False,
                load_output=False,
            )
            if old:
                DBOS.delete_workflows([status.workflow_id for status in old])
