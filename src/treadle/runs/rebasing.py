"""Keeping a run's base on its target, so that a merge brings only the run's own change."""

from treadle.runs import bases, cleaning, commits, door, exchange, model, target
from treadle.runs.job import Job
from treadle.runs.model import GATES
from treadle.runs.verdicts import REVISE, Verdict
from treadle.text import some, storable


def known_tip(job: Job) -> str | None:
    return target.known_tip(job.repository, job.plan.target, job.plan.deliver)


def _leave_published_branch(job: Job) -> None:
    """Neither a person's branch nor one with a pull request is rewritten, so take a new one."""
    run = job.run
    exchange.withdraw_branch(job)
    if run.pr or not door.is_own(run.branch):
        branch = commits.new_branch(job.repository, run, run.head, other_than=run.branch)
        left = f"#{run.pr} holds the old history, and is yours to close" if run.pr else ""
        with job.write() as run:
            run.branch, run.pr = branch, None
        job.say(f"it goes on as {branch}{left and '; '}{left}")


def _replay(job: Job, tip: str) -> None:
    repository, name = job.repository, job.plan.target
    job.say(f"{name} was rewritten, so the change is replayed on {tip[:10]}")
    _leave_published_branch(job)
    run = job.run
    tree, conflicts = repository.replay(tip, run.base, run.head)
    if conflicts:
        paths = some([storable(path) for path in conflicts], 10)
        finding = f"{name} was rewritten, and the change now conflicts with it in {paths}."
        job.reject(Verdict(REVISE, [finding], "conflict"), incoming=tip)
        return
    cleaning.reclaim(repository, job.space, run)  # while the branch still holds what it is at
    head = repository.commit(tree, [tip], commits.message(run))
    branch = commits.move_branch(repository, run, run.head, head)
    with job.write() as run:
        model.record(job.board, run, "run.commit", {"commit": head, "replays": run.head})
        run.approved = head if run.approved == run.head else run.approved
        run.base, run.head, run.branch = tip, head, branch
        run.step, run.has_turn, run.incoming = GATES, 0, None


def follow_target(job: Job, tip: str) -> bool:
    """Says whether the run can go on as it is. If not, it was replayed or has gone back."""
    repository, run = job.repository, job.run
    base = bases.of_branch(repository, run.base, run.head, job.plan.target, tip)
    # An earlier run knows where the branch left the target, though that is rewritten since.
    for earlier in (
        model.select(job.board, "branch = ?", job.plan.branch) if job.plan.branch else ()
    ):
        is_newer = earlier.base != base and repository.reaches(run.head, earlier.base)
        if is_newer and earlier.plan.target == run.plan.target:
            base = earlier.base if repository.contains(earlier.base, base) else base
    if base != run.base:
        with job.write() as run:
            run.base = base
    if tip == base or repository.reaches(tip, base):
        return True
    tip = target.tip_of(repository, job.plan.target, job.plan.deliver)
    if not (is_there := repository.reaches(tip, base)):
        _replay(job, tip)
    return is_there


def renew_incoming(job: Job) -> None:
    """Before a round: the target may have been rewritten since the work went back."""
    run, tip = job.run, job.run.incoming and known_tip(job)
    if run.incoming and tip and not run.pr and not job.repository.reaches(tip, run.incoming):
        with job.write() as run:
            run.incoming = tip


def merge_incoming(job: Job, incoming: str) -> tuple[str, list[str], list[str]]:
    """The files that a round starts from, the paths in conflict, and that commit's parents."""
    repository, run = job.repository, job.run
    if run.pr or repository.reaches(incoming, run.base):
        return *repository.merge(run.head, incoming), [run.head, incoming]
    return *repository.replay(incoming, run.base, run.head), [incoming]
