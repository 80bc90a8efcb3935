"""Results remembered by idempotency key, so that a retried write happens once."""

import json
from typing import Any

from treadle import system
from treadle.errors import Refused
from treadle.store.database import Database
from treadle.store.journal import digest
from treadle.text import DAY

RETRY = "retry-"
"""Starts the keys that Treadle makes up, to send a write to a hub twice. They last a day."""


def conflict(key: str) -> Refused:
    return Refused(
        "idempotency_conflict",
        f"The key {key!r} was already used with other arguments.",
        "Repeat the first request exactly, or use a new key.",
    )


class Attempt:
    """One keyed request. Keys are scoped by project, actor and operation."""

    def __init__(
        self, db: Database, project: str, actor: str, operation: str, key: str, arguments: object
    ) -> None:
        self._db = db
        self._scope = {"project": project, "actor": actor, "operation": operation, "key": key}
        self._digest = digest(key, json.dumps(arguments, sort_keys=True))

    def earlier_result(self) -> Any:
        """As it was, but for its `repeated`, if it has one."""
        row = self._db.one(
            "SELECT arguments, result FROM results"
            " WHERE project = ? AND actor = ? AND operation = ? AND key = ?"
            " AND (expires_at IS NULL OR expires_at > ?)",
            *self._scope.values(),
            system.now(),
        )
        if row is None:
            return None
        if row["arguments"] != self._digest:
            raise conflict(self._scope["key"])
        result = json.loads(row["result"])
        if isinstance(result, dict) and "repeated" in result:
            result["repeated"] = not self._scope["key"].startswith(RETRY)
        return result

    def remember(self, result: object, expires_at: int | None) -> None:
        if self._scope["key"].startswith(RETRY):
            expires_at = expires_at or system.now() + DAY
            sql = "DELETE FROM results WHERE project = ? AND expires_at <= ?"
            self._db.run(sql, self._scope["project"], system.now())
        facts = {"arguments": self._digest, "result": json.dumps(result), "expires_at": expires_at}
        self._db.upsert("results", {**self._scope}, **facts)


def blank(db: Database, project: str, about: str, texts: dict[str, str]) -> None:
    """Empty the fields that have these names and texts, in each result that mentions an id."""

    def without(fields: dict[str, Any]) -> dict[str, Any]:
        gone = {name: "" for name, text in texts.items() if fields.get(name) == text}
        return (
            fields | gone | ({"redacted": True} if "body" in gone and "redacted" in fields else {})
        )

    sql = "SELECT * FROM results WHERE project = ? AND result LIKE ?"
    for row in db.query(sql, project, f'%"{about}"%'):
        key = {name: row[name] for name in ("project", "actor", "operation", "key")}
        db.update("results", key, result=json.dumps(json.loads(row["result"], object_hook=without)))
