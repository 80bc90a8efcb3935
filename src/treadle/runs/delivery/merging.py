"""The merge queue: one branch at a time, checked as merged before the target moves."""

from collections.abc import Iterator

from treadle.git import branches
from treadle.git.repository import Repository
from treadle.runs import lifecycle, model
from treadle.runs.delivery import conflicts, journal_anchors, origin_sync, rebasing
from treadle.runs.evidence import evidence_step
from treadle.runs.evidence import model as evidence
from treadle.runs.execution import cleanup, diffs, ignored_files
from treadle.runs.gates import builtin, checks, gate_step, required, verdicts
from treadle.runs.gates.required import DIFF
from treadle.runs.gates.verdicts import PASS, REVISE, Verdict
from treadle.runs.hand_in import keeping
from treadle.runs.model import GATES, MERGE, MERGED, PASSED, Run
from treadle.runs.planning import target
from treadle.runs.reverts import steps as revert_steps
from treadle.runs.worker.job import Job
from treadle.util.text import escape_surrogates

_POLL_SECONDS = 0.05


def find_manually_merged(repository: Repository, runs: list[Run]) -> Iterator[Run]:
    """Yield the runs that wait for a person, and whose heads are already in the target."""
    tips = target.TipCache()
    for run in runs:
        is_waiting = run.state == PASSED and not (run.step or run.pr)
        if is_waiting and repository.reaches(tips.get(repository, run), run.head):
            yield run


def _queue_key(run: Run) -> tuple[str, ...]:
    """Return the key of the run's merge queue.

    Shared runs have one queue for the repository, since all its clones have one target at origin.
    """
    return (run.repository,) if run.plan.shared else (run.clone, run.machine or "")


def _is_next(job: Job) -> bool:
    """Return whether the run is first in its queue. A run without a worker loses its place."""
    queue = [
        run
        for run in model.list_open(job.board, "step = ?", MERGE)
        if _queue_key(run) == _queue_key(job.run)
    ]
    queue.sort(key=lambda run: (-run.has_turn, run.in_line_since or 2**62, run.num))
    for run in queue:
        if run.num == job.run.num:
            return True
        if run.in_line_since and model.has_worker(job.board, run):
            return False
    return False


def wait_for_turn(job: Job) -> None:
    """Wait until the run is first in the merge queue, and record that it has the turn."""
    waited = 0.0
    while not job.run.has_turn:
        if _is_next(job):
            with job.write(durable=False) as run:
                run.has_turn = int(_is_next(job))
            continue
        if not waited:
            job.notify("waiting in the merge queue")
        job.sleep(min(_POLL_SECONDS + waited / 20, 1))
        waited += _POLL_SECONDS


def confirm_passed(job: Job) -> bool:
    """Return whether the head still owes no gate. If it owes one, go back to the gates.

    A merge also waits for what has been asked or said since the pass, or since its approval.
    """
    if job.adopt_manual_commits():
        return False
    is_committed = job.run.intent or lifecycle.is_in_github_queue(job.board, job.run)
    if required.is_merge_requested(job.board, job.run) and not is_committed and job.interrupt():
        return False
    if not required.owed_gates(job.board, job.run, job.run.head):
        return revert_steps.confirm_true_reverse(job)
    with job.write() as run:
        run.step, run.has_turn, run.intent = GATES, 0, None
    return False


def _check_merge_result(job: Job, tip: str, tree: str) -> Verdict:
    """Check the merged tree with the plan's checks, and any that the target has gained."""
    repository, run = job.repository, job.run
    waived = required.waived_gates(job.board, run, run.head)
    planned = required.gates_for_checks(job.plan.all_check_settings())
    settings = target.settings_at(repository, job.board.context, job.plan.target, tip)
    current = settings.check_settings()
    added = [gate for gate in required.gates_for_checks(current) if gate not in planned]
    if tree == repository.tree(run.head):
        planned = [gate for gate in planned if not checks.find_reusable_pass(job.board, gate, tree)]
    batches = [(job.check_runner, planned)] if planned else []
    batches += [(job.runner_for(current), added)] if added else []
    warnings: list[str] = []
    for runner, gates in batches:
        trial = repository.commit(tree, [tip, run.head], f"Trial merge of {run.id}\n", sign=False)
        to_run = [gate for gate in gates if gate.name not in waived]
        verdict = gate_step.run_checks(job, runner, trial, tip, to_run, merged_with=tip)
        if verdict.outcome != PASS:
            return verdict
        warnings += verdict.findings
        evidence_step.measure_merge(job, runner, tip, trial, to_run)
    return Verdict(PASS, warnings)


def _wait_if_reserved(job: Job) -> bool:
    """Make the run wait if a path that it changes is reserved, and return whether it waits.

    A reservation that was made after the run had passed holds up the merge too.
    """
    run = job.run
    if required.RESERVATIONS in required.waived_gates(job.board, run, run.head):
        return False
    paths = diffs.changed_paths(job.repository, run, run.head)
    if reserved := builtin.find_reservation(job.board, paths):
        hint = f"It merges once that ends, by `treadle work` or `treadle merge {run.id}`."
        job.wait_for_person(
            builtin.PATHS_RESERVED, f"{builtin.describe_reservation(*reserved)} {hint}", MERGE
        )
    return reserved is not None


def verified_merge_tree(job: Job, tip: str) -> str | None:
    """Return the tree of the merge into `tip`, if it passes every check for merging.

    Otherwise return None: the run has left its step.
    """
    repository, name = job.repository, job.plan.target
    if not rebasing.update_base(job, tip) or _wait_if_reserved(job):
        return None
    run = job.run
    if DIFF in required.waived_gates(job.board, run, run.head):  # no override waives this part
        verdict = builtin.check_submodules(job)
        if verdict.outcome != PASS:
            job.reject(verdict)
            return None
    tree, paths = repository.merge_tree(tip, run.head)
    if paths:
        job.reject(Verdict(REVISE, conflicts.describe(job, tip, paths), "conflict"), incoming=tip)
        return None
    verdict = _check_merge_result(job, tip, tree)
    if verdict.outcome != PASS:
        findings = [f"It passes alone, but not once merged with {name}.", *verdict.findings]
        job.reject(Verdict(verdict.outcome, findings, verdict.reason), incoming=tip)
        return None
    if evidence.list_holding(job.board, run):
        gate_step.queue_or_await_approval(job)
        return None
    if verdict.findings and run.approved != run.head:
        why = verdicts.summarize(verdict.findings[:1])
        hint = f"To merge it all the same, run `treadle merge {run.id}`."
        job.wait_for_person(
            checks.DEPENDENCIES_UNVERIFIED, f"{checks.UNVERIFIED_MESSAGE} {why} {hint}"
        )
        return None
    return None if _wait_if_reserved(job) else tree


def finish(job: Job, commit: str, detail: str) -> None:
    """End the run as merged in `commit`, and clean up."""
    paths = diffs.changed_paths(job.repository, job.run, job.run.head)
    origin_sync.clean_origin_after_merge(job)
    if origin_sync.has_unmerged_pushes(job):
        detail += (
            f" Commits that were pushed to {job.run.branch} meanwhile are not, and stay there."
        )
    detail += ignored_files.merge_note(job.workspace)
    with job.write(durable=False) as run:
        run.merged = commit
    job.end(MERGED, None, detail, paths)
    cleanup.remove_checkouts(job.repository, job.workspace, job.run)
    if ref := job.plan.hand_in_ref:
        keeping.release(job.repository, ref, job.plan.head, is_shared=job.plan.shared)


def _record_intent(job: Job, commit: str | None) -> None:
    with job.write() as run:
        run.intent = commit


def _move_target(job: Job, tip: str, commit: str) -> None:
    """Move the target to the merge commit, and finish the run if that worked.

    `run.intent` is stored before the ref moves, and keeps the run from being cancelled.
    """
    name, is_local = job.plan.target, job.plan.deliver == "local"
    _record_intent(job, commit)
    try:
        if is_local:
            has_moved = branches.advance(job.repository, name, tip, commit)
        else:
            has_moved = origin_sync.push_merge(job, tip, commit)
        if has_moved:
            finish(job, commit, f"It is in {name} as {commit[:10]}.")
    except branches.BranchBlocked as obstacle:
        _record_intent(job, None)
        hint = f"Fix that, then run `treadle merge {job.run.id}`."
        reason = "target_busy" if is_local else "push_refused"
        job.wait_for_person(reason, f"{escape_surrogates(str(obstacle))}. {hint}", MERGE)


def _recover_intent(job: Job, tip: str, intent: str) -> None:
    """Ask git how far an earlier attempt to merge got, and complete it.

    That attempt's git process may still move the ref. Both attempts use the same commit, so
    their order does not matter.
    """
    repository = job.repository
    parent = repository.resolve(f"{intent}^1")
    if parent and repository.contains(tip, intent):
        finish(job, intent, f"It is in {job.plan.target} as {intent[:10]}.")
    elif parent != tip:
        _record_intent(job, None)
    elif confirm_passed(job):
        _move_target(job, tip, intent)


def merge_step(job: Job) -> None:
    """Merge the run into its target.

    If the target moved meanwhile, this returns with the step unchanged, and is run again.
    """
    repository, name = job.repository, job.plan.target
    job.set_state(PASSED)
    wait_for_turn(job)
    tip = target.fetch_tip(repository, name, job.plan.deliver)
    if job.run.intent:
        _recover_intent(job, tip, job.run.intent)
    elif not confirm_passed(job):
        return
    elif repository.contains(tip, job.run.head):
        finish(job, tip, f"Someone else had merged it into {name}.")
    elif not required.is_merge_requested(job.board, job.run):
        gate_step.queue_or_await_approval(job)  # it was queued for a manual merge, since undone
    elif tree := verified_merge_tree(job, tip):
        origin_sync.fetch_others_commits(job)
        if confirm_passed(job):
            message = "\n\n".join(journal_anchors.merge_message(job.board, job.run))
            _move_target(job, tip, repository.commit(tree, [tip, job.run.head], message))
