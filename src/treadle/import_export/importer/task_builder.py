"""Convert a record to the task, and the history, that it would have on this board."""

from msgspec.structs import replace

from treadle.agents.actors import LEASE_MINUTES
from treadle.board import fields
from treadle.board.history import TaskHistoryEntry
from treadle.board.model import DEFAULT_PRIORITY, Board, Task
from treadle.import_export import people
from treadle.import_export.people import ActorResolver
from treadle.import_export.records import ParsedBoard, TaskRecord
from treadle.import_export.status_mapping import StatusMapper
from treadle.platform import system
from treadle.util.text import MINUTE


class TaskBuilder:
    """Builds unsaved tasks and history entries from the records of one import."""

    def __init__(
        self, board: Board, parsed: ParsedBoard, statuses: StatusMapper, numbers: dict[str, int]
    ) -> None:
        self._board, self._parsed, self._statuses = board, parsed, statuses
        self.numbers = numbers
        """Task numbers by their ids in the source, in lower case."""
        self.people = ActorResolver(board.db, parsed.store == board.db.id)
        self.now = system.now()

    def _set_claim(self, task: Task, record: TaskRecord, name: str) -> None:
        """Give the task to its assignee.

        An assignment that did not reserve the task in the source becomes an expired claim, so
        others can still take the task.
        """
        claim, expired_at = record.claim, self.now - (LEASE_MINUTES + 1) * MINUTE
        seen_at = min(task.updated_at, expired_at)
        assigned_at = [
            entry.at for entry in record.history if entry.assignee == people.display_name(name)
        ]
        task.claimed_at = (assigned_at and assigned_at[-1]) or task.updated_at
        if claim:
            task.claimed_at, task.minutes = claim.since, claim.minutes
            task.repository, task.touches = claim.repository, list(claim.touches)
            task.exclusive = claim.exclusive
            if claim.lapsed:
                task.minutes = min(claim.minutes or LEASE_MINUTES, LEASE_MINUTES)
            else:
                seen_at = self.now
        elif record.category == "waiting" and not self._parsed.claims_waiting:
            task.minutes = LEASE_MINUTES
        task.holder = self.people.resolve(name, seen_at)

    def build_task(self, record: TaskRecord) -> Task:
        status = self._statuses.map_status(record.status, record.category)
        task = Task.blank(self.numbers[record.id.lower()], record.title, status)
        times = [
            at for at in (record.created, record.updated, *(e.at for e in record.history)) if at
        ]
        task.created_at = record.created or min(times, default=self.now)
        task.updated_at = record.updated or max(times, default=self.now)
        task.priority = DEFAULT_PRIORITY if record.priority is None else record.priority
        task.labels = list(record.labels)
        task.parent = self.numbers[record.parent] if record.parent else None
        task.after = sorted({self.numbers[other] for other in record.after})
        for field in fields.FIELDS:
            if (value := getattr(record, field.name)) is not None:
                setattr(task, field.name, list(value) if field in fields.LISTS else value)
        if record.assignee and not self._board.is_closed(task):
            self._set_claim(task, record, record.assignee)
        return task

    def build_history_entry(self, entry: TaskHistoryEntry, when: int) -> TaskHistoryEntry:
        """Return the entry with our statuses, dated `when` if the source gives no time."""
        map_status = self._statuses.map_history_status
        before = entry.before and map_status(entry.before)
        after = entry.after and map_status(entry.after)
        return replace(entry, at=entry.at or when, before=before, after=after, task=0)

    def implied_assignment(
        self, record: TaskRecord, entries: list[TaskHistoryEntry], when: int
    ) -> list[TaskHistoryEntry]:
        """Return the entry that the record's assignee implies, unless the history names them."""
        name = record.assignee and people.display_name(record.assignee)
        if not name or any(e.assignee and people.is_same_person(e.assignee, name) for e in entries):
            return []
        return [TaskHistoryEntry("assign", when, people.UNKNOWN, assignee=name)]

    def build_history(self, record: TaskRecord, task: Task) -> list[TaskHistoryEntry]:
        """Return the history with the entries that its author and assignee imply.

        Each entry gets a revision, and so does the task.
        """
        entries = [self.build_history_entry(entry, task.updated_at) for entry in record.history]
        if not any(entry.action == "create" for entry in entries):
            entries.insert(
                0, TaskHistoryEntry("create", task.created_at, people.display_name(record.author))
            )
        if not any(entry.assignee for entry in entries):
            entries[1:1] = self.implied_assignment(record, entries, task.created_at)
        elif not task.holder:
            entries += self.implied_assignment(record, entries, task.updated_at)
        task.rev = record.rev or len(entries)
        for position, entry in enumerate(entries, 1):
            entry.rev = entry.rev or min(position, task.rev)
        return entries
