"""The layout of a track's dependency graph: each task is to the right of its dependencies."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from treadle.operations.core import responses
from treadle.operations.horizon.tracks import TrackDetail

NODE_WIDTH, NODE_HEIGHT = 208, 84
_COLUMN_GAP, _ROW_GAP, _SPACER_HEIGHT, _MARGIN = 56, 18, 8, 8
_MAX_NODES = 150


@dataclass(eq=False)
class Node:
    """A task's box or, without a task, a spacer for an arrow that crosses its column."""

    task: responses.TaskResponse | None
    column: int
    state: str = ""
    is_critical: bool = False
    x: int = 0
    y: int = 0
    predecessors: list["Node"] = field(default_factory=list)

    @property
    def height(self) -> int:
        return NODE_HEIGHT if self.task else _SPACER_HEIGHT

    @property
    def centre_y(self) -> int:
        return self.y + self.height // 2


@dataclass(frozen=True)
class Arrow:
    """An edge of the graph, as an SVG path."""

    path: str
    is_critical: bool
    is_to_parent: bool
    """Whether it leads from a task to its parent."""


@dataclass(frozen=True)
class Graph:
    """A laid-out graph. `left_out` counts the tasks beyond the limit."""

    nodes: list[Node]
    arrows: list[Arrow]
    width: int
    height: int
    left_out: int
    node_size: tuple[int, int] = (NODE_WIDTH, NODE_HEIGHT)


def _assign_columns(predecessors: dict[str, list[str]]) -> dict[str, int]:
    """Return each task's column, ignoring any edge that closes a cycle.

    Cycles are possible because a child may depend on its own parent.
    """
    columns: dict[str, int] = {}
    visited: set[str] = set()

    def column_of(task: str) -> int:
        if task not in visited:
            visited.add(task)
            columns[task] = 1 + max(map(column_of, predecessors[task]), default=-1)
        return columns.get(task, -1)

    for task in predecessors:
        column_of(task)
    return columns


def _position_nodes(nodes: list[Node]) -> int:
    """Place each node as level with its predecessors as possible; return the total height."""
    columns: dict[int, list[Node]] = defaultdict(list)
    for node in nodes:
        columns[node.column].append(node)
    for number, column in sorted(columns.items()):
        ideal_y = {
            n: fmean(b.centre_y for b in n.predecessors) if n.predecessors else 0 for n in column
        }
        next_free_y = _MARGIN
        for node in sorted(column, key=lambda node: (ideal_y[node], not node.is_critical)):
            node.x = _MARGIN + number * (NODE_WIDTH + _COLUMN_GAP)
            node.y = max(next_free_y, round(ideal_y[node]) - node.height // 2)
            next_free_y = node.y + node.height + _ROW_GAP
    return max((node.y + node.height for node in nodes), default=0) + _MARGIN


def _svg_path(route: list[Node]) -> str:
    path = f"M{route[0].x + NODE_WIDTH} {route[0].centre_y}"
    for left, right in pairwise(route):
        bend = right.x - _COLUMN_GAP // 2
        start, end = left.centre_y, right.centre_y
        path += f"H{left.x + NODE_WIDTH}C{bend} {start} {bend} {end} {right.x - 8} {end}"
    return f"{path}h6"


def build(track: TrackDetail) -> Graph:
    """Lay out a track's deliverables, and the tasks outside it that they wait for."""
    critical = track["critical_path"]
    states = {task["id"]: task["state"] for task in track["tree"]}
    all_tasks: list[responses.TaskResponse] = [*track["outside"], *track["tree"]]
    all_tasks.sort(key=lambda t: (t["id"] not in critical, states.get(t["id"]) == "done"))
    tasks = {task["id"]: task for task in all_tasks[:_MAX_NODES]}
    predecessors = {name: [a for a in task["after"] if a in tasks] for name, task in tasks.items()}
    for name, task in tasks.items():
        if task["parent"] in tasks:
            predecessors[task["parent"]].append(name)
    for earlier, later in pairwise(critical):  # a track's blocker also blocks its deliverables
        if earlier in tasks and later in tasks:
            predecessors[later].append(earlier)
    columns = _assign_columns(predecessors)
    nodes = {
        name: Node(task, columns[name], states.get(name, "outside"), name in critical)
        for name, task in tasks.items()
    }
    routes: dict[tuple[str, str], list[Node]] = {}
    for name, node in nodes.items():
        for tail in dict.fromkeys(a for a in predecessors[name] if columns[a] < node.column):
            spacers = [Node(None, column) for column in range(columns[tail] + 1, node.column)]
            routes[tail, name] = [nodes[tail], *spacers, node]
            for start, end in pairwise(routes[tail, name]):
                end.predecessors.append(start)
    height = _position_nodes(
        [*nodes.values(), *(n for route in routes.values() for n in route[1:-1])]
    )
    critical_edges = set(pairwise(critical))
    arrows = [
        Arrow(_svg_path(route), edge in critical_edges, tasks[edge[0]]["parent"] == edge[1])
        for edge, route in routes.items()
    ]
    return Graph(
        sorted(nodes.values(), key=lambda node: (node.x, node.y)),
        sorted(arrows, key=lambda arrow: arrow.is_critical),
        max((node.x + NODE_WIDTH for node in nodes.values()), default=0) + _MARGIN,
        height,
        len(all_tasks) - len(tasks),
    )
