"""The step that takes a run's head through the gates that it owes, one at a time."""

from collections.abc import Callable

from treadle.agents.actors import OPERATOR
from treadle.platform import system
from treadle.runs import attempts, lifecycle, model
from treadle.runs.delivery import rebasing
from treadle.runs.evidence import describing, evidence_step
from treadle.runs.evidence import model as evidence
from treadle.runs.execution.command_runner import CommandRunner
from treadle.runs.gates import builtin, checks, required, reviews
from treadle.runs.gates.required import CREDENTIALS, DIFF, SETTINGS
from treadle.runs.gates.verdicts import BLOCK, PASS, UNAVAILABLE, Gate, Verdict
from treadle.runs.model import CHECKING, GATES, MERGE, PUBLISH, QUEUED, REVIEWING
from treadle.runs.reverts import steps as revert_steps
from treadle.runs.worker.job import Job

_BUILTIN_GATES: dict[str, Callable[[Job], Verdict]] = {
    CREDENTIALS: builtin.check_credentials,
    DIFF: builtin.check_scope,
    SETTINGS: builtin.check_settings_unchanged,
}


def run_checks(
    job: Job, runner: CommandRunner, commit: str, base: str, gates: list[Gate], **facts: object
) -> Verdict:
    """Run these checks on a commit, and record their verdicts on the run."""

    def record(gate: Gate, verdict: Verdict, extra_facts: dict[str, object]) -> None:
        job.record_verdict(gate, verdict, commit, **facts, **extra_facts)

    recheck = model.latest_event(job.board, job.run, model.RECHECK_KIND)
    is_operators = bool(recheck and recheck.actor == OPERATOR) or job.plan.judges_hand_in()
    subject = checks.Subject(commit, base, job.run.task, record, is_operators)
    return checks.Checker(job.board, runner, job.notify).check_change(subject, gates)


def _run_review(job: Job, owed: list[Gate]) -> Verdict:
    """Run the first owed review, retrying once if it gives no verdict."""
    job.set_state(REVIEWING)
    tree = job.repository.tree(job.run.head)
    if rejection := attempts.find_deferred_rejection(job.board, job.run, tree):
        return Verdict(BLOCK, [rejection], "review_blocked")
    names = [gate.reviewer for gate in owed]
    reviewers = [lane for lane in job.plan.reviewers if lane.name in names]
    measured = describing.format_for_review(evidence.load(job.board, job.run))
    for _ in range(2):
        verdict = reviews.review_run(job, reviewers, measured)
        job.record_verdict(owed[0], verdict, job.run.head, tree=tree)
        if verdict.outcome != UNAVAILABLE:
            break
    return verdict


def queue_or_await_approval(job: Job) -> None:
    """Put a passed run in the merge queue if its merge is wanted, or else wait for that."""
    run = job.run
    if required.is_merge_requested(job.board, run):
        with job.write() as run:
            run.step, run.in_line_since = MERGE, system.now()
    else:
        held = evidence.list_holding(job.board, run)
        notes = describing.describe_hold(run.id, held)
        if run.has_changed_since_approval():
            command = f"`treadle run diff {run.id} --since-approval`"
            notes += f"It has changed since {str(run.approved)[:10]} was approved: see {command}. "
        if checks.has_unverified_pass(job.board, run):
            notes += f"{checks.UNVERIFIED_MESSAGE} "
        hint = f"{notes}Merge it with `treadle merge {run.id}`"
        job.wait_for_person(
            evidence.name_reason(held),
            f"{hint}, or merge #{run.pr} on GitHub." if run.pr else f"{hint}.",
        )


def _pass(job: Job) -> None:
    """Pass the run, unless a question is open or its agent has yet to hear the operator."""
    size = job.measure_size()
    with job.write() as run:
        is_interrupted = job.attend_to_operator(run)
        if not is_interrupted:
            lifecycle.mark_passed(job.board, run, size)
    if is_interrupted:
        job.report_interruption()
    elif job.plan.deliver == "pr":
        job.set_step(PUBLISH)
    else:
        queue_or_await_approval(job)


def run_gates(job: Job) -> None:
    """Run the built-in gates that come next, and then the checks or one review."""
    job.adopt_manual_commits()
    if not revert_steps.prepare_for_gates(job):
        return
    if (tip := rebasing.known_tip(job)) and not rebasing.update_base(job, tip):
        return
    if not revert_steps.confirm_true_reverse(job):
        return
    owed = required.owed_gates(job.board, job.run, job.run.head)
    verdict = Verdict(PASS)
    while owed and owed[0].name in _BUILTIN_GATES and verdict.outcome == PASS:
        job.set_state(CHECKING)
        verdict = _BUILTIN_GATES[owed[0].name](job)
        if verdict.reason == builtin.PATHS_RESERVED:
            job.set_state(QUEUED)
            job.wait_for_person(verdict.reason, verdict.findings[0], GATES)
            return
        job.record_verdict(owed.pop(0), verdict, job.run.head)
    if verdict.outcome == PASS and not (owed and owed[0].check):
        evidence_step.measure_once(job)
    if verdict.outcome == PASS and not owed:
        _pass(job)
        return
    if verdict.outcome == PASS and owed[0].check:
        job.set_state(CHECKING)
        due = [gate for gate in owed if gate.check]
        verdict = run_checks(job, job.check_runner, job.run.head, job.run.base, due)
    elif verdict.outcome == PASS:
        verdict = _run_review(job, owed)
    if verdict.outcome != PASS:
        job.reject(verdict)
