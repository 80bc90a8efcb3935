"""Idempotency keys for writes to memory, where there may be no store to keep them in."""

from __future__ import annotations

import hashlib
import json
import os
from contextlib import suppress

from treadle import files
from treadle.memory.scope import Scope
from treadle.store.idempotency import conflict


def _digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:32]


class Receipt:
    """Of one keyed request. It names the entry, and holds none of its text."""

    def __init__(self, scope: Scope, caller: str, key: str, request: list[object]) -> None:
        """A request is the operation's name, and then its arguments."""
        self._home, self._key = scope.home, key
        self._folder = os.path.join(scope.home.folder, "memory-keys")
        name = _digest(scope.folder.path, scope.project, caller.lower(), request[0], key)
        self._path = os.path.join(self._folder, name)
        self._arguments = _digest(key, request)

    def earlier(self) -> str | None:
        """The `agent:id` that the first such request acted on."""
        with suppress(FileNotFoundError), open(self._path, encoding="utf-8") as file:
            arguments, _, ref = file.read().partition(" ")
            if arguments != self._arguments:
                raise conflict(self._key)
            return ref
        self._home.create(self._folder)  # now, while a failure has changed nothing
        return None

    def keep(self, ref: str) -> None:
        files.replace(self._path, f"{self._arguments} {ref}".encode(), 0o600)
