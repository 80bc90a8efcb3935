"""Sync a shared run through origin's relay ref, so that any clone can continue the run."""

from contextlib import suppress

from treadle.errors import Unavailable
from treadle.git import branches
from treadle.git.repository import RefUpdate, Repository
from treadle.remote import binding
from treadle.runs import model
from treadle.runs.execution import cleanup, commits, log_and_diff_upload, workspaces
from treadle.runs.execution.commits import WorktreeState
from treadle.runs.gates import builtin
from treadle.runs.gates.verdicts import PASS
from treadle.runs.model import AGENT, CANCELLED, MEASURE, PREPARE, Run
from treadle.runs.planning import submit, target
from treadle.runs.worker.job import Job


def is_relayed(run: Run) -> bool:
    """Return whether the run's commits are pushed to a relay ref at origin."""
    return run.plan.shared and not run.plan.read_only


def _pushes_branch(run: Run, branch: str) -> bool:
    """Return whether the branch itself is pushed, besides the relay ref.

    Work that has passed no gate is pushed only to a branch that Treadle named.
    """
    return run.plan.deliver == "push" and submit.is_run_branch(branch)


def _set_aside_old_worktree(job: Job) -> None:
    """Remove the worktree from when the run was last here, or keep it if it holds work."""
    workspace = job.workspace
    has_worktree = WorktreeState.load(workspace)
    if has_worktree and cleanup.remove_checkouts(job.repository, workspace, job.run):
        with job.locked():
            kept = cleanup.set_aside(job.repository, workspace, job.epoch)
        job.notify(f"what it left here earlier is kept in {kept}")


def _local_branch(job: Job, head: str) -> str:
    """Put `head` on a local branch for the run, and return its name.

    A branch of this clone's user is not the run's, even if it has the same name.
    """
    repository, run = job.repository, job.run
    if submit.is_run_branch(run.branch) or repository.tip(run.branch) is None:
        return commits.move_branch(repository, run, head, head)
    return commits.create_branch(repository, run, head)


def _move_to_this_clone(job: Job, relay_tip: str) -> None:
    """Move the run to this clone.

    Its agent's uncommitted work is on another disk, so an unfinished round starts again.
    """
    repository, run = job.repository, job.run
    if run.pr:
        with suppress(Unavailable):  # for the commits of others that a round is to merge in
            repository.fetch_pull(run.pr, run.incoming or run.head)
    is_in_round = run.step in (PREPARE, AGENT, MEASURE)
    # Its last worker may have died between a push and the record of it.
    head = relay_tip if is_in_round and repository.contains(relay_tip, run.head) else run.head
    _set_aside_old_worktree(job)
    has_no_branch_yet = head == run.base and repository.tip(run.branch) is None
    branch = run.branch if has_no_branch_yet else _local_branch(job, head)
    has_baseline = run.baseline and repository.resolve(f"{run.baseline}^{{tree}}")
    with job.write() as run:
        if head != run.head:
            commits.record_commit(job.board, run, branch, head)
        run.branch, run.pushed = branch, head
        run.clone, run.machine = job.clone, binding.machine_id(job.worker_state.home)
        run.step = PREPARE if is_in_round else run.step
        run.baseline = run.baseline if has_baseline else None
        log_and_diff_upload.restart_upload(job.board, run, job.initial_log_size)


def fetch_others_commits(job: Job) -> None:
    """Move the run's branch to commits that people have pushed to it at origin.

    `Job.adopt_manual_commits` then voids the verdicts.
    """
    repository, run = job.repository, job.run
    if run.plan.deliver != "push" or run.plan.read_only:
        return
    is_untouched = workspaces.branch_tip(repository, run) == run.head != run.base
    if run.intent or run.step in (AGENT, MEASURE) or not is_untouched:
        return
    refs = {f"refs/heads/{name}" for name in (run.branch, run.plan.branch) if name}
    for ref, origin_tip in repository.ls_remote(*refs).items():
        repository.fetch_if_missing(origin_tip, ref)
        if origin_tip != run.head and repository.contains(origin_tip, run.head):
            branch = commits.move_branch(repository, run, run.head, origin_tip)
            with job.write() as run:
                run.branch = branch
            return


def fetch_run(job: Job) -> None:
    """Take the run's relay ref and fetch its commits, before a worker's first step.

    From here on, no push of an earlier worker can succeed.
    """
    repository, run, plan = job.repository, job.run, job.plan
    tip = target.fetch_tip(repository, plan.target, plan.deliver)
    home = job.worker_state.home
    is_new_here = run.clone != job.clone or not workspaces.is_on_this_machine(home, run)
    source = plan.hand_in_ref or (plan.branch and f"refs/heads/{plan.branch}")
    if is_new_here and source and run.head == plan.head:
        with suppress(Unavailable):  # if that is gone, the relay ref may have it
            repository.fetch_if_missing(run.head, source)
    start = run.head if run.pushed == run.head and repository.has_commit(run.head) else run.base
    if not repository.reaches(tip, run.base):
        start = tip  # or the push would restore history that was rewritten
    relay_tip = job.relay.acquire(start) if is_relayed(run) else run.head
    if not repository.has_commit(run.head):
        raise Unavailable(
            "work_elsewhere",
            f"Origin no longer has {run.head[:10]}, the head of {run.id}.",
            "Run `treadle work` in a clone that has it, or cancel the run.",
        )
    if is_new_here:
        _move_to_this_clone(job, relay_tip)
    fetch_others_commits(job)


def _is_base_on_target(job: Job) -> bool:
    """Return whether origin's target still holds the run's base.

    If not, the run's work must first be replayed on the new history.
    """
    with suppress(Unavailable):
        tip = target.fetch_tip(job.repository, job.plan.target, job.plan.deliver)
        return job.repository.reaches(tip, job.run.base)
    return True  # the push says why origin is out of reach


def push_head(job: Job, branch: str, head: str) -> bool:
    """Push a head to origin, and return whether origin now has it.

    If not, the run stays with this clone until it does.
    """
    run = job.run
    if not is_relayed(run) or (run.base, head) in job.withheld:
        return False
    if not _is_base_on_target(job):
        return False
    if builtin.check_credentials(job, head).outcome != PASS:
        job.withheld.add((run.base, head))
        job.notify(f"{head[:10]} is not pushed, since it may hold a credential")
        return False
    if _pushes_branch(run, branch):
        with suppress(Unavailable):  # someone else's commits may be on it
            job.relay.push(head, [RefUpdate(f"refs/heads/{branch}", head, None)], run.base)
            return True
    try:
        job.relay.push(head, [], run.base)
    except Unavailable as error:
        job.notify(f"{head[:10]} is only in this clone for now: {error.message}")
        return False
    return True


def push_pending(job: Job) -> None:
    """Push the run's head, if origin lacks it."""
    if job.run.pushed != job.run.head and push_head(job, job.run.branch, job.run.head):
        with job.write() as run:
            run.pushed = run.head


def push_merge(job: Job, tip: str, commit: str) -> bool:
    """Move the target at origin from `tip` to its child `commit`, as `branches.advance` does."""
    repository, run, name = job.repository, job.run, job.plan.target
    try:
        job.relay.push(run.head, [RefUpdate(f"refs/heads/{name}", commit, tip)], run.base)
    except Unavailable as error:
        job.relay.acquire(run.base)  # or a push whose reply was lost could still succeed
        current_tip = target.fetch_tip(repository, name, "push")
        if current_tip == tip:
            cause = error.details.get("cause", error.message)
            raise branches.BranchBlocked(f"Origin did not take the merge ({cause})") from None
        return repository.contains(current_tip, commit)
    return True


def _remove_branch(repository: Repository, run: Run) -> None:
    """Delete the run's branch at origin, unless someone has added to it."""
    repository.push_atomic([RefUpdate(f"refs/heads/{run.branch}", "", run.head)], run_hooks=False)


def withdraw_branch(job: Job) -> None:
    """Delete the run's branch at origin before its history is replaced.

    No push of the branch is ever forced.
    """
    if _pushes_branch(job.run, job.run.branch):
        with suppress(Unavailable):
            _remove_branch(job.repository, job.run)


def has_unmerged_pushes(job: Job) -> bool:
    """Return whether somebody has pushed commits to the run's branch that its head lacks."""
    repository, run, ref = job.repository, job.run, f"refs/heads/{job.run.branch}"
    if _pushes_branch(run, run.branch) and not job.has_cleaned_origin:
        with suppress(Unavailable):
            origin_tip = repository.ls_remote(ref).get(ref, run.head)
            return not repository.reaches(run.head, origin_tip)
    return False


def clean_origin_after_merge(job: Job) -> None:
    """Retire the relay ref and delete the branch at origin, before the merge is recorded.

    No worker comes back for a run that has ended.
    """
    if job.plan.deliver == "push":
        with suppress(Unavailable):
            job.relay.delete(is_final=False)
            if _pushes_branch(job.run, job.run.branch):
                _remove_branch(job.repository, job.run)
            job.has_cleaned_origin = True


def clean_origin(job: Job) -> None:
    """Clean up origin once the run has ended, so that it keeps only unmerged work."""
    run = job.run
    if job.has_cleaned_origin:
        return
    is_final = run.has_succeeded()
    if is_relayed(run) and (is_final or (run.ended_at and run.head == run.base)):
        with suppress(Unavailable):
            job.relay.delete(is_final=is_final)
            if is_final and _pushes_branch(run, run.branch):
                _remove_branch(job.repository, run)


def push_if_cancelled(job: Job) -> None:
    """Commit and push the work of a run that was cancelled while this job held it.

    The machine that cancelled it may be unable to reach its worktree.
    """
    board = job.board
    run = model.get(board, job.run.num)
    if (run.state, run.epoch) != (CANCELLED, job.epoch + 1):
        return
    cleanup.save_leftovers(board, run)
    job.run = run = model.get(board, run.num)
    job.upload_diff()
    clean_origin(job)
    if run.pushed != run.head and push_head(job, run.branch, run.head):
        with board.db.write(board.project):
            board.db.update("runs", {"project": run.project, "num": run.num}, pushed=run.head)
