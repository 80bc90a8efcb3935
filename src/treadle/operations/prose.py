"""Making the project's paths relative in the arguments that are declared as `Prose`."""

from typing import Any

from treadle.board.model import Board
from treadle.operations.declare import Arguments, Operation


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
    arguments: Arguments,
    folder: str,
    board: Board | None,
    root: str | None = None,
) -> dict[str, Any]:
    """Return the arguments with relative paths. `root` is the checkout, where there is no board."""
    tidied = dict(arguments)
    for name, value in arguments.items():
        if not (value and operation.parameters[name].is_prose):
            continue
        if isinstance(value, str):
            tidied[name] = _relative(value, folder, board, root)
        else:
            tidied[name] = tuple(_relative(text, folder, board, root) for text in value)
    return tidied
