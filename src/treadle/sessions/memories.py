"""Bringing memory to a session unasked: at each prompt, and before it edits a file."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Row

from treadle.agents.actors import Actor
from treadle.memory.scope import Scope
from treadle.projects import config
from treadle.projects.resolve import Place
from treadle.request.context import RequestContext
from treadle.sessions.reply import AT_PROMPT, AT_TOOL, Listener, Reply
from treadle.store.database import WHOLE_STORE, Database
from treadle.text import Line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.memory.entries import Entry
    from treadle.memory.index import Index

# Times the store's patience, of which a hook has two.
_INDEXING_AT_A_PROMPT = 1.1
_INDEXING_AT_AN_EDIT = 0.3
_WAITING = 0.25


def _topic(row: Row) -> str:
    return f"memory {row['ref']}"


class Memories:
    """They come last in a reply, in the room that is left, so a fault here loses nothing else."""

    def __init__(
        self, db: Database, context: RequestContext, listener: Listener, reply: Reply
    ) -> None:
        self._db, self._context, self._listener, self._reply = db, context, listener, reply

    def _consult(self, place: Place, until: float, work: Callable[[Index], None]) -> None:
        personal = config.personal(self._context, "memory", forgiving=False)
        scope = Scope(self._context, personal, place.config, place.checkout, place, self._db)
        if not scope.auto:
            return
        patience = self._db.patience * _WAITING
        with suppress(TimeoutError):  # what is not said now is not marked as said
            scope.folder.catch_up(patience, until=until)
            if scope.folder.exists():
                from treadle.memory import index

                index.cached(scope, patience, work)

    def _until(self, share: float) -> float:
        return self._reply.began + self._db.patience * share

    def _is_new(self, topics: list[str]) -> bool:
        return not all(map(self._listener.has_heard, topics))

    def _say_once(self, news: list[tuple[list[str], Line]], limit: int) -> None:
        with self._db.write(WHOLE_STORE, durable=False):  # hooks of parallel tool calls race
            news = [(topics, line) for topics, line in news if self._is_new(topics)]
            for topics, _ in news[: self._reply.add([line for _, line in news], limit)]:
                for topic in topics:
                    self._listener.note(topic)

    def _unheard(self, found: Index, rows: list[Row]) -> list[tuple[Row, Entry]]:
        """A hub may have to ask about their files, so this comes before anything is said."""
        if read := found.read([row for row in rows if self._is_new([_topic(row)])]):
            from treadle.memory import ties

            ties.look_ahead(found.scope, [entry for _, entry in read])
        return read

    def _tell(
        self, found: Index, read: list[tuple[Row, Entry]], limit: int, *, are_traps: bool
    ) -> None:
        if read:
            from treadle.sessions import memory_lines

            lines = memory_lines.of_entries(found, read, self._reply.room(limit), are_traps)
            topics = ([_topic(row)] for row, _ in read)
            self._say_once(list(zip(topics, lines, strict=False)), limit)

    def _tell_what_waits(self, found: Index, actor: Actor) -> None:
        from treadle.memory import pending

        waiting = pending.unasked(found, pending.Addressee(found.scope, actor))
        if self._is_new(topics := [f"pending {row['ref']}" for _, row in waiting]):
            from treadle.sessions import memory_lines

            self._say_once([(topics, memory_lines.of_pending(waiting))], AT_PROMPT)

    def at_prompt(self, place: Place, actor: Actor, prompt: str) -> None:
        until = self._until(_INDEXING_AT_A_PROMPT)

        def work(found: Index) -> None:
            from treadle.memory import recall, upkeep

            upkeep.quickly(found, until, rotate=True)
            read = self._unheard(found, recall.automatic(found, prompt, found.scope.max_results))
            self._tell_what_waits(found, actor)
            self._tell(found, read, AT_PROMPT, are_traps=False)

        self._consult(place, until, work)

    def before_edit(self, place: Place, paths: list[str]) -> None:
        until = self._until(_INDEXING_AT_AN_EDIT)

        def work(found: Index) -> None:
            from treadle.memory import traps, upkeep

            upkeep.quickly(found, until, rotate=False)
            read = self._unheard(found, traps.at(found, paths))
            self._tell(found, read, AT_TOOL, are_traps=True)

        self._consult(place, until, work)
