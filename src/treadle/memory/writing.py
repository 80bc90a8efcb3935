"""Adding, changing and removing files in the folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from treadle import system
from treadle.agents.actors import OPERATOR
from treadle.errors import Unavailable
from treadle.memory import header, location
from treadle.memory.entries import Entry
from treadle.memory.folder import COLD, Folder
from treadle.memory.header import Header, Value
from treadle.memory.scope import Scope
from treadle.text import timestamp

# fmt: off
KEYS = (
    "id", "agent", "platform", "timestamp", "type", "tier", "summary", "project_id", "session_id",
    "tags", "status", "outcome", "review_of", "revises", "customer_id", "assigned_to",
    "training_value", "verified", "evidence", "source_tool", "artifact_paths",
    "artifact_hashes", "repository", "role", "closed_by", "shared_by",
    "all_projects", "source_hash",
)
# fmt: on
_SEEN_BY_ICARUS = 800
"""The characters of a file in which its own `pending` looks for a handoff."""


@contextmanager
def turn(scope: Scope, patience: float) -> Iterator[None]:
    """Changes that first read take turns. A sandbox may allow the folder and not our lock."""
    with ExitStack() as stack:
        try:
            scope.home.create(scope.home.cache)
            lock = f"{scope.folder.cache_stem(scope.home)}.writer"
            stack.enter_context(system.locked(lock, patience))
        except TimeoutError:
            message = f"Another process has been changing {scope.folder.label} for too long."
            raise Unavailable("store_busy", message, "Try again.") from None
        except OSError:
            pass
        yield


def _header(fields: Mapping[str, Value]) -> str:
    ordered = {key: fields.get(key, "") for key in KEYS}
    if len(header.write(ordered)) > _SEEN_BY_ICARUS:
        for key in ("tags", "outcome", "summary"):
            ordered[key] = ordered.pop(key)
    return header.write(ordered)


def stamp(milliseconds: int) -> str:
    """In whole seconds, as the format has it."""
    return f"{timestamp(milliseconds)[:19]}Z"


def slug(text: str) -> str:
    return re.sub("[^a-z0-9]+", "-", text.lower()).strip("-")[:40].rstrip("-")


def _stem(summary: str, when: str) -> str:
    return slug(summary) or f"{when[:16].replace(':', '')}Z"


def text_of(fields: Mapping[str, Value], body: str) -> str:
    return _header(fields) + body.rstrip() + "\n"


def new_id() -> str:
    return os.urandom(4).hex()


def add(scope: Scope, fields: Mapping[str, Value], body: str) -> Entry:
    """The agent and the type must be names, as `config.is_name` has it."""
    fields = {"id": new_id(), "timestamp": stamp(system.now()), "tier": "hot", **fields}
    data, folder = text_of(fields, body).encode(), scope.folder
    slug = _stem(str(fields["summary"]), str(fields["timestamp"]))
    if folder.path == scope.home.memory:
        scope.home.create()
    while True:
        name = f"{fields['agent']}-{fields['type']}-{slug}-{os.urandom(2).hex()}.md".encode()
        name = COLD + name if fields["tier"] == "cold" else name
        if folder.create(name, data):
            location.note_write(scope.home, folder)
            return Entry(name, data, 0)


def _with_header(entry: Entry) -> str:
    """A file with none gets one that says what was assumed of it."""
    if entry.header.end:
        return entry.text
    mark = "\ufeff" if entry.text.startswith("\ufeff") else ""
    fields = {
        "id": entry.id,
        "agent": entry.agent,
        "timestamp": stamp(entry.at),
        "type": entry.type,
    }
    fields["role"] = OPERATOR
    newline = "\r\n" if "\r\n" in entry.text else "\n"
    return mark + header.write(fields, newline) + entry.text.removeprefix(mark)


def change(folder: Folder, entry: Entry, values: Mapping[str, Value]) -> None:
    """Set these lines of the header, and leave every other byte as it is."""
    text = _with_header(entry)
    for key, value in values.items():
        text = Header(text).with_value(key, value)
    if text != entry.text:
        folder.replace(entry, text)
