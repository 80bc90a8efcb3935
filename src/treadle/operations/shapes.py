"""What operations return. Each entity has this one shape at every door."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Generic, TypedDict, TypeVar

from treadle.board import fields, model
from treadle.board.alerts import Alert
from treadle.board.model import Board, task_id
from treadle.operations import false_alarms
from treadle.text import timestamp

if TYPE_CHECKING:
    from treadle.board.history import Step

Item = TypeVar("Item")


class Page(TypedDict, Generic[Item]):
    items: list[Item]
    total: int


class Claim(TypedDict):
    life: str
    since: str
    minutes: int | None
    touches: list[str]
    exclusive: bool


class Task(TypedDict):
    id: str
    title: str
    status: str
    assignee: str | None
    rev: int
    priority: int
    ready: bool
    after: list[str]
    blocked_by: list[str]
    waits_for: list[str]
    parent: str | None
    band: str | None
    labels: list[str]
    source: str | None
    pr: int | None
    branch: str | None
    claim: Claim | None
    created: str
    updated: str


Change = TypedDict(
    "Change",
    {
        "at": str,
        "by": str,
        "action": str,
        "task": str,
        "rev": int,
        "from": str | None,
        "to": str | None,
        "assignee": str | None,
        "former": str | None,
        "fields": list[str],
        "why": str | None,
    },
)


class Note(TypedDict):
    at: str
    by: str
    text: str


class Handoff(Note):
    task: str
    name: str


class Waiting(TypedDict):
    at: str
    by: str
    task: str
    reason: str
    message: str


class Finding(TypedDict):
    code: str
    task: str | None
    message: str


class Usage(TypedDict):
    """None means unknown: some launch did not say. `known_cost_usd` sums those that did."""

    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    known_cost_usd: float


class Shift(TypedDict):
    began: str
    stopped: str | None
    reason: str | None
    detail: str
    spent_usd: float | None


class RunsOverview(Usage):
    since: str
    states: dict[str, int]
    reasons: dict[str, int]
    disk_bytes: int
    work: Shift | None


def page(items: list[Item], limit: int, offset: int) -> Page[Item]:
    return {"items": items[offset : offset + limit], "total": len(items)}


def masked(text: str) -> str:
    """Shared text on its way out, which may be older than the rule that would now refuse it."""
    from treadle.privacy import credentials  # most commands show no such text

    return credentials.mask(text, false_alarms.allowed)


def ids(nums: list[int]) -> list[str]:
    return [task_id(num) for num in nums]


def task(board: Board, task: model.Task) -> Task:
    claim: Claim | None = None
    if life := task.life():
        claim = {
            "life": life,
            "since": timestamp(task.claimed_at or 0),
            "minutes": task.minutes,
            "touches": task.touches,
            "exclusive": task.exclusive,
        }
    return {
        "id": task.id,
        "title": masked(task.title),
        "status": task.status,
        "assignee": task.holder.handle if task.holder else None,
        "rev": task.rev,
        "priority": task.priority,
        "ready": board.is_ready(task),
        "after": ids(task.after),
        "blocked_by": ids(task.blockers),
        "waits_for": task.questions,
        "parent": task_id(task.parent) if task.parent else None,
        "band": task.band,
        "labels": [masked(label) for label in task.labels],
        "source": task.source and masked(task.source),
        "pr": task.pr,
        "branch": task.branch and masked(task.branch),
        "claim": claim,
        "created": timestamp(task.created_at),
        "updated": timestamp(task.updated_at),
    }


def field_rows(task: Mapping[str, object]) -> Iterator[tuple[fields.Field, list[str]]]:
    """Yield each optional field that a task's response has set, with the lines that show it.

    The band is left out: each view shows it in a way of its own.
    """
    for field in fields.FIELDS:
        if field is not fields.BAND and (value := task.get(field.name)):
            yield field, field.format(value)


def tasks(board: Board, found: list[model.Task]) -> list[Task]:
    return [task(board, each) for each in found]


def change(step: "Step") -> Change:
    return {
        "at": timestamp(step.at),
        "by": step.by,
        "action": step.action,
        "task": task_id(step.task),
        "rev": step.rev,
        "from": step.before,
        "to": step.after,
        "assignee": step.assignee,
        "former": step.former,
        "fields": list(step.fields),
        "why": step.why and masked(step.why),
    }


def note(step: "Step") -> Note:
    return {"at": timestamp(step.at), "by": step.by, "text": masked(step.note or "")}


def handoff(step: "Step") -> Handoff:
    return {**note(step), "task": task_id(step.task), "name": step.handoff or ""}


def waiting(alert: Alert) -> Waiting:
    return {
        "at": timestamp(alert.event.at),
        "by": alert.event.handle,
        "task": alert.task,
        "reason": alert.reason,
        "message": masked(str(alert.line())),
    }
