"""How a run ends once its pull request is merged or closed, whoever did that."""

from dataclasses import dataclass

from treadle.board.model import Board
from treadle.git.pull_request import PullRequest
from treadle.git.repository import Repository
from treadle.runs import cleaning, diffs, lifecycle
from treadle.runs.job import Job
from treadle.runs.model import CANCELLED, MERGED, Run
from treadle.runs.pulls import queueing
from treadle.text import inert


@dataclass(frozen=True)
class Ending:
    detail: str
    head: str
    merged: str | None = None
    paths: list[str] | None = None

    def apply(self, board: Board, run: Run) -> None:
        """Inside a transaction."""
        run.head, run.merged, run.intent = self.head, self.merged, None
        state, reason = (MERGED, None) if self.merged else (CANCELLED, "pr_closed")
        queueing.record(board, run, is_queued=False)
        lifecycle.end(board, run, state, reason, self.detail, self.paths)


def of(repository: Repository, run: Run, pull: PullRequest) -> Ending:
    name, target = f"#{pull.number}", run.plan.target
    if pull.state == "closed":
        return Ending(f"{name} was closed on GitHub.", run.head)
    if pull.base != target:
        return Ending(f"{name} was merged into {inert(pull.base)}, not {target}.", run.head)
    repository.fetch(target)
    head, detail = run.head, f"{name} was merged into {target}."
    if pull.head != head:
        repository.fetch_pull(pull.number, pull.head)
        detail += f" Its head was {pull.head[:10]}, not the {head[:10]} that passed the gates."
        if not repository.contains(pull.head, head):
            # A branch that is not at its run's head is safe from `run clean`.
            head, detail = pull.head, f"{detail} What it lacks is kept on {run.branch}."
    paths = diffs.paths(repository, run, head)
    return Ending(detail, head, pull.merge_commit or pull.head, paths)


def end_if_over(job: Job, pull: PullRequest) -> bool:
    if pull.state == "open":
        return False
    ending = of(job.repository, job.run, pull)
    with job.write() as run:
        ending.apply(job.board, run)
    job.say(f"{run.state}: {run.detail}")
    if ending.merged:
        cleaning.reclaim(job.repository, job.space, run)
    return True
