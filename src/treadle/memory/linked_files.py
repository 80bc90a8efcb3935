"""The files that entries are about: their hashes, and whether they have changed."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator

from treadle.errors import BadInput, NotFound
from treadle.git.layout import Checkout
from treadle.memory.entries import Entry
from treadle.memory.scope import MemoryScope
from treadle.platform.digests import sha256
from treadle.util.text import escape_surrogates

_MAX_BYTES_HASHED = 4_000_000
_PATH_HINT = "Name a file or a folder in the repository, without wildcards."


def fingerprint(root: str, path: str) -> str | None:
    """Return a hash of a file's content, or None if it is not a file under `root`.

    Line endings are ignored, as git may convert them.
    """
    full = os.path.realpath(os.path.join(root, path)) if "\0" not in path else ""
    if not (full.startswith(os.path.join(os.path.realpath(root), "")) and os.path.isfile(full)):
        return None
    try:
        with open(full, "rb") as file:
            data, size = file.read(_MAX_BYTES_HASHED), os.fstat(file.fileno()).st_size
    except OSError:
        return None
    size_suffix = b"%d" % size if size > _MAX_BYTES_HASHED else b""
    return sha256(data.replace(b"\r\n", b"\n") + size_suffix)[:16]


def fingerprints_of(checkout: Checkout | None, paths: list[str]) -> dict[str, str | None]:
    """Return the fingerprint of each path in the checkout."""
    return {path: fingerprint(checkout.root, path) for path in paths} if checkout else {}


def ties_of(typed: list[str], checkout: Checkout | None, cwd: str) -> dict[str, str | None]:
    """Resolve typed paths to the repository's files and folders, with their fingerprints.

    It is a client call, so its name is part of the protocol with hubs.
    """
    from treadle.claims import touches

    paths: list[str] = []
    for path in typed:
        try:
            spellings = touches.affected_paths(path, checkout, os.path.realpath(cwd))
        except BadInput as error:
            raise BadInput(error.code, error.message, _PATH_HINT) from None
        last = os.path.join(checkout.root, spellings[-1]) if checkout and spellings else ""
        if not os.path.exists(last):
            raise NotFound("no_such_file", f"There is no {path!r}.", _PATH_HINT)
        paths += spellings
    return fingerprints_of(checkout, paths)


def _cache_fingerprints(scope: MemoryScope, fingerprints: dict[str, str | None]) -> None:
    """Validate fingerprints, and cache them in the scope."""
    for path, digest in fingerprints.items():  # they may come from a remote client
        if escape_surrogates(path) != path or not re.fullmatch("([0-9a-f]{16})?", digest or ""):
            raise BadInput(
                "invalid_path", f"{path[:80]!r} cannot be linked to an entry.", _PATH_HINT
            )
    scope.fingerprints |= fingerprints


def resolve_paths(scope: MemoryScope, typed: list[str], cwd: str) -> list[str]:
    """Resolve typed paths to repository paths, and cache their fingerprints."""
    fingerprints = scope.context.client.call(ties_of, typed, scope.checkout, cwd)
    _cache_fingerprints(scope, fingerprints)
    return list(fingerprints)


def _load_fingerprints(scope: MemoryScope, paths: Iterable[str]) -> None:
    if unknown := sorted({*paths} - scope.fingerprints.keys()):
        fingerprints = scope.context.client.call(fingerprints_of, scope.checkout, unknown)
        _cache_fingerprints(scope, dict.fromkeys(unknown) | fingerprints)


def artifact_hashes(scope: MemoryScope, paths: list[str]) -> list[str]:
    """Return the header's `artifact_hashes` for these paths.

    Each item names its file, so that editing only one of the two lists is safe.
    """
    _load_fingerprints(scope, paths)
    return [f"{digest} {path}" for path in paths if (digest := scope.fingerprints[path])]


def are_available(scope: MemoryScope, entry: Entry) -> bool:
    """Return whether the caller's checkout is the one that has the entry's files."""
    repository = entry.header.word("repository")
    return scope.checkout is not None and scope.has_files_of(entry.project, repository)


def _recorded_hashes(entry: Entry) -> list[tuple[str, str]]:
    paths = set(entry.paths)
    items = (item.partition(" ") for item in entry.header.items("artifact_hashes"))
    return [(path, old_hash) for old_hash, _, path in items if path in paths]


def _paths_that_fit(scope: MemoryScope, paths: Iterable[str]) -> Iterator[str]:
    remaining = scope.context.client.max_call_bytes
    for path in dict.fromkeys([*scope.fingerprints, *paths]):
        if (size := len(json.dumps(path)) + 20) <= remaining:
            remaining -= size
            yield path


def prefetch(scope: MemoryScope, entries: Iterable[Entry]) -> None:
    """Load the fingerprints for several entries before calling `find_changed` on each.

    A hub then makes one client call for them all.
    """
    paths = [path for e in entries if are_available(scope, e) for path, _ in _recorded_hashes(e)]
    _load_fingerprints(scope, _paths_that_fit(scope, paths))


def find_changed(scope: MemoryScope, entry: Entry) -> list[str] | None:
    """Return the entry's files that differ or are gone; None if the caller cannot check."""
    if not entry.header.items("artifact_hashes"):
        return []
    if not are_available(scope, entry):
        return None
    prefetch(scope, [entry])
    recorded = _recorded_hashes(entry)
    if any(path not in scope.fingerprints for path, _ in recorded):
        return None
    return [path for path, old_hash in recorded if scope.fingerprints[path] != old_hash]
