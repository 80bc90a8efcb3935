"""The step that waits for a pull request's CI, and then has GitHub merge exactly that head."""

from treadle import system
from treadle.backoff import Backoff
from treadle.errors import Refused
from treadle.git import ci_checks, merge_queue
from treadle.git.ci import State
from treadle.git.forge import Forge
from treadle.git.pull_request import CheckedPullRequest, PullRequest
from treadle.runs import anchors, gates, merging, obligations
from treadle.runs.job import Job
from treadle.runs.model import MERGE, PASSED, PUBLISH
from treadle.runs.pulls import endings, failures, heads, queueing, readiness, refusals

_POLLING = Backoff(0.5, 30)
_TRIES = 3


def _look(job: Job, forge: Forge) -> CheckedPullRequest | None:
    """None if what has happened to it takes the run out of this step."""
    assert job.run.pr is not None
    pull = forge.view_with_ci(job.run.pr)
    if endings.end_if_over(job, pull):
        return None
    queueing.note(job, is_queued=pull.is_queued)
    if job.run.intent:  # the merge whose answer was lost did not happen
        with job.write() as run:
            run.intent = None
    if pull.head != job.run.head:
        return None if heads.take_up_others(job, pull) else pull
    # GitHub starts no CI on a conflict, so that cannot wait for it.
    is_stuck = pull.has_conflict and pull.base == job.plan.target
    return None if is_stuck and heads.take_up_target(job) else pull


def _await_ci(job: Job, forge: Forge) -> tuple[CheckedPullRequest, State] | None:
    """Until it has finished or the deadline is over. Meanwhile others go ahead in the queue."""
    until, polls = system.awake() + job.plan.bench.deadline, 0
    while pull := _look(job, forge):
        ci, left = readiness.ci(job.board, job.run, pull), until - system.awake()
        if ci != "pending" or left < 0:
            return pull, ci
        if not polls:
            with job.write() as run:
                run.in_line_since, run.has_turn = None, 0
            job.say(f"waiting for the CI of #{pull.number}")
        job.pause(min(_POLLING.delay(polls), left / 1000))
        polls += 1
    return None


def _is_proven(job: Job, forge: Forge, pull: CheckedPullRequest) -> bool:
    """The merged result passes the checks, and nothing has changed while they ran."""
    tip = job.repository.fetch(job.plan.target)
    return (
        merging.proven_tree(job, tip) is not None
        and merging.is_still_passed(job)
        and job.run.head == pull.head
        and forge.view_with_ci(pull.number) == pull
        and job.repository.fetch(job.plan.target) == tip
    )


def _ask(job: Job, forge: Forge, pull: PullRequest) -> tuple[PullRequest, Refused | None]:
    """The pull request afterwards. If gh fails, the intent stands: it may have been merged."""
    subject, body = anchors.message(job.board, job.run)
    with job.write() as run:
        run.intent = run.head
    try:
        return forge.merge(pull, f"{subject} (#{pull.number})", body), None
    except Refused as refusal:
        return forge.view_with_ci(pull.number), refusal


def _wait_in_queue(job: Job) -> None:
    detail = f"GitHub has queued #{job.run.pr}, and not merged it yet."
    job.wait_for_person(queueing.QUEUED, detail)


def _handle_removal(job: Job, forge: Forge, pull: PullRequest) -> None:
    """Send it back if the queue's CI failed. Otherwise only a person queues it again."""
    removal = merge_queue.last_removal(forge.client, pull)
    if removal.commit and removal.reason != "manual":
        ci = ci_checks.read(forge.client, removal.commit)
        if ci.state == "red":
            tip = job.repository.fetch(job.plan.target)
            incoming = None if job.repository.contains(job.run.head, tip) else tip
            failures.reject(job, forge, ci, " in GitHub's merge queue", incoming)
            return
    job.wait_for_person(
        queueing.DEQUEUED,
        f"#{pull.number} was removed from GitHub's merge queue ({removal.reason or 'no reason'}). "
        f"To queue it again, run `treadle merge {job.run.id}`.",
    )


def _land(job: Job, forge: Forge, pull: CheckedPullRequest) -> None:
    with job.write() as run:
        run.in_line_since = run.in_line_since or system.now()
    merging.take_turn(job)
    for tries_left in reversed(range(_TRIES)):
        if not _is_proven(job, forge, pull):
            return
        after, refusal = _ask(job, forge, pull)
        if endings.end_if_over(job, after):
            return
        with job.write() as run:
            run.intent = None
            queueing.record(job.board, run, is_queued=refusal is None)
        if refusal is None:
            _wait_in_queue(job)
        elif after == pull:
            is_temporary = refusal.details["is_temporary"]
            if is_temporary and tries_left:
                job.pause(_POLLING.first)
                continue
            with job.write() as run:
                refusals.record(job.board, run, pull)
            detail = f"{refusal.message} `treadle work` will retry. {refusal.hint}"
            job.wait_for_person(refusals.REFUSED, detail, MERGE if is_temporary else None)
        return


def merge(job: Job) -> None:
    """It returns with the step unchanged if anything moved meanwhile, and is then run again."""
    job.enter(PASSED)
    if not heads.push_of(job.board, job.run):
        job.go_to(PUBLISH)
        return
    forge = Forge(job.repository.root)
    found = _await_ci(job, forge)
    if found is None or not merging.is_still_passed(job):
        return
    pull, ci = found
    if ci == "red":
        queueing.leave(job, forge, pull)
        failures.reject(job, forge, pull.ci)
    elif not obligations.is_asked_for(job.run):
        gates.pass_on(job)
    elif pull.is_queued:
        _wait_in_queue(job)
    elif queueing.was_removed(job.board, job.run):
        _handle_removal(job, forge, pull)
    elif hindrance := readiness.hindrance(job.run, pull, ci):
        job.wait_for_person(*hindrance)
    elif not (pull.is_behind and heads.take_up_target(job)):
        _land(job, forge, pull)
