"""The response types that operations share. Each is the same in every interface."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Generic, NotRequired, TypedDict, TypeVar

from treadle.agents.actors import OPERATOR
from treadle.board import fields, model
from treadle.board.alerts import Alert
from treadle.board.model import Board, task_id
from treadle.operations.core import allow_secrets
from treadle.util.text import iso_timestamp

if TYPE_CHECKING:
    from treadle.board.history import TaskHistoryEntry

Item = TypeVar("Item")


class Page(TypedDict, Generic[Item]):
    """One page of a list, with the length of the whole list."""

    items: list[Item]
    total: int


class ClaimResponse(TypedDict):
    """The claim on a task."""

    life: str
    since: str
    minutes: int | None
    touches: list[str]
    exclusive: bool


class TaskResponse(TypedDict):
    """A task, without its body and history. A move or a note may add `warnings`."""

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
    criteria: list[str]
    checks: list[str]
    hidden_checks: list[str]
    claim: ClaimResponse | None
    created: str
    updated: str
    warnings: NotRequired[list[str]]


ChangeResponse = TypedDict(
    "ChangeResponse",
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
"""One change in a task's history."""


class NoteResponse(TypedDict):
    """A note on a task."""

    at: str
    by: str
    text: str


class HandoffResponse(NoteResponse):
    """A named note that is passed on to later tasks."""

    task: str
    name: str


class AlertResponse(TypedDict):
    """An alert about a task, which waits for the caller."""

    at: str
    by: str
    task: str
    reason: str
    message: str


class BoardFinding(TypedDict):
    """A problem or a warning from validating a board."""

    code: str
    task: str | None
    message: str


class UsageResponse(TypedDict):
    """Tokens and cost, each None if some launch did not report it.

    `known_cost_usd` sums the launches that did.
    """

    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    known_cost_usd: float


class WorkerSessionResponse(TypedDict):
    """One session of `treadle work`."""

    began: str
    stopped: str | None
    reason: str | None
    detail: str
    spent_usd: float | None


class RunsOverview(UsageResponse):
    """A summary of a project's runs."""

    since: str
    states: dict[str, int]
    reasons: dict[str, int]
    disk_bytes: int
    work: WorkerSessionResponse | None


def paginate(items: list[Item], limit: int, offset: int) -> Page[Item]:
    return {"items": items[offset : offset + limit], "total": len(items)}


def mask(text: str) -> str:
    """Mask credentials in shared text for output.

    Stored text may predate the check that would now refuse it.
    """
    from treadle.privacy import credentials  # most commands show no such text

    return credentials.mask(text, allow_secrets.allowed_values)


def task_ids(nums: list[int]) -> list[str]:
    return [task_id(num) for num in nums]


def task_response(board: Board, task: model.Task) -> TaskResponse:
    claim: ClaimResponse | None = None
    if life := task.claim_liveness():
        claim = {
            "life": life,
            "since": iso_timestamp(task.claimed_at or 0),
            "minutes": task.minutes,
            "touches": task.touches,
            "exclusive": task.exclusive,
        }
    is_operator = board.actor.id == OPERATOR
    hidden_checks = task.hidden_checks if is_operator else fields.conceal(task.hidden_checks)
    return {
        "id": task.id,
        "title": mask(task.title),
        "status": task.status,
        "assignee": task.holder.handle if task.holder else None,
        "rev": task.rev,
        "priority": task.priority,
        "ready": board.is_ready(task),
        "after": task_ids(task.after),
        "blocked_by": task_ids(task.blockers),
        "waits_for": task.questions,
        "parent": task_id(task.parent) if task.parent else None,
        "band": task.band,
        "labels": [mask(label) for label in task.labels],
        "source": task.source and mask(task.source),
        "pr": task.pr,
        "branch": task.branch and mask(task.branch),
        "criteria": [mask(criterion) for criterion in task.criteria],
        "checks": [mask(command) for command in task.checks],
        "hidden_checks": [mask(command) for command in hidden_checks],
        "claim": claim,
        "created": iso_timestamp(task.created_at),
        "updated": iso_timestamp(task.updated_at),
    }


def field_rows(task: Mapping[str, object]) -> Iterator[tuple[fields.Field, list[str]]]:
    """Yield each optional field that a task's response has set, with the lines that show it.

    The band is left out: each view shows it in a way of its own.
    """
    for field in fields.FIELDS:
        if field is not fields.BAND and (value := task.get(field.name)):
            yield field, field.format(value)


def task_responses(board: Board, tasks: list[model.Task]) -> list[TaskResponse]:
    return [task_response(board, task) for task in tasks]


def change_response(entry: "TaskHistoryEntry") -> ChangeResponse:
    return {
        "at": iso_timestamp(entry.at),
        "by": entry.by,
        "action": entry.action,
        "task": task_id(entry.task),
        "rev": entry.rev,
        "from": entry.before,
        "to": entry.after,
        "assignee": entry.assignee,
        "former": entry.former,
        "fields": list(entry.fields),
        "why": entry.why and mask(entry.why),
    }


def note_response(entry: "TaskHistoryEntry") -> NoteResponse:
    return {"at": iso_timestamp(entry.at), "by": entry.by, "text": mask(entry.note or "")}


def handoff_response(entry: "TaskHistoryEntry") -> HandoffResponse:
    return {**note_response(entry), "task": task_id(entry.task), "name": entry.handoff or ""}


def alert_response(alert: Alert) -> AlertResponse:
    return {
        "at": iso_timestamp(alert.event.at),
        "by": alert.event.handle,
        "task": alert.task,
        "reason": alert.reason,
        "message": mask(str(alert.line())),
    }
