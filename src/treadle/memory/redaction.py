"""Redacting memory: a team's, which is in the store, and the files in a person's folder."""

from collections.abc import Iterator
from contextlib import suppress

from treadle import system
from treadle.errors import BadInput
from treadle.memory.entries import Entry
from treadle.memory.folder import Folder, is_markdown
from treadle.memory.writing import slug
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


def in_folder(folder: Folder, redactor: Redactor, dry_run: bool) -> Iterator[Entry]:
    """The entries that it changes, as they were. Not files that it cannot read or write."""
    for name in sorted(filter(is_markdown, folder.names())):
        with suppress(BadInput, OSError):
            entry = folder.read(name)
            if (text := redactor(entry.text)) != entry.text:
                if not dry_run:
                    folder.replace(entry, text)
                yield entry


def is_in_name(entry: Entry, redactor: Redactor) -> bool:
    """A file is named after the start of its summary, in other letters."""
    starts = (slug(entry.summary[start:end])[:8] for start, end in redactor.spans(entry.summary))
    return any(start and start.encode() in entry.name.lower() for start in starts)
