"""Seeing one run through: in this process, or in a worker that is started for it."""

import subprocess
from collections.abc import Callable

from treadle.board.model import Board
from treadle.errors import Unavailable
from treadle.processes import detached
from treadle.runs import diffs, model, screening, workspace
from treadle.runs.model import Run
from treadle.runs.worker import TAKEN, TOO_MANY, Worker
from treadle.runs.workspace import Workspace

_LOOK_AGAIN = 0.25


def _await_paths(worker: Worker, run: Run, tick: Callable[[], None]) -> bool:
    """Whether to look at the run again. Not if their holder has no worker to finish it."""
    board = worker.board.as_actor(run.actor or "")
    paths = diffs.paths(workspace.repository_of(board, run), run, run.head)
    while not worker.crew.stopping.is_set() and model.get(board, run.num).epoch == run.epoch:
        # Asked first, so that a holder that ends in between is not taken for an idle one.
        at_work = {each.task for each in model.unfinished(board) if model.has_worker(board, each)}
        if (reserved := screening.reservation(board, paths)) is None:
            break
        if reserved[1].num not in at_work:
            return False
        worker.listen(_LOOK_AGAIN)
        tick()
    return True


def drive(worker: Worker, num: int, tick: Callable[[], None]) -> None:
    """Until it ends or waits for a person. If another worker has it, until that one is done."""
    board, retried = worker.board, 0
    while not worker.crew.stopping.is_set():
        if not worker.jobs:
            run = model.get(board, num)
            is_free = not model.has_worker(board, run)
            if run.step is None:
                return
            if is_free and not worker.can_reach(run):
                return
            if is_free and len(worker.done) > retried:
                if run.reason != screening.RESERVED or not _await_paths(worker, run, tick):
                    return
                retried = len(worker.done)
                continue
            obstacle = worker.take(run, run.plan.jobs) if is_free else TAKEN
            others_may_end = any(
                model.has_worker(board, other) for other in model.unfinished(board)
            )
            is_hopeless = run.is_hearsay or not others_may_end
            if obstacle not in (None, TAKEN, TOO_MANY) and is_hopeless:
                return
            worker.start()
        worker.listen(_LOOK_AGAIN)
        tick()


def spawn(board: Board, run: Run, root: str) -> subprocess.Popen[bytes]:
    """A worker for this run alone, which outlives its caller and takes nothing else."""
    space = Workspace(board, run.id)
    board.home.create(space.folder)
    where = ["--home", board.home.folder, "--project", board.project, "-C", root]
    command = detached.python("treadle", *where, "work", "--run", run.id)
    with open(space.worker_errors, "wb") as errors:
        return detached.start(command, root, errors)


def detach(board: Board, run: Run, root: str) -> None:
    detached.forget(spawn(board, run, root))


def delegate(board: Board, run: Run, root: str) -> None:
    """For a caller whose process is not ours to fill with threads and signal handlers."""
    with spawn(board, run, root) as process:
        try:
            status = process.wait()
        except BaseException:
            process.terminate()
            raise
    if status not in (0, 1):
        path = Workspace(board, run.id).worker_errors
        with open(path, encoding="utf-8", errors="replace") as file:
            said = " ".join(file.read(1000).split())
        raise Unavailable(
            "worker_failed",
            f"The worker of {run.id} ended with status {status}. {said}",
            f"Carry on with `treadle work --run {run.id}`.",
        )
