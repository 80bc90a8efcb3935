"""Turn measurements into findings, and read the edits that those concern."""

from collections.abc import Iterable, Iterator, Set

from treadle.runs.evidence import (
    conventions,
    describing,
    flakes,
    flaky_passes,
    model,
    reports,
)
from treadle.runs.evidence.comparison import Difference
from treadle.runs.evidence.measuring import Measurement, list_expected
from treadle.runs.evidence.model import Finding
from treadle.runs.evidence.suite_change import Change
from treadle.runs.execution import diffs
from treadle.runs.gates.checks import Checker
from treadle.runs.gates.verdicts import Gate
from treadle.runs.worker.job import Job
from treadle.test_runners.model import Result
from treadle.util.text import escape_surrogates

_MAX_DIFF_BYTES = 500_000


def _about_tests(kind: str, gate: Gate, results: Iterable[Result]) -> Iterator[Finding]:
    if tests := sorted({result.id for result in results}):
        yield describing.about_tests(kind, gate, tests)


def find_lost(gate: Gate, difference: Difference) -> Iterator[Finding]:
    """Yield the findings on tests that no longer run. What failed on the base gives none."""
    for kind, results in ((model.REMOVED, difference.removed), (model.SKIPPED, difference.skipped)):
        yield from _about_tests(kind, gate, list_expected(gate, results))


def find_flaky(
    checker: Checker, gate: Gate, task: int, change: Change, earlier: Set[str] = frozenset()
) -> Iterator[Finding]:
    """Yield the finding on flakes that the change may have brought."""
    tests = flaky_passes.find_unexplained(checker, gate, task, change, earlier)
    if flakes.WHOLE_CHECK in tests:
        yield describing.about_flaky_check(gate)
    elif tests:
        yield describing.about_tests(model.FLAKY, gate, sorted(tests))


def find_weakened(measured: Measurement) -> Iterator[Finding]:
    """Yield the findings of both measurements."""
    gate, failure = measured.gate, measured.failure
    if measured.difference:
        yield from find_lost(gate, measured.difference)
    if failure and failure.tests:
        yield from _about_tests(model.FAILS, gate, failure.tests)
    elif failure:
        paths = [*map(escape_surrogates, measured.suite.paths)]
        yield describing.about_failed_check(gate, paths, "\n".join(failure.verdict.findings))


def read_edits(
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
