"""Merge a record into its task, keeping what was changed here since the last import."""

from collections import defaultdict

from treadle.board import changes, history, relations
from treadle.board.history import TaskHistoryEntry
from treadle.board.model import Board, Task, task_id
from treadle.errors import BadInput, Refused
from treadle.import_export.importer import ledger
from treadle.import_export.importer.ledger import STATE_FIELDS, TRACKED_FIELDS, LedgerEntry
from treadle.import_export.importer.task_builder import TaskBuilder
from treadle.import_export.parsing import masking, normalization
from treadle.import_export.records import ImportIssue, Stage, TaskRecord
from treadle.import_export.status_mapping import stage_in
from treadle.privacy.findings import MARKER
from treadle.store import journal

_STAGE_ORDER: dict[Stage, int] = {"active": 1, "review": 2, "done": 3, "cancelled": 3}
_CLAIM_FIELDS = ("holder", "claimed_at", "minutes", "repository", "touches", "exclusive")
OLDER_ISSUE = "older", "The board has a later version of it."


def copy_claim(source: Task, target: Task) -> None:
    for name in _CLAIM_FIELDS:
        setattr(target, name, getattr(source, name))


class TaskMerge:
    """A three-way merge of a record and its task.

    `theirs` is the record as a task. `old_entry` is the last import's ledger entry, and `new_entry`
    this one's.
    """

    def __init__(
        self,
        board: Board,
        record: TaskRecord,
        theirs: Task,
        old_entry: LedgerEntry,
        new_entry: LedgerEntry,
        may_unmask: bool,
    ) -> None:
        """`may_unmask` lets the record's text replace what an earlier import withheld."""
        self.board = board
        self.record = record
        self.theirs = theirs
        self.old_entry = old_entry
        self.new_entry = new_entry
        self.task = board.get(theirs.num)
        body = board.body(self.task)
        events = journal.task_events(board.db, board.project, theirs.num)
        self._ours = ledger.field_digests(self.task, body)
        self._past = history.from_events(events)
        self._is_redacted = any(event.amended_by for event in events)
        self._may_unmask = may_unmask and not self._is_redacted
        self._base = old_entry.digests() if old_entry.fields else self._ours | self._local_changes()
        their_digests = new_entry.digests()
        self.changed = {
            n for n in TRACKED_FIELDS if their_digests[n] not in (self._base[n], self._ours[n])
        }
        texts = {"title": (self.task.title, record.title), "body": (body, record.body)}
        self.changed -= {name for name in texts if self._is_same_text(*texts[name])}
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
        """Return the fields changed here, judged by the steps that the record lacks.

        This is for a task with no earlier import to compare with.
        """
        seen, names = {self.theirs.created_at, *(s.at for s in self.record.history)}, set[str]()
        for step in (step for step in self._past if step.at not in seen):
            names.update(
                step.fields, STATE_FIELDS if step.after or step.assignee or step.former else ()
            )
        if self._is_redacted:  # a redaction leaves no step
            texts = self.task.state() | {"body": self.board.body(self.task)}
            names.update(name for name in texts if MARKER in str(texts[name]))
        return dict.fromkeys(names.intersection(TRACKED_FIELDS), "")

    def _warn(self, code: str, reason: str) -> None:
        self.issues.append(ImportIssue(code, reason, self.record.id, self.record.where))

    def _moves_status_back(self) -> bool:
        stages = (stage_in(self.board.workflow, t.status) for t in (self.theirs, self.task))
        theirs, ours = (_STAGE_ORDER.get(stage, 0) for stage in stages)
        return (
            "status" in self.changed
            and self._base["status"] == self._ours["status"]
            and theirs < ours
        )

    def is_older(self, new_steps: list[TaskHistoryEntry]) -> bool:
        """Return whether the record is an older version than the task has.

        Where the times do not decide, a state that was seen before is older, and so is a step back.
        """
        old, new = self.old_entry, self.new_entry
        if not old.fields:
            return new.updated <= self.task.updated_at and not new_steps
        if old.gone is not None:
            return False  # the source has it again, or it would not have come this far
        if (new.updated, new.saved) != (old.updated, old.saved):
            return (new.updated, new.saved) < (old.updated, old.saved)
        return new.versions in old.versions.split() or self._moves_status_back()

    def new_steps(self, builder: TaskBuilder) -> list[TaskHistoryEntry]:
        """Return the steps that the task's history lacks. One with no time is matched by text."""
        known: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        for step in self._past:
            for at in {step.at, 0}:
                known[step.action, at].append(step.note or "")
        new_steps = []
        for step in self.record.history:
            notes, note = known[step.action, step.at], step.note or ""
            same = (ours for ours in notes if self._is_same_text(ours, note))
            if (found := note if note in notes else next(same, None)) is not None:
                notes.remove(found)
            elif step.action not in ("create", history.IMPORT):
                new_steps.append(builder.build_step(step, self.theirs.updated_at))
        if not self.theirs.holder:  # a closed task has none, so only its history can name it
            new_steps[:0] = builder.implied_assignment(
                self.record, [*self._past, *new_steps], self.theirs.updated_at
            )
        for step in new_steps:
            step.rev = self.task.rev + 1
        return new_steps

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

    def apply(self, new_steps: list[TaskHistoryEntry]) -> bool:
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
        past = history.encode(new_steps) if new_steps else None
        return changes.save(self.board, task, history.IMPORT, body=body, past=past) is not None
