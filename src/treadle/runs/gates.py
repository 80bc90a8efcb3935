"""The step that takes a head through the gates it owes, one at a time."""

from collections.abc import Callable

from treadle import system
from treadle.runs import attempts, checks, lifecycle, obligations, reviews, screening, target
from treadle.runs.bench import Workbench
from treadle.runs.job import Job
from treadle.runs.model import CHECKING, GATES, MERGE, PUBLISH, QUEUED, REVIEWING
from treadle.runs.obligations import CHECK, CREDENTIALS, DIFF, REVIEW, SETTINGS
from treadle.runs.verdicts import BLOCK, PASS, UNAVAILABLE, Gate, Verdict

_SCREENS: dict[str, Callable[[Job], Verdict]] = {
    CREDENTIALS: screening.for_credentials,
    DIFF: screening.for_scope,
    SETTINGS: screening.for_settings,
}


def check(job: Job, bench: Workbench, commit: str, gates: list[Gate], **facts: object) -> Verdict:
    def record(gate: Gate, verdict: Verdict, more: dict[str, object]) -> None:
        job.record(gate, verdict, commit, **facts, **more)

    return checks.run(job.board, bench, commit, gates, record, job.say)


def _review(job: Job, owed: list[Gate]) -> Verdict:
    job.enter(REVIEWING)
    tree = job.repository.tree(job.run.head)
    if rejection := attempts.unseen_rejection(job.board, job.run, tree):
        return Verdict(BLOCK, [rejection], "review_blocked")
    names = [gate.name for gate in owed]
    reviewers = [lane for lane in job.plan.reviewers if REVIEW + lane.name in names]
    for _ in range(2):
        verdict = reviews.ask(job, reviewers)
        job.record(owed[0], verdict, job.run.head, tree=tree)
        if verdict.outcome != UNAVAILABLE:
            break
    return verdict


def _find_base(job: Job) -> None:
    """A branch that has taken in more of the target is judged only by what it adds."""
    repository, plan = job.repository, job.plan
    tip = target.known_tip(repository, plan.target, plan.deliver)
    base = tip and repository.fork_point(tip, job.run.head)
    if base and base not in (job.run.base, job.run.head):
        with job.write() as run:
            run.base = base


def pass_on(job: Job) -> None:
    """To the merge queue if it may go there, or else to the operator."""
    run = job.run
    if obligations.is_asked_for(run):
        with job.write() as run:
            run.step, run.in_line_since = MERGE, system.now()
    else:
        moved = f"It has changed since {run.approved[:10]} was approved. " if run.approved else ""
        way = f"{moved}Merge it with `treadle merge {run.id}`"
        job.wait_for_person(None, f"{way}, or merge #{run.pr} on GitHub." if run.pr else f"{way}.")


def gates(job: Job) -> None:
    """It does the screens that come next, and then the checks or one review."""
    job.follow_branch()
    _find_base(job)
    owed = obligations.owed(job.board, job.run, job.run.head)
    verdict = Verdict(PASS)
    while owed and owed[0].name in _SCREENS and verdict.outcome == PASS:
        job.enter(CHECKING)
        verdict = _SCREENS[owed[0].name](job)
        if verdict.reason == screening.RESERVED:
            job.enter(QUEUED)
            job.wait_for_person(verdict.reason, verdict.findings[0], GATES)
            return
        job.record(owed.pop(0), verdict, job.run.head)
    if verdict.outcome == PASS and not owed:
        with job.write() as run:
            lifecycle.pass_gates(job.board, run)
        if job.plan.deliver == "pr":
            job.go_to(PUBLISH)
        else:
            pass_on(job)
        return
    if verdict.outcome == PASS and owed[0].name.startswith(CHECK):
        job.enter(CHECKING)
        due = [gate for gate in owed if gate.name.startswith(CHECK)]
        verdict = check(job, job.bench, job.run.head, due)
    elif verdict.outcome == PASS:
        verdict = _review(job, owed)
    if verdict.outcome != PASS:
        job.reject(verdict)
