"""Redact memory: a team's, which is in the store, and the files in a person's folder."""

from collections.abc import Iterator
from contextlib import suppress

from treadle.errors import BadInput
from treadle.memory.entries import Entry
from treadle.memory.folder import Folder, is_markdown
from treadle.memory.writing import slugify
from treadle.platform import system
from treadle.privacy.redactor import Redactor
from treadle.store import erasure
from treadle.store.database import Database


def redact_team_memory(db: Database, project: str, redactor: Redactor) -> list[str]:
    """Redact a team's files in the store, and return the names of those changed.

    Copies are updated later, as after any change.
    """
    rows = erasure.candidate_rows(db, "memory_files", project, redactor.prefilter, "content")
    texts = {
        row["name"]: redactor(row["content"])
        for row in rows
        if redactor.would_change(row["content"])
    }
    if texts:
        last = db.value("SELECT memory_version FROM projects WHERE id = ?", project) or 0
        version = max(system.now(), last + 1)
        for name, text in texts.items():
            columns = {"version": version, "size": len(text.encode()), "content": text}
            db.update("memory_files", {"project": project, "name": name}, **columns)
        db.update("projects", {"id": project}, memory_version=version)
    return sorted(texts)


def redact_folder(folder: Folder, redactor: Redactor, dry_run: bool) -> Iterator[Entry]:
    """Redact a folder's entries, and yield each changed one as it was before.

    Files that cannot be read or written are skipped.
    """
    for name in sorted(filter(is_markdown, folder.names())):
        with suppress(BadInput, OSError):
            entry = folder.read(name)
            if (text := redactor(entry.text)) != entry.text:
                if not dry_run:
                    folder.replace(entry, text)
                yield entry


def is_in_file_name(entry: Entry, redactor: Redactor) -> bool:
    """Return whether redacted text also appears in the entry's file name.

    The name holds a slug of the start of the summary.
    """
    starts = (slugify(entry.summary[start:end])[:8] for start, end in redactor.spans(entry.summary))
    return any(start and start.encode() in entry.name.lower() for start in starts)
