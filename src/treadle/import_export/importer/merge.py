"""Merge a record into its task, keeping what was changed here since the last import."""

from collections import defaultdict

from treadle.board import changes, history, relations
from treadle.board.history import TaskHistoryEntry
from treadle.board.model import Board, Task, task_id
from treadle.errors import BadInput, Refused
from treadle.import_export.importer import commands, ledger
from treadle.import_export.importer.ledger import STATE_FIELDS, TRACKED_FIELDS, LedgerEntry
from treadle.import_export.importer.task_builder import TaskBuilder
from treadle.import_export.parsing import masking, normalization
from treadle.import_export.records import ImportIssue, StatusCategory, TaskRecord
from treadle.import_export.status_mapping import category_in
from treadle.privacy.findings import MARKER
from treadle.store import journal

_CATEGORY_ORDER: dict[StatusCategory, int] = {"active": 1, "review": 2, "done": 3, "cancelled": 3}
_CLAIM_FIELDS = ("holder", "claimed_at", "minutes", "repository", "touches", "exclusive")
OLDER_ISSUE = "older", "The board has a later version of it."


def copy_claim(source: Task, target: Task) -> None:
    for name in _CLAIM_FIELDS:
        setattr(target, name, getattr(source, name))


class TaskMerge:
    """A three-way merge of a record and its task.

    `theirs` is the record as a task. `last_import` and `this_import` are its ledger entries.
    """

    def __init__(
        self,
        board: Board,
        record: TaskRecord,
        theirs: Task,
        last_import: LedgerEntry,
        this_import: LedgerEntry,
        may_unmask: bool,
    ) -> None:
        """Compare the two. With `may_unmask`, the record's text may replace withheld text."""
        self.board = board
        self.record = record
        self.theirs = theirs
        self.last_import = last_import
        self.this_import = this_import
        self.task = board.get(theirs.num)
        body = board.body(self.task)
        events = journal.task_events(board.db, board.project, theirs.num)
        self._ours = ledger.field_digests(self.task, body)
        self._history = history.from_events(events)
        self._is_redacted = any(event.amended_by for event in events)
        self._may_unmask = may_unmask and not self._is_redacted
        self._base = (
            last_import.digests() if last_import.fields else self._ours | self._local_changes()
        )
        their_digests = this_import.digests()
        self.changed = {
            n for n in TRACKED_FIELDS if their_digests[n] not in (self._base[n], self._ours[n])
        }
        texts = {"title": (self.task.title, record.title), "body": (body, record.body)}
        self.changed -= {name for name in texts if self._is_same_text(*texts[name])}
        self.changed -= {*commands.unstated_fields(record)}
        self.issues: list[ImportIssue] = []

    def _is_same_text(self, ours: str, theirs: str) -> bool:
        """Compare texts, ignoring line endings and what was withheld or redacted."""
        ours = normalization.clean_text(ours)
        return (
            ours == theirs
            or masking.is_masked(theirs, ours)
            or (not self._may_unmask and masking.is_masked(ours, theirs))
        )

    def _local_changes(self) -> dict[str, str]:
        """Return the fields changed here, judged by the history entries that the record lacks.

        This is for a task with no earlier import to compare with.
        """
        seen, names = {self.theirs.created_at, *(e.at for e in self.record.history)}, set[str]()
        for entry in (entry for entry in self._history if entry.at not in seen):
            names.update(
                entry.fields, STATE_FIELDS if entry.after or entry.assignee or entry.former else ()
            )
        if self._is_redacted:  # a redaction leaves no history entry
            texts = self.task.state() | {"body": self.board.body(self.task)}
            names.update(name for name in texts if MARKER in str(texts[name]))
        return dict.fromkeys(names.intersection(TRACKED_FIELDS), "")

    def _warn(self, code: str, reason: str) -> None:
        self.issues.append(ImportIssue(code, reason, self.record.id, self.record.where))

    def _moves_status_back(self) -> bool:
        categories = (category_in(self.board.workflow, t.status) for t in (self.theirs, self.task))
        theirs, ours = (_CATEGORY_ORDER.get(category, 0) for category in categories)
        return (
            "status" in self.changed
            and self._base["status"] == self._ours["status"]
            and theirs < ours
        )

    def is_older(self, new_history: list[TaskHistoryEntry]) -> bool:
        """Return whether the record is an older version than the task has.

        If the times are equal, a state seen before is older, as is a move to an earlier status.
        """
        old, new = self.last_import, self.this_import
        if not old.fields:
            return new.updated <= self.task.updated_at and not new_history
        if old.gone is not None:
            return False  # it was deleted in the source, and has been restored there
        if (new.updated, new.saved) != (old.updated, old.saved):
            return (new.updated, new.saved) < (old.updated, old.saved)
        return new.versions in old.versions.split() or self._moves_status_back()

    def new_history(self, builder: TaskBuilder) -> list[TaskHistoryEntry]:
        """Return the entries that the task's history lacks. Undated ones are matched by text."""
        notes_by_key: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        for entry in self._history:
            for at in {entry.at, 0}:
                notes_by_key[entry.action, at].append(entry.note or "")
        new_history = []
        for entry in self.record.history:
            notes, note = notes_by_key[entry.action, entry.at], entry.note or ""
            same = (ours for ours in notes if self._is_same_text(ours, note))
            if (match := note if note in notes else next(same, None)) is not None:
                notes.remove(match)
            elif entry.action not in ("create", history.IMPORT):
                new_history.append(builder.build_history_entry(entry, self.theirs.updated_at))
        if not self.theirs.holder:  # for a closed task, only the history can name the assignee
            new_history[:0] = builder.implied_assignment(
                self.record, [*self._history, *new_history], self.theirs.updated_at
            )
        for entry in new_history:
            entry.rev = self.task.rev + 1
        return new_history

    def _update_relation(self, name: str) -> None:
        board, task, theirs = self.board, self.task, self.theirs
        old_parent = task.parent
        if name == "after":
            task.after = [num for num in task.after if num in theirs.after]
        for num in theirs.after if name == "after" else [theirs.parent]:
            try:
                relate = relations.add_dependency if name == "after" else relations.set_parent
                relate(board, task, task_id(num) if num else "")
            except (Refused, BadInput) as error:
                task.parent = old_parent
                self._warn(error.code, error.message)

    def apply(self, new_history: list[TaskHistoryEntry]) -> bool:
        """Save the merged task, and return whether it changed. A gate may refuse."""
        task, changed_here = self.task, {n for n in self._ours if self._ours[n] != self._base[n]}
        kept = self.changed & (
            changed_here | (STATE_FIELDS if changed_here & STATE_FIELDS else set())
        )
        if kept:
            reason = f"{task.id} was changed here too, and keeps its {', '.join(sorted(kept))}."
            self._warn("changed_here", reason)
        taken = self.changed - kept
        for name in sorted(taken - {"body", "assignee"}):
            if name in ("parent", "after"):
                self._update_relation(name)
            else:
                setattr(task, name, getattr(self.theirs, name))
        if taken & STATE_FIELDS:
            copy_claim(self.theirs, task)
        body = self.record.body if "body" in taken else None
        past = history.encode(new_history) if new_history else None
        return changes.save(self.board, task, history.IMPORT, body=body, past=past) is not None
