"""Gather the evidence on a run that has passed its checks, and on its merge with the target."""

from collections.abc import Iterator
from dataclasses import replace

from treadle.runs.evidence import (
    comparison,
    conventions,
    describing,
    findings,
    flakes,
    model,
    reports,
    selection,
    summarizing,
)
from treadle.runs.evidence.measuring import Measurement
from treadle.runs.evidence.model import Counts, Evidence, Finding
from treadle.runs.evidence.suite_change import Change, SuiteChange
from treadle.runs.execution.command_runner import CommandRunner
from treadle.runs.gates import required, verdicts
from treadle.runs.gates.checks import Checker
from treadle.runs.gates.verdicts import Gate
from treadle.runs.model import CHECKING
from treadle.runs.worker.job import Job


def _measure(job: Job) -> Evidence:
    run, plan = job.run, job.plan
    change = Change(job.repository, run.base, run.head)
    checker = Checker(job.board, job.check_runner, job.notify)
    gates = required.gates_for_checks(plan.all_check_settings())
    passed = [gate for gate in gates if verdicts.latest_pass(job.board, gate, run.head)]
    found: list[Finding] = []
    for gate in passed:  # One pass of a later round does not show that a race is gone.
        earlier = flakes.list_unmerged(job.board, gate, run.task)
        found += findings.find_flaky(checker, gate, run.task, change, earlier)
    if plan.reverts:
        return Evidence(Counts(), ["A revert takes its tests with it, unmeasured."], found)
    measurements = [Measurement(checker, change, g, plan.test_files, run.task) for g in passed]
    found += [finding for measured in measurements for finding in findings.find_weakened(measured)]
    shown = [measured for measured in measurements if not measured.gate.is_hidden]
    suites = [each.suite for each in shown] or [SuiteChange(change, "", plan.test_files, ())]
    counts = summarizing.count_tests(shown, suites)
    summary = [
        *describing.summarize_counts(counts),
        *summarizing.describe_checks(measurements, counts),
    ]
    summary += [] if passed else ["No check has passed it, so its tests were not measured."]
    edits = findings.read_edits(job, change, measurements, found)
    return Evidence(summarizing.add_cost(counts, measurements), summary, found, edits)


def _record(job: Job, evidence: Evidence) -> None:
    sanitize = job.runner.sanitize
    found = [replace(finding, text=sanitize(finding.text)) for finding in evidence.findings]
    summary, edits = [*map(sanitize, evidence.summary)], sanitize(evidence.edits)
    with job.write(durable=False) as run:  # the write that acts on it is durable
        model.record(job.board, run, Evidence(evidence.counts, summary, found, edits))


def measure_once(job: Job) -> None:
    """Record the evidence on the run's head, unless it has some."""
    if model.is_due(job.board, job.run):
        job.set_state(CHECKING)
        _record(job, _measure(job))


def _may_weaken_gained_tests(job: Job, checker: Checker, change: Change, gate: Gate) -> bool:
    """Return whether a merge edits what the tests that the target has gained may depend on."""
    assert gate.check is not None
    command, configured = checker.runner.settings.checks[gate.check], job.plan.test_files
    merged = reports.load(job.board, gate, change.head_tree)
    modules = {result.file for result in reports.list_results(merged.report if merged else None)}
    if not (edited := SuiteChange(change, command, configured, modules).paths):
        return False
    if gate not in required.gates_for_checks(job.plan.all_check_settings()):
        return True
    since = Change(job.repository, job.run.base, change.base)
    gained = SuiteChange(since, command, configured, modules).paths
    return bool(gained) and not all(
        (path in modules or conventions.is_test_module(path))
        and path not in gained
        and not selection.may_affect_others(change, path)
        for path in edited
    )


def _compare_cached(job: Job, change: Change, gate: Gate) -> Iterator[Finding]:
    """Yield the findings of the first measurement, if both its reports are cached."""
    before, after = (reports.load(job.board, gate, t) for t in (change.base_tree, change.head_tree))
    if before and after and before.is_recent():
        results = (reports.list_results(each.report) for each in (before, after))
        yield from findings.find_lost(gate, comparison.compare(change, *results))


def measure_merge(job: Job, runner: CommandRunner, tip: str, trial: str, gates: list[Gate]) -> None:
    """Add what only the merged result shows: a flake, or harm to tests that the target gained."""
    change, checker = Change(job.repository, tip, trial), Checker(job.board, runner, job.notify)
    found = [
        each for gate in gates for each in findings.find_flaky(checker, gate, job.run.task, change)
    ]
    measurements = []
    for gate in [] if job.plan.reverts else gates:
        if _may_weaken_gained_tests(job, checker, change, gate):
            measured = Measurement(checker, change, gate, job.plan.test_files, job.run.task)
            measurements.append(measured)
            found += findings.find_weakened(measured)
        else:
            found += _compare_cached(job, change, gate)
    evidence = model.load(job.board, job.run) or Evidence(Counts(), [])
    known, prefix = {each.key for each in evidence.findings}, f"Merged with {job.plan.target}: "
    new = [
        replace(each, text=prefix + each.text, is_from_queue=True)
        for each in found
        if each.key not in known
    ]
    if new or measurements:
        counts = summarizing.add_cost(evidence.counts, measurements)
        edits = evidence.edits or findings.read_edits(job, change, measurements, new)
        _record(job, Evidence(counts, evidence.summary, evidence.findings + new, edits))
