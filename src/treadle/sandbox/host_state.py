"""The folders in which a sandboxed host keeps its settings, logins and sessions."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatch

from treadle.util import files


@dataclass(frozen=True)
class StateFolder:
    """A host's state folder, as the sandbox presents it.

    Its entries are read-only unless they are named here, and new entries are discarded.
    """

    path: str
    logins: Sequence[str] = ()
    """The JSON files that the host may replace."""
    sessions: Sequence[str] = ()
    """The folders that it may write to."""
    discarded: Sequence[str] = ()
    """Patterns of the user's entries that it does not see, such as locks and logs."""
    substitute: str = ""
    """The folder that the host sees in its place, with copies of the logins."""

    def entries(self) -> Iterator[tuple[str, bool]]:
        """Yield each of the user's entries that the host sees, and whether it is writable."""
        for name in sorted(os.listdir(self.path)):
            if not any(fnmatch(name, pattern) for pattern in (*self.logins, *self.discarded)):
                yield os.path.join(os.path.realpath(self.path), name), name in self.sessions


def _read_json(path: str) -> bytes | None:
    """Read a JSON file, or return None unless it is complete.

    The host may be half-way through writing it.
    """
    with suppress(OSError, ValueError):
        if os.path.isfile(path) and not os.path.islink(path):
            with open(path, "rb") as file:
                json.loads(data := file.read(files.MAX_SETTINGS_BYTES))
            return data
    return None


class _LoginCopy:
    """A copy of a login file, kept in sync with the user's.

    Hosts replace the file by renaming, which a mounted file does not allow.
    """

    def __init__(self, folder: StateFolder, name: str) -> None:
        self._original = os.path.realpath(os.path.join(folder.path, name))
        self._copy = os.path.join(folder.substitute, name)
        self._last: bytes | None = None

    def sync(self) -> None:
        """Copy a change in either direction. A change to the user's file wins."""
        original, copy = _read_json(self._original), _read_json(self._copy)
        with suppress(OSError):
            if original and original != self._last:
                files.write_atomically(self._copy, original, 0o600)
                self._last = original
            elif copy and copy != self._last and self._last:
                files.write_atomically(self._original, copy, 0o600)
                self._last = copy


@contextmanager
def with_substitutes(
    folders: Sequence[StateFolder], scratch: str
) -> Iterator[tuple[list[StateFolder], Callable[[], None]]]:
    """Yield the folders with substitutes below `scratch`, and a function to sync logins.

    Call that function often.
    """
    files.remove_tree(scratch)
    prepared = [replace(f, substitute=os.path.join(scratch, str(n))) for n, f in enumerate(folders)]
    logins = [_LoginCopy(folder, name) for folder in prepared for name in folder.logins]

    def sync() -> None:
        for login in logins:
            login.sync()

    for folder in prepared:
        sessions = (os.path.join(folder.path, name) for name in folder.sessions)
        for path in (folder.path, folder.substitute, *sessions):
            os.makedirs(path, 0o700, exist_ok=True)
    try:
        sync()
        yield prepared, sync
    finally:
        sync()
        files.remove_tree(scratch)
