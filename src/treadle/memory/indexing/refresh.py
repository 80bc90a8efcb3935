"""Refresh the index: find the files that have changed, and index them again."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from sqlite3 import Row

from treadle.memory.folder import TOO_RECENT, is_markdown
from treadle.memory.indexing.index import Index, Progress

_FILES_CHECKED_PER_PROMPT = 1_000
_HOOK_LOCK_TIMEOUT = 0.1
_DROP_UNUSED_VECTORS = "DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM entries)"


def _new_names(listed: set[bytes], indexed: Iterable[bytes]) -> list[bytes]:
    return sorted(filter(is_markdown, listed.difference(indexed)))


def _added_or_removed(index: Index) -> list[bytes]:
    # As one value, which is far quicker to fetch than ten thousand rows.
    ((names,),) = index.query_tuples("SELECT CAST(group_concat(name, '//') AS BLOB) FROM entries")
    indexed = set(names.split(b"//")) if names else set()
    listed = index.folder.names()

    def priority(name: bytes) -> tuple[bool, float]:
        """Order traps and new files first, so that a revision precedes what it replaces.

        There may be no time to index them all.
        """
        return b"-trap-" in name, index.folder.modified_time(name)

    return [*(indexed - listed), *sorted(_new_names(listed, indexed), key=priority, reverse=True)]


def _index_files(
    index: Index, names: list[bytes], deadline: float | None, progress: Progress | None = None
) -> bool:
    from treadle.memory.indexing import indexer

    return indexer.index_files(index, list(dict.fromkeys(names)), deadline, progress)


def refresh_all(index: Index, progress: Progress | None) -> None:
    """Check every file, and index those that have changed."""
    sql = f"SELECT name, iif(is_partial, {TOO_RECENT}, signature) FROM entries"
    signature, indexed = index.folder.listing_signature(), dict(index.query_tuples(sql))
    changed = index.folder.find_changed(indexed.items())
    if names := changed + _new_names(index.folder.names(), indexed):
        with index.update_lock(index.timeout):
            _index_files(index, names, None, progress)
            with index.transaction():
                index.db.execute(_DROP_UNUSED_VECTORS)
            index.save_position(listing_signature=signature)


def _check_next_batch(index: Index, start: int) -> tuple[list[bytes], int]:
    """Return the changed files in the batch after number `start`, and where the next one starts."""
    sql = "SELECT name, signature FROM entries WHERE num > ? ORDER BY num LIMIT ?"
    names = index.folder.find_changed(index.query_tuples(sql, start, _FILES_CHECKED_PER_PROMPT))
    sql = "SELECT num - 1 FROM entries WHERE num > ? ORDER BY num LIMIT 1 OFFSET ?"
    ((next_start,),) = index.query_tuples(sql, start, _FILES_CHECKED_PER_PROMPT) or [(0,)]
    return names, next_start


def refresh_until(index: Index, deadline: float, *, check_edits: bool) -> bool:
    """Refresh as much as a hook has time for, and return whether that was all.

    The next hook continues. `deadline` is a `time.monotonic` value. An edit shows only in the
    file's own signature, so `check_edits` checks the next thousand files.
    """
    signature = index.folder.listing_signature()
    old_signature, old_num = index.listing_signature, index.last_checked_num
    names, num = _check_next_batch(index, old_num) if check_edits else ([], old_num)
    too_recent = f"SELECT name FROM entries WHERE signature = {TOO_RECENT}"
    names += [name for (name,) in index.query_tuples(too_recent)]
    if signature == TOO_RECENT or signature != old_signature:
        names += _added_or_removed(index)
    if names:
        # A timeout means that another process is indexing.
        with suppress(TimeoutError), index.update_lock(_HOOK_LOCK_TIMEOUT):
            if _index_files(index, names, deadline):
                index.save_position(listing_signature=signature, last_checked_num=num)
                return True
    elif (signature, num) != (old_signature, old_num):
        index.save_position(listing_signature=signature, last_checked_num=num)
    return not names


def refresh_rows(index: Index, rows: list[Row]) -> bool:
    """Index again any of these rows' files that changed, and return whether none had."""
    if names := index.folder.find_changed([(row["name"], row["signature"]) for row in rows]):
        with suppress(TimeoutError), index.update_lock(_HOOK_LOCK_TIMEOUT):
            _index_files(index, names, deadline=0)
    return not names


def purge_removed(index: Index) -> None:
    """Remove every trace of deleted entries from the index."""
    from treadle.memory.search import ranking

    with index.transaction():
        ranking.purge_removed(index.db)
    if index.path is None:
        index.discard_file()
