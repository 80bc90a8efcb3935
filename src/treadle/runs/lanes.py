"""Starting a lane for a run, as its agent or as a reviewer, within the budget and on the record."""

from collections.abc import Callable

from treadle.hosts.headless.base import Completion, Role
from treadle.processes.supervision import Ended
from treadle.runs import attempts, launching, model, spending
from treadle.runs.attempts import BROKEN, BUDGET, OUTAGE, QUOTA
from treadle.runs.bench import PreparedCheckout
from treadle.runs.job import Job
from treadle.runs.launching import Outcome
from treadle.runs.outages import OutageRetries
from treadle.runs.purse import Overdrawn
from treadle.runs.settings import Lane


def _record(job: Job, lane: Lane, role: Role, excuse: str | None, **facts: object) -> None:
    facts = {"lane": lane.name, "role": role, "epoch": job.epoch, "excuse": excuse, **facts}
    model.record(job.board, job.run, attempts.LAUNCH, facts)


def _account(
    job: Job, lane: Lane, role: Role, number: int, ended: Ended, said: Completion, retries: bool
) -> None:
    """Whoever has the run by now: the money is spent."""
    board, excuse = job.board, launching.excuse(ended, said)
    with board.db.write(board.project, durable=False):
        spending.finish(board, job.run, number, said, ended.seconds)
        _record(job, lane, role, excuse, ended=ended.cause, status=ended.status)
        if excuse in (QUOTA, OUTAGE) and not retries:
            only_at = job.crew.home if job.plan.shared else None
            spending.pause(board, lane.name, said.resumes_at, only_at)
    if excuse == BROKEN:
        job.crew.broken[lane.name] = job.run.id


def _launch(
    job: Job,
    lanes: list[Lane],
    role: Role,
    prompt: str,
    checkout: PreparedCheckout,
    backoff: OutageRetries,
) -> Outcome | None:
    """None after an outage, when it is time for the next try."""
    lane, purse, num = lanes[0], job.crew.purse, job.run.num
    if lane.name in spending.paused(job.board, job.crew.home):
        with job.write():
            _record(job, lane, role, QUOTA)
        return launching.PAUSED
    try:
        while not purse.try_launch(num, lanes, 0.2):
            job.pause(0)
    except Overdrawn:
        with job.write():
            _record(job, lane, role, BUDGET)
        return Outcome("", "budget", "was not started: the budget no longer covers it.")
    said = Completion()
    try:
        with job.write() as run:
            number = spending.begin(job.board, run, lane.name, role)
        if lane.host and role != "review":  # its first hook has a deadline
            job.broker.start()
        more, ceiling = {"TREADLE_ROUND": str(job.run.round)}, purse.ceiling(num, lanes)
        asked = launching.request_in(job.bench, checkout, lane, role, prompt, more, ceiling)
        ended, said = launching.execute(job.bench, checkout, lane, asked)
    finally:
        purse.pay(num, lanes, said.cost_usd)
    retries = launching.is_worth_retrying(ended, said) and backoff.has_retry()
    _account(job, lane, role, number, ended, said, retries)
    if retries:
        backoff.wait(lane.name, job.bench.quote(said.error or ""))
        return None
    return launching.outcome(job.bench, lane, ended, said)


def start(
    job: Job, lanes: list[Lane], role: Role, prompt: Callable[[], str], checkout: PreparedCheckout
) -> Outcome:
    """Run the first of these lanes. The budget must cover the others too, which come after it."""
    backoff, outcome = OutageRetries(job.bench, job.say), None
    while outcome is None:
        outcome = _launch(job, lanes, role, prompt(), checkout, backoff)
    return outcome
