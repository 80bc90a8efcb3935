"""Update runs from the state of their pull requests on GitHub."""

from contextlib import suppress
from dataclasses import dataclass

from treadle.board.model import Board
from treadle.errors import TreadleError
from treadle.git.fencing_ref import FencingRef
from treadle.git.forge.forge import Forge
from treadle.git.forge.pull_request import PullRequest, PullRequestWithCi
from treadle.git.repository import Repository
from treadle.processes import supervision
from treadle.runs import lifecycle, model
from treadle.runs.delivery.pulls import github_queue, readiness
from treadle.runs.execution import cleanup, diffs, workspaces
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.gates import required
from treadle.runs.model import CANCELLED, MERGE, MERGED, PASSED, Run
from treadle.runs.planning import target
from treadle.runs.worker.job import Job
from treadle.util.text import escape_controls


@dataclass(frozen=True)
class PullOutcome:
    """The outcome of a run whose pull request is merged or closed, whoever did that."""

    detail: str
    head: str
    merged: str | None = None
    paths: list[str] | None = None

    def apply(self, board: Board, run: Run) -> None:
        """End the run. Call it inside a transaction."""
        run.head, run.merged, run.intent = self.head, self.merged, None
        state, reason = (MERGED, None) if self.merged else (CANCELLED, "pr_closed")
        github_queue.record(board, run, is_queued=False)
        lifecycle.end(board, run, state, reason, self.detail, self.paths)


def _read_outcome(repository: Repository, run: Run, pull: PullRequest) -> PullOutcome:
    """Work out how a run ends from its merged or closed pull request."""
    name, target = f"#{pull.number}", run.plan.target
    if pull.state == "closed":
        return PullOutcome(f"{name} was closed on GitHub.", run.head)
    if pull.base != target:
        return PullOutcome(
            f"{name} was merged into {escape_controls(pull.base)}, not {target}.", run.head
        )
    repository.fetch(target)
    head, detail = run.head, f"{name} was merged into {target}."
    if pull.head != head:
        repository.fetch_pull(pull.number, pull.head)
        detail += f" Its head was {pull.head[:10]}, not the {head[:10]} that passed the gates."
        if not repository.contains(pull.head, head):
            # A branch that is not at its run's head is safe from `run clean`.
            head, detail = pull.head, f"{detail} What it lacks is kept on {run.branch}."
    paths = diffs.changed_paths(repository, run, head)
    return PullOutcome(detail, head, pull.merge_commit or pull.head, paths)


def end_if_closed(job: Job, pull: PullRequest) -> bool:
    """End the run if its pull request is merged or closed, and return whether it did."""
    if pull.state == "open":
        return False
    outcome = _read_outcome(job.repository, job.run, pull)
    with job.write() as run:
        outcome.apply(job.board, run)
    job.notify(f"{run.state}: {run.detail}")
    if outcome.merged:
        cleanup.remove_checkouts(job.repository, job.workspace, run)
    return True


def _reason_to_requeue(board: Board, run: Run, pull: PullRequestWithCi) -> str | None:
    """Return why a run with an open pull request needs a worker again, if it does."""
    if run.step or pull.base != run.plan.target:
        return None
    ci = readiness.ci_state(board, run, pull)
    is_requested = required.is_merge_requested(board, run)
    # A run that waits for the operator's merge is requeued only to be fixed.
    if (ci == "red" or pull.has_conflict) and (is_requested or run.round < run.last_round):
        return "has failed its CI" if ci == "red" else f"conflicts with {run.plan.target}"
    if is_requested and pull.head != run.head:
        return "has new commits"
    if run.reason == github_queue.QUEUED and not pull.is_queued:
        return "has left GitHub's merge queue"
    if run.reason == github_queue.DEQUEUED and pull.is_queued:
        return "is back in GitHub's merge queue"
    if run.reason == readiness.MERGE_REFUSED and readiness.is_retry_due(board, run, pull):
        return "was refused by GitHub, and is due for a retry"
    was_waiting = run.reason in readiness.WAIT_REASONS
    return (
        "can be merged" if was_waiting and not readiness.find_wait_reason(run, pull, ci) else None
    )


def _sync_run(board: Board, loaded: Run, number: int) -> None:
    if (repository := workspaces.find_usable_clone(board, loaded)) is None:
        return
    pull = Forge(repository.root).view_with_ci(number)
    if pull.base != loaded.plan.target:  # GitHub moves pull requests along with a renamed branch
        loaded.plan = target.with_renamed_target(repository, loaded.plan)
    if loaded.plan.shared and pull.state == "merged":
        repository.fetch_pull(number, loaded.head)
    outcome = None if pull.state == "open" else _read_outcome(repository, loaded, pull)
    requeue_reason = None if outcome else _reason_to_requeue(board, loaded, pull)
    was_queued = lifecycle.is_in_github_queue(board, loaded)
    if not (outcome or requeue_reason) and pull.is_queued == was_queued:
        return
    with board.db.write(board.project):
        run = model.get(board, loaded.num)
        if run.epoch != loaded.epoch:
            return
        if outcome:
            outcome.apply(board, run)
        else:
            github_queue.record(board, run, is_queued=pull.is_queued)
        if requeue_reason:
            lifecycle.enqueue(board, run, MERGE)
            lifecycle.record_wait(
                board, run, None, f"#{number} {requeue_reason}. Run `treadle work` to resume."
            )
    if outcome:
        workspace = Workspace(board, run.id)
        supervision.terminate_leftovers(workspace.process_record)  # of a worker that was killed
        if outcome.merged:
            cleanup.remove_checkouts(repository, workspace, run)
        if outcome.merged and run.plan.shared:
            with suppress(TreadleError):
                FencingRef(repository, run.relay_name, lambda: None).delete(is_final=True)


def sync_runs(board: Board, runs: list[Run]) -> None:
    """Update the passed runs that have a pull request and no worker.

    One run's error is raised after the others are done, unless gh itself has failed.
    """
    first_error = None
    for run in runs:
        if run.state == PASSED and run.pr and run.actor and not model.has_worker(board, run):
            try:
                _sync_run(board.as_actor(run.actor), run, run.pr)
            except TreadleError as error:
                if error.code == "forge_unavailable":  # each further call might take a minute
                    raise
                first_error = first_error or error
    if first_error:
        raise first_error
