"""`run init`: finding and trying a repository's checks, and writing them to its settings."""

import os
import shutil
from dataclasses import asdict
from typing import Annotated, TypedDict, cast

from treadle import files
from treadle.git import usability
from treadle.git.layout import config_path
from treadle.hosts.headless import LANES
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.runs import settings_file, trials
from treadle.runs.settings import PATH
from treadle.runs.target import Target, settings_in


class Tried(TypedDict):
    """`outcome` is `passed`, `failed` or `no_tests`, and `detail` says why it did not pass."""

    name: str
    command: str
    outcome: str
    seconds: float
    detail: str | None


class Proposal(TypedDict):
    """`checks` and `lane` are what is added, and `kept` the checks that were there."""

    ok: bool
    target: str
    base: str
    path: str
    tried: list[Tried]
    kept: dict[str, str]
    checks: dict[str, str]
    lane: str | None
    written: bool
    next: str | None


def _how_to_commit(site: Site, target: Target) -> str:
    repository = target.repository
    hidden = ("ls-files", "--others", "--ignored", "--exclude-standard", "--", PATH)
    force = "--force " if repository.text(*hidden) else ""
    command = f'git add {force}{PATH} && git commit -m "Add checks" {PATH}'
    folder = "" if os.path.realpath(site.folder) == repository.root else f" in {repository.root}"
    where = target.name if target.deliver == "local" else f"origin/{target.name}"
    step = f"Runs use these settings only once they are committed on {where}. "
    step += f"Run `{command}`{folder}"
    if repository.text("branch", "--show-current") != target.name:
        return f"{step}, and merge that commit into {where}."
    return f"{step}." if target.deliver == "local" else f"{step}, and push that commit."


def _how_to_get_checks(target: Target, tried: list[Tried]) -> str:
    by_hand = f'write your own in {PATH}, such as test = "./run-tests" under [checks]'
    if not tried:
        return f"No tests were found in what is committed on {target.name}. Add some, or {by_hand}."
    return (
        f"Install the project's dependencies as usual, see that its tests pass on {target.name}, "
        f"and run this again. If they need `setup`, `copy` or `env`, put that under [run] first. "
        f"Or {by_hand}."
    )


def write(site: Site, proposal: Proposal) -> Proposal:
    """Add what was proposed to the settings file."""
    target = Target.of(site.enter(writes=False, who="operator"), fetch=False)
    committed = files.decode(target.repository.file(target.commit, PATH) or b"", PATH)
    lane = {"lane": proposal["lane"]} if proposal["lane"] else {}
    settings_file.add(proposal["path"], {"checks": proposal["checks"], "run": lane}, committed)
    return {**proposal, "written": True, "next": _how_to_commit(site, target)}


@operation("site", who="operator", reach="machine")
def run_init(
    site: Site, *, yes: Annotated[bool, "write the settings, and not only propose them"] = False
) -> Proposal:
    """Find how the repository is tested, try that on the target, and propose it as checks."""
    board = site.enter(writes=True)
    usability.require_version()
    target = Target.of(board)
    path = config_path(target.repository.root)
    # The file is about to be committed, so any `setup` that the user has just added counts.
    current = (
        settings_in(site.context, target.checkout) if os.path.exists(path) else target.settings
    )
    found = trials.run(board, target, current.bench(), lambda words: site.watcher.say(None, words))
    tried = [cast(Tried, asdict(trial)) for trial in found]
    checks = {trial.name: trial.command for trial in found if trial.outcome == "passed"}
    ok = bool(checks or current.checks)
    lane = next(filter(shutil.which, LANES), None) if ok and not current.default_lane() else None
    next_step = None if ok else _how_to_get_checks(target, tried)
    if ok and not (checks or lane) and current != target.settings:
        next_step = _how_to_commit(site, target)
    proposal: Proposal = {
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
    return write(site, proposal) if yes and (checks or lane) else proposal
