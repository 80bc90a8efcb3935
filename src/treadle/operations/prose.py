"""Making the project's paths relative in the arguments that are declared as `Prose`."""

from typing import Any

from treadle.board.model import Board
from treadle.operations.declare import Operation


def _relative(text: str, board: Board, folder: str) -> str:
    from treadle.privacy import paths  # most commands share no text

    if not paths.may_hold_path(text):
        return text
    from treadle.projects import roots

    own = roots.of_caller(board.place, folder)
    return paths.relative(text, own, roots.of_project(board.db, board.project))


def tidy(
    operation: Operation[..., Any], board: Board, folder: str, arguments: dict[str, Any]
) -> None:
    for name, value in arguments.items():
        if not (value and operation.parameters[name].is_prose):
            continue
        if isinstance(value, str):
            arguments[name] = _relative(value, board, folder)
        else:
            arguments[name] = tuple(_relative(text, board, folder) for text in value)
