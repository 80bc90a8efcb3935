"""Run checks on the unchanged target: before `treadle work` pays any agent, and for `run init`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec

from treadle.board.model import Board
from treadle.errors import Refused
from treadle.processes import supervision
from treadle.runs.execution.command_runner import CommandRunner, find_free_port
from treadle.runs.execution.secrets import RunSecrets
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.gates import checks
from treadle.runs.gates.checks import Checker
from treadle.runs.gates.required import gates_for_checks
from treadle.runs.gates.verdicts import Verdict
from treadle.runs.planning.target import Target
from treadle.runs.settings import HOW_TO_ADD_CHECKS, CheckSettings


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
    with _target_runner(board, target, settings, should_stop) as runner:
        checker = Checker(board, runner, notify, f" on the untouched {target.name}")
        by_gate = checker.judge(checks.Subject(target.commit), gates_for_checks(settings))
        return checker.conclude_on_target(target.commit, by_gate)


def try_check(
    board: Board, target: Target, settings: CheckSettings, name: str, command: str
) -> tuple[Verdict, str]:
    """Run one command as a check on the target's tip, unrecorded. Returns its log too."""
    settings = msgspec.structs.replace(settings, checks={name: command})
    with _target_runner(board, target, settings, lambda: False) as runner:
        checker = Checker(board, runner, lambda _: None)
        by_gate = checker.run(target.commit, target.commit, gates_for_checks(settings))
        verdict = checker.conclude_on_target(target.commit, by_gate)
        with open(runner.workspace.log, encoding="utf-8", errors="replace") as log:
            return verdict, log.read()
