"""The operations that add tracks, move them between bands, and show their progress."""

from contextlib import suppress
from typing import Annotated, Literal

from treadle.board import editing
from treadle.board.editing import TaskEdit
from treadle.board.model import Board, Task
from treadle.errors import TreadleError
from treadle.horizon import plan_gate, track_tree
from treadle.horizon.deliverables import DeliverableQueue
from treadle.horizon.track_tree import Forest
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.horizon import track_responses
from treadle.operations.horizon.track_responses import Deliverable, TrackResponse
from treadle.runs.planning import repo_state
from treadle.runs.planning.track_requirements import PlanStatus

Band = Literal["now", "next", "later"]


class TrackDetail(TrackResponse):
    """A track with its goal, plan, deliverables and critical path."""

    goal: str
    plan: track_responses.TrackPlanResponse
    critical_path: list[str]
    tree: list[Deliverable]
    outside: list[responses.TaskResponse]


@operation("write", "all")
def horizon_add(
    board: Board,
    title: Annotated[str, a.TITLE],
    *,
    band: Band = "next",
    goal: Annotated[str | None, a.BODY] = None,
    after: Annotated[a.TaskIds, "tracks or tasks that must be done first"] = (),
    priority: a.Priority = None,
    labels: a.Labels = (),
    key: a.Key = None,
) -> responses.TaskResponse:
    """Add a track: a task for long work. Its deliverables are tasks that have it as parent."""
    edit = TaskEdit(band=band, body=goal, after=after, priority=priority, labels=labels)
    return responses.task_response(board, editing.add(board, title, edit))


@operation("write", "all")
def horizon_band(
    board: Board,
    task: a.TaskId,
    band: Literal["now", "next", "later", "none"],
    *,
    key: a.Key = None,
) -> responses.TaskResponse:
    """Move a track to another band. A plain task that is given one becomes a track."""
    found = board.get(task)
    editing.update(board, found, TaskEdit(band="" if band == "none" else band), None)
    return responses.task_response(board, found)


@operation("read", "all")
def horizon_list(
    board: Board,
    *,
    band: Band | None = None,
    status: Annotated[str | None, a.NAME] = None,
    all: Annotated[bool, "closed ones too"] = False,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> responses.Page[TrackResponse]:
    """List open tracks by band, with their progress."""
    page = responses.paginate(
        track_tree.list_tracks(board, band=band, status=status, closed=all), limit, offset
    )
    forest = Forest(board, page["items"])
    items = [track_responses.build_track(forest, track) for track in page["items"]]
    return {"items": items, "total": page["total"]}


def _is_plan_required(board: Board) -> bool:
    with suppress(TreadleError):  # then no run can start either, and its error says why
        return repo_state.load_callers_settings(board, fetch=False).plan_gate.required
    return False


def _deliverables(queue: DeliverableQueue, rows: list[tuple[Task, Task, int]]) -> list[Deliverable]:
    return [
        track_responses.build_deliverable(queue.board, track, queue.entry(task), depth)
        for track, task, depth in rows
    ]


@operation("custom", "all")
def horizon_show(executor: Executor, track: a.TaskId) -> TrackDetail:
    """Read a track: its goal, its plan's verdicts, its tree of deliverables and critical path."""
    board = executor.board
    needs_plan = _is_plan_required(board)
    is_under_review = plan_gate.is_under_review(board, track_tree.get_track(board, track))
    with board.db.read():
        root = track_tree.get_track(board, track)
        forest = Forest(board, [root])
        inside, rows = set(forest.tasks), [(root, *row) for row in forest.walk(root)[1:]]
        path = track_tree.find_critical_path(forest, root)
        blockers = {num for task in forest.subtree(root) for num in task.blockers}
        outside = sorted((blockers | {task.num for task in path}) - inside)
        return {
            **track_responses.build_track(forest, root),
            "goal": responses.mask(board.body(root)),
            "plan": track_responses.build_plan(
                board, PlanStatus(board, root), is_under_review=is_under_review
            ),
            "critical_path": [task.id for task in path],
            "tree": _deliverables(DeliverableQueue(forest, needs_plan=needs_plan), rows),
            "outside": responses.task_responses(board, [*map(forest.load, outside)]),
        }


@operation("custom", "all")
def horizon_queue(
    executor: Executor,
    tracks: Annotated[a.TaskIds, "by default, every open one"] = (),
    *,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> responses.Page[Deliverable]:
    """List deliverables in the order of work: each one's state, links, and what it waits for."""
    board = executor.board
    needs_plan = _is_plan_required(board)
    with board.db.read():
        chosen = track_tree.named_or_open_tracks(board, tracks)
        forest = Forest(board, chosen)
        rows: dict[int, tuple[Task, Task, int]] = {}
        for track in chosen:  # one track may lie within another
            for task, depth in forest.walk(track)[1:]:
                rows.setdefault(task.num, (track, task, depth))
        page = responses.paginate(list(rows.values()), limit, offset)
        items = _deliverables(DeliverableQueue(forest, needs_plan=needs_plan), page["items"])
        return {"items": items, "total": page["total"]}
