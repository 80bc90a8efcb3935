"""Idempotency keys for writes to memory, where there may be no store to keep them in."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from treadle import files
from treadle.digests import sha256
from treadle.memory.scope import Scope
from treadle.store.idempotency import conflict


def _digest(*facts: object) -> str:
    return sha256(json.dumps(facts, sort_keys=True).encode())[:32]


def _folder(scope: Scope) -> str:
    return os.path.join(scope.home.folder, "memory-keys")


class Receipt:
    """Of one keyed request. It names the entry, and holds none of its text."""

    def __init__(self, scope: Scope, caller: str, key: str, request: list[object]) -> None:
        """A request is the operation's name, and then its arguments."""
        self._home, self._key = scope.home, key
        self._folder = _folder(scope)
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


class Intent:
    """The id of the entry that a keyed request is adding, until its key is kept.

    A file and its key cannot be stored as one, and the process may be killed between the two.
    """

    def __init__(self, scope: Scope, caller: str, key: str, request: list[object]) -> None:
        self._scope = scope
        name = _digest(scope.folder.path, scope.project, caller.lower(), key, request)
        self._path = os.path.join(_folder(scope), f"{name}.begun")

    def earlier(self) -> str | None:
        with suppress(FileNotFoundError), open(self._path, encoding="utf-8") as file:
            return file.read()
        return None

    def note(self, entry: str) -> None:
        self._scope.home.create(_folder(self._scope))
        files.replace(self._path, entry.encode(), 0o600)

    def drop(self) -> None:
        with suppress(OSError):
            os.remove(self._path)
