"""Checks on the untouched target: before `work` pays any agent, and for `run init`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec

from treadle.board.model import Board
from treadle.errors import Refused
from treadle.processes import supervision
from treadle.runs import checks, obligations, verdicts
from treadle.runs.bench import CommandRunner, find_free_port
from treadle.runs.secrets import RunSecrets
from treadle.runs.settings import HOW_TO_ADD_CHECKS, CheckSettings
from treadle.runs.target import Target
from treadle.runs.verdicts import Gate, Verdict
from treadle.runs.workspace import Workspace


def require_configured(target: Target) -> None:
    """Refuse a target that has no checks."""
    if not target.settings.checks:
        message = f"{target.name} has no checks, so nothing could prove unattended work done."
        raise Refused("no_checks", message, HOW_TO_ADD_CHECKS)


@contextmanager
def _target_runner(
    board: Board, target: Target, settings: CheckSettings, should_stop: Callable[[], bool]
) -> Iterator[CommandRunner]:
    """Lock the project's one workspace for the target, and yield a runner with a new log."""
    workspace = Workspace(board, "base")
    target.home.create(workspace.folder)
    with workspace.locked(timeout=settings.deadline / 1000):
        supervision.terminate_leftovers(workspace.process_record)
        open(workspace.log, "w").close()
        variables = dict.fromkeys(("PORT", "TREADLE_PORT"), str(find_free_port(()) or ""))
        secrets = RunSecrets(target.repository.root, settings)
        yield CommandRunner(target.repository, workspace, settings, variables, secrets, should_stop)


def check_target(
    board: Board, target: Target, should_stop: Callable[[], bool], notify: Callable[[str], None]
) -> Verdict:
    """Run the target's checks on its tip, and record their verdicts."""
    settings = target.settings.check_settings()

    def record(gate: Gate, verdict: Verdict, facts: dict[str, object]) -> None:
        if "tree" in facts:
            with board.db.write(board.project):
                verdicts.record(board, None, gate, verdict, target.commit, **facts)

    def notify_on_target(text: str) -> None:
        notify(f"{text} on the untouched {target.name}")

    with _target_runner(board, target, settings, should_stop) as runner:
        return checks.run_checks(
            board,
            runner,
            target.commit,
            obligations.check_gates(settings),
            record,
            notify_on_target,
        )


def try_check(
    board: Board, target: Target, settings: CheckSettings, name: str, command: str
) -> tuple[Verdict, str]:
    """Run one command as a check on the target's tip, unrecorded. Returns its log too."""
    settings = msgspec.structs.replace(settings, checks={name: command})
    gates = obligations.check_gates(settings)
    with _target_runner(board, target, settings, lambda: False) as runner:
        verdict = checks.run_checks(
            board, runner, target.commit, gates, lambda *_: None, lambda _: None
        )
        with open(runner.workspace.log, encoding="utf-8", errors="replace") as log:
            return verdict, log.read()
