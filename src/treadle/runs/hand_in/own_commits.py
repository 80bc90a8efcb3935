"""Separate a task's commits from the others on its branch."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, TypedDict

from treadle.git import snapshots
from treadle.git.repository import PLAIN_DIFF_OPTIONS, Repository
from treadle.git.runner import split_nul
from treadle.util.text import escape_controls

NO_TASK = 0
"""The owner of a commit that is neither this task's nor another's."""
SHORT_ID = 12
MAX_COMMITS = 2_000
_OTHER_WORK = "Other work on the branch\n"


class EarlierHandIn(TypedDict):
    """The commits that a task has handed in, by their first `SHORT_ID` digits."""

    task: int
    branch: str | None
    tip: str
    snapshot: str | None
    """The commit of its files, if all were uncommitted."""
    commits: list[str]
    may_do_both: bool
    """Whether its author held the task in question too, and has committed nothing since."""


class UnmergedWork(TypedDict):
    """Another task's latest hand-in, which has not been accepted."""

    task: int
    base: str
    commit: str
    paths: list[str]
    """Some of the paths that it changes."""


class Commit(NamedTuple):
    """A commit on a branch's first-parent chain."""

    id: str
    parent: str
    at: int


@dataclass(frozen=True)
class OwnChange:
    """A task's change, from `base` to `head`, and the commits that it is made of."""

    base: str
    head: str
    commits: tuple[str, ...] = ()
    includes: tuple[int, ...] = ()
    """The owners of other commits that could not be left out."""
    held_with: tuple[int, ...] = ()
    """The other tasks that its author held while it made these."""


def list_chain(repository: Repository, fork: str, tip: str) -> list[Commit]:
    """Return the commits from `fork` to `tip` along first parents, oldest first."""
    listed = repository.log(fork, tip, "--first-parent", "--reverse", "--format=%ct %H %P")
    rows = (line.split() for line in listed.splitlines())
    return [Commit(row[1], row[2], int(row[0]) * 1000) for row in rows if row[2:]]


def _show(repository: Repository, commits: Iterable[str], *options: str) -> bytes:
    options = ("--no-walk", "--stdin", "--no-show-signature", *PLAIN_DIFF_OPTIONS, *options)
    names = "\n".join(commits).encode()
    return repository.run("log", *options, stdin=names) if names else b""


def list_paths(repository: Repository, commits: Iterable[str]) -> dict[str, set[str]]:
    """Return the paths that each commit changes. A merge changes none."""
    paths: dict[str, set[str]] = {}
    current: set[str] = set()
    listed = _show(repository, commits, "--no-renames", "--name-only", "-z", "--format=/%H")
    for field in (record.removeprefix("\n") for record in split_nul(listed)):
        if field.startswith("/"):  # no path starts with a slash
            current = paths[field[1:]] = set()
        else:
            current.add(field)
    return paths


def _patch_ids(repository: Repository, commits: Iterable[str]) -> dict[str, str]:
    patches = _show(repository, commits, "--patch", "--unified=0", "--format=commit %H")
    listed = repository.run("patch-id", "--stable", stdin=patches).decode().splitlines()
    return {commit[:SHORT_ID]: patch for patch, commit in map(str.split, listed)}


def find_owners(
    repository: Repository,
    chain: list[Commit],
    branch: str | None,
    earlier: list[EarlierHandIn],
    task: int,
) -> dict[str, int]:
    """Return the task that has handed in each of these commits, perhaps before a rebase.

    One set of commits may do two tasks that were held together, if the second has no others.
    """
    owners: dict[str, int] = {}
    for hand_in in sorted(earlier, key=lambda hand_in: hand_in["task"] != task):
        owners = dict.fromkeys(hand_in["commits"], hand_in["task"]) | owners
    present = {commit.id[:SHORT_ID] for commit in chain}
    on_branch = [hand_in for hand_in in earlier if hand_in["branch"] == branch]
    gone = {c for each in on_branch if each["task"] != task for c in each["commits"]} - present
    if gone and (new := present - owners.keys()):
        old = _patch_ids(repository, repository.object_sizes(gone))
        by_patch = {patch: owners[commit] for commit, patch in old.items()}
        rebased = _patch_ids(repository, new)
        owners |= {c: by_patch[patch] for c, patch in rebased.items() if patch in by_patch}
    if all(owners.get(commit, task) != task for commit in present):
        shared = {c for each in earlier if each["may_do_both"] for c in each["commits"]}
        owners = {commit: owner for commit, owner in owners.items() if commit not in shared}
    return {c.id: owners[c.id[:SHORT_ID]] for c in chain if c.id[:SHORT_ID] in owners}


def separate(
    repository: Repository,
    fork: str,
    chain: list[Commit],
    owners: dict[str, int],
    task: int,
) -> OwnChange:
    """Return the task's part of a branch that left the target at `fork`.

    Where others' commits lie between the task's own, the base is a new commit with their changes.
    """
    tip = chain[-1].id
    by_owner = groupby(chain, lambda commit: owners.get(commit.id, task))
    segments = [(owner, [*commits]) for owner, commits in by_owner]
    own = [commit for owner, commits in segments if owner == task for commit in commits]
    others = [segment for segment in segments if segment[0] != task]
    if not own:
        return OwnChange(tip, tip)
    ids = tuple(commit.id[:SHORT_ID] for commit in own[-MAX_COMMITS:])
    if not others:
        return OwnChange(fork, tip, ids)
    last = others[-1][1][-1].id
    if others == segments[: len(others)] and repository.contains(last, fork):
        return OwnChange(last, tip, ids)
    base, includes = fork, []
    for owner, commits in others:
        tree, conflicts = repository.cherry_pick_tree(base, commits[0].parent, commits[-1].id)
        if conflicts:
            includes.append(owner)
        elif tree != repository.tree(base):
            base = snapshots.commit(repository, tree, base, _OTHER_WORK)
    head = tip if base == fork else put_on(repository, base, tip)
    return OwnChange(base, head, ids, tuple(dict.fromkeys(includes)))


def put_on(repository: Repository, base: str, commit: str) -> str:
    """Return a new commit on `base`, with the files of `commit`."""
    return snapshots.commit(repository, repository.tree(commit), base, "The work handed in\n")


def add_copied_work(
    repository: Repository, base: str, head: str, unmerged: list[UnmergedWork]
) -> tuple[str, list[int]]:
    """Add to `base` the changes of other tasks that `head` has, as after a squash or a merge.

    Returns the new base, and those tasks. A change that is all of `head`'s does both tasks.
    """
    paths = {*map(escape_controls, repository.changed_paths(base, head))} if unmerged else set()
    tasks: list[int] = []
    for work in (work for work in unmerged if paths.issuperset(work["paths"])):
        ends = work["base"], work["commit"]
        if all(map(repository.has_commit, ends)) and repository.contains_change(head, *ends):
            tree, conflicts = repository.cherry_pick_tree(base, *ends)
            if not conflicts and tree not in (repository.tree(head), repository.tree(base)):
                base = snapshots.commit(repository, tree, base, _OTHER_WORK)
                tasks.append(work["task"])
    return base, tasks
