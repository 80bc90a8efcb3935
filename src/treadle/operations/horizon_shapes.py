"""What operations say of tracks, their deliverables and their plans."""

from typing import TypedDict

from treadle.board.model import Board, Task
from treadle.horizon import queue
from treadle.horizon.trees import Forest
from treadle.operations import shapes
from treadle.runs import verdicts
from treadle.runs.track_plans import Standing
from treadle.runs.verdicts import UNAVAILABLE
from treadle.store import journal
from treadle.store.journal import Event
from treadle.text import timestamp


class Seat(TypedDict):
    lane: str
    verdict: str
    findings: list[str]
    tries: int
    cost_usd: float | None


class Judgement(TypedDict):
    outcome: str
    at: str
    by: str
    scored: int
    seats: list[Seat]
    override: str | None


class Plan(TypedDict):
    state: str
    digest: str | None
    path: str | None
    edited: bool
    sitting: bool
    rounds: int
    judgement: Judgement | None


class Track(shapes.Task):
    deliverables: int
    done: int
    plan_state: str


class Wait(TypedDict):
    kind: str
    id: str
    text: str


class LatestRun(TypedDict):
    id: str
    state: str
    branch: str
    pr: int | None


class Deliverable(shapes.Task):
    track: str
    depth: int
    state: str
    run: LatestRun | None
    waits: list[Wait]


def _seat(event: Event) -> Seat:
    said = event.data["outcome"]
    return {
        "lane": event.data["gate"],
        "verdict": "abstain" if said == UNAVAILABLE else said,
        "findings": [*map(shapes.masked, verdicts.findings(event))],
        "tries": event.data["tries"],
        "cost_usd": event.data["cost_usd"],
    }


def judgement(board: Board, event: Event) -> Judgement:
    heard = (journal.get(board.db, board.project, seq) for seq in event.data["seats"])
    seats = [_seat(each) for each in heard if each]
    return {
        "outcome": event.data["outcome"],
        "at": timestamp(event.at),
        "by": event.handle,
        "scored": sum(seat["verdict"] != "abstain" for seat in seats),
        "seats": seats,
        "override": shapes.masked(verdicts.gist(verdicts.findings(event))) or None,
    }


def plan(board: Board, standing: Standing, *, sitting: bool) -> Plan:
    return {
        "state": standing.state,
        "digest": standing.digest,
        "path": standing.path,
        "edited": standing.is_edited,
        "sitting": sitting,
        "rounds": standing.rounds,
        "judgement": judgement(board, standing.verdict) if standing.verdict else None,
    }


def track(forest: Forest, found: Task) -> Track:
    board, parts = forest.board, forest.deliverables(found)
    return {
        **shapes.task(board, found),
        "deliverables": len(parts),
        "done": sum(map(board.is_closed, parts)),
        "plan_state": Standing(board, found).state,
    }


def deliverable(board: Board, of: Task, entry: queue.Entry, depth: int) -> Deliverable:
    run = entry.run
    return {
        **shapes.task(board, entry.task),
        "track": of.id,
        "depth": depth,
        "state": entry.state,
        "run": {"id": run.id, "state": run.state, "branch": run.branch, "pr": run.pr}
        if run
        else None,
        "waits": [{"kind": w.kind, "id": w.id, "text": shapes.masked(w.text)} for w in entry.waits],
    }
