"""Claiming work that may have no task yet, releasing it, and saying how it goes."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypedDict, get_args

from treadle.agents import presence
from treadle.board import editing
from treadle.board.editing import Edit
from treadle.board.model import Board, Task
from treadle.claims import releasing
from treadle.errors import BadInput
from treadle.operations import arguments as a
from treadle.operations import claims, shapes, tasks
from treadle.operations.declare import operation
from treadle.operations.unlisted import surveys
from treadle.projects.config import MAX_LEASE_MINUTES
from treadle.store import journal
from treadle.store.database import marks

Phase = Literal["reading", "working", "waiting", "verifying", "blocked"]
STALLED = ("waiting", "blocked")


class Taken(surveys.Lease):
    body: str
    handoffs: list[shapes.Handoff]
    related: list[claims.Related]
    filed: bool
    was_mine: bool
    moved_to: str | None
    repeated: bool


class Freed(TypedDict):
    task: str
    former: str
    holder: str | None
    moved_to: str | None


class Releases(TypedDict):
    freed: list[Freed]
    repeated: bool


class Beat(TypedDict):
    seq: int | None


def _resolve(board: Board, folder: str, arguments: dict[str, Any]) -> None:
    tasks.resolve_source(board, folder, arguments)
    claims.resolve_touches(board, folder, arguments)


def _of_source(board: Board, source: str) -> Task | None:
    """The row's open task. Of several, the caller's, and then one that somebody works on."""
    closed = board.workflow.terminal
    found = board.select(f"source = ? AND status || '' NOT IN {marks(closed)}", source, *closed)
    return min(
        found,
        key=lambda task: (not task.is_held_by(board.actor), not task.rival(board.actor), task.num),
        default=None,
    )


@operation("write", prepare=_resolve)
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
) -> Taken:
    """Claim a task, or else a backlog row's open task, or else a new one."""
    found = board.get(task) if task else _of_source(board, source) if source else None
    filed = found is None
    if found is None:
        if not (title := title or (source and source.rpartition(":")[2][-a.TITLE.limit :])):
            hint = "Give a task, a backlog row, or the title of a new task."
            raise BadInput("invalid_argument", "No work was named.", hint)
        found = editing.add(board, title, Edit(body=body, source=source))
    elif source and not (found.source or found.rival(board.actor)):
        editing.update(board, found, Edit(source=source), None)
    claimed = claims.claim.function(
        board, found.id, touches=touches, minutes=minutes, ask=ask, note=note
    )
    now = board.get(found.num)
    return {
        **surveys.lease(board, now),
        "body": claimed["body"],
        "handoffs": claimed["handoffs"],
        "related": claimed["related"],
        "filed": filed,
        "was_mine": not filed and found.is_held_by(board.actor),
        "moved_to": None if now.status == found.status else now.status,
        "repeated": False,
    }


@operation("write")
def work_release(
    board: Board,
    task: Annotated[str | None, a.NAME] = None,
    *,
    holder: Annotated[str | None, a.NAME, "whose claim is meant"] = None,
    done: bool = False,
    to: Annotated[str | None, a.NAME] = None,
    note: a.Note = None,
    key: a.Key = None,
) -> Releases:
    """Release the caller's claim on a task, or all its claims. The default is to let go."""
    freed: list[Freed] = []
    for found in [board.get(task)] if task else board.mine():
        releasing.require_claim(board, found, holder)
        now = claims.release.function(
            board, found.id, done=done, to=to, let_go=not (done or to), note=note
        )["task"]
        freed.append(
            {
                "task": found.id,
                "former": board.actor.handle,
                "holder": now["assignee"],
                "moved_to": None if now["status"] == found.status else now["status"],
            }
        )
    return {"freed": freed, "repeated": False}


@operation("write")
def report_phase(
    board: Board,
    phase: Phase,
    *,
    note: Annotated[str | None, a.Prose(400)] = None,
    key: a.Key = None,
) -> Beat:
    """As `report`, if it is news. A bare phase says less than a stage, and leaves one standing."""
    db, project, actor = board.db, board.project, board.actor
    last = journal.get(db, project, presence.get(db, project, actor).stage_seq)
    if last:
        stage = last.texts.get("stage")
        says_less = not (note or phase in STALLED or stage in get_args(Phase))
        if says_less or (stage, last.texts.get("note")) == (phase, note):
            return {"seq": last.seq}
    return {"seq": presence.report(db, project, actor, phase, note).seq}
