"""The folders in which an agent's host keeps its settings, beside its login and its sessions."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatch

from treadle import files


@dataclass(frozen=True)
class StateFolder:
    """Whatever it holds is read-only unless it is named here, and new entries are discarded."""

    path: str
    logins: Sequence[str] = ()
    """The JSON files that the host may replace."""
    sessions: Sequence[str] = ()
    """The folders that it may write to."""
    discarded: Sequence[str] = ()
    """Patterns of the entries that it gets afresh, such as locks and logs."""
    stand_in: str = ""
    """The folder that the host sees in its place, with copies of the logins."""

    def entries(self) -> Iterator[tuple[str, bool]]:
        """Each of the user's own entries that the host sees, and whether it may write there."""
        for name in sorted(os.listdir(self.path)):
            if not any(fnmatch(name, pattern) for pattern in (*self.logins, *self.discarded)):
                yield os.path.join(os.path.realpath(self.path), name), name in self.sessions


def _read_json(path: str) -> bytes | None:
    """None unless it is a whole file, since the host may be half-way through writing it."""
    with suppress(OSError, ValueError):
        if os.path.isfile(path) and not os.path.islink(path):
            with open(path, "rb") as file:
                json.loads(data := file.read(files.MAX_SETTINGS_BYTES))
            return data
    return None


class _Login:
    """A copy, because hosts replace the file by renaming, which a mounted file does not allow."""

    def __init__(self, folder: StateFolder, name: str) -> None:
        self._users = os.path.realpath(os.path.join(folder.path, name))
        self._copy = os.path.join(folder.stand_in, name)
        self._last: bytes | None = None

    def sync(self) -> None:
        """Pass on a change in either direction. The user's wins."""
        users, copy = _read_json(self._users), _read_json(self._copy)
        with suppress(OSError):
            if users and users != self._last:
                files.replace(self._copy, users, 0o600)
                self._last = users
            elif copy and copy != self._last and self._last:
                files.replace(self._users, copy, 0o600)
                self._last = copy


@contextmanager
def opened(
    folders: Sequence[StateFolder], scratch: str
) -> Iterator[tuple[list[StateFolder], Callable[[], None]]]:
    """The folders with stand-ins below `scratch`, and what to call often to sync their logins."""
    files.remove_tree(scratch)
    ready = [replace(f, stand_in=os.path.join(scratch, str(n))) for n, f in enumerate(folders)]
    logins = [_Login(folder, name) for folder in ready for name in folder.logins]

    def sync() -> None:
        for login in logins:
            login.sync()

    for folder in ready:
        sessions = (os.path.join(folder.path, name) for name in folder.sessions)
        for path in (folder.path, folder.stand_in, *sessions):
            os.makedirs(path, 0o700, exist_ok=True)
    try:
        sync()
        yield ready, sync
    finally:
        sync()
        files.remove_tree(scratch)
