"""A worker's budget. Money is reserved before each launch, so parallel runs cannot overspend."""

import threading
from collections.abc import Iterable

from treadle.errors import BadInput
from treadle.runs.settings import CONFIG_PATH, Lane

_CENT = 0.01
_ROUNDING = 1e-9


class BudgetExceeded(Exception):
    """The budget cannot cover a launch, and no launch in progress could change that."""


class Budget:
    """A cost limit with a reservation for each run, shared by a worker's threads.

    With no `limit` it only counts what is spent.
    """

    def __init__(self, limit: float | None) -> None:
        self.limit = limit
        self.spent = 0.0
        """The costs that hosts reported, and the estimates for those that did not."""
        self._reserved: dict[int, float] = {}
        self._launching: set[int] = set()
        self._highest_costs: dict[str, float] = {}
        self._changed = threading.Condition()

    def require_prices(self, lanes: Iterable[Lane]) -> None:
        """Refuse a lane with neither a reported cost nor an estimate, if there is a limit."""
        for lane in lanes:
            if self.limit is not None and lane.estimate is None and not lane.reports_cost():
                raise BadInput(
                    "estimate_needed",
                    f"The lane {lane.name} does not say what it costs, "
                    "so a budget cannot limit it.",
                    f"Add `estimate = 0.50` (dollars a launch) under [lanes.{lane.name}] in "
                    f"{CONFIG_PATH}, and commit it.",
                    lane=lane.name,
                )

    def _price(self, lanes: Iterable[Lane]) -> float:
        """Return the expected cost of one launch of each lane.

        That is its estimate, or the most that it has cost so far if that is higher.
        """
        return sum(
            max(
                _CENT if lane.estimate is None else lane.estimate,
                self._highest_costs.get(lane.name, 0),
            )
            for lane in lanes
        )

    def _available(self) -> float:
        """Return what is neither spent nor reserved: never negative, even after an overshoot."""
        if self.limit is None:
            return float("inf")
        return max(self.limit - self.spent - sum(self._reserved.values()), 0)

    def is_overspent(self) -> bool:
        return self.limit is not None and self.spent > self.limit + _ROUNDING

    def can_afford(self, lanes: Iterable[Lane]) -> bool:
        with self._changed:
            return self._price(lanes) <= self._available() + _ROUNDING

    def reserve_round(self, run: int, lanes: list[Lane]) -> None:
        """Reserve a whole round, so that work is not paid for and then left unreviewed."""
        with self._changed:
            self._reserved[run] = self._price(lanes)

    def release(self, run: int) -> None:
        """Release all that is reserved for a run."""
        with self._changed:
            self._reserved.pop(run, None)
            self._launching.discard(run)
            self._changed.notify_all()

    def try_reserve_launch(self, run: int, lanes: list[Lane], timeout: float) -> bool:
        """Reserve for the first of these lanes and for the rest of its round.

        False means try again. Raises `BudgetExceeded` if waiting cannot help.
        """
        with self._changed:
            shortfall = self._price(lanes) - self._reserved[run]
            if shortfall > self._available() + _ROUNDING:
                if not self._launching:
                    raise BudgetExceeded
                self._changed.wait(timeout)
                return False
            self._reserved[run] += max(shortfall, 0)
            if self.limit is not None and lanes[0].reports_cost():
                self._reserved[run] += self._available() / len(
                    self._reserved.keys() - self._launching
                )
            self._launching.add(run)
            return True

    def launch_limit(self, run: int, lanes: list[Lane]) -> float | None:
        """Return the most that the launch may cost, for a host that can be held to it."""
        if self.limit is None or not lanes[0].reports_cost():
            return None
        with self._changed:
            return self._reserved[run] - self._price(lanes[1:])

    def charge(self, run: int, lanes: list[Lane], cost: float | None) -> None:
        """Charge a launch that has ended.

        A launch with neither a cost nor an estimate is charged its whole limit.
        """
        lane = lanes[0]
        with self._changed:
            if cost is not None:
                self._highest_costs[lane.name] = max(cost, self._highest_costs.get(lane.name, 0))
            else:
                cost = (
                    (self.launch_limit(run, lanes) or 0) if lane.estimate is None else lane.estimate
                )
            self.spent += cost
            self._reserved[run] = min(max(self._reserved[run] - cost, 0), self._price(lanes[1:]))
            self._launching.discard(run)
            self._changed.notify_all()
