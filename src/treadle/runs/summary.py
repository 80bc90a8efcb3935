"""Summarise runs: their outcomes, cost and disk use, and which ones need a person."""

import json
import os
from collections import Counter
from contextlib import suppress

from treadle.approvals.waiting_items import WaitingItem
from treadle.board.model import Board
from treadle.platform import system
from treadle.runs import model, spending
from treadle.runs.evidence import model as evidence
from treadle.runs.execution import workspaces
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.model import FAILED, PASSED, WAITING, Run
from treadle.runs.planning import track_requirements
from treadle.runs.reverts import records
from treadle.runs.worker import worker_sessions
from treadle.store.database import placeholders
from treadle.util import files
from treadle.util.text import DAY


def _worktree_size(board: Board, workspace: Workspace, name: str) -> int:
    """Return a worktree's size, cached until its run changes.

    A worktree may hold a million files.
    """
    if not (os.path.isdir(workspace.worktree) and (num := workspaces.run_number(name))):
        return 0
    as_of = [run.updated_at for run in model.select(board, "num = ?", num)]
    path = os.path.join(workspace.folder, "size")
    with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
        cached_as_of, size = json.load(file)
        if cached_as_of == as_of:
            return int(size)
    size = files.folder_size(workspace.worktree)
    with suppress(OSError):
        files.write_atomically(path, json.dumps([as_of, size]).encode(), 0o600)
    return size


def disk_usage(board: Board) -> int:
    """Return the size in bytes of the project's worktrees and logs."""
    folder, total = workspaces.project_folder(board), 0
    for name in os.listdir(folder) if os.path.isdir(folder) else []:
        workspace = Workspace(board, name)
        with suppress(OSError):
            total += _worktree_size(board, workspace, name) + os.path.getsize(workspace.log)
    return total


class RunsSummary:
    """Counts and usage of the open runs and of those that ended recently.

    That is in the last day, or since `treadle work` last began if that is earlier.
    """

    def __init__(self, board: Board) -> None:
        db, project = board.db, board.project
        self.worker_session = worker_sessions.latest(board)
        self.since = min(
            system.now() - DAY, self.worker_session.began if self.worker_session else system.now()
        )
        recent = "project = ? AND (ended_at IS NULL OR ended_at >= ?)"
        rows = db.query(f"SELECT state, reason FROM runs WHERE {recent}", project, self.since)
        self.states = Counter(row["state"] for row in rows)
        self.reasons = Counter(row["reason"] for row in rows if row["state"] == FAILED)
        runs = f"SELECT num FROM runs WHERE {recent}"
        sql = f"SELECT * FROM launches WHERE project = ? AND run IN ({runs})"
        self.usage = spending.UsageTotals(db.query(sql, project, project, self.since))


def _build_waiting_item(board: Board, run: Run) -> WaitingItem:
    if run.state == PASSED:
        kind, why, command = "merge", run.reason and run.detail, f"treadle merge {run.id}"
    elif run.state == WAITING:
        kind, why, command = "run", run.detail, f"treadle run resume {run.id}"
    elif run.state == FAILED:
        kind, why, command = "failure", f"{run.reason}: {run.detail}", f"treadle run show {run.id}"
    else:
        kind, why = "run", run.detail or "It has no worker."
        command = f"treadle work --run {run.id}"
    title = run.plan.title if run.plan.reverts else board.get(run.task).title
    text, blocks = "\n".join(filter(None, [title, why])), [] if run.plan.reverts else [run.task]
    measured = evidence.load(board, run) if run.reason == evidence.TESTS_CHANGED else None
    edits = measured.abridge_edits() if measured else ""
    return WaitingItem(kind, run.id, run.updated_at, None, text, command, (), blocks, edits)


def list_waiting_items(board: Board) -> list[WaitingItem]:
    """List what needs the operator: runs without a worker or merge, failures and plans.

    A failure is listed only while nobody has taken its task. A question is an item of its own.
    """
    not_asking = model.list_open(board, "COALESCE(reason, '') != ?", model.QUESTION)
    idle = [run for run in not_asking if not model.has_worker(board, run)]
    waiting = board.workflow.waiting
    untouched = (
        "SELECT g.run FROM gated g JOIN tasks t ON t.project = g.project AND t.num = g.task"
        f" WHERE g.project = ? AND t.assignee IS NULL AND t.status IN {placeholders(waiting)}"
    )
    clause = f"state = ? AND num IN ({untouched}) ORDER BY num"
    failed = model.select(board, clause, FAILED, board.project, *waiting)
    failed += records.list_unresolved(board)
    return [
        _build_waiting_item(board, run) for run in idle + failed
    ] + track_requirements.list_waiting_items(board)
