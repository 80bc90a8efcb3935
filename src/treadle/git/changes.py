"""What has changed in a worktree. Nothing here writes to the index or takes git's locks."""

import os
from collections.abc import Collection, Iterable
from functools import cache

from treadle.git import layout
from treadle.git.program import fields, output

_MAX_NEW_FILES_COUNTED = 200
_MAX_BYTES_COUNTED = 1_000_000
_MAX_PATHSPECS = 100


def _status(root: str, paths: list[str], timeout: float, *options: str) -> list[str]:
    arguments = ["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames"]
    arguments += ["-z", "--untracked-files=all", *options, "--", *paths]
    return fields(output(root, *arguments, timeout=timeout))


def _paths(status: list[str]) -> list[str]:
    fields_before_path = {"1": 8, "u": 10, "?": 1}
    return [line.split(" ", fields_before_path[line[0]])[-1] for line in status if line[0] != "#"]


def narrowed(paths: Collection[str]) -> list[str]:
    """Pathspecs that reach these paths: none, where so many would only slow git down."""
    return list(paths) if len(paths) <= _MAX_PATHSPECS else []


def under(root: str, starts: Iterable[str], timeout: float) -> set[str]:
    """The paths that differ from HEAD or are new, at or below these and perhaps elsewhere."""
    options = ["--ignore-submodules=dirty"] if layout.registered_git_dir(root) else []
    found = set()
    for prefix, inner in by_repository(root, starts).items():
        folder = os.path.normpath(os.path.join(root, prefix))
        changed = _paths(_status(folder, narrowed(inner) if all(inner) else [], timeout, *options))
        found |= {prefix + path for path in changed}
        for submodule in by_repository(folder, [f"{path}/" for path in changed]).keys() - {""}:
            found |= under(root, [prefix + submodule], timeout)
    return found


def uncommitted(root: str, paths: list[str], timeout: float) -> set[str]:
    """Those of `paths` that differ from HEAD or are new."""
    return under(root, paths, timeout) & set(paths)


def untracked(root: str, paths: list[str], timeout: float) -> set[str]:
    """Those of these files that git does not track, even if it ignores them."""
    files = [path for path in paths if os.path.isfile(os.path.join(root, path))]
    listing = ["ls-files", "-z", "--others", "--", *files]
    return set(fields(output(root, *listing, timeout=timeout))) if files else set()


def in_index(root: str, timeout: float) -> set[str]:
    """The paths that are staged or in conflict."""
    listing = ["diff-index", "--cached", "--name-only", "-z", "HEAD", "--"]
    return set(fields(output(root, *listing, timeout=timeout)))


def by_repository(root: str, paths: Iterable[str]) -> dict[str, list[str]]:
    """The paths within each submodule, by its own path with a slash. The rest are under "".

    A run's submodules are not told apart: git would take their settings, which the run can change.
    """

    @cache
    def prefix_of(folder: str) -> str:
        if not folder or layout.registered_git_dir(root):
            return ""
        is_repository = os.path.lexists(os.path.join(root, folder, ".git"))
        return f"{folder}/" if is_repository else prefix_of(folder.rpartition("/")[0])

    found: dict[str, list[str]] = {}
    for path in paths:
        prefix = prefix_of(path.rpartition("/")[0])
        found.setdefault(prefix, []).append(path.removeprefix(prefix))
    return found


def committed_since(root: str, commit: str, timeout: float) -> set[str]:
    """The paths that differ between a commit and HEAD."""
    arguments = ["diff-tree", "-r", "--name-only", "-z", "--end-of-options", commit, "HEAD", "--"]
    return set(fields(output(root, *arguments, timeout=timeout)))


def _count_lines(path: str) -> int:
    if os.path.islink(path) or not os.path.isfile(path):
        return 0
    try:
        with open(path, "rb") as file:
            data = file.read(_MAX_BYTES_COUNTED)
    except OSError:
        return 0
    return 0 if b"\0" in data else len(data.splitlines())


class Summary:
    """A worktree against its HEAD: paths and counts, never content."""

    def __init__(self, root: str, timeout: float) -> None:
        status = _status(root, [], timeout)
        commit = next(line for line in status if line.startswith("# branch.oid ")).split()[-1]
        self.head = None if commit == "(initial)" else commit
        self.paths = _paths(status)
        new = _paths([line for line in status if line[0] == "?" or not self.head])
        self.added = sum(_count_lines(os.path.join(root, p)) for p in new[:_MAX_NEW_FILES_COUNTED])
        self.removed = 0
        if len(new) < len(self.paths):
            # `git diff` would refresh the user's index, even without optional locks.
            counts = output(root, "diff-index", "--numstat", "HEAD", timeout=timeout)
            for line in os.fsdecode(counts).split("\n"):
                added, _, rest = line.partition("\t")
                if added.isdigit():
                    self.added += int(added)
                    self.removed += int(rest.partition("\t")[0])


def staged(root: str, git_dir: str) -> list[str]:
    """The paths that a commit would change now. What a merge only brings along is left out."""

    def against(*commit: str) -> list[str]:
        arguments = ["diff", "--cached", "--name-only", "--no-renames", "-z", *commit, "--"]
        return fields(output(root, *arguments, own_index=True))

    paths = against()
    if os.path.exists(os.path.join(git_dir, "MERGE_HEAD")):
        return sorted(set(paths) & set(against("MERGE_HEAD")))
    return paths
