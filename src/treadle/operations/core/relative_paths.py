"""Making the project's paths relative in the arguments that are declared as `Prose`."""

from typing import Any

from treadle.board.model import Board
from treadle.operations.core.declare import Arguments, Operation


def _make_text_relative(text: str, folder: str, board: Board | None, root: str | None) -> str:
    from treadle.privacy import paths  # most commands share no text

    if not paths.may_hold_path(text):
        return text
    from treadle.projects import roots

    if board and board.location.clone:
        root = board.location.clone.checkout.root
    own_roots = roots.root_aliases(root, folder) if root else set()
    other_roots = roots.project_roots(board.db, board.project) if board else roots.clone_roots(root)
    return paths.make_relative(text, own_roots, other_roots)


def make_relative(
    operation: Operation[..., Any],
    arguments: Arguments,
    folder: str,
    board: Board | None,
    root: str | None = None,
) -> dict[str, Any]:
    """Return the arguments with relative paths. Without a board, `root` gives the checkout."""
    result = dict(arguments)
    for name, value in arguments.items():
        if not (value and operation.parameters[name].is_prose):
            continue
        if isinstance(value, str):
            result[name] = _make_text_relative(value, folder, board, root)
        else:
            result[name] = tuple(_make_text_relative(text, folder, board, root) for text in value)
    return result
