"""The transaction of an operation that writes, run at most once for an idempotency key."""

from collections.abc import Callable
from typing import Any, TypeVar

from treadle.board import changes
from treadle.board.model import Board
from treadle.board.workflow_loader import WorkflowLoader
from treadle.errors import TreadleError
from treadle.operations.core.declare import Arguments, Operation
from treadle.store.idempotency import KeyedRequest

R = TypeVar("R")


def run_once(
    operation: Operation[..., Any],
    arguments: Arguments,
    board: Board,
    loader: WorkflowLoader,
    begin: Callable[[], Callable[[], R]],
) -> R:
    """Return the stored result for the arguments' key, or do the work and store its result.

    `begin` runs before the transaction, and returns the function to run inside it. An error rolls
    the transaction back, unless its `keeps_changes` is set.
    """
    db, request = board.db, None
    result: R
    if key := arguments["key"]:
        request = KeyedRequest(db, board.project, board.actor.id, operation.name, key, arguments)
        if result := request.earlier_result():  # even if the files have changed since
            return result
    work = begin()
    other_projects = operation.locks(board, arguments) if operation.locks else ()
    with db.write(*{board.project, *other_projects}), changes.collect(db) as saved:
        if request and (result := request.earlier_result()):
            return result
        loader.publish(db, board.author)
        try:
            result = work()
        except TreadleError as error:
            if not error.keeps_changes:
                raise
            refusal = error
        else:
            if saved:
                from treadle.runs import task_changes  # most writes concern no run

                task_changes.propagate(saved)
            if request:
                expires = operation.result_expires
                request.remember(result, expires(board, result) if expires else None)
            return result
    raise refusal
