"""Rewrite the paths in setup and check commands to the checkout and its environments."""

import os
import re
from functools import partial

from treadle.environments import paths, shell
from treadle.environments.paths import PathMap
from treadle.environments.preparation import Preparation


def _resolve_for_user(prep: Preparation, command: str, path: str) -> str | None:
    """Resolve a path in the user's checkout; None if that depends on a `cd`."""
    if not os.path.isabs(path) and re.search(r"\b(cd|pushd)\s", command):
        return None
    return prep.request.user_path(path)


def named_paths(prep: Preparation) -> list[str]:
    """Return the paths that the commands name, resolved in the user's checkout."""
    found = (
        _resolve_for_user(prep, command, path)
        for command in prep.request.commands
        for path in shell.find_paths(command, prep.home)
    )
    return [*filter(None, found)]


def _is_user_only(prep: Preparation, path: str, moved: str) -> bool:
    """Whether a path exists only as an untracked one in the user's worktree, such as data."""
    inside = paths.relative_to(moved, prep.request.checkout)
    if not inside or not os.path.exists(path) or os.path.lexists(moved):
        return False
    is_provided = any(paths.is_under(inside, made) for made in prep.result.created)
    is_deleted = any(paths.is_under(changed, inside) for changed in prep.changed)
    return not (is_provided or is_deleted or prep.git.is_tracked_by_user(inside))


def _rewrite_path(prep: Preparation, command: str, path: str, is_output: bool) -> str | None:
    if (user_path := _resolve_for_user(prep, command, path)) is None:
        return None
    moved = PathMap(prep.venv_paths).rewrite_path(user_path)
    if moved == user_path and os.path.isabs(path):
        moved = prep.path_map.rewrite_path(user_path)
        if not is_output and _is_user_only(prep, user_path, moved):
            return None
    return None if moved in (user_path, prep.request.checkout_path(path)) else moved


def rewrite_commands(prep: Preparation) -> None:
    """Record the rewritten form of each command whose paths differ in this checkout."""
    for command in prep.request.commands:
        moved = shell.replace_paths(command, prep.home, partial(_rewrite_path, prep, command))
        if moved != command:
            prep.result.commands[command] = moved
