"""Finished environments, keyed by all that went into them, for later checkouts to start from."""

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

from treadle import files, system
from treadle.digests import sha256
from treadle.environments import folders
from treadle.parsing import parse_json

MAX_BYTES = 5_000_000_000
MAX_ENTRIES = 20
_LOCK = ".lock"
_LOCK_SECONDS = 60
_RETRY_SECONDS = 600
_ABANDONED_SECONDS = 24 * 3600
_FORMAT = 1


def key_of(*inputs: object) -> str:
    """A digest of values that JSON can spell, for this kind of machine."""
    everything = [_FORMAT, sys.platform, platform.machine(), *inputs]
    return sha256(json.dumps(everything, sort_keys=True, default=str).encode())[:32]


@dataclass(frozen=True)
class Entry:
    """Copies of the folders and files that an install made."""

    folder: str
    checkout: str
    """The checkout in which it was made, whose paths are still in its files."""
    origins: dict[str, str]
    """The name of each copy, and the path that it was made from."""

    def path(self, name: str) -> str:
        return os.path.join(self.folder, "files", *name.split("/"))


class Store:
    """An entry that `find` returned is in use, and safe from eviction, while `scratch` exists."""

    def __init__(self, folder: str, scratch: str) -> None:
        self._folder, self._scratch = folder, scratch

    def _locked(self) -> AbstractContextManager[None]:
        os.makedirs(self._folder, exist_ok=True)
        return system.locked(os.path.join(self._folder, _LOCK), _LOCK_SECONDS)

    def find(self, key: str) -> Entry | None:
        folder = os.path.join(self._folder, key)
        with self._locked():
            about = _about(folder)
            if not about:
                return None
            _is_in_use(folder)  # drops the leases that have ended
            lease = Path(folder, "leases", sha256(os.fsencode(self._scratch))[:16])
            lease.write_bytes(folders.encode(self._scratch))
            os.utime(os.path.join(folder, "entry.json"))
        return Entry(folder, about["checkout"], about["origins"])

    def publish(self, key: str, checkout: str, origins: Mapping[str, str]) -> None:
        """Copy these paths into a new entry, which appears whole or, on a full disk, not at all."""
        os.makedirs(self._folder, exist_ok=True)
        with suppress(OSError), files.temporary_folder(self._folder, hidden=True) as work:
            draft = Entry(os.path.join(work, "draft"), checkout, dict(origins))
            os.makedirs(os.path.join(draft.folder, "leases"))
            for name, origin in origins.items():
                if os.path.isdir(origin) and not os.path.islink(origin):
                    folders.copy(origin, draft.path(name))
                else:
                    os.makedirs(os.path.dirname(draft.path(name)), exist_ok=True)
                    shutil.copy2(origin, draft.path(name), follow_symlinks=False)
            about = {"checkout": checkout, "origins": origins, "size": files.size(draft.folder)}
            Path(draft.folder, "entry.json").write_text(json.dumps(about))
            folder = os.path.join(self._folder, key)
            with self._locked():
                if not _about(folder):
                    folders.remove(folder)
                    os.rename(draft.folder, folder)
                for old in self._evictable(key):
                    os.rename(old, os.path.join(work, os.path.basename(old)))

    def note_failure(self, key: str, failure: str) -> None:
        with suppress(OSError):
            files.replace(os.path.join(self._folder, f".{key}.failed"), folders.encode(failure))

    def recent_failure(self, key: str) -> str | None:
        """Why this install failed in the last few minutes, if it did."""
        path = os.path.join(self._folder, f".{key}.failed")
        is_recent = time.time() - folders.modified(path) < _RETRY_SECONDS
        return folders.read(path) if is_recent else None

    def _evictable(self, newest: str) -> list[str]:
        """The least recently used entries beyond the limits, and what a crash left behind."""
        found, entries, abandoned = [], [], time.time() - _ABANDONED_SECONDS
        for entry in folders.entries(self._folder):
            if not entry.name.startswith("."):
                entries.append(entry)
            elif entry.name != _LOCK and 0 < folders.modified(entry.path) < abandoned:
                found.append(entry.path)
        entries.sort(key=lambda e: folders.modified(os.path.join(e, "entry.json")), reverse=True)
        total = 0
        for count, entry in enumerate(entries, 1):
            total += _about(entry.path).get("size", 0)
            is_beyond = total > MAX_BYTES or count > MAX_ENTRIES
            if is_beyond and entry.name != newest and not _is_in_use(entry.path):
                found.append(entry.path)
        return found


def _about(folder: str) -> dict[str, Any]:
    return parse_json(folders.read(os.path.join(folder, "entry.json")))


def _is_in_use(folder: str) -> bool:
    is_in_use = False
    for lease in folders.entries(os.path.join(folder, "leases")):
        if os.path.isdir(folders.read(lease.path)):
            is_in_use = True
        else:
            os.remove(lease)
    return is_in_use
