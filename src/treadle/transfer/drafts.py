"""A record as the task that it would be on this board."""

from msgspec.structs import replace

from treadle import system
from treadle.agents.actors import LEASE_MINUTES
from treadle.board import fields
from treadle.board.model import DEFAULT_PRIORITY, Board, Task
from treadle.text import MINUTE
from treadle.transfer import people
from treadle.transfer.people import People
from treadle.transfer.records import Reading, Record, Step
from treadle.transfer.statuses import Statuses


class Drafter:
    def __init__(
        self, board: Board, reading: Reading, statuses: Statuses, numbers: dict[str, int]
    ) -> None:
        self._board, self._reading, self._statuses = board, reading, statuses
        self.numbers = numbers
        """Of tasks, by their ids in the source, in lower case."""
        self.people = People(board.db, reading.store == board.db.id)
        self.now = system.now()

    def _hold(self, task: Task, record: Record, name: str) -> None:
        """An assignment that kept nobody away there is a lapsed claim, which keeps nobody away."""
        claim, long_ago = record.claim, self.now - (LEASE_MINUTES + 1) * MINUTE
        seen_at = min(task.updated_at, long_ago)
        given = [step.at for step in record.past if step.assignee == people.shown(name)]
        task.claimed_at = (given and given[-1]) or task.updated_at
        if claim:
            task.claimed_at, task.minutes = claim.since, claim.minutes
            task.repository, task.touches = claim.repository, list(claim.touches)
            task.exclusive = claim.exclusive
            if claim.lapsed:
                task.minutes = min(claim.minutes or LEASE_MINUTES, LEASE_MINUTES)
            else:
                seen_at = self.now
        elif record.stage == "waiting" and not self._reading.claims_waiting:
            task.minutes = LEASE_MINUTES
        task.holder = self.people.actor(name, seen_at)

    def task(self, record: Record) -> Task:
        status = self._statuses.of(record.status, record.stage)
        task = Task.blank(self.numbers[record.id.lower()], record.title, status)
        times = [at for at in (record.created, record.updated, *(s.at for s in record.past)) if at]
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
            self._hold(task, record, record.assignee)
        return task

    def step(self, step: Step, when: int) -> Step:
        """In our statuses, and at `when` if the source gives no time."""
        own = self._statuses.in_history
        before, after = step.before and own(step.before), step.after and own(step.after)
        return replace(step, at=step.at or when, before=before, after=after, task=0)

    def assignment(self, record: Record, past: list[Step], when: int) -> list[Step]:
        """The step that its assignee implies, unless the past names them."""
        name = record.assignee and people.shown(record.assignee)
        if not name or any(s.assignee and people.are_one(s.assignee, name) for s in past):
            return []
        return [Step("assign", when, people.UNKNOWN, assignee=name)]

    def past(self, record: Record, task: Task) -> list[Step]:
        """With the steps that its author and assignee imply, and a revision each."""
        past = [self.step(step, task.updated_at) for step in record.past]
        if not any(step.action == "create" for step in past):
            past.insert(0, Step("create", task.created_at, people.shown(record.author)))
        if not any(step.assignee for step in past):
            past[1:1] = self.assignment(record, past, task.created_at)
        elif not task.holder:
            past += self.assignment(record, past, task.updated_at)
        task.rev = record.rev or len(past)
        for place, step in enumerate(past, 1):
            step.rev = step.rev or min(place, task.rev)
        return past
