"""Separate a task's commits from those of other tasks that were done on the same branch."""

from collections.abc import Mapping
from dataclasses import dataclass

from treadle.git import snapshots
from treadle.git.repository import Repository


@dataclass(frozen=True)
class OwnChange:
    """A task's change, from `base` to `head`. It `includes` any tasks that cannot be left out."""

    base: str
    head: str
    includes: tuple[int, ...] = ()


def _segments(
    repository: Repository, fork: str, tip: str, owners: Mapping[str, int], task: int
) -> list[tuple[int, str, str]]:
    """Split a branch at each commit that was handed in: each part's task, start and end."""
    listed = repository.run_text("rev-list", "--first-parent", "--parents", f"{fork}..{tip}")
    chain = [line.split() for line in reversed(listed.splitlines())]
    segments, start = [], chain[0][1] if chain and chain[0][1:] else fork
    for commit, *_ in chain:
        if commit in owners or commit == tip:
            segments.append((owners.get(commit, task), start, commit))
            start = commit
    return segments


def find(
    repository: Repository, fork: str, tip: str, owners: Mapping[str, int], task: int
) -> OwnChange:
    """Return the task's part of a branch that left the target at `fork`.

    `owners` has the task that first handed in each commit. Where other tasks' commits lie between
    the task's own, the base is a new commit that has their changes.
    """
    segments = _segments(repository, fork, tip, owners, task) if tip != fork else []
    others = [segment for segment in segments if segment[0] != task]
    if len(others) == len(segments):
        return OwnChange(tip, tip)
    if not others:
        return OwnChange(fork, tip)
    if others == segments[: len(others)] and repository.contains(others[-1][2], fork):
        return OwnChange(others[-1][2], tip)
    base, includes = fork, []
    for other, start, end in others:
        tree, conflicts = repository.cherry_pick_tree(base, start, end)
        if conflicts:
            includes.append(other)
        elif tree != repository.tree(base):
            base = snapshots.commit(repository, tree, base, "The work of another task\n")
    head = snapshots.commit(repository, repository.tree(tip), base, "The work handed in\n")
    return OwnChange(base, tip if base == fork else head, tuple(dict.fromkeys(includes)))
