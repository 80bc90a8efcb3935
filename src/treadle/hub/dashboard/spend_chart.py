"""The layout of the stacked bar chart of spending.

Positions and sizes are percentages, so that the chart fits any width.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from treadle.hub.dashboard.rendering import HUES
from treadle.operations.admin.overviews import SpendResult

_GRID_STEPS, _MAX_DAY_LABELS = 4, 5


@dataclass(frozen=True)
class Bar:
    """One lane's segment of one day's bar."""

    day: str
    lane: str
    usd: float
    x: float
    y: float
    height: float


@dataclass(frozen=True)
class Chart:
    """Everything that the template needs to draw the chart."""

    bars: list[Bar]
    bar_width: float
    hues: dict[str, int]
    """Each lane's colour index, the most expensive lane first."""
    grid_lines: list[tuple[float, float]]
    """Each grid line's position and amount."""
    days: list[tuple[float, str]]
    """Each day label's position and text."""


def _round_step(minimum: float) -> float:
    """Return the smallest round number that is at least `minimum`."""
    power = 10.0 ** math.floor(math.log10(minimum))
    return next(size * power for size in (1, 1.5, 2, 3, 4, 5, 7.5, 10) if size * power >= minimum)


def _format_day(day: str) -> str:
    parsed = date.fromisoformat(day)
    return f"{parsed.day} {parsed:%b}"


def build(spend: SpendResult) -> Chart:
    """Lay out the chart of spending by day and lane."""
    days, slot = spend["days"], 100 / len(spend["days"])
    by_day: dict[str, float] = dict.fromkeys(days, 0)
    by_lane: dict[str, float] = defaultdict(float)
    items = [item for item in spend["items"] if item["day"] in by_day]
    for item in items:
        by_day[item["day"]] += item["known_cost_usd"]
        by_lane[item["lane"]] += item["known_cost_usd"]
    lanes = sorted(by_lane, key=lambda lane: -by_lane[lane])
    step = _round_step(max(max(by_day.values()) / _GRID_STEPS, 0.1))
    tops, bars = dict.fromkeys(days, 100.0), []
    for item in sorted(items, key=lambda item: lanes.index(item["lane"])):
        day, usd = item["day"], item["known_cost_usd"]
        tops[day] -= (height := 100 * usd / (step * _GRID_STEPS))
        bars.append(Bar(day, item["lane"], usd, (days.index(day) + 0.15) * slot, tops[day], height))
    labelled_days = range(len(days) - 1, -1, -math.ceil(len(days) / _MAX_DAY_LABELS))
    return Chart(
        bars,
        0.7 * slot,
        {lane: number % HUES for number, lane in enumerate(lanes)},
        [(100 - 100 * line / _GRID_STEPS, line * step) for line in range(_GRID_STEPS + 1)],
        [((number + 0.5) * slot, _format_day(days[number])) for number in labelled_days],
    )
