"""The operations that submit a run: stage it, fire it, or both at once."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Annotated, Any, cast

from treadle.board.model import Board
from treadle.claims import touches as typed_paths
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import is_dry_run, operation
from treadle.operations.core.executor import Executor
from treadle.operations.runs import plan_responses, queue_and_wait, run_responses
from treadle.runs import lane_pauses, model, task_claim
from treadle.runs.model import Run
from treadle.runs.planning import plan as plans
from treadle.runs.planning import planner, prompts, repo_state, submit
from treadle.runs.planning.planner import RunOptions
from treadle.runs.planning.repo_state import RepoState
from treadle.runs.planning.target import require_clone
from treadle.runs.settings import HOW_TO_ADD_CHECKS
from treadle.util.text import abbreviate_list

Name = Annotated[str | None, a.NAME]
Branch = Annotated[str | None, a.SharedText(255), "continue this branch"]
PullRequest = Annotated[int | None, a.Between(1, 2**31), "or this pull request"]
Touches = Annotated[Sequence[str], a.TOUCH]
GatesOnly = Annotated[bool, "judge the branch as it is"]


class StartedRun(run_responses.RunResponse):
    """A run that was started, with any warnings."""

    warnings: list[str]


class StagedRun(StartedRun):
    """A run that was staged, with its plan."""

    plan: plan_responses.PlanResponse


class DryRunResponse(plan_responses.PlanResponse):
    """The plan and prompt that a run would have."""

    dry_run: bool
    prompt: str | None
    warnings: list[str]


class _Submission:
    """One call of `run_stage` or `run_start`, and the warnings that it collects."""

    def __init__(self, executor: Executor, arguments: dict[str, Any]) -> None:
        self.executor, self.arguments = executor, arguments
        self.warnings: list[str] = []

    def draft(self, board: Board) -> tuple[RepoState, plans.Plan]:
        """Read the state of the caller's repository, and draft the plan from it."""
        submit.require_caller_not_run(board)
        values = {f.name: self.arguments.get(f.name, f.default) for f in fields(RunOptions)}
        task = board.get(self.arguments["task"])
        checkout = require_clone(board.location).checkout
        values["touches"] = tuple(
            typed_paths.resolve_globs(
                board.context, values["touches"], checkout, self.executor.folder
            )
        )
        options = RunOptions(**values)
        state = repo_state.load_for_caller(board, planner.build_state_request(board, task, options))
        plan = planner.draft_plan(board, state, task, options)
        self.warnings = [*state.warnings]
        if not (plan.check_settings.checks or task.has_checks() or plan.read_only):
            untested = f"{state.target} has no checks, so nothing will test this work."
            self.warnings.append(f"{untested} {HOW_TO_ADD_CHECKS}")
        if state.absent:
            self.warnings.append(f"There is no {abbreviate_list(state.absent)} to copy.")
        return state, plan

    def dry_run(self) -> DryRunResponse:
        board = self.executor.board
        _, plan = self.draft(board)
        submit.require_fireable(board, plan)
        return {
            "dry_run": True,
            **plan_responses.build_plan(
                plan, plans.digest(plans.encode(plan)), self.executor.context
            ),
            "prompt": prompts.build_agent_prompt(plan) if plan.lane else None,
            "warnings": self.warnings,
        }

    def prepare_write(self, board: Board, *, fire: bool) -> Callable[[], Run]:
        """Draft the plan, and return the write that stages it and, with `fire`, fires it."""
        state, plan = self.draft(board)

        def write() -> Run:
            submit.require_fireable(board, plan)
            lane_pauses.require_unpaused(board, plan.lanes(), include_machine=True)
            run = submit.stage(board, plan, state)
            if fire:
                submit.fire(board, run)
                task_claim.reserve_paths(board, run)
            return run

        return write


@operation("custom", "all", writes=True, is_preview=is_dry_run)
def run_stage(
    executor: Executor,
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
) -> StagedRun | DryRunResponse:
    """Pin a run's prompt, lane, base and gates under a digest. It starts and claims nothing."""
    arguments = executor.arguments
    submission = _Submission(executor, arguments)
    if dry_run:
        return submission.dry_run()
    board, run = queue_and_wait.write_run(
        executor, arguments, lambda board, _: submission.prepare_write(board, fire=False)
    )
    plan = plan_responses.build_plan(run.plan, run.digest, executor.context)
    return {**run_responses.build_run(board, run), "plan": plan, "warnings": submission.warnings}


@operation("write", "all")
def run_fire(
    board: Board,
    run: a.RunId,
    *,
    digest: Annotated[str | None, a.Text(64), "refuse unless the plan's begins so"] = None,
    key: a.Key = None,
) -> run_responses.RunResponse:
    """Claim a staged run's task, and queue the run for `treadle work`."""
    staged = model.get(board, run)
    submit.fire(board, staged, digest and digest.lower())
    return run_responses.build_run(board, staged)


@operation(
    "custom", "treadle", reach="both", writes=True, starts_agents=True, is_preview=is_dry_run
)
def run_start(
    executor: Executor,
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
) -> StartedRun | DryRunResponse:
    """Have an agent do a task in its own worktree, then check and review it. May cost money."""
    arguments = executor.arguments
    if executor.hub_client():
        return cast(
            StartedRun | DryRunResponse,
            queue_and_wait.drive_through_hub(executor, run_start, arguments),
        )
    submission = _Submission(executor, arguments)
    if dry_run:
        return submission.dry_run()
    board, run = queue_and_wait.write_run(
        executor, arguments, lambda board, _: submission.prepare_write(board, fire=True)
    )
    queue_and_wait.report_warnings(executor, submission.warnings)
    return {
        **queue_and_wait.drive_run(executor, board, run, detach=detach),
        "warnings": submission.warnings,
    }
