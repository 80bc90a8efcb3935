"""Checks on the untouched target: before `work` pays any agent, and for `run init`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec

from treadle.board.model import Board
from treadle.errors import Refused
from treadle.processes import supervision
from treadle.runs import checks, obligations, verdicts
from treadle.runs.bench import Workbench, free_port
from treadle.runs.secrets import Secrets
from treadle.runs.settings import HOW_TO_ADD_CHECKS, Bench
from treadle.runs.target import Target
from treadle.runs.verdicts import Gate, Verdict
from treadle.runs.workspace import Workspace


def require_checks(target: Target) -> None:
    if not target.settings.checks:
        message = f"{target.name} has no checks, so nothing could prove unattended work done."
        raise Refused("no_checks", message, HOW_TO_ADD_CHECKS)


@contextmanager
def _workbench(
    board: Board, target: Target, settings: Bench, should_stop: Callable[[], bool]
) -> Iterator[Workbench]:
    """The project's one workbench for the target, with an empty log."""
    space = Workspace(board, "base")
    target.home.create(space.folder)
    with space.locked(patience=settings.deadline / 1000):
        supervision.end_leftovers(space.record)
        open(space.log, "w").close()
        variables = dict.fromkeys(("PORT", "TREADLE_PORT"), str(free_port(()) or ""))
        secrets = Secrets(target.repository.root, settings)
        yield Workbench(target.repository, space, settings, variables, secrets, should_stop)


def check_base(
    board: Board, target: Target, should_stop: Callable[[], bool], tell: Callable[[str], None]
) -> Verdict:
    """Run the target's checks on its tip, and record their verdicts."""
    settings = target.settings.bench()

    def record(gate: Gate, verdict: Verdict, facts: dict[str, object]) -> None:
        if "tree" in facts:
            with board.db.write(board.project):
                verdicts.record(board, None, gate, verdict, target.commit, **facts)

    def say(text: str) -> None:
        tell(f"{text} on the untouched {target.name}")

    with _workbench(board, target, settings, should_stop) as bench:
        return checks.run(board, bench, target.commit, obligations.of_checks(settings), record, say)


def try_check(
    board: Board, target: Target, settings: Bench, name: str, command: str
) -> tuple[Verdict, str]:
    """Run one command as a check on the target's tip, unrecorded. Returns its log too."""
    settings = msgspec.structs.replace(settings, checks={name: command})
    gates = obligations.of_checks(settings)
    with _workbench(board, target, settings, lambda: False) as bench:
        verdict = checks.run(board, bench, target.commit, gates, lambda *_: None, lambda _: None)
        with open(bench.space.log, encoding="utf-8", errors="replace") as log:
            return verdict, log.read()
