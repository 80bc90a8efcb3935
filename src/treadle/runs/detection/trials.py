"""Choose a repository's checks by trying each detected test command on the target."""

import re
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal

from treadle.board.model import Board
from treadle.projects.resolve import unused_name
from treadle.runs import detection
from treadle.runs.detection.model import Suite
from treadle.runs.gates import target_checks
from treadle.runs.gates.verdicts import BLOCK, PASS
from treadle.runs.planning.target import Target
from treadle.runs.settings import CheckSettings

_NONE_RAN = (
    r"(?m)^Ran 0 tests|^Ran (\d+) tests? in .*\n\nOK \(skipped=\1\)"  # unittest
    r"|no tests ran in |^=* ?\d+ (skipped|deselected)\b.* in \d"  # pytest
    r"|^running 0 tests|^test result: ok\. 0 passed"  # Cargo
    r"|\[no test files\]|\[no tests to run\]"  # Go
    r"|No tests? (files )?found|[#ℹ] pass 0$|\b0 passing"  # Jest, Vitest, node --test, Mocha
    r"|No projects matched|None of the selected packages"  # pnpm
    r"|^make: (Nothing to be done for|.* is up to date)"
)
_SOME_RAN = (
    r"(?m)^Ran ([1-9]\d*) tests? in .*\n\n(?!OK \(skipped=\1\))"
    r"|\b[1-9]\d* pass(ed|ing)\b|[#ℹ] pass [1-9]|^ok\s+\S+\s+\S+(?!.*no tests to run)(\s|$)"
)


def ran_no_tests(output: str) -> bool:
    """Return whether a runner reports no tests, and none reports any.

    An unknown runner is assumed to have run some.
    """
    return bool(re.search(_NONE_RAN, output)) and not re.search(_SOME_RAN, output)


def has_failing_tests(output: str) -> bool:
    """Return whether tests ran and failed, so that another command would not help."""
    return bool(
        re.search(r"(?m)\b[1-9]\d* fail(ed|ing)\b|^FAILED \(failures=|[#ℹ] fail [1-9]", output)
    )


TrialOutcome = Literal["passed", "failed", "no_tests"]


@dataclass(frozen=True)
class Trial:
    """The result of trying one test command."""

    name: str
    command: str
    outcome: TrialOutcome
    seconds: float
    detail: str | None
    """Why it did not pass."""


def _check_name(suite: Suite, suites: list[Suite], taken: Collection[str]) -> str:
    """Name a suite's check: `test` for the only suite, else with its folder and tool."""
    shares_folder = sum(other.folder == suite.folder for other in suites) > 1
    tool = suite.tool if shares_folder or not suite.folder else ""
    is_alone = "test" not in taken and (
        len(suites) == 1 or (suite.tool, suite.folder) == ("make", "")
    )
    return unused_name("test" if is_alone else f"test {suite.folder} {tool}", list(taken))


def _try_suite(
    board: Board,
    target: Target,
    settings: CheckSettings,
    suite: Suite,
    name: str,
    notify: Callable[[str], None],
) -> list[Trial]:
    """Try a suite's commands in turn, until one passes or shows that no other would."""
    trials = []
    for command in map(suite.from_root, suite.commands):
        notify(f"trying `{command}` on {target.name}")
        began = time.monotonic()
        verdict, log = target_checks.try_check(board, target, settings, name, command)
        outcome: TrialOutcome = "passed" if verdict.outcome == PASS else "failed"
        detail = "\n".join(verdict.findings) or None
        if outcome == "passed" and ran_no_tests(log):
            outcome, detail = "no_tests", "It exits with status 0, but runs no tests."
        trials.append(Trial(name, command, outcome, round(time.monotonic() - began, 1), detail))
        is_stopped = verdict.outcome == BLOCK or verdict.reason in ("timeout", "setup_failed")
        if outcome == "passed" or is_stopped or has_failing_tests(log):
            break
    return trials


def try_suites(
    board: Board, target: Target, settings: CheckSettings, notify: Callable[[str], None]
) -> list[Trial]:
    """Try every suite that neither the existing checks nor an earlier trial already runs."""
    suites = detection.find_suites(target.repository, target.commit)
    names, scripts = list(settings.checks), list(settings.checks.values())
    trials: list[Trial] = []
    for suite in suites:
        is_covered = any(map(suite.is_run_by, scripts))
        if not is_covered:
            trials += _try_suite(
                board, target, settings, suite, _check_name(suite, suites, names), notify
            )
            if is_covered := trials[-1].outcome == "passed":
                names.append(trials[-1].name)
        if is_covered:
            scripts.append(suite.from_root(suite.script))
    return trials
