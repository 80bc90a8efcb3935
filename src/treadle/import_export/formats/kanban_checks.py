"""Check a `.pi/kanban` folder for problems and warnings, without writing anything."""

import json
import os
from collections.abc import Iterator
from typing import Any

from treadle.board.workflow import Workflow
from treadle.errors import BadInput
from treadle.import_export.formats import kanban
from treadle.import_export.parsing import markdown_files
from treadle.import_export.records import TaskRecord
from treadle.platform import system
from treadle.util.files import read_settings
from treadle.util.text import format_duration, plural

KanbanFinding = tuple[str, str | None, str]
"""A code, a task id or None, and a message."""


def _check_status(task: TaskRecord, workflow: Workflow) -> Iterator[KanbanFinding]:
    if task.status not in workflow.labels:
        message = f"Its status {task.status[:64]!r} is not in the workflow. Move it."
        yield "drifted", task.id, message
    elif task.assignee and task.status in workflow.terminal:
        message = f"It is {task.status} but assigned to {task.assignee[:64]}. Unassign it."
        yield "terminal_assigned", task.id, message


def _check_stale_claim(
    task: TaskRecord, workflow: Workflow, stale_after: int
) -> Iterator[KanbanFinding]:
    if task.assignee and task.status not in workflow.terminal:
        starts = (
            entry.at
            for entry in reversed(task.history)
            if entry.at and entry.assignee == task.assignee and entry.action != "unassign"
        )
        held_for = system.now() - next(starts, task.updated or system.now())
        if 0 < stale_after < held_for:
            message = f"{task.assignee[:64]} has held it for {format_duration(held_for)}."
            yield "stale_claim", task.id, message


def _check_forced_assignments(task: TaskRecord) -> Iterator[KanbanFinding]:
    if forced := [
        entry for entry in task.history if entry.action == "force-assign" and not entry.why
    ]:
        first = f", the first by {forced[0].by[:64]}" if forced[0].by else ""
        message = f"It has {plural(len(forced), 'forced assignment')} with no reason{first}."
        yield "unannotated_forced", task.id, message


def _check_counter(folder: str, highest: int) -> Iterator[KanbanFinding]:
    """Report a counter that is too low.

    pi-minimal-kanban uses the files' names when the counter is absent or unreadable.
    """
    path = os.path.join(folder, kanban.COUNTER_FILE)
    try:
        counter = json.loads(read_settings(path) or "") if os.path.isfile(path) else None
    except (BadInput, ValueError, RecursionError):
        return
    next_number = counter.get("next") if isinstance(counter, dict) else None
    if type(next_number) is int and highest and next_number <= highest:
        message = f"{path} has {next_number} as the next number. Raise it to {highest + 1}."
        yield "counter_low", None, message


class KanbanReport:
    """The problems and warnings of a kanban folder."""

    def __init__(self, path: str, stale_after: int) -> None:
        """Check the folder. A claim is stale after `stale_after` milliseconds, or never if 0."""
        self.problems: list[KanbanFinding] = []
        self.warnings: list[KanbanFinding] = []
        folder = kanban.find(path) or path
        self.definition = self._read_workflow(folder)
        workflow = Workflow(self.definition) if self.definition else None
        highest = 0
        for file in kanban.task_files(folder):
            name = kanban.TASK_FILE.fullmatch(os.path.basename(file))
            if name is None:
                continue
            highest = max(highest, int(name[2]))
            if task := self._read_task(file, name[1]):
                if workflow:
                    self.problems += _check_status(task, workflow)
                    self.warnings += _check_stale_claim(task, workflow, stale_after)
                self.warnings += _check_forced_assignments(task)
        self.problems += _check_counter(folder, highest)

    def _read_workflow(self, folder: str) -> dict[str, Any] | None:
        try:
            definition = kanban.read_workflow(folder)
        except BadInput as error:
            listed = error.details.get("problems")
            messages = listed if isinstance(listed, list) else [error.message]
            self.problems += [("invalid_workflow", None, message) for message in messages]
            return None
        if definition is None:
            message = f"{folder} has no workflow.yaml, workflow.yml or workflow.json."
            self.problems.append(("no_workflow", None, message))
        return definition

    def _read_task(self, path: str, id: str) -> TaskRecord | None:
        try:
            task = kanban.read_task(path, [])
        except markdown_files.UnusableFile as error:
            self.problems.append((error.code, id, str(error)))
        except BadInput as error:
            self.problems.append(("unreadable_task", id, error.message))
        else:
            if os.path.basename(path) == f"{task.id}.md" and task.id.isupper():
                return task
            message = f"{path}: its name and its id must both be written as {id.upper()}."
            self.problems.append(("id_mismatch", id, message))
        return None
