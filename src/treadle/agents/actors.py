"""Actors (sessions, plain handles, runs and the operator), and the liveness of each."""

from __future__ import annotations

import os
from collections.abc import Collection

from treadle.errors import BadInput, Refused
from treadle.platform import system
from treadle.projects.config import NAME_RULE, is_name
from treadle.request.context import RequestContext
from treadle.store.database import Database, placeholders
from treadle.store.journal import Author
from treadle.util.text import MINUTE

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
    """A party that can hold a claim or write to the journal: a row of `actors`."""

    def __init__(self, row: Row) -> None:
        self.id: str = row["id"]
        self.handle: str = row["handle"]
        self.numbered = bool(row["numbered"])
        """Whether Treadle generated its handle, such as `claude-2`."""
        self.session: str | None = row["session"]
        self.process: str | None = row["process"]
        self.process_is_shared = bool(row["process_is_shared"])
        self.seen_at: int = row["seen_at"]
        self.ended = bool(row["ended"])
        self.role: str | None = row["role"]
        self.is_retired = self.role == RETIRED and self.session is not None
        """Whether a successor took over. A chosen handle is free again once the session ends."""
        self.transcript: str | None = row["transcript"]
        self.context_window: int | None = row["context_window"]
        self.context_tokens: int | None = row["context_tokens"]
        self.owner: str | None = row["owner"]
        self.caller_host = self.host
        """The host that its calls come through, even under a handle given with `--as`."""
        self._seen_boot: str = row["seen_boot"]
        self._seen_awake: int = row["seen_awake"]
        self._is_running: list[bool | None] = []

    @property
    def kind(self) -> str:
        """One of "session", "run", "handle" and "operator"."""
        if self.session:
            return RUN if self.session.startswith(f"{RUN}:") else "session"
        return OPERATOR if self.id == OPERATOR else "handle"

    @property
    def host(self) -> str | None:
        return self.session.partition(":")[0] if self.session and self.kind != RUN else None

    def as_author(self, context: RequestContext) -> Author:
        """Return the actor as an author of journal events, with the request's token."""
        token = context.limiting_token
        return Author(self.id, self.handle, token.name if token else None)

    def belongs_to_caller(self, context: RequestContext) -> bool:
        """Return False only if the caller is limited by a token and another owns this actor."""
        token = context.limiting_token
        return token is None or self.owner in (None, token.owner)

    def is_usable_by_caller(self, context: RequestContext) -> bool:
        """Return whether the caller may act as this actor.

        An operator's token may also act as anyone's plain handle, as the operator can.
        """
        token = context.limiting_token
        is_operators = bool(token and token.is_operator and not self.session)
        return is_operators or self.belongs_to_caller(context)

    def require_usable_by_caller(self, context: RequestContext) -> None:
        if not self.is_usable_by_caller(context):
            raise Refused(
                "not_you",
                f"{self.handle} is somebody else's agent, and your token cannot act as it.",
                "Choose another handle, or start a new session.",
            )

    def owner_columns(self, context: RequestContext) -> dict[str, object]:
        """Return the column that makes the caller the owner of an actor that has never acted."""
        token = context.limiting_token
        return {"owner": token.owner if token else ""} if self.owner is None else {}

    def idle_time(self) -> int:
        """Return the milliseconds since its last heartbeat, not counting the machine's sleep."""
        if self._seen_boot and self._seen_boot == system.boot_id():
            return max(system.awake_time() - self._seen_awake, 0)
        return max(system.now() - self.seen_at, 0)

    def is_running(self) -> bool | None:
        """Return whether its process runs, or None if that is unknown or proves nothing."""
        if not self._is_running:  # looked up once, so that a decision sees a single answer
            running = system.is_running(self.process) if self.process else None
            if running is None and self.process and self.ended:  # see `reap_dead_sessions`
                running = False
            self._is_running.append(None if running and self.process_is_shared else running)
        return self._is_running[0]

    def is_on_other_machine(self) -> bool:
        """Return whether it is live on another machine, whose folders mean nothing here."""
        return bool(
            self.process and not system.is_local_process(self.process) and self.liveness() == LIVE
        )

    def liveness(self, minutes: int = LEASE_MINUTES) -> str:
        """Return LIVE, SILENT or LAPSED under a lease of `minutes`.

        SILENT means that the lease has run out, but the process still runs.
        """
        if self.ended or self.is_running() is False:
            return LAPSED
        if self.idle_time() < minutes * MINUTE:
            return LIVE
        return SILENT if self.is_running() else LAPSED

    def claim_liveness(self, minutes: int | None) -> str:
        """Return the liveness of its claim with a lease of `minutes`.

        A plain handle's claim has no lease unless it asked for one. A run's has its worker's.
        """
        if self.kind == RUN and not self.ended:
            return self.liveness(WORKER_LEASE_MINUTES) if self.process else LIVE
        if minutes is None and self.session is None:
            return LIVE
        return self.liveness(minutes or LEASE_MINUTES)


def heartbeat_columns(context: RequestContext) -> dict[str, object]:
    """Return the columns that renew an actor's leases."""
    return _last_seen_columns(context.boot_id())


def _last_seen_columns(boot_id: str) -> dict[str, object]:
    return {
        "seen_at": system.now(),
        "seen_boot": boot_id,
        "seen_awake": system.awake_time(),
        "ended": 0,
    }


def validate_handle(handle: str, origin: str = "A handle") -> str:
    """Return a handle without its `@`, or raise. `origin` names its source in the error."""
    handle = handle.removeprefix("@")
    if not is_name(handle):
        raise BadInput(
            "invalid_handle", f"{origin} cannot be {handle[:80]!r}.", f"Use {NAME_RULE}."
        )
    return handle


def select(db: Database, clause: str, *parameters: object) -> list[Actor]:
    """Return the actors that fit an SQL condition."""
    return [Actor(row) for row in db.query(f"SELECT * FROM actors WHERE {clause}", *parameters)]


def get(db: Database, actor: str) -> Actor:
    (match,) = select(db, "id = ?", actor)
    return match


def by_ids(db: Database, ids: Collection[str]) -> dict[str, Actor]:
    return {a.id: a for a in select(db, f"id IN {placeholders(ids)}", *ids)} if ids else {}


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
        **_last_seen_columns(""),
    }


def unsaved(handle: str) -> Actor:
    """Return an actor for a handle that the store lacks, for a caller that only reads."""
    return Actor(_new_row(handle, numbered=False))


def get_or_create(db: Database, handle: str, *, numbered: bool = False) -> Actor:
    """Return the actor with this handle, creating it if needed. Call it inside a transaction."""
    row = _new_row(handle, numbered)
    db.run(
        f"INSERT INTO actors ({', '.join(row)}) VALUES {placeholders(row)} ON CONFLICT DO NOTHING",
        *row.values(),
    )
    (actor,) = select(db, "folded = ?", handle.lower())
    return actor
