"""The names in an import, and the actors that stand for them here."""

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
def shown(name: str | None) -> str:
    """As history shows it: much as it was written, but nothing that could pass for a sentence's
    punctuation or for markup."""
    words = re.sub(r"[^\w.@+/'-]+", " ", name or "").strip().removeprefix("@")
    return words[:64].strip() or UNKNOWN


@lru_cache(maxsize=4096)
def handle(name: str) -> str:
    """`Ada Lovelace` becomes `Ada-Lovelace`, and `ada@example.com` becomes `ada`."""
    name = name.strip().removeprefix("@")
    if is_name(name):
        return name
    letters = unicodedata.normalize("NFKD", name.partition("@")[0]).encode("ascii", "ignore")
    made = re.sub(r"[^A-Za-z0-9._]+", "-", letters.decode()).strip("._-")[:64]
    return made or f"user-{zlib.crc32(name.encode(errors='replace')):08x}"


def are_one(name: str, other: str) -> bool:
    return handle(name).lower() == handle(other).lower()


class People:
    """Use it inside a transaction. `is_same_store` says that `claude-1` means our `claude-1`."""

    def __init__(self, db: Database, is_same_store: bool) -> None:
        self._db, self._is_same_store = db, is_same_store
        self._found: dict[str, Actor] = {}
        self._made: dict[str, int] = {}

    def _meant(self, wanted: str) -> tuple[str, Actor | None]:
        known = actors.by_handle(self._db, wanted)
        if known and (known.kind == RUN or (known.numbered and not self._is_same_store)):
            return self._meant(f"{wanted[:55]}.imported")
        return wanted, known

    def actor(self, name: str, seen_at: int = 0) -> Actor:
        """One that is new here has shown no sign of life since `seen_at`."""
        wanted = handle(name)
        if (actor := self._found.get(wanted.lower())) is None:
            meant, known = self._meant(wanted)
            actor = self._found[wanted.lower()] = known or actors.ensure(self._db, meant)
            if known is None:
                self._made[actor.id] = -1
        if self._made.get(actor.id, seen_at) < seen_at:
            self._made[actor.id] = seen_at
        return actor

    def settle(self) -> None:
        self._db.run_many(
            "UPDATE actors SET seen_at = ?, seen_boot = '' WHERE id = ?",
            [(seen_at, actor) for actor, seen_at in self._made.items()],
        )
