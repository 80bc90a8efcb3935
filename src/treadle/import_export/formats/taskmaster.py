"""Read Task Master's `tasks.json`: one list of tasks, or one for each tag."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

from treadle.import_export.parsing import json_fields, json_text, source_files
from treadle.import_export.parsing.duplicate_ids import original_id
from treadle.import_export.parsing.json_fields import (
    as_list,
    as_names,
    as_text,
    normalize_key,
    normalize_keys,
    parse_priority,
    read_date,
)
from treadle.import_export.parsing.json_text import LocatedDict
from treadle.import_export.parsing.source_files import invalid_import_error
from treadle.import_export.parsing.status_meanings import StatusMeanings, category_by_name
from treadle.import_export.records import ImportIssue, ParsedBoard, StatusCategory, TaskRecord

_USUAL_PATHS = (".taskmaster/tasks/tasks.json", "tasks/tasks.json", "tasks.json")
_STATUSES: dict[str, tuple[str, StatusCategory]] = {
    "": ("pending", "waiting"),
    "pending": ("pending", "waiting"),
    "inprogress": ("in-progress", "active"),
    "review": ("review", "review"),
    "blocked": ("blocked", "parked"),
    "deferred": ("deferred", "parked"),
    "done": ("done", "done"),
    "completed": ("completed", "done"),
    "cancelled": ("cancelled", "cancelled"),
    "canceled": ("cancelled", "cancelled"),
}
_HEADINGS = {
    "details": "Details",
    "acceptancecriteria": "Acceptance criteria",
    "teststrategy": "Test strategy",
}
_USED_KEYS = {
    *("id", "title", "status", "priority", "dependencies", "subtasks", "tags", "assignee"),
    *("createdat", "updatedat", "parentid", "parenttaskid"),
}
_SAVED_AT_KEYS = ("updated", "updatedat", "lastmodified", "created", "createdat", "generatedat")
_MAX_INHERITED = 200


def _looks_like_taskmaster(path: str) -> bool:
    """Return whether the file's first id is inside a list of tasks.

    A beads issue may hold such a list after its own id.
    """
    opening = json_text.read_start(path)
    id = re.search(r'(?i)"id"\s*:', opening) if opening.startswith("{") else None
    return bool(id and re.search(r'(?i)"tasks"\s*:\s*\[', opening[: id.start()]))


def find(path: str) -> str | None:
    """Return Task Master's file at or near a path, if there is one."""
    if not os.path.isdir(path):
        named = os.path.basename(path).lower() == "tasks.json"
        return path if named or _looks_like_taskmaster(path) else None
    here = Path(os.path.abspath(path))
    roots = [str(folder.parent) for folder in (here, *here.parents) if folder.name == ".taskmaster"]
    for candidate in (
        os.path.join(root, relative) for root in (path, *roots) for relative in _USUAL_PATHS
    ):
        # Editors keep a tasks.json too.
        if _looks_like_taskmaster(candidate) or (
            ".taskmaster" in candidate and os.path.isfile(candidate)
        ):
            return candidate
    return None


def _parse_id(value: object) -> str:
    written = as_text(value).removesuffix(".0" if isinstance(value, float) else "")
    return re.sub(r"(?:^|(?<=\.))0+(?=\d)", "", written)


def _parse_dependencies(value: object) -> list[str]:
    written = as_names(value) if isinstance(value, str) else as_list(value)
    return [id for item in written if (id := _parse_id(item))]


class _Tag:
    """One list of tasks. An address is an id as the tag's own dependencies spell it."""

    def __init__(
        self,
        parsed: ParsedBoard,
        name: str | None,
        taken: Counter[str],
        is_only_tag: bool,
        meanings: StatusMeanings,
    ) -> None:
        self.parsed, self.name, self.taken, self.is_only_tag = parsed, name, taken, is_only_tag
        self.prefix = f"{name}:" if name else ""
        self.meanings = meanings
        self.addresses: dict[str, list[TaskRecord]] = {}
        self.added: list[tuple[TaskRecord, TaskRecord | None, list[str]]] = []

    def warn(self, record: TaskRecord, code: str, reason: str) -> None:
        self.parsed.warnings.append(ImportIssue(code, reason, record.id, record.where))

    def address(self, record: TaskRecord) -> str:
        return record.id.removeprefix(self.prefix)

    def register(self, record: TaskRecord) -> None:
        """Give the record a unique id, and index it under each address that may mean it."""
        original, key = record.id, self.address(record).lower()
        for address in {key, original_id("taskmaster", key)}:
            self.addresses.setdefault(address, []).append(record)
        self.taken[original.lower()] += 1
        while self.taken[record.id.lower()] > 1:
            record.id = f"{record.id}-{self.taken[record.id.lower()]}"
            self.taken[record.id.lower()] += 1
        if record.id != original:
            self.addresses.setdefault(self.address(record).lower(), []).append(record)
            self.warn(record, "duplicate_id", f"The id {original} repeats, so this is {record.id}.")

    def add(self, task: LocatedDict, position: int, parent: TaskRecord | None) -> TaskRecord:
        fields, warnings = normalize_keys(task), self.parsed.warnings
        local_id = _parse_id(fields.get("id")) or f"item{position}"
        parent_prefix = f"{self.address(parent)}." if parent else ""
        local_id = local_id.removeprefix(original_id("taskmaster", parent_prefix))
        id, where = self.prefix + parent_prefix + local_id, f"{self.parsed.path}:{task.line}"
        written = as_text(fields.get("status"))
        status, category = _STATUSES.get(normalize_key(written)) or (written.lower(), None)
        category = self.meanings.task_category(written, category or category_by_name(written))
        record = TaskRecord(
            id, where, as_text(fields.get("title")) or f"Task {id}", status, category
        )
        self.register(record)
        record.body = json_fields.build_body(task, _HEADINGS, _USED_KEYS)
        record.priority = parse_priority(fields.get("priority"), warnings, record.id, where)
        record.labels = (*as_names(fields.get("tags")), *([self.name] if self.name else []))
        record.assignee = as_text(fields.get("assignee")) or None
        record.created = read_date(fields.get("createdat"), warnings, record.id, where)
        record.updated = read_date(fields.get("updatedat"), warnings, record.id, where)
        if parent:
            record.parent = parent.id
            record.priority = parent.priority if record.priority is None else record.priority
        if self.is_only_tag or not self.name:  # the id keeps the tag: more tags may be added
            bare = self.address(record)
            record.aliases = (bare,) if self.name else ()
            record.number = int(bare) if re.fullmatch("[1-9][0-9]{0,8}", bare) else None
        self.parsed.records.append(record)
        self.added.append((record, parent, _parse_dependencies(fields.get("dependencies"))))
        return record

    def add_all(self, tasks: object, line: int, parent: TaskRecord | None = None) -> None:
        for position, task in enumerate(as_list(tasks), 1):
            if isinstance(task, LocatedDict):
                record = self.add(task, position, parent)
                self.add_all(normalize_keys(task).get("subtasks"), task.line, record)
            else:
                reason = f"Entry {position} of its list is not a task: {str(task)[:200]!r}."
                where = f"{self.parsed.path}:{line}"
                self.parsed.skipped.append(ImportIssue("not_a_task", reason, None, where))

    def resolve(self, written: str, record: TaskRecord, parent: TaskRecord | None) -> list[str]:
        """Return the ids that a dependency may mean.

        A subtask's bare number is a sibling, or failing that a task. If several tasks share
        the address, its siblings are preferred; otherwise all are returned.
        """
        addresses = [f"{self.address(parent)}.{written}", written] if parent else [written]
        if "." in written:
            addresses.reverse()
        matches = [self.addresses.get(address.lower(), []) for address in addresses]
        for records in matches:
            others = [other for other in records if other is not record]
            siblings = [other for other in others if parent and other.parent == parent.id]
            if others:
                return [other.id for other in siblings or others][:_MAX_INHERITED]
        return [record.id if any(matches) else self.prefix + addresses[0]]

    def inherit_from_parent(
        self, record: TaskRecord, parent: TaskRecord, by_id: dict[str, TaskRecord]
    ) -> None:
        """Make a pending subtask wait for its parent's blockers, or park it with its parent.

        Task Master offers a pending subtask only while its parent is in progress.
        """
        if parent.category == "waiting":
            inherited = [
                id
                for id in parent.after[:_MAX_INHERITED]
                if not (other := by_id.get(id))
                or (other.category != "done" and other.parent != parent.id)
            ]
            record.after = tuple(dict.fromkeys([*record.after, *inherited]))
        elif parent.category != "active":
            record.status = parent.status if parent.category == "parked" else "deferred"
            record.category = "parked"
            reason = f"It is `{record.status}`, since its parent {parent.id} is {parent.status}."
            self.warn(record, "held", reason)

    def resolve_dependencies(self) -> None:
        by_id = {record.id: record for record, _, _ in self.added}
        unstarted: dict[str, TaskRecord] = {}
        for record, parent, written in self.added:
            after = (
                id for dependency in written for id in self.resolve(dependency, record, parent)
            )
            record.after = tuple(dict.fromkeys(after))
            if record.category != "waiting":
                continue
            for id in record.after:
                if id in by_id and by_id[id].category == "cancelled":
                    reason = f"It waits for {id}, which is cancelled, so it will not become ready."
                    self.warn(record, "after_cancelled", reason)
            if parent:
                self.inherit_from_parent(record, parent, by_id)
                if parent.category == "waiting":
                    unstarted[parent.id] = parent
        if unstarted:
            reason = (
                "Task Master offers subtasks once their parent is started; here they are ready"
                f" as soon as it is (pending parents: {len(unstarted)})."
            )
            self.warn(next(iter(unstarted.values())), "early_subtasks", reason)


def _has_tasks(value: Any) -> bool:
    return isinstance(value, LocatedDict) and isinstance(normalize_keys(value).get("tasks"), list)


def _find_tags(top: Any, parsed: ParsedBoard) -> list[tuple[str, LocatedDict]]:
    entries = top.items() if isinstance(top, LocatedDict) else ()
    tags = [(name, tag) for name, tag in [("master", top), *entries] if _has_tasks(tag)]
    tasks = [task for _, tag in tags for task in normalize_keys(tag)["tasks"]]
    named = (
        isinstance(task, dict) and {"id", "title"} <= {*normalize_keys(task)} for task in tasks
    )
    if not tags or (tasks and not any(named)):
        line = getattr(tasks[0] if tasks else top, "line", 1)
        raise invalid_import_error(
            f"{parsed.path}:{line}",
            "it holds no list of `tasks` with ids and titles",
            f"Give Task Master's own file, usually {_USUAL_PATHS[0]}.",
        )
    for name, value in entries:
        if isinstance(value, LocatedDict) and "tasks" in value and not _has_tasks(value):
            where = f"{parsed.path}:{value.line}"
            raise invalid_import_error(
                where, f"the `tasks` of the tag {name[:60]!r} are not a list"
            )
    return tags


def _saved_times(tag: LocatedDict, parsed: ParsedBoard) -> list[int]:
    fields = normalize_keys(tag)
    metadata = fields.get("metadata") or fields.get("meta")
    if not isinstance(metadata, LocatedDict):
        return []
    where, values = f"{parsed.path}:{metadata.line}", normalize_keys(metadata)
    return [
        at
        for key in _SAVED_AT_KEYS
        if (at := read_date(values.get(key), parsed.warnings, None, where))
    ]


def read(path: str, progress: source_files.Progress, meanings: StatusMeanings) -> ParsedBoard:
    """Parse Task Master's `tasks.json`."""
    parsed = ParsedBoard("taskmaster", path, missing_blocks=True)
    tags = _find_tags(json_text.parse_document(source_files.read_text(path), path), parsed)
    taken: Counter[str] = Counter()
    is_only_tag = sum(bool(normalize_keys(content)["tasks"]) for _, content in tags) == 1
    for done, (name, content) in enumerate(tags):
        progress("Reading", done, len(tags))
        tag = _Tag(parsed, None if name.lower() == "master" else name, taken, is_only_tag, meanings)
        tag.add_all(normalize_keys(content)["tasks"], content.line)
        tag.resolve_dependencies()
    parsed.saved_at = max((at for _, tag in tags for at in _saved_times(tag, parsed)), default=None)
    return parsed
