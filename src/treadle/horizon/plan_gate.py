"""A sitting of the panel on a track's plan."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, nullcontext

import msgspec

from treadle.agents.actors import OPERATOR
from treadle.board.model import Board, Task
from treadle.errors import BadInput, Refused
from treadle.horizon import panel, seats
from treadle.horizon.panel import INFRA_FAIL
from treadle.horizon.seats import Hearing, Seat
from treadle.runs import launching, spending, track_plans, verdicts
from treadle.runs.settings import PATH, Lane
from treadle.runs.target import Target
from treadle.runs.track_plans import Document, Standing
from treadle.runs.verdicts import BLOCK, PASS, UNAVAILABLE, Gate, Verdict
from treadle.runs.workspace import Workspace
from treadle.store.journal import Event
from treadle.text import plural


def _sum(values: list[float | None]) -> float | None:
    """Unknown if any is."""
    return None if None in values else sum(filter(None, values))


def override(board: Board, track: Task, document: Document, why: str) -> Event:
    """The operator's pass, with no seat. Call it inside a transaction."""
    track_plans.hand_in(board, track, document)
    gate, facts = track_plans.panel(board, track), {"id": track.id, "seats": [], "override": True}
    event = verdicts.record_on_plan(board, gate, Verdict(PASS, [why]), document.digest, **facts)
    track_plans.end_round(board, track, event)
    return event


def _space(board: Board, track: Task) -> Workspace:
    return Workspace(board, f"plan-{track.id}")


def is_sitting(board: Board, track: Task) -> bool:
    space = _space(board, track)
    try:
        with space.locked(patience=0) if os.path.isdir(space.folder) else nullcontext():
            return False
    except TimeoutError:
        return True
    except OSError:  # a read-only disk
        return False


@contextmanager
def alone(board: Board, track: Task) -> Iterator[None]:
    with ExitStack() as stack:
        space = _space(board, track)
        board.home.create(space.folder)
        try:
            stack.enter_context(space.locked(patience=0.2))  # `is_sitting` holds it for a moment
        except TimeoutError:
            raise Refused(
                "panel_sitting",
                f"The panel is already sitting on a plan for {track.id}.",
                f"Wait for its verdict, which `treadle horizon show {track.id}` gives.",
            ) from None
        yield


class Sitting:
    """With `again`, seats that have judged this very plan are asked once more."""

    def __init__(
        self, board: Board, target: Target, track: Task, document: Document, *, again: bool
    ) -> None:
        self._board, self._target, self._track, self._document = board, target, track, document
        self._again, self._settings = again, target.settings.plan_gate
        self._terms = track_plans.terms(board, track)
        self._panel = track_plans.panel(board, track)
        self._heard: dict[str, Event] = {}
        names = dict.fromkeys((*self._settings.seats, *self._settings.on_block))
        self._lanes = {name: target.settings.seat(name) for name in names}
        self.is_settled = self._earlier(self._panel) is not None
        """Whether the panel has judged this plan before, and so need not sit."""

    def _earlier(self, gate: Gate) -> Event | None:
        event = None if self._again else verdicts.latest(self._board, gate, self._document.digest)
        return event if event and event.data["outcome"] not in (UNAVAILABLE, INFRA_FAIL) else None

    def open(self) -> None:
        """Hand the plan in, if it can be judged."""
        board, track, most = self._board, self._track, self._settings.rounds
        if not (self.is_settled or self._settings.seats):
            raise BadInput(
                "no_seats",
                f"The plan gate has no seats on {self._target.name}.",
                f'Name some lanes in {PATH}, such as seats = ["codex"] under [plan_gate], '
                "and commit it.",
            )
        with board.db.write(board.project):
            is_spent = Standing(board, track).rounds >= most and not self.is_settled
            if is_spent and board.actor.kind != OPERATOR:
                raise Refused(
                    "no_rounds_left",
                    f"No plan for {track.id} has passed in {plural(most, 'round')}.",
                    "Ask the user, who can have the panel sit again or pass the plan.",
                )
            track_plans.hand_in(board, track, self._document)

    def _gate(self, lane: Lane) -> Gate:
        return Gate(lane.name, [*self._terms, msgspec.to_builtins(lane)])

    def _record(self, lane: Lane, hearing: Hearing) -> Event:
        board, gate, digest = self._board, self._gate(lane), self._document.digest
        cost = _sum([launch.cost_usd for launch in hearing.launches])
        facts = {"id": self._track.id, "tries": len(hearing.launches), "cost_usd": cost}
        with board.db.write(board.project):
            if hearing.pauses_lane():
                only_at = self._target.home if self._target.is_shared else None
                spending.pause(board, lane.name, hearing.launches[-1].resumes_at, only_at)
            return verdicts.record_on_plan(board, gate, hearing.verdict, digest, **facts)

    def _hear(self, names: list[str], say: Callable[[str], None]) -> None:
        board, track = self._board, self._track
        paused = spending.paused(board, self._target.home)
        over, called = threading.Event(), []
        for lane in (self._lanes[name] for name in names):
            if earlier := self._earlier(self._gate(lane)):
                self._heard[lane.name] = earlier
            elif lane.name in paused:
                verdict = Verdict(UNAVAILABLE, [f"{lane.name} {launching.PAUSED.fault}"])
                self._heard[lane.name] = self._record(lane, Hearing(verdict))
            else:
                called.append(Seat(board, self._target, track, lane, over.is_set))
                say(f"{lane.name} is reading the plan")
        papers = seats.papers(board, track, self._document.text)
        with ThreadPoolExecutor(len(called) or 1) as pool:
            try:
                sitting = {pool.submit(seat.hear, papers, say): seat.lane for seat in called}
                for done in as_completed(sitting):
                    self._heard[sitting[done].name] = self._record(sitting[done], done.result())
            finally:
                over.set()

    def _said(self, names: list[str]) -> list[str]:
        return [self._heard[name].data["outcome"] for name in names if name in self._heard]

    def sit(self, say: Callable[[str], None]) -> None:
        """Outside any transaction. Each seat's verdict is kept as it comes."""
        if self.is_settled:
            return
        self._hear(first := self._first(), say)
        if BLOCK in self._said(first):
            self._hear(self._second(), say)

    def _first(self) -> list[str]:
        return list(dict.fromkeys(self._settings.seats))

    def _second(self) -> list[str]:
        return [name for name in self._lanes if name not in self._settings.seats]

    def conclude(self) -> Event:
        """Inside a transaction."""
        board, track = self._board, self._track
        if self.is_settled and (earlier := self._earlier(self._panel)):
            return earlier
        outcome = panel.outcome(self._said(self._first()), self._said(self._second()))
        rounds = Standing(board, track).rounds + (outcome != INFRA_FAIL)
        event = verdicts.record_on_plan(
            board,
            self._panel,
            Verdict(outcome),
            self._document.digest,
            id=track.id,
            seats=[self._heard[name].seq for name in self._lanes if name in self._heard],
            round=rounds,
            is_last=rounds >= self._settings.rounds,
        )
        if outcome != INFRA_FAIL:
            track_plans.end_round(board, track, event)
        return event
