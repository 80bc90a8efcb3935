"""A board as a reader found it, in terms that no longer depend on the tool that wrote it."""

from typing import Any, Literal

from msgspec import Struct

from treadle.board.history import Step

__all__ = ["Claim", "Reading", "Record", "Remark", "Stage", "Step"]

Stage = Literal["waiting", "parked", "active", "review", "done", "cancelled"]
"""What a status means. A `parked` task is open, and its tool would not offer it as ready."""


class Claim(Struct, gc=False):
    """The terms on which the assignee holds a task that Treadle exported."""

    since: int
    minutes: int | None = None
    lapsed: bool = False
    repository: str | None = None
    touches: tuple[str, ...] = ()
    exclusive: bool = False


class Record(Struct, gc=False):
    """One task. Limits are applied later, so nothing is cut here, and people keep their names."""

    id: str
    """Unique within its reading, whatever the letter case."""
    where: str
    """Its file, and the line if the file holds others."""
    title: str
    status: str
    stage: Stage
    body: str = ""
    priority: int | None = None
    labels: tuple[str, ...] = ()
    author: str | None = None
    assignee: str | None = None
    created: int | None = None
    updated: int | None = None
    parent: str | None = None
    after: tuple[str, ...] = ()
    """Like `parent`, other records' `id`s. One that names nothing stays as it was written."""
    past: tuple[Step, ...] = ()
    """Oldest first, in the source's statuses. It need not hold a `create`."""
    aliases: tuple[str, ...] = ()
    """Other spellings of its id that people use."""
    number: int | None = None
    """The task number that would keep its old id meaningful, given if it is free."""
    rev: int | None = None
    band: str | None = None
    source: str | None = None
    pr: int | None = None
    branch: str | None = None
    claim: Claim | None = None


class Remark(Struct, gc=False):
    """Why a record was skipped, or what else the person importing should know."""

    code: str
    reason: str
    id: str | None = None
    where: str | None = None


class Reading(Struct):
    format: str
    path: str
    records: list[Record] = []
    skipped: list[Remark] = []
    """One for each record of the source that is not in `records`."""
    warnings: list[Remark] = []
    workflow: dict[str, Any] | None = None
    """A complete definition, if the tool has one of our kind."""
    saved: int | None = None
    """When the file says that it was written, for records that have no `updated`."""
    missing_blocks: bool = False
    """Whether the tool holds a task back when it depends on one that does not exist."""
    claims_waiting: bool = False
    """Whether an assignee keeps others from a task that has not been started."""
