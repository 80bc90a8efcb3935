"""The operation `revert`: undo a run's merge through the gates and the merge queue."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, TypedDict, cast

from treadle.board.model import Board
from treadle.errors import TreadleError
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import Arguments, operation
from treadle.operations.core.executor import Executor
from treadle.operations.runs import queue_and_wait, run_responses
from treadle.operations.tasks import tasks
from treadle.runs import model
from treadle.runs.delivery.pulls import state_sync
from treadle.runs.reverts import planning, records
from treadle.runs.reverts.planning import BuiltOn


class RevertResult(TypedDict):
    """The `run` that `reverts` another, and their task. `next` is given if it has failed."""

    run: run_responses.RunResponse
    reverts: str
    task: responses.TaskResponse
    built_on: list[BuiltOn]
    next: str | None
    warnings: list[str]


def _prepare(board: Board, arguments: Arguments) -> Callable[[], dict[str, Any]]:
    """Try the revert in git, and return the write that starts it, unless it is under way."""
    task = model.get(board, arguments["run"]).task
    with suppress(TreadleError):  # the step that needs GitHub reports an outage
        state_sync.sync_runs(board, model.list_open(board, "task = ?", task))
    run = records.choose(board, arguments["run"])
    begun = [r for r in model.list_open(board, "task = ?", task) if r.plan.reverts == run.num]
    if not begun:
        records.require_revertible(board, run.num)
    state = planning.load_state(board, run)
    found = planning.survey(board, run, state)
    built_on = planning.list_built_on(board, run, found)
    for each in built_on:
        each["title"] = responses.mask(each["title"])
    warnings = state.warnings + planning.warn_of_closed_parents(board, run)
    result = {"reverts": run.id, "built_on": built_on, "warnings": warnings}
    if begun:
        if arguments["reason"] not in (None, begun[0].plan.body):
            warnings.append(f"{begun[0].id} was already under way, and keeps its own reason.")
        return lambda: result | {"num": begun[0].num}
    planning.require_clean(run, state, found, built_on)
    plan = planning.draft(board, run, state, arguments["reason"])
    return lambda: result | {"num": planning.start(board, plan, state).num}


def _with_next_step(result: RevertResult) -> RevertResult:
    run, reverted = result["run"], result["reverts"]
    if run["state"] != model.FAILED:
        return result
    step = f"Once that is put right, run `treadle revert {reverted}` again."
    if run["reason"] in ("conflict", "checks_failed"):
        step = planning.suggest_next_step(reverted, result["built_on"])
    if run["reason"] == "checks_failed":
        step += f" To merge it all the same: `treadle merge {run['id']} --force --reason TEXT`."
    elif run["reason"] == "out_of_scope":
        step = f"To merge it all the same: `treadle merge {run['id']} --force --reason TEXT`."
    return {**result, "next": step}


@operation("custom", who="operator", reach="both", writes=True, starts_agents=True)
def revert(
    executor: Executor,
    run: Annotated[a.RunId, "its id, or its task's"],
    *,
    reason: Annotated[str | None, a.Prose(2_000, lines=True), "for whoever does it again"] = None,
    detach: a.Detach = False,
    key: a.Key = None,
) -> RevertResult:
    """Undo a run's merge through the checks and the merge queue, and reopen its task."""
    if executor.hub_client():
        queued = executor.forward(revert, executor.arguments | {"detach": True})
        queue_and_wait.report_warnings(executor, queued["warnings"])
        driven = queue_and_wait.follow_from_hub(executor, queued["run"], detach=detach)
        shown: dict[str, Any] = {**executor.forward(tasks.task_show, {"task": driven["task"]})}
        task = cast(responses.TaskResponse, {name: shown[name] for name in queued["task"]})
        return _with_next_step({**queued, "run": driven, "task": task})
    board, identity = executor.board, {"run": run, "reason": reason, "key": key}
    started = executor.write(identity, lambda arguments: _prepare(board, arguments))
    queue_and_wait.report_warnings(executor, started["warnings"])
    record = model.get(board, started["num"])
    driven = queue_and_wait.drive_run(executor, board, record, detach=detach)
    return _with_next_step(
        {
            "run": driven,
            "reverts": started["reverts"],
            "task": responses.task_response(board, board.get(record.task)),
            "built_on": started["built_on"],
            "next": None,
            "warnings": started["warnings"],
        }
    )
