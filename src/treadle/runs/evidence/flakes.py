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


def list_with_change(board: Board, gate: Gate, task: int, tree: str) -> set[str]:
    """Return the tests of a check that have flaked in `tree`, or in any other of this task's.

    One pass of a later round does not show that a race is gone.
    """
    return {
        each.test
        for each in list_recent(board)
        if each.gate_digest == gate.digest and (each.tree == tree or each.task == task)
    }


def list_known(board: Board, gate: Gate, task: int, tree: str) -> set[str]:
    """Return the tests that have flaked without this task's change, which is in `tree`.

    Another task's flake counts only once that has merged, since it may bring the same race.
    """
    recent = [each for each in list_recent(board) if each.task != task and each.tree != tree]
    tasks = {each.task for each in recent if each.task}
    merged = {each for each in tasks if model.select(board, "task = ? AND state = ?", each, MERGED)}
    return {
        each.test
        for each in recent
        if each.task is None or each.task in merged
        if each.test != WHOLE_CHECK or each.gate_digest == gate.digest
    }
