"""A worker's budget. Money is set aside before each launch, so parallel runs cannot overspend."""

import threading
from collections.abc import Iterable

from treadle.errors import BadInput
from treadle.runs.settings import PATH, Lane

_CENT = 0.01
_ROUNDING = 1e-9


class Overdrawn(Exception):
    """The budget cannot cover a launch, and nothing that is under way could change that."""


class Purse:
    """Shared by a worker's threads. With no `budget` it only counts."""

    def __init__(self, budget: float | None) -> None:
        self.budget = budget
        self.spent = 0.0
        """What hosts reported, and the estimates of those that did not."""
        self._aside: dict[int, float] = {}
        self._launching: set[int] = set()
        self._dearest: dict[str, float] = {}
        self._changed = threading.Condition()

    def require_prices(self, lanes: Iterable[Lane]) -> None:
        for lane in lanes:
            if self.budget is not None and lane.estimate is None and not lane.reports_cost():
                raise BadInput(
                    "estimate_needed",
                    f"The lane {lane.name} does not say what it costs, "
                    "so a budget cannot limit it.",
                    f"Add `estimate = 0.50` (dollars a launch) under [lanes.{lane.name}] in "
                    f"{PATH}, and commit it.",
                    lane=lane.name,
                )

    def _price(self, lanes: Iterable[Lane]) -> float:
        """Of one launch of each: its estimate, or the most that it has cost so far."""
        return sum(
            max(_CENT if lane.estimate is None else lane.estimate, self._dearest.get(lane.name, 0))
            for lane in lanes
        )

    def _free(self) -> float:
        """Never less than nothing, though a launch may have overshot."""
        if self.budget is None:
            return float("inf")
        return max(self.budget - self.spent - sum(self._aside.values()), 0)

    def is_overspent(self) -> bool:
        return self.budget is not None and self.spent > self.budget + _ROUNDING

    def can_afford(self, lanes: Iterable[Lane]) -> bool:
        with self._changed:
            return self._price(lanes) <= self._free() + _ROUNDING

    def admit(self, run: int, lanes: list[Lane]) -> None:
        """Set a whole round aside, so that work is not paid for and then left unreviewed."""
        with self._changed:
            self._aside[run] = self._price(lanes)

    def dismiss(self, run: int) -> None:
        with self._changed:
            self._aside.pop(run, None)
            self._launching.discard(run)
            self._changed.notify_all()

    def try_launch(self, run: int, lanes: list[Lane], patience: float) -> bool:
        """Cover the first of these lanes, and the rest of its round. False means ask again."""
        with self._changed:
            lack = self._price(lanes) - self._aside[run]
            if lack > self._free() + _ROUNDING:
                if not self._launching:
                    raise Overdrawn
                self._changed.wait(patience)
                return False
            self._aside[run] += max(lack, 0)
            if self.budget is not None and lanes[0].reports_cost():
                self._aside[run] += self._free() / len(self._aside.keys() - self._launching)
            self._launching.add(run)
            return True

    def ceiling(self, run: int, lanes: list[Lane]) -> float | None:
        """The most that the launch may cost, for a host that can be held to it."""
        if self.budget is None or not lanes[0].reports_cost():
            return None
        with self._changed:
            return self._aside[run] - self._price(lanes[1:])

    def pay(self, run: int, lanes: list[Lane], cost: float | None) -> None:
        """A launch with neither a cost nor an estimate is charged all that it was allowed."""
        lane = lanes[0]
        with self._changed:
            if cost is not None:
                self._dearest[lane.name] = max(cost, self._dearest.get(lane.name, 0))
            else:
                cost = (self.ceiling(run, lanes) or 0) if lane.estimate is None else lane.estimate
            self.spent += cost
            self._aside[run] = min(max(self._aside[run] - cost, 0), self._price(lanes[1:]))
            self._launching.discard(run)
            self._changed.notify_all()
