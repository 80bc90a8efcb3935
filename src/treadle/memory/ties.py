"""Entries tied to code: the hashes of their files, and whether those have changed since."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator

from treadle.digests import sha256
from treadle.errors import BadInput, NotFound
from treadle.git.layout import Checkout
from treadle.memory.entries import Entry
from treadle.memory.scope import Scope
from treadle.text import storable

_BYTES_HASHED = 4_000_000
_HOW_TO_NAME = "Name a file or a folder in the repository, without wildcards."


def fingerprint(root: str, path: str) -> str | None:
    """None for what is no file in there. Line endings do not count, as git may convert them."""
    full = os.path.realpath(os.path.join(root, path)) if "\0" not in path else ""
    if not (full.startswith(os.path.join(os.path.realpath(root), "")) and os.path.isfile(full)):
        return None
    try:
        with open(full, "rb") as file:
            data, size = file.read(_BYTES_HASHED), os.fstat(file.fileno()).st_size
    except OSError:
        return None
    beyond = b"%d" % size if size > _BYTES_HASHED else b""
    return sha256(data.replace(b"\r\n", b"\n") + beyond)[:16]


def fingerprints_of(checkout: Checkout | None, paths: list[str]) -> dict[str, str | None]:
    return {path: fingerprint(checkout.root, path) for path in paths} if checkout else {}


def ties_of(typed: list[str], checkout: Checkout | None, cwd: str) -> dict[str, str | None]:
    """The files and folders that somebody means, each with its fingerprint."""
    from treadle.claims import touches

    found: list[str] = []
    for path in typed:
        try:
            spellings = touches.files(path, checkout, os.path.realpath(cwd))
        except BadInput as error:
            raise BadInput(error.code, error.message, _HOW_TO_NAME) from None
        last = os.path.join(checkout.root, spellings[-1]) if checkout and spellings else ""
        if not os.path.exists(last):
            raise NotFound("no_such_file", f"There is no {path!r}.", _HOW_TO_NAME)
        found += spellings
    return fingerprints_of(checkout, found)


def _learn(scope: Scope, found: dict[str, str | None]) -> None:
    for path, digest in found.items():  # they may be the word of a token's holder
        if storable(path) != path or not re.fullmatch("([0-9a-f]{16})?", digest or ""):
            raise BadInput("invalid_path", f"{path[:80]!r} cannot be tied to.", _HOW_TO_NAME)
    scope.fingerprints |= found


def named(scope: Scope, typed: list[str], cwd: str) -> list[str]:
    _learn(scope, found := scope.context.client.call(ties_of, typed, scope.checkout, cwd))
    return list(found)


def _look_at(scope: Scope, paths: Iterable[str]) -> None:
    if unknown := sorted({*paths} - scope.fingerprints.keys()):
        _learn(
            scope,
            dict.fromkeys(unknown)
            | scope.context.client.call(fingerprints_of, scope.checkout, unknown),
        )


def record(scope: Scope, paths: list[str]) -> list[str]:
    """The header's `artifact_hashes`. Each names its file, so that editing one list is safe."""
    _look_at(scope, paths)
    return [f"{found} {path}" for path in paths if (found := scope.fingerprints[path])]


def are_here(scope: Scope, entry: Entry) -> bool:
    """Whether the caller has the entry's files."""
    repository = entry.header.word("repository")
    return scope.checkout is not None and scope.holds(entry.project, repository)


def _recorded(entry: Entry) -> list[tuple[str, str]]:
    paths = set(entry.paths)
    items = (item.partition(" ") for item in entry.header.items("artifact_hashes"))
    return [(path, was) for was, _, path in items if path in paths]


def _few_enough(scope: Scope, paths: Iterable[str]) -> Iterator[str]:
    room = scope.context.client.max_call_bytes
    for path in dict.fromkeys([*scope.fingerprints, *paths]):
        if (size := len(json.dumps(path)) + 20) <= room:
            room -= size
            yield path


def look_ahead(scope: Scope, entries: Iterable[Entry]) -> None:
    """Before `changed` for several, so that a hub asks its caller once for them all."""
    paths = [path for e in entries if are_here(scope, e) for path, _ in _recorded(e)]
    _look_at(scope, _few_enough(scope, paths))


def changed(scope: Scope, entry: Entry) -> list[str] | None:
    """Its files that differ or are gone; None if the caller's checkout cannot tell."""
    if not entry.header.items("artifact_hashes"):
        return []
    if not are_here(scope, entry):
        return None
    look_ahead(scope, [entry])
    recorded = _recorded(entry)
    if any(path not in scope.fingerprints for path, _ in recorded):
        return None
    return [path for path, was in recorded if scope.fingerprints[path] != was]
