"""Shared code of the operations that queue a run: write it, find a worker, and wait."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from treadle.board.model import Board, task_id
from treadle.operations.core.declare import Arguments, Operation
from treadle.operations.core.executor import Executor
from treadle.operations.core.progress_reporter import ActiveRun
from treadle.operations.runs import details, run_responses
from treadle.remote import checkouts
from treadle.runs import model, pausing
from treadle.runs.execution import env_vars, workspaces
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.model import Run
from treadle.runs.owners import OwnerFilter
from treadle.runs.worker import single_run, worker_sessions
from treadle.runs.worker.budget import Budget
from treadle.runs.worker.worker import Worker
from treadle.util.backoff import Backoff

NO_WORKER = "no_worker"
_POLLING = Backoff(0.1, 2, factor=1.5)
_NO_WORKER_SECONDS = 30
"""The wait for a worker. A single-run worker is visible only once it has taken its run."""
_RUN_KEYS = run_responses.RunResponse.__required_keys__

RunChange = Callable[[Board, Arguments], Callable[[], Run]]
"""A function that reads what it needs from git, and returns the write to make."""


def write_run(executor: Executor, arguments: Arguments, change: RunChange) -> tuple[Board, Run]:
    """Make a change to a run in the operation's transaction, and return the run.

    A repeated call with the same key returns the same run, in its current state.
    """
    board = executor.board

    def begin(validated: Arguments) -> Callable[[], dict[str, int]]:
        write = change(board, validated)
        return lambda: {"num": write().num}

    return board, model.get(board, executor.write(arguments, begin)["num"])


@contextmanager
def local_worker(
    executor: Executor, board: Board, owner_filter: OwnerFilter, budget_usd: float | None = None
) -> Iterator[tuple[Worker, Callable[[], None]]]:
    """Yield a worker in this process, and a function that reports its progress."""
    worker = Worker(board, owner_filter, Budget(budget_usd), executor.reporter.notify)

    def tick() -> None:
        active: list[ActiveRun] = [
            {
                "run": job.run.id,
                "task": task_id(job.run.task),
                "title": job.plan.title,
                "state": job.run.state,
                "activity": job.activity,
                "since": job.began,
            }
            for job in worker.jobs.values()
        ]
        executor.reporter.tick(
            active, [run.state for run in worker.finished], worker.state.budget.spent
        )

    with worker.running():
        yield worker, tick


def _clone_for_worker(executor: Executor, board: Board, run: Run) -> str | None:
    """Return the clone in which a worker may be started for this run, if any.

    A team's hub starts no worker on its own machine for a token.
    """
    if executor.home.database_url and executor.context.limiting_token:
        return None
    if not OwnerFilter.for_caller(board).includes(run):
        return None
    repository = workspaces.find_usable_clone(board, run)
    return repository.root if repository else None


def _set_reason(board: Board, loaded: Run, reason: str | None, detail: str | None) -> None:
    with board.db.write(board.project):
        if (run := model.get(board, loaded.num)).epoch == loaded.epoch:
            run.reason, run.detail = reason, detail
            model.save(board, run)


def _flag_if_no_worker(board: Board, run: Run) -> None:
    """Mark the run as `no_worker` if no running worker would take it."""
    if model.has_worker(board, run) or worker_sessions.count_workers_for(board, run):
        return
    where = (
        "any clone" if run.is_portable() else f"the clone at {checkouts.strip_prefix(run.clone)}"
    )
    whose = f" as {run.person} or with --for {run.person}," if run.person else ""
    detail = (
        "No worker that would take it is running. It waits until `treadle work` runs "
        f"in {where},{whose} with access to the database."
    )
    _set_reason(board, run, NO_WORKER, detail)


def _poll_until_done(
    executor: Executor, show: Callable[[], details.RunDetail]
) -> run_responses.RunResponse:
    """Poll the run while another worker has it, or one is running that will take it."""
    last_status, delays, worker_seen_at = None, iter(_POLLING), time.monotonic()
    while True:
        run = show()
        if run["has_worker"] or run["workers"]:
            worker_seen_at = time.monotonic()
        should_give_up = run["reason"] or time.monotonic() - worker_seen_at > _NO_WORKER_SECONDS
        if not run["has_worker"] and (should_give_up or not run["needs_worker"]):
            return cast(run_responses.RunResponse, {k: v for k, v in run.items() if k in _RUN_KEYS})
        if (status := run["state"] if run["has_worker"] else "waits for a worker") != last_status:
            executor.reporter.notify(run["id"], last_status := status)
        time.sleep(next(delays))


def _drive(executor: Executor, board: Board, run: Run, root: str, *, detach: bool) -> None:
    if run.reason == NO_WORKER:  # set by the hub, which knew of no worker
        _set_reason(board, run, None, None)
    if detach:
        single_run.spawn_detached(board, run, root)
    elif executor.owns_process and board.location.clone and board.location.clone.main == root:
        with local_worker(executor, board, OwnerFilter.for_caller(board)) as (worker, tick):
            single_run.drive(worker, run.num, tick)
        executor.was_interrupted = worker.was_interrupted
    else:
        single_run.spawn_and_wait(board, run, root)


def drive_run(
    executor: Executor, board: Board, run: Run, *, detach: bool
) -> run_responses.RunResponse:
    """Drive a queued run with a worker on this machine if allowed, or else with any other.

    A caller that cannot wait is detached: an MCP call would block the agent's other calls for an
    hour, and a request to a hub would block a thread.
    """
    detach = detach or not executor.can_wait
    if run.step is not None and (root := _clone_for_worker(executor, board, run)):
        _drive(executor, board, run, root, detach=detach)
    elif run.step is not None:
        _flag_if_no_worker(board, run)
        if not detach:
            return _poll_until_done(
                executor, lambda: executor.run_locally(details.run_show, {"run": run.id})
            )
    return run_responses.build_run(board, model.get(board, run.num))


def _is_only_told(run: run_responses.RunResponse) -> bool:
    return bool(run["unread"]) and (run["has_worker"] or not run["needs_worker"])


def drive_unless_told(
    executor: Executor, board: Board, run: Run, *, detach: bool
) -> run_responses.RunResponse:
    """Drive a run, unless the call has only left a comment for its agent, which is at work."""
    response = run_responses.build_run(board, run)
    if _is_only_told(response):
        return response
    return drive_run(executor, board, run, detach=detach)


def report_warnings(executor: Executor, warnings: Iterable[str]) -> None:
    for warning in warnings:
        executor.reporter.notify(None, f"warning: {warning}")


def has_only_hub(executor: Executor) -> bool:
    """Return whether a call about a run's files must go to the hub.

    A machine with access to the database answers itself, since it may have those files.
    """
    return executor.home.database_url is None and executor.hub_client() is not None


def follow_from_hub(
    executor: Executor, queued: run_responses.RunResponse, *, detach: bool
) -> run_responses.RunResponse:
    """Drive or follow from here a run that the hub has queued."""
    detach, name = detach or not executor.can_wait, queued["id"]
    if _is_only_told(queued):
        return queued
    if executor.home.database_url and queued["needs_worker"]:
        board = executor.board
        return drive_run(executor, board, model.get(board, name), detach=detach)
    if detach:
        return queued
    return _poll_until_done(executor, lambda: executor.forward(details.run_show, {"run": name}))


def drive_through_hub(
    executor: Executor, operation: Operation[..., Any], arguments: dict[str, Any]
) -> Any:
    """Have the hub queue the run, and then drive or follow it from here."""
    queued = executor.forward(operation, {**arguments, "detach": True})
    if arguments.get("dry_run"):
        return queued
    report_warnings(executor, queued.get("warnings", ()))
    return queued | follow_from_hub(executor, queued, detach=arguments["detach"])


def start_resumed(executor: Executor, names: Iterable[str]) -> bool:
    """Start a worker for each run that an answer has resumed, if it had one of its own before.

    Returns whether all now have a worker. A run of `treadle work` is left to that command, whose
    budget it must keep to. So is one that would get other keys or settings from this environment.
    """
    board, have_workers = executor.open_board(writes=True), True
    for run in (model.get(board, name) for name in names):
        is_covered = model.has_worker(board, run) or worker_sessions.count_workers_for(board, run)
        if is_covered or run.step is None:
            continue
        fingerprint = Workspace(board, run.id).env_fingerprint
        is_alike = pausing.was_started_alone(board, run) and env_vars.matches_fingerprint(
            fingerprint, run.plan
        )
        if root := _clone_for_worker(executor, board, run) if is_alike else None:
            single_run.spawn_detached(board, run, root)
        else:
            have_workers = False
    return have_workers
