"""The operation `why`: the task, run, verdicts and approver behind a line of code."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Literal, TypedDict

from treadle.board.completion_rules import run_id
from treadle.board.model import Board, task_id
from treadle.errors import TreadleError
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.runs.details import GateResponse
from treadle.operations.runs.evidence_responses import EvidenceResponse, build_evidence
from treadle.runs import model
from treadle.runs.delivery.pulls import state_sync
from treadle.runs.gates import required, verdicts
from treadle.runs.model import Run
from treadle.runs.planning.target import require_clone
from treadle.runs.provenance import blame, people, tracing
from treadle.runs.provenance.blame import BlamedCommit, NamedRun
from treadle.runs.provenance.tracing import Owner
from treadle.runs.reverts import records


class OverrideResponse(TypedDict):
    """An override of a run's gates."""

    by: str
    gates: list[str]
    reason: str | None


class Provenance(TypedDict):
    """Where a line came from. `task` and `run` are None unless `outcome` is `merged`."""

    path: str
    line: int
    text: str
    outcome: Literal[
        "merged", "unmerged", "uncommitted", "not_by_treadle", "other_store", "unknown"
    ]
    commit: str | None
    subject: str | None
    agent: people.LineAuthor | None
    task: str | None
    title: str | None
    run: str | None
    merge_commit: str | None
    pr: int | None
    evidence: EvidenceResponse | None
    gates: list[GateResponse]
    overrides: list[OverrideResponse]
    approver: people.Approver | None
    reverts: str | None
    reverted_by: str | None
    unmerged_run: str | None
    named: NamedRun | None
    notes: list[str]


def _list_gates(board: Board, run: Run) -> Iterator[GateResponse]:
    """Yield each gate's outcome. Only a reviewer's findings are given, never a check's output."""
    outcomes = required.gate_outcomes(board, run, run.head)
    for gate in required.gates_for_run(run.plan, run.base):
        event = verdicts.latest(board, gate, run.head) if gate.reviewer else None
        findings = [responses.mask(text) for text in verdicts.findings_of(event)] if event else []
        yield {"name": gate.name, "outcome": outcomes[gate.name], "findings": findings}


def _list_overrides(board: Board, run: Run) -> Iterator[OverrideResponse]:
    for event in model.list_events(board, run):
        if event.kind == model.OVERRIDE_KIND:
            gates = sorted({*event.data["gates"]} - {required.RESERVATIONS, required.NO_CI})
            reason = responses.mask(event.texts.get("why", "")) or None
            yield {"by": people.name_of(event), "gates": gates, "reason": reason}


def _list_notes(owner: Owner, revert: Run | None) -> Iterator[str]:
    run, target = owner.run, owner.run.plan.target
    if run.plan.reverts:
        undone = run_id(run.plan.reverts)
        yield f"{run.id} restored this line by reverting {undone}: {run.plan.body}"
    if revert:
        yield f"{run.id} has since been reverted by {revert.id}: {revert.plan.body}"
    elif commit := owner.facts["reverted_in"]:
        yield f"The message of {commit[:10]} says that it reverts this work."
    if not run.merged:
        yield f"Its commits are in {target}, though {run.id} is recorded as {run.state}."
    elif not owner.facts["is_in_target"]:
        yield f"In this clone, {target} does not have that merge."
    if run.pr and run.detail and not run.detail.endswith(f" into {target}."):
        yield run.detail


def _add_run(board: Board, result: Provenance, owners: list[Owner], commit: BlamedCommit) -> None:
    owner = tracing.choose(owners)
    run = owner.run
    result["agent"] = None if run.plan.reverts else people.find_author(board, owners, commit)
    if not (run.merged or owner.facts["is_in_target"]):
        result["outcome"], result["unmerged_run"] = "unmerged", run.id
        result["notes"].append(f"It is work of {run.id} ({run.state}) on {task_id(run.task)}.")
        return
    revert = records.find_revert(board, run)
    result["outcome"], result["run"], result["task"] = "merged", run.id, task_id(run.task)
    result["title"] = responses.mask(board.get(run.task).title)
    result["approver"], result["pr"] = people.find_approver(board, run, commit), run.pr
    result["merge_commit"] = owner.facts["merge"]
    result["evidence"] = build_evidence(board, run)
    result["gates"] = [*_list_gates(board, run)]
    result["overrides"] = [*_list_overrides(board, run)]
    result["reverts"] = run_id(run.plan.reverts) if run.plan.reverts else None
    result["reverted_by"] = revert.id if revert else None
    result["notes"] += map(responses.mask, _list_notes(owner, revert))


def _find_owners(board: Board, commit: BlamedCommit) -> list[Owner]:
    """Return the commit's runs, after asking GitHub if a merge there may have gone unnoticed."""
    owners = tracing.list_owners(board, commit)
    until = commit["committed_at"] + blame.MAX_CLOCK_SKEW
    pulls = [r for r in model.list_open(board, "pr IS NOT NULL") if owners or r.created_at < until]
    if not pulls or any(owner.run.merged for owner in owners):
        return owners
    with suppress(TreadleError):
        state_sync.sync_runs(board, pulls)
    return tracing.list_owners(board, commit)


def _choose_commit(board: Board, commits: list[BlamedCommit]) -> tuple[BlamedCommit, list[Owner]]:
    """Return the commit to explain, and its runs. Only a run's change of whitespace counts."""
    for commit in commits:
        if owners := _find_owners(board, commit):
            return commit, owners
    return commits[-1], []


@operation("custom", "all", in_run="refused")
def why(
    executor: Executor, place: Annotated[str, a.Text(4_096), "FILE:LINE, as in src/app.py:12"]
) -> Provenance:
    """Show the task, run, agent, evidence, verdicts and approver of a line that Treadle merged."""
    board = executor.board
    checkout = require_clone(board.location).checkout
    found = board.context.client.call(blame.blame_line, checkout, executor.folder, place)
    result: Provenance = {
        "path": found["path"],
        "line": found["line"],
        "text": found["text"],
        "outcome": "uncommitted",
        "commit": None,
        "subject": None,
        "agent": None,
        "task": None,
        "title": None,
        "run": None,
        "merge_commit": None,
        "pr": None,
        "evidence": None,
        "gates": [],
        "overrides": [],
        "approver": None,
        "reverts": None,
        "reverted_by": None,
        "unmerged_run": None,
        "named": None,
        "notes": [],
    }
    if not found["commits"]:
        return result
    commit, owners = _choose_commit(board, found["commits"])
    if commit["is_cut_off"]:
        note = f"This clone's history ends at {commit['id'][:10]}. Run `git fetch --unshallow`."
        return {**result, "outcome": "unknown", "notes": [note]}
    result["commit"], result["subject"] = commit["id"], commit["subject"]
    if owners:
        _add_run(board, result, owners, commit)
    else:
        result["named"] = named = next(iter(commit["named"]), None)
        is_foreign = named and tracing.is_foreign(board, named)
        result["outcome"] = "other_store" if is_foreign else "not_by_treadle"
        result["agent"] = people.find_author(board, [], commit)
        result["notes"] += tracing.explain_unowned(board, commit)
    if (last := found["last_commit"]) and last != commit["id"]:
        result["notes"].append(f"The line was last changed in {last[:10]}, taken for a reformat.")
    return result
