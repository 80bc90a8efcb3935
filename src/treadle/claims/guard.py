"""Which claims cover a file. The edit hook and the pre-commit hook both ask here."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache

from treadle.board.model import Board, Task
from treadle.claims import globs


def declared_by_others(board: Board) -> list[Task]:
    """Others' standing claims that name paths in the caller's repository, exclusive ones first."""
    tasks = board.held("repository = ?", board.place.repository)
    return sorted((t for t in tasks if t.rival(board.actor)), key=lambda task: not task.exclusive)


def real_paths(files: list[str]) -> list[str]:
    """The real paths that a change to these absolute ones counts for: a link and its target."""
    found, real_folder = [], cache(os.path.realpath)
    for folder, name in map(os.path.split, files):
        found.append(itself := os.path.normpath(os.path.join(real_folder(folder), name)))
        if os.path.islink(itself):
            found.append(os.path.realpath(itself))
    return list(dict.fromkeys(found))


def by_folder(files: list[str]) -> Iterable[list[str]]:
    """The files of each folder, so that what is true of the folder is looked up once."""
    found: dict[str, list[str]] = {}
    for file in files:
        found.setdefault(os.path.dirname(file), []).append(file)
    return found.values()


def covering(claims: list[Task], path: str) -> list[Task]:
    """A path that ends in `/` is a folder, and `./` is the whole repository."""
    pattern = globs.escape(path).removeprefix("./") + ("**" if path.endswith("/") else "")
    return [task for task in claims if any(globs.overlap(glob, pattern) for glob in task.touches)]


def reservations(claims: list[Task], paths: list[str]) -> list[tuple[str, Task]]:
    """Each of these paths that is reserved, with the claim that reserves it."""
    exclusive = [task for task in claims if task.exclusive]
    return [(path, task) for path in paths for task in covering(exclusive, path)[:1]]
