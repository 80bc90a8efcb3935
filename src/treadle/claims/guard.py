"""Which claims cover a file. The edit hook and the pre-commit hook both ask here."""

from __future__ import annotations

import os

from treadle.board.model import Board, Task
from treadle.claims import globs


def declared_by_others(board: Board) -> list[Task]:
    """Others' standing claims that name paths in the caller's repository, exclusive ones first."""
    tasks = board.held("repository = ?", board.place.repository)
    return sorted((t for t in tasks if t.rival(board.actor)), key=lambda task: not task.exclusive)


def spellings(file: str) -> list[str]:
    """The real paths that a change to this absolute one counts for: a link and its target."""
    folder, name = os.path.split(file)
    itself = os.path.normpath(os.path.join(os.path.realpath(folder), name))
    return list(dict.fromkeys([itself, os.path.realpath(file)]))


def covering(claims: list[Task], path: str) -> list[Task]:
    """A path that ends in `/` is a folder, and `./` is the whole repository."""
    pattern = globs.escape(path).removeprefix("./") + ("**" if path.endswith("/") else "")
    return [task for task in claims if any(globs.overlap(glob, pattern) for glob in task.touches)]


def reservations(claims: list[Task], paths: list[str]) -> list[tuple[str, Task]]:
    """Each of these paths that is reserved, with the claim that reserves it."""
    exclusive = [task for task in claims if task.exclusive]
    return [(path, task) for path in paths for task in covering(exclusive, path)[:1]]
