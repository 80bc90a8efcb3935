"""The radar as a picture: agents on a ring, and a line between two who changed the same file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from treadle.operations.agents import Agent
from treadle.operations.radar import Overlap

_RADIUS = 96
_MOST = 12
_LETTERS = 12


@dataclass(frozen=True)
class Blip:
    """The origin is the middle of the ring."""

    handle: str
    life: str
    x: float
    y: float

    @property
    def name(self) -> str:
        """Handles that begin alike differ at the end."""
        handle = self.handle
        return handle if len(handle) <= _LETTERS else f"{handle[: _LETTERS - 5]}…{handle[-4:]}"


@dataclass(frozen=True)
class Line:
    one: Blip
    other: Blip
    files: int
    conflict: bool


@dataclass(frozen=True)
class Picture:
    blips: list[Blip]
    lines: list[Line]
    left_out: int


def picture(agents: Sequence[Agent], pairs: list[Overlap]) -> Picture:
    """Where there is no room for all, those who overlap are drawn."""
    lives = {agent["handle"]: agent["life"] for agent in agents}
    handles = list(dict.fromkeys([*(name for pair in pairs for name in pair["agents"]), *lives]))
    drawn, blips = sorted(handles[:_MOST]), {}
    for number, handle in enumerate(drawn):
        angle = math.tau * (number + 0.5) / len(drawn)
        x, y = -_RADIUS * math.sin(angle), -_RADIUS * math.cos(angle)
        blips[handle] = Blip(handle, lives.get(handle, "lapsed"), round(x, 1), round(y, 1))
    lines = [
        Line(blips[one], blips[other], len(pair["paths"]), pair["conflict"])
        for pair in reversed(pairs)  # conflicts are listed first, and go on top
        for one, other in [pair["agents"]]
        if one in blips and other in blips
    ]
    return Picture(list(blips.values()), lines, len(handles) - len(drawn))
