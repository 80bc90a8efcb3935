"""Which of the items that `waiting` lists need a person now, and when each began to wait."""

import re
from dataclasses import dataclass

from treadle.agents import actors
from treadle.board.model import Board, task_number
from treadle.home import Home
from treadle.memory.pending import PROPOSAL
from treadle.operations.approvals import operator_decisions
from treadle.operations.approvals.operator_decisions import WaitingItemResponse
from treadle.operations.core.declare import Who
from treadle.operations.core.hub_executor import HubCaller, HubExecutor
from treadle.platform import system
from treadle.remote import tokens
from treadle.runs import model
from treadle.runs.delivery.pulls import github_queue, readiness
from treadle.runs.gates import builtin
from treadle.runs.model import FAILED, Run
from treadle.runs.worker import selection, worker_sessions
from treadle.runs.worker.selection import Selection
from treadle.runs.worker.worker import JOB_LIMIT
from treadle.store import journal
from treadle.store.database import Database
from treadle.util import dates

_MAX_ITEMS = 1_000_000
_BEHIND_OTHERS = (JOB_LIMIT, builtin.PATHS_RESERVED)
"""The reasons for which a run's own worker waits for other runs to end."""


class OperatorReader(HubExecutor):
    """Reads a project as its operator, whichever process started this one, and changes nothing."""

    def __init__(self, home: Home, db: Database, project: str) -> None:
        super().__init__(home, db, tokens.hubs_own_token(""), HubCaller(project=project))

    def open_board(self, *, writes: bool, who: Who | None = None) -> Board:
        db, location = self.locate()
        return Board(db, self.context, location, actors.get(db, actors.OPERATOR))


@dataclass(frozen=True)
class Wait:
    """One time that an item waits."""

    item: WaitingItemResponse
    began: int
    key: str
    """The same for as long as it waits, and different if the item waits again."""
    pr: int | None = None
    repository: str | None = None
    may_be_starting: bool = False
    """Whether it is a run for which a worker may be starting, which the store cannot show."""


def _last_change(board: Board, task: int, until: int, *fields: str) -> int:
    """Return when one of these fields of a task last changed, up to the time `until`."""
    changed = " OR ".join(["data LIKE ?"] * len(fields))
    sql = f"SELECT MAX(at) FROM events WHERE project = ? AND task = ? AND at <= ? AND ({changed})"
    patterns = [f'%"{field}":%' for field in fields]
    return int(board.db.value(sql, board.project, task, until, *patterns) or 0)


def _review_began(board: Board, task: int, author: str | None, at: int) -> int:
    """Return when a task came to review, or came back from a run that could not merge it.

    With an author, `at` is the time of its hand-in. Without, it is that of the last edit.
    """
    if author is None:
        return _last_change(board, task, at, "status", "assignee") or at
    return max([at, *(run.ended_at or 0 for run in model.list_for_task(board, task))])


def _will_be_retried(board: Board, run: Run) -> bool:
    """Return whether a running `work` will give the failed run's task another run."""
    task = board.get(run.task)
    for scope, seq in worker_sessions.list_alive(board):
        start = journal.get(board.db, board.project, seq)
        if start and scope.repository == run.repository and "selection" in start.data:
            selected = Selection(**start.data["selection"])
            if (
                selected
                and board.is_ready(task)
                and selected.runnable(board).where("num = ?", task.num).count()
                and not selection.skip_reason(board, task, start.data["attempts"], start.at)
            ):
                return True
    return False


def _is_left_to_a_worker(board: Board, run: Run) -> bool:
    """Return whether a worker that is running now will carry on with the run by itself."""
    if run.state == FAILED:
        return _will_be_retried(board, run)
    if model.has_worker(board, run):
        return True
    is_at_github = run.reason in (github_queue.QUEUED, readiness.CI_PENDING)
    if (run.step or is_at_github) and worker_sessions.count_workers_for(board, run):
        return True
    others = model.list_open(board) if run.reason in _BEHIND_OTHERS else []
    return any(model.has_worker(board, other) for other in others)


def _find_wait(board: Board, item: WaitingItemResponse) -> Wait | None:
    began, name = dates.parse(item["at"]) or 0, item["id"]
    if re.fullmatch(r"R-\d+", name):
        run = model.get(board, name)
        is_over = run.ended_at and run.state != FAILED
        # A run's question is an item of its own, and whoever takes a run over knows it.
        if is_over or run.state == model.WAITING or _is_left_to_a_worker(board, run):
            return None
        released = _last_change(board, run.task, system.now(), "assignee")
        key = f"{name} {run.epoch} {released}"
        starting = bool(run.step) and run.reason in (None, *_BEHIND_OTHERS)
        return Wait(item, max(began, released), key, run.pr, run.repository, starting)
    pr = None
    if item["kind"] == "review" and (num := task_number(name)):
        began, pr = _review_began(board, num, item["by"], began), board.get(num).pr
    return Wait(item, began, f"{item['kind']} {name} {began}", pr)


def list_waits(reader: OperatorReader, since: int) -> list[Wait]:
    """Return what needs a person now, and began to wait no earlier than `since`.

    A run may have stopped waiting between the list and the closer look, which checks again.
    """
    items = reader.run(operator_decisions.waiting, {"limit": _MAX_ITEMS})["items"]
    board = reader.board
    with board.db.read():
        waits = [_find_wait(board, item) for item in items]
    # A proposal has only the date of its entry, and an old entry may be proposed as a pin.
    return [w for w in waits if w and (w.began >= since or w.item["kind"] == PROPOSAL)]
