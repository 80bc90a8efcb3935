"""Files that were made in a run's worktree and that git ignores, so that no commit holds them."""

import os
from contextlib import suppress
from fnmatch import fnmatch

from treadle.environments.paths import is_under
from treadle.git.worktree import Worktree
from treadle.runs.commits import Notes
from treadle.runs.workspace import Workspace
from treadle.text import some, storable

FOLDER = "ignored"
_GENERATED = (
    *("__pycache__", "node_modules", "*.egg-info", ".*cache*", ".hypothesis", ".tox", ".nox"),
    *(".gradle", ".next", ".nuxt", ".turbo", ".svelte-kit", ".nyc_output", ".coverage*", "htmlcov"),
    *("*.py[co]", "*.o", "*.class", "*.tsbuildinfo", ".DS_Store"),
)
_MARKS_OF_GENERATED = ("CACHEDIR.TAG", "pyvenv.cfg")
_OUTPUT_FOLDERS, _MOST_BY_HAND = ("build", "dist", "out", "target", "obj", "coverage"), 20
"""Such a folder is a build's if it has more new files than this. With fewer it may be source."""


def _is_generated(path: str) -> bool:
    is_marked = any(os.path.exists(os.path.join(path, mark)) for mark in _MARKS_OF_GENERATED)
    return is_marked or any(fnmatch(os.path.basename(path), name) for name in _GENERATED)


def _files(root: str, path: str, notes: Notes) -> list[str]:
    full = os.path.join(root, path)
    is_given = path in notes.copied or any(is_under(path, folder) for folder in notes.created)
    if os.path.islink(full) or is_given or _is_generated(full):
        return []
    with suppress(OSError):
        if os.path.isdir(full):
            names = sorted(os.listdir(full))
            found = [each for name in names for each in _files(root, f"{path}/{name}", notes)]
            is_output = os.path.basename(path) in _OUTPUT_FOLDERS and len(found) > _MOST_BY_HAND
            return [] if is_output else found
        if os.path.isfile(full) and os.stat(full).st_ctime_ns > notes.prepared_at:
            return [path]
    return []


def made(space: Workspace) -> list[str]:
    """Those since its setup, without caches and dependencies."""
    notes, worktree = Notes.of(space), Worktree.at(space.worktree)
    if notes is None or not worktree.is_whole():
        return []
    return [each for path in worktree.ignored() for each in _files(worktree.root, path, notes)]


def note(space: Workspace) -> str:
    """Record which there are after a round, with the worktree locked. Returns them in words."""
    notes, words = Notes.of(space), storable(some(made(space)))
    if notes and notes.ignored != words:
        notes.ignored = words
        notes.save(space)
    return words


def remark(space: Workspace) -> str:
    """For the detail of a merged run: a sentence after a space, or nothing."""
    notes, kept = Notes.of(space), os.path.join(space.folder, FOLDER)
    if notes and notes.ignored:
        return f" Git ignores {notes.ignored}, which it made: kept in {kept}."
    return ""


def keep(space: Workspace) -> None:
    """Move them to beside the run's log. Call it with the worktree locked, before that goes."""
    for path in made(space):
        kept = os.path.join(space.folder, FOLDER, path)
        os.makedirs(os.path.dirname(kept), exist_ok=True)
        os.replace(os.path.join(space.worktree, path), kept)
