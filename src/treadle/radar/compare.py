"""Comparison of a snapshot with another or with the trunk: shared changes, and conflicts."""

from __future__ import annotations

import filecmp
import os
import posixpath
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from treadle.errors import Unavailable
from treadle.git.divergence import SharedHistory, TreeDiff
from treadle.git.read_only import ABSENT, SUBMODULE_MODE, ReadOnlyGit, TreeEntry
from treadle.git.runner import GitTimeout, split_nul
from treadle.git.trial_merge import TrialMerge
from treadle.radar.records import Comparison
from treadle.radar.snapshots import Snapshot
from treadle.util import files

_FILTERED = "uncommitted changes pass through a git filter, which Treadle does not run"
_MERGE_DRIVER = "a merge driver decides, which Treadle does not run"
_SUBMODULE = "both moved a submodule, which Treadle does not look into"


def _parent_folders(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    while paths := {path.rpartition("/")[0] for path in paths} - {""}:
        folders.update(paths)
    return folders


def _below(paths: Iterable[str], folders: set[str]) -> set[str]:
    return {path for path in paths if _parent_folders([path]) & folders} if folders else set()


class _Side:
    """One worktree's changes since the merge base."""

    def __init__(
        self, snapshot: Snapshot, other: Snapshot, history: SharedHistory, bases: list[str]
    ) -> None:
        assert snapshot.head
        self.snapshot = snapshot
        self.delta = history.diff(bases[0], snapshot.head)
        # Another clone cannot merge what was committed on this one's trunk until it has fetched it.
        checkout = snapshot.worktree.checkout
        is_apart = checkout.common_dir != other.worktree.checkout.common_dir
        made_in = checkout if is_apart and snapshot.has_active_agent else None
        own = history.own_paths(
            snapshot.head, bases, snapshot.trunks.values(), made_in, other.trunks.values()
        )
        self.paths = {*(self.delta if own is None else own), *snapshot.changes}
        """The paths that the work here changed, without those that came from the trunk."""
        for path, (committed, now) in snapshot.changes.items():
            self.delta[path] = (self.delta.get(path, (committed,))[0], now)
        if len(bases) == 1:
            self.paths &= {path for path, (old, new) in self.delta.items() if old != new}
        self.added, self.deleted = (
            {path for path in self.paths & set(self.delta) if self.delta[path][index] == ABSENT}
            for index in (0, 1)
        )
        self.folders_added_to = _parent_folders(self.added)

    def uncommitted_content(self, paths: set[str]) -> TreeDiff:
        """Return the changes whose content git has not stored, each with its entry in HEAD."""
        changes = self.snapshot.changes
        nows = {path: changes[path][1] for path in paths & set(changes)}
        return {path: changes[path] for path, now in nows.items() if now != ABSENT and not now[1]}


def _conflict_candidates(
    sides: list[_Side], shared: set[str], list_files: Callable[[set[str]], dict[str, TreeEntry]]
) -> tuple[set[str], dict[str, TreeEntry]]:
    """Return the paths that could conflict, and files that show that their folders remain."""
    paths, at_risk = set(shared), dict[str, TreeEntry]()
    for one, other in (sides, sides[::-1]):
        in_the_way = one.added & other.folders_added_to
        paths |= in_the_way | _below(other.added, in_the_way)
        # Git detects a folder that one side moved, and conflicts on files the other added there.
        emptied = _parent_folders(one.deleted) & other.folders_added_to
        inside = list_files(emptied) if emptied else {}
        at_risk |= inside
        orphaned = _below(other.added, emptied - _parent_folders(set(inside) - one.deleted))
        if orphaned or one.deleted & shared:  # any added file could be a rename's target
            paths |= orphaned | one.deleted | one.added
    rest = {posixpath.dirname(path): path for path in at_risk if path not in paths}
    return paths, {path: at_risk[path] for path in rest.values()}


def _attributes(reader: ReadOnlyGit, paths: set[str], name: str) -> Iterator[tuple[str, str]]:
    listed = split_nul(reader.run("check-attr", "-z", "--stdin", name, lines=paths, end="\0"))
    return zip(listed[::3], listed[2::3], strict=True)


def _merge_drivers(reader: ReadOnlyGit, paths: set[str]) -> tuple[dict[str, str], set[str]]:
    """Return git's driver for each path not merged as text, and the paths with a custom one."""
    commands = reader.driver_names("merge", "driver")
    meaning = {"unset": "binary", "unspecified": reader.settings.get("merge.default", "text")}
    drivers = {path: meaning.get(name, name) for path, name in _attributes(reader, paths, "merge")}
    custom = {path for path, name in drivers.items() if name in commands}
    built_in = {path: name for path, name in drivers.items() if name in ("binary", "union")}
    return built_in | dict.fromkeys(custom, "binary"), custom


def _filtered_paths(side: _Side, paths: set[str]) -> set[str]:
    reader, unstored = side.snapshot.reader, set(side.uncommitted_content(paths))
    filters = _attributes(reader, unstored, "filter") if reader.filters and unstored else ()
    return {path for path, name in filters if name in reader.filters}


def _have_same_content(sides: list[_Side], path: str) -> bool:
    one, other = (os.path.join(side.snapshot.worktree.root, path) for side in sides)
    return os.path.isfile(one) and os.path.isfile(other) and filecmp.cmp(one, other, shallow=False)


def _trial_merge(
    sides: list[_Side],
    history: SharedHistory,
    bases: list[str],
    paths: set[str],
    kept: dict[str, TreeEntry],
) -> tuple[set[str], set[str], dict[str, set[str]]]:
    """Merge the sides in a scratch repository.

    Returns the paths that conflict, those that a side has reverted, and those with no verdict.
    """
    # With several bases git first merges those, for which it needs their own base.
    root = history.merge_bases(*bases)[:1] if bases[1:] else []
    older = {commit: history.diff(bases[0], commit) for commit in [*root, *bases]}
    deltas = [*older.values(), *(side.delta for side in sides)]
    base = {path: delta[path][0] for delta in deltas for path in paths & set(delta)}

    def tree(delta: TreeDiff) -> dict[str, TreeEntry]:
        return kept | base | {path: delta[path][1] for path in paths & set(delta)}

    reader, unstored = sides[0].snapshot.reader, [side.uncommitted_content(paths) for side in sides]
    entries = {entry for delta in deltas + unstored for p in paths for entry in delta.get(p, ())}
    with files.temporary_folder() as folder:
        trial = TrialMerge(folder, reader, bases[0])
        trial.add_blobs(
            history.read_blobs({oid for mode, oid in entries if oid and mode != SUBMODULE_MODE})
        )
        parents = [trial.commit(commit, tree(older[commit]), []) for commit in root]
        parents = [trial.commit(commit, tree(older[commit]), parents) for commit in bases]
        ours, theirs = (
            tree(side.delta) | trial.add_files(side.snapshot.reader, uncommitted)
            for side, uncommitted in zip(sides, unstored, strict=True)
        )
        drivers, custom = _merge_drivers(reader, paths)
        conflicts = trial.conflicts(
            trial.commit("ours", ours, parents), trial.commit("theirs", theirs, parents), drivers
        )
    reverted = {p for p in paths if not root and base.get(p) in (ours.get(p), theirs.get(p))}
    modes = {p: {side.get(p, ABSENT)[0] for side in (ours, theirs)} for p in conflicts}
    no_verdict = {
        _MERGE_DRIVER: {path for path in conflicts & custom if ABSENT[0] not in modes[path]},
        _SUBMODULE: {path for path in conflicts if modes[path] == {SUBMODULE_MODE}},
    }
    return conflicts, reverted, no_verdict


def _compare(
    one: Snapshot,
    other: Snapshot,
    digest_state: Callable[[Iterable[str]], str],
    is_ignored: Callable[[str], bool],
    git_cache: dict[object, bytes],
) -> Comparison:
    """Find the files that two snapshots both changed, and those that would conflict."""
    for snapshot in (one, other):
        if snapshot.unfinished:
            cause = f"{snapshot.worktree.name} is in the middle of a {snapshot.unfinished}"
            return Comparison(unchecked={cause: []})
        if not (snapshot.head or snapshot.changes):
            return Comparison(state=digest_state([]))
    history = SharedHistory(one.reader, other.worktree.checkout, git_cache)
    bases = history.merge_bases(one.head, other.head) if one.head and other.head else []
    if not bases:
        return Comparison(unchecked={"they have no commit in common": []})

    def list_files(folders: set[str]) -> dict[str, TreeEntry]:
        return history.list_files(bases[0], folders - _below(folders, folders))

    sides = [_Side(one, other, history, bases), _Side(other, one, history, bases)]
    shared = sides[0].paths & sides[1].paths
    paths, kept = _conflict_candidates(sides, shared, list_files)
    if all(map(is_ignored, paths)):
        return Comparison(state=digest_state([]))
    state = digest_state(paths)  # before the files are read, so that no edit meanwhile is missed
    # Without running its filter, git reports a file as changed even if it was only touched.
    filtered = _filtered_paths(sides[0], paths) | _filtered_paths(sides[1], paths)
    try:
        conflicts, reverted, no_verdict = _trial_merge(
            sides, history, bases, paths - filtered, kept
        )
    except GitTimeout:
        raise
    except Unavailable as error:
        cause = str(error.details["cause"])
        return Comparison(unchecked={cause: sorted(p for p in shared if not is_ignored(p))})
    no_verdict[_FILTERED] = {
        path for path in filtered & shared if not _have_same_content(sides, path)
    }
    found = (shared - reverted) | conflicts
    judged = {p for p in found.difference(filtered, *no_verdict.values()) if not is_ignored(p)}
    unchecked = {why: sorted(p for p in no_verdict[why] if not is_ignored(p)) for why in no_verdict}
    unchecked = {why: listed for why, listed in unchecked.items() if listed}
    return Comparison(judged, judged & conflicts, unchecked, state, paths)


class Comparer:
    """Comparisons that tell a conflict between agents from one with the trunk.

    Its methods raise `Unavailable` if git fails before it is known which files are shared.
    """

    def __init__(
        self,
        digest_state: Callable[[Iterable[str]], str],
        is_ignored: Callable[[str], bool],
        git_cache: dict[object, bytes],
    ) -> None:
        self._digest_state, self._git_cache = digest_state, git_cache
        self._compare = partial(
            _compare, digest_state=digest_state, is_ignored=is_ignored, git_cache=git_cache
        )

    def _merge_bases(self, one: Snapshot, other: Snapshot, *commits: str) -> list[str]:
        history = SharedHistory(one.reader, other.worktree.checkout, self._git_cache)
        return history.merge_bases(*commits)

    def _trunk_conflicts(self, behind: Snapshot, ahead: Snapshot) -> set[str]:
        """Return the paths in which `behind` conflicts with the trunk's commits in `ahead`."""
        assert ahead.head
        forks = {
            fork
            for tip in ahead.trunks.values()
            for fork in self._merge_bases(behind, ahead, ahead.head, tip)
        }
        return {
            path
            for fork in forks
            if any(
                self._merge_bases(behind, ahead, fork, tip) == [fork]  # its clone has them too
                for tip in behind.trunks.values()
            )
            for path in self._compare(behind, ahead.at_commit(fork)).conflicts
        }

    def between(self, one: Snapshot, other: Snapshot) -> Comparison:
        """Compare two worktrees, without the conflicts that the trunk's commits cause."""
        found = self._compare(one, other)
        if found.conflicts and one.head != other.head:
            inherited = self._trunk_conflicts(one, other) | self._trunk_conflicts(other, one)
            found.paths = [path for path in found.paths if path not in inherited]
            found.conflicts = [path for path in found.conflicts if path not in inherited]
        return found

    def with_trunk(self, snapshot: Snapshot) -> Comparison:
        """Compare a worktree with the trunk: here, and if nothing conflicts, at origin."""
        state, read = self._digest_state([]), set[str]()
        for name, tip in snapshot.trunks.items():
            if not snapshot.head or self._merge_bases(snapshot, snapshot, snapshot.head, tip) == [
                tip
            ]:
                continue
            found = self._compare(snapshot, snapshot.at_commit(tip))
            if found.state is None:
                return found
            read.update(found.read)
            state = found.state if read == set(found.read) else self._digest_state(read)
            if found.conflicts:
                return Comparison(found.conflicts, found.conflicts, None, state, read, name)
        return Comparison(state=state, read=read)
