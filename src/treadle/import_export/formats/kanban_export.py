"""Export a board as a `.pi/kanban` folder.

Data that the format has no field for goes in extra keys, which pi-minimal-kanban preserves.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import yaml

from treadle.board import aliases, fields, history, listing
from treadle.board.history import TaskHistoryEntry
from treadle.board.model import DEFAULT_PRIORITY, Board, Task, task_id
from treadle.errors import BadInput, Refused
from treadle.git.layout import WORKFLOW_NAMES
from treadle.import_export.formats import kanban, kanban_history
from treadle.import_export.parsing.markdown_files import trim_blank_lines
from treadle.util import files
from treadle.util.text import iso_timestamp, map_strings

_KANBAN_ACTIONS = ("create", "move", "assign", "force-assign", "unassign")
_VALID_PATH = re.compile(r"workflow\.yaml|counter\.json|tasks/T-[0-9]+\.md")

if TYPE_CHECKING or not yaml.__with_libyaml__:  # noqa: SIM108
    _Base = yaml.SafeDumper
else:
    _Base = yaml.CSafeDumper


class _Dumper(_Base):
    """A dumper that quotes what YAML 1.2, pi-minimal-kanban's dialect, would not read as text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def ignore_aliases(self, data: object) -> bool:
        return True


class _FlowMapping(dict[str, object]):
    """A mapping that is written on one line."""


for _tag, _pattern in (
    ("bool", "(?i:true|false)$"),
    ("null", "(?i:~|null|)$"),
    ("int", r"(?i:[-+]?(?:[0-9.][0-9a-fox.]*(?:e[-+][0-9]+)?|\.inf|\.nan))$"),
    ("merge", "<<$"),
):
    _Dumper.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(_pattern), None)
_Dumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar(
        "tag:yaml.org,2002:str", text, None if text.isprintable() else '"'
    ),
)
_Dumper.add_representer(
    _FlowMapping, lambda dumper, line: dumper.represent_mapping("tag:yaml.org,2002:map", line, True)
)


def _dump_yaml(values: dict[str, Any]) -> str:
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30)


def _without_empty(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value not in (None, "", [])}


def _format_workflow(board: Board) -> str:
    """Format the workflow, with any status that the board no longer declares.

    That keeps the tasks in such a status valid.
    """
    definition, drifted = dict(board.workflow.definition), listing.undeclared_statuses(board)
    definition["statuses"] = [*definition["statuses"], *({"id": s, "label": s} for s in drifted)]
    exits = dict.fromkeys(drifted, board.workflow.statuses)
    definition["transitions"] = definition["transitions"] | exits
    return _dump_yaml(definition)


def _commenter(entry: TaskHistoryEntry) -> str:
    return re.sub(r"[\s\ufeff]+", "-", entry.by) or "unknown"


def _is_lossless(entry: TaskHistoryEntry, items: list[dict[str, object]]) -> bool:
    """Return whether kanban's history items and comments hold everything in the entry."""
    if entry.fields or entry.former or entry.handoff:
        return False
    if entry.note is None:
        return entry.action in _KANBAN_ACTIONS and [e["action"] for e in items] == [entry.action]
    is_plain = entry.action == "note" and not (items or entry.why)
    return is_plain and entry.at > 0 and entry.by == _commenter(entry)


def _reads_back_in_order(task_history: list[TaskHistoryEntry], rev: int) -> bool:
    """Return whether an import would restore the entries' order and revisions.

    It merges comments into the history by their times, and counts the entries.
    """
    sort_keys = [(entry.at, entry.note is not None) for entry in task_history]
    is_counted = all(entry.rev == min(count, rev) for count, entry in enumerate(task_history, 1))
    return is_counted and sort_keys == sorted(sort_keys)


def _full_entry(entry: TaskHistoryEntry, comment_at: str) -> _FlowMapping:
    values: dict[str, object] = {"at": iso_timestamp(entry.at) if entry.at else None}
    values |= {"action": entry.action, "by": entry.by}
    values |= {key: getattr(entry, name) for name, key in kanban.HISTORY_KEYS.items()}
    values |= {
        "fields": list(entry.fields),
        "forced": entry.forced or None,
        "rev": entry.rev or None,
    }
    return _FlowMapping(
        _without_empty(values | {"comment": None if entry.note is None else comment_at})
    )


def _format_prose(text: str) -> str:
    return kanban.escape_markers(trim_blank_lines(text.replace("\r\n", "\n")))


def _header_value(task: Task, field: fields.Field, mask: Callable[[str], str]) -> object:
    """Return an optional field's value, with any credentials in it masked.

    Hidden checks are left out, since the folder is for a repository, which agents read.
    """
    value = None if field is fields.HIDDEN_CHECKS else getattr(task, field.name)
    return map_strings(value, mask) if value and isinstance(field, fields.TextField) else value


def _format_task(board: Board, task: Task, mask: Callable[[str], str]) -> str:
    task_history = history.load(board, task.num)
    items, full_entries, comments, is_lossless = (
        [],
        [],
        [],
        _reads_back_in_order(task_history, task.rev),
    )
    for entry in task_history:
        entry.why = entry.why and mask(entry.why)
        entry.note = entry.note and mask(entry.note)
        at = iso_timestamp(entry.at or task.created_at)
        items += (entry_items := kanban_history.to_history_items(entry, board.workflow.active))
        full_entries.append(_full_entry(entry, at))
        is_lossless = is_lossless and _is_lossless(entry, entry_items)
        if entry.note is not None:
            marker = f"<!-- kanban:comment at={at} by={_commenter(entry)} -->"
            comments.append(f"{marker}\n{_format_prose(entry.note)}")
    names = aliases.for_task(board.db, board.project, task.num)
    header = {
        "id": task.id,
        "title": mask(task.title),
        "status": task.status,
        "assignee": task.holder.handle if task.holder and not board.is_closed(task) else None,
        "created": iso_timestamp(task.created_at),
        "updated": iso_timestamp(task.updated_at),
        "rev": task.rev,
        "history": items,
        "priority": None if task.priority == DEFAULT_PRIORITY else task.priority,
        "labels": [*map(mask, task.labels)],
        "parent": task.parent and task_id(task.parent),
        "after": [task_id(num) for num in task.after],
        **{field.name: _header_value(task, field, mask) for field in fields.FIELDS},
        "aliases": [name for name in names if name != task.id],
        kanban.EXPORT_KEY: None if is_lossless else {"entries": len(items), "steps": full_entries},
    }
    parts = [
        f"---\n{_dump_yaml(_without_empty(header))}---",
        _format_prose(mask(board.body(task))),
        *comments,
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def export_files(board: Board, mask: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Yield each file's path in the folder, with `/`, and its text. Use one transaction."""
    yield WORKFLOW_NAMES[0], _format_workflow(board)
    last = 0
    for task in board.iter_tasks():
        yield f"tasks/{task.id}.md", _format_task(board, task, mask)
        last = task.num
    yield kanban.COUNTER_FILE, json.dumps({"next": last + 1}, indent=2) + "\n"


def write_folder(contents: Iterable[tuple[str, str]], folder: str) -> int:
    """Write the export to a new or empty folder, and return its number of tasks."""
    folder = os.path.realpath(folder)
    if os.path.exists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise Refused(
            "file_exists",
            f"{folder} exists, and is not an empty folder.",
            "Name a new folder, such as .pi/kanban, or move this one away.",
        )
    os.makedirs(parent := os.path.dirname(folder), exist_ok=True)
    with files.temporary_path(parent) as temporary:
        os.makedirs(os.path.join(temporary, "tasks"))
        for path, text in contents:
            if not _VALID_PATH.fullmatch(path):  # it may have come from a hub
                message = f"{path[:80]!r} is not a file of a kanban folder."
                raise BadInput("invalid_argument", message, "Check the hub's version.")
            with open(os.path.join(temporary, path), "wb") as file:
                file.write(text.encode())
        if os.path.isdir(folder):  # it may be somebody's working directory
            for name in os.listdir(temporary):
                os.rename(os.path.join(temporary, name), os.path.join(folder, name))
        else:
            os.rename(temporary, folder)
    return len(os.listdir(os.path.join(folder, "tasks")))
