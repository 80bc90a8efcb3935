"""Results remembered by idempotency key, so that a retried write happens once."""

import json
from typing import Any

from treadle.errors import Refused
from treadle.platform import system
from treadle.store.database import Database
from treadle.store.journal import digest
from treadle.util.text import DAY

RETRY_KEY_PREFIX = "retry-"
"""The start of keys that Treadle generates to retry a write to a hub. They last a day."""


def key_conflict_error(key: str) -> Refused:
    return Refused(
        "idempotency_conflict",
        f"The key {key!r} was already used with other arguments.",
        "Repeat the first request exactly, or use a new key.",
    )


class KeyedRequest:
    """One keyed request. Keys are scoped by project, actor and operation."""

    def __init__(
        self, db: Database, project: str, actor: str, operation: str, key: str, arguments: object
    ) -> None:
        self._db = db
        self._scope = {"project": project, "actor": actor, "operation": operation, "key": key}
        self._digest = digest(key, json.dumps(arguments, sort_keys=True))

    def earlier_result(self) -> Any:
        """Return the stored result, or None. Its `repeated` flag, if it has one, is updated.

        Raises if the key was used with other arguments.
        """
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
            raise key_conflict_error(self._scope["key"])
        result = json.loads(row["result"])
        if isinstance(result, dict) and "repeated" in result:
            result["repeated"] = not self._scope["key"].startswith(RETRY_KEY_PREFIX)
        return result

    def remember(self, result: object, expires_at: int | None) -> None:
        """Store the result under the key."""
        if self._scope["key"].startswith(RETRY_KEY_PREFIX):
            expires_at = expires_at or system.now() + DAY
            sql = "DELETE FROM results WHERE project = ? AND expires_at <= ?"
            self._db.run(sql, self._scope["project"], system.now())
        columns = {
            "arguments": self._digest,
            "result": json.dumps(result),
            "expires_at": expires_at,
        }
        self._db.upsert("results", {**self._scope}, **columns)


def blank_texts(db: Database, project: str, id: str, texts: dict[str, str]) -> None:
    """Empty the fields that have these names and texts, in each result that mentions an id."""

    def blank_fields(fields: dict[str, Any]) -> dict[str, Any]:
        blanked = {name: "" for name, text in texts.items() if fields.get(name) == text}
        flag = {"redacted": True} if "body" in blanked and "redacted" in fields else {}
        return fields | blanked | flag

    sql = "SELECT * FROM results WHERE project = ? AND result LIKE ?"
    for row in db.query(sql, project, f'%"{id}"%'):
        key = {name: row[name] for name in ("project", "actor", "operation", "key")}
        result = json.loads(row["result"], object_hook=blank_fields)
        db.update("results", key, result=json.dumps(result))
