"""Count what a change does to its checks' tests, and say what the measurements could show."""

from collections.abc import Iterator
from dataclasses import replace

from treadle.runs.evidence import (
    describing,
    reports,
)
from treadle.runs.evidence.measuring import Measurement
from treadle.runs.evidence.model import Counts
from treadle.runs.evidence.suite_change import SuiteChange
from treadle.runs.gates.verdicts import PASS
from treadle.util.text import abbreviate_list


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


def count_tests(shown: list[Measurement], suites: list[SuiteChange]) -> Counts:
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


def describe_checks(measurements: list[Measurement], counts: Counts) -> Iterator[str]:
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


def add_cost(counts: Counts, measurements: list[Measurement]) -> Counts:
    """Add the runs of checks that the measurements took."""
    return replace(
        counts,
        check_runs=counts.check_runs + sum(measured.check_runs for measured in measurements),
        base_runs=counts.base_runs + sum(measured.base_runs for measured in measurements),
    )
