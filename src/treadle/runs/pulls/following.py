"""Update runs from the state of their pull requests on GitHub."""

from contextlib import suppress

from treadle.board.model import Board
from treadle.errors import TreadleError
from treadle.git.forge import Forge
from treadle.git.pull_request import PullRequestWithCi
from treadle.git.relay import FencingRef
from treadle.processes import supervision
from treadle.runs import cleaning, lifecycle, model, obligations, target
from treadle.runs import workspace as workspace_module
from treadle.runs.model import MERGE, PASSED, Run
from treadle.runs.pulls import endings, queueing, readiness, refusals
from treadle.runs.workspace import Workspace


def _reason_to_requeue(board: Board, run: Run, pull: PullRequestWithCi) -> str | None:
    """Return what gives a worker something to do for an open pull request, if anything."""
    if run.step or pull.base != run.plan.target:
        return None
    ci, is_requested = readiness.ci_state(board, run, pull), obligations.is_merge_requested(run)
    # One that waits for the operator's merge is requeued only to be fixed.
    if (ci == "red" or pull.has_conflict) and (is_requested or run.round < run.last_round):
        return "has failed its CI" if ci == "red" else f"conflicts with {run.plan.target}"
    if is_requested and pull.head != run.head:
        return "has new commits"
    if run.reason == queueing.QUEUED and not pull.is_queued:
        return "has left GitHub's merge queue"
    if run.reason == queueing.DEQUEUED and pull.is_queued:
        return "is back in GitHub's merge queue"
    if run.reason == refusals.MERGE_REFUSED and refusals.is_retry_due(board, run, pull):
        return "was refused by GitHub, and is due for a retry"
    was_waiting = run.reason in readiness.WAIT_REASONS
    return (
        "can be merged" if was_waiting and not readiness.find_wait_reason(run, pull, ci) else None
    )


def _sync_run(board: Board, seen: Run, number: int) -> None:
    if (repository := workspace_module.find_usable_clone(board, seen)) is None:
        return
    pull = Forge(repository.root).view_with_ci(number)
    if pull.base != seen.plan.target:  # GitHub moves pull requests along with a renamed branch
        seen.plan = target.with_renamed_target(repository, seen.plan)
    if seen.plan.shared and pull.state == "merged":
        repository.fetch_pull(number, seen.head)
    outcome = None if pull.state == "open" else endings._read_outcome(repository, seen, pull)
    requeue_reason = None if outcome else _reason_to_requeue(board, seen, pull)
    if not (outcome or requeue_reason) and pull.is_queued == lifecycle.is_in_merge_queue(
        board, seen
    ):
        return
    with board.db.write(board.project):
        run = model.get(board, seen.num)
        if run.epoch != seen.epoch:
            return
        if outcome:
            outcome.apply(board, run)
        else:
            queueing.record(board, run, is_queued=pull.is_queued)
        if requeue_reason:
            lifecycle.enqueue(board, run, MERGE)
            lifecycle.record_wait(
                board, run, None, f"#{number} {requeue_reason}. Run `treadle work` to resume."
            )
    if outcome:
        workspace = Workspace(board, run.id)
        supervision.terminate_leftovers(workspace.process_record)  # of a worker that was killed
        if outcome.merged:
            cleaning.remove_checkouts(repository, workspace, run)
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
