"""Measure one check on a change: the tests that ran, and the base's tests on the new code."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from treadle.runs.evidence import comparison, conventions, reports, selection
from treadle.runs.evidence.comparison import Difference
from treadle.runs.evidence.reports import CheckResult, list_failed, list_results
from treadle.runs.evidence.suite_change import Change, SuiteChange
from treadle.runs.execution.command_runner import Measuring
from treadle.runs.gates.checks import Checker, Subject
from treadle.runs.gates.verdicts import PASS, Gate, Verdict
from treadle.test_runners import collection
from treadle.test_runners.model import Result

_COVERAGE_TOO_LOW = (
    r"(?i)coverage.*(fail[-_]under|not reached|threshold)|threshold.*coverage|coverage failure"
)
_TEST_DEFINITION = r"""(?m)^\s*((async )?def test|func Test(?!Main\()|(it|test)(\.\w+)*[(`])"""
_MAX_FILES_COUNTED = 50
_MIN_TIMEOUT_SECONDS, _TIMEOUT_FACTOR = 10, 3


@dataclass(frozen=True)
class Failure:
    """How the base's tests fail on the new code. With no tests, the check failed as a whole."""

    tests: list[Result]
    verdict: Verdict


class Measurement:
    """The measurements of one check that a change has passed. Each runs the check only if it must.

    `configured` are the globs of `test_files`.
    """

    def __init__(
        self, checker: Checker, change: Change, gate: Gate, configured: Sequence[str]
    ) -> None:
        self._checker, self.change, self.gate = checker, change, gate
        self.check_runs = self.base_runs = 0
        self.has_timed_out_on_base = False
        self._head = self._load(change.head_tree) or self._judge_head_again()
        self.report = self._head.report
        assert gate.check is not None
        command = checker.runner.settings.checks[gate.check]
        self.only_lints = self.report is None and conventions.only_lints(command)
        reported = {result.file for result in list_results(self.report)}
        self.suite = SuiteChange(change, command, configured, reported)

    def _load(self, tree: str) -> CheckResult | None:
        return reports.load(self._checker.board, self.gate, tree)

    def _run(self, tree: str, place: str, measuring: Measuring) -> Verdict:
        self.check_runs += 1
        if measuring.only_files is not None:
            place += f", only in {len(measuring.only_files)} of the test files"
        commit, checker = self.change.commit(tree), self._checker.at(place)
        return checker.run(commit, self.change.base, [self.gate], measuring)[self.gate]

    def _judge_head_again(self) -> CheckResult:
        """Get the report of a pass that was another machine's, or an earlier release's."""
        verdict = self._run(self.change.head_tree, "again, for its report", Measuring())
        result = CheckResult.of(verdict, has_passed=True)
        reports.save(self._checker.board, self.gate, self.change.head_tree, result)
        return result

    @cached_property
    def _concerned(self) -> set[str] | None:
        return selection.find_concerned(self.suite, self.report)

    @cached_property
    def _old_tests(self) -> Verdict | None:
        """The result of the base's tests on the new code, unless the head's own run shows it."""
        if self.only_lints or not self.suite.paths or self._concerned == set():
            return None
        tree = self.suite.old_tests_tree()
        if tree == self.change.base_tree:  # no code has changed
            base = self._base_if_known or self._measure_base()
            return Verdict(PASS, report=base.report)
        return self._run(tree, "with the base's tests", Measuring(self._concerned))

    @cached_property
    def _old_results(self) -> list[Result]:
        """The results of all the base's tests on the new code."""
        rerun = list_results(self._old_tests.report if self._old_tests else None)
        if self._old_tests and self._concerned is None:
            return rerun
        replaced = {*self.suite.paths, *(result.file for result in rerun)}
        return rerun + [r for r in list_results(self.report) if r.file not in replaced]

    @cached_property
    def _base_if_known(self) -> CheckResult | None:
        result = self._load(self.change.base_tree)
        return result if result and result.is_recent() else None

    def _measure_base(self) -> CheckResult:
        self.base_runs += 1
        checker, subject = self._checker.at("on the base"), Subject(self.change.base)
        verdict = checker.judge(subject, [self.gate], may_reuse=False)[self.gate]
        # A base that could not be checked excuses nothing.
        has_failed = verdict.has_run and verdict.reason == "checks_failed"
        self._base_if_known = result = CheckResult.of(verdict, has_passed=not has_failed)
        return result

    def _accounts_for_sources(self, results: list[Result]) -> bool:
        """Return whether the base's test modules define exactly these tests, and all passed."""
        if not results:
            without_folders = re.sub(r"[^\s/]*/", "", self.suite.commands)
            return not (self.report or collection.names_runner(without_folders))
        passed = Counter(result.file for result in results if result.outcome == "passed")
        suffixes = {posixpath.splitext(path)[1] for path in passed}
        modules = {
            path
            for path in self.change.base_files
            if conventions.is_test_module(path) and posixpath.splitext(path)[1] in suffixes
        }
        if len(modules) > _MAX_FILES_COUNTED or passed.total() < len(results) or "" in passed:
            return False
        sources = {path: self.change.read(self.change.base, path) for path in {*modules, *passed}}
        return all(len(re.findall(_TEST_DEFINITION, s)) == passed[p] for p, s in sources.items())

    def _needs_base(self) -> bool:
        """Return whether the base's tests on the new code may differ from the base's own run."""
        if self.gate.is_tasks_own or self._find_failure(None):
            return True
        checker, change = self._checker, self.change
        earlier = reports.find_nearest_pass(
            checker.board, change.repository, self.gate, change.base
        )
        if earlier is None:
            return not self._accounts_for_sources(self._old_results)
        lost = comparison.compare(change, list_results(earlier.report), self._old_results)
        return bool(lost.removed or lost.skipped)

    @cached_property
    def base(self) -> CheckResult | None:
        """The base's own result. None if the base's tests on the new code can stand for it."""
        is_needed = not self._base_if_known and self._needs_base()
        return self._base_if_known or (self._measure_base() if is_needed else None)

    @cached_property
    def difference(self) -> Difference | None:
        """How the tests that ran differ from the base's, or None if reports cannot tell."""
        before = list_results(self.base.report) if self.base else self._old_results
        if not (before or self.report):
            return None
        return comparison.compare(self.change, before, list_results(self.report))

    def is_expected_to_pass(self, result: Result) -> bool:
        """Return whether a test of the base's counts. A task's own check is to make it pass."""
        return result.outcome == "passed" or (self.gate.is_tasks_own and result.outcome == "failed")

    def _fails_as_whole(self, verdict: Verdict, base: CheckResult | None) -> bool:
        """Return whether a failed run with no failed test says something about the new code."""
        if verdict.report and self._concerned is not None:
            return False  # what follows the tests may need all of them
        has_new_tests = any(map(conventions.is_test_module, self.suite.files))
        if has_new_tests and re.search(_COVERAGE_TOO_LOW, "\n".join(verdict.findings)):
            return False  # the new code needs the new tests
        if base is None or base.has_passed:
            return True
        is_rewritten = self.suite.scripts.keys() & self.suite.files
        return self.gate.is_tasks_own and bool(is_rewritten)

    def _find_failure(self, base: CheckResult | None) -> Failure | None:
        if (verdict := self._old_tests) is None:
            return None
        broken = verdict.report.broken_files if verdict.report else ()
        failed = list_failed(verdict.report)
        if base and base.report:
            expected = [*filter(self.is_expected_to_pass, base.report.results)]
            excused = {result.id for result in base.report.results} - {r.id for r in expected}
            tests = [result for result in failed if result.id not in excused]
            if verdict.report or verdict.outcome == PASS:  # which the code may end early, or skip
                gone = comparison.compare(self.change, expected, self._old_results)
                at_head = {r.id for r in list_results(self.report) if r.outcome == "passed"}
                tests += [
                    r for r in gone.removed + gone.skipped if r.id in at_head or r.file in broken
                ]
            if tests:
                return Failure(tests, verdict)
        elif failed or broken:
            return Failure(failed, verdict) if base is None or base.has_passed else None
        is_whole = verdict.outcome != PASS and not (failed or broken)
        return Failure([], verdict) if is_whole and self._fails_as_whole(verdict, base) else None

    @cached_property
    def failure(self) -> Failure | None:
        """How the base's tests fail on the new code, apart from what fails on the base too."""
        return self._find_failure(self.base)

    def run_new_tests(self, added: Collection[Result]) -> Verdict | None:
        """Run the new tests on the base's code. Returns None if the change has no other code."""
        tree = self.suite.new_tests_tree()
        if tree == self.change.head_tree:
            return None
        files = {result.file for result in added}
        can_select = self.report and self.report.can_select and "" not in files
        # The test of a fix for an endless loop never ends here.
        timeout = _MIN_TIMEOUT_SECONDS + _TIMEOUT_FACTOR * self._head.seconds
        measuring = Measuring(files if can_select else None, timeout)
        verdict = self._run(tree, "with the new tests on the base", measuring)
        self.has_timed_out_on_base = verdict.reason == "timeout"
        return verdict
