"""Holding tracks against what git and the forge say, and closing them."""

from collections.abc import Callable
from typing import Annotated, TypedDict

from treadle.board import ownership
from treadle.board.model import Board
from treadle.horizon import closing, drift, reconciling, trees
from treadle.horizon.evidence import STALE, UNVERIFIED
from treadle.operations import arguments as a
from treadle.operations import shapes
from treadle.operations.declare import Arguments, operation
from treadle.operations.site import Site

Tracks = Annotated[a.TaskIds, "by default, every open one"]


class Drifted(shapes.Task):
    declared: str
    derived: str
    detail: str


class Finding(TypedDict):
    id: str
    title: str
    band: str | None
    outcome: str
    detail: str
    commit: str | None


class Reconciled(shapes.Page[Finding]):
    ok: bool
    applied: bool
    merged: list[str]
    status: str


@operation("site", "all")
def horizon_drift(
    site: Site,
    tracks: Tracks = (),
    *,
    all: Annotated[bool, "ask git about closed tracks too"] = False,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> shapes.Page[Drifted]:
    """List the tracks whose status is not what their deliverables and git amount to."""
    board = site.board
    reconciling.require_one_repository(board, tracks)
    chosen = trees.named_or_open(board, tracks) if tracks else trees.tracks(board, closed=True)
    items: list[Drifted] = [
        {
            **shapes.task(board, each.track),
            "declared": each.declared,
            "derived": each.derived,
            "detail": each.detail,
        }
        for each in drift.find(board, chosen, ask_of_closed=all or bool(tracks))
    ]
    return shapes.page(items, limit, offset)


def _finding(found: reconciling.Finding) -> Finding:
    return {
        "id": found.task.id,
        "title": shapes.masked(found.task.title),
        "band": found.task.band,
        "outcome": found.outcome,
        "detail": found.detail,
        "commit": found.commit,
    }


@operation(
    "site",
    "all",
    reach="both",
    writes=True,
    is_preview=lambda arguments: not arguments.get("apply"),
    in_run="broker",
)
def horizon_reconcile(
    site: Site,
    tracks: Tracks = (),
    *,
    apply: Annotated[bool, "close them; without it, nothing is written"] = False,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
    key: a.Key = None,
) -> Reconciled:
    """Find the tracks and deliverables that git or the forge confirms merged."""
    given = site.arguments
    if site.link() and not (apply and site.home.database_url):
        return site.forward(horizon_reconcile, given)
    if apply:
        reconciling.require_believed(site.context)
    board = site.board

    def begin(_: Arguments) -> Callable[[], Reconciled]:
        chosen, evidence = reconciling.gather(board, tracks, follow=apply)

        def conclude() -> Reconciled:
            found = reconciling.decide(board, chosen, evidence)
            merged = [each.task.id for each in found if reconciling.is_closing(board, each)]
            if apply:
                reconciling.apply(board, found)
            return {
                "ok": not any(each.outcome in (UNVERIFIED, STALE) for each in found),
                "applied": apply,
                "merged": merged,
                "status": board.workflow.on_merge,
                "items": [*map(_finding, found[offset : offset + limit])],
                "total": len(found),
            }

        return conclude

    if apply:
        return site.write({"tracks": tracks, "key": key}, begin)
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
) -> shapes.Task:
    """Close a track by hand. An agent's first call asks the operator; repeat it once approved."""
    why = ownership.override(force, reason)
    closing.close(board, found := trees.get(board, track), approval, why)
    return shapes.task(board, found)
