"""Look-ups of the claims that cover a file, for the edit hook and the pre-commit hook."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache

from treadle.board.model import Board, Task


def others_path_claims(board: Board) -> list[Task]:
    """Return others' valid claims with paths in the caller's repository, exclusive first."""
    tasks = board.held_tasks("repository = ?", board.location.repository)
    return sorted(
        (t for t in tasks if t.other_holder(board.actor)), key=lambda task: not task.exclusive
    )


def real_paths(files: list[str]) -> list[str]:
    """Return the real paths that a change to these absolute ones affects: link and target."""
    paths, real_folder = [], cache(os.path.realpath)
    for folder, name in map(os.path.split, files):
        paths.append(entry := os.path.normpath(os.path.join(real_folder(folder), name)))
        if os.path.islink(entry):
            paths.append(os.path.realpath(entry))
    return list(dict.fromkeys(paths))


def group_by_folder(files: list[str]) -> Iterable[list[str]]:
    """Group files by folder, so that what is true of a folder is looked up once."""
    by_folder: dict[str, list[str]] = {}
    for file in files:
        by_folder.setdefault(os.path.dirname(file), []).append(file)
    return by_folder.values()


def claims_on(claims: list[Task], path: str) -> list[Task]:
    """Return the claims whose globs cover a path.

    A path that ends in `/` is a folder, and `./` is the whole repository.
    """
    if not claims:
        return []
    from treadle.claims import globs  # the hooks of an agent that works alone need none

    pattern = globs.escape(path).removeprefix("./") + ("**" if path.endswith("/") else "")
    return [task for task in claims if any(globs.overlap(glob, pattern) for glob in task.touches)]


def reserved_paths(claims: list[Task], paths: list[str]) -> list[tuple[str, Task]]:
    """Return each of these paths that is reserved, with the claim that reserves it."""
    exclusive = [task for task in claims if task.exclusive]
    return [(path, task) for path in paths for task in claims_on(exclusive, path)[:1]]
