"""Two snapshots: what both changed, and what git makes of merging that."""

from __future__ import annotations

import filecmp
import os
import posixpath
from collections.abc import Callable, Iterable, Iterator

from treadle import files
from treadle.errors import Unavailable
from treadle.git.history import Delta, History
from treadle.git.program import TooSlow, fields
from treadle.git.reading import ABSENT, SUBMODULE, Entry, Reader
from treadle.git.trial import Trial
from treadle.radar.records import Finding
from treadle.radar.snapshots import Snapshot

_FILTERED = "uncommitted changes pass through a git filter, which Treadle does not run"
_DRIVEN = "a merge driver decides, which Treadle does not run"
_SUBMODULE = "both moved a submodule, which Treadle does not look into"


def _folders(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    while paths := {path.rpartition("/")[0] for path in paths} - {""}:
        found.update(paths)
    return found


def _below(paths: Iterable[str], folders: set[str]) -> set[str]:
    return {path for path in paths if _folders([path]) & folders} if folders else set()


class _Side:
    """A worktree against the merge base."""

    def __init__(self, snapshot: Snapshot, history: History, bases: list[str]) -> None:
        assert snapshot.head
        self.snapshot = snapshot
        self.delta = history.delta(bases[0], snapshot.head)
        made_in = snapshot.worktree.checkout if snapshot.is_attended else None
        own = history.own_paths(snapshot.head, bases, snapshot.trunks, made_in)
        self.paths = {*(self.delta if own is None else own), *snapshot.changes}
        """What the work here changed, and not the trunk that it has caught up with."""
        for path, (committed, now) in snapshot.changes.items():
            self.delta[path] = (self.delta.get(path, (committed,))[0], now)
        if len(bases) == 1:
            self.paths &= {path for path, (old, new) in self.delta.items() if old != new}
        self.added, self.deleted = (
            {path for path in self.paths & set(self.delta) if self.delta[path][when] == ABSENT}
            for when in (0, 1)
        )
        self.filled = _folders(self.added)

    def unstored(self, paths: set[str]) -> Delta:
        """Those whose content is only in their files, each with what HEAD has."""
        changes = self.snapshot.changes
        nows = {path: changes[path][1] for path in paths & set(changes)}
        return {path: changes[path] for path, now in nows.items() if now != ABSENT and not now[1]}


def _in_question(
    sides: list[_Side], shared: set[str], files: Callable[[set[str]], dict[str, Entry]]
) -> tuple[set[str], dict[str, Entry]]:
    """The paths that a conflict could come from, and files that show their folders to remain."""
    paths, at_risk = set(shared), dict[str, Entry]()
    for one, other in (sides, sides[::-1]):
        in_the_way = one.added & other.filled
        paths |= in_the_way | _below(other.added, in_the_way)
        # Git follows a folder that one side moved away, and objects to what the other put in it.
        emptied = _folders(one.deleted) & other.filled
        inside = files(emptied) if emptied else {}
        at_risk |= inside
        stranded = _below(other.added, emptied - _folders(set(inside) - one.deleted))
        if stranded or one.deleted & shared:  # any new file could be where a deleted one went
            paths |= stranded | one.deleted | one.added
    rest = {posixpath.dirname(path): path for path in at_risk if path not in paths}
    return paths, {path: at_risk[path] for path in rest.values()}


def _attributes(reader: Reader, paths: set[str], name: str) -> Iterator[tuple[str, str]]:
    listed = fields(reader.output("check-attr", "-z", "--stdin", name, lines=paths, end="\0"))
    return zip(listed[::3], listed[2::3], strict=True)


def _drivers(reader: Reader, paths: set[str]) -> tuple[dict[str, str], set[str]]:
    """Git's own driver for the paths that are not merged as text, and those that have another."""
    commands = reader.drivers("merge", "driver")
    meaning = {"unset": "binary", "unspecified": reader.settings.get("merge.default", "text")}
    named = {path: meaning.get(name, name) for path, name in _attributes(reader, paths, "merge")}
    driven = {path for path, name in named.items() if name in commands}
    built_in = {path: name for path, name in named.items() if name in ("binary", "union")}
    return built_in | dict.fromkeys(driven, "binary"), driven


def _filtered(side: _Side, paths: set[str]) -> set[str]:
    reader, unstored = side.snapshot.reader, set(side.unstored(paths))
    named = _attributes(reader, unstored, "filter") if reader.filters and unstored else ()
    return {path for path, name in named if name in reader.filters}


def _are_alike(sides: list[_Side], path: str) -> bool:
    one, other = (os.path.join(side.snapshot.worktree.root, path) for side in sides)
    return os.path.isfile(one) and os.path.isfile(other) and filecmp.cmp(one, other, shallow=False)


def _merge(
    sides: list[_Side], history: History, bases: list[str], paths: set[str], kept: dict[str, Entry]
) -> tuple[set[str], set[str], dict[str, set[str]]]:
    """The paths that conflict, those that a side has put back, and those with no verdict."""
    # With several bases git first merges those, for which it needs their own base.
    root = history.bases(*bases)[:1] if bases[1:] else []
    older = {commit: history.delta(bases[0], commit) for commit in [*root, *bases]}
    deltas = [*older.values(), *(side.delta for side in sides)]
    base = {path: delta[path][0] for delta in deltas for path in paths & set(delta)}

    def tree(delta: Delta) -> dict[str, Entry]:
        return kept | base | {path: delta[path][1] for path in paths & set(delta)}

    reader, unstored = sides[0].snapshot.reader, [side.unstored(paths) for side in sides]
    entries = {found for delta in deltas + unstored for p in paths for found in delta.get(p, ())}
    with files.temporary_folder() as folder:
        trial = Trial(folder, reader, bases[0])
        trial.add_blobs(history.blobs({oid for mode, oid in entries if oid and mode != SUBMODULE}))
        parents = [trial.commit(commit, tree(older[commit]), []) for commit in root]
        parents = [trial.commit(commit, tree(older[commit]), parents) for commit in bases]
        ours, theirs = (
            tree(side.delta) | trial.add_files(side.snapshot.reader, own)
            for side, own in zip(sides, unstored, strict=True)
        )
        drivers, driven = _drivers(reader, paths)
        conflicts = trial.conflicts(
            trial.commit("ours", ours, parents), trial.commit("theirs", theirs, parents), drivers
        )
    put_back = {p for p in paths if not root and base.get(p) in (ours.get(p), theirs.get(p))}
    modes = {p: {side.get(p, ABSENT)[0] for side in (ours, theirs)} for p in conflicts}
    no_verdict = {
        _DRIVEN: {path for path in conflicts & driven if ABSENT[0] not in modes[path]},
        _SUBMODULE: {path for path in conflicts if modes[path] == {SUBMODULE}},
    }
    return conflicts, put_back, no_verdict


def compare(
    one: Snapshot,
    other: Snapshot,
    state_of: Callable[[Iterable[str]], str],
    is_ignored: Callable[[str], bool],
    answers: dict[object, bytes],
) -> Finding:
    """Raises `Unavailable` if git fails before it is known which files they share."""
    for snapshot in (one, other):
        if snapshot.unfinished:
            cause = f"{snapshot.worktree.name} is in the middle of a {snapshot.unfinished}"
            return Finding(unchecked={cause: []})
        if not (snapshot.head or snapshot.changes):
            return Finding(state=state_of([]))
    history = History(one.reader, other.worktree.checkout, answers)
    bases = history.bases(one.head, other.head) if one.head and other.head else []
    if not bases:
        return Finding(unchecked={"they have no commit in common": []})

    def files(folders: set[str]) -> dict[str, Entry]:
        return history.files(bases[0], folders - _below(folders, folders))

    sides = [_Side(snapshot, history, bases) for snapshot in (one, other)]
    shared = sides[0].paths & sides[1].paths
    paths, kept = _in_question(sides, shared, files)
    if all(map(is_ignored, paths)):
        return Finding(state=state_of([]))
    state = state_of(paths)  # before the files are read, so that no edit meanwhile is missed
    # Without its filter, git takes even a file that was only touched for a changed one.
    filtered = _filtered(sides[0], paths) | _filtered(sides[1], paths)
    try:
        conflicts, put_back, no_verdict = _merge(sides, history, bases, paths - filtered, kept)
    except TooSlow:
        raise
    except Unavailable as error:
        cause = str(error.details["cause"])
        return Finding(unchecked={cause: sorted(p for p in shared if not is_ignored(p))})
    no_verdict[_FILTERED] = {path for path in filtered & shared if not _are_alike(sides, path)}
    found = (shared - put_back) | conflicts
    judged = {p for p in found.difference(filtered, *no_verdict.values()) if not is_ignored(p)}
    unchecked = {why: sorted(p for p in no_verdict[why] if not is_ignored(p)) for why in no_verdict}
    unchecked = {why: listed for why, listed in unchecked.items() if listed}
    return Finding(judged, judged & conflicts, unchecked, state, paths)
