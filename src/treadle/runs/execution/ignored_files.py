"""Preserve new files in a run's worktree that git ignores, and so no commit holds."""

import os
from contextlib import suppress
from fnmatch import fnmatch
from functools import cache
from itertools import accumulate, count, filterfalse

from treadle.git.layout import is_under
from treadle.git.run_worktrees.worktree import Worktree
from treadle.runs.execution.commits import WorktreeState
from treadle.runs.execution.workspaces import Workspace
from treadle.util.text import abbreviate_list, escape_surrogates

FOLDER = "ignored"
_GENERATED = (
    *("__pycache__", "node_modules", "*.egg-info", ".*cache*", ".hypothesis", ".tox", ".nox"),
    *(".gradle", ".next", ".nuxt", ".turbo", ".svelte-kit", ".nyc_output", ".coverage*", "htmlcov"),
    *(".terraform", ".dart_tool", ".stack-work", "*.py[co]", "*.o", "*.class", "*.tsbuildinfo"),
    ".DS_Store",
)
_GENERATED_MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt")
_OUTPUT_FOLDERS = ("build", "dist", "out", "target", "obj", "coverage", "vendor", "deps", "Pods")
_MAX_HANDWRITTEN_FILES = 20
"""An output folder with more new files is build output. With fewer, it may hold source."""
_BINARY_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ\x90\x00", b"!<ar")
_MAX_BYTES, _BLOCK_BYTES = 100_000_000, 4096
"""The limit for one run's files. Nothing removes them, and a worker makes many runs."""


def _is_generated(path: str) -> bool:
    if any(fnmatch(os.path.basename(path), name) for name in _GENERATED):
        return True
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(4) in _BINARY_MAGIC
    return any(os.path.exists(os.path.join(path, mark)) for mark in _GENERATED_MARKERS)


def _new_file_sizes(root: str, path: str, state: WorktreeState) -> dict[str, int]:
    """Return the new files at or below a path, with the disk space that each takes."""
    full = os.path.join(root, path)
    is_provided = path in state.copied or any(is_under(path, folder) for folder in state.created)
    if os.path.islink(full) or is_provided or _is_generated(full):
        return {}
    with suppress(OSError):
        if os.path.isdir(full):
            sizes: dict[str, int] = {}
            for name in sorted(os.listdir(full)):
                sizes |= _new_file_sizes(root, f"{path}/{name}", state)
            is_output = os.path.basename(path).lstrip("._") in _OUTPUT_FOLDERS
            return {} if is_output and len(sizes) > _MAX_HANDWRITTEN_FILES else sizes
        if os.path.isfile(full) and (stat := os.stat(full)).st_ctime_ns > state.prepared_at:
            return {path: max(stat.st_size, _BLOCK_BYTES)}
    return {}


def _find_new_files(workspace: Workspace) -> tuple[list[str], list[str]]:
    """Return the ignored files made since setup: those to keep, and those too large.

    Caches and dependencies are left out.
    """
    state, worktree = WorktreeState.load(workspace), Worktree.open_at(workspace.worktree)
    if state is None or not worktree.is_intact():
        return [], []

    @cache
    def is_in_generated(path: str) -> bool:
        # Git lists the contents of a folder that ignores them itself, as pytest's cache does.
        if not (folder := os.path.dirname(path)):
            return False
        return is_in_generated(folder) or _is_generated(os.path.join(worktree.root, folder))

    sizes: dict[str, int] = {}
    for path in filterfalse(is_in_generated, worktree.ignored_paths()):
        sizes |= _new_file_sizes(worktree.root, path, state)
    paths = sorted(sizes, key=sizes.__getitem__)
    fitting = sum(total <= _MAX_BYTES for total in accumulate(map(sizes.__getitem__, paths)))
    return sorted(paths[:fitting]), sorted(paths[fitting:])


def record(workspace: Workspace) -> str:
    """Record the ignored files after a round, and return a short list of them as text.

    Call it with the worktree locked.
    """
    state, (kept, large) = WorktreeState.load(workspace), _find_new_files(workspace)
    message, where = "", os.path.join(workspace.folder, FOLDER)
    if kept:
        message += f" Git ignores {abbreviate_list(kept)}, which it made: kept in {where}."
    if large:
        message += f" Ignored by git, and too large to keep: {abbreviate_list(large)}."
    if state and state.ignored != escape_surrogates(message):
        state.ignored = escape_surrogates(message)
        state.save(workspace)
    return escape_surrogates(abbreviate_list(kept + large))


def merge_note(workspace: Workspace) -> str:
    """Return the note for a merged run's detail: sentences after a space, or nothing."""
    state = WorktreeState.load(workspace)
    return state.ignored if state else ""


def preserve(workspace: Workspace) -> None:
    """Move the ignored files into the run's folder, beside its log.

    Call it with the worktree locked, before the worktree is removed.
    """
    folder, (paths, _) = os.path.join(workspace.folder, FOLDER), _find_new_files(workspace)
    if paths and os.path.isdir(folder):  # from an earlier worktree of the run
        names = (os.path.join(folder, f"again-{number}") for number in count(1))
        folder = next(filterfalse(os.path.lexists, names))
    for path in paths:
        kept = os.path.join(folder, path)
        os.makedirs(os.path.dirname(kept), exist_ok=True)
        os.replace(os.path.join(workspace.worktree, path), kept)
