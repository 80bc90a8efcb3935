"""pi-minimal-kanban's `.pi/kanban` folder: a workflow, and a Markdown file for each task."""

import heapq
import os
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from treadle.board import workflow_file
from treadle.board.fields import FIELDS, Field, Number, TextList
from treadle.board.workflow import Workflow
from treadle.errors import BadInput
from treadle.files import read_settings
from treadle.git.layout import WORKFLOW_NAMES
from treadle.transfer import files, pages
from treadle.transfer.fields import flag, joined, read_date
from treadle.transfer.meanings import Meanings, by_name
from treadle.transfer.pages import Fields, Unusable
from treadle.transfer.records import Reading, Record, Remark, Stage, Step
from treadle.transfer.statuses import is_id, stage_in

TASK_FILE = re.compile(r"(T-([0-9]{4,}))\.md", re.IGNORECASE)
COUNTER = "counter.json"
EXPORTED = "treadle"
"""The header key for a past that `history` cannot tell in full."""
STEP_KEYS = {"before": "from", "after": "to", "assignee": "assignee", "why": "reason"}
STEP_KEYS |= {"former": "former", "handoff": "handoff"}

_GAP = r"(?:[^\S\n]|\ufeff)"  # JavaScript counts a byte order mark as a space
_MARKER = re.compile(
    rf"^{_GAP}*+<!--{_GAP}*+kanban:comment{_GAP}++at=(\S++){_GAP}++by=([^\s\ufeff]+?)"
    rf"{_GAP}*+-->{_GAP}*+$",
    re.MULTILINE | re.IGNORECASE,
)
_LIKE_A_MARKER = re.compile(
    rf"^({_GAP}*+)(\\*+<!--{_GAP}*+kanban:comment)", re.MULTILINE | re.IGNORECASE
)
_STARTER = """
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


def escaped(text: str) -> str:
    """A backslash keeps a line from starting a comment. Reading takes one away again."""
    return _LIKE_A_MARKER.sub(r"\1\\\2", text)


def _prose(text: str) -> str:
    return pages.trimmed(_LIKE_A_MARKER.sub(lambda m: m[1] + m[2].removeprefix("\\"), text))


def _workflow_files(folder: str) -> list[str]:
    return list(filter(os.path.lexists, (pages.child(folder, name) for name in WORKFLOW_NAMES)))


def _is_board(folder: str) -> bool:
    tasks = pages.child(folder, "tasks")
    if any(map(TASK_FILE.fullmatch, pages.listing(tasks))):
        return True
    is_named = os.path.basename(folder).lower() == "kanban"
    is_empty = os.path.isdir(tasks) and not pages.listing(tasks)
    return (is_named or is_empty) and bool(_workflow_files(folder))


def find(path: str) -> str | None:
    name = os.path.basename(path).lower()
    if os.path.isdir(path):
        inside = [pages.child(path, ".pi", "kanban"), pages.child(path, "kanban")]
    elif TASK_FILE.fullmatch(name) or name in (*WORKFLOW_NAMES, COUNTER):
        inside = []
    else:
        return None
    return next(filter(_is_board, [*inside, *pages.upwards(path, ["tasks"])]), None)


def definition(folder: str) -> dict[str, Any] | None:
    """Its workflow, if it has a file for one."""
    paths = _workflow_files(folder)
    if len(paths) > 1:
        problem = f"{' and '.join(paths)} both exist"
        raise BadInput("invalid_workflow", f"{problem}.", "Keep one.", problems=[problem])
    if paths and not os.path.isfile(paths[0]):  # a pipe may never end
        raise workflow_file.invalid(paths[0], ["it is not a regular file"])
    return workflow_file.parse(read_settings(paths[0]) or "", paths[0]) if paths else None


def task_files(folder: str) -> list[str]:
    """With any other Markdown files that lie among them."""
    paths = pages.markdown_in(pages.child(folder, "tasks"))
    pages.require_size(folder, paths)
    return sorted(paths, key=len)


def _whole(text: str) -> int | None:
    return int(text) if re.fullmatch("[0-9]{1,9}", text) else None


def _take_field(header: Fields, field: Field) -> Any:
    """Take an optional field's value from a header, if the value has that field's form."""
    if isinstance(field, TextList):
        return header.take_list(field.name, field.pattern)
    text = header.fitting(field.name, field.pattern)
    return _whole(text or "") if isinstance(field, Number) else text


def _entries(given: object) -> list[object]:
    return given if isinstance(given, list) else [given] if given else []


def _step(entry: object, time: Callable[[str], int | None]) -> tuple[Step, int | None]:
    """With the time of the comment that is its note. It has no action if `entry` is no step."""
    item = Fields(entry if isinstance(entry, dict) else {})
    step = Step(item.text("action").lower(), time(item.text("at")) or 0, item.text("by"))
    for name, key in STEP_KEYS.items():
        setattr(step, name, item.text(key) or None)
    step.fields, step.rev = tuple(item.items("fields")), _whole(item.text("rev")) or 0
    step.forced = flag(item.text("forced")) and step.action == "unassign"
    return step, time(item.text("comment"))


def _past(fields: Fields, comments: list[Step], time: Callable[[str], int | None]) -> list[Step]:
    """What Treadle exported stands for the first entries. The folder's tool only appends."""
    given = fields.take(EXPORTED)
    exported = Fields(given if isinstance(given, dict) else {})
    entries = _entries(fields.take("history"))[_whole(exported.text("entries")) or 0 :]
    unclaimed: defaultdict[int | None, list[int]] = defaultdict(list)
    for index in reversed(range(len(comments))):
        unclaimed[comments[index].at].append(index)
    left, steps, others = dict(enumerate(comments)), [], []
    for entry in _entries(exported.take("steps")) + entries:
        step, commented = _step(entry, time)
        if not step.action:
            others.append(entry)
            continue
        if unclaimed[commented]:
            step.note = left.pop(unclaimed[commented].pop()).note
        if step.note is not None or commented is None or step.action not in ("note", "handoff"):
            steps.append(step)
    fields.keep("history", others)
    return list(heapq.merge(steps, left.values(), key=lambda step: step.at))


def task(path: str, warnings: list[Remark]) -> Record:
    """As its file has it: the status is not yet held against the workflow."""
    name = TASK_FILE.fullmatch(os.path.basename(path))
    if name is None:
        raise Unusable(path, "its name is not like T-0001.md", "not_a_task")
    page, id = pages.read(path), name[1].upper()
    fields = page.fields
    needed = {key: fields.text(key) for key in ("id", "title", "status")}
    if needed["id"].upper() not in ("", id):
        cause = f"its header has the id {needed['id'][:64]!r}, which differs from its name"
        raise Unusable(path, cause, "id_mismatch")
    if missing := [key for key, value in needed.items() if not value]:
        raise Unusable(f"{path}:1", f"its header has no `{missing[0]}`")

    def time(text: str) -> int | None:
        return read_date(text, warnings, id, path)

    description, *parts = _MARKER.split(page.body)
    comments = [
        Step("note", time(at) or 0, by, note=_prose(text))
        for at, by, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    ]
    past = _past(fields, comments, time)
    record = Record(
        needed["id"],
        path,
        needed["title"],
        needed["status"],
        "parked",
        priority=fields.priority(warnings, id, path),
        labels=tuple(fields.items("labels")),
        author=next((step.by for step in past if step.action == "create"), "") or None,
        assignee=fields.text("assignee") or None,
        created=time(fields.text("created")),
        updated=time(fields.text("updated")),
        parent=fields.text("parent").upper() or None,
        after=tuple(other.upper() for other in fields.items("after")),
        past=tuple(past),
        aliases=tuple(fields.items("aliases")),
        number=_whole(name[2].lstrip("0")),
        rev=_whole(fields.text("rev")),
        **{field.name: _take_field(fields, field) for field in FIELDS},
    )
    record.body = joined([_prose(description), fields.rest()])
    return record


def _declared(status: str, workflow: Workflow) -> Stage:
    """That tool has no failures, and of a plain list of statuses only the last is closed."""
    stage, named = stage_in(workflow, status), by_name(status) or by_name(workflow.labels[status])
    is_vague = stage in ("done", "parked") and not workflow.failures
    return named if is_vague and named in ("done", "cancelled") else stage


def _spell(record: Record, workflow: Workflow) -> None:
    """Give it, and its past, the workflow's spelling of each status."""
    spellings = {status.lower(): status for status in workflow.statuses}

    def spelled(status: str) -> str:
        return status if status in workflow.labels else spellings.get(status.lower(), status)

    record.status = spelled(record.status)
    for step in record.past:
        step.before = step.before and spelled(step.before)
        step.after = step.after and spelled(step.after)


def _undeclared(record: Record, meanings: Meanings, warnings: list[Remark], is_sure: bool) -> Stage:
    """`is_sure` that its tool too would call the status drifted, as the folder has a workflow."""
    status = record.status
    if meanings.given(status) or by_name(status) in ("done", "cancelled") or not is_sure:
        return meanings.of_a_task(status, by_name(status))
    reason = f"Its status {status[:64]!r} is not in the folder's workflow."
    warnings.append(Remark("drifted", reason, record.id, record.where))
    return "parked"


def read(path: str, progress: files.Progress, meanings: Meanings) -> Reading:
    reading = Reading("kanban", path, claims_waiting=True)
    paths = task_files(path)
    reading.workflow = definition(path)
    has_workflow = reading.workflow is not None
    if reading.workflow is None:
        reading.workflow = workflow_file.parse(_STARTER, WORKFLOW_NAMES[0])
        reason = "The folder has no workflow file, so its tool's default was assumed."
        reading.warnings.append(Remark("no_workflow", reason, where=path))
    workflow = Workflow(reading.workflow)
    for done, file in enumerate(paths):
        progress("Reading", done, len(paths))
        try:
            record = task(file, reading.warnings)
            record.id = record.id.upper()
        except Unusable as error:
            reading.skipped.append(error.remark())
            continue
        _spell(record, workflow)
        if record.status in workflow.labels:
            record.stage = meanings.of_a_task(record.status, _declared(record.status, workflow))
        else:
            is_sure = has_workflow and is_id(record.status)
            record.stage = _undeclared(record, meanings, reading.warnings, is_sure)
        reading.records.append(record)
    pages.require_a_task(reading)
    return reading
