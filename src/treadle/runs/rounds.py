"""The steps of a round: a worktree, the agent, and measuring what it left."""

import os

from msgspec.structs import replace

from treadle.environments import Environment
from treadle.git.worktree import Worktree
from treadle.hosts.headless.base import Role
from treadle.runs import (
    attempts,
    checks,
    cleaning,
    commits,
    context,
    exchange,
    ignored,
    lanes,
    launching,
    lifecycle,
    model,
    obligations,
    prompts,
    provisioning,
    rebasing,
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
        if notes.base not in (None, job.run.base):
            with job.write() as run:
                run.base = notes.base or run.base
        is_pushed = exchange.send(job, notes.branch, notes.tip)
        with job.write() as run:
            commits.adopt(job.board, run, notes.branch, notes.tip)
            run.pushed = run.head if is_pushed else run.pushed
        if notes.branch != left_behind:
            job.say(f"{left_behind} is in someone else's hands, so it goes on as {notes.branch}")


def _start_of_round(job: Job) -> tuple[str | None, bool]:
    """The provisional merge of what is incoming, and whether that replaces the branch's history.

    It is a commit, so that an agent's `git reset --hard` or `git stash` keeps the target's changes.
    """
    run = job.run
    if run.incoming is None:
        return None, False
    tree, _, parents = rebasing.merge_incoming(job, run.incoming)
    is_replay = run.head not in parents
    message = commits.message(run) if is_replay else f"Merge {job.plan.target} into {run.branch}\n"
    return job.repository.commit(tree, parents, message, sign=False), is_replay


def _new_worktree(job: Job, start: str, tip: str | None) -> Worktree:
    with job.locked():
        if why := cleaning.irreplaceable(job.repository, job.space):
            kept = cleaning.set_aside(job.repository, job.space, job.epoch)
            job.say(f"its worktree is kept as {kept}, since {why}")
        ignored.keep(job.space)
        job.space.note(None)
        worktree = provisioning.check_out(job.bench, job.space.worktree, start)
        if tip:  # the user's own branch may lag behind origin's, or hold what they have not pushed
            worktree.move_branch(job.plan.target, tip, None)
        return worktree


def _prepare_worktree(job: Job) -> Notes | None:
    run, bench, (merge, is_replay) = job.run, job.bench, _start_of_round(job)
    start, tip = merge or run.head, rebasing.known_tip(job)
    worktree = _new_worktree(job, start, tip)
    with provisioning.entered(bench, worktree.root) as checkout:
        changed = [] if run.head == run.base else job.repository.changed(run.base, run.head)
        copied = dict.fromkeys(
            provisioning.fill(bench, checkout, worktree, changed, may_overlay=False)
        )
        if job.plan.bench.setup:
            job.say("setting up")
        prepared = bench.set_up(checkout)
    if prepared.outcome != PASS:
        gates = obligations.of_checks(job.plan.bench)
        prepared = checks.explain(job.board, bench, run.base, gates, job.say) or prepared
        job.fail(prepared.reason or "", prepared.findings[0])
        return None
    with job.locked():
        if job.plan.bench.setup:
            worktree.return_to(start)  # it may have staged or committed its changes
        os.utime(worktree.root)
        notes = Notes(
            run=run.created_at,
            tip=run.head,
            tree=job.repository.tree(start),
            incoming=run.incoming,
            from_setup={path: commits.stamp(worktree, path) for path in worktree.dirty()},
            copied=copied,
            patched=worktree.dirty_in_submodules(),
            branch=run.branch,
            merge=merge,
            is_replay=is_replay,
            targets=[tip] if tip else [],
            variables=checkout.environment.variables,
            created=checkout.environment.created,
            commands=checkout.environment.commands,
            siblings=checkout.environment.siblings,
            prepared_at=os.stat(worktree.root).st_ctime_ns,
        )
        notes.save(job.space)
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
    rebasing.renew_incoming(job)
    notes, wanted = Notes.of(job.space), (job.run.head, job.run.incoming)
    if notes is None or notes.variables is None or (notes.tip, notes.incoming) != wanted:
        notes = _prepare_worktree(job)
    if notes:
        with job.write() as run:
            run.step = AGENT
            if not _has_begun(job):
                run.baseline = notes.tree


def _remarks(job: Job) -> list[str]:
    run, remarks = job.run, []
    if run.incoming:
        conflicts = rebasing.merge_incoming(job, run.incoming)[1]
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
    notes = Notes.of(job.space)
    if notes is None or notes.variables is None:  # someone has removed the worktree since
        job.go_to(PREPARE)
        return
    job.enter(RUNNING)
    job.say(f"round {run.round} of {run.last_round}: {plan.lane.name} is working")
    found = Environment(notes.variables, siblings=notes.siblings, commands=notes.commands)
    shown = {name: found.command(line) for name, line in plan.bench.checks.items()}
    as_run = replace(plan, bench=replace(plan.bench, checks=shown))

    def prompt() -> str:
        return prompts.for_agent(as_run, context.findings(job.board, run), _remarks(job))

    with provisioning.entered(job.bench, job.space.worktree, found) as checkout:
        role: Role = "read" if plan.read_only else "write"
        outcome = lanes.start(job, plan.lanes(), role, prompt, checkout)
    if plan.read_only and not (outcome.reason or outcome.text):
        outcome = launching.Outcome("", "empty_completion", "gave no report.")
    if outcome.reason:
        keep_work(job)
        job.fail(outcome.reason, f"{plan.lane.name} {outcome.fault}")
        return
    if len(report := job.bench.quote(outcome.text)) > _REPORT:
        report = f"{report[: _REPORT - 100]}\n[Cut here. `treadle run logs {run.id}` has more.]"
    with job.write() as run:
        model.record(job.board, run, lifecycle.REPORT, {"round": run.round}, {"report": report})
        run.step = MEASURE


def measure(job: Job) -> None:
    """Against the tree that the round began with, so that earlier work earns nothing."""
    keep_work(job)
    run, notes = job.run, Notes.of(job.space)
    changed = job.repository.changed(run.baseline, notes.tree) if notes and run.baseline else []
    with job.locked():
        left_out = ignored.note(job.space)
    if aside := left_out and f" Not committed, since git ignores them: {left_out}.":
        job.say(aside.strip())
    if nested := commits.other_repositories(job.repository, job.space):
        job.fail(
            "out_of_scope",
            f"It worked in a nested repository or a submodule ({some(nested)}), and no commit of "
            "this repository can hold that. It is still in the worktree: "
            f"see `treadle run show {run.id}`.",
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
        job.fail("no_change", f"The agent finished, and changed nothing.{aside}{way}")
