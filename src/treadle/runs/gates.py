"""The step that takes a head through the gates it owes, one at a time."""

from collections.abc import Callable

from treadle import system
from treadle.runs import attempts, checks, lifecycle, obligations, rebasing, reviews, screening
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


def check(
    job: Job, bench: Workbench, commit: str, base: str, gates: list[Gate], **facts: object
) -> Verdict:
    def record(gate: Gate, verdict: Verdict, more: dict[str, object]) -> None:
        job.record(gate, verdict, commit, **facts, **more)

    return checks.run(job.board, bench, commit, gates, record, job.say, base)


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


def pass_on(job: Job) -> None:
    """To the merge queue if it may go there, or else to the operator."""
    run = job.run
    if obligations.is_asked_for(run):
        with job.write() as run:
            run.step, run.in_line_since = MERGE, system.now()
    else:
        moved = f"It has changed since {run.approved[:10]} was approved. " if run.approved else ""
        if checks.is_unverified(job.board, run):
            moved += f"{checks.UNVERIFIED_WORDS} "
        way = f"{moved}Merge it with `treadle merge {run.id}`"
        job.wait_for_person(None, f"{way}, or merge #{run.pr} on GitHub." if run.pr else f"{way}.")


def gates(job: Job) -> None:
    """It does the screens that come next, and then the checks or one review."""
    job.follow_branch()
    if (tip := rebasing.known_tip(job)) and not rebasing.follow_target(job, tip):
        return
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
        verdict = check(job, job.bench, job.run.head, job.run.base, due)
    elif verdict.outcome == PASS:
        verdict = _review(job, owed)
    if verdict.outcome != PASS:
        job.reject(verdict)
