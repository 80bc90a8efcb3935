"""The tokens that a hub accepts. The store keeps only their digests."""

import json
import secrets
from dataclasses import dataclass
from typing import Any

from treadle import system
from treadle.errors import Refused
from treadle.store.database import Database
from treadle.store.journal import digest

AGENT, OPERATOR = "agent", "operator"
PREFIX = "trd_"


@dataclass(frozen=True)
class Token:
    digest: str
    name: str
    owner: str
    role: str
    projects: tuple[str, ...] | None
    """None stands for all."""
    created_at: int = 0
    revoked_at: int | None = None
    expires_at: int | None = None
    max_idle: int | None = None
    used_at: int | None = None

    @property
    def is_operator(self) -> bool:
        return self.role == OPERATOR

    @property
    def is_hubs_own(self) -> bool:
        """The one in the hub's private file, which only the user who runs the hub can read."""
        return not self.owner

    def covers(self, project: str) -> bool:
        return self.projects is None or project in self.projects

    def require(self, project: str) -> None:
        if not self.covers(project):
            raise Refused(
                "wrong_project",
                f"The token {self.name} is not for the project {project[:80]}.",
                f"Use it in {' or '.join(self.projects or ())}, or ask the operator for another.",
            )


def new_secret() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def digest_of(secret: str) -> str:
    """A secret has 256 random bits, so a slow hash would add nothing."""
    return digest("token", secret.encode(errors="replace").decode())


def hubs_own(secret: str) -> Token:
    return Token(digest_of(secret), "hub", "", OPERATOR, None)


def invalid() -> Refused:
    return Refused(
        "invalid_token",
        "The hub does not accept this token: it is missing, mistyped or revoked.",
        "Ask the operator for one (`treadle hub token create NAME`), and give it to "
        "`treadle hub login` or send it as `Authorization: Bearer TOKEN`.",
    )


def _token(row: Any) -> Token:
    projects = row["projects"] and tuple(json.loads(row["projects"]))
    return Token(**{**row, "projects": projects})


def select(db: Database, clause: str, *parameters: object) -> list[Token]:
    return [_token(row) for row in db.query(f"SELECT * FROM tokens WHERE {clause}", *parameters)]


def standing(db: Database, digest: str) -> Token | None:
    return next(iter(select(db, "digest = ? AND revoked_at IS NULL", digest)), None)


def add(
    db: Database, name: str, owner: str, role: str, projects: list[str] | None
) -> tuple[Token, str]:
    """The token and its secret. Call it inside a transaction, as `revoke`."""
    secret = new_secret()
    scope = None if projects is None else json.dumps(projects)
    facts = {"name": name, "owner": owner, "role": role, "projects": scope}
    db.insert("tokens", digest=digest_of(secret), created_at=system.now(), **facts)
    return select(db, "digest = ?", digest_of(secret))[0], secret


def revoke(db: Database, token: Token) -> Token:
    db.update("tokens", {"digest": token.digest}, revoked_at=system.now())
    return select(db, "digest = ?", token.digest)[0]
