"""A shared run's way between clones, through origin."""

from contextlib import suppress

from treadle.errors import Unavailable
from treadle.git import branches
from treadle.git.repository import Move, Repository
from treadle.remote import binding
from treadle.runs import cleaning, commits, door, mirror, model, screening, target, workspace
from treadle.runs.commits import Notes
from treadle.runs.job import Job
from treadle.runs.model import AGENT, CANCELLED, MEASURE, PREPARE, Run
from treadle.runs.verdicts import PASS


def is_relayed(run: Run) -> bool:
    return run.plan.shared and not run.plan.read_only


def _is_shown(run: Run, branch: str) -> bool:
    """Only to a branch of Treadle's own is work pushed that has passed no gate."""
    return run.plan.deliver == "push" and door.is_own(branch)


def _set_aside(job: Job) -> None:
    """A worktree from when the run was last here is out of date, but may hold something."""
    space = job.space
    if Notes.of(space) and cleaning.reclaim(job.repository, space, job.run):
        with job.locked():
            kept = cleaning.set_aside(job.repository, space, job.epoch)
        job.say(f"what it left here earlier is kept in {kept}")


def _branch_here(job: Job, head: str) -> str:
    """A branch of this clone's user is not the run's, though it has the same name."""
    repository, run = job.repository, job.run
    if door.is_own(run.branch) or repository.tip(run.branch) is None:
        return commits.move_branch(repository, run, head, head)
    return commits.new_branch(repository, run, head)


def _settle_in(job: Job, carried: str) -> None:
    """What its agent had not committed is on another disk, so that round begins again."""
    repository, run = job.repository, job.run
    if run.pr:
        with suppress(Unavailable):  # for the commits of others that a round is to merge in
            repository.fetch_pull(run.pr, run.incoming or run.head)
    is_in_round = run.step in (PREPARE, AGENT, MEASURE)
    # Its last worker may have died between a push and the record of it.
    head = carried if is_in_round and repository.contains(carried, run.head) else run.head
    _set_aside(job)
    is_unborn = head == run.base and repository.tip(run.branch) is None
    branch = run.branch if is_unborn else _branch_here(job, head)
    has_baseline = run.baseline and repository.resolve(f"{run.baseline}^{{tree}}")
    with job.write() as run:
        if head != run.head:
            commits.adopt(job.board, run, branch, head)
        run.branch, run.pushed = branch, head
        run.clone, run.machine = job.clone, binding.machine(job.crew.home)
        run.step = PREPARE if is_in_round else run.step
        run.baseline = run.baseline if has_baseline else None
        mirror.begin_here(job.board, run, job.logged_before)


def take_up_pushes(job: Job) -> None:
    """Commits that people have added at origin. `follow_branch` then voids the verdicts."""
    repository, run = job.repository, job.run
    if run.plan.deliver != "push" or run.plan.read_only:
        return
    is_untouched = workspace.tip_of(repository, run) == run.head != run.base
    if run.intent or run.step in (AGENT, MEASURE) or not is_untouched:
        return
    refs = {f"refs/heads/{name}" for name in (run.branch, run.plan.branch) if name}
    for ref, theirs in repository.at_origin(*refs).items():
        repository.obtain(theirs, ref)
        if theirs != run.head and repository.contains(theirs, run.head):
            branch = commits.move_branch(repository, run, run.head, theirs)
            with job.write() as run:
                run.branch = branch
            return


def arrive(job: Job) -> None:
    """Before a worker's first step. From here on, no earlier worker's push can land."""
    repository, run, plan = job.repository, job.run, job.plan
    tip = target.tip_of(repository, plan.target, plan.deliver)
    is_new_here = run.clone != job.clone or not workspace.is_of_machine(job.crew.home, run)
    if is_new_here and plan.branch and run.head == plan.head:
        with suppress(Unavailable):  # if the branch is gone, the baton may have it
            repository.obtain(run.head, f"refs/heads/{plan.branch}")
    start = run.head if run.pushed == run.head and repository.has(run.head) else run.base
    start = (
        start if repository.reaches(tip, run.base) else tip
    )  # or it would bring old history back
    carried = job.relay.take(start) if is_relayed(run) else run.head
    if not repository.has(run.head):
        raise Unavailable(
            "work_elsewhere",
            f"Origin no longer has {run.head[:10]}, the head of {run.id}.",
            "Run `treadle work` in a clone that has it, or cancel the run.",
        )
    if is_new_here:
        _settle_in(job, carried)
    take_up_pushes(job)


def _is_on_target(job: Job) -> bool:
    """Whether origin's target still holds the run's base. If not, its work waits to be replayed."""
    with suppress(Unavailable):
        tip = target.tip_of(job.repository, job.plan.target, job.plan.deliver)
        return job.repository.reaches(tip, job.run.base)
    return True  # the push says why origin is out of reach


def send(job: Job, branch: str, head: str) -> bool:
    """Says whether origin now has the head. If not, the run stays with this clone until it does."""
    run = job.run
    if not is_relayed(run) or (run.base, head) in job.withheld:
        return False
    if not _is_on_target(job):
        return False
    if screening.for_credentials(job, head).outcome != PASS:
        job.withheld.add((run.base, head))
        job.say(f"{head[:10]} is not pushed, since it may hold a credential")
        return False
    if _is_shown(run, branch):
        with suppress(Unavailable):  # someone else's commits may be on it
            job.relay.push(head, [Move(f"refs/heads/{branch}", head, None)], run.base)
            return True
    try:
        job.relay.push(head, [], run.base)
    except Unavailable as error:
        job.say(f"{head[:10]} is only in this clone for now: {error.message}")
        return False
    return True


def catch_up(job: Job) -> None:
    """Push a head that origin lacks."""
    if job.run.pushed != job.run.head and send(job, job.run.branch, job.run.head):
        with job.write() as run:
            run.pushed = run.head


def land(job: Job, tip: str, commit: str) -> bool:
    """As `branches.advance`, for the target at origin. `commit` is a child of `tip`."""
    repository, run, name = job.repository, job.run, job.plan.target
    try:
        job.relay.push(run.head, [Move(f"refs/heads/{name}", commit, tip)], run.base)
    except Unavailable as error:
        job.relay.take(run.base)  # or a push whose answer was lost could still land
        now = target.tip_of(repository, name, "push")
        if now == tip:
            cause = error.details.get("cause", error.message)
            raise branches.InTheWay(f"Origin did not take the merge ({cause})") from None
        return repository.contains(now, commit)
    return True


def _remove_branch(repository: Repository, run: Run) -> None:
    """Unless someone has added to it."""
    repository.push_together([Move(f"refs/heads/{run.branch}", "", run.head)], hooks=False)


def withdraw_branch(job: Job) -> None:
    """Before its history is replaced, since no push of the branch is forced."""
    if _is_shown(job.run, job.run.branch):
        with suppress(Unavailable):
            _remove_branch(job.repository, job.run)


def left_out(job: Job) -> bool:
    """Whether somebody has pushed commits to the run's branch that its head lacks."""
    repository, run, ref = job.repository, job.run, f"refs/heads/{job.run.branch}"
    if _is_shown(run, run.branch) and not job.has_left:
        with suppress(Unavailable):
            theirs = repository.at_origin(ref).get(ref, run.head)
            return not repository.reaches(run.head, theirs)
    return False


def leave_merged(job: Job) -> None:
    """Before the merge is recorded, since no worker comes back for a run that has ended."""
    if job.plan.deliver == "push":
        with suppress(Unavailable):
            job.relay.retire(is_final=False)
            if _is_shown(job.run, job.run.branch):
                _remove_branch(job.repository, job.run)
            job.has_left = True


def leave(job: Job) -> None:
    """Once the run has ended, origin keeps only work that is not merged."""
    run = job.run
    if job.has_left:
        return
    is_final = run.has_succeeded()
    if is_relayed(run) and (is_final or (run.ended_at and run.head == run.base)):
        with suppress(Unavailable):
            job.relay.retire(is_final=is_final)
            if is_final and _is_shown(run, run.branch):
                _remove_branch(job.repository, run)


def wind_up(job: Job) -> None:
    """If the run was cancelled, perhaps from a machine that cannot reach its worktree."""
    board = job.board
    run = model.get(board, job.run.num)
    if (run.state, run.epoch) != (CANCELLED, job.epoch + 1):
        return
    cleaning.save_leftovers(board, run)
    job.run = run = model.get(board, run.num)
    job.copy_diff()
    leave(job)
    if run.pushed != run.head and send(job, run.branch, run.head):
        with board.db.write(board.project):
            board.db.update("runs", {"project": run.project, "num": run.num}, pushed=run.head)
