"""Redacting a team's memory, which is in the store."""

from treadle import system
from treadle.privacy.redactor import Redactor
from treadle.store import erasing
from treadle.store.database import Database


def redact(db: Database, project: str, redactor: Redactor) -> list[str]:
    """Returns the names of the files that it changed. Copies follow, as after any change."""
    rows = erasing.rows_with(db, "memory_files", project, redactor.clue, "content")
    texts = {
        row["name"]: redactor(row["content"]) for row in rows if redactor.changes(row["content"])
    }
    if texts:
        last = db.value("SELECT memory_version FROM projects WHERE id = ?", project) or 0
        version = max(system.now(), last + 1)
        for name, text in texts.items():
            facts = {"version": version, "size": len(text.encode()), "content": text}
            db.update("memory_files", {"project": project, "name": name}, **facts)
        db.update("projects", {"id": project}, memory_version=version)
    return sorted(texts)
