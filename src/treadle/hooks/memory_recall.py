"""Automatic recall of memory: at each prompt, and before an agent edits a file."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Row

from treadle.agents.actors import Actor
from treadle.hooks.reply import MAX_PROMPT_BYTES, MAX_TOOL_BYTES, Reply, SeenTracker
from treadle.memory.scope import MemoryScope
from treadle.projects import config
from treadle.projects.resolve import ProjectLocation
from treadle.request.context import RequestContext
from treadle.store.database import WHOLE_STORE, Database
from treadle.util.text import TemplateLine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.memory.entries import Entry
    from treadle.memory.indexing.index import Index

# Multiples of the store's timeout, of which a hook has two.
_PROMPT_INDEXING_FACTOR = 1.1
_EDIT_INDEXING_FACTOR = 0.3
_LOCK_WAIT_FACTOR = 0.25


def _topic(row: Row) -> str:
    return f"memory {row['ref']}"


class AutoRecall:
    """Recall for one hook event.

    Entries come last in a reply, in the space that is left, so a failure here loses nothing else.
    """

    def __init__(
        self, db: Database, context: RequestContext, tracker: SeenTracker, reply: Reply
    ) -> None:
        self._db, self._context, self._tracker, self._reply = db, context, tracker, reply

    def _with_index(
        self, location: ProjectLocation, until: float, work: Callable[[Index], None]
    ) -> None:
        personal = config.load_personal_if_mentioned(self._context, "memory", forgiving=False)
        scope = MemoryScope(
            self._context, personal, location.config, location.checkout, location, self._db
        )
        if not scope.auto:
            return
        timeout = self._db.timeout * _LOCK_WAIT_FACTOR
        with suppress(TimeoutError):  # what is not shown now is not marked as seen
            scope.folder.sync(timeout, deadline=until)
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

        A hub may need a client call for their files, so this comes before any is added to the
        reply.
        """
        if read := memory_index.read_entries([row for row in rows if self._is_new([_topic(row)])]):
            from treadle.memory import linked_files

            linked_files.prefetch(memory_index.scope, [entry for _, entry in read])
        return read

    def _show_entries(
        self, memory_index: Index, read: list[tuple[Row, Entry]], limit: int, *, are_traps: bool
    ) -> None:
        if read:
            from treadle.hooks import memory_formatting

            lines = memory_formatting.format_entries(
                memory_index, read, self._reply.free_bytes(limit), are_traps
            )
            topics = ([_topic(row)] for row, _ in read)
            self._append_unseen(list(zip(topics, lines, strict=False)), limit)

    def _show_pending(self, memory_index: Index, actor: Actor) -> None:
        from treadle.memory import pending

        waiting = pending.find_automatic(memory_index, pending.Addressee(memory_index.scope, actor))
        if self._is_new(topics := [f"pending {row['ref']}" for _, row in waiting]):
            from treadle.hooks import memory_formatting

            self._append_unseen(
                [(topics, memory_formatting.format_pending(waiting))], MAX_PROMPT_BYTES
            )

    def at_prompt(self, location: ProjectLocation, actor: Actor, prompt: str) -> None:
        """Add the entries that match a prompt, and a count of those that await the actor."""
        until = self._deadline(_PROMPT_INDEXING_FACTOR)

        def work(memory_index: Index) -> None:
            from treadle.memory.indexing import refresh
            from treadle.memory.search import recall

            refresh.refresh_until(memory_index, until, check_edits=True)
            read = self._read_unseen(
                memory_index,
                recall.recall_automatic(memory_index, prompt, memory_index.scope.max_results),
            )
            self._show_pending(memory_index, actor)
            self._show_entries(memory_index, read, MAX_PROMPT_BYTES, are_traps=False)

        self._with_index(location, until, work)

    def before_edit(self, location: ProjectLocation, paths: list[str]) -> None:
        """Add the traps that are recorded for these paths."""
        until = self._deadline(_EDIT_INDEXING_FACTOR)

        def work(memory_index: Index) -> None:
            from treadle.memory import traps
            from treadle.memory.indexing import refresh

            refresh.refresh_until(memory_index, until, check_edits=False)
            read = self._read_unseen(memory_index, traps.find_for_paths(memory_index, paths))
            self._show_entries(memory_index, read, MAX_TOOL_BYTES, are_traps=True)

        self._with_index(location, until, work)
