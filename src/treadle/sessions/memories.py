"""Bringing memory to a session unasked: at each prompt, and before it edits a file."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Row

from treadle.agents.actors import Actor
from treadle.home import Home
from treadle.memory import index, traps, upkeep
from treadle.memory.index import Index
from treadle.memory.scope import Scope
from treadle.projects import config
from treadle.projects.resolve import Place
from treadle.sessions.reply import AT_PROMPT, AT_TOOL, Listener, Reply
from treadle.store.database import Database

# Times the store's patience, of which a hook has two.
_INDEXING_AT_A_PROMPT = 1.1
_INDEXING_AT_AN_EDIT = 0.3
_WAITING = 0.25


def _topic(row: Row) -> str:
    return f"memory {row['ref']}"


class Memories:
    """They come last in a reply, in the room that is left, so a fault here loses nothing else."""

    def __init__(self, db: Database, home: Home, listener: Listener, reply: Reply) -> None:
        self._home, self._listener, self._reply = home, listener, reply
        self._patience = db.patience

    def _consult(self, place: Place, work: Callable[[Index], None]) -> None:
        shared = place.clone.config if place.clone else {}
        personal = config.personal(self._home, "memory")
        scope = Scope(self._home, personal, shared, place.checkout, place)
        if scope.auto and scope.folder.exists():
            with suppress(TimeoutError):  # what is not said now is not marked as said
                index.cached(scope, self._patience * _WAITING, work)

    def _until(self, share: float) -> float:
        return self._reply.began + self._patience * share

    def _tell(self, found: Index, rows: list[Row], limit: int, *, are_traps: bool) -> None:
        unheard = [row for row in rows if not self._listener.has_heard(_topic(row))]
        if read := found.read(unheard):
            from treadle.sessions import memory_lines

            lines = memory_lines.of_entries(found, read, self._reply.room(limit), are_traps)
            if count := self._reply.add(lines, limit):
                self._listener.heard([_topic(row) for row, _ in read[:count]])

    def _tell_what_waits(self, found: Index, actor: Actor) -> None:
        from treadle.memory import pending

        me = pending.Addressee(actor.handle, found.scope.agent, host=actor.host)
        waiting = pending.find(found, me)
        topics = [f"pending {row['ref']}" for _, row in waiting]
        if not all(map(self._listener.has_heard, topics)):
            from treadle.sessions import memory_lines

            if self._reply.add([memory_lines.of_pending(waiting)], AT_PROMPT):
                self._listener.heard(topics)

    def at_prompt(self, place: Place, actor: Actor, prompt: str) -> None:
        def work(found: Index) -> None:
            from treadle.memory import recall

            upkeep.quickly(found, self._until(_INDEXING_AT_A_PROMPT), rotate=True)
            self._tell_what_waits(found, actor)
            rows = recall.automatic(found, prompt, found.scope.max_results)
            self._tell(found, rows, AT_PROMPT, are_traps=False)

        self._consult(place, work)

    def before_edit(self, place: Place, paths: list[str]) -> None:
        def work(found: Index) -> None:
            upkeep.quickly(found, self._until(_INDEXING_AT_AN_EDIT), rotate=False)
            self._tell(found, traps.at(found, paths), AT_TOOL, are_traps=True)

        self._consult(place, work)
