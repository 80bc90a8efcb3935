"""Keep a run's base on its target, so that a merge brings only the run's own change."""

from contextlib import suppress

from treadle.errors import Unavailable
from treadle.runs import model
from treadle.runs.delivery import origin_sync
from treadle.runs.execution import base_commit, cleanup, commits, diffs
from treadle.runs.gates.verdicts import REVISE, Verdict
from treadle.runs.model import GATES
from treadle.runs.planning import submit, target
from treadle.runs.worker.job import Job


def known_tip(job: Job) -> str | None:
    """Return the tip of the run's target as of the last fetch."""
    return target.known_tip(job.repository, job.plan.target, job.plan.deliver)


def _leave_published_branch(job: Job) -> None:
    """Move the run to a new branch if its own is a person's or has a pull request.

    Such a branch is never rewritten.
    """
    run = job.run
    origin_sync.withdraw_branch(job)
    if run.pr or not submit.is_run_branch(run.branch):
        branch = commits.create_branch(job.repository, run, run.head, other_than=run.branch)
        note = f"#{run.pr} holds the old history, and is yours to close" if run.pr else ""
        with job.write() as run:
            run.branch, run.pr = branch, None
        job.notify(f"it continues as {branch}{note and '; '}{note}")


def _replay(job: Job, tip: str) -> None:
    """Replay the run's change on a rewritten target, or send it back if it conflicts."""
    repository, name = job.repository, job.plan.target
    is_stacked = job.plan.hand_in_ref and job.run.base == job.plan.base
    cause = (
        f"{name} lacks the commits that it was built on" if is_stacked else f"{name} was rewritten"
    )
    job.notify(f"{cause}, so the change is replayed on {tip[:10]}")
    _leave_published_branch(job)
    run = job.run
    tree, conflicts = repository.cherry_pick_tree(tip, run.base, run.head)
    if conflicts:
        paths = diffs.format_conflicts(conflicts)
        finding = f"{cause}, and the change now conflicts with it in {paths}."
        job.reject(Verdict(REVISE, [finding], "conflict"), incoming=tip)
        return
    cleanup.remove_checkouts(repository, job.workspace, run)  # while the branch has its HEAD
    head = repository.commit(tree, [tip], commits.commit_message(run))
    branch = commits.move_branch(repository, run, run.head, head)
    with job.write() as run:
        model.record_event(job.board, run, model.COMMIT_KIND, {"commit": head, "replays": run.head})
        run.approved = head if run.approved == run.head else run.approved
        run.base, run.head, run.branch = tip, head, branch
        run.step, run.has_turn, run.incoming = GATES, 0, None


def update_base(job: Job, tip: str) -> bool:
    """Update the run's base, and return whether the run can continue as it is.

    If not, it has been replayed on a rewritten target, or sent back.
    """
    repository, run = job.repository, job.run
    base = base_commit.find_for_branch(repository, run.base, run.head, job.plan.target, tip)
    # An earlier run recorded where the branch forked, even if the target was rewritten since.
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
    tip = target.fetch_tip(repository, job.plan.target, job.plan.deliver)
    if not (has_base := repository.reaches(tip, base)):
        _replay(job, tip)
    return has_base


def _conflicts_with(job: Job, tip: str) -> bool:
    return not job.repository.contains(job.run.head, tip) and bool(merge_incoming(job, tip)[1])


def refresh_incoming(job: Job, *, is_new_round: bool) -> None:
    """Have a round merge in the target as it is today, if it is to settle a conflict.

    What others pushed to a pull request is merged as it was found.
    """
    repository, run, plan = job.repository, job.run, job.plan
    may_conflict = is_new_round and run.head != run.base and not plan.read_only
    if not (run.incoming or may_conflict):
        return
    with suppress(Unavailable):  # then the last fetch will do
        target.fetch_tip(repository, plan.target, plan.deliver)
    if (tip := known_tip(job)) is None or tip == run.incoming:
        return
    if run.incoming:
        is_due = not run.pr or repository.reaches(tip, run.incoming)
    else:
        is_due = repository.reaches(tip, run.base) and _conflicts_with(job, tip)
    if is_due:
        with job.write() as run:
            run.incoming = tip


def merge_incoming(job: Job, incoming: str) -> tuple[str, list[str], list[str]]:
    """Return the tree that a round starts from, its conflicts, and its commit's parents."""
    repository, run = job.repository, job.run
    if run.pr or repository.reaches(incoming, run.base):
        return *repository.merge_tree(run.head, incoming), [run.head, incoming]
    return *repository.cherry_pick_tree(incoming, run.base, run.head), [incoming]
