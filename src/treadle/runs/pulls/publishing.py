"""The step that pushes a head, once it has passed every gate, and opens its pull request."""

from treadle import privacy
from treadle.board.model import task_id
from treadle.git.forge import Forge
from treadle.git.pull_request import PullRequest
from treadle.runs import commits, gates, lifecycle, merging, model, obligations
from treadle.runs.context import fenced
from treadle.runs.job import Job
from treadle.runs.pulls import endings, heads, queueing

_REPORT = 8_000


def _description(job: Job) -> str:
    run = job.run
    report = lifecycle.report(job.board, run)
    standing = obligations.standing(job.board, run, run.head)
    parts = [
        f"{task_id(run.task)}, by the Treadle run {run.id}. Its gates on {run.head[:10]}:",
        "\n".join(f"- `{gate}`: {outcome}" for gate, outcome in standing.items()),
    ]
    if report and (text := privacy.outgoing(report)[:_REPORT]):
        parts.append(f"The agent's own report, which proves nothing:\n{fenced(text)}")
    return "\n\n".join(parts)


def _existing(job: Job, forge: Forge) -> PullRequest | None:
    """The branch's author may have opened one, or a worker that died before it could say so."""
    run = job.run
    if run.pr:
        return forge.view(run.pr)
    pull = forge.find(run.branch, job.plan.target, or_merged_at=run.head)
    # Another store's run may have chosen the same name for its branch.
    if pull is None or not (run.branch == job.plan.branch or pull.head == run.head):
        return None
    with job.write() as run:
        run.pr = pull.number
    return pull


def publish(job: Job) -> None:
    if not merging.is_still_passed(job):
        return
    repository, forge = job.repository, Forge(job.repository.root)
    pull = _existing(job, forge)
    if pull and (endings.end_if_over(job, pull) or heads.take_up_others(job, pull)):
        return
    head, branch = job.run.head, job.run.branch
    if pull and pull.head != head:
        queueing.leave(job, forge, pull)
    elif pull:
        queueing.note(job, is_queued=pull.is_queued)
    repository.push(head, pull.branch if pull else branch)
    pull = pull or forge.create(branch, job.plan.target, job.plan.title, _description(job))
    # `merge` takes the local branch for the run's work, and under --pr that may lag.
    branch = commits.move_branch(repository, job.run, head, head)
    with job.write() as run:
        run.pr, run.branch = pull.number, branch
        if not heads.push_of(job.board, run):
            model.record(job.board, run, heads.PUSH, {"commit": head, "pr": pull.number})
    job.say(f"pushed {head[:10]} to {pull.url}")
    gates.pass_on(job)
