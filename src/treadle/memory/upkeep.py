"""Noticing which files have changed since the index last took them in."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from sqlite3 import Row

from treadle.memory.folder import UNSETTLED
from treadle.memory.index import Index

Progress = Callable[[str, int, int], None]
"""(what, done, total)"""

_CHECKED_AT_A_PROMPT = 1_000
_SECONDS_FOR_A_TURN = 0.1


def _differing(index: Index, known: Iterable[tuple[bytes, str]]) -> list[bytes]:
    """Of these names, each with its recorded signature, those that no longer have it."""
    signature = index.folder.signature
    return [name for name, was in known if was == UNSETTLED or signature(name) != was]


def _recorded(index: Index, clause: str = "", *parameters: object) -> dict[bytes, str]:
    return dict(index.db.execute(f"SELECT name, signature FROM entries {clause}", parameters))


def _by_listing(index: Index) -> list[bytes]:
    """Added, removed, renamed, or saved by an editor that replaces the file."""
    known, listed = _recorded(index), index.folder.listing()
    suspects = [
        (name, known[name])
        for name, inode in listed.items()
        if name in known and not known[name].startswith(f"{inode} ")
    ]
    return [*(known.keys() - listed.keys()), *_differing(index, suspects), *listed.keys() - known]


def _take_in(
    index: Index, names: list[bytes], until: float | None, progress: Progress | None = None
) -> bool:
    from treadle.memory import intake

    return intake.take_in(index, list(dict.fromkeys(names)), until, progress)


def thoroughly(index: Index, progress: Progress | None) -> None:
    """Look at every file."""
    stamp, known = index.folder.stamp(), _recorded(index)
    listed = index.folder.listing() if index.folder.exists() else {}
    if names := _differing(index, known.items()) + [name for name in listed if name not in known]:
        with index.turn(index.patience):
            _take_in(index, names, None, progress)
            index.db.execute("UPDATE meta SET stamp = ?", [stamp])
            index.db.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM entries)")


def quickly(index: Index, until: float, *, rotate: bool) -> None:
    """What a hook has time for, up to a `time.monotonic`. The next hook carries on.

    Only a look at the file itself shows an edit in place, so `rotate` looks at the next thousand.
    """
    stamp = index.folder.stamp()
    before = was, checked = tuple(index.db.execute("SELECT stamp, checked FROM meta").fetchone())
    names = _by_listing(index) if stamp == UNSETTLED or stamp != was else []
    if rotate:
        clause = "WHERE num > ? ORDER BY num LIMIT ?"
        rows = index.db.execute(
            f"SELECT num, name, signature FROM entries {clause}", [checked, _CHECKED_AT_A_PROMPT]
        ).fetchall()
        names = _differing(index, [row[1:] for row in rows]) + names
        last = index.db.execute("SELECT MAX(num) FROM entries").fetchone()[0]
        checked = rows[-1]["num"] if rows and rows[-1]["num"] != last else 0
    if names or (stamp, checked) != before:
        with suppress(TimeoutError), index.turn(_SECONDS_FOR_A_TURN):  # another is at it
            if not names or _take_in(index, names, until):
                index.db.execute("UPDATE meta SET stamp = ?, checked = ?", [stamp, checked])


def confirm(index: Index, rows: list[Row]) -> bool:
    """Whether their files are as the index has them. If not, those are taken in again."""
    if names := _differing(index, [(row["name"], row["signature"]) for row in rows]):
        with suppress(TimeoutError), index.turn(_SECONDS_FOR_A_TURN):
            _take_in(index, names, None)
    return not names
