"""One run in full: its verdicts, what it owes, its launches and its history."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, TypedDict

from treadle.board.model import Board
from treadle.errors import TreadleError
from treadle.operations import arguments as a
from treadle.operations import plan_shapes, run_shapes, shapes
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.runs import (
    cleaning,
    lifecycle,
    model,
    obligations,
    pulls,
    shifts,
    spending,
    verdicts,
    workspace,
)
from treadle.runs.workspace import Workspace
from treadle.store.journal import Event
from treadle.text import timestamp


class Gate(TypedDict):
    name: str
    outcome: str
    findings: list[str]


class Launch(shapes.Usage):
    lane: str
    role: str
    model: str | None
    seconds: float | None


class Step(TypedDict):
    at: str
    by: str
    kind: str
    data: dict[str, Any]
    texts: list[str]


class RunDetail(run_shapes.Run):
    owed: list[str]
    gates: list[Gate]
    report: str | None
    launches: list[Launch]
    worktree: str | None
    workers: int
    plan: plan_shapes.Plan | None
    history: list[Step] | None


def _gates(board: Board, run: model.Run, tip: str, events: list[Event]) -> list[Gate]:
    """For a run that failed, a check's verdict on the merged result says more than its pass."""
    standing = obligations.standing(board, run, tip)
    on_merge = {
        e.data["gate"]: e for e in events if "merged_with" in e.data and run.state == model.FAILED
    }
    found: list[Gate] = []
    for gate in obligations.of_plan(run.plan, run.base):
        outcome, event = standing[gate.name], verdicts.latest(board, gate, tip)
        if event and outcome == verdicts.PASS and on_merge.get(gate.name, event).seq > event.seq:
            event = on_merge[gate.name]
            outcome = event.data["outcome"]
        findings = [shapes.masked(text) for text in verdicts.findings(event)] if event else []
        found.append({"name": gate.name, "outcome": outcome, "findings": findings})
    return found


def _launch(row: Mapping[str, Any]) -> Launch:
    seconds = None if row["milliseconds"] is None else row["milliseconds"] / 1000
    used = run_shapes.usage(spending.Usage([row]))
    return {
        "lane": row["lane"],
        "role": row["role"],
        "model": row["model"],
        "seconds": seconds,
        **used,
    }


def _step(event: Event) -> Step:
    data = {name: value for name, value in event.data.items() if name != "run"}
    texts = [shapes.masked(text) for text in event.texts.values()]
    return {
        "at": timestamp(event.at),
        "by": event.handle,
        "kind": event.kind,
        "data": data,
        "texts": texts,
    }


@operation("site", "treadle")
def run_show(
    site: Site,
    run: Annotated[a.RunId, "its id, or its task's"],
    *,
    full: Annotated[bool, "with its plan and history"] = False,
) -> RunDetail:
    """A run's state, findings and cost, and the gates it still owes."""
    board = site.board
    with suppress(TreadleError):  # where no worker runs, this is how a merge on GitHub is noticed
        pulls.follow(board, [model.get(board, run)])
    with suppress(TreadleError):
        cleaning.save_fix(board, model.get(board, run))
    found = model.get(board, run)
    tip, events = workspace.latest(board, found), model.events(board, found)
    gates, report = _gates(board, found, tip, events), lifecycle.report(board, found)
    worktree = Workspace(board, found.id).worktree
    return {
        **run_shapes.run(board, found),
        "head": tip,
        "owed": [gate["name"] for gate in gates if gate["outcome"] not in obligations.SETTLED],
        "gates": gates,
        "report": report and shapes.masked(report),
        "launches": [_launch(row) for row in spending.launches(board, [found.num])],
        "worktree": worktree if os.path.isdir(worktree) else None,
        "workers": shifts.workers_for(board, found),
        "plan": plan_shapes.plan(found.plan, found.digest, site.context) if full else None,
        "history": [_step(event) for event in events] if full else None,
    }
