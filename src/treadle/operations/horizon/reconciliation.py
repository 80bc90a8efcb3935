"""The operations that compare tracks with git and the forge, and close them."""

from collections.abc import Callable
from typing import Annotated, TypedDict

from treadle.board import ownership
from treadle.board.model import Board
from treadle.horizon import drift, reconciling, track_tree
from treadle.horizon.merge_check import STALE, UNVERIFIED
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import Arguments, operation
from treadle.operations.core.executor import Executor

Tracks = Annotated[a.TaskIds, "by default, every open one"]


class DriftedTrack(responses.TaskResponse):
    """A track whose declared status differs from its derived one."""

    declared: str
    derived: str
    detail: str


class FindingResponse(TypedDict):
    """The result of reconciling one task."""

    id: str
    title: str
    band: str | None
    outcome: str
    detail: str
    commit: str | None


class ReconcileResult(responses.Page[FindingResponse]):
    """The findings, and the tasks that are merged."""

    ok: bool
    applied: bool
    merged: list[str]
    status: str


@operation("custom", "all")
def horizon_drift(
    executor: Executor,
    tracks: Tracks = (),
    *,
    all: Annotated[bool, "ask git about closed tracks too"] = False,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> responses.Page[DriftedTrack]:
    """List the tracks whose status is not what their deliverables and git amount to."""
    board = executor.board
    reconciling.require_one_repository(board, tracks)
    chosen = (
        track_tree.named_or_open_tracks(board, tracks)
        if tracks
        else track_tree.list_tracks(board, closed=True)
    )
    items: list[DriftedTrack] = [
        {
            **responses.task_response(board, drifted.track),
            "declared": drifted.declared,
            "derived": drifted.derived,
            "detail": drifted.detail,
        }
        for drifted in drift.find_drifted(board, chosen, check_closed=all or bool(tracks))
    ]
    return responses.paginate(items, limit, offset)


def _build_finding(finding: reconciling.ReconcileFinding) -> FindingResponse:
    return {
        "id": finding.task.id,
        "title": responses.mask(finding.task.title),
        "band": finding.task.band,
        "outcome": finding.outcome,
        "detail": finding.detail,
        "commit": finding.commit,
    }


@operation(
    "custom",
    "all",
    reach="both",
    writes=True,
    is_preview=lambda arguments: not arguments.get("apply"),
    in_run="broker",
)
def horizon_reconcile(
    executor: Executor,
    tracks: Tracks = (),
    *,
    apply: Annotated[bool, "close them; without it, nothing is written"] = False,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
    key: a.Key = None,
) -> ReconcileResult:
    """Find the tracks and deliverables that git or the forge confirms merged."""
    given = executor.arguments
    if executor.hub_client() and not (apply and executor.home.database_url):
        return executor.forward(horizon_reconcile, given)
    if apply:
        reconciling.require_trusted_caller(executor.context)
    board = executor.board

    def begin(_: Arguments) -> Callable[[], ReconcileResult]:
        chosen, evidence = reconciling.gather_evidence(board, tracks, sync_pulls=apply)

        def conclude() -> ReconcileResult:
            findings = reconciling.list_findings(board, chosen, evidence)
            merged = [each.task.id for each in findings if reconciling.should_close(board, each)]
            if apply:
                reconciling.apply(board, findings)
            return {
                "ok": not any(each.outcome in (UNVERIFIED, STALE) for each in findings),
                "applied": apply,
                "merged": merged,
                "status": board.workflow.on_merge,
                "items": [*map(_build_finding, findings[offset : offset + limit])],
                "total": len(findings),
            }

        return conclude

    if apply:
        return executor.write({"tracks": tracks, "key": key}, begin)
    conclude = begin(given)
    with board.db.read():
        return conclude()


@operation("write", "all")
def horizon_close(
    board: Board,
    track: a.TaskId,
    *,
    approval: Annotated[str | None, a.NAME, "the operator's grant, such as E-0001"] = None,
    force: bool = False,
    reason: a.Reason = None,
    key: a.Key = None,
) -> responses.TaskResponse:
    """Close a track by hand. An agent's first call asks the operator; repeat it once approved."""
    why = ownership.force_reason(force, reason)
    reconciling.close_by_hand(board, found := track_tree.get_track(board, track), approval, why)
    return responses.task_response(board, found)
