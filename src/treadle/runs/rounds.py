"""The steps of a round: a worktree, the agent, and measuring what it left."""

from treadle.git import worktrees
from treadle.runs import (
    attempts,
    cleaning,
    commits,
    context,
    exchange,
    lanes,
    launching,
    lifecycle,
    model,
    prompts,
    spending,
    verdicts,
)
from treadle.runs.commits import Notes
from treadle.runs.job import Job
from treadle.runs.model import AGENT, COMPLETED, GATES, MEASURE, PREPARE, RUNNING
from treadle.runs.verdicts import PASS
from treadle.text import plural, some

_REPORT = 60_000


def keep_work(job: Job) -> None:
    """Commit what the worktree holds."""
    with job.locked():
        notes = commits.commit_work(job.repository, job.space, job.run)
    # Not whenever they differ: if someone else has committed, it is the worktree that is behind.
    if notes and job.run.baseline and notes.made_on == job.run.head != notes.tip:
        left_behind = job.run.branch
        is_pushed = exchange.send(job, notes.branch, notes.tip)
        with job.write() as run:
            commits.adopt(job.board, run, notes.branch, notes.tip)
            run.pushed = run.head if is_pushed else run.pushed
        if notes.branch != left_behind:
            job.say(f"{left_behind} is in someone else's hands, so it goes on as {notes.branch}")


def _provisional_merge(job: Job) -> str | None:
    """A commit, so that an agent's `git reset --hard` or `git stash` keeps the target's changes."""
    repository, run = job.repository, job.run
    if run.incoming is None:
        return None
    tree, _ = repository.merge(run.head, run.incoming)
    message = f"Merge {job.plan.target} into {run.branch}\n"
    return repository.commit(tree, [run.head, run.incoming], message)


def _fresh_worktree(job: Job) -> Notes | None:
    run, space, merge = job.run, job.space, _provisional_merge(job)
    start = merge or run.head
    with job.locked():
        space.note(None)
        worktree = worktrees.add(job.repository, space.worktree, start)
    copied = dict.fromkeys(job.bench.bring_copies(worktree.root))
    if job.plan.bench.setup:
        job.say("setting up")
    prepared = job.bench.set_up(worktree.root)
    if prepared.outcome != PASS:
        job.fail(prepared.reason or "", prepared.findings[0])
        return None
    with job.locked():
        from_setup = {}
        if job.plan.bench.setup:
            worktree.return_to(start)  # it may have staged or committed its changes
            from_setup = {path: commits.stamp(worktree, path) for path in worktree.dirty()}
        notes = Notes(
            run=run.created_at,
            tip=run.head,
            tree=worktree.tree(start),
            incoming=run.incoming,
            from_setup=from_setup,
            copied=copied,
            patched=worktree.dirty_in_submodules(),
            branch=run.branch,
            merge=merge,
        )
        notes.save(space)
    return notes


def _has_begun(job: Job) -> bool:
    """Whether the round is being carried on, so that what it has committed is still its work."""
    kinds = (attempts.LAUNCH, lifecycle.SENT_BACK)
    turns = [event.kind for event in model.events(job.board, job.run) if event.kind in kinds]
    return job.run.baseline is not None and turns[-1:] != [lifecycle.SENT_BACK]


def prepare(job: Job) -> None:
    """A further round keeps the worktree, unless the branch or its base has moved."""
    job.enter(RUNNING)
    keep_work(job)
    job.follow_branch()
    notes = Notes.of(job.space)
    if notes is None or (notes.tip, notes.incoming) != (job.run.head, job.run.incoming):
        notes = _fresh_worktree(job)
    if notes:
        with job.write() as run:
            run.step = AGENT
            if not _has_begun(job):
                run.baseline = notes.tree


def _remarks(job: Job) -> list[str]:
    run, remarks = job.run, []
    if run.incoming:
        conflicts = job.repository.merge(run.head, run.incoming)[1]
        remarks.append(
            f"{job.plan.target} has moved on, and its changes are merged into your files."
        )
        if conflicts:
            remarks.append(f"Resolve the conflict markers in: {some(conflicts, 50)}")
    launches = spending.launches(job.board, [run.num])
    if sum(launch["role"] != "review" for launch in launches) >= run.round:
        remarks.append("An earlier attempt was interrupted. What it did is still in the files.")
    return remarks


def agent(job: Job) -> None:
    plan, run = job.plan, job.run
    assert plan.lane is not None
    if Notes.of(job.space) is None:  # someone has removed the worktree since
        job.go_to(PREPARE)
        return
    job.enter(RUNNING)
    job.say(f"round {run.round} of {run.last_round}: {plan.lane.name} is working")
    prompt = prompts.for_agent(plan, context.findings(job.board, run), _remarks(job))
    outcome = lanes.start(
        job, plan.lanes(), "read" if plan.read_only else "write", prompt, job.space.worktree
    )
    if plan.read_only and not (outcome.reason or outcome.text):
        outcome = launching.Outcome("", "empty_completion", "gave no report.")
    if outcome.reason:
        keep_work(job)
        job.fail(outcome.reason, f"{plan.lane.name} {outcome.fault}")
        return
    report = job.bench.quote(outcome.text)[:_REPORT]
    with job.write() as run:
        model.record(job.board, run, lifecycle.REPORT, {"round": run.round}, {"report": report})
        run.step = MEASURE


def measure(job: Job) -> None:
    """Against the tree that the round began with, so that earlier work earns nothing."""
    keep_work(job)
    run, notes = job.run, Notes.of(job.space)
    changed = job.repository.changed(run.baseline, notes.tree) if notes and run.baseline else []
    if nested := commits.other_repositories(job.space):
        job.fail(
            "out_of_scope",
            f"It worked in a nested repository or a submodule ({some(nested)}), whose files no "
            f"commit can hold. They are still in the worktree: see `treadle run show {run.id}`.",
        )
    elif job.plan.read_only and changed:
        job.fail("out_of_scope", f"The run was to read only, and it changed {some(changed)}.")
    elif job.plan.read_only:
        job.end(COMPLETED, None, f"Its report is in `treadle run show {run.id}`.")
        cleaning.reclaim(job.repository, job.space, job.run)
    elif changed:
        job.say(f"committed {run.head[:10]}: {plural(len(changed), 'file')} changed")
        job.go_to(GATES)
    elif sent := model.latest(job.board, run, lifecycle.SENT_BACK):
        why = f"{sent.data['reason']}: {verdicts.gist(verdicts.findings(sent))}"
        job.fail(
            "no_change", f"Round {run.round} changed nothing. The work had gone back for {why}"
        )
    else:
        way = " To judge the branch as it is, add --gates-only." if job.plan.branch else ""
        job.fail("no_change", f"The agent finished, and changed nothing.{way}")
