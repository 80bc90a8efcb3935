"""Look up tracks, the trees of deliverables below them, and their critical paths."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from treadle.board import fields, relations
from treadle.board.listing import TaskFilter
from treadle.board.model import Board, Task
from treadle.errors import BadInput
from treadle.store import journal
from treadle.store.database import placeholders


def get_track(board: Board, reference: str) -> Task:
    """Return the track with this id, or refuse a plain task."""
    task = board.get(reference)
    if task.band is None:
        raise BadInput(
            "not_a_track",
            f"{task.id} is a plain task, not a track.",
            f"See `treadle horizon list`, or make it one: `treadle horizon band {task.id} next`.",
            f'See horizon_list(), or make it one: horizon_band(task="{task.id}", band="next").',
        )
    return task


def list_tracks(
    board: Board, *, band: str | None = None, status: str | None = None, closed: bool = False
) -> list[Task]:
    """List tracks by band, nearest first, and then by priority."""
    task_filter, terminal = TaskFilter(board).where("band IS NOT NULL"), board.workflow.terminal
    if band:
        task_filter.where("band = ?", band)
    if status:
        task_filter.status(status)
    elif not closed:
        task_filter.where(f"status NOT IN {placeholders(terminal)}", *terminal)
    tracks = board.select(task_filter.sql, *task_filter.parameters)
    return sorted(tracks, key=lambda task: (fields.BANDS.index(task.band), task.priority, task.num))


def named_or_open_tracks(board: Board, references: Sequence[str]) -> list[Task]:
    """Return the named tracks, or every open one if none is named."""
    named = {track.num: track for track in (get_track(board, each) for each in references)}
    return list(named.values()) or list_tracks(board)


def is_merged_or_closed(board: Board, task: Task) -> bool:
    """Return whether a task is closed, or has reached the workflow's `on_merge` status.

    A workflow may continue after `on_merge`, but Treadle never makes those moves.
    """
    statuses, merged = board.workflow.statuses, board.workflow.on_merge
    later = statuses[statuses.index(merged) + 1 :]
    if board.is_closed(task) or merged in board.workflow.terminal or task.status not in later:
        return board.is_closed(task) or task.status == merged
    # A later status need not come after the merge: it may be one like `parked`.
    moves = (
        event.data.get("from") for event in journal.task_events(board.db, board.project, task.num)
    )
    return [status for status in moves if status and status not in later][-1:] == [merged]


class Forest:
    """Some tasks with all their descendants. A cancelled task's children are left out."""

    def __init__(self, board: Board, roots: Iterable[Task]) -> None:
        self.board = board
        self.tasks: dict[int, Task] = {}
        self._children: dict[int | None, list[Task]] = defaultdict(list)
        for root in roots:
            self.load(root.num)

    def load(self, num: int) -> Task:
        """Return a task, first loading it and its descendants if needed."""
        if num not in self.tasks:
            for task in self.board.select(relations.SUBTREE_CONDITION, num, self.board.project):
                if task.num not in self.tasks:
                    self.tasks[task.num] = task
                    self._children[task.parent].append(task)
        return self.tasks[num]

    def is_cancelled(self, task: Task) -> bool:
        return task.status in self.board.workflow.failures

    def children(self, task: Task) -> list[Task]:
        """Return a task's children by priority, each after the siblings that it waits for."""
        ordered = sorted(self._children[task.num], key=lambda child: (child.priority, child.num))
        siblings = {child.num: child for child in ordered}
        placed: dict[int, Task] = {}
        stack = ordered[::-1]
        while stack:
            earlier = [siblings[n] for n in stack[-1].after if n in siblings and n not in placed]
            if earlier:
                stack += earlier[::-1]
            else:
                child = stack.pop()
                placed.setdefault(child.num, child)
        return list(placed.values())

    def walk(self, root: Task) -> list[tuple[Task, int]]:
        """Return the root and its descendants with their depths, each before its children."""
        rows, stack = [], [(self.tasks[root.num], 0)]
        while stack:
            task, depth = stack.pop()
            rows.append((task, depth))
            if not (depth and self.is_cancelled(task)):
                stack += [(child, depth + 1) for child in self.children(task)[::-1]]
        return rows

    def deliverables(self, root: Task) -> list[Task]:
        """Return the root's descendants that were not cancelled."""
        return [task for task, _ in self.walk(root)[1:] if not self.is_cancelled(task)]

    def subtree(self, root: Task) -> list[Task]:
        """Return the root and its deliverables."""
        return [self.tasks[root.num], *self.deliverables(root)]

    def active_children(self, task: Task) -> list[Task]:
        """Return a task's children that were not cancelled."""
        return [child for child in self.children(task) if not self.is_cancelled(child)]


def _prerequisites(forest: Forest, task: Task) -> list[Task]:
    """Return a task's open children, its blockers, and the blockers of its tracks.

    A track's blockers hold back everything below it.
    """
    blockers, ancestor = list(task.blockers), task
    while ancestor.parent in forest.tasks:
        ancestor = forest.tasks[ancestor.parent]
        blockers += ancestor.blockers if ancestor.band else []
    children = [
        child for child in forest.active_children(task) if not forest.board.is_closed(child)
    ]
    return [*children, *map(forest.load, blockers)]


def find_critical_path(forest: Forest, track: Task) -> list[Task]:
    """Return the longest chain of unfinished tasks before a track's end, in order.

    It includes tasks outside the track. A task with children is not listed itself.
    """
    if forest.board.is_closed(track):
        return []
    lengths: dict[int, int] = {}
    previous: dict[int, int | None] = {}
    prerequisites: dict[int, list[Task]] = {}

    def is_leaf(task: Task) -> bool:
        return task.num != track.num and not forest.active_children(task)

    stack = [forest.tasks[track.num]]
    while stack:
        task = stack[-1]
        if task.num not in prerequisites:
            prerequisites[task.num] = _prerequisites(forest, task)
            # A child may come after its own parent, so a task can be met again on the way down.
            stack += [other for other in prerequisites[task.num] if other.num not in prerequisites]
        elif stack.pop().num not in lengths:
            measured = [other.num for other in prerequisites[task.num] if other.num in lengths]
            longest = previous[task.num] = max(measured, key=lengths.__getitem__, default=None)
            lengths[task.num] = (lengths[longest] if longest else 0) + is_leaf(task)
    path, num = [], previous[track.num]
    while num:
        path.append(forest.tasks[num])
        num = previous[num]
    return [task for task in reversed(path) if is_leaf(task)]
