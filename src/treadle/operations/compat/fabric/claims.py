"""Claims for Fabric's tools, which may claim work that has no task yet."""

from collections.abc import Sequence
from typing import Annotated, NotRequired, TypedDict

from treadle.agents import actors, dead_sessions
from treadle.board import alerts, editing, readiness_index
from treadle.board.editing import TaskEdit
from treadle.board.model import Board, Task
from treadle.claims import related_work, releasing
from treadle.errors import BadInput
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import Arguments, operation
from treadle.operations.tasks import claims, tasks, work_lookup
from treadle.platform import system
from treadle.projects.config import MAX_LEASE_MINUTES
from treadle.store.database import placeholders
from treadle.util.text import MINUTE, iso_timestamp


class Lease(TypedDict):
    """A held task, with its holder and the time at which the claim expires."""

    task: responses.TaskResponse
    holder: str
    host: str | None
    you: bool
    life: str | None
    since: str
    until: str | None
    seen: str
    touches: list[str]
    related: NotRequired[list[claims.RelatedWorkResponse]]
    asked_for: NotRequired[bool]
    """Whether anyone has asked for a handover. Only a `detailed` list has it."""


class ClaimedWork(Lease):
    """The result of `work_claim`. `filed` is true if it created the task."""

    body: str
    handoffs: list[responses.HandoffResponse]
    filed: bool
    was_mine: bool
    moved_to: str | None
    repeated: bool


class ReleasedTask(TypedDict):
    """A released task, with its former holder and its new one, if any."""

    task: str
    former: str
    holder: str | None
    moved_to: str | None


class ReleasedWork(TypedDict):
    """The result of `work_release`."""

    freed: list[ReleasedTask]
    repeated: bool


def _describe_lease(board: Board, task: Task) -> Lease:
    """Describe a held task's claim, with the time at which it expires."""
    holder, response = task.holder, responses.task_response(board, task)
    assert holder is not None
    assert response["claim"] is not None
    last_seen = system.now() - holder.idle_time()
    minutes = task.minutes or (actors.LEASE_MINUTES if holder.kind == "session" else None)
    return {
        "task": response,
        "holder": holder.handle,
        "host": holder.host,
        "you": task.is_held_by(board.actor),
        "life": response["claim"]["life"],
        "since": response["claim"]["since"],
        "until": iso_timestamp(last_seen + minutes * MINUTE) if minutes else None,
        "seen": iso_timestamp(last_seen),
        "touches": response["claim"]["touches"],
    }


def _describe_in_detail(board: Board, task: Task) -> Lease:
    assert task.holder is not None
    related = related_work.find(board.as_actor(task.holder.id), task)
    return {
        **_describe_lease(board, task),
        "related": claims.related_responses(related),
        "asked_for": bool(alerts.requesters(board, task, "asked")),
    }


def _reap_sessions(board: Board, folder: str, arguments: Arguments) -> None:
    dead_sessions.reap_dead_sessions(board.db, board.context)


@operation("read", prepare=_reap_sessions)
def lease_list(
    board: Board, *, detailed: bool = False, limit: a.Limit = 50, offset: a.Offset = 0
) -> responses.Page[Lease]:
    """List the claims, the caller's first.

    `who` cannot page by claim, and has no expiry, related work or handover requests.
    """
    holders = readiness_index.holders_by_task(board)
    held = sorted(holders, key=lambda num: holders[num][0].id != board.actor.id)
    describe = _describe_in_detail if detailed else _describe_lease
    items = [describe(board, task) for task in board.get_many(held[offset : offset + limit])]
    return {"items": items, "total": len(held)}


def _resolve_source_and_touches(board: Board, folder: str, arguments: Arguments) -> Arguments:
    source = tasks.resolve_source(board, folder, arguments)
    return {**source, **claims.resolve_touches(board, folder, arguments)}


def _find_by_source(board: Board, source: str) -> Task | None:
    """Find a backlog row's open task. Of several, prefer the caller's, then one that is held."""
    closed = board.workflow.terminal
    candidates = board.select(
        f"source = ? AND status || '' NOT IN {placeholders(closed)}", source, *closed
    )
    return min(
        candidates,
        key=lambda task: (
            not task.is_held_by(board.actor),
            not task.other_holder(board.actor),
            task.num,
        ),
        default=None,
    )


@operation("write", prepare=_resolve_source_and_touches)
def work_claim(
    board: Board,
    task: Annotated[str | None, a.NAME] = None,
    *,
    source: a.Source = None,
    title: Annotated[str | None, a.TITLE] = None,
    body: Annotated[str | None, a.BODY] = None,
    touches: Annotated[Sequence[str], a.TOUCH] = (),
    minutes: Annotated[int | None, a.Between(1, MAX_LEASE_MINUTES)] = None,
    ask: bool = False,
    note: a.Note = None,
    key: a.Key = None,
) -> ClaimedWork:
    """Call `claim` on a task, a backlog row's open task or a new one, in one transaction.

    `claim` takes only an existing task, so two agents could each file the same row. Nor does it
    report the former status and holder, or that an idempotency key was repeated.
    """
    target = board.get(task) if task else _find_by_source(board, source) if source else None
    filed = target is None
    if target is None:
        if not (title := title or (source and source.rpartition(":")[2][-a.TITLE.limit :])):
            hint = "Give a task, a backlog row, or the title of a new task."
            raise BadInput("invalid_argument", "No work was named.", hint)
        target = editing.add(board, title, TaskEdit(body=body, source=source))
    elif source and not (target.source or target.other_holder(board.actor)):
        editing.update(board, target, TaskEdit(source=source), None)
    claimed = claims.claim.function(
        board, target.id, touches=touches, minutes=minutes, ask=ask, note=note
    )
    updated = board.get(target.num)
    return {
        **_describe_lease(board, updated),
        "body": claimed["body"],
        "handoffs": claimed["handoffs"],
        "related": claimed["related"],
        "filed": filed,
        "was_mine": not filed and target.is_held_by(board.actor),
        "moved_to": None if updated.status == target.status else updated.status,
        "repeated": False,
    }


def _find_work(board: Board, folder: str, arguments: Arguments) -> None:
    if arguments["done"]:
        for task in [board.get(arguments["task"])] if arguments["task"] else board.own_tasks():
            work_lookup.before_release(board, task, None, is_forced=False)


@operation("write", prepare=_find_work)
def work_release(
    board: Board,
    task: Annotated[str | None, a.NAME] = None,
    *,
    holder: Annotated[str | None, a.NAME, "whose claim is meant"] = None,
    done: bool = False,
    to: Annotated[str | None, a.NAME] = None,
    note: a.Note = None,
    key: a.Key = None,
) -> ReleasedWork:
    """Call `release` on one of the caller's claims, or on all. The default is to let go.

    `release` takes one task, does not check a claim id's holder, and reports no former status.
    """
    freed: list[ReleasedTask] = []
    for held in [board.get(task)] if task else board.own_tasks():
        releasing.require_claim(board, held, holder)
        updated = claims.release.function(
            board, held.id, done=done, to=to, let_go=not (done or to), note=note
        )["task"]
        freed.append(
            {
                "task": held.id,
                "former": board.actor.handle,
                "holder": updated["assignee"],
                "moved_to": None if updated["status"] == held.status else updated["status"],
            }
        )
    return {"freed": freed, "repeated": False}
