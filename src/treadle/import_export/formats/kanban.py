"""Read pi-minimal-kanban's `.pi/kanban` folder: a workflow, and a file for each task."""

import heapq
import os
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from treadle.board import workflow_file
from treadle.board.fields import FIELDS, Field, NumberField, TextListField
from treadle.board.history import TaskHistoryEntry
from treadle.board.workflow import Workflow
from treadle.errors import BadInput
from treadle.git.layout import WORKFLOW_NAMES
from treadle.import_export.parsing import markdown_files, source_files
from treadle.import_export.parsing.json_fields import as_flag, join_paragraphs, read_date
from treadle.import_export.parsing.markdown_files import (
    HeaderFields,
    UnusableFile,
    candidate_folders,
    child_path,
    list_folder,
    list_markdown,
    trim_blank_lines,
)
from treadle.import_export.parsing.status_meanings import StatusMeanings, category_by_name
from treadle.import_export.records import ImportIssue, ParsedBoard, StatusCategory, TaskRecord
from treadle.import_export.status_mapping import category_in, is_status_id
from treadle.util.files import read_settings

TASK_FILE = re.compile(r"(T-([0-9]{4,}))\.md", re.IGNORECASE)
COUNTER_FILE = "counter.json"
EXPORT_KEY = "treadle"
"""The header key for a history that the `history` key cannot hold in full."""
HISTORY_KEYS = {"before": "from", "after": "to", "assignee": "assignee", "why": "reason"}
HISTORY_KEYS |= {"former": "former", "handoff": "handoff"}

_SPACE = r"(?:[^\S\n]|\ufeff)"  # JavaScript counts a byte order mark as a space
_COMMENT_MARKER = re.compile(
    rf"^{_SPACE}*+<!--{_SPACE}*+kanban:comment{_SPACE}++at=(\S++){_SPACE}++by=([^\s\ufeff]+?)"
    rf"{_SPACE}*+-->{_SPACE}*+$",
    re.MULTILINE | re.IGNORECASE,
)
_LIKE_A_MARKER = re.compile(
    rf"^({_SPACE}*+)(\\*+<!--{_SPACE}*+kanban:comment)", re.MULTILINE | re.IGNORECASE
)
_DEFAULT_WORKFLOW = """
name: default
statuses:
  - {id: new, label: New}
  - {id: planning, label: Planning, active: true}
  - {id: working, label: Working, active: true}
  - {id: reviewing, label: Reviewing, active: true}
  - {id: done, label: Done, terminal: true}
transitions:
  new: [planning, working]
  planning: [new, working]
  working: [planning, reviewing]
  reviewing: [working, done]
  done: [working]
"""


def escape_markers(text: str) -> str:
    """Add a backslash to each line that would start a comment. Reading removes one."""
    return _LIKE_A_MARKER.sub(r"\1\\\2", text)


def _unescape_markers(text: str) -> str:
    return trim_blank_lines(_LIKE_A_MARKER.sub(lambda m: m[1] + m[2].removeprefix("\\"), text))


def _workflow_files(folder: str) -> list[str]:
    return [path for name in WORKFLOW_NAMES if os.path.lexists(path := child_path(folder, name))]


def _is_board(folder: str) -> bool:
    tasks = child_path(folder, "tasks")
    if any(map(TASK_FILE.fullmatch, list_folder(tasks))):
        return True
    is_named = os.path.basename(folder).lower() == "kanban"
    is_empty = os.path.isdir(tasks) and not list_folder(tasks)
    return (is_named or is_empty) and bool(_workflow_files(folder))


def find(path: str) -> str | None:
    """Return the kanban folder at, in or around a path, if there is one."""
    name = os.path.basename(path).lower()
    if os.path.isdir(path):
        inner_folders = [child_path(path, ".pi", "kanban"), child_path(path, "kanban")]
    elif TASK_FILE.fullmatch(name) or name in (*WORKFLOW_NAMES, COUNTER_FILE):
        inner_folders = []
    else:
        return None
    return next(filter(_is_board, [*inner_folders, *candidate_folders(path, ["tasks"])]), None)


def read_workflow(folder: str) -> dict[str, Any] | None:
    """Return the folder's workflow definition, if it has a file for one."""
    paths = _workflow_files(folder)
    if len(paths) > 1:
        problem = f"{' and '.join(paths)} both exist"
        raise BadInput("invalid_workflow", f"{problem}.", "Keep one.", problems=[problem])
    if paths and not os.path.isfile(paths[0]):  # a pipe may never end
        raise workflow_file.invalid_workflow_error(paths[0], ["it is not a regular file"])
    return workflow_file.parse(read_settings(paths[0]) or "", paths[0]) if paths else None


def task_files(folder: str) -> list[str]:
    """Return the task files, and any other Markdown files among them."""
    paths = list_markdown(child_path(folder, "tasks"))
    markdown_files.require_total_size(folder, paths)
    return sorted(paths, key=len)


def _parse_int(text: str) -> int | None:
    return int(text) if re.fullmatch("[0-9]{1,9}", text) else None


def _take_field(header: HeaderFields, field: Field) -> Any:
    """Take an optional field's value from a header, if the value has that field's form."""
    if isinstance(field, TextListField):
        return header.take_matching_list(field.name, field.pattern)
    text = header.take_matching(field.name, field.pattern)
    return _parse_int(text or "") if isinstance(field, NumberField) else text


def _wrap_in_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value] if value else []


def _parse_history_entry(
    item: object, parse_time: Callable[[str], int | None]
) -> tuple[TaskHistoryEntry, int | None]:
    """Parse an item of a header's history, and return it with the time of its comment.

    The entry has no action if the item is not a valid one.
    """
    fields = HeaderFields(item if isinstance(item, dict) else {})
    entry = TaskHistoryEntry(
        fields.take_text("action").lower(),
        parse_time(fields.take_text("at")) or 0,
        fields.take_text("by"),
    )
    for name, key in HISTORY_KEYS.items():
        setattr(entry, name, fields.take_text(key) or None)
    entry.fields, entry.rev = (
        tuple(fields.take_list("fields")),
        _parse_int(fields.take_text("rev")) or 0,
    )
    entry.forced = as_flag(fields.take_text("forced")) and entry.action == "unassign"
    return entry, parse_time(fields.take_text("comment"))


def _parse_history(
    fields: HeaderFields, comments: list[TaskHistoryEntry], parse_time: Callable[[str], int | None]
) -> list[TaskHistoryEntry]:
    """Return the task's history, with its comments merged in.

    The entries that Treadle exported replace the first items. pi-minimal-kanban only appends.
    """
    exported_value = fields.take(EXPORT_KEY)
    exported = HeaderFields(exported_value if isinstance(exported_value, dict) else {})
    items = _wrap_in_list(fields.take("history"))[_parse_int(exported.take_text("entries")) or 0 :]
    unclaimed: defaultdict[int | None, list[int]] = defaultdict(list)
    for index in reversed(range(len(comments))):
        unclaimed[comments[index].at].append(index)
    remaining, entries, unparsed = dict(enumerate(comments)), [], []
    for item in _wrap_in_list(exported.take("steps")) + items:
        entry, comment_at = _parse_history_entry(item, parse_time)
        if not entry.action:
            unparsed.append(item)
            continue
        if unclaimed[comment_at]:
            entry.note = remaining.pop(unclaimed[comment_at].pop()).note
        if entry.note is not None or comment_at is None or entry.action not in ("note", "handoff"):
            entries.append(entry)
    fields.put_back("history", unparsed)
    return list(heapq.merge(entries, remaining.values(), key=lambda entry: entry.at))


def read_task(path: str, warnings: list[ImportIssue]) -> TaskRecord:
    """Read a task file. Its status is not yet checked against the workflow."""
    name = TASK_FILE.fullmatch(os.path.basename(path))
    if name is None:
        raise UnusableFile(path, "its name is not like T-0001.md", "not_a_task")
    document, id = markdown_files.read_file(path), name[1].upper()
    fields = document.fields
    required = {key: fields.take_text(key) for key in ("id", "title", "status")}
    if required["id"].upper() not in ("", id):
        cause = f"its header has the id {required['id'][:64]!r}, which differs from its name"
        raise UnusableFile(path, cause, "id_mismatch")
    if missing := [key for key, value in required.items() if not value]:
        raise UnusableFile(f"{path}:1", f"its header has no `{missing[0]}`")

    def parse_time(text: str) -> int | None:
        return read_date(text, warnings, id, path)

    description, *parts = _COMMENT_MARKER.split(document.body)
    comments = [
        TaskHistoryEntry("note", parse_time(at) or 0, by, note=_unescape_markers(text))
        for at, by, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    ]
    history = _parse_history(fields, comments, parse_time)
    record = TaskRecord(
        required["id"],
        path,
        required["title"],
        required["status"],
        "parked",
        priority=fields.take_priority(warnings, id, path),
        labels=tuple(fields.take_list("labels")),
        author=next((entry.by for entry in history if entry.action == "create"), "") or None,
        assignee=fields.take_text("assignee") or None,
        created=parse_time(fields.take_text("created")),
        updated=parse_time(fields.take_text("updated")),
        parent=fields.take_text("parent").upper() or None,
        after=tuple(other.upper() for other in fields.take_list("after")),
        history=tuple(history),
        aliases=tuple(fields.take_list("aliases")),
        number=_parse_int(name[2].lstrip("0")),
        rev=_parse_int(fields.take_text("rev")),
        **{field.name: _take_field(fields, field) for field in FIELDS},
    )
    record.body = join_paragraphs([_unescape_markers(description), fields.format_remaining()])
    return record


def _declared_category(status: str, workflow: Workflow) -> StatusCategory:
    """Return the category of a status that the workflow declares.

    pi-minimal-kanban has no failure statuses, and of a plain list only the last status is closed.
    """
    category = category_in(workflow, status)
    named = category_by_name(status) or category_by_name(workflow.labels[status])
    is_vague = category in ("done", "parked") and not workflow.failures
    return named if is_vague and named in ("done", "cancelled") else category


def _respell_statuses(record: TaskRecord, workflow: Workflow) -> None:
    """Give the record, and its history, the workflow's spelling of each status."""
    spellings = {status.lower(): status for status in workflow.statuses}

    def spelled(status: str) -> str:
        return status if status in workflow.labels else spellings.get(status.lower(), status)

    record.status = spelled(record.status)
    for entry in record.history:
        entry.before = entry.before and spelled(entry.before)
        entry.after = entry.after and spelled(entry.after)


def _undeclared_category(
    record: TaskRecord, meanings: StatusMeanings, warnings: list[ImportIssue], is_drifted: bool
) -> StatusCategory:
    """Return the category of a status that the workflow does not declare.

    `is_drifted` means that the folder has a workflow, so pi-minimal-kanban reports drift too.
    """
    status = record.status
    is_closed = category_by_name(status) in ("done", "cancelled")
    if meanings.mapped_category(status) or is_closed or not is_drifted:
        return meanings.task_category(status, category_by_name(status))
    reason = f"Its status {status[:64]!r} is not in the folder's workflow."
    warnings.append(ImportIssue("drifted", reason, record.id, record.where))
    return "parked"


def read(path: str, progress: source_files.Progress, meanings: StatusMeanings) -> ParsedBoard:
    """Parse a `.pi/kanban` folder."""
    parsed = ParsedBoard("kanban", path, claims_waiting=True)
    paths = task_files(path)
    parsed.workflow = read_workflow(path)
    has_workflow = parsed.workflow is not None
    if parsed.workflow is None:
        parsed.workflow = workflow_file.parse(_DEFAULT_WORKFLOW, WORKFLOW_NAMES[0])
        reason = "The folder has no workflow file, so pi-minimal-kanban's default was assumed."
        parsed.warnings.append(ImportIssue("no_workflow", reason, where=path))
    workflow = Workflow(parsed.workflow)
    for done, file in enumerate(paths):
        progress("Reading", done, len(paths))
        try:
            record = read_task(file, parsed.warnings)
            record.id = record.id.upper()
        except UnusableFile as error:
            parsed.skipped.append(error.to_issue())
            continue
        _respell_statuses(record, workflow)
        if record.status in workflow.labels:
            category = _declared_category(record.status, workflow)
            record.category = meanings.task_category(record.status, category)
        else:
            is_drifted = has_workflow and is_status_id(record.status)
            record.category = _undeclared_category(record, meanings, parsed.warnings, is_drifted)
        parsed.records.append(record)
    markdown_files.require_a_task(parsed)
    return parsed
