"""List the changes in a worktree, without writing to the index or taking git's locks."""

import os
from collections.abc import Collection, Iterable
from functools import cache

from treadle.git import layout
from treadle.git.runner import run_git, split_nul

_MAX_NEW_FILES_COUNTED = 200
_MAX_BYTES_COUNTED = 1_000_000
_MAX_PATHSPECS = 100


def _status(root: str, paths: list[str], timeout: float, *options: str) -> list[str]:
    arguments = ["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames"]
    arguments += ["-z", "--untracked-files=all", *options, "--", *paths]
    return split_nul(run_git(root, *arguments, timeout=timeout))


def _parse_status_paths(status: list[str]) -> list[str]:
    fields_before_path = {"1": 8, "u": 10, "?": 1}
    return [line.split(" ", fields_before_path[line[0]])[-1] for line in status if line[0] != "#"]


def pathspecs_for(paths: Collection[str]) -> list[str]:
    """Return pathspecs for these paths, or none if so many would only slow git down."""
    return list(paths) if len(paths) <= _MAX_PATHSPECS else []


def uncommitted_under(root: str, prefixes: Iterable[str], timeout: float) -> set[str]:
    """Return the changed or new paths at or below `prefixes`. Others may be included."""
    options = ["--ignore-submodules=dirty"] if layout.registered_git_dir(root) else []
    paths = set()
    for prefix, inner in group_by_submodule(root, prefixes).items():
        folder = os.path.normpath(os.path.join(root, prefix))
        changed = _parse_status_paths(
            _status(folder, pathspecs_for(inner) if all(inner) else [], timeout, *options)
        )
        paths |= {prefix + path for path in changed}
        for submodule in group_by_submodule(folder, [f"{path}/" for path in changed]).keys() - {""}:
            paths |= uncommitted_under(root, [prefix + submodule], timeout)
    return paths


def uncommitted(root: str, paths: list[str], timeout: float) -> set[str]:
    """Return those of `paths` that differ from HEAD or are new."""
    return uncommitted_under(root, paths, timeout) & set(paths)


def untracked(root: str, paths: list[str], timeout: float) -> set[str]:
    """Return those of these files that git does not track, including ignored ones."""
    files = [path for path in paths if os.path.isfile(os.path.join(root, path))]
    listing = ["ls-files", "-z", "--others", "--", *files]
    return set(split_nul(run_git(root, *listing, timeout=timeout))) if files else set()


def staged_or_conflicted(root: str, timeout: float) -> set[str]:
    """Return the paths that are staged or in conflict."""
    listing = ["diff-index", "--cached", "--name-only", "-z", "HEAD", "--"]
    return set(split_nul(run_git(root, *listing, timeout=timeout)))


def group_by_submodule(root: str, paths: Iterable[str]) -> dict[str, list[str]]:
    """Group paths by their submodule's path, with a trailing slash; the rest under "".

    A run's submodules are not separated: git would use their settings, which the run can change.
    """

    @cache
    def prefix_of(folder: str) -> str:
        if not folder or layout.registered_git_dir(root):
            return ""
        is_repository = os.path.lexists(os.path.join(root, folder, ".git"))
        return f"{folder}/" if is_repository else prefix_of(folder.rpartition("/")[0])

    groups: dict[str, list[str]] = {}
    for path in paths:
        prefix = prefix_of(path.rpartition("/")[0])
        groups.setdefault(prefix, []).append(path.removeprefix(prefix))
    return groups


def committed_since(root: str, commit: str, timeout: float) -> set[str]:
    """Return the paths that differ between a commit and HEAD."""
    arguments = ["diff-tree", "-r", "--name-only", "-z", "--end-of-options", commit, "HEAD", "--"]
    return set(split_nul(run_git(root, *arguments, timeout=timeout)))


def _count_lines(path: str) -> int:
    if os.path.islink(path) or not os.path.isfile(path):
        return 0
    try:
        with open(path, "rb") as file:
            data = file.read(_MAX_BYTES_COUNTED)
    except OSError:
        return 0
    return 0 if b"\0" in data else len(data.splitlines())


class ChangeSummary:
    """A worktree's changed paths and line counts against HEAD, without any content."""

    def __init__(self, root: str, timeout: float) -> None:
        status = _status(root, [], timeout)
        commit = next(line for line in status if line.startswith("# branch.oid ")).split()[-1]
        self.head = None if commit == "(initial)" else commit
        self.paths = _parse_status_paths(status)
        new = _parse_status_paths([line for line in status if line[0] == "?" or not self.head])
        self.added = sum(_count_lines(os.path.join(root, p)) for p in new[:_MAX_NEW_FILES_COUNTED])
        self.removed = 0
        if len(new) < len(self.paths):
            # `git diff` would refresh the user's index, even without optional locks.
            counts = run_git(root, "diff-index", "--numstat", "HEAD", timeout=timeout)
            for line in os.fsdecode(counts).split("\n"):
                added, _, rest = line.partition("\t")
                if added.isdigit():
                    self.added += int(added)
                    self.removed += int(rest.partition("\t")[0])


def staged(root: str, git_dir: str) -> list[str]:
    """Return the paths that a commit would change, except those that only a merge brings."""

    def diff_against(*commit: str) -> list[str]:
        arguments = ["diff", "--cached", "--name-only", "--no-renames", "-z", *commit, "--"]
        return split_nul(run_git(root, *arguments, inherit_location=True))

    paths = diff_against()
    if os.path.exists(os.path.join(git_dir, "MERGE_HEAD")):
        return sorted(set(paths) & set(diff_against("MERGE_HEAD")))
    return paths
