"""Automatic recall of memory: at a session's start, at each prompt, and before an edit."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Row

from treadle.board.model import Board
from treadle.errors import BadInput
from treadle.hooks.reply import (
    MAX_PROMPT_BYTES,
    MAX_START_BYTES,
    MAX_TOOL_BYTES,
    Reply,
    SeenTracker,
)
from treadle.memory.scope import scope_of_board
from treadle.store.database import WHOLE_STORE
from treadle.util.text import TemplateLine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.memory.entries import Entry
    from treadle.memory.indexing.index import Index

# Time limits, in store timeouts. A hook has two in all.
_PROMPT_INDEXING_FACTOR = 1.1
_START_INDEXING_FACTOR = 0.6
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
        self._pin_prefix = f"pin {board.project} "

    def _with_index(
        self, deadline: float, work: Callable[[Index], None], *, needs_auto: bool = False
    ) -> None:
        scope = scope_of_board(self._board)
        if needs_auto and not scope.auto:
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

    def _pin_topic(self, row: Row) -> str:
        return f"{self._pin_prefix}{row['digest']} {row['ref']}"

    def _format_pins(
        self, pinned: list[tuple[Row, Entry]], limit: int
    ) -> tuple[list[TemplateLine], list[str]]:
        """Return the lines for the room that is left, and the topics of the pins that fit."""
        from treadle.hooks import pinned_rules

        room = self._reply.free_bytes(limit)
        lines, count = pinned_rules.format_rules([entry for _, entry in pinned], room)
        return lines, [self._pin_topic(row) for row, _ in pinned[:count]]

    def _show_withdrawn(self, topics: list[str]) -> None:
        from treadle.hooks import pinned_rules

        refs = [topic.removeprefix(self._pin_prefix).partition(" ")[2] for topic in topics]
        if self._reply.append_lines([pinned_rules.format_withdrawn(refs)], MAX_PROMPT_BYTES):
            self._tracker.forget(topics)

    def _show_pins(self, memory_index: Index, rows: list[Row], *, are_all: bool) -> None:
        """Add the pins that the session has not had, and withdraw those that have gone.

        Without `are_all`, the index is incomplete, and a pin that it lacks may still be there.
        """
        seen = set(self._tracker.list_seen(self._pin_prefix))
        if are_all and (gone := seen.difference(map(self._pin_topic, rows))):
            self._show_withdrawn(sorted(gone))
        if new := memory_index.read_entries([r for r in rows if self._pin_topic(r) not in seen]):
            lines, topics = self._format_pins(new, MAX_PROMPT_BYTES)
            if topics := topics[: self._reply.append_lines(lines, MAX_PROMPT_BYTES)]:
                self._tracker.mark_seen(topics)

    def at_start(self, position: int) -> None:
        """Insert the pins in a briefing, after that many lines. The rest come at the next prompt.

        They take the room that is left. Only the line that names the rest may displace another.
        """
        if seen := self._tracker.list_seen(self._pin_prefix):  # this is a new context window
            self._tracker.forget(seen)
        deadline = self._deadline(_START_INDEXING_FACTOR)

        def work(memory_index: Index) -> None:
            from treadle.memory import pins
            from treadle.memory.indexing import refresh

            refresh.refresh_until(memory_index, deadline, check_edits=True)
            if pinned := memory_index.read_entries(pins.find_automatic(memory_index)):
                lines, topics = self._format_pins(pinned, MAX_START_BYTES)
                if self._reply.insert_lines(position, lines, MAX_START_BYTES) and topics:
                    self._tracker.mark_seen(topics)

        with suppress(BadInput, OSError):  # the prompt's hook logs a folder that cannot be read
            self._with_index(deadline, work)

    def at_prompt(self, prompt: str) -> None:
        """Add new pins, a count of the entries that await the actor, and the prompt's matches."""
        deadline = self._deadline(_PROMPT_INDEXING_FACTOR)

        def work(memory_index: Index) -> None:
            from treadle.memory import pins
            from treadle.memory.indexing import refresh

            is_complete = refresh.refresh_until(memory_index, deadline, check_edits=True)
            scope, pinned, entries = memory_index.scope, pins.find_automatic(memory_index), []
            if scope.auto:
                from treadle.memory.search import recall

                rows = recall.recall_automatic(memory_index, prompt, scope.max_results)
                entries = self._read_unseen(memory_index, pins.exclude(rows, pinned))
            self._show_pins(memory_index, pinned, are_all=is_complete)
            if scope.auto:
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

        self._with_index(deadline, work, needs_auto=True)
