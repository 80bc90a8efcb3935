"""The longest chain of unfinished work between now and a track's end."""

from treadle.board.model import Task
from treadle.horizon.trees import Forest


def _prerequisites(forest: Forest, task: Task) -> list[Task]:
    """Return a task's open children, its blockers, and the blockers of its tracks.

    A track's blockers hold back everything below it.
    """
    blockers, above = list(task.blockers), task
    while above.parent in forest.tasks:
        above = forest.tasks[above.parent]
        blockers += above.blockers if above.band else []
    parts = [part for part in forest.active_children(task) if not forest.board.is_closed(part)]
    return [*parts, *map(forest.load, blockers)]


def find_critical_path(forest: Forest, track: Task) -> list[Task]:
    """Return the longest chain of unfinished tasks before a track's end, in order.

    It includes tasks outside the track. A parent is not a step of its own.
    """
    if forest.board.is_closed(track):
        return []
    steps: dict[int, int] = {}
    previous: dict[int, int | None] = {}
    waiting: dict[int, list[Task]] = {}

    def is_step(task: Task) -> bool:
        return task.num != track.num and not forest.active_children(task)

    stack = [forest.tasks[track.num]]
    while stack:
        task = stack[-1]
        if task.num not in waiting:
            waiting[task.num] = _prerequisites(forest, task)
            # A child may come after its own parent, so a task can be met again on the way down.
            stack += [other for other in waiting[task.num] if other.num not in waiting]
        elif stack.pop().num not in steps:
            known = [other.num for other in waiting[task.num] if other.num in steps]
            longest = previous[task.num] = max(known, key=steps.__getitem__, default=None)
            steps[task.num] = (steps[longest] if longest else 0) + is_step(task)
    path, num = [], previous[track.num]
    while num:
        path.append(forest.tasks[num])
        num = previous[num]
    return [task for task in reversed(path) if is_step(task)]
