"""What the operations that leave a run to a worker have in common."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from treadle.backoff import Backoff
from treadle.board.model import Board, task_id
from treadle.operations import run_details, run_shapes
from treadle.operations.declare import Arguments, Operation
from treadle.operations.site import Site
from treadle.operations.watchers import AtWork
from treadle.remote import checkouts
from treadle.runs import model, shifts, single, workspace
from treadle.runs.model import Run
from treadle.runs.owners import Patrons
from treadle.runs.purse import Purse
from treadle.runs.worker import Worker

NO_WORKER = "no_worker"
_POLLING = Backoff(0.1, 2, factor=1.5)
_UNATTENDED = 30
"""Seconds. A worker that was started for one run is on no list until it has taken that."""
_OF_A_RUN = run_shapes.Run.__required_keys__

Change = Callable[[Board, Arguments], Callable[[], Run]]
"""Reads what it needs from git, and returns what is then done inside the transaction."""


def commit(site: Site, arguments: Arguments, change: Change) -> tuple[Board, Run]:
    """A repeat under the same key finds the same run, as it is by then."""
    board = site.board

    def begin(tidied: Arguments) -> Callable[[], dict[str, int]]:
        write = change(board, tidied)
        return lambda: {"num": write().num}

    return board, model.get(board, site.write(arguments, begin)["num"])


@contextmanager
def worker_for(
    site: Site, board: Board, patrons: Patrons, budget: float | None = None
) -> Iterator[tuple[Worker, Callable[[], None]]]:
    """A worker in this process, and what shows the site's watcher how it is getting on."""
    worker = Worker(board, patrons, Purse(budget), site.watcher.say)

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


def _clone_for_worker(site: Site, board: Board, run: Run) -> str | None:
    """Where a worker may be started for this run. A team's hub lends its machine to no token."""
    if site.home.database_url and site.context.limiting_token:
        return None
    if not Patrons.of(board, site.home).include(run):
        return None
    repository = workspace.clone_for(board, run)
    return repository.root if repository else None


def _note(board: Board, seen: Run, reason: str | None, detail: str | None) -> None:
    with board.db.write(board.project):
        if (run := model.get(board, seen.num)).epoch == seen.epoch:
            run.reason, run.detail = reason, detail
            model.save(board, run)


def _leave_to_others(board: Board, seen: Run) -> None:
    """Note it on the run if nobody is there to take it."""
    if model.has_worker(board, seen) or shifts.workers_for(board, seen):
        return
    where = "any clone" if seen.can_travel() else f"the clone at {checkouts.plain(seen.clone)}"
    whose = f" as {seen.person} or with --for {seen.person}," if seen.person else ""
    detail = (
        "No worker that would take it is on duty. It waits until `treadle work` runs "
        f"in {where},{whose} with access to the database."
    )
    _note(board, seen, NO_WORKER, detail)


def _watch(site: Site, look: Callable[[], run_details.RunDetail]) -> run_shapes.Run:
    """While another's worker has the run, or one is on duty that will take it."""
    told, delays, attended = None, iter(_POLLING), time.monotonic()
    while True:
        seen = look()
        if seen["has_worker"] or seen["workers"]:
            attended = time.monotonic()
        is_hopeless = seen["reason"] or time.monotonic() - attended > _UNATTENDED
        if not seen["has_worker"] and (is_hopeless or not seen["needs_worker"]):
            return cast(run_shapes.Run, {k: v for k, v in seen.items() if k in _OF_A_RUN})
        if (news := seen["state"] if seen["has_worker"] else "waits for a worker") != told:
            site.watcher.say(seen["id"], told := news)
        time.sleep(next(delays))


def _drive(site: Site, board: Board, run: Run, root: str, *, detach: bool) -> None:
    if run.reason == NO_WORKER:  # as the hub thought
        _note(board, run, None, None)
    if detach:
        single.detach(board, run, root)
    elif site.owns_process and board.place.clone and board.place.clone.main == root:
        with worker_for(site, board, Patrons.of(board, site.home)) as (worker, tick):
            single.drive(worker, run.num, tick)
        site.was_interrupted = worker.was_interrupted
    else:
        single.delegate(board, run, root)


def carry_on(site: Site, board: Board, run: Run, *, detach: bool) -> run_shapes.Run:
    """With a worker of this machine's if it may have one, or else with whoever is on duty."""
    detach = detach or not site.can_wait
    if run.step is not None and (root := _clone_for_worker(site, board, run)):
        _drive(site, board, run, root, detach=detach)
    elif run.step is not None:
        _leave_to_others(board, run)
        if not detach:
            return _watch(site, lambda: site.run_here(run_details.run_show, {"run": run.id}))
    return run_shapes.run(board, model.get(board, run.num))


def through_hub(site: Site, operation: Operation[..., Any], given: dict[str, Any]) -> Any:
    """Have the hub queue the run, and see it through from here."""
    queued = site.forward(operation, {**given, "detach": True})
    if given.get("dry_run"):
        return queued
    for warning in queued.get("warnings", ()):
        site.watcher.say(None, f"warning: {warning}")
    detach, name = given["detach"] or not site.can_wait, queued["id"]
    if site.home.database_url and queued["needs_worker"]:
        board = site.board
        return queued | carry_on(site, board, model.get(board, name), detach=detach)
    if detach:
        return queued
    return queued | _watch(site, lambda: site.forward(run_details.run_show, {"run": name}))
