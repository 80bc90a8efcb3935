"""Files that were made in a run's worktree and that git ignores, so that no commit holds them."""

import os
from contextlib import suppress
from fnmatch import fnmatch
from functools import cache
from itertools import accumulate, count, filterfalse

from treadle.environments.paths import is_under
from treadle.git.worktree import Worktree
from treadle.runs.commits import Notes
from treadle.runs.workspace import Workspace
from treadle.text import some, storable

FOLDER = "ignored"
_GENERATED = (
    *("__pycache__", "node_modules", "*.egg-info", ".*cache*", ".hypothesis", ".tox", ".nox"),
    *(".gradle", ".next", ".nuxt", ".turbo", ".svelte-kit", ".nyc_output", ".coverage*", "htmlcov"),
    *(".terraform", ".dart_tool", ".stack-work", "*.py[co]", "*.o", "*.class", "*.tsbuildinfo"),
    ".DS_Store",
)
_MARKS_OF_GENERATED = ("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt")
_OUTPUT_FOLDERS = ("build", "dist", "out", "target", "obj", "coverage", "vendor", "deps", "Pods")
_MOST_BY_HAND = 20
"""Such a folder is a build's if it has more new files than this. With fewer it may be source."""
_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ\x90\x00", b"!<ar")
_MOST_BYTES, _BLOCK = 100_000_000, 4096
"""What one run's files may take up. Nothing removes them, and a worker makes many runs."""


def _is_generated(path: str) -> bool:
    if any(fnmatch(os.path.basename(path), name) for name in _GENERATED):
        return True
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(4) in _COMPILED
    return any(os.path.exists(os.path.join(path, mark)) for mark in _MARKS_OF_GENERATED)


def _files(root: str, path: str, notes: Notes) -> dict[str, int]:
    """The new ones at or below this path, with the room that each takes."""
    full = os.path.join(root, path)
    is_given = path in notes.copied or any(is_under(path, folder) for folder in notes.created)
    if os.path.islink(full) or is_given or _is_generated(full):
        return {}
    with suppress(OSError):
        if os.path.isdir(full):
            found: dict[str, int] = {}
            for name in sorted(os.listdir(full)):
                found |= _files(root, f"{path}/{name}", notes)
            is_output = os.path.basename(path).lstrip("._") in _OUTPUT_FOLDERS
            return {} if is_output and len(found) > _MOST_BY_HAND else found
        if os.path.isfile(full) and (stat := os.stat(full)).st_ctime_ns > notes.prepared_at:
            return {path: max(stat.st_size, _BLOCK)}
    return {}


def _made(space: Workspace) -> tuple[list[str], list[str]]:
    """Those since its setup, without caches and dependencies: to keep, and too large for that."""
    notes, worktree = Notes.of(space), Worktree.at(space.worktree)
    if notes is None or not worktree.is_whole():
        return [], []

    @cache
    def is_in_generated(path: str) -> bool:
        """Git lists the contents of a folder that ignores them itself, as pytest's cache does."""
        if not (folder := os.path.dirname(path)):
            return False
        return is_in_generated(folder) or _is_generated(os.path.join(worktree.root, folder))

    sizes: dict[str, int] = {}
    for path in filterfalse(is_in_generated, worktree.ignored()):
        sizes |= _files(worktree.root, path, notes)
    paths = sorted(sizes, key=sizes.__getitem__)
    fitting = sum(total <= _MOST_BYTES for total in accumulate(map(sizes.__getitem__, paths)))
    return sorted(paths[:fitting]), sorted(paths[fitting:])


def note(space: Workspace) -> str:
    """Record which there are after a round, with the worktree locked. Returns them in words."""
    notes, (kept, large) = Notes.of(space), _made(space)
    words, where = "", os.path.join(space.folder, FOLDER)
    if kept:
        words += f" Git ignores {some(kept)}, which it made: kept in {where}."
    if large:
        words += f" Ignored by git, and too large to keep: {some(large)}."
    if notes and notes.ignored != storable(words):
        notes.ignored = storable(words)
        notes.save(space)
    return storable(some(kept + large))


def remark(space: Workspace) -> str:
    """For the detail of a merged run: sentences after a space, or nothing."""
    notes = Notes.of(space)
    return notes.ignored if notes else ""


def keep(space: Workspace) -> None:
    """Move them to beside the run's log. Call it with the worktree locked, before that goes."""
    folder, (paths, _) = os.path.join(space.folder, FOLDER), _made(space)
    if paths and os.path.isdir(folder):  # from an earlier worktree of the run
        names = (os.path.join(folder, f"again-{number}") for number in count(1))
        folder = next(filterfalse(os.path.lexists, names))
    for path in paths:
        kept = os.path.join(folder, path)
        os.makedirs(os.path.dirname(kept), exist_ok=True)
        os.replace(os.path.join(space.worktree, path), kept)
