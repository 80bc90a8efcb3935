"""Idempotency keys for writes to memory, kept in files since there may be no store."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from treadle.memory.scope import MemoryScope
from treadle.platform.digests import sha256
from treadle.store.idempotency import key_conflict_error
from treadle.util import files


def _digest(*parts: object) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode())[:32]


def _keys_folder(scope: MemoryScope) -> str:
    return os.path.join(scope.home.folder, "memory-keys")


class KeyRecord:
    """The record of one keyed request. It names the entry, and holds none of its text."""

    def __init__(self, scope: MemoryScope, caller: str, key: str, request: list[object]) -> None:
        """Locate the record. `request` is the operation's name followed by its arguments."""
        self._home, self._key = scope.home, key
        self._folder = _keys_folder(scope)
        name = _digest(scope.folder.path, scope.project, caller.lower(), request[0], key)
        self._path = os.path.join(self._folder, name)
        self._request_digest = _digest(key, request)

    def earlier_ref(self) -> str | None:
        """Return the `agent:id` that the first request with this key acted on, if any.

        Raises if that request had other arguments.
        """
        with suppress(FileNotFoundError), open(self._path, encoding="utf-8") as file:
            arguments, _, ref = file.read().partition(" ")
            if arguments != self._request_digest:
                raise key_conflict_error(self._key)
            return ref
        self._home.create(self._folder)  # now, while a failure has changed nothing
        return None

    def save(self, ref: str) -> None:
        files.write_atomically(self._path, f"{self._request_digest} {ref}".encode(), 0o600)


class WriteIntent:
    """The id of the entry that a keyed request is adding, kept until its key is saved.

    A file and its key cannot be stored atomically, and the process may be killed between the two.
    """

    def __init__(self, scope: MemoryScope, caller: str, key: str, request: list[object]) -> None:
        self._scope = scope
        name = _digest(scope.folder.path, scope.project, caller.lower(), key, request)
        self._path = os.path.join(_keys_folder(scope), f"{name}.begun")

    def earlier_id(self) -> str | None:
        with suppress(FileNotFoundError), open(self._path, encoding="utf-8") as file:
            return file.read()
        return None

    def save(self, entry_id: str) -> None:
        self._scope.home.create(_keys_folder(self._scope))
        files.write_atomically(self._path, entry_id.encode(), 0o600)

    def delete(self) -> None:
        with suppress(OSError):
            os.remove(self._path)
