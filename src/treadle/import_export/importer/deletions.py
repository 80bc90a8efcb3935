"""Handle records that their source has deleted, whichever file is imported first.

A deletion shows as a tombstone, or as a record that a later file of the same source lacks.
"""

import os

from msgspec.structs import replace

from treadle.board import changes, history
from treadle.board.model import Board, Task
from treadle.errors import BadInput, Refused
from treadle.import_export.importer import ledger, merge
from treadle.import_export.importer.ledger import Ledger, LedgerEntry
from treadle.import_export.records import ImportIssue, ParsedBoard, TaskRecord, Tombstone
from treadle.util.text import abbreviate_list, plural

_MAX_DOUBTFUL_TASKS = 10
"""If more open tasks than this may or may not have been deleted, the user must decide."""
_TOMBSTONE_REASON = "It was deleted at its source."
_ABSENT_REASON = "A later file of its source no longer has it."
_KEEP_HINT = " If that file holds only a part of the board, import this one with `--missing keep`."


def _may_hide_a_task(skipped: ImportIssue) -> bool:
    """Return whether a skipped file is numbered, and so may be a task that seems missing."""
    name = os.path.basename(skipped.where or "").partition(":")[0]
    return skipped.code in ("unreadable_task", "id_mismatch") and any(map(str.isdigit, name))


class Deletions:
    """The deletions of one import.

    The constructor removes deleted records from the parsed board and from the ledger's `matched`,
    and finds the tasks to cancel.
    """

    def __init__(self, board: Board, parsed: ParsedBoard, ledger: Ledger) -> None:
        self._board, self._parsed, self._ledger = board, parsed, ledger
        self._absence_means_deleted = parsed.missing != "keep" and parsed.format != "treadle"
        self._deleted: dict[int, tuple[LedgerEntry, str]] = {}
        """For each task that this import marks as deleted, its ledger entry and the reason."""
        present = {entry.task for entry in ledger.matched.values()}
        self._apply_tombstones(present)
        if self._absence_means_deleted:
            self._find_missing(present)
            self._keep_missing_if_partial()
        self._drop_records()
        tasks = [
            task for task in board.get_many(sorted(self._deleted)) if not board.is_closed(task)
        ]
        self._changed_here = [task for task in tasks if self._was_changed_here(task)]
        self.to_cancel = [task for task in tasks if not self._was_changed_here(task)]
        self._forget_ids()

    def _tombstone_matches(
        self, tombstone: Tombstone, tombstone_board: int, created: int | None, board: int
    ) -> bool:
        """Return whether a tombstone is for the same-id record made at `created` on `board`."""
        return tombstone.created == created or (
            tombstone_board == board and bool(self._ledger.matched)
        )

    def _apply_tombstones(self, present: set[int]) -> None:
        """Store the file's tombstones, and mark the tasks that they delete."""
        ledger, key = self._ledger, (self._board.project, self._parsed.format)
        self._board.db.run_many(
            "INSERT INTO tombstones (project, format, board, id, created, at)"
            " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (project, format, board, id)"
            " DO UPDATE SET created = excluded.created, at = excluded.at"
            " WHERE tombstones.at < excluded.at",
            [(*key, ledger.board_number, t.id, t.created, t.at) for t in self._parsed.tombstones],
        )
        for tombstone in self._parsed.tombstones:
            for entry in ledger.entries.get(tombstone.id, ()):
                matches = self._tombstone_matches(
                    tombstone, ledger.board_number, entry.created, entry.board
                )
                is_due = entry.gone is None and tombstone.deletes_version(entry.updated)
                if matches and is_due and entry.task not in present:
                    self._deleted[entry.task] = replace(entry, gone=tombstone.at), _TOMBSTONE_REASON

    def _find_missing(self, present: set[int]) -> None:
        ledger, skipped = self._ledger, self._parsed.skipped
        if ledger.is_behind or any(map(_may_hide_a_task, skipped)):
            return
        skipped_ids = {r.id.lower() for r in skipped if r.id and r.code != "deleted"}
        for entry in ledger.source_entries():
            is_later = ledger.is_ahead or entry.saved < ledger.saved
            is_absent = entry.task not in present and entry.id not in skipped_ids
            if entry.gone is None and is_later and is_absent:
                self._deleted.setdefault(
                    entry.task, (replace(entry, gone=ledger.saved), _ABSENT_REASON)
                )

    def _keep_missing_if_partial(self) -> None:
        """Cancel no missing task if the file looks like an extract or another branch."""
        board, parsed = self._board, self._parsed
        absent = [num for num, (_, reason) in self._deleted.items() if reason == _ABSENT_REASON]
        tasks = [task for task in board.get_many(absent) if not self._was_changed_here(task)]
        ids = [self._deleted[task.num][0].id for task in tasks if not board.is_closed(task)]
        omits_closed = len(ids) < len(tasks) and all(record.is_open for record in parsed.records)
        is_partial = self._ledger.is_branch or omits_closed or len(ids) > len(self._ledger.matched)
        if parsed.missing or not (ids and is_partial):
            return
        problem = f"lacks {plural(len(ids), 'open task')} that earlier files of its source had"
        if len(ids) > _MAX_DOUBTFUL_TASKS:
            raise self._many_missing_error(problem, ids)
        for num in absent:
            del self._deleted[num]
        reason = (
            f"The file {problem}: {abbreviate_list(ids, _MAX_DOUBTFUL_TASKS)}. It seems to hold "
            "only a part of the board, so nothing was cancelled. If they were deleted, import it "
            "with `--missing cancel`."
        )
        parsed.warnings.append(ImportIssue("missing_kept", reason))

    def _many_missing_error(self, problem: str, ids: list[str]) -> BadInput:
        hint = "Import it again with {} if they were deleted there, or with {} if a file holds only"
        hint += " a part of the board."
        return BadInput(
            "many_missing",
            f"{self._parsed.path} {problem}: {abbreviate_list(ids)}. Nothing was imported.",
            hint.format("`--missing cancel`", "`--missing keep`"),
            hint.format('missing="cancel"', 'missing="keep"'),
        )

    def _deletion_reason(
        self, record: TaskRecord, tombstones: list[tuple[int, Tombstone]]
    ) -> str | None:
        ledger = self._ledger
        for board, tombstone in tombstones:
            matches = self._tombstone_matches(tombstone, board, record.created, ledger.board_number)
            if matches and tombstone.deletes_version(record.updated or record.created or 0):
                return _TOMBSTONE_REASON
        entry = ledger.matched.get(record.id)
        if entry and entry.gone is None:
            return None
        is_earlier = ledger.is_behind and not (ledger.is_branch and self._parsed.missing is None)
        is_older = is_earlier or bool(entry and ledger.saved < (entry.gone or 0))
        return _ABSENT_REASON + _KEEP_HINT if is_older and self._absence_means_deleted else None

    def _drop_records(self) -> None:
        parsed, ledger, kept = self._parsed, self._ledger, []
        tombstones: dict[str, list[tuple[int, Tombstone]]] = {}
        sql = "SELECT board, id, created, at FROM tombstones WHERE project = ? AND format = ?"
        for row in self._board.db.query(sql, self._board.project, parsed.format):
            tombstone = Tombstone(row["id"], row["created"], row["at"])
            tombstones.setdefault(tombstone.id, []).append((row["board"], tombstone))
        dropped, never_imported = [], []
        for record in parsed.records:
            if reason := self._deletion_reason(record, tombstones.get(record.id.lower(), [])):
                parsed.skipped.append(ImportIssue("deleted", reason, record.id, record.where))
                dropped.append(record)
                if (
                    reason != _TOMBSTONE_REASON
                    and record.id not in ledger.matched
                    and record.is_open
                ):
                    never_imported.append(record.id)
            else:
                kept.append(record)
        count = len(never_imported)
        if parsed.missing is None and count > max(_MAX_DOUBTFUL_TASKS, len(ledger.matched)):
            problem = f"has {plural(count, 'open task')} that a later file of its source lacks"
            raise self._many_missing_error(problem, never_imported)
        parsed.records = kept
        for record in dropped:
            if entry := ledger.matched.pop(record.id, None):
                ledger.earlier_numbers[record.id.lower()] = entry.task
            else:  # its id may now belong to another task, which references do not mean
                ledger.earlier_numbers.pop(record.id.lower(), None)

    def _was_changed_here(self, task: Task) -> bool:
        current, imported = ledger.field_digests(task, ""), self._deleted[task.num][0].digests()
        return any(current[name] != imported[name] for name in ledger.STATE_FIELDS)

    def _forget_ids(self) -> None:
        """Forget the old ids of tasks that were cancelled as deleted.

        A reference to one then names nothing, as if it had never been imported.
        """
        ledger, workflow = self._ledger, self._board.workflow
        deleted_before = [
            e.task for entries in ledger.entries.values() for e in entries if e.gone is not None
        ]
        cancelled = {
            task.num
            for task in self._board.get_many(deleted_before)
            if task.status in workflow.failures
        }
        cancelled |= {task.num for task in self.to_cancel}
        if cancelled:
            ledger.earlier_numbers = {
                id: num for id, num in ledger.earlier_numbers.items() if num not in cancelled
            }

    def _warn(self, code: str, task: Task, outcome: str) -> None:
        entry, reason = self._deleted[task.num]
        self._parsed.warnings.append(ImportIssue(code, f"{reason} {task.id} {outcome}", entry.id))

    def apply(self, status: str) -> int:
        """Move the deleted tasks to `status`, a failure status, and return how many changed."""
        marked, count = {num: entry for num, (entry, _) in self._deleted.items()}, 0
        for task in self._changed_here:
            self._warn("changed_here", task, "was changed here, so it stays.")
        for task in self.to_cancel:
            task.status = status
            merge.copy_claim(Task.blank(task.num, "", status), task)
            try:
                changes.save(self._board, task, history.IMPORT, note=self._deleted[task.num][1])
            except Refused as error:
                self._warn(error.code, task, f"stays: {error.message}")
                continue
            self._warn("deleted", task, f"is now {status}.")
            marked[task.num] = marked[task.num].with_state_of(task)
            count += 1
        self._ledger.save(list(marked.values()))
        return count
