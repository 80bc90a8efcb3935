"""The record of flakes: tests, or whole checks, that both failed and passed on one tree."""

from collections.abc import Callable, Collection, Iterable
from itertools import takewhile
from typing import NamedTuple

import msgspec

from treadle.board.model import Board
from treadle.platform import system
from treadle.runs import model
from treadle.runs.evidence.reports import list_failed
from treadle.runs.gates import verdicts
from treadle.runs.gates.verdicts import PASS, Gate
from treadle.runs.model import MERGED
from treadle.store import journal
from treadle.store.journal import Event
from treadle.test_runners.model import Report, Result
from treadle.util.text import DAY, shorten

FLAKE_KIND = "check.flake"
WHOLE_CHECK = ""
"""Stands for the test where no report says which ones failed."""
HAS_RUN = "has_run"
"""A key in each failed verdict that is the check's own, and not its setup's."""
_FAILED_TESTS = "tests"
_MAX_TESTS, _MAX_NAME_CHARS = 50, 300
_SUBJECT = "flake"
_KNOWN_FOR = 30 * DAY


class Flake(NamedTuple):
    """One test's flake on one tree. `task` is None on a tree of the target's own."""

    check: str
    test: str
    gate_digest: str
    tree: str
    task: int | None
    at: int


def name_test(result: Result, sanitize: Callable[[str], str]) -> str:
    """Return the name under which a test's flakes are counted, which all its cases share."""
    return shorten(sanitize(msgspec.structs.replace(result, case="").id), _MAX_NAME_CHARS)


def name_failed_tests(
    gate: Gate, report: Report | None, sanitize: Callable[[str], str]
) -> set[str]:
    """Name what failed in a failed check. Too many tests at once count as the whole check."""
    failed = [] if gate.is_hidden else list_failed(report)
    names = {name_test(result, sanitize) for result in failed}
    return names if 0 < len(names) <= _MAX_TESTS else {WHOLE_CHECK}


def to_texts(tests: Collection[str]) -> dict[str, str]:
    """Return the text of an event that lists failed tests."""
    return {_FAILED_TESTS: "\n".join(sorted(tests))} if any(tests) else {}


def _failed_tests(event: Event) -> list[str]:
    return event.texts.get(_FAILED_TESTS, WHOLE_CHECK).split("\n")


def list_last_failures(board: Board, gate: Gate, tree: str) -> list[Event]:
    """Return the check's failures on a tree since it last passed there."""
    events = verdicts.list_for_subject(board, tree, gate)[::-1]
    failures = takewhile(lambda event: event.data["outcome"] != PASS, events)
    return [event for event in failures if event.data.get(HAS_RUN)]


def list_failed_tests(failures: Iterable[Event]) -> list[str]:
    return sorted({test for event in failures for test in _failed_tests(event)})


def record(board: Board, gate: Gate, tree: str, task: int | None, tests: Collection[str]) -> None:
    """Record that these tests of a check have both failed and passed on a tree."""
    data = {"check": gate.check, "gate": gate.digest, "tree": tree, "of_task": task}
    with board.db.write(board.project):
        seq = journal.append(
            board.db, board.project, board.author, FLAKE_KIND, data, to_texts(tests)
        )
        verdicts.index(board, gate, _SUBJECT, seq)


def list_recent(board: Board) -> list[Flake]:
    """Return the flakes that still count, oldest first."""
    return [
        Flake(e.data["check"], test, e.data["gate"], e.data["tree"], e.data["of_task"], e.at)
        for e in verdicts.list_for_subject(board, _SUBJECT)
        if e.at > system.now() - _KNOWN_FOR
        for test in _failed_tests(e)
    ]


def _find_last_merge(board: Board, task: int) -> int:
    """Return when the task's work was last merged, or 0."""
    merged = model.select(board, "task = ? AND state = ?", task, MERGED)
    return max((run.ended_at or 0 for run in merged), default=0)


def list_on_tree(board: Board, gate: Gate, tree: str) -> set[str]:
    """Return the tests of a check that have flaked on this tree."""
    return {f.test for f in list_recent(board) if (f.gate_digest, f.tree) == (gate.digest, tree)}


def list_unmerged(board: Board, gate: Gate, task: int) -> set[str]:
    """Return the tests of a check that have flaked with work of this task's that has not merged."""
    recent = [f for f in list_recent(board) if (f.gate_digest, f.task) == (gate.digest, task)]
    since = _find_last_merge(board, task) if recent else 0
    return {each.test for each in recent if each.at > since}


def list_known(board: Board, gate: Gate, task: int, tree: str) -> set[str]:
    """Return the tests that have flaked without this task's change, which is in `tree`.

    Another task's flake counts only once that has merged, since it may bring the same race.
    """
    recent = [each for each in list_recent(board) if each.task != task and each.tree != tree]
    merges = {other: _find_last_merge(board, other) for other in {f.task for f in recent} if other}
    return {
        each.test
        for each in recent
        if each.task is None or each.at <= merges[each.task]
        if each.test != WHOLE_CHECK or each.gate_digest == gate.digest
    }
