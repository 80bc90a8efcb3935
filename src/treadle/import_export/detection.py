"""Detect which tool's board a path holds, and parse it with that tool's reader."""

import os
from collections.abc import Iterable

from treadle.errors import NotFound
from treadle.import_export.formats import backlog, beads, kanban, native, taskmaster
from treadle.import_export.parsing import json_text, normalization, source_files
from treadle.import_export.parsing.source_files import invalid_import_error
from treadle.import_export.parsing.status_meanings import StatusMeanings
from treadle.import_export.records import ParsedBoard

_READERS = {
    "treadle": (native.find, native.read),
    "taskmaster": (taskmaster.find, taskmaster.read),
    "beads": (beads.find, beads.read),
    "kanban": (kanban.find, kanban.read),
    "backlog": (backlog.find, backlog.read),
}
"""Each format's `find` and `read`. If two would accept a file, the first gets it."""
_MAX_DIAGNOSED_LENGTH = 5_000_000
_HINT = (
    "Name a .pi/kanban or Backlog.md folder, beads' issues.jsonl, Task Master's tasks.json, "
    "a Treadle export, or a repository that holds one."
)


def _unknown_format_error(path: str) -> Exception:
    if os.path.isdir(path):
        return invalid_import_error(path, "there is no board in this folder", _HINT)
    text = source_files.read_text(path)  # raises if it is too large, or not text
    if path.lower().endswith(".json") and len(text) < _MAX_DIAGNOSED_LENGTH:
        json_text.parse_document(text, path)  # raises, naming the line that is broken
    line = text.count("\n", 0, len(text) - len(text.lstrip())) + 1 if text.strip() else 1
    return invalid_import_error(f"{path}:{line}", "it is in no format that Treadle imports", _HINT)


def parse_board(
    path: str,
    progress: source_files.Progress,
    statuses: Iterable[str] = (),
    allows_secrets: bool = False,
) -> ParsedBoard:
    """Parse the board at a path, and normalise it to our limits.

    `statuses` are the user's mappings, each as `NAME=MEANING`.
    """
    meanings = StatusMeanings(statuses)
    if not os.path.exists(path):
        raise NotFound("no_such_file", f"{path} does not exist.", _HINT)
    if os.path.isfile(path):
        source_files.require_size(path, os.path.getsize(path))
    formats_by_path: dict[str, str] = {}
    for name, (find, _) in _READERS.items():
        if board_path := find(path):
            formats_by_path.setdefault(board_path, name)
    if not formats_by_path:
        raise _unknown_format_error(path)
    if len(formats_by_path) > 1 and os.path.isdir(path):
        raise source_files.ambiguous_import_error(path, list(formats_by_path))
    board_path, name = next(iter(formats_by_path.items()))
    parsed = _READERS[name][1](board_path, progress, meanings)
    meanings.finish(parsed)
    parsed.allows_secrets = allows_secrets
    normalization.normalize_board(parsed, progress)
    return parsed
