"""Task Master's `tasks.json`: one list of tasks, or one for each tag."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

from treadle.transfer import fields, files, json_text, twins
from treadle.transfer.json_text import Located
from treadle.transfer.meanings import Meanings, by_name
from treadle.transfer.records import Reading, Record, Remark, Stage

_PLACES = (".taskmaster/tasks/tasks.json", "tasks/tasks.json", "tasks.json")
_STATUSES: dict[str, tuple[str, Stage]] = {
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
_USED = {
    *("id", "title", "status", "priority", "dependencies", "subtasks", "tags", "assignee"),
    *("createdat", "updatedat", "parentid", "parenttaskid"),
}
_SAVED = ("updated", "updatedat", "lastmodified", "created", "createdat", "generatedat")
_MAX_INHERITED = 200


def _looks_right(path: str) -> bool:
    """Its first id is inside a list of tasks; a beads issue may hold such a list after its own."""
    opening = json_text.opening(path)
    id = re.search(r'(?i)"id"\s*:', opening) if opening.startswith("{") else None
    return bool(id and re.search(r'(?i)"tasks"\s*:\s*\[', opening[: id.start()]))


def find(path: str) -> str | None:
    if not os.path.isdir(path):
        named = os.path.basename(path).lower() == "tasks.json"
        return path if named or _looks_right(path) else None
    here = Path(os.path.abspath(path))
    roots = [str(one.parent) for one in (here, *here.parents) if one.name == ".taskmaster"]
    for found in (os.path.join(root, place) for root in (path, *roots) for place in _PLACES):
        # Editors keep a tasks.json too.
        if _looks_right(found) or (".taskmaster" in found and os.path.isfile(found)):
            return found
    return None


def _id(value: object) -> str:
    written = fields.text(value).removesuffix(".0" if isinstance(value, float) else "")
    return re.sub(r"(?:^|(?<=\.))0+(?=\d)", "", written)


def _dependencies(value: object) -> list[str]:
    written = fields.names(value) if isinstance(value, str) else fields.items(value)
    return [id for one in written if (id := _id(one))]


class _Tag:
    """One list of tasks. An address is an id as the tag's own dependencies spell it."""

    def __init__(
        self,
        reading: Reading,
        name: str | None,
        taken: Counter[str],
        is_alone: bool,
        meanings: Meanings,
    ) -> None:
        self.reading, self.name, self.taken, self.is_alone = reading, name, taken, is_alone
        self.prefix = f"{name}:" if name else ""
        self.meanings = meanings
        self.addresses: dict[str, list[Record]] = {}
        self.added: list[tuple[Record, Record | None, list[str]]] = []

    def warn(self, record: Record, code: str, reason: str) -> None:
        self.reading.warnings.append(Remark(code, reason, record.id, record.where))

    def address(self, record: Record) -> str:
        return record.id.removeprefix(self.prefix)

    def register(self, record: Record) -> None:
        """Give it an id of its own, and file it under each address that may mean it."""
        wanted, key = record.id, self.address(record).lower()
        for address in {key, twins.shared_id("taskmaster", key)}:
            self.addresses.setdefault(address, []).append(record)
        self.taken[wanted.lower()] += 1
        while self.taken[record.id.lower()] > 1:
            record.id = f"{record.id}-{self.taken[record.id.lower()]}"
            self.taken[record.id.lower()] += 1
        if record.id != wanted:
            self.addresses.setdefault(self.address(record).lower(), []).append(record)
            self.warn(record, "duplicate_id", f"The id {wanted} repeats, so this is {record.id}.")

    def add(self, task: Located, place: int, parent: Record | None) -> Record:
        found, warnings = fields.folded(task), self.reading.warnings
        own = _id(found.get("id")) or f"item{place}"
        above = f"{self.address(parent)}." if parent else ""
        id, where = (
            self.prefix + above + own.removeprefix(twins.shared_id("taskmaster", above)),
            f"{self.reading.path}:{task.line}",
        )
        written = fields.text(found.get("status"))
        status, stage = _STATUSES.get(fields.word(written)) or (written.lower(), None)
        stage = self.meanings.of_a_task(written, stage or by_name(written))
        record = Record(id, where, fields.text(found.get("title")) or f"Task {id}", status, stage)
        self.register(record)
        record.body = fields.body(task, _HEADINGS, _USED)
        record.priority = fields.priority(found.get("priority"), warnings, record.id, where)
        record.labels = (*fields.names(found.get("tags")), *([self.name] if self.name else []))
        record.assignee = fields.text(found.get("assignee")) or None
        record.created = fields.read_date(found.get("createdat"), warnings, record.id, where)
        record.updated = fields.read_date(found.get("updatedat"), warnings, record.id, where)
        if parent:
            record.parent = parent.id
            record.priority = parent.priority if record.priority is None else record.priority
        if self.is_alone or not self.name:  # the id has the tag even so, as others may join it
            bare = self.address(record)
            record.aliases = (bare,) if self.name else ()
            record.number = int(bare) if re.fullmatch("[1-9][0-9]{0,8}", bare) else None
        self.reading.records.append(record)
        self.added.append((record, parent, _dependencies(found.get("dependencies"))))
        return record

    def add_all(self, tasks: object, line: int, parent: Record | None = None) -> None:
        for place, task in enumerate(fields.items(tasks), 1):
            if isinstance(task, Located):
                record = self.add(task, place, parent)
                self.add_all(fields.folded(task).get("subtasks"), task.line, record)
            else:
                reason = f"Entry {place} of its list is not a task: {str(task)[:200]!r}."
                where = f"{self.reading.path}:{line}"
                self.reading.skipped.append(Remark("not_a_task", reason, None, where))

    def resolve(self, written: str, record: Record, parent: Record | None) -> list[str]:
        """A subtask's bare number is a sibling, or failing that a task.

        Of tasks that share the address, it means its siblings, or else may mean any.
        """
        tried = [f"{self.address(parent)}.{written}", written] if parent else [written]
        if "." in written:
            tried.reverse()
        named = [self.addresses.get(address.lower(), []) for address in tried]
        for found in named:
            others = [one for one in found if one is not record]
            siblings = [one for one in others if parent and one.parent == parent.id]
            if others:
                return [one.id for one in siblings or others][:_MAX_INHERITED]
        return [record.id if any(named) else self.prefix + tried[0]]

    def follow(self, record: Record, parent: Record, by_id: dict[str, Record]) -> None:
        """Task Master offers a pending subtask only while its parent is in progress."""
        if parent.stage == "waiting":
            inherited = [
                id
                for id in parent.after[:_MAX_INHERITED]
                if not (other := by_id.get(id))
                or (other.stage != "done" and other.parent != parent.id)
            ]
            record.after = tuple(dict.fromkeys([*record.after, *inherited]))
        elif parent.stage != "active":
            record.status = parent.status if parent.stage == "parked" else "deferred"
            record.stage = "parked"
            reason = f"It is `{record.status}`, since its parent {parent.id} is {parent.status}."
            self.warn(record, "held", reason)

    def connect(self) -> None:
        by_id = {record.id: record for record, _, _ in self.added}
        unstarted: dict[str, Record] = {}
        for record, parent, written in self.added:
            after = (id for each in written for id in self.resolve(each, record, parent))
            record.after = tuple(dict.fromkeys(after))
            if record.stage != "waiting":
                continue
            for id in record.after:
                if id in by_id and by_id[id].stage == "cancelled":
                    reason = f"It waits for {id}, which is cancelled, so it will not become ready."
                    self.warn(record, "after_cancelled", reason)
            if parent:
                self.follow(record, parent, by_id)
                if parent.stage == "waiting":
                    unstarted[parent.id] = parent
        if unstarted:
            reason = (
                "Task Master offers subtasks once their parent is started; here they are ready"
                f" as soon as it is (pending parents: {len(unstarted)})."
            )
            self.warn(next(iter(unstarted.values())), "early_subtasks", reason)


def _has_tasks(value: Any) -> bool:
    return isinstance(value, Located) and isinstance(fields.folded(value).get("tasks"), list)


def _tags(top: Any, reading: Reading) -> list[tuple[str, Located]]:
    entries = top.items() if isinstance(top, Located) else ()
    tags = [(name, tag) for name, tag in [("master", top), *entries] if _has_tasks(tag)]
    tasks = [task for _, tag in tags for task in fields.folded(tag)["tasks"]]
    named = (isinstance(task, dict) and {"id", "title"} <= {*fields.folded(task)} for task in tasks)
    if not tags or (tasks and not any(named)):
        line = getattr(tasks[0] if tasks else top, "line", 1)
        raise files.invalid(
            f"{reading.path}:{line}",
            "it holds no list of `tasks` with ids and titles",
            f"Give Task Master's own file, usually {_PLACES[0]}.",
        )
    for name, value in entries:
        if isinstance(value, Located) and "tasks" in value and not _has_tasks(value):
            where = f"{reading.path}:{value.line}"
            raise files.invalid(where, f"the `tasks` of the tag {name[:60]!r} are not a list")
    return tags


def _saved(tag: Located, reading: Reading) -> list[int]:
    found = fields.folded(tag)
    metadata = found.get("metadata") or found.get("meta")
    if not isinstance(metadata, Located):
        return []
    where, facts = f"{reading.path}:{metadata.line}", fields.folded(metadata)
    return [
        at
        for key in _SAVED
        if (at := fields.read_date(facts.get(key), reading.warnings, None, where))
    ]


def read(path: str, progress: files.Progress, meanings: Meanings) -> Reading:
    reading = Reading("taskmaster", path, missing_blocks=True)
    tags = _tags(json_text.document(files.text(path), path), reading)
    taken: Counter[str] = Counter()
    is_alone = sum(bool(fields.folded(content)["tasks"]) for _, content in tags) == 1
    for done, (name, content) in enumerate(tags):
        progress("Reading", done, len(tags))
        tag = _Tag(reading, None if name.lower() == "master" else name, taken, is_alone, meanings)
        tag.add_all(fields.folded(content)["tasks"], content.line)
        tag.connect()
    reading.saved = max((at for _, tag in tags for at in _saved(tag, reading)), default=None)
    return reading
