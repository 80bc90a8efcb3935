"""`work`: a worker in this process, for fired runs and the tasks that the operator selects."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from treadle.board.model import Board, task_id
from treadle.errors import BadInput, Refused, TreadleError
from treadle.operations import arguments as a
from treadle.operations import plan_shapes, run_driving, run_shapes, shapes
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.runs import dispatch, door, isolation, model, planning, preflight, shifts, single
from treadle.runs.dispatch import Dispatcher
from treadle.runs.owners import Patrons, way_to_take
from treadle.runs.selection import Selection
from treadle.runs.target import Target
from treadle.runs.worker import Worker, lanes_ahead

_TASKS_SHOWN = 30
_NOTHING_SELECTED = "It takes only fired runs. Select tasks with --all-ready, --label or --track."


class Selected(TypedDict):
    id: str
    title: str
    ready: bool
    run: str | None


class Orders(TypedDict):
    tasks: list[Selected]
    total: int
    lanes: list[plan_shapes.Lane]
    reviewers: list[plan_shapes.Lane]
    checks: dict[str, str]
    sandbox: isolation.Status
    target: str
    base: str
    deliver: str
    merge: str
    owners: list[str]
    anyone: bool
    limits: dict[str, float | None]
    warnings: list[str]


class Worked(TypedDict):
    ok: bool
    reason: str
    detail: str
    runs: list[run_shapes.Run]
    left: dict[str, str]
    spent_usd: float
    orders: Orders | None


def _orders(site: Site, worker: Worker, target: Target, wanted: dispatch.Orders) -> Orders:
    board, settings, budget = worker.board, target.settings, worker.crew.purse.budget
    fired = [run for run in model.unfinished(board, "step IS NOT NULL") if worker.may_take(run)]
    chosen = wanted.selection.filter(board)
    tasks = chosen.first(_TASKS_SHOWN, 0) if wanted.selection else []
    agents = [*(run.plan.lane for run in fired if run.plan.lane), *wanted.lanes]
    judges = settings.reviewers() if wanted.selection else []
    reviewers = [*(lane for run in fired for lane in run.plan.reviewers), *judges]
    ahead = [lane for run in fired for lane in lanes_ahead(run)]
    worker.crew.purse.require_prices([*ahead, *wanted.lanes, *judges])
    selected: list[Selected] = [
        {"id": task_id(run.task), "title": run.plan.title, "ready": True, "run": run.id}
        for run in fired
    ]
    selected += [
        {
            "id": task.id,
            "title": shapes.masked(task.title),
            "ready": board.is_ready(task),
            "run": None,
        }
        for task in tasks
    ]
    limits: dict[str, float | None] = {
        "jobs": wanted.jobs,
        "budget_usd": budget,
        "deadline_seconds": settings.deadline() // 1000,
    }
    bench = settings.bench()
    limits |= {name: getattr(settings.run, name) for name in ("rounds", "attempts", "max_waiting")}
    return {
        "tasks": selected,
        "total": len(fired) + (chosen.count() if wanted.selection else 0),
        "lanes": [
            plan_shapes.lane(lane, "write", site.context, bench) for lane in dict.fromkeys(agents)
        ],
        "reviewers": [
            plan_shapes.lane(lane, "review", site.context, bench)
            for lane in dict.fromkeys(reviewers)
        ],
        "checks": settings.checks,
        "sandbox": plan_shapes.sandbox(site.context, bench),
        "target": target.name,
        "base": target.commit,
        "deliver": target.deliver,
        "merge": settings.run.merge,
        "owners": list(worker.patrons.names),
        "anyone": worker.patrons.anyone,
        "limits": limits,
        "warnings": target.warnings + ([] if wanted.selection or fired else [_NOTHING_SELECTED]),
    }


def _result(
    board: Board,
    worker: Worker,
    reason: str,
    detail: str,
    left: dict[str, str],
    orders: Orders | None,
) -> Worked:
    """It is `ok` if it did all that there was, and the latest run of each task passed."""
    runs = [model.get(board, num) for num in sorted({run.num for run in worker.done})]
    latest = {run.task: run for run in runs}.values()
    have_passed = all(run.state in (model.MERGED, model.COMPLETED, model.PASSED) for run in latest)
    return {
        "ok": have_passed and not left and reason in ("idle", "dry_run"),
        "reason": reason,
        "detail": detail,
        "runs": [run_shapes.run(board, run) for run in runs],
        "left": left,
        "spent_usd": round(worker.crew.purse.spent, 6),
        "orders": orders,
    }


def _one_run(site: Site, board: Board, patrons: Patrons, run: str) -> Worked:
    found = model.get(board, run)
    with run_driving.worker_for(site, board, patrons) as (worker, tick):
        if found.fired_at is None:
            raise Refused(
                "wrong_state",
                f"{found.id} has not been fired.",
                f"Run `treadle run fire {found.id}`.",
            )
        if not patrons.include(found):
            raise Refused(
                "not_yours",
                f"{found.id} is {found.person}'s, and this worker takes the runs of "
                f"{' and '.join(patrons.names)}.",
                f"Read its commands with `treadle run show {found.id} --full`. "
                f"To run them here, use {way_to_take(found)}.",
            )
        if not worker.can_reach(found):
            raise Refused(
                "wrong_clone",
                f"{found.id} belongs to the clone at {found.clone}.",
                "Run this there.",
            )
        single.drive(worker, found.num, tick)
    worker.done.append(found := model.get(board, found.num))
    reason = "interrupted" if worker.was_interrupted else "idle"
    return _result(board, worker, reason, f"{found.id} is {found.state}.", {}, None)


@operation(
    "site",
    reach="machine",
    starts_agents=True,
    operator_arguments=("label", "track", "all_ready", "anyone", "owners"),
)
def work(
    site: Site,
    *,
    label: Annotated[str | None, a.NAME, "take ready tasks with this label"] = None,
    track: Annotated[str | None, a.NAME, "or those below this task"] = None,
    all_ready: Annotated[bool, "or every ready task"] = False,
    run: Annotated[str | None, a.NAME, "or only this fired run"] = None,
    anyone: Annotated[bool, "take every owner's runs, not only your own"] = False,
    owners: Annotated[Sequence[str], a.NAME, "or also these owners'"] = (),
    jobs: Annotated[int | None, a.Between(1, 256)] = None,
    budget: Annotated[float | None, a.Between(0, 1_000_000), "in US dollars"] = None,
    until_idle: bool = False,
    dry_run: bool = False,
) -> Worked:
    """Take fired runs and the selected tasks to their merges, until stopped."""
    selection = Selection(label, track, all_ready)
    is_for_many = selection or jobs or dry_run or budget is not None
    if (all_ready and (label or track)) or (run and is_for_many):
        raise BadInput(
            "invalid_argument",
            "These choices of what to work on contradict each other.",
            "Give --label and --track, or --all-ready, or --run by itself.",
        )
    board = site.enter(writes=True)
    door.require_no_run(board)
    patrons = Patrons.of(board, site.home, tuple(owners), anyone=anyone)
    if run:
        return _one_run(site, board, patrons, run)
    target = Target.of(board)
    selection.require_one_repository(board, site.home)
    lanes = planning.lanes_for(selection.labels(board), target.settings) if selection else []
    wanted = dispatch.Orders(selection, jobs or target.settings.run.jobs, until_idle, lanes)
    reason, detail, shift = "dry_run", "Nothing was started.", None
    try:
        with run_driving.worker_for(site, board, patrons, budget) as (worker, tick):
            dispatcher = Dispatcher(worker, wanted, target)
            site.watcher.begin(orders := _orders(site, worker, target, wanted))
            preflight.require_checks(target)
            if not dry_run:
                isolation.require(target.settings.bench())
                facts = {"jobs": wanted.jobs, "budget_usd": budget, "base": target.commit}
                shift = worker.shift = shifts.begin(board, worker.beat, facts)
                reason, detail = dispatcher.work(tick)
    except BaseException as error:
        failure = TreadleError.caught(error)
        reason, detail = failure.code, failure.message
        raise
    finally:
        if shift:
            shifts.end(board, shift, reason, detail, worker.crew.purse.spent)
    return _result(board, worker, reason, detail, dispatcher.left, orders)
