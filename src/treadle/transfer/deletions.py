"""Records that their source has deleted, whichever of its files is imported first.

A deletion shows as a tombstone, or as a record that a later file of the same source lacks.
"""

import os

from msgspec.structs import replace

from treadle.board import changes, history
from treadle.board.model import Board, Task
from treadle.errors import BadInput, Refused
from treadle.text import plural, some
from treadle.transfer import entries, merging
from treadle.transfer.entries import Entry
from treadle.transfer.ledger import Ledger
from treadle.transfer.records import Reading, Record, Remark, Tombstone

_FEW = 10
"""Where it is in doubt whether more open tasks than this were deleted, the user has to say."""
_TOMBSTONE = "It was deleted at its source."
_ABSENT = "A later file of its source no longer has it."
_KEEP = " If that file holds only a part of the board, import this one with `--missing keep`."


def _may_hide_a_task(skipped: Remark) -> bool:
    """Whether it is a numbered file that was not read, and so may be one that seems missing."""
    name = os.path.basename(skipped.where or "").partition(":")[0]
    return skipped.code in ("unreadable_task", "id_mismatch") and any(map(str.isdigit, name))


class Deletions:
    """Takes deleted records out of the reading and of `known`, and finds the tasks to cancel."""

    def __init__(self, board: Board, reading: Reading, book: Ledger) -> None:
        self._board, self._reading, self._book = board, reading, book
        self._goes_by_absence = reading.missing != "keep" and reading.format != "treadle"
        self._gone: dict[int, tuple[Entry, str]] = {}
        """By task: the entries that this import marks as deleted, with the reason."""
        present = {entry.task for entry in book.known.values()}
        self._bury(present)
        if self._goes_by_absence:
            self._find_missing(present)
            self._spare_if_partial()
        self._drop_records()
        tasks = [task for task in board.numbered(sorted(self._gone)) if not board.is_closed(task)]
        self._kept = [task for task in tasks if self._was_changed_here(task)]
        self.to_cancel = [task for task in tasks if not self._was_changed_here(task)]
        self._forget_ids()

    def _is_about(self, stone: Tombstone, its_board: int, created: int | None, board: int) -> bool:
        """Whether a tombstone is of the record with its id that was `created` then, on `board`."""
        return stone.created == created or (its_board == board and bool(self._book.known))

    def _bury(self, present: set[int]) -> None:
        book, key = self._book, (self._board.project, self._reading.format)
        self._board.db.run_many(
            "INSERT INTO tombstones (project, format, board, id, created, at)"
            " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (project, format, board, id)"
            " DO UPDATE SET created = excluded.created, at = excluded.at"
            " WHERE tombstones.at < excluded.at",
            [(*key, book.number, s.id, s.created, s.at) for s in self._reading.tombstones],
        )
        for stone in self._reading.tombstones:
            for entry in book.entries.get(stone.id, ()):
                is_its = self._is_about(stone, book.number, entry.created, entry.board)
                is_due = entry.gone is None and stone.follows(entry.updated)
                if is_its and is_due and entry.task not in present:
                    self._gone[entry.task] = replace(entry, gone=stone.at), _TOMBSTONE

    def _find_missing(self, present: set[int]) -> None:
        book, skipped = self._book, self._reading.skipped
        if book.is_behind or any(map(_may_hide_a_task, skipped)):
            return
        named = {r.id.lower() for r in skipped if r.id and r.code != "deleted"}
        for entry in book.of_source():
            is_later = book.is_ahead or entry.saved < book.saved
            is_absent = entry.task not in present and entry.id not in named
            if entry.gone is None and is_later and is_absent:
                self._gone.setdefault(entry.task, (replace(entry, gone=book.saved), _ABSENT))

    def _spare_if_partial(self) -> None:
        """Cancel nothing for its absence from what looks like an extract or another branch."""
        board, reading = self._board, self._reading
        absent = [num for num, (_, reason) in self._gone.items() if reason == _ABSENT]
        tasks = [task for task in board.numbered(absent) if not self._was_changed_here(task)]
        ids = [self._gone[task.num][0].id for task in tasks if not board.is_closed(task)]
        omits_closed = len(ids) < len(tasks) and all(record.is_open for record in reading.records)
        is_partial = self._book.is_branch or omits_closed or len(ids) > len(self._book.known)
        if reading.missing or not (ids and is_partial):
            return
        facts = f"lacks {plural(len(ids), 'open task')} that earlier files of its source had"
        if len(ids) > _FEW:
            raise self._refusal(facts, ids)
        for num in absent:
            del self._gone[num]
        reason = (
            f"The file {facts}: {some(ids, _FEW)}. It seems to hold only a part of the board, so"
            " nothing was cancelled. If they were deleted, import it with `--missing cancel`."
        )
        reading.warnings.append(Remark("missing_kept", reason))

    def _refusal(self, facts: str, ids: list[str]) -> BadInput:
        hint = "Import it again with {} if they were deleted there, or with {} if a file holds only"
        hint += " a part of the board."
        return BadInput(
            "many_missing",
            f"{self._reading.path} {facts}: {some(ids)}. Nothing was imported.",
            hint.format("`--missing cancel`", "`--missing keep`"),
            hint.format('missing="cancel"', 'missing="keep"'),
        )

    def _why_deleted(self, record: Record, stones: list[tuple[int, Tombstone]]) -> str | None:
        book = self._book
        for board, stone in stones:
            is_its = self._is_about(stone, board, record.created, book.number)
            if is_its and stone.follows(record.updated or record.created or 0):
                return _TOMBSTONE
        entry = book.known.get(record.id)
        if entry and entry.gone is None:
            return None
        is_earlier = book.is_behind and not (book.is_branch and self._reading.missing is None)
        is_older = is_earlier or bool(entry and book.saved < (entry.gone or 0))
        return _ABSENT + _KEEP if is_older and self._goes_by_absence else None

    def _drop_records(self) -> None:
        reading, book, kept = self._reading, self._book, []
        stones: dict[str, list[tuple[int, Tombstone]]] = {}
        sql = "SELECT board, id, created, at FROM tombstones WHERE project = ? AND format = ?"
        for row in self._board.db.query(sql, self._board.project, reading.format):
            stone = Tombstone(row["id"], row["created"], row["at"])
            stones.setdefault(stone.id, []).append((row["board"], stone))
        dropped, unseen = [], []
        for record in reading.records:
            if reason := self._why_deleted(record, stones.get(record.id.lower(), [])):
                reading.skipped.append(Remark("deleted", reason, record.id, record.where))
                dropped.append(record)
                if reason != _TOMBSTONE and record.id not in book.known and record.is_open:
                    unseen.append(record.id)
            else:
                kept.append(record)
        if reading.missing is None and len(unseen) > max(_FEW, len(book.known)):
            facts = f"has {plural(len(unseen), 'open task')} that a later file of its source lacks"
            raise self._refusal(facts, unseen)
        reading.records = kept
        for record in dropped:
            if entry := book.known.pop(record.id, None):
                book.earlier[record.id.lower()] = entry.task
            else:  # its id may have passed to another task, which is not the one meant
                book.earlier.pop(record.id.lower(), None)

    def _was_changed_here(self, task: Task) -> bool:
        here, was = entries.digests(task, ""), self._gone[task.num][0].digests()
        return any(here[name] != was[name] for name in entries.STATE)

    def _forget_ids(self) -> None:
        """A reference to a task that was cancelled for its deletion names nothing, as if it had
        never been imported."""
        book, workflow = self._book, self._board.workflow
        before = [e.task for found in book.entries.values() for e in found if e.gone is not None]
        dead = {
            task.num for task in self._board.numbered(before) if task.status in workflow.failures
        }
        dead |= {task.num for task in self.to_cancel}
        if dead:
            book.earlier = {id: num for id, num in book.earlier.items() if num not in dead}

    def _warn(self, code: str, task: Task, outcome: str) -> None:
        entry, reason = self._gone[task.num]
        self._reading.warnings.append(Remark(code, f"{reason} {task.id} {outcome}", entry.id))

    def apply(self, status: str) -> int:
        """Move the tasks to `status`, a failure. Returns how many changed."""
        marked, count = {num: entry for num, (entry, _) in self._gone.items()}, 0
        for task in self._kept:
            self._warn("changed_here", task, "was taken up here, so it stays.")
        for task in self.to_cancel:
            task.status = status
            merging.copy_claim(Task.blank(task.num, "", status), task)
            try:
                changes.save(self._board, task, history.IMPORT, note=self._gone[task.num][1])
            except Refused as error:
                self._warn(error.code, task, f"stays: {error.message}")
                continue
            self._warn("deleted", task, f"is now {status}.")
            marked[task.num] = marked[task.num].with_state_of(task)
            count += 1
        self._book.keep(list(marked.values()))
        return count
