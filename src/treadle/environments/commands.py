"""Pointing the paths in the setup and the checks at the checkout and its environments."""

import os
import re
from functools import partial

from treadle.environments import paths, shell
from treadle.environments.paths import PathMap
from treadle.environments.preparation import Preparation


def _absolute(work: Preparation, command: str, path: str) -> str | None:
    """What a path means in the user's checkout; None if that depends on a `cd`."""
    if not os.path.isabs(path) and re.search(r"\b(cd|pushd)\s", command):
        return None
    return work.request.in_source(path)


def named_paths(work: Preparation) -> list[str]:
    """The paths that the commands name, as they are for the user."""
    found = (
        _absolute(work, command, path)
        for command in work.request.commands
        for path in shell.paths_in(command, work.home)
    )
    return [*filter(None, found)]


def _is_only_the_users(work: Preparation, path: str, moved: str) -> bool:
    """Whether a path is an untracked one in their worktree, such as a data file."""
    inside = paths.relative(moved, work.request.checkout)
    if not inside or not os.path.exists(path) or os.path.lexists(moved):
        return False
    is_provided = any(paths.is_under(inside, made) for made in work.result.created)
    is_deleted = any(paths.is_under(changed, inside) for changed in work.changed)
    return not (is_provided or is_deleted or work.repository.is_users_tracked(inside))


def _move(work: Preparation, command: str, path: str, is_output: bool) -> str | None:
    if (users := _absolute(work, command, path)) is None:
        return None
    moved = PathMap(work.environments).path(users)
    if moved == users and os.path.isabs(path):
        moved = work.moves.path(users)
        if not is_output and _is_only_the_users(work, users, moved):
            return None
    return None if moved in (users, work.request.in_checkout(path)) else moved


def repoint(work: Preparation) -> None:
    """Record each command that has to be spelled otherwise in this checkout."""
    for command in work.request.commands:
        moved = shell.replace_paths(command, work.home, partial(_move, work, command))
        if moved != command:
            work.result.commands[command] = moved
