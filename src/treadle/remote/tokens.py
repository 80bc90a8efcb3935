"""The tokens that a hub accepts, and their uses. The store keeps only their digests."""

import json
import secrets
import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from treadle.errors import Refused, TreadleError
from treadle.home import Home
from treadle.platform import system
from treadle.store import open_store
from treadle.store.database import SHORT_TIMEOUT, WHOLE_STORE, Database
from treadle.store.journal import digest
from treadle.util.text import DAY, HOUR, format_duration, iso_timestamp, plural

AGENT, OPERATOR = "agent", "operator"
PREFIX = "trd_"
_HOW_TO_USE = "give it to `treadle hub login` or send it as `Authorization: Bearer TOKEN`."


@dataclass(frozen=True)
class Token:
    """A hub token's owner, role, projects and expiry: a row of `tokens`."""

    digest: str
    name: str
    owner: str
    role: str
    projects: tuple[str, ...] | None
    """The projects that it is for. None stands for all."""
    created_at: int = 0
    revoked_at: int | None = None
    expires_at: int | None = None
    max_idle: int | None = None
    """The milliseconds without use after which it expires."""
    used_at: int | None = None

    @property
    def is_operator(self) -> bool:
        return self.role == OPERATOR

    @property
    def is_hubs_own(self) -> bool:
        """Whether it is the token in the hub's private file, which only the hub's user can read."""
        return not self.owner

    @property
    def ends_at(self) -> int | None:
        """The time at which it expires or expired, unless it is used before then."""
        idle_end = self.max_idle and (self.used_at or self.created_at) + self.max_idle
        return min(filter(None, (self.expires_at, idle_end)), default=None)

    def has_expired(self) -> bool:
        return self.revoked_at is None and self.ends_at is not None and self.ends_at <= system.now()

    def require_unexpired(self) -> None:
        if not self.has_expired():
            return
        ended = iso_timestamp(self.ends_at or 0)
        is_idle = self.ends_at != self.expires_at
        why = f", after {format_lifetime(self.max_idle or 0)} without use" if is_idle else ""
        raise Refused(
            "invalid_token",
            f"The token {self.name} expired on {ended[:10]} at {ended[11:16]} UTC{why}.",
            f"Ask the operator for a new one (`{self._create_command()}`), and {_HOW_TO_USE}",
            expired=ended,
        )

    def _create_command(self) -> str:
        """Return the command that creates a token of the same name and rights."""
        words = ["treadle hub token create", self.name]
        words += [f"--owner {self.owner}"] if self.owner != self.name.lower() else []
        words += [f"--role {self.role}"] if self.is_operator else []
        words += [f"--for {project}" for project in self.projects or ()] or ["--all-projects"]
        return " ".join(words)

    def should_record_use(self) -> bool:
        """Return whether a use should be stored: hourly, or ten times within `max_idle`."""
        precision = min(HOUR, self.max_idle // 10) if self.max_idle else HOUR
        return self.used_at is None or system.now() - self.used_at >= precision

    def covers(self, project: str) -> bool:
        return self.projects is None or project in self.projects

    def require_project(self, project: str) -> None:
        if not self.covers(project):
            raise Refused(
                "wrong_project",
                f"The token {self.name} is not for the project {project[:80]}.",
                f"Use it in {' or '.join(self.projects or ())}, or ask the operator for another.",
            )


def format_lifetime(milliseconds: int) -> str:
    """Format a lifetime. `format_duration` alone would round 90 days down to 12 weeks."""
    days = milliseconds // DAY
    return plural(days, "day") if days > 0 else format_duration(milliseconds)


def new_secret() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def digest_of(secret: str) -> str:
    """Return a secret's digest. It has 256 random bits, so a slow hash would add nothing."""
    return digest("token", secret.encode(errors="replace").decode())


def hubs_own_token(secret: str) -> Token:
    return Token(digest_of(secret), "hub", "", OPERATOR, None)


def invalid_token_error() -> Refused:
    return Refused(
        "invalid_token",
        "The hub does not accept this token: it is missing, mistyped or revoked.",
        f"Ask the operator for one (`treadle hub token create NAME`), and {_HOW_TO_USE}",
    )


def _from_row(row: Any) -> Token:
    projects = row["projects"] and tuple(json.loads(row["projects"]))
    return Token(**{**row, "projects": projects})


def select(db: Database, clause: str, *parameters: object) -> list[Token]:
    return [_from_row(row) for row in db.query(f"SELECT * FROM tokens WHERE {clause}", *parameters)]


def find_unrevoked(db: Database, digest: str) -> Token | None:
    """Return the token unless it was revoked. An expired one still identifies its holder."""
    return next(iter(select(db, "digest = ? AND revoked_at IS NULL", digest)), None)


def create(
    db: Database,
    name: str,
    owner: str,
    role: str,
    projects: list[str] | None,
    *,
    expires_at: int | None,
    max_idle: int | None,
) -> tuple[Token, str]:
    """Create a token, and return it with its secret. Call it inside a transaction."""
    secret = new_secret()
    scope = None if projects is None else json.dumps(projects)
    columns = {"name": name, "owner": owner, "role": role, "projects": scope}
    times = {"created_at": system.now(), "expires_at": expires_at, "max_idle": max_idle}
    db.insert("tokens", digest=digest_of(secret), **columns, **times)
    return select(db, "digest = ?", digest_of(secret))[0], secret


def record_uses(db: Database, uses: Mapping[str, int]) -> None:
    """Store the time at which each digest's token was used, unless another hub has a later one."""
    sql = "UPDATE tokens SET used_at = ? WHERE digest = ? AND COALESCE(used_at, 0) < ?"
    with db.write(WHOLE_STORE, timeout=SHORT_TIMEOUT):
        db.run_many(sql, [(at, token, at) for token, at in uses.items()])


def revoke(db: Database, token: Token) -> Token:
    """Revoke a token, and return it as it now is. Call it inside a transaction."""
    db.update("tokens", {"digest": token.digest}, revoked_at=system.now())
    return select(db, "digest = ?", token.digest)[0]


_RETRY_SECONDS = 2


class TokenUseRecorder:
    """A recorder of when tokens were last used, in a thread that no request waits for.

    It keeps each use until the store has it. The thread runs only while uses are pending.
    """

    def __init__(self, home: Home) -> None:
        self._home = home
        self._pending: dict[str, int] = {}
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._writer: threading.Thread | None = None

    def record(self, token: Token) -> None:
        with self._lock:
            self._pending[token.digest] = system.now()
            if self._writer is None:
                self._writer = threading.Thread(target=self._write_all, daemon=True)
                self._writer.start()

    def _write(self, uses: dict[str, int]) -> bool:
        with suppress(TreadleError, OSError):  # requests report a store that is busy, full or down
            if db := open_store(self._home):
                with closing(db):
                    record_uses(db, uses)
            return True
        return False

    def _write_all(self) -> None:
        while True:
            with self._lock:
                uses, self._pending = self._pending, {}
                if not uses:
                    self._writer = None
                    return
            if not self._write(uses) and not self._closed.wait(_RETRY_SECONDS):
                with self._lock:
                    self._pending = uses | self._pending

    def close(self) -> None:
        """Give a write that is under way a moment to finish."""
        self._closed.set()
        if writer := self._writer:
            writer.join(1)
