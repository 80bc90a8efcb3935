"""A cache of finished installs, keyed by all their inputs, for later checkouts to reuse."""

import json
import os
import platform
import shutil
import sys
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from treadle.environments import filesystem
from treadle.platform import system
from treadle.platform.digests import sha256
from treadle.util import files
from treadle.util.parsing import parse_json

MAX_BYTES = 5_000_000_000
MAX_ENTRIES = 20
_LOCK = ".lock"
_LOCK_TIMEOUT = 60
_RETRY_SECONDS = 600
_ABANDONED_SECONDS = 24 * 3600
_FORMAT = 1


def cache_key(*inputs: object) -> str:
    """Hash JSON-serializable inputs, together with the platform, into a key."""
    everything = [_FORMAT, sys.platform, platform.machine(), *inputs]
    return sha256(json.dumps(everything, sort_keys=True, default=str).encode())[:32]


@dataclass(frozen=True)
class CachedInstall:
    """Copies of the folders and files that an install made."""

    folder: str
    checkout: str
    """The checkout in which the install ran, whose paths are still in its files."""
    origins: dict[str, str]
    """The path that each copy was made from, by the copy's name."""

    def path(self, name: str) -> str:
        return os.path.join(self.folder, "files", *name.split("/"))


class InstallCache:
    """The cache of installs, as one checkout uses it.

    An entry that `find` returned is in use, and safe from eviction, while `scratch` exists.
    """

    def __init__(self, folder: str, scratch: str) -> None:
        self._folder, self._scratch = folder, scratch

    def _locked(self) -> AbstractContextManager[None]:
        os.makedirs(self._folder, exist_ok=True)
        return system.locked(os.path.join(self._folder, _LOCK), _LOCK_TIMEOUT)

    def find(self, key: str) -> CachedInstall | None:
        """Return the entry with this key and lease it, or None if there is none."""
        folder = os.path.join(self._folder, key)
        with self._locked():
            metadata = _read_metadata(folder)
            if not metadata:
                return None
            _is_in_use(folder)  # drops the leases that have ended
            lease = Path(folder, "leases", sha256(os.fsencode(self._scratch))[:16])
            lease.write_bytes(filesystem.encode(self._scratch))
            os.utime(os.path.join(folder, "entry.json"))
        return CachedInstall(folder, metadata["checkout"], metadata["origins"])

    def add(self, key: str, checkout: str, origins: Mapping[str, str]) -> None:
        """Copy these paths into a new entry, which appears whole or, on a full disk, not at all."""
        os.makedirs(self._folder, exist_ok=True)
        with suppress(OSError), files.temporary_folder(self._folder, hidden=True) as temp_folder:
            new_entry = CachedInstall(os.path.join(temp_folder, "draft"), checkout, dict(origins))
            os.makedirs(os.path.join(new_entry.folder, "leases"))
            for name, origin in origins.items():
                if os.path.isdir(origin) and not os.path.islink(origin):
                    filesystem.copy_tree(origin, new_entry.path(name))
                else:
                    os.makedirs(os.path.dirname(new_entry.path(name)), exist_ok=True)
                    shutil.copy2(origin, new_entry.path(name), follow_symlinks=False)
            metadata = {
                "checkout": checkout,
                "origins": origins,
                "size": files.folder_size(new_entry.folder),
            }
            Path(new_entry.folder, "entry.json").write_text(json.dumps(metadata))
            folder = os.path.join(self._folder, key)
            with self._locked():
                if not _read_metadata(folder):
                    filesystem.remove(folder)
                    os.rename(new_entry.folder, folder)
                for old in self._evictable(key):
                    os.rename(old, os.path.join(temp_folder, os.path.basename(old)))

    def record_failure(self, key: str, failure: str) -> None:
        with suppress(OSError):
            files.write_atomically(
                os.path.join(self._folder, f".{key}.failed"), filesystem.encode(failure)
            )

    def recent_failure(self, key: str) -> str | None:
        """Return why this install failed in the last few minutes, if it did."""
        path = os.path.join(self._folder, f".{key}.failed")
        is_recent = time.time() - filesystem.mtime(path) < _RETRY_SECONDS
        return filesystem.read_text(path) if is_recent else None

    def _evictable(self, newest: str) -> list[str]:
        """Return the least recently used entries over the limits, and the leftovers of crashes."""
        evictable, entries, abandoned = [], [], time.time() - _ABANDONED_SECONDS
        for entry in filesystem.list_dir(self._folder):
            if not entry.name.startswith("."):
                entries.append(entry)
            elif entry.name != _LOCK and 0 < filesystem.mtime(entry.path) < abandoned:
                evictable.append(entry.path)
        entries.sort(key=lambda e: filesystem.mtime(os.path.join(e, "entry.json")), reverse=True)
        total = 0
        for count, entry in enumerate(entries, 1):
            total += _read_metadata(entry.path).get("size", 0)
            is_over_limit = total > MAX_BYTES or count > MAX_ENTRIES
            if is_over_limit and entry.name != newest and not _is_in_use(entry.path):
                evictable.append(entry.path)
        return evictable


def _read_metadata(folder: str) -> dict[str, Any]:
    return parse_json(filesystem.read_text(os.path.join(folder, "entry.json")))


def _is_in_use(folder: str) -> bool:
    """Return whether an entry has a live lease. Ended leases are removed."""
    is_in_use = False
    for lease in filesystem.list_dir(os.path.join(folder, "leases")):
        if os.path.isdir(filesystem.read_text(lease.path)):
            is_in_use = True
        else:
            os.remove(lease)
    return is_in_use
