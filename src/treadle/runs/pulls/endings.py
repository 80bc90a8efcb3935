"""How a run ends once its pull request is merged or closed, whoever did that."""

from dataclasses import dataclass

from treadle.board.model import Board
from treadle.git.pull_request import PullRequest
from treadle.git.repository import Repository
from treadle.runs import cleaning, diffs, lifecycle
from treadle.runs.job import Job
from treadle.runs.model import CANCELLED, MERGED, Run
from treadle.runs.pulls import queueing
from treadle.text import escape_controls


@dataclass(frozen=True)
class PullOutcome:
    """How a run ends once its pull request is merged or closed, whoever did that."""

    detail: str
    head: str
    merged: str | None = None
    paths: list[str] | None = None

    def apply(self, board: Board, run: Run) -> None:
        """End the run. Call it inside a transaction."""
        run.head, run.merged, run.intent = self.head, self.merged, None
        state, reason = (MERGED, None) if self.merged else (CANCELLED, "pr_closed")
        queueing.record(board, run, is_queued=False)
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
        cleaning.remove_checkouts(job.repository, job.workspace, run)
    return True
