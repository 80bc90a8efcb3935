"""Which of the board's statuses stands for each of the source's."""

import copy
import json
import re
from typing import Any

from treadle.board import workflow_file
from treadle.board.model import Board
from treadle.board.workflow import Workflow
from treadle.errors import BadInput
from treadle.store import journal
from treadle.transfer import meanings
from treadle.transfer.records import Reading, Remark, Stage


def stage_in(workflow: Workflow, status: str) -> Stage:
    if status in workflow.terminal:
        return "cancelled" if status in workflow.failures else "done"
    if status in workflow.waiting:
        return "waiting"
    if workflow.is_under_way(status):
        return "active"
    return "review" if workflow.is_handed_in(status) else "parked"


def is_id(status: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9][\w-]{0,63}", status, re.ASCII))


def _name(status: str) -> str:
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", status):
        return status.replace("-", "_")
    return "_".join(re.findall(r"[a-z0-9]+", meanings.unaccented(status).lower()))[:60]


def _with(definition: dict[str, Any], name: str, stage: Stage) -> dict[str, Any]:
    """A parked status goes before `on_claim`, so that a claim starts the task."""
    definition = copy.deepcopy(definition)
    statuses, exits = definition["statuses"], definition["transitions"]
    ways = list(dict.fromkeys([definition["initial"], definition["on_claim"]]))
    status = {"id": name, "label": name.replace("_", " ").capitalize()}
    if stage == "cancelled":
        statuses.append(status | {"terminal": True, "failure": True})
        exits[name] = ways[:1]
    else:
        place = [each["id"] for each in statuses].index(definition["on_claim"])
        statuses.insert(place, status)
        exits[name] = list(dict.fromkeys([*ways, *exits[ways[0]]]))
    for way in ways:
        exits[way].append(name)
    return workflow_file.parse(json.dumps(definition), "workflow.json")


class Statuses:
    """Where no file gives the project its workflow, the one in the store grows as needed."""

    def __init__(self, board: Board, reading: Reading, is_empty: bool) -> None:
        sql = "SELECT workflow, workflow_from FROM projects WHERE id = ?"
        (row,) = board.db.query(sql, board.project)
        self._reading, self._before = reading, Workflow.stored(row["workflow"])
        self._may_change = row["workflow"] is None or row["workflow_from"] is None
        self._theirs = self.workflow = self._before
        if reading.workflow:
            self._theirs = Workflow(
                workflow_file.parse(json.dumps(reading.workflow), "workflow.json")
            )
            if is_empty and row["workflow"] is None:
                self.workflow = self._theirs
        self._is_same = bool(reading.workflow) and (
            self.workflow.definition == self._theirs.definition
        )
        self._chosen: dict[tuple[str, Stage], str] = {}
        self._stages = {record.status: record.stage for record in reading.records}
        for record in reading.records:
            self.of(record.status, record.stage)

    def _namesake(self, status: str, stage: Stage) -> str | None:
        for own in self.workflow.statuses:
            if _name(own) == _name(status) and stage_in(self.workflow, own) == stage:
                return own
        return None

    def _nearest(self, stage: Stage) -> str | None:
        workflow = self.workflow
        is_reviewed = workflow.on_done not in workflow.terminal
        return {
            "waiting": workflow.initial,
            "active": workflow.on_claim,
            "review": workflow.on_done if is_reviewed else workflow.on_claim,
            "done": workflow.on_merge if workflow.on_merge in workflow.successes else None,
            "cancelled": next(iter(workflow.failures), None),
        }.get(stage) or (workflow.successes[0] if stage == "done" else None)

    def _added(self, status: str, stage: Stage) -> str:
        name = _name(status) or stage
        if name in map(_name, self.workflow.statuses) and not self._namesake(name, stage):
            name = f"{name}_{stage}"  # the plain name means something else here
        if own := self._namesake(name, stage):
            return own
        try:
            if self._may_change:
                self.workflow = Workflow(_with(self.workflow.definition, name, stage))
                return name
        except BadInput:
            pass  # it has all the statuses that a workflow may have
        reason = (
            f"The workflow has nothing like `{name}`. Add that status to it, or move its tasks."
        )
        self._reading.warnings.append(Remark("drifted", reason))
        return name

    def _kept(self, status: str, stage: Stage) -> str | None:
        """Where the workflow is the source's own, a status stays, even one that has drifted."""
        if not (self._is_same and is_id(status)) or meanings.folded(status) in self._reading.mapped:
            return None
        return status if status in self.workflow.labels or stage == "parked" else None

    def of(self, status: str, stage: Stage) -> str:
        if (status, stage) not in self._chosen:
            own = self._kept(status, stage) or self._namesake(status, stage) or self._nearest(stage)
            self._chosen[status, stage] = own or self._added(status, stage)
        return self._chosen[status, stage]

    def in_history(self, status: str) -> str:
        """The past adds nothing to the workflow."""
        if self._is_same and status in self.workflow.statuses:
            return status
        if stage := self._stages.get(status):
            return self.of(status, stage)
        stage = meanings.by_name(status)
        if self._reading.workflow and status in self._theirs.statuses:
            stage = stage_in(self._theirs, status)
        own = stage and (self._namesake(status, stage) or self._nearest(stage))
        return own or _name(status)

    def publish(self, board: Board) -> list[str]:
        """Returns the statuses that are new to the project."""
        board.workflow = self.workflow
        if self.workflow.definition != self._before.definition:
            text = json.dumps(self.workflow.definition)
            board.db.update("projects", {"id": board.project}, workflow=text, workflow_from=None)
            texts = {"definition": text}
            journal.append(board.db, board.project, board.author, "project.workflow", {}, texts)
        return [name for name in self.workflow.statuses if name not in self._before.statuses]
