"""A parsed board and its records, in terms independent of the tool that wrote it."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from treadle.board.history import Count, TaskHistoryEntry, Time
from treadle.claims.touches import MAX_GLOBS
from treadle.import_export.message_records import AnyMessageRecord
from treadle.projects.config import MAX_LEASE_MINUTES

StatusCategory = Literal["waiting", "parked", "active", "review", "done", "cancelled"]
"""What a status means. A `parked` task is open, but the source tool would not list it as ready."""
_Path = Annotated[str, Meta(pattern=r"^[^\x00\ud800-\udfff]{1,4096}\Z")]


class ClaimRecord(Struct, gc=False):
    """The terms on which the assignee holds a task that Treadle exported."""

    since: Time
    minutes: Annotated[int, Meta(ge=1, le=MAX_LEASE_MINUTES)] | None = None
    lapsed: bool = False
    repository: _Path | None = None
    touches: Annotated[tuple[_Path, ...], Meta(max_length=2 * MAX_GLOBS)] = ()
    exclusive: bool = False


class TaskRecord(Struct, gc=False):
    """One task. Limits are applied later, so nothing is cut here, and people keep their names."""

    id: str
    """Unique within its parsed board, whatever the letter case."""
    where: str
    """Its file, and the line if the file holds others."""
    title: str
    status: str
    category: StatusCategory = field(name="stage")
    body: str = ""
    priority: Annotated[int, Meta(ge=0, le=4)] | None = None
    labels: tuple[str, ...] = ()
    author: str | None = None
    assignee: str | None = None
    created: Time | None = None
    updated: Time | None = None
    parent: str | None = None
    after: tuple[str, ...] = ()
    """Other records' ids, as `parent` is. An id that matches no record stays as written."""
    history: tuple[TaskHistoryEntry, ...] = field(default=(), name="past")
    """Oldest first, in the source's statuses. It need not hold a `create`."""
    aliases: tuple[str, ...] = ()
    """Other spellings of its id that people use."""
    number: int | None = None
    """The task number that would keep its old id meaningful. It gets that number if free."""
    rev: Count | None = None
    # One for each of `board.fields.FIELDS`. A list is a `tuple[str, ...] = ()`.
    band: str | None = None
    source: str | None = None
    pr: Count | None = None
    branch: str | None = None
    criteria: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    hidden_checks: tuple[str, ...] = ()
    claim: ClaimRecord | None = None

    @property
    def is_open(self) -> bool:
        return self.category not in ("done", "cancelled")


class Tombstone(Struct, gc=False):
    """A record that the source marks as deleted."""

    id: str
    """In lower case."""
    created: Time | None
    at: Time
    """When it was deleted; 0 if the file does not say."""

    def deletes_version(self, updated: int) -> bool:
        """Return whether it deletes the version of the record last changed at `updated`."""
        return not self.at or updated <= self.at


class ImportIssue(Struct, gc=False):
    """The reason for skipping a record, or a warning for the person importing."""

    code: str
    reason: str
    id: str | None = None
    where: str | None = None


class ParsedBoard(Struct):
    """The contents of a board's files, as a format's reader parsed them.

    It is sent to a hub as JSON, so its keys, and those of its records, are a wire format.
    """

    format: Literal["treadle", "kanban", "beads", "backlog", "taskmaster"]
    path: str
    records: list[TaskRecord] = []
    skipped: list[ImportIssue] = []
    """One for each record of the source that is not in `records`."""
    warnings: list[ImportIssue] = []
    messages: list[AnyMessageRecord] = field(default_factory=list, name="talk")
    """The mail, notices and operator requests of one of our own exports."""
    tombstones: list[Tombstone] = []
    store: str | None = None
    """The id of the store that one of our own exports came from."""
    workflow: dict[str, Any] | None = None
    """A complete definition, if the source tool has workflows like Treadle's."""
    saved_at: Time | None = field(default=None, name="saved")
    """When the file says that it was written, for records that have no `updated`."""
    missing_blocks: bool = False
    """Whether the source tool blocks a task that depends on a missing task."""
    claims_waiting: bool = False
    """Whether an assignee keeps others from a task that has not been started."""
    mapped: list[str] = []
    """The statuses whose meaning the user gave, as `normalize_status` spells them."""
    missing: Literal["cancel", "keep"] | None = None
    """What the user chose for the tasks that a later file of the source lacks."""
    allows_secrets: bool = False
    with_checks: bool = False
    """Whether the operator consents to the commands in the records' checks."""
