"""A team's memory: its files are rows of the store, and each hub or worker has a copy of them.

The copy is a cache. A file there has its row's version as its time, so nothing else need say what
has been copied.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress

from treadle import system
from treadle.home import Home
from treadle.memory.folder import COLD, Folder, is_markdown
from treadle.store.database import BATCH, Database, marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.memory.entries import Entry

_MILLISECOND = 10**6


def copies(home: Home) -> str:
    return os.path.join(home.cache, "teams")


def _version(db: Database, project: str) -> int:
    return int(db.value("SELECT memory_version FROM projects WHERE id = ?", project) or 0)


def has_memory(db: Database, project: str) -> bool:
    """On PostgreSQL, a project is a team's from its first token on. So is a backup of one."""
    if _version(db, project):
        return True
    if db.engine == "sqlite":
        return False
    sql = "SELECT 1 FROM tokens WHERE projects IS NULL OR strpos(projects, ?) > 0 LIMIT 1"
    return bool(db.value(sql, f'"{project}"'))


class TeamFolder(Folder):
    """Changes are only staged here. `store` makes them, and `catch_up` brings them back."""

    def __init__(self, home: Home, db: Database, project: str) -> None:
        super().__init__(os.path.join(copies(home), db.id, project.encode().hex()))
        self.label = f"the team's memory of {project}"
        self._home, self._db, self._project = home, db, project
        self._copied = os.path.join(self.path, ".version")
        self.staged: dict[str, tuple[str | None, str | None]] = {}
        """By name, the text that was read and the text to be. None is no file."""
        self._based_on: int | None = None

    def begin(self, *, reads_all: bool) -> None:
        self.staged = {}
        self._based_on = _version(self._db, self._project) if reads_all else None

    def create(self, name: bytes, data: bytes) -> bool:
        is_free = self.signature(name) is None and name.decode() not in self.staged
        if is_free:
            self.staged[name.decode()] = None, data.decode()
        return is_free

    def replace(self, entry: Entry, text: str) -> None:
        self.staged[entry.file] = entry.text, text

    def remove(self, entry: Entry) -> None:
        self.staged[entry.file] = entry.text, None

    def store(self) -> bool:
        """Within a transaction. Does nothing, and says so, if another has changed those files."""
        db, project = self._db, self._project
        sql = "SELECT content FROM memory_files WHERE project = ? AND name = ?"
        if any(db.value(sql, project, name) != old for name, (old, _) in self.staged.items()):
            return False
        if self._based_on not in (None, last := _version(db, project)):
            return False
        version = max(system.now(), last + 1)  # none recurs after a restore
        for name, (_, text) in self.staged.items():
            if text is None:
                db.run("DELETE FROM memory_files WHERE project = ? AND name = ?", project, name)
                db.erase_on_commit()
            else:
                facts = {"version": version, "size": len(text.encode()), "content": text}
                db.upsert("memory_files", {"project": project, "name": name}, **facts)
        db.update("projects", {"id": project}, memory_version=version)
        return True

    def _is_at(self, version: int) -> bool:
        with suppress(FileNotFoundError), open(self._copied, "rb") as file:
            return file.read() == b"%d" % version
        return False

    def _has(self, name: str, version: int, size: int) -> bool:
        with suppress(FileNotFoundError):
            found = os.lstat(self.path_of(name.encode()))
            return (found.st_mtime_ns, found.st_size) == (version * _MILLISECOND, size)
        return False

    def _put(self, path: str, data: bytes, version: int) -> None:
        draft = os.path.join(self.path, ".draft")
        with open(draft, "wb") as file:
            file.write(data)
        os.utime(draft, ns=(version * _MILLISECOND,) * 2)
        os.replace(draft, path)

    def _copy(self, until: float | None) -> None:
        db, project = self._db, self._project
        version = _version(db, project)  # first, so that a change meanwhile is fetched next time
        sql = "SELECT name, version, size FROM memory_files WHERE project = ? ORDER BY version DESC"
        rows = db.query(sql, project)
        for name in filter(is_markdown, self.names() - {row["name"].encode() for row in rows}):
            os.remove(self.path_of(name))
        wanted = [row["name"] for row in rows if not self._has(**row)]
        for start in range(0, len(wanted), BATCH):
            if start and until is not None and time.monotonic() > until:
                return
            names = wanted[start : start + BATCH]
            sql = f"SELECT * FROM memory_files WHERE project = ? AND name IN {marks(names)}"
            for row in db.query(sql, project, *names):
                path = self.path_of(row["name"].encode())
                self._put(path, row["content"].encode(), row["version"])
        self._put(self._copied, b"%d" % version, version)

    def catch_up(self, patience: float, *, until: float | None = None, anew: bool = False) -> None:
        if not anew and self._is_at(_version(self._db, self._project)):
            return
        self._home.create(self.path_of(COLD))
        with system.locked(f"{self.path}.lock", patience):
            if anew or not self._is_at(_version(self._db, self._project)):
                self._copy(until)
