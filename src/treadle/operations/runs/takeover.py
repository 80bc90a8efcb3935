"""The operations by which the operator takes a run's checkout over, and gives it back."""

from collections.abc import Callable
from typing import Annotated, cast

from treadle.board.model import Board
from treadle.errors import BadInput, Refused
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import Arguments, operation
from treadle.operations.core.executor import Executor
from treadle.operations.runs import queue_and_wait, run_responses
from treadle.runs import model, steering
from treadle.runs.execution import takeover, workspaces
from treadle.runs.execution.commits import WorktreeState
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.model import Run


class TakenRun(run_responses.RunResponse):
    """A run that waits for the operator, and the checkout to work in."""

    worktree: str


def _require_local_files(board: Board, run: Run) -> None:
    if not workspaces.has_local_files(board.home, run):
        message = f"The checkout of {run.id} is on its worker's machine."
        hint = f"Run this there. Or push to its branch, and run `treadle run recheck {run.id}`."
        raise Refused("elsewhere", message, hint)


def _require_checkout(board: Board, run: Run) -> None:
    _require_local_files(board, run)
    if WorktreeState.load(Workspace(board, run.id)) is None:
        hint = "Try again once its agent has started." if run.step else "See `treadle run show`."
        raise Refused("no_checkout", f"{run.id} is {run.state}, and has no checkout.", hint)


@operation("custom", who="operator", reach="both", writes=True)
def run_take(executor: Executor, run: a.RunId, *, key: a.Key = None) -> TakenRun:
    """Stop a run's agent, commit its work, and leave its checkout to the operator."""
    arguments = {"run": run, "key": key}
    if queue_and_wait.has_only_hub(executor):
        return executor.forward(run_take, arguments)

    def change(board: Board, _: Arguments) -> Callable[[], Run]:
        _require_checkout(board, loaded := model.get(board, run))

        def write() -> Run:
            steering.take_over(board, record := model.get(board, loaded.num))
            return record

        return write

    was_taken = model.get(executor.board, run).reason == model.TAKEN_OVER
    board, record = queue_and_wait.write_run(executor, arguments, change)
    if record.reason == model.TAKEN_OVER and not was_taken:
        takeover.prepare(board, record, is_in_round=steering.was_taken_in_round(board, record))
    response = run_responses.build_run(board, model.get(board, record.num))
    return {**response, "worktree": Workspace(board, record.id).worktree}


@operation("custom", who="operator", reach="both", writes=True, starts_agents=True)
def run_resume(
    executor: Executor,
    run: a.RunId,
    comment: Annotated[str | None, a.NOTE, "what its agent is to do next"] = None,
    *,
    gates_only: Annotated[bool, "the work is finished: start no agent"] = False,
    detach: a.Detach = False,
    key: a.Key = None,
) -> run_responses.RunResponse:
    """Commit what the operator left in a run's checkout, and let the run go on from there."""
    if comment and gates_only:
        message = "A comment is for the agent, which `gates_only` does not start."
        raise BadInput("invalid_argument", message, "Give one of the two.")
    arguments = {"run": run, "comment": comment, "gates_only": gates_only, "key": key}
    if queue_and_wait.has_only_hub(executor):
        forwarded = arguments | {"detach": detach}
        result = queue_and_wait.drive_through_hub(executor, run_resume, forwarded)
        return cast(run_responses.RunResponse, result)

    def change(board: Board, validated: Arguments) -> Callable[[], Run]:
        steering.require_taken_over(loaded := model.get(board, run))
        _require_local_files(board, loaded)
        takeover.save_by_hand(board, loaded)

        def write() -> Run:
            record = model.get(board, loaded.num)
            steering.give_back(board, record, validated["comment"], gates_only=gates_only)
            return record

        return write

    board, record = queue_and_wait.write_run(executor, arguments, change)
    return queue_and_wait.drive_run(executor, board, record, detach=detach)
