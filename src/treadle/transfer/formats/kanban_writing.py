"""A board as a `.pi/kanban` folder. What that has no field for goes in keys that it preserves."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import yaml

from treadle import files
from treadle.board import aliases, fields, history, listing
from treadle.board.history import Step
from treadle.board.model import DEFAULT_PRIORITY, Board, Task, task_id
from treadle.errors import BadInput, Refused
from treadle.git.layout import WORKFLOW_NAMES
from treadle.text import map_strings, timestamp
from treadle.transfer import pages
from treadle.transfer.formats import kanban, kanban_history

_OWN_ACTIONS = ("create", "move", "assign", "force-assign", "unassign")
_PATH = re.compile(r"workflow\.yaml|counter\.json|tasks/T-[0-9]+\.md")

if TYPE_CHECKING or not yaml.__with_libyaml__:  # noqa: SIM108
    _Base = yaml.SafeDumper
else:
    _Base = yaml.CSafeDumper


class _Dumper(_Base):
    """Quotes what YAML 1.2, which that tool reads, would take for something other than text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def ignore_aliases(self, data: object) -> bool:
        return True


class _Line(dict[str, object]):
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
    _Line, lambda dumper, line: dumper.represent_mapping("tag:yaml.org,2002:map", line, True)
)


def _yaml(values: dict[str, Any]) -> str:
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30)


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value not in (None, "", [])}


def _workflow(board: Board) -> str:
    """A status that the board no longer declares is declared, so that its tasks are valid."""
    definition, drifted = dict(board.workflow.definition), listing.drifted_statuses(board)
    definition["statuses"] = [*definition["statuses"], *({"id": s, "label": s} for s in drifted)]
    exits = dict.fromkeys(drifted, board.workflow.statuses)
    definition["transitions"] = definition["transitions"] | exits
    return _yaml(definition)


def _commenter(step: Step) -> str:
    return re.sub(r"[\s\ufeff]+", "-", step.by) or "unknown"


def _is_told_in_full(step: Step, entries: list[dict[str, object]]) -> bool:
    if step.fields or step.former or step.handoff:
        return False
    if step.note is None:
        return step.action in _OWN_ACTIONS and [e["action"] for e in entries] == [step.action]
    is_plain = step.action == "note" and not (entries or step.why)
    return is_plain and step.at > 0 and step.by == _commenter(step)


def _reads_back_in_order(past: list[Step], rev: int) -> bool:
    """Comments are merged into the history by their times, and an import counts the steps."""
    places = [(step.at, step.note is not None) for step in past]
    is_counted = all(step.rev == min(count, rev) for count, step in enumerate(past, 1))
    return is_counted and places == sorted(places)


def _in_full(step: Step, commented: str) -> _Line:
    values: dict[str, object] = {"at": timestamp(step.at) if step.at else None}
    values |= {"action": step.action, "by": step.by}
    values |= {key: getattr(step, name) for name, key in kanban.STEP_KEYS.items()}
    values |= {"fields": list(step.fields), "forced": step.forced or None, "rev": step.rev or None}
    return _Line(_given(values | {"comment": None if step.note is None else commented}))


def _prose(text: str) -> str:
    return kanban.escaped(pages.trimmed(text.replace("\r\n", "\n")))


def _header_value(task: Task, field: fields.Field, mask: Callable[[str], str]) -> object:
    """Return an optional field's value, with any credentials in it masked."""
    value = getattr(task, field.name)
    return map_strings(value, mask) if value and isinstance(field, fields.Text) else value


def _task(board: Board, task: Task, mask: Callable[[str], str]) -> str:
    past = history.past(board, task.num)
    entries, steps, comments, is_told = [], [], [], _reads_back_in_order(past, task.rev)
    for step in past:
        step.why = step.why and mask(step.why)
        step.note = step.note and mask(step.note)
        at = timestamp(step.at or task.created_at)
        entries += (own := kanban_history.items(step, board.workflow.active))
        steps.append(_in_full(step, at))
        is_told = is_told and _is_told_in_full(step, own)
        if step.note is not None:
            marker = f"<!-- kanban:comment at={at} by={_commenter(step)} -->"
            comments.append(f"{marker}\n{_prose(step.note)}")
    names = aliases.of(board.db, board.project, task.num)
    header = {
        "id": task.id,
        "title": mask(task.title),
        "status": task.status,
        "assignee": task.holder.handle if task.holder and not board.is_closed(task) else None,
        "created": timestamp(task.created_at),
        "updated": timestamp(task.updated_at),
        "rev": task.rev,
        "history": entries,
        "priority": None if task.priority == DEFAULT_PRIORITY else task.priority,
        "labels": [*map(mask, task.labels)],
        "parent": task.parent and task_id(task.parent),
        "after": [task_id(num) for num in task.after],
        **{field.name: _header_value(task, field, mask) for field in fields.FIELDS},
        "aliases": [name for name in names if name != task.id],
        kanban.EXPORTED: None if is_told else {"entries": len(entries), "steps": steps},
    }
    parts = [f"---\n{_yaml(_given(header))}---", _prose(mask(board.body(task))), *comments]
    return "\n\n".join(filter(None, parts)) + "\n"


def texts(board: Board, mask: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Each file's path within the folder, with `/`, and its text. Read it in one transaction."""
    yield WORKFLOW_NAMES[0], _workflow(board)
    last = 0
    for task in board.every_task():
        yield f"tasks/{task.id}.md", _task(board, task, mask)
        last = task.num
    yield kanban.COUNTER, json.dumps({"next": last + 1}, indent=2) + "\n"


def save(found: Iterable[tuple[str, str]], folder: str) -> int:
    """Make the folder appear whole, where there is none or an empty one. Counts its tasks."""
    folder = os.path.realpath(folder)
    if os.path.exists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise Refused(
            "file_exists",
            f"{folder} exists, and is not an empty folder.",
            "Name a new folder, such as .pi/kanban, or move this one away.",
        )
    os.makedirs(parent := os.path.dirname(folder), exist_ok=True)
    with files.temporary(parent) as draft:
        os.makedirs(os.path.join(draft, "tasks"))
        for path, text in found:
            if not _PATH.fullmatch(path):  # it may have come from a hub
                message = f"{path[:80]!r} is no file of a kanban folder."
                raise BadInput("invalid_argument", message, "Check the hub's version.")
            with open(os.path.join(draft, path), "wb") as file:
                file.write(text.encode())
        if os.path.isdir(folder):  # somebody may be standing in it
            for name in os.listdir(draft):
                os.rename(os.path.join(draft, name), os.path.join(folder, name))
        else:
            os.rename(draft, folder)
    return len(os.listdir(os.path.join(folder, "tasks")))
