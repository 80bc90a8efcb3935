"""The operation `run_show`: one run with its verdicts, owed gates, launches and history."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, TypedDict

from treadle.board.model import Board
from treadle.errors import TreadleError
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.runs import evidence_responses, plan_responses, run_responses
from treadle.runs import lifecycle, model, spending
from treadle.runs.delivery.pulls import state_sync
from treadle.runs.execution import cleanup, workspaces
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.gates import required, verdicts
from treadle.runs.worker import worker_sessions
from treadle.store.journal import Event
from treadle.util.text import iso_timestamp


class GateResponse(TypedDict):
    """A gate's outcome on the run's tip."""

    name: str
    outcome: str
    findings: list[str]


class LaunchResponse(responses.UsageResponse):
    """The usage of one launch of a lane."""

    lane: str
    role: str
    model: str | None
    seconds: float | None


class RunEventResponse(TypedDict):
    """One event in a run's history."""

    at: str
    by: str
    kind: str
    data: dict[str, Any]
    texts: list[str]


class RunDetail(run_responses.RunResponse):
    """The response of `run_show`."""

    owed: list[str]
    gates: list[GateResponse]
    evidence: evidence_responses.EvidenceResponse | None
    report: str | None
    launches: list[LaunchResponse]
    worktree: str | None
    workers: int
    plan: plan_responses.PlanResponse | None
    history: list[RunEventResponse] | None


def _gate_responses(
    board: Board, run: model.Run, tip: str, events: list[Event]
) -> list[GateResponse]:
    """Return each gate's outcome and findings.

    For a failed run, a check's verdict on the merged result replaces its earlier pass.
    """
    outcomes = required.gate_outcomes(board, run, tip)
    on_merge = {
        e.data["gate"]: e for e in events if "merged_with" in e.data and run.state == model.FAILED
    }
    gates: list[GateResponse] = []
    for gate in required.gates_for_run(run.plan, run.base):
        outcome, event = outcomes[gate.name], verdicts.latest(board, gate, tip)
        if event and outcome == verdicts.PASS and on_merge.get(gate.name, event).seq > event.seq:
            event = on_merge[gate.name]
            outcome = event.data["outcome"]
        findings = [responses.mask(text) for text in verdicts.findings_of(event)] if event else []
        gates.append({"name": gate.name, "outcome": outcome, "findings": findings})
    return gates


def _launch_response(row: Mapping[str, Any]) -> LaunchResponse:
    seconds = None if row["milliseconds"] is None else row["milliseconds"] / 1000
    usage = run_responses.build_usage(spending.UsageTotals([row]))
    return {
        "lane": row["lane"],
        "role": row["role"],
        "model": row["model"],
        "seconds": seconds,
        **usage,
    }


def _event_response(event: Event) -> RunEventResponse:
    data = {name: value for name, value in event.data.items() if name != "run"}
    texts = [responses.mask(text) for text in event.texts.values()]
    return {
        "at": iso_timestamp(event.at),
        "by": event.handle,
        "kind": event.kind,
        "data": data,
        "texts": texts,
    }


@operation("custom", "treadle")
def run_show(
    executor: Executor,
    run: Annotated[a.RunId, "its id, or its task's"],
    *,
    full: Annotated[bool, "with its plan and history"] = False,
) -> RunDetail:
    """Show a run's state, findings, cost and the gates it owes."""
    board = executor.board
    with suppress(TreadleError):  # where no worker runs, this is how a merge on GitHub is noticed
        state_sync.sync_runs(board, [model.get(board, run)])
    with suppress(TreadleError):
        cleanup.save_manual_fix(board, model.get(board, run))
    record = model.get(board, run)
    tip, events = workspaces.commit_to_show(board, record), model.list_events(board, record)
    gates = _gate_responses(board, record, tip, events)
    report = lifecycle.latest_report(board, record)
    worktree = Workspace(board, record.id).worktree
    return {
        **run_responses.build_run(board, record),
        "head": tip,
        "changed_since_approval": record.approved not in (None, tip),
        "owed": [gate["name"] for gate in gates if gate["outcome"] not in required.SATISFIED],
        "gates": gates,
        "evidence": evidence_responses.build_evidence(board, record)
        if tip == record.head
        else None,
        "report": report and responses.mask(report),
        "launches": [_launch_response(row) for row in spending.list_launches(board, [record.num])],
        "worktree": worktree if os.path.isdir(worktree) else None,
        "workers": worker_sessions.count_workers_for(board, record),
        "plan": plan_responses.build_plan(record.plan, record.digest, executor.context)
        if full
        else None,
        "history": [_event_response(event) for event in events] if full else None,
    }
