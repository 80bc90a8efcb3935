"""What the operations that leave a run to a worker have in common."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from treadle.board.model import Board, task_id
from treadle.operations import run_shapes
from treadle.operations.declare import Operation
from treadle.operations.site import Site
from treadle.operations.watchers import AtWork
from treadle.runs import model, single
from treadle.runs.model import Run
from treadle.runs.purse import Purse
from treadle.runs.worker import Worker

Change = Callable[[Board], Callable[[], Run]]
"""Reads what it needs from git, and returns what is then done inside the transaction."""


def commit(
    site: Site, operation: Operation[..., Any], arguments: dict[str, Any], change: Change
) -> tuple[Board, Run]:
    """A repeat under the same key finds the same run, as it is by then."""
    board, source = site.enter(writes=True, who=operation.who)

    def begin() -> Callable[[], dict[str, int]]:
        write = change(board)
        return lambda: {"num": write().num}

    return board, model.get(board, site.write(operation, board, source, arguments, begin)["num"])


@contextmanager
def worker_for(
    site: Site, board: Board, budget: float | None = None
) -> Iterator[tuple[Worker, Callable[[], None]]]:
    """A worker in this process, and what shows the site's watcher how it is getting on."""
    worker = Worker(board, site.home, Purse(budget), site.watcher.say)

    def tick() -> None:
        at_work: list[AtWork] = [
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
        site.watcher.tick(at_work, [run.state for run in worker.done], worker.crew.purse.spent)

    with worker.on_duty():
        yield worker, tick


def carry_on(site: Site, board: Board, run: Run, *, detach: bool) -> run_shapes.Run:
    """An MCP call never waits: it would hold up the agent's other calls for an hour."""
    if run.step is not None:
        if detach or site.tool_call:
            single.detach(board, site.home, run)
        elif site.owns_process:
            with worker_for(site, board) as (worker, tick):
                single.drive(worker, run.num, tick)
            site.was_interrupted = worker.was_interrupted
        else:
            single.delegate(board, site.home, run)
    return run_shapes.run(board, model.get(board, run.num))
