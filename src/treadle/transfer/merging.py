"""Bringing a task up to date with its record. What was changed here since is kept."""

from collections import defaultdict

from treadle.board import changes, history, relations
from treadle.board.model import Board, Task, task_id
from treadle.errors import BadInput, Refused
from treadle.privacy.findings import MARKER
from treadle.store import journal
from treadle.transfer import entries, fitting, withholding
from treadle.transfer.drafts import Drafter
from treadle.transfer.entries import FIELDS, STATE, Entry
from treadle.transfer.records import Record, Remark, Stage, Step
from treadle.transfer.statuses import stage_in

_PROGRESS: dict[Stage, int] = {"active": 1, "review": 2, "done": 3, "cancelled": 3}
_CLAIM = ("holder", "claimed_at", "minutes", "repository", "touches", "exclusive")
OLDER = "older", "The board has a later version of it."


def copy_claim(source: Task, target: Task) -> None:
    for name in _CLAIM:
        setattr(target, name, getattr(source, name))


class Merge:
    """`theirs` is the record as a task. `was` is the last import's entry, and `now` this one's."""

    def __init__(
        self, board: Board, record: Record, theirs: Task, was: Entry, now: Entry, reveals: bool
    ) -> None:
        """`reveals` lets the record's text replace what an earlier import withheld."""
        self.board, self.record, self.theirs, self.was, self.now = board, record, theirs, was, now
        self.task = board.get(theirs.num)
        body, events = board.body(self.task), journal.about(board.db, board.project, theirs.num)
        self._here = entries.digests(self.task, body)
        self._past = history.steps(events)
        self._is_redacted = any(event.amended_by for event in events)
        self._reveals = reveals and not self._is_redacted
        self._base = was.digests() if was.fields else self._here | self._unseen_changes()
        there = now.digests()
        self.changed = {n for n in FIELDS if there[n] not in (self._base[n], self._here[n])}
        texts = {"title": (self.task.title, record.title), "body": (body, record.body)}
        self.changed -= {name for name in texts if self._is_same_text(*texts[name])}
        self.remarks: list[Remark] = []

    def _is_same_text(self, ours: str, theirs: str) -> bool:
        """Apart from line ends, and from what was withheld or redacted."""
        ours = fitting.text(ours)
        return (
            ours == theirs
            or withholding.is_masked(theirs, ours)
            or (not self._reveals and withholding.is_masked(ours, theirs))
        )

    def _unseen_changes(self) -> dict[str, str]:
        """With no earlier import to go by, the steps that the record lacks tell what is ours."""
        seen, names = {self.theirs.created_at, *(s.at for s in self.record.past)}, set[str]()
        for step in (step for step in self._past if step.at not in seen):
            names.update(step.fields, STATE if step.after or step.assignee or step.former else ())
        if self._is_redacted:  # which is no step
            texts = self.task.state() | {"body": self.board.body(self.task)}
            names.update(name for name in texts if MARKER in str(texts[name]))
        return dict.fromkeys(names.intersection(FIELDS), "")

    def _remark(self, code: str, reason: str) -> None:
        self.remarks.append(Remark(code, reason, self.record.id, self.record.where))

    def _goes_back(self) -> bool:
        stages = (stage_in(self.board.workflow, t.status) for t in (self.theirs, self.task))
        theirs, ours = (_PROGRESS.get(stage, 0) for stage in stages)
        return (
            "status" in self.changed
            and self._base["status"] == self._here["status"]
            and theirs < ours
        )

    def is_older(self, news: list[Step]) -> bool:
        """Where the times do not tell, a state that was seen before is, and so is a step back."""
        was, now = self.was, self.now
        if not was.fields:
            return now.updated <= self.task.updated_at and not news
        if was.gone is not None:
            return False  # the source has it again, or it would not have come this far
        if (now.updated, now.saved) != (was.updated, was.saved):
            return (now.updated, now.saved) < (was.updated, was.saved)
        return now.versions in was.versions.split() or self._goes_back()

    def news(self, drafter: Drafter) -> list[Step]:
        """The steps that the task's history lacks. One with no time is known by its words."""
        known: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        for step in self._past:
            for at in {step.at, 0}:
                known[step.action, at].append(step.note or "")
        news = []
        for step in self.record.past:
            notes, note = known[step.action, step.at], step.note or ""
            same = (ours for ours in notes if self._is_same_text(ours, note))
            if (found := note if note in notes else next(same, None)) is not None:
                notes.remove(found)
            elif step.action not in ("create", history.IMPORT):
                news.append(drafter.step(step, self.theirs.updated_at))
        if not self.theirs.holder:  # a closed task has none, so only its history can name it
            news[:0] = drafter.assignment(self.record, [*self._past, *news], self.theirs.updated_at)
        for step in news:
            step.rev = self.task.rev + 1
        return news

    def _relate(self, name: str) -> None:
        board, task, theirs = self.board, self.task, self.theirs
        was = task.parent
        if name == "after":
            task.after = [num for num in task.after if num in theirs.after]
        for num in theirs.after if name == "after" else [theirs.parent]:
            try:
                relate = relations.add_dependency if name == "after" else relations.set_parent
                relate(board, task, task_id(num) if num else "")
            except (Refused, BadInput) as error:
                task.parent = was
                self._remark(error.code, error.message)

    def apply(self, news: list[Step]) -> bool:
        """Returns whether the task changed. A gate may refuse."""
        task, changed_here = self.task, {n for n in self._here if self._here[n] != self._base[n]}
        kept = self.changed & (changed_here | (STATE if changed_here & STATE else set()))
        if kept:
            reason = f"{task.id} was changed here too, and keeps its {', '.join(sorted(kept))}."
            self._remark("changed_here", reason)
        taken = self.changed - kept
        for name in sorted(taken - {"body", "assignee"}):
            if name in ("parent", "after"):
                self._relate(name)
            else:
                setattr(task, name, getattr(self.theirs, name))
        if taken & STATE:
            copy_claim(self.theirs, task)
        body = self.record.body if "body" in taken else None
        past = history.packed(news) if news else None
        return changes.save(self.board, task, history.IMPORT, body=body, past=past) is not None
