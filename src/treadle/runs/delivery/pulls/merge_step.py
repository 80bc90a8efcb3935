"""The step that waits for a pull request's CI, and has GitHub merge exactly that head."""

from treadle.errors import Refused
from treadle.git.forge import ci_checks, ci_output, merge_queue
from treadle.git.forge.ci_status import CiState, CiStatus
from treadle.git.forge.forge import Forge
from treadle.git.forge.pull_request import PullRequest, PullRequestWithCi
from treadle.platform import system
from treadle.runs.delivery import journal_anchors, merging
from treadle.runs.delivery.pulls import github_queue, head_sync, readiness, state_sync
from treadle.runs.gates import gate_step, required
from treadle.runs.gates.verdicts import REVISE, Verdict
from treadle.runs.model import MERGE, PASSED, PUBLISH
from treadle.runs.worker.job import Job
from treadle.util.backoff import Backoff

_MAX_CI_OUTPUTS = 5
_POLLING = Backoff(0.5, 30)
_MAX_TRIES = 3


def _reject_for_ci(
    job: Job, forge: Forge, ci: CiStatus, where: str = "", incoming: str | None = None
) -> None:
    """Send the run back to its agent with the output of the CI checks that failed.

    `where` ends the phrase "The CI of #1 failed".
    """
    lines = [f"The CI of #{job.run.pr} failed{where}: {'; '.join(map(str, ci.causes))}"]
    # In a matrix, one failure cancels the other jobs, whose logs say nothing.
    for check in sorted(ci.causes, key=lambda c: c.result == "cancelled")[:_MAX_CI_OUTPUTS]:
        if output := ci_output.read_output(forge.client, check):
            lines += ["", f"Output of {check}", output]
    job.reject(Verdict(REVISE, [job.runner.sanitize("\n".join(lines))], "checks_failed"), incoming)


def _refresh_pull(job: Job, forge: Forge) -> PullRequestWithCi | None:
    """Read the pull request. Returns None if its state takes the run out of this step."""
    assert job.run.pr is not None
    pull = forge.view_with_ci(job.run.pr)
    if state_sync.end_if_closed(job, pull):
        return None
    github_queue.record_for_job(job, is_queued=pull.is_queued)
    if job.run.intent:  # the merge whose answer was lost did not happen
        with job.write() as run:
            run.intent = None
    if pull.head != job.run.head:
        return None if head_sync.merge_others_pushes(job, pull) else pull
    # GitHub starts no CI while there is a conflict, so resolve the conflict first.
    is_stuck = pull.has_conflict and pull.base == job.plan.target
    return None if is_stuck and head_sync.merge_target(job) else pull


def _await_ci(job: Job, forge: Forge) -> tuple[PullRequestWithCi, CiState] | None:
    """Wait until CI finishes or the deadline passes. Other runs may merge meanwhile."""
    deadline, polls = system.awake_time() + job.plan.check_settings.deadline, 0
    while pull := _refresh_pull(job, forge):
        ci, remaining = readiness.ci_state(job.board, job.run, pull), deadline - system.awake_time()
        if ci != "pending" or remaining < 0:
            return pull, ci
        if not polls:
            with job.write() as run:
                run.in_line_since, run.has_turn = None, 0
            job.notify(f"waiting for the CI of #{pull.number}")
        job.sleep(min(_POLLING.delay(polls), remaining / 1000))
        polls += 1
    return None


def _verify_merge(job: Job, forge: Forge, pull: PullRequestWithCi) -> bool:
    """Return whether the merged result passes the checks, and nothing changed meanwhile."""
    tip = job.repository.fetch(job.plan.target)
    return (
        merging.verified_merge_tree(job, tip) is not None
        and merging.confirm_passed(job)
        and job.run.head == pull.head
        and forge.view_with_ci(pull.number) == pull
        and job.repository.fetch(job.plan.target) == tip
    )


def _request_merge(job: Job, forge: Forge, pull: PullRequest) -> tuple[PullRequest, Refused | None]:
    """Ask GitHub to merge, and return the pull request afterwards and any refusal.

    If gh fails, the intent stays recorded, since the merge may have happened.
    """
    subject, body = journal_anchors.merge_message(job.board, job.run)
    with job.write() as run:
        run.intent = run.head
    try:
        return forge.merge(pull, f"{subject} (#{pull.number})", body), None
    except Refused as refusal:
        return forge.view_with_ci(pull.number), refusal


def _wait_in_queue(job: Job) -> None:
    detail = f"GitHub has queued #{job.run.pr}, and not merged it yet."
    job.wait_for_person(github_queue.QUEUED, detail)


def _handle_removal(job: Job, forge: Forge, pull: PullRequest) -> None:
    """Handle a removal from GitHub's merge queue.

    The run is sent back if the queue's CI failed. Otherwise only a person queues it again.
    """
    removal = merge_queue.last_removal(forge.client, pull)
    if removal.commit and removal.reason != "manual":
        ci = ci_checks.read_status(forge.client, removal.commit)
        if ci.state == "red":
            tip = job.repository.fetch(job.plan.target)
            incoming = None if job.repository.contains(job.run.head, tip) else tip
            _reject_for_ci(job, forge, ci, " in GitHub's merge queue", incoming)
            return
    job.wait_for_person(
        github_queue.DEQUEUED,
        f"#{pull.number} was removed from GitHub's merge queue ({removal.reason or 'no reason'}). "
        f"To queue it again, run `treadle merge {job.run.id}`.",
    )


def _merge_in_turn(job: Job, forge: Forge, pull: PullRequestWithCi) -> None:
    with job.write() as run:
        run.in_line_since = run.in_line_since or system.now()
    merging.wait_for_turn(job)
    for tries_left in reversed(range(_MAX_TRIES)):
        if not _verify_merge(job, forge, pull):
            return
        updated, refusal = _request_merge(job, forge, pull)
        if state_sync.end_if_closed(job, updated):
            return
        with job.write() as run:
            run.intent = None
            github_queue.record(job.board, run, is_queued=refusal is None)
        if refusal is None:
            _wait_in_queue(job)
        elif updated == pull:
            is_temporary = refusal.details["is_temporary"]
            if is_temporary and tries_left:
                job.sleep(_POLLING.first)
                continue
            with job.write() as run:
                readiness.record_refusal(job.board, run, pull)
            detail = f"{refusal.message} `treadle work` will retry. {refusal.hint}"
            job.wait_for_person(readiness.MERGE_REFUSED, detail, MERGE if is_temporary else None)
        return


def merge(job: Job) -> None:
    """Merge the run's pull request once its CI has passed.

    If anything moved meanwhile, this returns with the step unchanged, and is run again.
    """
    job.set_state(PASSED)
    if not head_sync.find_head_push(job.board, job.run):
        job.set_step(PUBLISH)
        return
    forge = Forge(job.repository.root)
    ci_result = _await_ci(job, forge)
    if ci_result is None or not merging.confirm_passed(job):
        return
    pull, ci = ci_result
    if ci == "red":
        github_queue.dequeue(job, forge, pull)
        _reject_for_ci(job, forge, pull.ci)
    elif not required.is_merge_requested(job.board, job.run):
        gate_step.queue_or_await_approval(job)
    elif pull.is_queued:
        _wait_in_queue(job)
    elif github_queue.was_removed(job.board, job.run):
        _handle_removal(job, forge, pull)
    elif wait_reason := readiness.find_wait_reason(job.run, pull, ci):
        job.wait_for_person(*wait_reason)
    elif not (pull.is_behind and head_sync.merge_target(job)):
        _merge_in_turn(job, forge, pull)
