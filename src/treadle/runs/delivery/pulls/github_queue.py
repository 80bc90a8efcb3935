"""Track a run's pull request in GitHub's merge queue, and take it out again."""

from treadle.board.model import Board
from treadle.errors import TreadleError
from treadle.git.forge import gh, merge_queue
from treadle.git.forge.forge import Forge
from treadle.git.forge.pull_request import PullRequest
from treadle.runs import lifecycle, model
from treadle.runs.delivery.pulls import head_sync, readiness
from treadle.runs.execution import workspaces
from treadle.runs.lifecycle import DEQUEUE, ENQUEUE
from treadle.runs.model import Run
from treadle.runs.worker.job import Job

QUEUED, DEQUEUED = "merge_queued", "merge_dequeued"


def record(board: Board, run: Run, *, is_queued: bool) -> None:
    """Record that the pull request entered or left the queue, unless already recorded.

    Call it inside a transaction.
    """
    if is_queued != lifecycle.is_in_github_queue(board, run):
        model.record_event(board, run, ENQUEUE if is_queued else DEQUEUE, {"pr": run.pr})


def record_for_job(job: Job, *, is_queued: bool) -> None:
    """Call `record` in a transaction of its own."""
    if is_queued != lifecycle.is_in_github_queue(job.board, job.run):
        with job.write() as run:
            record(job.board, run, is_queued=is_queued)


def was_removed(board: Board, run: Run) -> bool:
    """Return whether the pull request has left the queue since its merge was last requested."""
    return bool(readiness.events_since_request(board, run, DEQUEUE))


def dequeue(job: Job, forge: Forge, pull: PullRequest) -> None:
    """Dequeue the pull request, since the queue would merge its head and refuses pushes."""
    if pull.is_queued:
        merge_queue.dequeue(forge.client, pull)
        job.notify(f"took #{pull.number} out of GitHub's merge queue")
    record_for_job(job, is_queued=False)


def withdraw(board: Board, run: Run) -> str:
    """Keep GitHub from merging the pull request: dequeue it and turn auto-merge off.

    Returns what was done, as sentences or an empty string. Call it outside a transaction.
    """
    if not (run.pr and run.is_open() and model.latest_event(board, run, head_sync.PUSH_KIND)):
        return ""
    if (repository := workspaces.find_usable_clone(board, run)) is None:
        raise gh.forge_unavailable_error(
            "this machine has no clone of the run's repository", "Use one that has, or GitHub."
        )
    forge, done = Forge(repository.root), []
    pull = forge.view(run.pr)
    if pull.is_queued:
        merge_queue.dequeue(forge.client, pull)
        done.append(f"#{run.pr} was taken out of GitHub's merge queue.")
        pull = forge.view(run.pr)
    if pull.has_auto_merge:
        merge_queue.disable_auto_merge(forge.client, pull)
        done.append(f"Auto-merge was turned off for #{run.pr}.")
    if pull.state == "merged":
        done.append(f"#{run.pr} has already been merged on GitHub.")
    if lifecycle.is_in_github_queue(board, run):
        with board.db.write(board.project):
            record(board, run, is_queued=False)
    return " ".join(done)


def try_to_withdraw(board: Board, run: Run) -> str:
    """Call `withdraw`, and return a failure as a sentence too."""
    try:
        return withdraw(board, run)
    except TreadleError as error:
        return f"#{run.pr} could not be withdrawn from a merge queue or auto-merge: {error.message}"
