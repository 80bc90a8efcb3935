"""Measure one check on a change: the tests that ran, and the base's tests on the new code."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from treadle.runs.evidence import comparison, conventions, flakes, reports, selection
from treadle.runs.evidence.comparison import Difference
from treadle.runs.evidence.reports import CheckResult, list_results
from treadle.runs.evidence.suite_change import Change, SuiteChange
from treadle.runs.execution.command_runner import Measuring
from treadle.runs.gates.checks import Checker, Subject
from treadle.runs.gates.verdicts import PASS, REVISE, Gate, Verdict
from treadle.test_runners import collection
from treadle.test_runners.model import Result

_COVERAGE_TOO_LOW = (
    r"Coverage failure: total|coverage of \S+ not reached|threshold for \w+ \S+ not met"
    r"|(?i:coverage).* does not meet .*threshold"
)
_TEST_DEFINITION = r"""(?m)^\s*((async )?def test|func Test(?!Main\()|(it|test)(\.\w+)*[(`])"""
_MAX_FILES_COUNTED = 50
_MIN_TIMEOUT_SECONDS, _TIMEOUT_FACTOR = 10, 3


@dataclass(frozen=True)
class Failure:
    """How the base's tests fail on the new code. With no tests, the check failed as a whole."""

    tests: list[Result]
    verdict: Verdict


def list_expected(gate: Gate, results: Iterable[Result]) -> list[Result]:
    """Return those of the base's tests that must pass. For a task's own check, failed ones too."""
    outcomes = ("passed", "failed") if gate.is_tasks_own else ("passed",)
    return [result for result in results if result.outcome in outcomes]


def _list_words(output: str) -> set[str]:
    """Return the words of a check's output, without numbers and folders, which vary."""
    return set(re.findall(r"\b[^\W\d]\w*", re.sub(r"(?<!\S)\S*[/\\]", "", output)))


class Measurement:
    """The measurements of one check that a change has passed. Each runs the check only if it must.

    `configured` are the globs of `test_files`, and `task` is the change's.
    """

    def __init__(
        self, checker: Checker, change: Change, gate: Gate, configured: Sequence[str], task: int
    ) -> None:
        self._checker, self.change, self.gate, self._task = checker, change, gate, task
        self.check_runs = self.base_runs = 0
        self.fails_as_on_base = False
        self.new_tests: Verdict | None = None
        """The result of the new tests on the base's code, once they have run."""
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
            return Verdict(PASS if base.has_passed else REVISE, [base.output], report=base.report)
        if tree == self.change.head_tree:  # they have only moved
            return Verdict(PASS, report=self.report)
        verdict = self._run(tree, "with the base's tests", Measuring(self._concerned))
        if verdict.outcome == REVISE and self._is_known_flake(verdict):
            return self._run(tree, "with the base's tests once more", Measuring(self._concerned))
        return verdict

    def _is_known_flake(self, verdict: Verdict) -> bool:
        board, sanitize = self._checker.board, self._checker.runner.sanitize
        known = flakes.list_known(board, self.gate, self._task, self.change.head_tree)
        return flakes.name_failed_tests(self.gate, verdict.report, sanitize) <= known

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
        results = list_results(earlier.report)
        lost = comparison.compare(change, results, self._old_results)
        skipped = {result for result in self._old_results if result.outcome == "skipped"}
        return bool(lost.removed or skipped.difference(results))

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

    def _is_due_to_selection(self, verdict: Verdict) -> bool:
        """Return whether a run may have failed only because what follows the tests needs them all.

        A deleted module that it did not report belongs to another runner, which may have failed.
        """
        if verdict.report is None or self._concerned is None:
            return False
        reported = {result.file for result in verdict.report.results}
        return all(path in reported for path in self.suite.files if self.change.is_deleted(path))

    def _misses_edited(self, verdict: Verdict) -> bool:
        """Return whether a failed run may have stopped before a test module that was edited."""
        reached = {result.file for result in list_results(verdict.report)}
        reached.update(verdict.report.broken_files if verdict.report else ())
        output = "" if verdict.report else "\n".join(verdict.findings)
        return any(
            path not in reached and posixpath.basename(path).partition(".")[0] not in output
            for path in self.suite.files
            if conventions.is_test_module(path) and not self.change.is_new(path)
        )

    def _fails_as_whole(self, verdict: Verdict, base: CheckResult | None) -> bool:
        """Return whether a failed run with no failed test says something about the new code."""
        output, files = "\n".join(verdict.findings), self.suite.files
        if self._is_due_to_selection(verdict):
            return False
        has_new_tests = verdict.report and any(map(conventions.is_test_module, files))
        if has_new_tests and re.search(_COVERAGE_TOO_LOW, output):
            return False  # the new code needs the new tests
        if base is None or base.has_passed:
            return True
        if self.gate.is_tasks_own:  # which may name a test that is yet to be written
            edited = self.suite.scripts.keys() & files if verdict.report else files
            return not all(map(self.change.is_new, edited))
        self.fails_as_on_base = _list_words(output) <= _list_words(base.output)
        return not self.fails_as_on_base

    def _find_failure(self, base: CheckResult | None) -> Failure | None:
        verdict = self._old_tests or Verdict(PASS, report=self.report)
        broken = verdict.report.broken_files if verdict.report else ()
        failed = [result for result in self._old_results if result.outcome == "failed"]
        if verdict.outcome == PASS:  # the check has tried them again, or has lost its exit status
            passed = {result.id for result in self._old_results if result.outcome == "passed"}
            failed = [result for result in failed if result.id not in passed]
        if base and base.report:
            expected = list_expected(self.gate, base.report.results)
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
        elif (failed or broken) and (base is None or base.has_passed):
            return Failure(failed, verdict)
        if verdict.outcome == PASS:
            return None
        if self.gate.is_tasks_own:
            is_unexcused = bool(broken)  # a test of code that is still to be written
        else:
            is_unexcused = bool(base and not base.has_passed) and self._misses_edited(verdict)
        is_whole = is_unexcused or (not (failed or broken) and self._fails_as_whole(verdict, base))
        return Failure([], verdict) if is_whole else None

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
        self.new_tests = self._run(tree, "with the new tests on the base", measuring)
        return self.new_tests
