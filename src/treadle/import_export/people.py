"""Map the names in an import to handles and actors here."""

import re
import unicodedata
import zlib
from functools import lru_cache

from treadle.agents import actors
from treadle.agents.actors import RUN, Actor
from treadle.projects.config import is_name
from treadle.store.database import Database

UNKNOWN = "unknown"


@lru_cache(maxsize=4096)
def display_name(name: str | None) -> str:
    """Return a name as history shows it.

    Characters that could be mistaken for punctuation or markup are removed.
    """
    words = re.sub(r"[^\w.@+/'-]+", " ", name or "").strip().removeprefix("@")
    return words[:64].strip() or UNKNOWN


@lru_cache(maxsize=4096)
def to_handle(name: str) -> str:
    """Make a handle: `Ada Lovelace` becomes `Ada-Lovelace`, and `ada@example.com` `ada`."""
    name = name.strip().removeprefix("@")
    if is_name(name):
        return name
    letters = unicodedata.normalize("NFKD", name.partition("@")[0]).encode("ascii", "ignore")
    slug = re.sub(r"[^A-Za-z0-9._]+", "-", letters.decode()).strip("._-")[:64]
    return slug or f"user-{zlib.crc32(name.encode(errors='replace')):08x}"


def is_same_person(name: str, other: str) -> bool:
    return to_handle(name).lower() == to_handle(other).lower()


class ActorResolver:
    """Finds or creates the actor for each imported name. Use it inside a transaction.

    `is_same_store` says that the import's `claude-1` means our `claude-1`.
    """

    def __init__(self, db: Database, is_same_store: bool) -> None:
        self._db, self._is_same_store = db, is_same_store
        self._by_handle: dict[str, Actor] = {}
        self._last_seen_of_new: dict[str, int] = {}

    def _find_usable_handle(self, wanted: str) -> tuple[str, Actor | None]:
        existing = actors.by_handle(self._db, wanted)
        if existing and (existing.kind == RUN or (existing.numbered and not self._is_same_store)):
            return self._find_usable_handle(f"{wanted[:55]}.imported")
        return wanted, existing

    def resolve(self, name: str, seen_at: int = 0) -> Actor:
        """Return the actor for a name. One that is new here is last seen at `seen_at`."""
        wanted = to_handle(name)
        if (actor := self._by_handle.get(wanted.lower())) is None:
            usable, existing = self._find_usable_handle(wanted)
            actor = existing or actors.get_or_create(self._db, usable)
            self._by_handle[wanted.lower()] = actor
            if existing is None:
                self._last_seen_of_new[actor.id] = -1
        if self._last_seen_of_new.get(actor.id, seen_at) < seen_at:
            self._last_seen_of_new[actor.id] = seen_at
        return actor

    def save_last_seen(self) -> None:
        self._db.run_many(
            "UPDATE actors SET seen_at = ?, seen_boot = '' WHERE id = ?",
            [(seen_at, actor) for actor, seen_at in self._last_seen_of_new.items()],
        )
