"""Putting a reading on a board, inside one transaction."""

from msgspec import Struct
from msgspec.structs import replace

from treadle.agents.actors import RUN
from treadle.board import piles
from treadle.board.model import Board, task_number
from treadle.errors import Refused
from treadle.text import plural
from treadle.transfer import arrival, edges, talk
from treadle.transfer.deletions import Deletions
from treadle.transfer.drafts import Drafter
from treadle.transfer.entries import Entry
from treadle.transfer.files import Progress
from treadle.transfer.ledger import Ledger
from treadle.transfer.merging import OLDER, Merge
from treadle.transfer.records import Reading, Record, Remark
from treadle.transfer.statuses import Statuses

_BATCH = 1000
_HIGHEST_WISH = 999_999


class Outcome(Struct):
    """Counts of tasks. What was skipped or is worth a warning is added to the reading."""

    created: int = 0
    updated: int = 0
    unchanged: int = 0
    others: int = 0
    """The messages, notices and questions that were added."""
    statuses: list[str] = []


def _numbers(board: Board, news: list[Record]) -> dict[str, int]:
    """Each gets the number that it had, if no task has it. The rest follow, oldest first."""
    taken = set(board.db.column("SELECT num FROM tasks WHERE project = ?", board.project))
    numbers, rest = {}, []
    for record in news:
        wish = record.number or task_number(record.id) or 0
        if 0 < wish <= _HIGHEST_WISH and wish not in taken:
            numbers[record.id.lower()] = wish
            taken.add(wish)
        else:
            rest.append(record)
    rest.sort(key=lambda record: record.created or 0)
    first = max(taken, default=0) + 1
    return numbers | {record.id.lower(): num for num, record in enumerate(rest, first)}


class _Import:
    def __init__(self, board: Board, reading: Reading, progress: Progress) -> None:
        self.board, self.reading, self.progress = board, reading, progress
        self.is_empty = not board.db.one(
            "SELECT 1 FROM tasks WHERE project = ? LIMIT 1", board.project
        )
        self.ledger = Ledger(board, reading)
        self.deletions = Deletions(board, reading, self.ledger)
        edges.mend(reading, self.ledger.earlier)
        statuses = Statuses(board, reading, self.is_empty)
        self.cancelled = statuses.of("cancelled", "cancelled") if self.deletions.to_cancel else ""
        self.outcome = Outcome(statuses=statuses.publish(board))
        self.known = self.ledger.known
        self.news = [record for record in reading.records if record.id not in self.known]
        numbers = self.ledger.earlier | {id.lower(): e.task for id, e in self.known.items()}
        self.drafter = Drafter(board, reading, statuses, numbers | _numbers(board, self.news))
        self.news.sort(key=lambda record: self.drafter.numbers[record.id.lower()])

    def _tell_of(self, names: arrival.Names) -> None:
        if names.displaced:
            record, task, alias = names.displaced[0]
            now = f"{task.id}, or {alias}" if alias else task.id
            count = plural(len(names.displaced), "old id")
            reason = f"Other tasks here go by {count}. For example, {record.id} is now {now}."
            self.reading.warnings.append(Remark("id_taken", reason))

    def create(self) -> None:
        board, drafter, links = self.board, self.drafter, []
        names = arrival.Names(board, self.reading.format)
        for at in range(0, len(self.news), _BATCH):
            drafts = [(record, drafter.task(record)) for record in self.news[at : at + _BATCH]]
            for _, task in drafts:
                task.exclusive &= self.is_empty  # or it might overlap another's reservation
                links += [(task.num, task.status, blocker) for blocker in task.after]
            news = [(record, task, drafter.past(record, task)) for record, task in drafts]
            arrival.store(board, self.reading.format, news, names)
            self.ledger.keep([self.ledger.entry(record, task) for record, task in drafts])
            self.outcome.created += len(drafts)
            self.progress("Importing", self.outcome.created, len(self.reading.records))
        arrival.link(board, links)
        piles.sort_arrivals(board.db, board.project)
        self._tell_of(names)

    def _skip(self, record: Record, code: str, reason: str) -> None:
        self.reading.skipped.append(Remark(code, reason, record.id, record.where))

    def _update(self, record: Record, was: Entry) -> Entry:
        """Returns the entry to keep."""
        theirs = self.drafter.task(record)
        theirs.exclusive = False
        now = self.ledger.entry(record, theirs)
        if was.versions.endswith(now.versions) and was.gone is None:
            self.outcome.unchanged += 1
            updated, saved = max(was.updated, now.updated), max(was.saved, now.saved)
            return replace(was, updated=updated, saved=saved, source=now.source)
        merge = Merge(self.board, record, theirs, was, now, self.reading.allows_secrets)
        news = merge.news(self.drafter)
        is_older = merge.is_older(news)
        if is_older and not (merge.changed or news):
            self.outcome.unchanged += 1
            return was
        if is_older:
            self._skip(record, *OLDER)
            return was
        try:
            has_changed = merge.apply(news)
        except Refused as error:
            self._skip(record, error.code, error.message)
            return was
        self.reading.warnings += merge.remarks
        self.outcome.updated += has_changed
        self.outcome.unchanged += not has_changed
        return replace(now, versions=f"{was.versions} {now.versions}".strip())

    def update(self) -> None:
        records, entries = self.reading.records, []
        known = (record for record in records if record.id in self.known)
        for count, record in enumerate(known, len(self.news) + 1):
            if (entry := self._update(record, self.known[record.id])) != self.known[record.id]:
                entries.append(entry)
            if count % _BATCH == 0 or count == len(records):
                self.progress("Importing", count, len(records))
        self.ledger.keep(entries)


def apply(board: Board, reading: Reading, progress: Progress) -> Outcome:
    """The reading has been through `fitting`."""
    if board.actor.kind == RUN:
        message = "A run may add tasks and leave notes, but not import a board."
        raise Refused("run_owns_task", message, "Leave your work in the files.")
    work = _Import(board, reading, progress)
    work.outcome.updated = work.deletions.apply(work.cancelled)
    with board.db.in_bulk():
        work.create()
    work.update()
    work.outcome.others = talk.add(board, reading, work.drafter)
    work.drafter.people.settle()
    return work.outcome
