"""A track's deliverables in columns, each to the right of all that it waits for."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from treadle.operations import shapes
from treadle.operations.horizon import TrackDetail

WIDTH, HEIGHT = 208, 84
_ACROSS, _DOWN, _LANE, _MARGIN = 56, 18, 8, 8
_MOST = 150


@dataclass(eq=False)
class Node:
    """One without a task keeps a lane free for an arrow that passes through its column."""

    task: shapes.Task | None
    column: int
    state: str = ""
    is_critical: bool = False
    x: int = 0
    y: int = 0
    before: list["Node"] = field(default_factory=list)

    @property
    def height(self) -> int:
        return HEIGHT if self.task else _LANE

    @property
    def middle(self) -> int:
        return self.y + self.height // 2


@dataclass(frozen=True)
class Arrow:
    path: str
    is_critical: bool
    is_part: bool
    """It leads from a task to its parent."""


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    arrows: list[Arrow]
    width: int
    height: int
    left_out: int
    node_size: tuple[int, int] = (WIDTH, HEIGHT)


def _columns(earlier: dict[str, list[str]]) -> dict[str, int]:
    """A child may come after its own parent, so a link that closes a circle counts for nothing."""
    columns: dict[str, int] = {}
    entered: set[str] = set()

    def place(task: str) -> int:
        if task not in entered:
            entered.add(task)
            columns[task] = 1 + max(map(place, earlier[task]), default=-1)
        return columns.get(task, -1)

    for task in earlier:
        place(task)
    return columns


def _arrange(nodes: list[Node]) -> int:
    """Each goes as near as it can to the height of those before it. Returns the height in all."""
    columns: dict[int, list[Node]] = defaultdict(list)
    for node in nodes:
        columns[node.column].append(node)
    for number, column in sorted(columns.items()):
        wish = {n: fmean(b.middle for b in n.before) if n.before else 0 for n in column}
        free = _MARGIN
        for node in sorted(column, key=lambda node: (wish[node], not node.is_critical)):
            node.x = _MARGIN + number * (WIDTH + _ACROSS)
            node.y = max(free, round(wish[node]) - node.height // 2)
            free = node.y + node.height + _DOWN
    return max((node.y + node.height for node in nodes), default=0) + _MARGIN


def _path(stops: list[Node]) -> str:
    path = f"M{stops[0].x + WIDTH} {stops[0].middle}"
    for one, other in pairwise(stops):
        bend = other.x - _ACROSS // 2
        start, end = one.middle, other.middle
        path += f"H{one.x + WIDTH}C{bend} {start} {bend} {end} {other.x - 8} {end}"
    return f"{path}h6"


def of(track: TrackDetail) -> Graph:
    critical = track["critical_path"]
    states = {task["id"]: task["state"] for task in track["tree"]}
    every: list[shapes.Task] = [*track["outside"], *track["tree"]]
    every.sort(key=lambda t: (t["id"] not in critical, states.get(t["id"]) == "done"))
    tasks = {task["id"]: task for task in every[:_MOST]}
    earlier = {name: [a for a in task["after"] if a in tasks] for name, task in tasks.items()}
    for name, task in tasks.items():
        if task["parent"] in tasks:
            earlier[task["parent"]].append(name)
    for one, other in pairwise(critical):  # a track's blocker holds back all that is below it
        if one in tasks and other in tasks:
            earlier[other].append(one)
    columns = _columns(earlier)
    nodes = {
        name: Node(task, columns[name], states.get(name, "outside"), name in critical)
        for name, task in tasks.items()
    }
    routes: dict[tuple[str, str], list[Node]] = {}
    for name, node in nodes.items():
        for first in dict.fromkeys(a for a in earlier[name] if columns[a] < node.column):
            lanes = [Node(None, column) for column in range(columns[first] + 1, node.column)]
            routes[first, name] = [nodes[first], *lanes, node]
            for start, end in pairwise(routes[first, name]):
                end.before.append(start)
    height = _arrange([*nodes.values(), *(n for route in routes.values() for n in route[1:-1])])
    steps = set(pairwise(critical))
    arrows = [
        Arrow(_path(route), ends in steps, tasks[ends[0]]["parent"] == ends[1])
        for ends, route in routes.items()
    ]
    return Graph(
        sorted(nodes.values(), key=lambda node: (node.x, node.y)),
        sorted(arrows, key=lambda arrow: arrow.is_critical),
        max((node.x + WIDTH for node in nodes.values()), default=0) + _MARGIN,
        height,
        len(every) - len(tasks),
    )
