"""Drive one run to its end, in this process or in a worker that is started for it."""

import subprocess
from collections.abc import Callable

from treadle.board.model import Board
from treadle.errors import Unavailable
from treadle.processes import detached
from treadle.runs import model
from treadle.runs.execution import diffs, workspaces
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.gates import builtin
from treadle.runs.model import Run
from treadle.runs.worker.worker import JOB_LIMIT, TAKEN, Worker

_POLL_SECONDS = 0.25


def _await_paths(worker: Worker, run: Run, tick: Callable[[], None]) -> bool:
    """Wait for reserved paths, and return whether to check the run again.

    Returns False if the run that reserves them has no worker.
    """
    board = worker.board.as_actor(run.actor or "")
    paths = diffs.changed_paths(workspaces.repository_of(board, run), run, run.head)
    while not worker.state.stopping.is_set() and model.get(board, run.num).epoch == run.epoch:
        # Read first, so that a holder that ends in between is not taken for an idle one.
        active = {other.task for other in model.list_open(board) if model.has_worker(board, other)}
        if (reserved := builtin.find_reservation(board, paths)) is None:
            break
        if reserved[1].num not in active:
            return False
        worker.poll(_POLL_SECONDS)
        tick()
    return True


def drive(worker: Worker, num: int, tick: Callable[[], None]) -> None:
    """Drive a run until it ends or waits for a person.

    If another worker has the run, wait until that one is done.
    """
    board, retried = worker.board, 0
    while not worker.state.stopping.is_set():
        if not worker.jobs:
            run = model.get(board, num)
            is_free = not model.has_worker(board, run)
            if run.step is None:
                return
            if is_free and not worker.can_reach(run):
                return
            if is_free and len(worker.finished) > retried:
                if run.reason != builtin.PATHS_RESERVED or not _await_paths(worker, run, tick):
                    return
                retried = len(worker.finished)
                continue
            obstacle = worker.take(run, run.plan.jobs) if is_free else TAKEN
            others_may_end = any(model.has_worker(board, other) for other in model.list_open(board))
            should_give_up = run.plan_unverified or not others_may_end
            if obstacle not in (None, TAKEN, JOB_LIMIT) and should_give_up:
                return
            worker.start()
        worker.poll(_POLL_SECONDS)
        tick()


def spawn(board: Board, run: Run, root: str) -> subprocess.Popen[bytes]:
    """Start a worker process for this run alone, which outlives its caller."""
    workspace = Workspace(board, run.id)
    board.home.create(workspace.folder)
    where = ["--home", board.home.folder, "--project", board.project, "-C", root]
    command = detached.python_command("treadle", *where, "work", "--run", run.id)
    with open(workspace.worker_errors, "wb") as errors:
        return detached.start(command, root, errors)


def spawn_detached(board: Board, run: Run, root: str) -> None:
    """Start a worker process for the run, without waiting for it."""
    detached.reap_in_background(spawn(board, run, root))


def spawn_and_wait(board: Board, run: Run, root: str) -> None:
    """Start a worker process for the run, and wait for it.

    This is for a caller in whose process we may not start threads or set signal handlers.
    """
    with spawn(board, run, root) as process:
        try:
            status = process.wait()
        except BaseException:
            process.terminate()
            raise
    if status not in (0, 1):
        path = Workspace(board, run.id).worker_errors
        with open(path, encoding="utf-8", errors="replace") as file:
            stderr = " ".join(file.read(1000).split())
        raise Unavailable(
            "worker_failed",
            f"The worker of {run.id} ended with status {status}. {stderr}",
            f"Resume it with `treadle work --run {run.id}`.",
        )
