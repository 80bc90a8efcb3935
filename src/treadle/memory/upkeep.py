"""Noticing which files have changed since the index last took them in."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from sqlite3 import Row

from treadle.memory.folder import UNSETTLED, is_markdown
from treadle.memory.index import Index, Progress

_CHECKED_AT_A_PROMPT = 1_000
_SECONDS_FOR_A_TURN = 0.1
_DROP_UNUSED_VECTORS = "DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM entries)"


def _new(listed: set[bytes], known: Iterable[bytes]) -> list[bytes]:
    return sorted(filter(is_markdown, listed.difference(known)))


def _added_or_removed(index: Index) -> list[bytes]:
    # As one value, which is far quicker to fetch than ten thousand rows.
    ((names,),) = index.tuples("SELECT CAST(group_concat(name, '//') AS BLOB) FROM entries")
    known = set(names.split(b"//")) if names else set()
    listed = index.folder.names()

    def urgency(name: bytes) -> tuple[bool, float]:
        """There may be no time for all. This way a successor comes in before what it replaces."""
        return b"-trap-" in name, index.folder.modified(name)

    return [*(known - listed), *sorted(_new(listed, known), key=urgency, reverse=True)]


def _take_in(
    index: Index, names: list[bytes], until: float | None, progress: Progress | None = None
) -> bool:
    from treadle.memory import intake

    return intake.take_in(index, list(dict.fromkeys(names)), until, progress)


def thoroughly(index: Index, progress: Progress | None) -> None:
    """Look at every file."""
    sql = f"SELECT name, iif(is_partial, {UNSETTLED}, signature) FROM entries"
    stamp, known = index.folder.stamp(), dict(index.tuples(sql))
    if names := index.folder.differing(known.items()) + _new(index.folder.names(), known):
        with index.turn(index.patience):
            _take_in(index, names, None, progress)
            with index.transaction():
                index.db.execute(_DROP_UNUSED_VECTORS)
            index.note(stamp=stamp)


def _next_share(index: Index, checked: int) -> tuple[list[bytes], int]:
    """The changed ones among the files after number `checked`, and where the next look starts."""
    sql = "SELECT name, signature FROM entries WHERE num > ? ORDER BY num LIMIT ?"
    names = index.folder.differing(index.tuples(sql, checked, _CHECKED_AT_A_PROMPT))
    sql = "SELECT num - 1 FROM entries WHERE num > ? ORDER BY num LIMIT 1 OFFSET ?"
    ((after,),) = index.tuples(sql, checked, _CHECKED_AT_A_PROMPT) or [(0,)]
    return names, after


def quickly(index: Index, until: float, *, rotate: bool) -> None:
    """What a hook has time for, up to a `time.monotonic`. The next hook carries on.

    Only a look at the file itself shows an edit, so `rotate` looks at the next thousand.
    """
    stamp = index.folder.stamp()
    was, before = index.stamp, index.checked
    names, checked = _next_share(index, before) if rotate else ([], before)
    unsettled = f"SELECT name FROM entries WHERE signature = {UNSETTLED}"
    names += [name for (name,) in index.tuples(unsettled)]
    if stamp == UNSETTLED or stamp != was:
        names += _added_or_removed(index)
    if names:
        with suppress(TimeoutError), index.turn(_SECONDS_FOR_A_TURN):  # another is at it
            if _take_in(index, names, until):
                index.note(stamp=stamp, checked=checked)
    elif (stamp, checked) != (was, before):
        index.note(stamp=stamp, checked=checked)


def confirm(index: Index, rows: list[Row]) -> bool:
    """Whether their files are as the index has them. If not, those are taken in again."""
    if names := index.folder.differing([(row["name"], row["signature"]) for row in rows]):
        with suppress(TimeoutError), index.turn(_SECONDS_FOR_A_TURN):
            _take_in(index, names, until=0)
    return not names


def erase(index: Index) -> None:
    """Leave no trace of the entries that have been removed."""
    from treadle.memory import ranking

    with index.transaction():
        ranking.erase(index.db)
    if index.path is None:
        index.discard_file()
