"""The steps of a round: prepare a worktree, run the agent, and measure its change."""

import os
from functools import partial

from msgspec.structs import replace

from treadle.board import alerts
from treadle.environments.model import PreparedEnvironment
from treadle.git.run_worktrees.worktree import Worktree
from treadle.hosts.headless.base import Role
from treadle.runs import attempts, lifecycle, model, pausing, spending, updates
from treadle.runs.delivery import conflicts, origin_sync, rebasing
from treadle.runs.execution import (
    cleanup,
    commits,
    ignored_files,
    launcher,
    metered_launch,
    provisioning,
)
from treadle.runs.execution.commits import WorktreeState
from treadle.runs.gates import checks, required, verdicts
from treadle.runs.gates.verdicts import PASS
from treadle.runs.model import AGENT, COMPLETED, FAILED, GATES, MEASURE, PREPARE, RUNNING
from treadle.runs.planning import prompts
from treadle.runs.planning.plan import Plan
from treadle.runs.worker.job import Job
from treadle.store.journal import Event
from treadle.util.text import abbreviate_list, plural

CANNOT_DO = "cannot_do"
_MAX_REPORT_CHARS = 60_000


def save_work(job: Job) -> None:
    """Commit the worktree's changes, record the commit, and push it if the run is shared."""
    with job.locked():
        state = commits.commit_work(job.repository, job.workspace, job.run)
    # A differing tip is not enough: if someone else has committed, the worktree is what is behind.
    if state and job.run.baseline and state.made_on == job.run.head != state.tip:
        old_branch = job.run.branch
        if state.base not in (None, job.run.base):
            with job.write() as run:
                run.base = state.base or run.base
        is_pushed = origin_sync.push_head(job, state.branch, state.tip)
        with job.write() as run:
            commits.record_commit(job.board, run, state.branch, state.tip)
            run.pushed = run.head if is_pushed else run.pushed
        if state.branch != old_branch:
            job.notify(f"{old_branch} is in use by someone else, so it continues as {state.branch}")


def _provisional_merge(job: Job) -> tuple[str | None, bool]:
    """Commit the merge of the incoming commit that the round starts from, if any.

    Also returns whether it replaces the branch's history. It is a commit so that an agent's
    `git reset --hard` or `git stash` keeps the target's changes.
    """
    run = job.run
    if run.incoming is None:
        return None, False
    tree, _, parents = rebasing.merge_incoming(job, run.incoming)
    is_replay = run.head not in parents
    message = (
        commits.commit_message(run) if is_replay else f"Merge {job.plan.target} into {run.branch}\n"
    )
    return job.repository.commit(tree, parents, message, sign=False), is_replay


def _new_worktree(job: Job, start: str, tip: str | None) -> Worktree:
    with job.locked():
        if why := cleanup.find_uncommittable_work(job.repository, job.workspace):
            kept = cleanup.set_aside(job.repository, job.workspace, job.epoch)
            job.notify(f"its worktree is kept as {kept}, since {why}")
        ignored_files.preserve(job.workspace)
        job.workspace.write_state(None)
        worktree = provisioning.check_out(job.runner, job.workspace.worktree, start)
        if tip:  # the user's own branch may lag behind origin's, or hold what they have not pushed
            worktree.move_branch(job.plan.target, tip, None)
        return worktree


def _prepare_worktree(job: Job) -> WorktreeState | None:
    run, runner, (merge, is_replay) = job.run, job.runner, _provisional_merge(job)
    start, tip = merge or run.head, rebasing.known_tip(job)
    worktree = _new_worktree(job, start, tip)
    with provisioning.open_checkout(runner, worktree.root) as checkout:
        changed = [] if run.head == run.base else job.repository.changed_paths(run.base, run.head)
        copied = dict.fromkeys(
            provisioning.populate(runner, checkout, worktree, changed, may_overlay=False)
        )
        if job.plan.check_settings.setup:
            job.notify("setting up")
        setup = runner.run_setup(checkout)
    if setup.outcome != PASS:
        gates = required.gates_for_checks(job.plan.check_settings)
        setup = (
            checks.Checker(job.board, runner, job.notify).diagnose_failure(run.base, gates) or setup
        )
        job.fail(setup.reason or "", setup.findings[0])
        return None
    with job.locked():
        if job.plan.check_settings.setup:
            worktree.reset_mixed(start)  # it may have staged or committed its changes
        os.utime(worktree.root)
        state = WorktreeState(
            run=run.created_at,
            tip=run.head,
            tree=job.repository.tree(start),
            incoming=run.incoming,
            from_setup={
                path: commits.fingerprint(worktree, path) for path in worktree.dirty_paths()
            },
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
        state.save(job.workspace)
    return state


def _is_send_back(event: Event) -> bool:
    """Return whether an event began a round that owes a change. One for a note owes none."""
    return event.kind == lifecycle.SENT_BACK and event.data["reason"] != alerts.NOTED


def _is_resumed_round(job: Job) -> bool:
    """Return whether the round is resumed, so that its commits still count as its work."""
    events = model.list_events(job.board, job.run)
    history = [e.kind for e in events if e.kind == attempts.LAUNCH or _is_send_back(e)]
    return job.run.baseline is not None and history[-1:] != [lifecycle.SENT_BACK]


def prepare_step(job: Job) -> None:
    """Prepare the worktree for a round.

    A further round keeps the worktree, unless the branch or its base has moved.
    """
    job.set_state(RUNNING)
    save_work(job)
    job.adopt_manual_commits()
    rebasing.refresh_incoming(job, is_new_round=not _is_resumed_round(job))
    state, wanted = WorktreeState.load(job.workspace), (job.run.head, job.run.incoming)
    if state is None or state.variables is None or (state.tip, state.incoming) != wanted:
        state = _prepare_worktree(job)
    if state:
        with job.write() as run:
            run.step = AGENT
            if not _is_resumed_round(job):
                run.baseline = state.tree


def _round_notes(job: Job, conflicted: list[str]) -> list[str]:
    """Return what the agent's prompt says about this round in particular."""
    run, notes = job.run, []
    if run.incoming:
        notes.append(f"{job.plan.target} has moved on, and its changes are merged into your files.")
    if conflicted:
        notes.append(f"Resolve the conflict markers in: {abbreviate_list(conflicted, 50)}")
    events = model.list_events(job.board, run)
    turns = [e for e in events if e.kind == attempts.LAUNCH and e.data["role"] != "review"]
    since_turn = [event for event in events if not turns or event.seq > turns[-1].seq]
    pauses = {event.data["reason"] for event in events if event.kind == model.PAUSE_KIND}
    launches = spending.list_launches(job.board, [run.num])
    started = sum(launch["role"] != "review" for launch in launches)
    is_expected = any(e.kind in (lifecycle.SENT_BACK, model.RESUME_KIND) for e in since_turn)
    if started > len(turns) or (turns and not is_expected):
        notes.append("An earlier attempt was interrupted. What it did is still in the files.")
    elif turns and job.plan.read_only:
        notes.append("Give your whole report again: it replaces the last one.")
    elif turns:
        notes.append("What you did so far is in the files. Continue from there.")
    if model.TAKEN_OVER in pauses:
        notes.append("The operator has worked in this checkout too. Keep those changes.")
    return notes


def _build_prompt(job: Job, plan: Plan, tree: str) -> str:
    with job.write(durable=False) as run:
        said = updates.take_for_prompt(job.board, run, tree)
    findings, conflicted = verdicts.list_findings(job.board, run), []
    if run.incoming and (conflicted := rebasing.merge_incoming(job, run.incoming)[1]):
        known = {text for _, text in findings}
        met = conflicts.describe(job, run.incoming, conflicted)[1:]
        findings += [("On the other side", text) for text in met if text not in known]
    report = lifecycle.latest_report(job.board, run)
    return prompts.build_agent_prompt(plan, findings, _round_notes(job, conflicted), said, report)


def agent_step(job: Job) -> None:
    """Run the agent in the worktree, and record its report."""
    plan, run = job.plan, job.run
    assert plan.lane is not None
    state = WorktreeState.load(job.workspace)
    if state is None or state.variables is None:  # someone has removed the worktree since
        job.set_step(PREPARE)
        return
    if pausing.has_open_request(job.board, run):  # asked before its worker was lost
        save_work(job)
        if job.interrupt(may_add_round=False):
            return
    job.set_state(RUNNING)
    job.notify(f"round {run.round} of {run.last_round}: {plan.lane.name} is working")
    environment = PreparedEnvironment(
        state.variables, siblings=state.siblings, commands=state.commands
    )
    rewritten = {
        name: environment.rewritten_command(line)
        for name, line in plan.check_settings.checks.items()
    }
    as_run = replace(plan, check_settings=replace(plan.check_settings, checks=rewritten))

    prompt = partial(_build_prompt, job, as_run, state.tree)
    with provisioning.open_checkout(job.runner, job.workspace.worktree, environment) as checkout:
        role: Role = "read" if plan.read_only else "write"
        outcome = metered_launch.run_lane(job, plan.lanes(), role, prompt, checkout)
    if plan.read_only and not (outcome.reason or outcome.text):
        outcome = launcher.LaunchOutcome("", "empty_completion", "gave no report.")
    if outcome.reason:
        save_work(job)
        if not job.interrupt(may_add_round=False):  # it may have asked, and then just stopped
            job.fail(outcome.reason, f"{plan.lane.name} {outcome.failure}")
        return
    if len(report := job.runner.sanitize(outcome.text)) > _MAX_REPORT_CHARS:
        note = f"[Cut here. `treadle run logs {run.id}` has more.]"
        report = f"{report[: _MAX_REPORT_CHARS - 100]}\n{note}"
    with job.write() as run:
        model.record_event(
            job.board, run, lifecycle.REPORT, {"round": run.round}, {"report": report}
        )
        run.step = MEASURE


def _handle_unchanged(job: Job, ignored_note: str) -> None:
    """End a round that changed nothing. What it went back for then still stands."""
    run, events = job.run, model.list_events(job.board, job.run)
    demands = [e for e in events if _is_send_back(e) or e.data.get("has_comment")]
    reason = demands[-1].data.get("reason", alerts.REVISED) if demands else None
    is_settled = (
        reason == "conflict" and run.incoming and not rebasing.merge_incoming(job, run.incoming)[1]
    )
    is_for_note = reason is None and run.plan.gates_only
    if run.head != run.base and (is_settled or is_for_note):
        with job.write() as run:
            run.step, run.incoming = GATES, None
    elif reason is None:
        hint = " To judge the branch as it is, add --gates-only." if job.plan.branch else ""
        job.fail("no_change", f"The agent finished, and changed nothing.{ignored_note}{hint}")
    else:
        findings = verdicts.summarize(verdicts.findings_of(demands[-1]))
        outcome, cause = ("no_change", "a comment") if reason == alerts.REVISED else (reason,) * 2
        detail = f"Round {run.round} changed nothing. The work had gone back for {cause}"
        job.fail(outcome, detail + (f": {findings}" if findings else "."))


def measure_step(job: Job) -> None:
    """Commit the round's work, and decide from its change what comes next.

    The change is measured against the tree that the round began with, so earlier work does
    not count.
    """
    save_work(job)
    run, state = job.run, WorktreeState.load(job.workspace)
    changed = (
        job.repository.changed_paths(run.baseline, state.tree) if state and run.baseline else []
    )
    with job.locked():
        ignored_paths = ignored_files.record(job.workspace)
    ignored_note = ignored_paths and f" Not committed, since git ignores them: {ignored_paths}."
    if ignored_note:
        job.notify(ignored_note.strip())
    if nested := commits.find_nested_work(job.repository, job.workspace):
        job.fail(
            "out_of_scope",
            f"It worked in a nested repository or a submodule ({abbreviate_list(nested)}), "
            "and no commit of this repository can hold that. It is still in the worktree: "
            f"see `treadle run show {run.id}`.",
        )
    elif job.plan.read_only and changed:
        job.fail(
            "out_of_scope", f"The run was to read only, and it changed {abbreviate_list(changed)}."
        )
    elif job.interrupt():
        return
    elif why := prompts.find_impossibility(lifecycle.latest_report(job.board, run) or ""):
        state_at_end = COMPLETED if job.plan.read_only else FAILED  # that report goes to review
        job.end(state_at_end, CANNOT_DO, f"Its agent says that the task cannot be done: {why}")
    elif job.plan.read_only:
        job.end(COMPLETED, None, f"Its report is in `treadle run show {run.id}`.")
        cleanup.remove_checkouts(job.repository, job.workspace, job.run)
    elif changed:
        job.notify(f"committed {run.head[:10]}: {plural(len(changed), 'file')} changed")
        job.set_step(GATES)
    else:
        _handle_unchanged(job, ignored_note or "")
