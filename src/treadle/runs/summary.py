"""Runs at a glance: how they ended, what they cost, the disk they use, and which need a person."""

import json
import os
from collections import Counter
from contextlib import suppress

from treadle import files, system
from treadle.board.model import Board
from treadle.oversight.needs import Need
from treadle.runs import model, shifts, spending, track_plans, workspace
from treadle.runs.model import FAILED, PASSED, Run
from treadle.runs.workspace import Workspace
from treadle.store.database import marks
from treadle.text import DAY


def _worktree_size(board: Board, space: Workspace, name: str) -> int:
    """Measured once for each change of its run, because a worktree may hold a million files."""
    if not (os.path.isdir(space.worktree) and name[2:].isdecimal()):
        return 0
    as_of = [run.updated_at for run in model.select(board, "num = ?", int(name[2:]))]
    path = os.path.join(space.folder, "size")
    with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
        known, size = json.load(file)
        if known == as_of:
            return int(size)
    size = files.size(space.worktree)
    with suppress(OSError):
        files.replace(path, json.dumps([as_of, size]).encode(), 0o600)
    return size


def disk(board: Board) -> int:
    """The bytes in the project's worktrees and logs."""
    folder, total = workspace.of_project(board), 0
    for name in os.listdir(folder) if os.path.isdir(folder) else []:
        space = Workspace(board, name)
        with suppress(OSError):
            total += _worktree_size(board, space, name) + os.path.getsize(space.log)
    return total


class Summary:
    """Of the runs that are open or ended in the last day, or since `work` last began if earlier."""

    def __init__(self, board: Board) -> None:
        db, project = board.db, board.project
        self.shift = shifts.latest(board)
        self.since = min(system.now() - DAY, self.shift.began if self.shift else system.now())
        lately = "project = ? AND (ended_at IS NULL OR ended_at >= ?)"
        rows = db.query(f"SELECT state, reason FROM runs WHERE {lately}", project, self.since)
        self.states = Counter(row["state"] for row in rows)
        self.reasons = Counter(row["reason"] for row in rows if row["state"] == FAILED)
        sql = (
            "SELECT * FROM launches WHERE project = ? AND run IN (SELECT num FROM runs "
            f"WHERE {lately})"
        )
        self.usage = spending.Usage(db.query(sql, project, project, self.since))


def _need(board: Board, run: Run) -> Need:
    if run.state == PASSED:
        kind, why, command = "merge", run.reason and run.detail, f"treadle merge {run.id}"
    elif run.state == FAILED:
        kind, why, command = "failure", f"{run.reason}: {run.detail}", f"treadle run show {run.id}"
    else:
        kind, why = "run", run.detail or "It has no worker."
        command = f"treadle work --run {run.id}"
    text = "\n".join(filter(None, [board.get(run.task).title, why]))
    return Need(kind, run.id, run.updated_at, None, text, command, blocks=[run.task])


def needs(board: Board) -> list[Need]:
    """Runs that wait for a merge or a worker, failures that nobody has taken up, and plans."""
    idle = [run for run in model.unfinished(board) if not model.has_worker(board, run)]
    waiting = board.workflow.waiting
    untouched = (
        "SELECT g.run FROM gated g JOIN tasks t ON t.project = g.project AND t.num = g.task"
        f" WHERE g.project = ? AND t.assignee IS NULL AND t.status IN {marks(waiting)}"
    )
    clause = f"state = ? AND num IN ({untouched}) ORDER BY num"
    failed = model.select(board, clause, FAILED, board.project, *waiting)
    return [_need(board, run) for run in idle + failed] + track_plans.needs(board)
