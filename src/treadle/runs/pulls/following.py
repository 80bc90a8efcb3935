"""Acting on what has happened on GitHub to runs that no worker has."""

from contextlib import suppress

from treadle.board.model import Board
from treadle.errors import TreadleError
from treadle.git.forge import Forge
from treadle.git.pull_request import CheckedPullRequest
from treadle.git.relay import Relay
from treadle.processes import supervision
from treadle.runs import cleaning, lifecycle, model, obligations, target, workspace
from treadle.runs.model import MERGE, PASSED, Run
from treadle.runs.pulls import endings, queueing, readiness, refusals
from treadle.runs.workspace import Workspace


def _news(board: Board, run: Run, pull: CheckedPullRequest) -> str | None:
    """What gives a worker something to do for an open pull request, if anything does."""
    if run.step or pull.base != run.plan.target:
        return None
    ci, is_asked_for = readiness.ci(board, run, pull), obligations.is_asked_for(run)
    # One that is the operator's to merge is taken from them only to be mended.
    if (ci == "red" or pull.has_conflict) and (is_asked_for or run.round < run.last_round):
        return "has failed its CI" if ci == "red" else f"conflicts with {run.plan.target}"
    if is_asked_for and pull.head != run.head:
        return "has new commits"
    if run.reason == queueing.QUEUED and not pull.is_queued:
        return "has left GitHub's merge queue"
    if run.reason == queueing.DEQUEUED and pull.is_queued:
        return "is back in GitHub's merge queue"
    if run.reason == refusals.REFUSED and refusals.is_retry_due(board, run, pull):
        return "was refused by GitHub, and is due for a retry"
    was_hindered = run.reason in readiness.HINDRANCES
    return "can be merged" if was_hindered and not readiness.hindrance(run, pull, ci) else None


def _follow(board: Board, seen: Run, number: int) -> None:
    if (repository := workspace.clone_for(board, seen)) is None:
        return
    pull = Forge(repository.root).view_with_ci(number)
    if pull.base != seen.plan.target:  # GitHub moves pull requests along with a renamed branch
        seen.plan = target.renamed_in(repository, seen.plan)
    if seen.plan.shared and pull.state == "merged":
        repository.fetch_pull(number, seen.head)
    ending = None if pull.state == "open" else endings.of(repository, seen, pull)
    news = None if ending else _news(board, seen, pull)
    if not (ending or news) and pull.is_queued == lifecycle.is_in_merge_queue(board, seen):
        return
    with board.db.write(board.project):
        run = model.get(board, seen.num)
        if run.epoch != seen.epoch:
            return
        if ending:
            ending.apply(board, run)
        else:
            queueing.record(board, run, is_queued=pull.is_queued)
        if news:
            lifecycle.queue(board, run, MERGE)
            lifecycle.wait(board, run, None, f"#{number} {news}. `treadle work` carries it on.")
    if ending:
        space = Workspace(board, run.id)
        supervision.end_leftovers(space.record)  # of a worker that was killed
        if ending.merged:
            cleaning.reclaim(repository, space, run)
        if ending.merged and run.plan.shared:
            with suppress(TreadleError):
                Relay(repository, run.relay, lambda: None).retire(is_final=True)


def follow(board: Board, runs: list[Run]) -> None:
    """One run's trouble is raised after the others are done, unless gh itself has failed."""
    trouble = None
    for run in runs:
        if run.state == PASSED and run.pr and run.actor and not model.has_worker(board, run):
            try:
                _follow(board.as_actor(run.actor), run, run.pr)
            except TreadleError as error:
                if error.code == "forge_unavailable":  # each further call might take a minute
                    raise
                trouble = trouble or error
    if trouble:
        raise trouble
