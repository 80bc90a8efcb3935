"""The operations that list runs and lanes, read a run's log and diff, and resume a lane."""

import os
from contextlib import suppress
from typing import Annotated, Literal, TypedDict

from treadle.agents.actors import OPERATOR
from treadle.board.model import Board
from treadle.errors import NotFound, Refused, TreadleError
from treadle.hosts.headless import LANES
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.runs import plan_responses, queue_and_wait, run_responses
from treadle.runs import lane_pauses, model
from treadle.runs.delivery.pulls import state_sync
from treadle.runs.execution import cleanup, diffs, log_and_diff_upload, workspaces
from treadle.runs.execution.diffs import RunDiff
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.model import Run
from treadle.runs.planning import repo_state
from treadle.util.text import iso_timestamp

RunState = Literal[
    "staged",
    "queued",
    "running",
    "checking",
    "reviewing",
    "waiting",
    "passed",
    "merged",
    "completed",
    "failed",
    "cancelled",
]
_LOG_PAGE_BYTES = 1_000_000


class LogPage(TypedDict):
    """A piece of a run's log, and the offset at which the next begins."""

    run: str
    text: str
    offset: int
    skipped: int
    more: bool
    live: bool


class DiffResponse(TypedDict):
    """The diff of a run's work against its base. With `uncommitted`, not all of it is in `head`."""

    run: str
    base: str
    head: str
    files: list[str]
    diff: str
    cut: bool
    uncommitted: bool


class LaneState(plan_responses.LaneResponse):
    """A lane, with whether it is the default and whether it is paused."""

    default: bool
    paused_until: str | None


@operation("custom", "all")
def run_list(
    executor: Executor,
    *,
    task: Annotated[str | None, a.NAME] = None,
    state: RunState | None = None,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> responses.Page[run_responses.RunResponse]:
    """List the project's runs, newest first."""
    board = executor.board
    with suppress(TreadleError):
        state_sync.sync_runs(board, model.list_open(board, "pr IS NOT NULL"))
    with board.db.read():
        filters = {"task": task and board.get(task).num, "state": state}
        filters = {name: value for name, value in filters.items() if value}
        clause = " AND ".join(["1 = 1", *(f"{name} = ?" for name in filters)])
        runs = model.select(
            board, f"{clause} ORDER BY num DESC LIMIT ? OFFSET ?", *filters.values(), limit, offset
        )
        total = board.db.value(
            f"SELECT COUNT(*) FROM runs WHERE project = ? AND {clause}",
            board.project,
            *filters.values(),
        )
        return {"items": [run_responses.build_run(board, run) for run in runs], "total": total}


def _read_log_file(path: str, offset: int) -> tuple[bytes, bool]:
    """Read whole lines from an offset, and return whether there are more."""
    data = b""
    with suppress(FileNotFoundError), open(path, "rb") as file:
        file.seek(offset)
        data = file.read(_LOG_PAGE_BYTES)
    is_full = len(data) == _LOG_PAGE_BYTES
    return data[: data.rfind(b"\n") + 1] or (data if is_full else b""), is_full


def _find_hidden_log(board: Board, run: Run) -> str:
    if board.actor.kind != OPERATOR:
        raise Refused("operator_only", "Only the operator may read hidden checks.", "Ask the user.")
    if not os.path.exists(path := Workspace(board, run.id).hidden_log):
        message = f"No hidden check of {run.id} has run on this machine."
        raise NotFound("no_log", message, "If one ran on a worker, run this command there.")
    return path


@operation("custom", "all", reach="both", in_run="broker")
def run_logs(
    executor: Executor,
    run: a.RunId,
    *,
    offset: Annotated[int, a.Between(0, 2**53), "in bytes"] = 0,
    hidden: Annotated[bool, "the log of its hidden checks; operator only"] = False,
) -> LogPage:
    """Read up to 1 MB of a run's log. Continue from the `offset` that comes back."""
    if queue_and_wait.has_only_hub(executor):
        return executor.forward(run_logs, executor.arguments)
    board = executor.board
    record = model.get(board, run)
    is_live = record.step is not None and (
        record.state == model.QUEUED or model.has_worker(board, record)
    )
    stored, skipped, more = log_and_diff_upload.StoredLog(board, record), 0, False
    if hidden:
        data, more = _read_log_file(_find_hidden_log(board, record), offset)
    elif workspaces.is_on_this_machine(executor.home, record) and stored.is_one_file():
        data, more = _read_log_file(Workspace(board, record.id).log, offset)
    else:
        data, skipped = stored.read(offset)
    return {
        "run": record.id,
        "text": data.decode(errors="replace"),
        "offset": offset + skipped + len(data),
        "skipped": skipped,
        "more": more,
        "live": is_live,
    }


def _read_since_approval(board: Board, run: Run, *, stat: bool) -> RunDiff:
    approval = model.latest_event(board, run, model.APPROVE_KIND)
    if not (run.approved and approval):
        hint = f"`treadle run diff {run.id}` shows all of its change."
        raise Refused("not_approved", f"No commit of {run.id} has been approved.", hint)
    if not workspaces.has_local_files(board.home, run):
        return log_and_diff_upload.load_diff_since_approval(board, run)
    repository, tip = workspaces.repository_of(board, run), workspaces.commit_to_show(board, run)
    return diffs.read_since_approval(repository, run, tip, approval, stat=stat)


def read_diff(
    board: Board, run: str | int, *, stat: bool, since_approval: bool = False
) -> DiffResponse:
    """Read a run's diff from its files if they are here, and else from the store."""
    with suppress(TreadleError):
        cleanup.save_manual_fix(board, model.get(board, run))
    record, diff = model.get(board, run), None
    if since_approval:
        diff = _read_since_approval(board, record, stat=stat)
    elif workspaces.has_local_files(board.home, record):
        repository, workspace = workspaces.repository_of(board, record), Workspace(board, record.id)
        with suppress(TreadleError, OSError):  # its files change while they are read
            diff = diffs.read_uncommitted(repository, workspace, record, stat=stat)
        tip = workspaces.commit_to_show(board, record)
        diff = diff or diffs.read(repository, record, tip, stat=stat)
    else:
        diff = log_and_diff_upload.load_diff(board, record, stat=stat)
    return {
        "run": record.id,
        "base": diff.base,
        "head": diff.head,
        "files": diff.files,
        "diff": diff.text,
        "cut": diff.is_cut,
        "uncommitted": diff.has_uncommitted,
    }


@operation("custom", "all", reach="both", in_run="broker")
def run_diff(
    executor: Executor,
    run: a.RunId,
    *,
    stat: Annotated[bool, "only a summary"] = False,
    since_approval: Annotated[bool, "only what differs from the approved change"] = False,
) -> DiffResponse:
    """Show what a run changes, with its agent's uncommitted work, and credentials masked."""
    if queue_and_wait.has_only_hub(executor):
        return executor.forward(run_diff, executor.arguments)
    return read_diff(executor.board, run, stat=stat, since_approval=since_approval)


@operation("custom", "all")
def run_lanes(executor: Executor) -> responses.Page[LaneState]:
    """List the lanes that a run can use, and which are paused for lack of quota."""
    board = executor.board
    settings = repo_state.load_callers_settings(board)
    paused = lane_pauses.list_paused(board)
    items: list[LaneState] = [
        {
            **plan_responses.build_lane(
                settings.lane(name), "write", executor.context, settings.check_settings()
            ),
            "default": name == settings.default_lane(),
            "paused_until": iso_timestamp(paused[name]) if name in paused else None,
        }
        for name in dict.fromkeys([*settings.lanes, *LANES])
    ]
    return {"items": items, "total": len(items)}


class LaneResumeResult(TypedDict):
    """The lane whose pause has ended."""

    lane: str


@operation("write", who="operator")
def lane_resume(
    board: Board, lane: Annotated[str, a.NAME], *, key: a.Key = None
) -> LaneResumeResult:
    """End a lane's pause early."""
    lane_pauses.resume(board, lane)
    return {"lane": lane}
