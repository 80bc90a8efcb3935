"""Choosing a repository's checks: trying on the target each way to run the tests that it has."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal

from treadle.board.model import Board
from treadle.projects.resolve import unused_name
from treadle.runs import detection, preflight
from treadle.runs.detection import Suite, output
from treadle.runs.settings import Bench
from treadle.runs.target import Target
from treadle.runs.verdicts import BLOCK, PASS

Outcome = Literal["passed", "failed", "no_tests"]


@dataclass(frozen=True)
class Trial:
    name: str
    command: str
    outcome: Outcome
    seconds: float
    detail: str | None
    """Why it did not pass."""


def _name(suite: Suite, suites: list[Suite], taken: Collection[str]) -> str:
    """`test` if it is the only suite, or else with what tells it from the others."""
    shares_folder = sum(other.folder == suite.folder for other in suites) > 1
    tool = suite.tool if shares_folder or not suite.folder else ""
    is_alone = "test" not in taken and (
        len(suites) == 1 or (suite.tool, suite.folder) == ("make", "")
    )
    return unused_name("test" if is_alone else f"test {suite.folder} {tool}", list(taken))


def _try_suite(
    board: Board, target: Target, bench: Bench, suite: Suite, name: str, tell: Callable[[str], None]
) -> list[Trial]:
    """Try its commands in turn, until one passes or shows that no other would."""
    trials = []
    for command in map(suite.from_top, suite.commands):
        tell(f"trying `{command}` on {target.name}")
        began = time.monotonic()
        verdict, log = preflight.try_check(board, target, bench, name, command)
        outcome: Outcome = "passed" if verdict.outcome == PASS else "failed"
        detail = "\n".join(verdict.findings) or None
        if outcome == "passed" and output.ran_no_tests(log):
            outcome, detail = "no_tests", "It exits with status 0, but runs no tests."
        trials.append(Trial(name, command, outcome, round(time.monotonic() - began, 1), detail))
        is_stopped = verdict.outcome == BLOCK or verdict.reason in ("timeout", "setup_failed")
        if outcome == "passed" or is_stopped or output.has_failing_tests(log):
            break
    return trials


def run(board: Board, target: Target, bench: Bench, tell: Callable[[str], None]) -> list[Trial]:
    """Try every suite that neither the bench's checks nor an earlier trial already runs."""
    suites = detection.find(target.repository, target.commit)
    names, scripts = list(bench.checks), list(bench.checks.values())
    trials: list[Trial] = []
    for suite in suites:
        is_run = any(map(suite.is_run_by, scripts))
        if not is_run:
            trials += _try_suite(board, target, bench, suite, _name(suite, suites, names), tell)
            if is_run := trials[-1].outcome == "passed":
                names.append(trials[-1].name)
        if is_run:
            scripts.append(suite.from_top(suite.script))
    return trials
