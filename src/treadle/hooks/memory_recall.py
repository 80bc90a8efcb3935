"""Automatic recall of memory: at each prompt, and before an agent edits a file."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Row

from treadle.board.model import Board
from treadle.hooks.reply import MAX_PROMPT_BYTES, MAX_TOOL_BYTES, Reply, SeenTracker
from treadle.memory.scope import MemoryScope
from treadle.projects import config
from treadle.store.database import WHOLE_STORE
from treadle.util.text import TemplateLine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.memory.entries import Entry
    from treadle.memory.indexing.index import Index

# Time limits, in store timeouts. A hook has two in all.
_PROMPT_INDEXING_FACTOR = 1.1
_EDIT_INDEXING_FACTOR = 0.3
_LOCK_WAIT_FACTOR = 0.25


def _topic(row: Row) -> str:
    return f"memory {row['ref']}"


class AutoRecall:
    """Recall for one hook event.

    Entries come last in a reply, in the space that is left, so a failure here loses nothing else.
    """

    def __init__(self, board: Board, tracker: SeenTracker, reply: Reply) -> None:
        self._board, self._db, self._tracker, self._reply = board, board.db, tracker, reply

    def _with_index(self, deadline: float, work: Callable[[Index], None]) -> None:
        db, context, location = self._db, self._board.context, self._board.location
        personal = config.load_personal_if_mentioned(context, "memory", forgiving=False)
        scope = MemoryScope(context, personal, location.config, location.checkout, location, db)
        if not scope.auto:
            return
        timeout = self._db.timeout * _LOCK_WAIT_FACTOR
        with suppress(TimeoutError):  # what is not shown now is not marked as seen
            scope.folder.sync(timeout, deadline=deadline)
            if scope.folder.exists():
                from treadle.memory.indexing import index

                index.run_for_hook(scope, timeout, work)

    def _deadline(self, factor: float) -> float:
        return self._reply.started_at + self._db.timeout * factor

    def _is_new(self, topics: list[str]) -> bool:
        return not all(map(self._tracker.has_seen, topics))

    def _append_unseen(self, items: list[tuple[list[str], TemplateLine]], limit: int) -> None:
        with self._db.write(WHOLE_STORE, durable=False):  # hooks of parallel tool calls race
            items = [(topics, line) for topics, line in items if self._is_new(topics)]
            for topics, _ in items[: self._reply.append_lines([line for _, line in items], limit)]:
                for topic in topics:
                    self._tracker.record(topic)

    def _read_unseen(self, memory_index: Index, rows: list[Row]) -> list[tuple[Row, Entry]]:
        """Read the entries that have not been shown.

        Call it before any is added to the reply: a hub may need a client call for their files.
        """
        if read := memory_index.read_entries([row for row in rows if self._is_new([_topic(row)])]):
            from treadle.memory import linked_files

            linked_files.prefetch(memory_index.scope, [entry for _, entry in read])
        return read

    def _show_entries(
        self, memory_index: Index, entries: list[tuple[Row, Entry]], limit: int, *, are_traps: bool
    ) -> None:
        if entries:
            from treadle.hooks import memory_formatting

            lines = memory_formatting.format_entries(
                memory_index, entries, self._reply.free_bytes(limit), are_traps
            )
            topics = ([_topic(row)] for row, _ in entries)
            self._append_unseen(list(zip(topics, lines, strict=False)), limit)

    def _show_pending(self, memory_index: Index) -> None:
        from treadle.memory import pending

        addressee = pending.Addressee(memory_index.scope, self._board.actor)
        waiting = pending.find_automatic(memory_index, addressee)
        if self._is_new(topics := [f"pending {row['ref']}" for _, row in waiting]):
            from treadle.hooks import memory_formatting

            line = memory_formatting.format_pending(waiting)
            self._append_unseen([(topics, line)], MAX_PROMPT_BYTES)

    def at_prompt(self, prompt: str) -> None:
        """Add the entries that match a prompt, and a count of those that await the actor."""
        deadline = self._deadline(_PROMPT_INDEXING_FACTOR)

        def work(memory_index: Index) -> None:
            from treadle.memory.indexing import refresh
            from treadle.memory.search import recall

            refresh.refresh_until(memory_index, deadline, check_edits=True)
            rows = recall.recall_automatic(memory_index, prompt, memory_index.scope.max_results)
            entries = self._read_unseen(memory_index, rows)
            self._show_pending(memory_index)
            self._show_entries(memory_index, entries, MAX_PROMPT_BYTES, are_traps=False)

        self._with_index(deadline, work)

    def before_edit(self, paths: list[str]) -> None:
        """Add the traps that are recorded for these paths."""
        deadline = self._deadline(_EDIT_INDEXING_FACTOR)

        def work(memory_index: Index) -> None:
            from treadle.memory import traps
            from treadle.memory.indexing import refresh

            refresh.refresh_until(memory_index, deadline, check_edits=False)
            entries = self._read_unseen(memory_index, traps.find_for_paths(memory_index, paths))
            self._show_entries(memory_index, entries, MAX_TOOL_BYTES, are_traps=True)

        self._with_index(deadline, work)
