"""The step that pushes a head that has passed every gate, and opens its pull request."""

from treadle import privacy
from treadle.board.model import task_id
from treadle.errors import TreadleError
from treadle.git.forge.forge import Forge
from treadle.git.forge.pull_request import PullRequest
from treadle.runs import lifecycle, model
from treadle.runs.delivery import merging
from treadle.runs.delivery.pulls import github_queue, head_sync, state_sync
from treadle.runs.evidence import describing
from treadle.runs.evidence import model as evidence
from treadle.runs.execution import commits
from treadle.runs.gates import gate_step, required
from treadle.runs.planning.prompts import fence_text
from treadle.runs.worker.job import Job

_MAX_REPORT_CHARS = 8_000


def _description(job: Job) -> str:
    run = job.run
    report = lifecycle.latest_report(job.board, run)
    outcomes = required.gate_outcomes(job.board, run, run.head)
    parts = [
        f"{task_id(run.task)}, by the Treadle run {run.id}. Its gates on {run.head[:10]}:",
        "\n".join(f"- `{gate}`: {outcome}" for gate, outcome in outcomes.items()),
    ]
    parts += filter(None, [describing.format_section(evidence.load(job.board, run))])
    if report and (text := privacy.sanitize(report)[:_MAX_REPORT_CHARS]):
        parts.append(f"The agent's own report (not verified):\n{fence_text(text)}")
    return "\n\n".join(parts)


def _find_existing_pull(job: Job, forge: Forge) -> PullRequest | None:
    """Return the run's pull request, if there already is one.

    The branch's author may have opened it, or a worker that died before recording it.
    """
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


def _comment_on_findings(job: Job, forge: Forge, pull: PullRequest) -> None:
    """Describe a new head in a comment, if it has findings or an earlier one had.

    The description may be a person's, so it is not rewritten.
    """
    events = model.list_events(job.board, job.run)
    if any(event.kind == evidence.EVIDENCE_KIND and event.data["findings"] for event in events):
        try:
            forge.comment(pull, _description(job))
        except TreadleError as error:
            job.notify(f"its evidence could not be added to #{pull.number}: {error.message}")


def publish(job: Job) -> None:
    """Push the run's head, and open a pull request unless it has one."""
    if not merging.confirm_passed(job):
        return
    repository, forge = job.repository, Forge(job.repository.root)
    pull = _find_existing_pull(job, forge)
    if pull and (state_sync.end_if_closed(job, pull) or head_sync.merge_others_pushes(job, pull)):
        return
    head, branch = job.run.head, job.run.branch
    if pull and pull.head != head:
        github_queue.dequeue(job, forge, pull)
    elif pull:
        github_queue.record_for_job(job, is_queued=pull.is_queued)
    repository.push(head, pull.branch if pull else branch)
    if pull and not head_sync.find_head_push(job.board, job.run):
        _comment_on_findings(job, forge, pull)
    pull = pull or forge.create(branch, job.plan.target, job.plan.title, _description(job))
    # The merge step reads the run's work from the local branch, which may lag under --pr.
    branch = commits.move_branch(repository, job.run, head, head)
    with job.write() as run:
        run.pr, run.branch = pull.number, branch
        if not head_sync.find_head_push(job.board, run):
            model.record_event(
                job.board, run, head_sync.PUSH_KIND, {"commit": head, "pr": pull.number}
            )
    job.notify(f"pushed {head[:10]} to {pull.url}")
    gate_step.queue_or_await_approval(job)
