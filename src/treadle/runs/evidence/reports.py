"""The latest result of each check on each tree, with its tests, cached in files on this machine."""

import os
from contextlib import suppress

import msgspec
from msgspec import Struct

from treadle.board.model import Board
from treadle.git.repository import Repository
from treadle.platform import system
from treadle.runs.execution import workspaces
from treadle.runs.gates.verdicts import Gate, Verdict
from treadle.test_runners.model import Report, Result
from treadle.util import files
from treadle.util.text import HOUR

_MAX_FILES, _MAX_ANCESTORS = 300, 200


class CheckResult(Struct, frozen=True):
    """Whether a whole check passed, and its runners' report if they gave one."""

    has_passed: bool
    report: Report | None
    at: int
    seconds: float = 0
    """How long a pass took."""
    output: str = ""
    """The end of a failure's output."""

    @classmethod
    def of(cls, verdict: Verdict, *, has_passed: bool) -> "CheckResult":
        output = "\n".join(verdict.findings)
        return cls(has_passed, verdict.report, system.now(), verdict.seconds, output)

    def is_recent(self) -> bool:
        """Return whether a finding may rest on it. What is installed or running may change."""
        return system.now() - self.at < HOUR


def list_results(report: Report | None) -> list[Result]:
    return list(report.results) if report else []


def list_failed(report: Report | None) -> list[Result]:
    return [result for result in list_results(report) if result.outcome == "failed"]


def _path(board: Board, gate: Gate, tree: str) -> str:
    return os.path.join(workspaces.project_folder(board), "reports", f"{gate.digest}-{tree}")


def save(board: Board, gate: Gate, tree: str, result: CheckResult) -> None:
    """Cache a result, and remove the oldest if there are too many."""
    folder = os.path.dirname(path := _path(board, gate, tree))
    with suppress(OSError):  # then it is measured again
        board.home.create(folder)
        files.write_atomically(path, msgspec.json.encode(result), 0o600)
        if len(entries := list(os.scandir(folder))) > _MAX_FILES:
            for entry in sorted(entries, key=lambda e: e.stat().st_mtime)[: _MAX_FILES // 3]:
                os.remove(entry.path)


def load(board: Board, gate: Gate, tree: str) -> CheckResult | None:
    with suppress(OSError, msgspec.DecodeError), open(_path(board, gate, tree), "rb") as file:
        return msgspec.json.decode(file.read(), type=CheckResult)
    return None


def find_nearest_pass(
    board: Board, repository: Repository, gate: Gate, commit: str
) -> CheckResult | None:
    """Return the cached pass of a commit, or else of its nearest ancestor that has one."""
    options = ("--no-show-signature", "--first-parent", "--format=%T", f"-{_MAX_ANCESTORS}")
    results = (
        load(board, gate, tree)
        for tree in repository.run_text("log", *options, commit, "--").split()
    )
    return next((result for result in results if result and result.has_passed), None)
