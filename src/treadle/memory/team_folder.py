"""A team's memory: its files are rows of the store, copied to each hub or worker.

The copy is a cache. Each file's modification time there is its row's version, so nothing else has
to record what has been copied.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress

from treadle.home import Home
from treadle.memory.folder import COLD, Folder, is_markdown
from treadle.platform import system
from treadle.store.database import BATCH_SIZE, Database, placeholders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.memory.entries import Entry

_MILLISECOND_NS = 10**6


def copies_folder(home: Home) -> str:
    """Return the folder that holds this machine's copies of teams' memory."""
    return os.path.join(home.cache, "teams")


def _memory_version(db: Database, project: str) -> int:
    return int(db.value("SELECT memory_version FROM projects WHERE id = ?", project) or 0)


def keeps_memory_in_store(db: Database, project: str) -> bool:
    """Return whether the project's memory is in the store, not in a person's folder.

    That holds on PostgreSQL once the project has had a token, and in a backup of such a project.
    """
    if _memory_version(db, project):
        return True
    if db.engine == "sqlite":
        return False
    sql = "SELECT 1 FROM tokens WHERE projects IS NULL OR strpos(projects, ?) > 0 LIMIT 1"
    return bool(db.value(sql, f'"{project}"'))


class TeamFolder(Folder):
    """The local copy of a team's memory.

    Writes are only staged here. `commit` stores them, and `sync` copies them back.
    """

    def __init__(self, home: Home, db: Database, project: str) -> None:
        super().__init__(os.path.join(copies_folder(home), db.id, project.encode().hex()))
        self.label = f"the team's memory of {project}"
        self._home, self._db, self._project = home, db, project
        self._version_file = os.path.join(self.path, ".version")
        self.staged: dict[str, tuple[str | None, str | None]] = {}
        """For each file name, the text that was read and the new text. None means no file."""
        self._base_version: int | None = None

    def begin(self, *, reads_all: bool) -> None:
        """Start staging. With `reads_all`, any other change to the memory is a conflict."""
        self.staged = {}
        self._base_version = _memory_version(self._db, self._project) if reads_all else None

    def create(self, name: bytes, data: bytes) -> bool:
        is_free = self.signature(name) is None and name.decode() not in self.staged
        if is_free:
            self.staged[name.decode()] = None, data.decode()
        return is_free

    def replace(self, entry: Entry, text: str) -> None:
        self.staged[entry.file] = entry.text, text

    def remove(self, entry: Entry) -> None:
        self.staged[entry.file] = entry.text, None

    def commit(self) -> bool:
        """Write the staged changes to the store, within the caller's transaction.

        Returns False, having done nothing, if another writer has changed those files.
        """
        db, project = self._db, self._project
        sql = "SELECT content FROM memory_files WHERE project = ? AND name = ?"
        if any(db.value(sql, project, name) != old for name, (old, _) in self.staged.items()):
            return False
        if self._base_version not in (None, last := _memory_version(db, project)):
            return False
        version = max(system.now(), last + 1)  # so no version recurs after a restore
        for name, (_, text) in self.staged.items():
            if text is None:
                db.run("DELETE FROM memory_files WHERE project = ? AND name = ?", project, name)
                db.erase_on_commit()
            else:
                columns = {"version": version, "size": len(text.encode()), "content": text}
                db.upsert("memory_files", {"project": project, "name": name}, **columns)
        db.update("projects", {"id": project}, memory_version=version)
        return True

    def _is_at_version(self, version: int) -> bool:
        with suppress(FileNotFoundError), open(self._version_file, "rb") as file:
            return file.read() == b"%d" % version
        return False

    def _has_copy(self, name: str, version: int, size: int) -> bool:
        with suppress(FileNotFoundError):
            status = os.lstat(self.path_of(name.encode()))
            return (status.st_mtime_ns, status.st_size) == (version * _MILLISECOND_NS, size)
        return False

    def _write_file(self, path: str, data: bytes, version: int) -> None:
        temporary = os.path.join(self.path, ".draft")
        with open(temporary, "wb") as file:
            file.write(data)
        os.utime(temporary, ns=(version * _MILLISECOND_NS,) * 2)
        os.replace(temporary, path)

    def _copy_from_store(self, deadline: float | None) -> None:
        db, project = self._db, self._project
        # First, so that a change meanwhile is fetched next time.
        version = _memory_version(db, project)
        sql = "SELECT name, version, size FROM memory_files WHERE project = ? ORDER BY version DESC"
        rows = db.query(sql, project)
        for name in filter(is_markdown, self.names() - {row["name"].encode() for row in rows}):
            os.remove(self.path_of(name))
        outdated = [row["name"] for row in rows if not self._has_copy(**row)]
        for start in range(0, len(outdated), BATCH_SIZE):
            if start and deadline is not None and time.monotonic() > deadline:
                return
            names = outdated[start : start + BATCH_SIZE]
            sql = f"SELECT * FROM memory_files WHERE project = ? AND name IN {placeholders(names)}"
            for row in db.query(sql, project, *names):
                path = self.path_of(row["name"].encode())
                self._write_file(path, row["content"].encode(), row["version"])
        self._write_file(self._version_file, b"%d" % version, version)

    def sync(self, timeout: float, *, deadline: float | None = None, force: bool = False) -> None:
        if not force and self._is_at_version(_memory_version(self._db, self._project)):
            return
        self._home.create(self.path_of(COLD))
        with system.locked(f"{self.path}.lock", timeout):
            if force or not self._is_at_version(_memory_version(self._db, self._project)):
                self._copy_from_store(deadline)
