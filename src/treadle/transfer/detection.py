"""Telling which tool's board a path holds."""

import os
from collections.abc import Iterable

from treadle.errors import NotFound
from treadle.transfer import files, fitting, json_text
from treadle.transfer.formats import backlog, beads, kanban, own, taskmaster
from treadle.transfer.meanings import Meanings
from treadle.transfer.records import Reading

_READERS = {
    "treadle": (own.find, own.read),
    "taskmaster": (taskmaster.find, taskmaster.read),
    "beads": (beads.find, beads.read),
    "kanban": (kanban.find, kanban.read),
    "backlog": (backlog.find, backlog.read),
}
"""A file that two would take is the first one's."""
_WORTH_PARSING = 5_000_000
_HINT = (
    "Name a .pi/kanban or Backlog.md folder, beads' issues.jsonl, Task Master's tasks.json, "
    "a Treadle export, or a repository that holds one."
)


def _foreign(path: str) -> Exception:
    if os.path.isdir(path):
        return files.invalid(path, "there is no board in this folder", _HINT)
    text = files.text(path)  # which says so if it is too large, or no text
    if path.lower().endswith(".json") and len(text) < _WORTH_PARSING:  # to say where it is broken
        json_text.document(text, path)
    line = text.count("\n", 0, len(text) - len(text.lstrip())) + 1 if text.strip() else 1
    return files.invalid(f"{path}:{line}", "it is in no format that Treadle imports", _HINT)


def read(
    path: str, progress: files.Progress, statuses: Iterable[str] = (), allows_secrets: bool = False
) -> Reading:
    """The board at a path, within our limits. `statuses` are the user's, as `NAME=MEANING`."""
    meanings = Meanings(statuses)
    if not os.path.exists(path):
        raise NotFound("no_such_file", f"{path} does not exist.", _HINT)
    if os.path.isfile(path):
        files.require_size(path, os.path.getsize(path))
    found: dict[str, str] = {}
    for name, (find, _) in _READERS.items():
        if place := find(path):
            found.setdefault(place, name)
    if not found:
        raise _foreign(path)
    if len(found) > 1 and os.path.isdir(path):
        raise files.several(path, list(found))
    place, name = next(iter(found.items()))
    reading = _READERS[name][1](place, progress, meanings)
    meanings.settle(reading)
    reading.allows_secrets = allows_secrets
    fitting.fit(reading, progress)
    return reading
