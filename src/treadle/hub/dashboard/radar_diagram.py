"""The layout of the radar: agents on a ring, joined where they changed the same file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from treadle.operations.tasks.agents import AgentResponse
from treadle.operations.tasks.radar import Overlap

_RADIUS = 96
_MAX_AGENTS = 12
_MAX_NAME_LENGTH = 12


@dataclass(frozen=True)
class AgentMarker:
    """An agent's marker. Its coordinates are relative to the centre of the ring."""

    handle: str
    life: str
    x: float
    y: float

    @property
    def name(self) -> str:
        """The handle, shortened in the middle, since similar handles differ at the end."""
        if len(self.handle) <= _MAX_NAME_LENGTH:
            return self.handle
        return f"{self.handle[: _MAX_NAME_LENGTH - 5]}…{self.handle[-4:]}"


@dataclass(frozen=True)
class OverlapLine:
    """A line between two agents who changed the same files."""

    one: AgentMarker
    other: AgentMarker
    files: int
    conflict: bool


@dataclass(frozen=True)
class RadarDiagram:
    """A laid-out radar. `left_out` counts the agents beyond the limit."""

    markers: list[AgentMarker]
    lines: list[OverlapLine]
    left_out: int


def build(agents: Sequence[AgentResponse], pairs: list[Overlap]) -> RadarDiagram:
    """Lay out the radar. If not all agents fit, those with overlaps come first."""
    liveness = {agent["handle"]: agent["life"] for agent in agents}
    handles = list(dict.fromkeys([*(name for pair in pairs for name in pair["agents"]), *liveness]))
    drawn, markers = sorted(handles[:_MAX_AGENTS]), {}
    for number, handle in enumerate(drawn):
        angle = math.tau * (number + 0.5) / len(drawn)
        x, y = -_RADIUS * math.sin(angle), -_RADIUS * math.cos(angle)
        markers[handle] = AgentMarker(
            handle, liveness.get(handle, "lapsed"), round(x, 1), round(y, 1)
        )
    lines = [
        OverlapLine(markers[one], markers[other], len(pair["paths"]), pair["conflict"])
        for pair in reversed(pairs)  # conflicts are listed first, and go on top
        for one, other in [pair["agents"]]
        if one in markers and other in markers
    ]
    return RadarDiagram(list(markers.values()), lines, len(handles) - len(drawn))
