"""Adding, changing and removing files in the folder."""

from __future__ import annotations

import os
import re
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from treadle import files, system
from treadle.agents.actors import OPERATOR
from treadle.errors import Unavailable
from treadle.memory import header, index
from treadle.memory.entries import Entry
from treadle.memory.folder import Folder
from treadle.memory.header import Header, Value
from treadle.memory.scope import Scope
from treadle.text import timestamp

# fmt: off
_ORDER = (
    "id", "agent", "platform", "timestamp", "type", "tier", "summary", "project_id", "session_id",
    "tags", "status", "outcome", "review_of", "revises", "customer_id", "assigned_to",
    "training_value", "verified", "evidence", "source_tool", "artifact_paths",
    "artifact_hashes", "repository", "role",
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
            stack.callback(os.close, system.lock_file(f"{index.stem(scope)}.writer", patience))
        except TimeoutError:
            message = f"Another process has been changing {scope.folder.path} for too long."
            raise Unavailable("store_busy", message, "Try again.") from None
        except OSError:
            pass
        yield


def _header(fields: Mapping[str, Value]) -> str:
    ordered = {key: fields.get(key, "") for key in _ORDER}
    if len(header.write(ordered)) > _SEEN_BY_ICARUS:
        for key in ("tags", "outcome", "summary"):
            ordered[key] = ordered.pop(key)
    return header.write(ordered)


def _stamp(milliseconds: int) -> str:
    """In whole seconds, as the format has it."""
    return f"{timestamp(milliseconds)[:19]}Z"


def _slug(summary: str, stamp: str) -> str:
    words = re.sub("[^a-z0-9]+", "-", summary.lower()).strip("-")[:40].rstrip("-")
    return words or f"{stamp[:16].replace(':', '')}Z"


def add(scope: Scope, fields: Mapping[str, Value], body: str) -> Entry:
    """The agent and the type must be names, as `config.is_name` has it."""
    stamp, folder = _stamp(system.now()), scope.folder
    text = _header({"id": os.urandom(4).hex(), "timestamp": stamp, "tier": "hot", **fields})
    data = (text + body.rstrip() + "\n").encode()
    slug = _slug(str(fields["summary"]), stamp)
    if folder.path == scope.home.memory:
        scope.home.create()
    os.makedirs(folder.path, exist_ok=True)
    while True:
        name = f"{fields['agent']}-{fields['type']}-{slug}-{os.urandom(2).hex()}.md".encode()
        if files.create(folder.path_of(name), data):
            system.flush_folder(folder.path)
            return Entry(name, data, 0)


def _with_header(entry: Entry) -> str:
    """A file with none gets one that says what was assumed of it."""
    if entry.header.end:
        return entry.text
    stamp = _stamp(entry.at)
    mark = "\ufeff" if entry.text.startswith("\ufeff") else ""
    fields = {"id": entry.id, "agent": entry.agent, "timestamp": stamp, "type": entry.type}
    fields["role"] = OPERATOR
    newline = "\r\n" if "\r\n" in entry.text else "\n"
    return mark + header.write(fields, newline) + entry.text.removeprefix(mark)


def change(folder: Folder, entry: Entry, values: Mapping[str, Value]) -> None:
    """Set these lines of the header, and leave every other byte as it is."""
    text, path = _with_header(entry), folder.path_of(entry.name)
    for key, value in values.items():
        text = Header(text).with_value(key, value)
    if text != entry.text:
        files.replace(path, text.encode(entry.codec), stat.S_IMODE(os.stat(path).st_mode))
        if entry.header.end and not entry.is_dated:  # its file's time is the only one it has
            os.utime(path, (time.time(), entry.at / 1000))
        system.flush_folder(os.path.dirname(path))


def remove(folder: Folder, entry: Entry) -> None:
    path = folder.path_of(entry.name)
    with suppress(FileNotFoundError):
        os.remove(path)
    system.flush_folder(os.path.dirname(path))
