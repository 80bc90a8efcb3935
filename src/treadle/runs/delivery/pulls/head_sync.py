"""Keep a run's head in sync with its pull request, which others may push to."""

from treadle.board.model import Board
from treadle.git.forge.pull_request import PullRequest
from treadle.runs import model
from treadle.runs.delivery import merging
from treadle.runs.execution import commits, diffs
from treadle.runs.gates.verdicts import REVISE, Verdict
from treadle.runs.model import GATES, Run
from treadle.runs.worker.job import Job
from treadle.store.journal import Event

PUSH_KIND = "run.push"


def find_head_push(board: Board, run: Run) -> Event | None:
    """Return the run's last push event, if that pushed its current head."""
    event = model.latest_event(board, run, PUSH_KIND)
    return event if event and event.data["commit"] == run.head else None


def _move_head(job: Job, head: str, *, by_another: bool) -> None:
    """Give the run a new head, which goes through the gates.

    A branch that holds other commits is left as it is.
    """
    branch = commits.move_branch(job.repository, job.run, head, head)
    with job.write() as run:
        if run.approved == run.head and not by_another:
            run.approved = head
        run.branch, run.head, run.step, run.has_turn = branch, head, GATES, 0
        model.record_event(
            job.board, run, model.COMMIT_KIND, {"commit": head, "by_another": by_another}
        )


def _merge_diverged(job: Job, pull: PullRequest, theirs: str, common: str) -> str | None:
    """Merge the run's head with a pull request that has diverged from it.

    Returns the merge commit, or None if the run has failed or was sent back.
    """
    repository, run = job.repository, job.run
    # A merge would bring back whatever the rewriting was meant to remove.
    if not (repository.contains(theirs, common) and repository.contains(run.head, common)):
        job.fail(
            "conflict",
            f"#{pull.number} or {run.branch} was rewritten, and Treadle never pushes by force. "
            f"Rebase {run.branch} on {theirs[:10]}, then run `treadle run recheck {run.id}`.",
        )
        return None
    tree, conflicts = repository.merge_tree(run.head, theirs)
    if conflicts:
        paths = diffs.format_conflicts(conflicts)
        finding = f"It conflicts in {paths} with what someone pushed to #{pull.number}."
        job.reject(Verdict(REVISE, [finding], "conflict"), incoming=theirs)
        return None
    return repository.commit(tree, [run.head, theirs], f"Merge what was pushed to {pull.branch}\n")


def merge_others_pushes(job: Job, pull: PullRequest) -> bool:
    """Merge others' pushes to the pull request, and return whether there were any.

    If so, the run has left its step.
    """
    repository, run = job.repository, job.run
    theirs = repository.fetch(pull.branch)  # gh's answer lags behind a push
    push = model.latest_event(job.board, run, PUSH_KIND)
    is_pushed = push is not None and push.data["commit"] == run.head
    if theirs == run.head or (not is_pushed and repository.contains(run.head, theirs)):
        return False
    job.notify(f"someone pushed {theirs[:10]} to #{pull.number}, which voids the verdicts so far")
    repository.fetch(job.plan.target)  # or what they merged from it would be judged as ours
    if is_pushed or repository.contains(theirs, run.head):
        _move_head(job, theirs, by_another=True)
    elif head := _merge_diverged(job, pull, theirs, push.data["commit"] if push else job.plan.head):
        _move_head(job, head, by_another=True)
    return True


def merge_target(job: Job) -> bool:
    """Merge the target into the head, and return whether the head lacked any of it.

    If so, the run has left its step.
    """
    repository, run, name = job.repository, job.run, job.plan.target
    tip = repository.fetch(name)
    if repository.contains(run.head, tip):
        return False
    if tree := merging.verified_merge_tree(job, tip):
        job.notify(f"bringing #{run.pr} up to date with {name}")
        head = repository.commit(tree, [run.head, tip], f"Merge {name} into {run.branch}\n")
        _move_head(job, head, by_another=False)
    return True
