"""Gather the evidence on a run that has passed its checks, and on its merge with the target."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from treadle.runs.evidence import (
    comparison,
    conventions,
    describing,
    flakes,
    flaky_passes,
    model,
    reports,
    selection,
)
from treadle.runs.evidence.comparison import Difference
from treadle.runs.evidence.measuring import Measurement, list_expected
from treadle.runs.evidence.model import Counts, Evidence, Finding
from treadle.runs.evidence.suite_change import Change, SuiteChange
from treadle.runs.execution import diffs
from treadle.runs.execution.command_runner import CommandRunner
from treadle.runs.gates import required, verdicts
from treadle.runs.gates.checks import Checker
from treadle.runs.gates.verdicts import PASS, Gate
from treadle.runs.model import CHECKING
from treadle.runs.worker.job import Job
from treadle.test_runners.model import Result
from treadle.util.text import abbreviate_list, escape_surrogates

_MAX_DIFF_BYTES = 500_000


def _about_tests(kind: str, gate: Gate, results: Iterable[Result]) -> Iterator[Finding]:
    if tests := sorted({result.id for result in results}):
        yield describing.about_tests(kind, gate, tests)


def _find_lost(gate: Gate, difference: Difference) -> Iterator[Finding]:
    """Yield the findings on tests that no longer run. What failed on the base gives none."""
    for kind, results in ((model.REMOVED, difference.removed), (model.SKIPPED, difference.skipped)):
        yield from _about_tests(kind, gate, list_expected(gate, results))


def _find_flaky(job: Job, checker: Checker, change: Change, gate: Gate) -> Iterator[Finding]:
    tests = flaky_passes.find_unexplained(
        checker, gate, job.run.task, change.base, change.head_tree
    )
    if flakes.WHOLE_CHECK in tests:
        yield describing.about_flaky_check(gate)
    elif tests:
        yield describing.about_tests(model.FLAKY, gate, sorted(tests))


def _find_weakened(measured: Measurement) -> Iterator[Finding]:
    """Yield the findings of both measurements."""
    gate, failure = measured.gate, measured.failure
    if measured.difference:
        yield from _find_lost(gate, measured.difference)
    if failure and failure.tests:
        yield from _about_tests(model.FAILS, gate, failure.tests)
    elif failure:
        paths = [*map(escape_surrogates, measured.suite.paths)]
        yield describing.about_failed_check(gate, paths, "\n".join(failure.verdict.findings))


def _count_failing_on_base(shown: list[Measurement]) -> int | None:
    """Run the new tests on the base's code, and count those that fail. None if none could run."""
    tried: set[str] = set()
    failing: set[str] = set()
    for measured in shown:
        added = (
            [r for r in measured.difference.added if r.id not in tried]
            if measured.difference
            else []
        )
        if not (added and measured.suite.paths):
            continue
        verdict = measured.run_new_tests(added)
        if verdict and verdict.report:
            failed = {result.id for result in reports.list_failed(verdict.report)}
            failing |= {
                r.id for r in added if r.id in failed or r.file in verdict.report.broken_files
            }
        if verdict is None or verdict.report:
            tried |= {result.id for result in added}
    return len(failing) if tried else None


def _count(shown: list[Measurement], suites: list[SuiteChange]) -> Counts:
    """Count the tests of all the checks together. One that several run counts once."""
    differences = [measured.difference for measured in shown if measured.difference]
    edited = {path for suite in suites for path in suite.files}
    changes_code = all(suite.changes_code() for suite in suites)
    if not differences:
        return Counts(is_untested=changes_code and not edited)
    added, removed, skipped = (
        len({result.id for difference in differences for result in getattr(difference, name)})
        for name in ("added", "removed", "skipped")
    )
    is_untested = changes_code and not (added or edited)
    return Counts(added, removed, skipped, _count_failing_on_base(shown), is_untested)


def _describe_checks(measurements: list[Measurement], counts: Counts) -> Iterator[str]:
    """Say which measurements were possible, and what the checks leave unproven."""
    for measured in measurements:
        name, base, difference = measured.gate.check, measured.base, measured.difference
        if measured.gate.is_tasks_own and base and base.has_passed:
            yield f"The check {name} already passes on the base, so it does not show the task done."
        elif difference and not measured.gate.is_tasks_own:
            lost = (r for r in difference.removed + difference.skipped if r.outcome == "failed")
            if names := describing.name_tests({result.id for result in lost}):
                yield f"Failed on the base, and no longer run: {names}."
        if measured.fails_as_on_base:
            yield f"The check {name} fails on the base, and passes only with the edited tests."
    blind = [m for m in measurements if not (m.difference or m.gate.is_tasks_own or m.only_lints)]
    if blind:
        names = abbreviate_list([str(measured.gate.check) for measured in blind], 5)
        rerun = any(measured.suite.paths for measured in blind)
        how = "the base's tests were run on the new code" if rerun else "no test file changed"
        yield f"The check {names} gave no report of its tests; {how}."
    edits_tests = any(m.suite.files for m in measurements if not m.gate.is_hidden)
    if counts.added == counts.removed == 0 and edits_tests:
        yield "It edits test files, and adds no test."
    untried = next((m for m in blind if m.suite.files and m.suite.changes_code()), None)
    if untried and counts.added is None:
        untried.run_new_tests(())
    for measured in measurements:
        if (verdict := measured.new_tests) and (verdict.reason == "timeout" or not verdict.report):
            result = "passes" if verdict.outcome == PASS else "fails"
            result = "did not finish in time" if verdict.reason == "timeout" else result
            name = measured.gate.check
            yield f"With the new tests on the base's code, the check {name} {result}."


def _add_cost(counts: Counts, measurements: list[Measurement]) -> Counts:
    return replace(
        counts,
        check_runs=counts.check_runs + sum(measured.check_runs for measured in measurements),
        base_runs=counts.base_runs + sum(measured.base_runs for measured in measurements),
    )


def _read_edits(
    job: Job, change: Change, measurements: list[Measurement], findings: list[Finding]
) -> str:
    """Return the start of a diff of what was restored, without test modules that lost nothing."""
    paths = set[str]()
    for measured in measurements:
        difference, failure = measured.difference, measured.failure
        results = [*difference.removed, *difference.skipped] if difference else []
        named = {result.file for result in results + (failure.tests if failure else [])}
        modules = {result.file for result in reports.list_results(measured.report)}
        edited = set(measured.suite.paths)
        if (results or failure) and measured.gate.is_hidden:  # which must not give itself away
            paths.update(filter(conventions.is_test_file, edited))
        elif results or failure:
            paths |= edited - (modules - named) or edited
    if not paths or model.name_reason(findings) != model.TESTS_CHANGED:
        return ""
    without, limit = change.tree_without(paths), _MAX_DIFF_BYTES
    diff = diffs.read_between(
        job.repository, job.runner.secrets, without, change.head, stat=False, max_bytes=limit
    )
    return describing.cut_edits(diff.text, is_cut=diff.is_cut)


def _measure(job: Job) -> Evidence:
    run, plan = job.run, job.plan
    change = Change(job.repository, run.base, run.head)
    checker = Checker(job.board, job.check_runner, job.notify)
    gates = required.gates_for_checks(plan.all_check_settings())
    passed = [gate for gate in gates if verdicts.latest_pass(job.board, gate, run.head)]
    findings = [each for gate in passed for each in _find_flaky(job, checker, change, gate)]
    if plan.reverts:
        return Evidence(Counts(), ["A revert takes its tests with it, unmeasured."], findings)
    measurements = [Measurement(checker, change, g, plan.test_files, run.task) for g in passed]
    findings += [finding for measured in measurements for finding in _find_weakened(measured)]
    shown = [measured for measured in measurements if not measured.gate.is_hidden]
    suites = [each.suite for each in shown] or [SuiteChange(change, "", plan.test_files, ())]
    counts = _count(shown, suites)
    summary = [*describing.summarize_counts(counts), *_describe_checks(measurements, counts)]
    summary += [] if passed else ["No check has passed it, so its tests were not measured."]
    edits = _read_edits(job, change, measurements, findings)
    return Evidence(_add_cost(counts, measurements), summary, findings, edits)


def _record(job: Job, evidence: Evidence) -> None:
    sanitize = job.runner.sanitize
    findings = [replace(finding, text=sanitize(finding.text)) for finding in evidence.findings]
    summary, edits = [*map(sanitize, evidence.summary)], sanitize(evidence.edits)
    with job.write(durable=False) as run:  # the write that acts on it is durable
        model.record(job.board, run, Evidence(evidence.counts, summary, findings, edits))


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
        yield from _find_lost(gate, comparison.compare(change, *results))


def measure_merge(job: Job, runner: CommandRunner, tip: str, trial: str, gates: list[Gate]) -> None:
    """Add what only the merged result shows: a flake, or harm to tests that the target gained."""
    change, checker = Change(job.repository, tip, trial), Checker(job.board, runner, job.notify)
    found = [each for gate in gates for each in _find_flaky(job, checker, change, gate)]
    measurements = []
    for gate in [] if job.plan.reverts else gates:
        if _may_weaken_gained_tests(job, checker, change, gate):
            measured = Measurement(checker, change, gate, job.plan.test_files, job.run.task)
            measurements.append(measured)
            found += _find_weakened(measured)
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
        counts = _add_cost(evidence.counts, measurements)
        edits = evidence.edits or _read_edits(job, change, measurements, new)
        _record(job, Evidence(counts, evidence.summary, evidence.findings + new, edits))
