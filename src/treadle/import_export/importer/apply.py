"""Apply a parsed board to a project, inside one transaction."""

from msgspec import Struct
from msgspec.structs import replace

from treadle.agents.actors import RUN
from treadle.board import readiness_index
from treadle.board.model import Board, task_number
from treadle.errors import Refused
from treadle.import_export.importer import bulk_insert, commands, import_messages, relations
from treadle.import_export.importer.deletions import Deletions
from treadle.import_export.importer.ledger import Ledger, LedgerEntry
from treadle.import_export.importer.merge import OLDER_ISSUE, TaskMerge
from treadle.import_export.importer.task_builder import TaskBuilder
from treadle.import_export.parsing.source_files import Progress
from treadle.import_export.records import ImportIssue, ParsedBoard, TaskRecord
from treadle.import_export.status_mapping import StatusMapper
from treadle.util.text import plural

_BATCH_SIZE = 1000
_MAX_PRESERVED_NUMBER = 999_999


class ImportCounts(Struct):
    """The counts of an import's changes. Skipped records and warnings go in the parsed board."""

    created: int = 0
    updated: int = 0
    unchanged: int = 0
    others: int = 0
    """How many messages, notices and questions were added."""
    statuses: list[str] = []


def _assign_numbers(board: Board, new_records: list[TaskRecord]) -> dict[str, int]:
    """Number the new records: each keeps its own if free, and the rest follow, oldest first."""
    taken = set(board.db.column("SELECT num FROM tasks WHERE project = ?", board.project))
    numbers, rest = {}, []
    for record in new_records:
        preferred = record.number or task_number(record.id) or 0
        if 0 < preferred <= _MAX_PRESERVED_NUMBER and preferred not in taken:
            numbers[record.id.lower()] = preferred
            taken.add(preferred)
        else:
            rest.append(record)
    rest.sort(key=lambda record: record.created or 0)
    first = max(taken, default=0) + 1
    return numbers | {record.id.lower(): num for num, record in enumerate(rest, first)}


class _Importer:
    """The state of one import."""

    def __init__(self, board: Board, parsed: ParsedBoard, progress: Progress) -> None:
        self.board, self.parsed, self.progress = board, parsed, progress
        self.is_empty = not board.db.one(
            "SELECT 1 FROM tasks WHERE project = ? LIMIT 1", board.project
        )
        self.ledger = Ledger(board, parsed)
        self.deletions = Deletions(board, parsed, self.ledger)
        relations.repair_relations(parsed, self.ledger.earlier_numbers)
        statuses = StatusMapper(board, parsed, self.is_empty)
        self.cancelled_status = (
            statuses.map_status("cancelled", "cancelled") if self.deletions.to_cancel else ""
        )
        self.counts = ImportCounts(statuses=statuses.save_workflow(board))
        self.matched = self.ledger.matched
        if not parsed.with_checks:
            commands.leave_out(board, parsed, self.matched)
        self.new_records = [record for record in parsed.records if record.id not in self.matched]
        numbers = self.ledger.earlier_numbers | {
            id.lower(): e.task for id, e in self.matched.items()
        }
        self.builder = TaskBuilder(
            board, parsed, statuses, numbers | _assign_numbers(board, self.new_records)
        )
        self.new_records.sort(key=lambda record: self.builder.numbers[record.id.lower()])

    def _warn_of_taken_ids(self, allocator: bulk_insert.AliasAllocator) -> None:
        if allocator.displaced:
            record, task, alias = allocator.displaced[0]
            new_name = f"{task.id}, or {alias}" if alias else task.id
            count = plural(len(allocator.displaced), "old id")
            reason = (
                f"Other tasks here already use {count}. For example, {record.id} is now {new_name}."
            )
            self.parsed.warnings.append(ImportIssue("id_taken", reason))

    def create_tasks(self) -> None:
        board, builder, dependencies = self.board, self.builder, []
        allocator = bulk_insert.AliasAllocator(board, self.parsed.format)
        for at in range(0, len(self.new_records), _BATCH_SIZE):
            drafts = [
                (record, builder.build_task(record))
                for record in self.new_records[at : at + _BATCH_SIZE]
            ]
            for _, task in drafts:
                task.exclusive &= self.is_empty  # or it might overlap another's reservation
                dependencies += [(task.num, task.status, blocker) for blocker in task.after]
            new_tasks = [
                (record, task, builder.build_history(record, task)) for record, task in drafts
            ]
            bulk_insert.insert_tasks(board, self.parsed.format, new_tasks, allocator)
            self.ledger.save([self.ledger.build_entry(record, task) for record, task in drafts])
            self.counts.created += len(drafts)
            self.progress("Importing", self.counts.created, len(self.parsed.records))
        bulk_insert.insert_dependencies(board, dependencies)
        readiness_index.add_inserted(board.db, board.project)
        self._warn_of_taken_ids(allocator)

    def _skip(self, record: TaskRecord, code: str, reason: str) -> None:
        self.parsed.skipped.append(ImportIssue(code, reason, record.id, record.where))

    def _update_task(self, record: TaskRecord, old_entry: LedgerEntry) -> LedgerEntry:
        """Merge a record into its task, and return the ledger entry to save."""
        theirs = self.builder.build_task(record)
        theirs.exclusive = False
        new_entry = self.ledger.build_entry(record, theirs)
        if old_entry.versions.endswith(new_entry.versions) and old_entry.gone is None:
            self.counts.unchanged += 1
            updated = max(old_entry.updated, new_entry.updated)
            saved = max(old_entry.saved, new_entry.saved)
            return replace(old_entry, updated=updated, saved=saved, source=new_entry.source)
        new_entry = new_entry.with_digests_of(old_entry, commands.unstated_fields(record))
        merge = TaskMerge(
            self.board, record, theirs, old_entry, new_entry, self.parsed.allows_secrets
        )
        new_history = merge.new_history(self.builder)
        is_older = merge.is_older(new_history)
        if is_older and not (merge.changed or new_history):
            self.counts.unchanged += 1
            return old_entry
        if is_older:
            self._skip(record, *OLDER_ISSUE)
            return old_entry
        try:
            has_changed = merge.apply(new_history)
        except Refused as error:
            self._skip(record, error.code, error.message)
            return old_entry
        self.parsed.warnings += merge.issues
        self.counts.updated += has_changed
        self.counts.unchanged += not has_changed
        return replace(new_entry, versions=f"{old_entry.versions} {new_entry.versions}".strip())

    def update_tasks(self) -> None:
        records, entries = self.parsed.records, []
        matched_records = (record for record in records if record.id in self.matched)
        for count, record in enumerate(matched_records, len(self.new_records) + 1):
            if (entry := self._update_task(record, self.matched[record.id])) != self.matched[
                record.id
            ]:
                entries.append(entry)
            if count % _BATCH_SIZE == 0 or count == len(records):
                self.progress("Importing", count, len(records))
        self.ledger.save(entries)


def import_board(board: Board, parsed: ParsedBoard, progress: Progress) -> ImportCounts:
    """Import a parsed board, which `normalize_board` must have processed."""
    if board.actor.kind == RUN:
        message = "A run may add tasks and leave notes, but not import a board."
        raise Refused("run_owns_task", message, "Leave your work in the files.")
    importer = _Importer(board, parsed, progress)
    importer.counts.updated = importer.deletions.apply(importer.cancelled_status)
    with board.db.in_bulk():
        importer.create_tasks()
    importer.update_tasks()
    importer.counts.others = import_messages.add_all(board, parsed, importer.builder)
    importer.builder.people.save_last_seen()
    return importer.counts
