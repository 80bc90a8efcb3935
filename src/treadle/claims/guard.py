"""Which claims cover a file. The edit hook and the pre-commit hook both ask here."""

from __future__ import annotations

from treadle.board.model import Board, Task
from treadle.claims import globs


def declared_by_others(board: Board) -> list[Task]:
    """Others' standing claims that name paths in the caller's repository, exclusive ones first."""
    tasks = board.held("repository = ?", board.place.repository)
    return sorted((t for t in tasks if t.rival(board.actor)), key=lambda task: not task.exclusive)


def covering(claims: list[Task], path: str) -> list[Task]:
    return [task for task in claims if any(globs.matches(glob, path) for glob in task.touches)]


def reservations(claims: list[Task], paths: list[str]) -> list[tuple[str, Task]]:
    """Each of these paths that is reserved, with the claim that reserves it."""
    exclusive = [task for task in claims if task.exclusive]
    return [(path, task) for path in paths for task in covering(exclusive, path)[:1]]
