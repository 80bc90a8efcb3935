"""A worker's part in reverts: make the reverse commit, and let nothing else merge in its place."""

from treadle.agents.actors import OPERATOR
from treadle.errors import Refused
from treadle.git.trunk import REVERT_PHRASE
from treadle.runs import model
from treadle.runs.delivery import origin_sync
from treadle.runs.execution import cleanup, commits, diffs
from treadle.runs.provenance import landings
from treadle.runs.reverts import redoing, reversal
from treadle.runs.worker.job import Job


def _move_head(job: Job, base: str, head: str, branch: str) -> None:
    """Give the run a head that Treadle made. Only a revert was approved without it."""
    with job.write() as run:
        model.record_event(job.board, run, model.COMMIT_KIND, {"commit": head, "replays": run.head})
        run.approved = head if job.plan.reverts else run.approved
        run.base, run.head, run.branch, run.pr = base, head, branch, None


def _reverse(job: Job, reverted: int) -> reversal.Reversal:
    described = landings.describe(job.board, model.get(job.board, reverted))
    return reversal.reverse(job.repository, described, job.run.base)


def _commit_reverse(job: Job, reverted: int) -> None:
    repository, run = job.repository, job.run
    landing, tree, conflicts = _reverse(job, reverted)
    if conflicts:
        paths = diffs.format_conflicts(conflicts)
        job.fail("conflict", f"It conflicts with {job.plan.target} in {paths}.")
        return
    reason = " ".join(job.plan.body.split())
    message = f"{job.plan.title}\n\nReason: {reason}\n\n{REVERT_PHRASE} {landing.new}.\n"
    head = repository.commit(tree, [run.base], message)
    _move_head(job, run.base, head, commits.create_branch(repository, run, head))


def _is_true_reverse(job: Job, reverted: int) -> bool:
    repository, run = job.repository, job.run
    events = (e for e in model.list_events(job.board, run) if e.kind == model.COMMIT_KIND)
    ours = {event.data["commit"]: event.data.get("replays") for event in events}
    if ours.get(run.head) == run.base:  # as `_commit_reverse` left it
        return True
    added = repository.run_text("rev-list", "--no-merges", run.head, f"^{run.base}", "--").split()
    _, tree, conflicts = _reverse(job, reverted)
    return all(map(ours.get, added)) and not conflicts and tree == repository.tree(run.head)


def confirm_true_reverse(job: Job) -> bool:
    """Return whether the run may go on. A revert fails if it holds more than the reverse commit.

    A revert has no reviewer and may remove tests, so no override waives this.
    """
    run = job.run
    if job.plan.reverts is None:
        return True
    try:
        if run.staged_by == OPERATOR and _is_true_reverse(job, job.plan.reverts):
            return True
    except Refused as refusal:
        job.fail(refusal.code, str(refusal))
        return False
    job.fail("not_a_revert", f"{run.branch} holds something other than the reverse of the merge.")
    return False


def _include_reverted_work(job: Job) -> bool:
    """Copy a branch's reverted work to a new commit, and return whether it had any."""
    repository, run = job.repository, job.run
    reverted = redoing.list_reverted(job.board, run.task) if job.plan.branch else []
    if (base := redoing.find_base(repository, reverted, run.base, run.head)) is None:
        return False
    origin_sync.withdraw_branch(job)
    cleanup.remove_checkouts(repository, job.workspace, run)  # while the branch has its HEAD
    head = repository.commit(repository.tree(run.head), [base], commits.commit_message(run))
    branch = commits.create_branch(repository, run, head, other_than=run.branch)
    job.notify(f"{run.branch} has work that was reverted, so all of it continues as {branch}")
    _move_head(job, base, head, branch)
    return True


def prepare_for_gates(job: Job) -> bool:
    """Return whether the gates may judge the run's head. If not, it has moved or failed."""
    if job.plan.reverts is None:
        return not _include_reverted_work(job)
    if model.latest_event(job.board, job.run, model.COMMIT_KIND):
        return True
    _commit_reverse(job, job.plan.reverts)
    return False
