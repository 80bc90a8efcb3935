"""Actors (sessions, plain handles and the operator), and how alive each one is."""

from __future__ import annotations

import os
from collections.abc import Collection

from treadle import system
from treadle.errors import BadInput, Refused
from treadle.projects.config import NAME_RULE, is_name
from treadle.request.context import RequestContext
from treadle.store.database import Database, marks
from treadle.store.journal import Author
from treadle.text import MINUTE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row

OPERATOR, RUN = "operator", "run"
LEASE_MINUTES = 30
WORKER_LEASE_MINUTES = 1
LIVE, SILENT, LAPSED = "live", "silent", "lapsed"
ORCHESTRATOR, PLAIN, RETIRED = "orchestrator", "plain", "retired"
"""Roles. A retired session is one whose successor has taken over."""


class Actor:
    def __init__(self, row: Row) -> None:
        self.id: str = row["id"]
        self.handle: str = row["handle"]
        self.numbered = bool(row["numbered"])
        self.session: str | None = row["session"]
        self.process: str | None = row["process"]
        self.process_is_shared = bool(row["process_is_shared"])
        self.seen_at: int = row["seen_at"]
        self.ended = bool(row["ended"])
        self.role: str | None = row["role"]
        self.is_retired = self.role == RETIRED and self.session is not None
        """A chosen handle is free again once that session has gone."""
        self.transcript: str | None = row["transcript"]
        self.context_window: int | None = row["context_window"]
        self.context_tokens: int | None = row["context_tokens"]
        self.owner: str | None = row["owner"]
        self.caller_host = self.host
        """The host that its calls come through, even under an asserted name."""
        self._seen_boot: str = row["seen_boot"]
        self._seen_awake: int = row["seen_awake"]
        self._is_running: list[bool | None] = []

    @property
    def kind(self) -> str:
        if self.session:
            return RUN if self.session.startswith(f"{RUN}:") else "session"
        return OPERATOR if self.id == OPERATOR else "handle"

    @property
    def host(self) -> str | None:
        return self.session.partition(":")[0] if self.session and self.kind != RUN else None

    def as_author(self, context: RequestContext) -> Author:
        """Return it as the author of journal events, with the token that the request came with."""
        token = context.limiting_token
        return Author(self.id, self.handle, token.name if token else None)

    def is_callers_own(self, context: RequestContext) -> bool:
        token = context.limiting_token
        return token is None or self.owner in (None, token.owner)

    def is_open_to_caller(self, context: RequestContext) -> bool:
        """An operator's token may also act as anyone's plain handle, as the operator can."""
        token = context.limiting_token
        is_operators = bool(token and token.is_operator and not self.session)
        return is_operators or self.is_callers_own(context)

    def require_open_to_caller(self, context: RequestContext) -> None:
        if not self.is_open_to_caller(context):
            raise Refused(
                "not_you",
                f"{self.handle} is somebody else's agent, and your token cannot act as it.",
                "Choose another handle, or start a new session.",
            )

    def callers_claim(self, context: RequestContext) -> dict[str, object]:
        """The column that makes it the caller's own, if it has never acted."""
        token = context.limiting_token
        return {"owner": token.owner if token else ""} if self.owner is None else {}

    def idle(self) -> int:
        """Milliseconds since its last sign of life, not counting time that the machine slept."""
        if self._seen_boot and self._seen_boot == system.boot():
            return max(system.awake() - self._seen_awake, 0)
        return max(system.now() - self.seen_at, 0)

    def is_running(self) -> bool | None:
        """What its process says of it; None where that says nothing."""
        if not self._is_running:  # looked up once, so that one decision rests on one answer
            running = system.is_running(self.process) if self.process else None
            if running is None and self.process and self.ended:  # see `neighbours.bury`
                running = False
            self._is_running.append(None if running and self.process_is_shared else running)
        return self._is_running[0]

    def is_elsewhere(self) -> bool:
        """Whether it is at work on another machine, whose folders mean nothing here."""
        return bool(self.process and not system.is_here(self.process) and self.life() == LIVE)

    def life(self, minutes: int = LEASE_MINUTES) -> str:
        if self.ended or self.is_running() is False:
            return LAPSED
        if self.idle() < minutes * MINUTE:
            return LIVE
        return SILENT if self.is_running() else LAPSED

    def life_of_claim(self, minutes: int | None) -> str:
        """A plain handle's claim has no lease unless it asked for one. A run's has its worker's."""
        if self.kind == RUN and not self.ended:
            return self.life(WORKER_LEASE_MINUTES) if self.process else LIVE
        if minutes is None and self.session is None:
            return LIVE
        return self.life(minutes or LEASE_MINUTES)


def sign_of_life(context: RequestContext) -> dict[str, object]:
    """The columns that renew an actor's leases."""
    return _seen_now(context.boot_id())


def _seen_now(boot_id: str) -> dict[str, object]:
    return {"seen_at": system.now(), "seen_boot": boot_id, "seen_awake": system.awake(), "ended": 0}


def checked_handle(handle: str, origin: str = "A handle") -> str:
    handle = handle.removeprefix("@")
    if not is_name(handle):
        raise BadInput(
            "invalid_handle", f"{origin} cannot be {handle[:80]!r}.", f"Use {NAME_RULE}."
        )
    return handle


def select(db: Database, clause: str, *parameters: object) -> list[Actor]:
    return [Actor(row) for row in db.query(f"SELECT * FROM actors WHERE {clause}", *parameters)]


def get(db: Database, actor: str) -> Actor:
    (found,) = select(db, "id = ?", actor)
    return found


def by_ids(db: Database, ids: Collection[str]) -> dict[str, Actor]:
    return {a.id: a for a in select(db, f"id IN {marks(ids)}", *ids)} if ids else {}


def by_handle(db: Database, handle: str) -> Actor | None:
    found = select(db, "folded = ?", handle.lower())
    return found[0] if found else None


def by_session(db: Database, session: str) -> Actor | None:
    found = select(db, "id = (SELECT actor FROM sessions WHERE id = ?)", session)
    return found[0] if found else None


def _new_row(handle: str, numbered: bool) -> dict[str, object]:
    is_operator = handle.lower() == OPERATOR
    return {
        "id": OPERATOR if is_operator else os.urandom(8).hex(),
        "handle": OPERATOR if is_operator else handle,
        "folded": handle.lower(),
        "numbered": int(numbered),
        "session": None,
        "process": None,
        "process_is_shared": 0,
        **dict.fromkeys(("role", "transcript", "context_window", "context_tokens", "owner")),
        **_seen_now(""),
    }


def unsaved(handle: str) -> Actor:
    """A handle that the store has not met, for a caller that only reads."""
    return Actor(_new_row(handle, numbered=False))


def ensure(db: Database, handle: str, *, numbered: bool = False) -> Actor:
    """The actor with this handle, made if it is new. Call it inside a transaction."""
    row = _new_row(handle, numbered)
    db.run(
        f"INSERT INTO actors ({', '.join(row)}) VALUES {marks(row)} ON CONFLICT DO NOTHING",
        *row.values(),
    )
    (actor,) = select(db, "folded = ?", handle.lower())
    return actor
