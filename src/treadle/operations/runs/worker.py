"""The operation `work`: a worker in this process, for fired runs and selected tasks."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, TypedDict

from treadle.board.model import Board, task_id
from treadle.errors import BadInput, Refused, TreadleError
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.notify.work_watch import WorkWatch
from treadle.operations.runs import plan_responses, queue_and_wait, run_responses
from treadle.runs import model
from treadle.runs.execution import sandboxing
from treadle.runs.gates import target_checks
from treadle.runs.owners import OwnerFilter, takeover_command
from treadle.runs.planning import planner, submit
from treadle.runs.planning.target import Target
from treadle.runs.worker import dispatch, single_run, worker_sessions
from treadle.runs.worker.dispatch import Dispatcher
from treadle.runs.worker.selection import Selection
from treadle.runs.worker.worker import Worker, remaining_lanes

_MAX_TASKS_SHOWN = 30
_NOTHING_SELECTED = "It takes only fired runs. Select tasks with --all-ready, --label or --track."


class SelectedTask(TypedDict):
    """A task that the worker would take."""

    id: str
    title: str
    ready: bool
    run: str | None


class WorkPreview(TypedDict):
    """The tasks, lanes, checks and limits that a worker is about to use."""

    tasks: list[SelectedTask]
    total: int
    lanes: list[plan_responses.LaneResponse]
    reviewers: list[plan_responses.LaneResponse]
    checks: dict[str, str]
    sandbox: sandboxing.SandboxStatus
    target: str
    base: str
    deliver: str
    merge: str
    owners: list[str]
    anyone: bool
    limits: dict[str, float | None]
    warnings: list[str]


class WorkResult(TypedDict):
    """The result of `work`: the worker's runs, and why it stopped."""

    ok: bool
    reason: str
    detail: str
    runs: list[run_responses.RunResponse]
    left: dict[str, str]
    spent_usd: float
    orders: WorkPreview | None


def _describe_work(
    executor: Executor, worker: Worker, target: Target, options: dispatch.WorkOptions
) -> WorkPreview:
    """Describe the work for the operator, refusing a lane that the budget cannot limit."""
    board, settings, budget = worker.board, target.settings, worker.state.budget.limit
    fired = [run for run in model.list_open(board, "step IS NOT NULL") if worker.may_take(run)]
    runnable = options.selection.runnable(board)
    tasks = runnable.first(_MAX_TASKS_SHOWN, 0) if options.selection else []
    agents = [*(run.plan.lane for run in fired if run.plan.lane), *options.lanes]
    task_reviewers = settings.reviewers() if options.selection else []
    reviewers = [*(lane for run in fired for lane in run.plan.reviewers), *task_reviewers]
    remaining = [lane for run in fired for lane in remaining_lanes(run)]
    worker.state.budget.require_prices([*remaining, *options.lanes, *task_reviewers])
    selected: list[SelectedTask] = [
        {"id": task_id(run.task), "title": run.plan.title, "ready": True, "run": run.id}
        for run in fired
    ]
    selected += [
        {
            "id": task.id,
            "title": responses.mask(task.title),
            "ready": board.is_ready(task),
            "run": None,
        }
        for task in tasks
    ]
    limits: dict[str, float | None] = {
        "jobs": options.jobs,
        "budget_usd": budget,
        "deadline_seconds": settings.deadline() // 1000,
    }
    check_settings = settings.check_settings()
    limits |= {name: getattr(settings.run, name) for name in ("rounds", "attempts", "max_waiting")}
    return {
        "tasks": selected,
        "total": len(fired) + (runnable.count() if options.selection else 0),
        "lanes": [
            plan_responses.build_lane(lane, "write", executor.context, check_settings)
            for lane in dict.fromkeys(agents)
        ],
        "reviewers": [
            plan_responses.build_lane(lane, "review", executor.context, check_settings)
            for lane in dict.fromkeys(reviewers)
        ],
        "checks": settings.checks,
        "sandbox": plan_responses.build_sandbox_status(executor.context, check_settings),
        "target": target.name,
        "base": target.commit,
        "deliver": target.deliver,
        "merge": settings.run.merge,
        "owners": list(worker.owner_filter.names),
        "anyone": worker.owner_filter.anyone,
        "limits": limits,
        "warnings": target.warnings + ([] if options.selection or fired else [_NOTHING_SELECTED]),
    }


def _build_result(
    board: Board,
    worker: Worker,
    reason: str,
    detail: str,
    skipped: dict[str, str],
    preview: WorkPreview | None,
) -> WorkResult:
    """Build the response. It is `ok` if no work is left, and each task's latest run passed."""
    runs = [model.get(board, num) for num in sorted({run.num for run in worker.finished})]
    latest = {run.task: run for run in runs}.values()
    have_passed = all(run.state in (model.MERGED, model.COMPLETED, model.PASSED) for run in latest)
    return {
        "ok": have_passed and not skipped and reason in ("idle", "dry_run"),
        "reason": reason,
        "detail": detail,
        "runs": [run_responses.build_run(board, run) for run in runs],
        "left": skipped,
        "spent_usd": round(worker.state.budget.spent, 6),
        "orders": preview,
    }


def _work_on_one_run(
    executor: Executor, board: Board, owner_filter: OwnerFilter, run: str
) -> WorkResult:
    record = model.get(board, run)
    with queue_and_wait.local_worker(executor, board, owner_filter) as (worker, tick):
        if record.fired_at is None:
            raise Refused(
                "wrong_state",
                f"{record.id} has not been fired.",
                f"Run `treadle run fire {record.id}`.",
            )
        if not owner_filter.includes(record):
            raise Refused(
                "not_yours",
                f"{record.id} is {record.person}'s, and this worker takes the runs of "
                f"{' and '.join(owner_filter.names)}.",
                f"Read its commands with `treadle run show {record.id} --full`. "
                f"To run them here, use {takeover_command(record)}.",
            )
        if not worker.can_reach(record):
            raise Refused(
                "wrong_clone",
                f"{record.id} belongs to the clone at {record.clone}.",
                "Run this there.",
            )
        watch = WorkWatch(board.home, board.project, announces_stop=False)
        try:
            single_run.drive(worker, record.num, tick)
        finally:
            watch.end()
    worker.finished.append(record := model.get(board, record.num))
    reason = "interrupted" if worker.was_interrupted else "idle"
    return _build_result(board, worker, reason, f"{record.id} is {record.state}.", {}, None)


@operation(
    "custom",
    reach="machine",
    starts_agents=True,
    operator_arguments=("label", "track", "all_ready", "anyone", "owners"),
)
def work(
    executor: Executor,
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
) -> WorkResult:
    """Take fired runs and the selected tasks to their merges, until stopped."""
    selection = Selection(label, track, all_ready)
    is_for_many = selection or jobs or dry_run or budget is not None
    if (all_ready and (label or track)) or (run and is_for_many):
        raise BadInput(
            "invalid_argument",
            "These choices of what to work on contradict each other.",
            "Give --label and --track, or --all-ready, or --run by itself.",
        )
    board = executor.open_board(writes=True)
    submit.require_caller_not_run(board)
    owner_filter = OwnerFilter.for_caller(board, tuple(owners), anyone=anyone)
    if run:
        return _work_on_one_run(executor, board, owner_filter, run)
    target = Target.load(board)
    selection.require_one_repository(board)
    lanes = planner.lanes_for_labels(selection.labels(board), target.settings) if selection else []
    options = dispatch.WorkOptions(selection, jobs or target.settings.run.jobs, until_idle, lanes)
    reason, detail, session_seq = "dry_run", "Nothing was started.", None
    watch = None if dry_run else WorkWatch(board.home, board.project, announces_stop=True)
    try:
        with queue_and_wait.local_worker(executor, board, owner_filter, budget) as (worker, tick):
            dispatcher = Dispatcher(worker, options, target)
            executor.reporter.begin(preview := _describe_work(executor, worker, target, options))
            target_checks.require_configured(target)
            if not dry_run:
                sandboxing.require(target.settings.check_settings())
                facts: dict[str, object] = {
                    "jobs": options.jobs,
                    "budget_usd": budget,
                    "base": target.commit,
                }
                facts |= {"selection": asdict(selection), "attempts": target.settings.run.attempts}
                session_seq = worker.session_seq = worker_sessions.begin(board, worker.scope, facts)
                reason, detail = dispatcher.work(tick)
    except BaseException as error:
        failure = TreadleError.from_exception(error)
        reason, detail = failure.code, failure.message
        raise
    finally:
        if watch:  # first, since the store may be what failed
            watch.end(reason, detail)
        if session_seq:
            worker_sessions.end(board, session_seq, reason, detail, worker.state.budget.spent)
    return _build_result(board, worker, reason, detail, dispatcher.skipped, preview)
