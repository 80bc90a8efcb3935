"""Read git before the transaction of an operation that hands a task in or closes it."""

from treadle.board import hand_ins, review
from treadle.board.model import Board, Task


def _collect(board: Board, task: Task, branch: str | None = None) -> None:
    from treadle.runs.hand_in import collecting  # slow to load, and most changes hand nothing in

    board.work_warnings += collecting.collect_work(board, task, branch)


def before_release(board: Board, task: Task, branch: str | None, *, is_forced: bool) -> None:
    """Find the work of a task that the caller may release as done."""
    is_repeat = task.holder is None and review.may_hand_in_again(board, task)
    if task.is_held_by(board.actor) or (task.holder and is_forced) or is_repeat:
        _collect(board, task, branch)


def _before_close(board: Board, task: Task) -> None:
    """Find out whether the task has code that the target lacks: handed in, or its holder's."""
    is_own, unmerged = task.is_held_by(board.actor), hand_ins.unmerged_work(board, task.num)
    if not (is_own or unmerged):
        return
    from treadle.runs.hand_in import collecting

    if not unmerged:
        collecting.collect_work(board, task, keeps=False)
        if not ((work := board.found_work.get(task.num)) and work.has_commits):
            board.found_work.pop(task.num, None)
    collecting.collect_landing(board, task)


def before_move(board: Board, task: Task, status: str, branch: str | None = None) -> None:
    """Find the work of a task that moves to review, or whether a closing one's has landed."""
    if board.workflow.enters_review(task.status, status):
        _collect(board, task, branch or None)
    elif status in board.workflow.successes:
        _before_close(board, task)
