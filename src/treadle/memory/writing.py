"""Add and change entry files in the memory folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from treadle.agents.actors import OPERATOR
from treadle.errors import Unavailable
from treadle.memory import folder_choice, header
from treadle.memory.entries import Entry
from treadle.memory.folder import COLD, Folder
from treadle.memory.header import Header, HeaderValue
from treadle.memory.scope import MemoryScope
from treadle.platform import system
from treadle.util.text import iso_timestamp

# fmt: off
HEADER_KEYS = (
    "id", "agent", "platform", "timestamp", "type", "tier", "summary", "project_id", "session_id",
    "tags", "status", "outcome", "review_of", "revises", "customer_id", "assigned_to",
    "training_value", "verified", "evidence", "source_tool", "artifact_paths",
    "artifact_hashes", "repository", "role", "closed_by", "shared_by",
    "all_projects", "source_hash", "pinned_by", "pin_proposed_by",
)
# fmt: on
_ICARUS_SCAN_LENGTH = 800
"""How many characters of a file icarus's own `pending` scans for a handoff."""


@contextmanager
def write_lock(scope: MemoryScope, timeout: float) -> Iterator[None]:
    """Lock the folder, to serialise changes that read before they write.

    It continues without the lock if that cannot be created: a sandbox may allow only the folder.
    """
    with ExitStack() as stack:
        try:
            scope.home.create(scope.home.cache)
            lock = f"{scope.folder.cache_prefix(scope.home)}.writer"
            stack.enter_context(system.locked(lock, timeout))
        except TimeoutError:
            message = f"Another process has been changing {scope.folder.label} for too long."
            raise Unavailable("store_busy", message, "Try again.") from None
        except OSError:
            pass
        yield


def _format_ordered_header(fields: Mapping[str, HeaderValue]) -> str:
    ordered = {key: fields.get(key, "") for key in HEADER_KEYS}
    if len(header.format_header(ordered)) > _ICARUS_SCAN_LENGTH:
        for key in ("tags", "outcome", "summary"):
            ordered[key] = ordered.pop(key)
    return header.format_header(ordered)


def header_timestamp(milliseconds: int) -> str:
    """Format a time in whole seconds, as the entry format requires."""
    return f"{iso_timestamp(milliseconds)[:19]}Z"


def slugify(text: str) -> str:
    return re.sub("[^a-z0-9]+", "-", text.lower()).strip("-")[:40].rstrip("-")


def _file_name_slug(summary: str, when: str) -> str:
    return slugify(summary) or f"{when[:16].replace(':', '')}Z"


def format_entry(fields: Mapping[str, HeaderValue], body: str) -> str:
    return _format_ordered_header(fields) + body.rstrip() + "\n"


def new_id() -> str:
    return os.urandom(4).hex()


def add_entry(scope: MemoryScope, fields: Mapping[str, HeaderValue], body: str) -> Entry:
    """Write a new entry under an unused file name.

    The agent and the type must satisfy `config.is_name`.
    """
    fields = {"id": new_id(), "timestamp": header_timestamp(system.now()), "tier": "hot", **fields}
    data, folder = format_entry(fields, body).encode(), scope.folder
    slug = _file_name_slug(str(fields["summary"]), str(fields["timestamp"]))
    if folder.path == scope.home.memory:
        scope.home.create()
    while True:
        name = f"{fields['agent']}-{fields['type']}-{slug}-{os.urandom(2).hex()}.md".encode()
        name = COLD + name if fields["tier"] == "cold" else name
        if folder.create(name, data):
            folder_choice.record_choice(scope.home, folder)
            return Entry(name, data, 0)


def _text_with_header(entry: Entry) -> str:
    """Return the entry's text, adding a header of its assumed values if it has none."""
    if entry.header.body_start:
        return entry.text
    bom = "\ufeff" if entry.text.startswith("\ufeff") else ""
    fields = {
        "id": entry.id,
        "agent": entry.agent,
        "timestamp": header_timestamp(entry.at),
        "type": entry.type,
    }
    fields["role"] = OPERATOR
    newline = "\r\n" if "\r\n" in entry.text else "\n"
    return bom + header.format_header(fields, newline) + entry.text.removeprefix(bom)


def update_header(folder: Folder, entry: Entry, values: Mapping[str, HeaderValue]) -> None:
    """Set these lines of the header, and leave every other byte as it is."""
    if not any(value or key in entry.header for key, value in values.items()):
        return
    text = _text_with_header(entry)
    for key, value in values.items():
        text = Header(text).with_value(key, value)
    if text != entry.text:
        folder.replace(entry, text)
