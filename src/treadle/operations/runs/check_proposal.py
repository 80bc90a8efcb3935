"""The operation `run_init`: find and try a repository's checks, and write them as settings."""

import os
import shutil
from dataclasses import asdict
from typing import Annotated, TypedDict, cast

from treadle.git import prerequisites
from treadle.git.layout import config_path
from treadle.hosts.headless import LANES
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.runs import settings_file
from treadle.runs.detection import trials
from treadle.runs.planning.target import Target, checkout_settings
from treadle.runs.settings import CONFIG_PATH
from treadle.util import files


class TrialResponse(TypedDict):
    """A test command that was tried.

    `outcome` is `passed`, `failed` or `no_tests`, and `detail` says why it did not pass.
    """

    name: str
    command: str
    outcome: str
    seconds: float
    detail: str | None


class ChecksProposal(TypedDict):
    """The proposed settings. `checks` and `lane` are added; `kept` are existing checks."""

    ok: bool
    target: str
    base: str
    path: str
    tried: list[TrialResponse]
    kept: dict[str, str]
    checks: dict[str, str]
    lane: str | None
    written: bool
    next: str | None


def _how_to_commit(executor: Executor, target: Target) -> str:
    repository = target.repository
    list_ignored = ("ls-files", "--others", "--ignored", "--exclude-standard", "--", CONFIG_PATH)
    force = "--force " if repository.run_text(*list_ignored) else ""
    command = f'git add {force}{CONFIG_PATH} && git commit -m "Add checks" {CONFIG_PATH}'
    folder = (
        "" if os.path.realpath(executor.folder) == repository.root else f" in {repository.root}"
    )
    where = target.name if target.deliver == "local" else f"origin/{target.name}"
    advice = f"Runs use these settings only once they are committed on {where}. "
    advice += f"Run `{command}`{folder}"
    if repository.run_text("branch", "--show-current") != target.name:
        return f"{advice}, and merge that commit into {where}."
    return f"{advice}." if target.deliver == "local" else f"{advice}, and push that commit."


def _how_to_get_checks(target: Target, tried: list[TrialResponse]) -> str:
    by_hand = f'write your own in {CONFIG_PATH}, such as test = "./run-tests" under [checks]'
    if not tried:
        return f"No tests were found in what is committed on {target.name}. Add some, or {by_hand}."
    return (
        f"Install the project's dependencies as usual, see that its tests pass on {target.name}, "
        f"and run this again. If they need `setup`, `copy` or `env`, put that under [run] first. "
        f"Or {by_hand}."
    )


def write_proposal(executor: Executor, proposal: ChecksProposal) -> ChecksProposal:
    """Add the proposed settings to the settings file."""
    target = Target.load(executor.open_board(writes=False, who="operator"), fetch=False)
    committed = files.decode_utf8(
        target.repository.read_file(target.commit, CONFIG_PATH) or b"", CONFIG_PATH
    )
    lane = {"lane": proposal["lane"]} if proposal["lane"] else {}
    settings_file.add_missing(
        proposal["path"], {"checks": proposal["checks"], "run": lane}, committed
    )
    return {**proposal, "written": True, "next": _how_to_commit(executor, target)}


@operation("custom", who="operator", reach="machine")
def run_init(
    executor: Executor,
    *,
    yes: Annotated[bool, "write the settings, and not only propose them"] = False,
) -> ChecksProposal:
    """Find how the repository is tested, try that on the target, and propose it as checks."""
    board = executor.open_board(writes=True)
    prerequisites.require_version()
    target = Target.load(board)
    path = config_path(target.repository.root)
    # The file is about to be committed, so any `setup` that the user has just added counts.
    current = (
        checkout_settings(executor.context, target.checkout)
        if os.path.exists(path)
        else target.settings
    )
    results = trials.try_suites(
        board, target, current.check_settings(), lambda text: executor.reporter.notify(None, text)
    )
    tried = [cast(TrialResponse, asdict(trial)) for trial in results]
    checks = {trial.name: trial.command for trial in results if trial.outcome == "passed"}
    ok = bool(checks or current.checks)
    lane = next(filter(shutil.which, LANES), None) if ok and not current.default_lane() else None
    next_step = None if ok else _how_to_get_checks(target, tried)
    if ok and not (checks or lane) and current != target.settings:
        next_step = _how_to_commit(executor, target)
    proposal: ChecksProposal = {
        "ok": ok,
        "target": target.name,
        "base": target.commit,
        "path": path,
        "tried": tried,
        "kept": current.checks,
        "checks": checks,
        "lane": lane,
        "written": False,
        "next": next_step,
    }
    return write_proposal(executor, proposal) if yes and (checks or lane) else proposal
