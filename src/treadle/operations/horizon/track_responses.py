"""The response types for tracks, deliverables and plans, and the functions that build them."""

from typing import TypedDict

from treadle.board.model import Board, Task
from treadle.horizon import deliverables
from treadle.horizon.track_tree import Forest
from treadle.operations.core import responses
from treadle.runs.gates import verdicts
from treadle.runs.gates.verdicts import UNAVAILABLE
from treadle.runs.planning.track_requirements import PlanStatus
from treadle.store import journal
from treadle.store.journal import Event
from treadle.util.text import iso_timestamp


class SeatResponse(TypedDict):
    """One seat's verdict on a plan."""

    lane: str
    verdict: str
    findings: list[str]
    tries: int
    cost_usd: float | None


class Judgement(TypedDict):
    """The panel's verdict on a plan."""

    outcome: str
    at: str
    by: str
    scored: int
    seats: list[SeatResponse]
    override: str | None


class TrackPlanResponse(TypedDict):
    """The status of a track's plan."""

    state: str
    digest: str | None
    path: str | None
    edited: bool
    sitting: bool
    rounds: int
    judgement: Judgement | None


class TrackResponse(responses.TaskResponse):
    """A track, with its progress."""

    deliverables: int
    done: int
    plan_state: str


class WaitResponse(TypedDict):
    """One thing that a deliverable waits for."""

    kind: str
    id: str
    text: str


class LatestRun(TypedDict):
    """A deliverable's latest run."""

    id: str
    state: str
    branch: str
    pr: int | None


class Deliverable(responses.TaskResponse):
    """A task in a track, with its state and what it waits for."""

    track: str
    depth: int
    state: str
    run: LatestRun | None
    waits: list[WaitResponse]


def _build_seat(event: Event) -> SeatResponse:
    outcome = event.data["outcome"]
    return {
        "lane": event.data["gate"],
        "verdict": "abstain" if outcome == UNAVAILABLE else outcome,
        "findings": [*map(responses.mask, verdicts.findings_of(event))],
        "tries": event.data["tries"],
        "cost_usd": event.data["cost_usd"],
    }


def build_judgement(board: Board, event: Event) -> Judgement:
    seat_events = (journal.get(board.db, board.project, seq) for seq in event.data["seats"])
    seats = [_build_seat(each) for each in seat_events if each]
    return {
        "outcome": event.data["outcome"],
        "at": iso_timestamp(event.at),
        "by": event.handle,
        "scored": sum(seat["verdict"] != "abstain" for seat in seats),
        "seats": seats,
        "override": responses.mask(verdicts.summarize(verdicts.findings_of(event))) or None,
    }


def build_plan(board: Board, status: PlanStatus, *, is_under_review: bool) -> TrackPlanResponse:
    return {
        "state": status.state,
        "digest": status.digest,
        "path": status.path,
        "edited": status.is_edited,
        "sitting": is_under_review,
        "rounds": status.rounds,
        "judgement": build_judgement(board, status.verdict) if status.verdict else None,
    }


def build_track(forest: Forest, track: Task) -> TrackResponse:
    board, tasks = forest.board, forest.deliverables(track)
    return {
        **responses.task_response(board, track),
        "deliverables": len(tasks),
        "done": sum(map(board.is_closed, tasks)),
        "plan_state": PlanStatus(board, track).state,
    }


def build_deliverable(
    board: Board, track: Task, entry: deliverables.QueueEntry, depth: int
) -> Deliverable:
    run = entry.run
    return {
        **responses.task_response(board, entry.task),
        "track": track.id,
        "depth": depth,
        "state": entry.state,
        "run": {"id": run.id, "state": run.state, "branch": run.branch, "pr": run.pr}
        if run
        else None,
        "waits": [
            {"kind": w.kind, "id": w.id, "text": responses.mask(w.text)} for w in entry.waits
        ],
    }
