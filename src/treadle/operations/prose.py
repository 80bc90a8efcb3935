"""Making the project's paths relative in the arguments that are declared as `Prose`."""

from typing import Any

from treadle.board.model import Board
from treadle.operations.declare import Operation
from treadle.remote import visits


def _relative(text: str, folder: str, board: Board | None, root: str | None) -> str:
    from treadle.privacy import paths  # most commands share no text

    if not paths.may_hold_path(text):
        return text
    from treadle.projects import roots

    if board and board.place.clone:
        root = board.place.clone.checkout.root
    own = roots.spellings(root, folder) if root else set()
    others = roots.of_project(board.db, board.project) if board else roots.beside(root)
    return paths.relative(text, own, others)


def tidy(
    operation: Operation[..., Any],
    arguments: dict[str, Any],
    folder: str,
    board: Board | None,
    root: str | None = None,
) -> None:
    """`root` is the caller's checkout, where there is no board on its machine."""
    if visits.from_afar():
        return  # it was done there
    for name, value in arguments.items():
        if not (value and operation.parameters[name].is_prose):
            continue
        if isinstance(value, str):
            arguments[name] = _relative(value, folder, board, root)
        else:
            arguments[name] = tuple(_relative(text, folder, board, root) for text in value)
