"""Launch a run's agent or reviewer within the budget, and record what it used."""

from collections.abc import Callable

from treadle.hosts.headless.base import LaunchResult, Role
from treadle.processes.supervision import ProcessResult
from treadle.runs import attempts, lane_pauses, model, spending
from treadle.runs.attempts import BROKEN, BUDGET, OUTAGE, QUOTA
from treadle.runs.execution import launcher
from treadle.runs.execution.command_runner import PreparedCheckout
from treadle.runs.execution.launcher import LaunchOutcome, OutageRetries
from treadle.runs.settings import Lane
from treadle.runs.worker.budget import BudgetExceeded
from treadle.runs.worker.job import Job


def _record_launch(job: Job, lane: Lane, role: Role, excuse: str | None, **facts: object) -> None:
    facts = {"lane": lane.name, "role": role, "epoch": job.epoch, "excuse": excuse, **facts}
    model.record_event(job.board, job.run, attempts.LAUNCH, facts)


def _record_usage(
    job: Job,
    lane: Lane,
    role: Role,
    number: int,
    process: ProcessResult,
    result: LaunchResult,
    will_retry: bool,
) -> None:
    """Record a launch's cost, even if another worker now holds the run."""
    board, excuse = job.board, launcher.find_excuse(process, result)
    with board.db.write(board.project, durable=False):
        spending.finish_launch(board, job.run, number, result, process.seconds)
        _record_launch(job, lane, role, excuse, ended=process.cause, status=process.status)
        if excuse in (QUOTA, OUTAGE) and not will_retry:
            lane_pauses.pause(board, lane.name, result.resumes_at, only_here=job.plan.shared)
    if excuse == BROKEN:
        job.worker_state.broken_lanes[lane.name] = job.run.id


def _launch_once(
    job: Job,
    lanes: list[Lane],
    role: Role,
    prompt: str,
    checkout: PreparedCheckout,
    outage_retries: OutageRetries,
) -> LaunchOutcome | None:
    """Launch the first lane once. Returns None after an outage, when it is time to retry."""
    lane, budget, num = lanes[0], job.worker_state.budget, job.run.num
    if lane.name in lane_pauses.list_paused(job.board):
        with job.write():
            _record_launch(job, lane, role, QUOTA)
        return launcher.PAUSED
    try:
        while not budget.try_reserve_launch(num, lanes, 0.2):
            job.sleep(0)
    except BudgetExceeded:
        with job.write():
            _record_launch(job, lane, role, BUDGET)
        return LaunchOutcome("", "budget", "was not started: the budget no longer covers it.")
    result = LaunchResult()
    try:
        with job.write() as run:
            number = spending.begin_launch(job.board, run, lane.name, role)
        if lane.host and role != "review":  # its first hook has a deadline
            job.broker.start()
        extra_variables = {"TREADLE_ROUND": str(job.run.round)}
        max_usd = budget.launch_limit(num, lanes)
        request = launcher.build_checkout_request(
            job.runner, checkout, lane, role, prompt, extra_variables, max_usd
        )
        tick = job.upload_live_diff if role == "write" else lambda: None
        process, result = launcher.execute(job.runner, checkout, lane, request, tick)
    finally:
        budget.charge(num, lanes, result.cost_usd)
    will_retry = launcher.is_worth_retrying(process, result) and outage_retries.has_retry()
    _record_usage(job, lane, role, number, process, result, will_retry)
    if will_retry:
        outage_retries.wait(lane.name, job.runner.sanitize(result.error or ""))
        return None
    return launcher.to_outcome(job.runner, lane, process, result)


def run_lane(
    job: Job, lanes: list[Lane], role: Role, prompt: Callable[[], str], checkout: PreparedCheckout
) -> LaunchOutcome:
    """Run the first of these lanes. The budget must also cover the rest, which run later."""
    outage_retries, outcome = OutageRetries(job.runner, job.notify), None
    while outcome is None:
        outcome = _launch_once(job, lanes, role, prompt(), checkout, outage_retries)
    return outcome
