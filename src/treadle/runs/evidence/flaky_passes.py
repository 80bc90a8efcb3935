"""Decide whether a check that passed only at a later try may have been made flaky by the change."""

from collections.abc import Set

from treadle.runs.evidence import flakes, reports
from treadle.runs.evidence.flakes import WHOLE_CHECK
from treadle.runs.evidence.suite_change import Change
from treadle.runs.execution.command_runner import Measuring
from treadle.runs.gates import checks
from treadle.runs.gates.checks import Checker
from treadle.runs.gates.verdicts import PASS, Gate
from treadle.test_runners.model import Report

BASE_TRIES = 3


def _try_on_base(checker: Checker, gate: Gate, base: str, tree: str, tests: set[str]) -> set[str]:
    """Run flaky tests on the base a few times, and return those that flake there too."""
    board, sanitize = checker.board, checker.runner.sanitize
    base_tree = checker.runner.repository.tree(base)

    def name_passed(report: Report | None, failed: set[str]) -> set[str]:
        results = [r for r in reports.list_results(report) if r.outcome == "passed"]
        return {flakes.name_test(result, sanitize) for result in results} - failed

    measuring, head, known = (
        None,
        reports.load(board, gate, tree),
        reports.load(board, gate, base_tree),
    )
    if head and head.report and head.report.can_select and WHOLE_CHECK not in tests:
        files = {r.file for r in head.report.results if flakes.name_test(r, sanitize) in tests}
        measuring = Measuring(None if "" in files else files)
    passed, failed = set[str](), set[str]()
    if known and known.has_passed:
        passed = name_passed(known.report, set())
    if checks.find_reusable_pass(board, gate, base_tree):
        passed.add(WHOLE_CHECK)
    for number in range(1, BASE_TRIES + 1):
        place = f"on the base for a flake, try {number} of {BASE_TRIES}"
        verdict = checker.at(place).run(base, base, [gate], measuring)[gate]
        names = set[str]()
        if verdict.outcome == PASS:
            passed.add(WHOLE_CHECK)
        elif verdict.has_run:
            names = flakes.name_failed_tests(gate, verdict.report, sanitize)
        passed, failed = passed | name_passed(verdict.report, names), failed | names
        if tests <= passed & failed:
            break
    if flaky := tests & passed & failed:
        flakes.record(board, gate, base_tree, None, flaky)
    return flaky


def find_unexplained(
    checker: Checker, gate: Gate, task: int, change: Change, earlier: Set[str]
) -> set[str]:
    """Return the tests that have flaked with the task's change, and on no tree without it.

    `earlier` are those that flaked with the same change, on other trees.
    """
    board, tree = checker.board, change.head_tree
    tests = flakes.list_on_tree(board, gate, tree) | earlier
    tests = tests and tests - flakes.list_known(board, gate, task, tree)
    return tests and tests - _try_on_base(checker, gate, change.base, tree, tests)
