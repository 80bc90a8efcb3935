"""Apply a task's change to its runs and mail requests, which `board/` may not import."""

from treadle.agents.actors import RUN
from treadle.board.changes import TaskChange
from treadle.board.model import Board, Task


def propagate(saved: list[TaskChange]) -> None:
    """Cancel the runs that lost their tasks, and settle the requests whose tasks were closed.

    Call it in the transaction that made the changes.
    """
    closed: dict[Board, list[Task]] = {}
    for change in saved:
        if change.taken_from and change.taken_from.kind == RUN:
            from treadle.runs import lifecycle  # slow to load, and most changes concern no run

            lifecycle.cancel_for_lost_claim(change.board, change.task)
        if change.closes:
            closed.setdefault(change.board, []).append(change.task)
    for board, tasks in closed.items():
        from treadle.mail import requests

        requests.close_for_tasks(board, tasks)
