"""Entries tied to code: the hashes of their files, and whether those have changed since."""

from __future__ import annotations

import os

from treadle.memory.entries import Entry
from treadle.memory.scope import Scope

_BYTES_HASHED = 4_000_000


def fingerprint(root: str, path: str) -> str | None:
    """None for what is no file in there. Line endings do not count, as git may convert them."""
    import hashlib

    full = os.path.normpath(os.path.join(root, path))
    if not (full.startswith(os.path.join(root, "")) and os.path.isfile(full)):
        return None
    try:
        with open(full, "rb") as file:
            data, size = file.read(_BYTES_HASHED), os.fstat(file.fileno()).st_size
    except OSError:
        return None
    beyond = b"%d" % size if size > _BYTES_HASHED else b""
    return hashlib.sha256(data.replace(b"\r\n", b"\n") + beyond).hexdigest()[:16]


def record(root: str, paths: list[str]) -> list[str]:
    """The header's `artifact_hashes`. Each names its file, so that editing one list is safe."""
    return [f"{found} {path}" for path in paths if (found := fingerprint(root, path))]


def root_of(scope: Scope, entry: Entry) -> str | None:
    """Where the caller has the entry's files, if it has."""
    return scope.root if scope.holds(entry.project, entry.header.word("repository")) else None


def changed(scope: Scope, entry: Entry) -> list[str] | None:
    """Its files that differ or are gone; None if they are not in the caller's checkout."""
    recorded = [item.partition(" ") for item in entry.header.items("artifact_hashes")]
    if not recorded:
        return []
    if (root := root_of(scope, entry)) is None:
        return None
    paths = entry.paths
    return [path for was, _, path in recorded if path in paths and fingerprint(root, path) != was]
