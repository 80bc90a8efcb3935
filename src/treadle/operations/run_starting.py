"""The one door for runs: staging, firing, or both at once."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Annotated, Any, cast

from treadle.board.model import Board
from treadle.claims import touches as typed_paths
from treadle.operations import arguments as a
from treadle.operations import plan_shapes, run_driving, run_shapes
from treadle.operations.declare import is_dry_run, operation
from treadle.operations.site import Site
from treadle.runs import custody, door, grounds, model, planning, prompts, spending
from treadle.runs import plan as plans
from treadle.runs.grounds import Grounds
from treadle.runs.model import Run
from treadle.runs.planning import Wishes
from treadle.runs.settings import HOW_TO_ADD_CHECKS
from treadle.runs.target import clone_of
from treadle.text import some

Name = Annotated[str | None, a.NAME]
Branch = Annotated[str | None, a.Shared(255), "continue this branch"]
PullRequest = Annotated[int | None, a.Between(1, 2**31), "or this pull request"]
Touches = Annotated[Sequence[str], a.TOUCH]
GatesOnly = Annotated[bool, "judge the branch as it is"]


class Started(run_shapes.Run):
    warnings: list[str]


class Staged(Started):
    plan: plan_shapes.Plan


class DryRun(plan_shapes.Plan):
    dry_run: bool
    prompt: str | None
    warnings: list[str]


class _Request:
    def __init__(self, site: Site, arguments: dict[str, Any]) -> None:
        self.site, self.arguments = site, arguments
        self.warnings: list[str] = []

    def draft(self, board: Board) -> tuple[Grounds, plans.Plan]:
        door.require_no_run(board)
        given = {field.name: self.arguments[field.name] for field in fields(Wishes)}
        task = board.get(self.arguments["task"])
        checkout = clone_of(board.place).checkout
        given["touches"] = tuple(
            typed_paths.normalise(board.context, given["touches"], checkout, self.site.folder)
        )
        wishes = Wishes(**given)
        found = grounds.of_caller(board, planning.request(board, task, wishes))
        plan = planning.draft(board, found, task, wishes)
        self.warnings = [*found.warnings]
        if not (plan.bench.checks or plan.read_only):
            untested = f"{found.target} has no checks, so nothing will test this work."
            self.warnings.append(f"{untested} {HOW_TO_ADD_CHECKS}")
        if found.absent:
            self.warnings.append(f"There is no {some(found.absent)} to copy.")
        return found, plan

    def dry_run(self) -> DryRun:
        board = self.site.board
        _, plan = self.draft(board)
        door.admit(board, plan)
        return {
            "dry_run": True,
            **plan_shapes.plan(plan, plans.digest(plans.encode(plan)), self.site.context),
            "prompt": prompts.for_agent(plan, [], []) if plan.lane else None,
            "warnings": self.warnings,
        }

    def staging(self, board: Board, *, fire: bool) -> Callable[[], Run]:
        found, plan = self.draft(board)

        def write() -> Run:
            door.admit(board, plan)
            spending.require_unpaused(board, [lane.name for lane in plan.lanes()], self.site.home)
            run = door.stage(board, plan, found)
            if fire:
                door.fire(board, run)
                custody.reserve_paths(board, run)
            return run

        return write


@operation("site", "all", writes=True, is_preview=is_dry_run)
def run_stage(
    site: Site,
    task: a.TaskId,
    *,
    lane: Name = None,
    branch: Branch = None,
    pr: PullRequest = None,
    gates_only: GatesOnly = False,
    touches: Touches = (),
    exclusive: bool = False,
    read_only: bool = False,
    dry_run: bool = False,
    key: a.Key = None,
) -> Staged | DryRun:
    """Fix a run's prompt, lane, base and gates under a digest. It starts and claims nothing."""
    arguments = site.arguments
    request = _Request(site, arguments)
    if dry_run:
        return request.dry_run()
    board, run = run_driving.commit(
        site, arguments, lambda board, _: request.staging(board, fire=False)
    )
    plan = plan_shapes.plan(run.plan, run.digest, site.context)
    return {**run_shapes.run(board, run), "plan": plan, "warnings": request.warnings}


@operation("write", "all")
def run_fire(
    board: Board,
    run: a.RunId,
    *,
    digest: Annotated[str | None, a.Text(64), "refuse unless the plan's begins so"] = None,
    key: a.Key = None,
) -> run_shapes.Run:
    """Claim a staged run's task, and queue the run for `treadle work`."""
    found = model.get(board, run)
    door.fire(board, found, digest and digest.lower())
    return run_shapes.run(board, found)


@operation("site", "treadle", reach="both", writes=True, starts_agents=True, is_preview=is_dry_run)
def run_start(
    site: Site,
    task: a.TaskId,
    *,
    lane: Name = None,
    branch: Branch = None,
    pr: PullRequest = None,
    gates_only: GatesOnly = False,
    touches: Touches = (),
    exclusive: bool = False,
    read_only: bool = False,
    dry_run: bool = False,
    detach: a.Detach = False,
    key: a.Key = None,
) -> Started | DryRun:
    """Have an agent do a task in its own worktree, then check and review it. May cost money."""
    arguments = site.arguments
    if site.link():
        return cast(Started | DryRun, run_driving.through_hub(site, run_start, arguments))
    request = _Request(site, arguments)
    if dry_run:
        return request.dry_run()
    board, run = run_driving.commit(
        site, arguments, lambda board, _: request.staging(board, fire=True)
    )
    for warning in request.warnings:
        site.watcher.say(None, f"warning: {warning}")
    return {**run_driving.carry_on(site, board, run, detach=detach), "warnings": request.warnings}
