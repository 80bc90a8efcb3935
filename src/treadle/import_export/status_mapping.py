"""Map the source's statuses to the board's, extending the workflow where needed."""

import copy
import json
import re
from typing import Any

from treadle.board import workflow_file
from treadle.board.model import Board
from treadle.board.workflow import Workflow
from treadle.errors import BadInput
from treadle.import_export.parsing import status_meanings
from treadle.import_export.records import ImportIssue, ParsedBoard, StatusCategory
from treadle.store import journal


def category_in(workflow: Workflow, status: str) -> StatusCategory:
    """Return what a status means in a workflow."""
    if status in workflow.terminal:
        return "cancelled" if status in workflow.failures else "done"
    if status in workflow.waiting:
        return "waiting"
    if workflow.is_in_progress(status):
        return "active"
    return "review" if workflow.is_submitted(status) else "parked"


def is_status_id(status: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9][\w-]{0,63}", status, re.ASCII))


def _to_status_id(status: str) -> str:
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", status):
        return status.replace("-", "_")
    return "_".join(re.findall(r"[a-z0-9]+", status_meanings.strip_accents(status).lower()))[:60]


def _add_status(definition: dict[str, Any], name: str, category: StatusCategory) -> dict[str, Any]:
    """Return a workflow definition with one more status.

    A parked status goes before `on_claim`, so that a claim starts the task.
    """
    definition = copy.deepcopy(definition)
    statuses, transitions = definition["statuses"], definition["transitions"]
    entry_statuses = list(dict.fromkeys([definition["initial"], definition["on_claim"]]))
    status = {"id": name, "label": name.replace("_", " ").capitalize()}
    if category == "cancelled":
        statuses.append(status | {"terminal": True, "failure": True})
        transitions[name] = entry_statuses[:1]
    else:
        position = [existing["id"] for existing in statuses].index(definition["on_claim"])
        statuses.insert(position, status)
        transitions[name] = list(dict.fromkeys([*entry_statuses, *transitions[entry_statuses[0]]]))
    for entry_status in entry_statuses:
        transitions[entry_status].append(name)
    return workflow_file.parse(json.dumps(definition), "workflow.json")


class StatusMapper:
    """The mapping of one import's statuses to the board's.

    If no file gives the project its workflow, the one in the store is extended as needed.
    """

    def __init__(self, board: Board, parsed: ParsedBoard, is_empty: bool) -> None:
        sql = "SELECT workflow, workflow_from FROM projects WHERE id = ?"
        (row,) = board.db.query(sql, board.project)
        self._parsed, self._old_workflow = parsed, Workflow.from_json(row["workflow"])
        self._may_change = row["workflow"] is None or row["workflow_from"] is None
        self._source_workflow = self.workflow = self._old_workflow
        if parsed.workflow:
            self._source_workflow = Workflow(
                workflow_file.parse(json.dumps(parsed.workflow), "workflow.json")
            )
            if is_empty and row["workflow"] is None:
                self.workflow = self._source_workflow
        self._is_same_workflow = bool(parsed.workflow) and (
            self.workflow.definition == self._source_workflow.definition
        )
        self._chosen: dict[tuple[str, StatusCategory], str] = {}
        self._categories = {record.status: record.category for record in parsed.records}
        for record in parsed.records:
            self.map_status(record.status, record.category)

    def _find_same_name(self, status: str, category: StatusCategory) -> str | None:
        wanted = _to_status_id(status)
        for board_status in self.workflow.statuses:
            if (
                _to_status_id(board_status) == wanted
                and category_in(self.workflow, board_status) == category
            ):
                return board_status
        return None

    def _find_by_category(self, category: StatusCategory) -> str | None:
        workflow = self.workflow
        is_reviewed = workflow.on_done not in workflow.terminal
        return {
            "waiting": workflow.initial,
            "active": workflow.on_claim,
            "review": workflow.on_done if is_reviewed else workflow.on_claim,
            "done": workflow.on_merge if workflow.on_merge in workflow.successes else None,
            "cancelled": next(iter(workflow.failures), None),
        }.get(category) or (workflow.successes[0] if category == "done" else None)

    def _add_to_workflow(self, status: str, category: StatusCategory) -> str:
        name = _to_status_id(status) or category
        is_taken = name in map(_to_status_id, self.workflow.statuses)
        if is_taken and not self._find_same_name(name, category):
            name = f"{name}_{category}"  # the plain name means something else here
        if board_status := self._find_same_name(name, category):
            return board_status
        try:
            if self._may_change:
                self.workflow = Workflow(_add_status(self.workflow.definition, name, category))
                return name
        except BadInput:
            pass  # the workflow already has the maximum number of statuses
        reason = (
            f"The workflow has nothing like `{name}`. Add that status to it, or move its tasks."
        )
        self._parsed.warnings.append(ImportIssue("drifted", reason))
        return name

    def _find_unchanged(self, status: str, category: StatusCategory) -> str | None:
        """Return the status itself if the board has the source's workflow, even if undeclared."""
        is_mapped = status_meanings.normalize_status(status) in self._parsed.mapped
        if is_mapped or not (self._is_same_workflow and is_status_id(status)):
            return None
        return status if status in self.workflow.labels or category == "parked" else None

    def map_status(self, status: str, category: StatusCategory) -> str:
        if (status, category) not in self._chosen:
            board_status = (
                self._find_unchanged(status, category)
                or self._find_same_name(status, category)
                or self._find_by_category(category)
            )
            self._chosen[status, category] = board_status or self._add_to_workflow(status, category)
        return self._chosen[status, category]

    def map_history_status(self, status: str) -> str:
        """Map a status in a task's history, without adding anything to the workflow."""
        if self._is_same_workflow and status in self.workflow.statuses:
            return status
        if category := self._categories.get(status):
            return self.map_status(status, category)
        category = status_meanings.category_by_name(status)
        if self._parsed.workflow and status in self._source_workflow.statuses:
            category = category_in(self._source_workflow, status)
        board_status = category and (
            self._find_same_name(status, category) or self._find_by_category(category)
        )
        return board_status or _to_status_id(status)

    def save_workflow(self, board: Board) -> list[str]:
        """Store the workflow if it changed, and return the statuses new to the project."""
        board.workflow = self.workflow
        if self.workflow.definition != self._old_workflow.definition:
            text = json.dumps(self.workflow.definition)
            board.db.update("projects", {"id": board.project}, workflow=text, workflow_from=None)
            texts = {"definition": text}
            journal.append(board.db, board.project, board.author, "project.workflow", {}, texts)
        return [name for name in self.workflow.statuses if name not in self._old_workflow.statuses]
