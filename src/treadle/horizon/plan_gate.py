"""The plan gate: the review of a track's plan by a panel of seats."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, nullcontext

import msgspec

from treadle.agents.actors import OPERATOR
from treadle.board.model import Board, Task
from treadle.errors import BadInput, Refused
from treadle.horizon import seats
from treadle.horizon.seats import Seat, SeatResult
from treadle.runs import lane_pauses
from treadle.runs.execution import launcher
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.gates import verdicts
from treadle.runs.gates.verdicts import BLOCK, PASS, REVISE, UNAVAILABLE, Gate, Verdict
from treadle.runs.planning import track_requirements
from treadle.runs.planning.target import Target
from treadle.runs.planning.track_requirements import PlanDocument, PlanStatus
from treadle.runs.settings import CONFIG_PATH, Lane
from treadle.store.journal import Event
from treadle.util.text import plural

INFRA_FAIL = "infra_fail"


def combine_verdicts(seat_outcomes: Sequence[str], on_block: Sequence[str] = ()) -> str:
    """Combine the seats' verdicts into the panel's outcome.

    A seat that is `unavailable` abstains. Second opinions can soften a block, but never pass it.
    """
    if all(verdict == UNAVAILABLE for verdict in seat_outcomes):
        return INFRA_FAIL
    if BLOCK in seat_outcomes:
        is_overruled = BLOCK not in on_block and any(verdict != UNAVAILABLE for verdict in on_block)
        return REVISE if is_overruled else BLOCK
    return PASS if seat_outcomes.count(REVISE) < min(seat_outcomes.count(PASS), 2) else REVISE


def _sum_if_known(values: list[float | None]) -> float | None:
    """Return the sum, or None if any value is unknown."""
    return None if None in values else sum(filter(None, values))


def override(board: Board, track: Task, document: PlanDocument, why: str) -> Event:
    """Record that the operator passed a plan unreviewed. Call it in a transaction."""
    track_requirements.submit_plan(board, track, document)
    gate = track_requirements.panel_gate(board, track)
    facts = {"id": track.id, "seats": [], "override": True}
    event = verdicts.record_on_plan(board, gate, Verdict(PASS, [why]), document.digest, **facts)
    track_requirements.end_round(board, track, event)
    return event


def _review_workspace(board: Board, track: Task) -> Workspace:
    return Workspace(board, f"plan-{track.id}")


def is_under_review(board: Board, track: Task) -> bool:
    """Return whether a process holds the lock for reviewing this track's plan."""
    workspace = _review_workspace(board, track)
    try:
        with workspace.locked(timeout=0) if os.path.isdir(workspace.folder) else nullcontext():
            return False
    except TimeoutError:
        return True
    except OSError:  # a read-only disk
        return False


@contextmanager
def review_lock(board: Board, track: Task) -> Iterator[None]:
    """Hold the lock for reviewing this track's plan, or refuse if another process has it."""
    with ExitStack() as stack:
        workspace = _review_workspace(board, track)
        board.home.create(workspace.folder)
        try:
            stack.enter_context(workspace.locked(timeout=0.2))  # `is_under_review` may have it
        except TimeoutError:
            raise Refused(
                "panel_sitting",
                f"The panel is already reviewing a plan for {track.id}.",
                f"Wait for its verdict, which `treadle horizon show {track.id}` gives.",
            ) from None
        yield


class PlanReview:
    """One review of a plan by the panel.

    With `again`, seats that have already judged this same plan are asked once more.
    """

    def __init__(
        self, board: Board, target: Target, track: Task, document: PlanDocument, *, again: bool
    ) -> None:
        self._board, self._target, self._track, self._document = board, target, track, document
        self._again, self._settings = again, target.settings.plan_gate
        self._terms = track_requirements.gate_terms(board, track)
        self._panel = track_requirements.panel_gate(board, track)
        self._seat_events: dict[str, Event] = {}
        names = dict.fromkeys((*self._settings.seats, *self._settings.on_block))
        self._lanes = {name: target.settings.seat_lane(name) for name in names}
        self.is_decided = self._earlier_verdict(self._panel) is not None
        """Whether the panel has judged this plan before, so that no review is needed."""

    def _earlier_verdict(self, gate: Gate) -> Event | None:
        event = None if self._again else verdicts.latest(self._board, gate, self._document.digest)
        return event if event and event.data["outcome"] not in (UNAVAILABLE, INFRA_FAIL) else None

    def submit(self) -> None:
        """Submit the plan, or refuse if it cannot be reviewed."""
        board, track, max_rounds = self._board, self._track, self._settings.rounds
        if not (self.is_decided or self._settings.seats):
            raise BadInput(
                "no_seats",
                f"The plan gate has no seats on {self._target.name}.",
                f'Name some lanes in {CONFIG_PATH}, such as seats = ["codex"] under [plan_gate], '
                "and commit it.",
            )
        with board.db.write(board.project):
            is_out_of_rounds = PlanStatus(board, track).rounds >= max_rounds and not self.is_decided
            if is_out_of_rounds and board.actor.kind != OPERATOR:
                raise Refused(
                    "no_rounds_left",
                    f"No plan for {track.id} has passed in {plural(max_rounds, 'round')}.",
                    "Ask the user, who can have the plan reviewed again or pass it.",
                )
            track_requirements.submit_plan(board, track, self._document)

    def _seat_gate(self, lane: Lane) -> Gate:
        return Gate(lane.name, [*self._terms, msgspec.to_builtins(lane)])

    def _record(self, lane: Lane, result: SeatResult) -> Event:
        board, gate, digest = self._board, self._seat_gate(lane), self._document.digest
        cost = _sum_if_known([launch.cost_usd for launch in result.launches])
        facts = {"id": self._track.id, "tries": len(result.launches), "cost_usd": cost}
        with board.db.write(board.project):
            if result.pauses_lane():
                until = result.launches[-1].resumes_at
                lane_pauses.pause(board, lane.name, until, only_here=self._target.is_shared)
            return verdicts.record_on_plan(board, gate, result.verdict, digest, **facts)

    def _run_seats(self, names: list[str], notify: Callable[[str], None]) -> None:
        """Run these seats in parallel, reusing earlier verdicts and skipping paused lanes."""
        board, track = self._board, self._track
        paused = lane_pauses.list_paused(board)
        stopped, to_run = threading.Event(), []
        for lane in (self._lanes[name] for name in names):
            if earlier := self._earlier_verdict(self._seat_gate(lane)):
                self._seat_events[lane.name] = earlier
            elif lane.name in paused:
                verdict = Verdict(UNAVAILABLE, [f"{lane.name} {launcher.PAUSED.failure}"])
                self._seat_events[lane.name] = self._record(lane, SeatResult(verdict))
            else:
                to_run.append(Seat(board, self._target, track, lane, stopped.is_set))
                notify(f"{lane.name} is reading the plan")
        material = seats.build_material(board, track, self._document.text)
        with ThreadPoolExecutor(len(to_run) or 1) as pool:
            try:
                futures = {pool.submit(seat.review, material, notify): seat.lane for seat in to_run}
                for future in as_completed(futures):
                    lane = futures[future]
                    self._seat_events[lane.name] = self._record(lane, future.result())
            finally:
                stopped.set()

    def _events_of(self, names: Iterable[str]) -> list[Event]:
        return [self._seat_events[name] for name in names if name in self._seat_events]

    def _outcomes(self, names: list[str]) -> list[str]:
        return [event.data["outcome"] for event in self._events_of(names)]

    def run(self, notify: Callable[[str], None]) -> None:
        """Run the seats, and after a block the second opinions, storing each verdict at once.

        Call it outside any transaction.
        """
        if self.is_decided:
            return
        self._run_seats(first := self._first_seats(), notify)
        if BLOCK in self._outcomes(first):
            self._run_seats(self._second_opinion_seats(), notify)

    def _first_seats(self) -> list[str]:
        return list(dict.fromkeys(self._settings.seats))

    def _second_opinion_seats(self) -> list[str]:
        return [name for name in self._lanes if name not in self._settings.seats]

    def conclude(self) -> Event:
        """Record and return the panel's verdict. Call it inside a transaction."""
        board, track = self._board, self._track
        if self.is_decided and (earlier := self._earlier_verdict(self._panel)):
            return earlier
        outcome = combine_verdicts(
            self._outcomes(self._first_seats()), self._outcomes(self._second_opinion_seats())
        )
        rounds = PlanStatus(board, track).rounds + (outcome != INFRA_FAIL)
        event = verdicts.record_on_plan(
            board,
            self._panel,
            Verdict(outcome),
            self._document.digest,
            id=track.id,
            seats=[event.seq for event in self._events_of(self._lanes)],
            round=rounds,
            is_last=rounds >= self._settings.rounds,
        )
        if outcome != INFRA_FAIL:
            track_requirements.end_round(board, track, event)
        return event
