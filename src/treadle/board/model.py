"""The `Task` and `Board` types, and the loading of tasks from the store."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from treadle.agents import actors
from treadle.agents.actors import LAPSED, Actor
from treadle.board import fields
from treadle.board.workflow import Workflow
from treadle.errors import BadInput, NotFound, Refused
from treadle.platform import system
from treadle.projects import resolve
from treadle.projects.resolve import ProjectLocation
from treadle.store.database import BATCH_SIZE, Database, batched, placeholders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.board.work import Work
    from treadle.projects.config import Config
    from treadle.request.context import RequestContext
    from treadle.store.database import Row
    from treadle.store.journal import Author

DEFAULT_PRIORITY = 2
_COLUMNS = (
    "num, rev, created_at, updated_at, status, priority, parent, assignee, claimed_at, minutes,"
    f" repository, touches, is_exclusive, title, {', '.join(f.column for f in fields.FIELDS)}"
)
_SCALAR_COLUMNS = tuple((field.name, field.column) for field in fields.SCALARS)
_JOURNAL_ORDER = (*(f.name for f in fields.SCALARS if f is not fields.BAND), fields.BAND.name)
"""The order in which events list the scalar fields."""


def task_id(num: int) -> str:
    return f"T-{num:04d}"


def task_number(reference: str) -> int | None:
    """Return the number in `T-0012`, `t12` or `12`, or None if it is not such an id."""
    match = re.fullmatch(r"(?:[Tt]-?|#)?([0-9]{1,9})", reference.strip())
    return int(match[1]) if match else None


class Task(fields.FieldAttributes):
    """A task in memory. Change its attributes, and `changes.save` stores the difference."""

    def __init__(self, row: Row, holder: Actor | None) -> None:
        self.num: int = row["num"]
        self.id = task_id(self.num)
        self.rev: int = row["rev"]
        self.created_at: int = row["created_at"]
        self.updated_at: int = row["updated_at"]
        self.title: str = row["title"]
        self.status: str = row["status"]
        self.priority: int = row["priority"]
        self.parent: int | None = row["parent"]
        for name, column in _SCALAR_COLUMNS:
            setattr(self, name, row[column])
        for field in fields.LISTS:
            setattr(self, field.name, field.from_column(row[field.column]))
        self.holder = holder
        self.claimed_at: int | None = row["claimed_at"]
        self.minutes: int | None = row["minutes"]
        self.repository: str | None = row["repository"]
        self.touches: list[str] = [] if row["touches"] == "[]" else json.loads(row["touches"])
        self.exclusive = bool(row["is_exclusive"])
        self.labels: list[str] = []
        self.after: list[int] = []
        """The numbers of the tasks that it depends on."""
        self.blockers: list[int] = []
        """The tasks in `after` that have not succeeded."""
        self.questions: list[str] = []
        """The ids of the open questions that block it."""
        self.stored: dict[str, object] = {}
        """Its `state` as last loaded or saved. Empty for a task that is not saved yet."""
        self.stored_holder = holder

    @classmethod
    def blank(cls, num: int, title: str, status: str) -> Task:
        """Return a new task that is not saved yet."""
        row: dict[str, object] = dict.fromkeys(_COLUMNS.split(", "))
        row |= {"num": num, "rev": 0, "title": title, "status": status, "touches": "[]"}
        return cls(row | {"priority": DEFAULT_PRIORITY, "created_at": system.now()}, None)

    def state(self) -> dict[str, object]:
        """Return all that the journal records about a task, apart from its body."""
        state: dict[str, object] = {
            "title": self.title,
            "status": self.status,
            "priority": self.priority,
            "parent": self.parent,
        }
        for name in _JOURNAL_ORDER:
            state[name] = getattr(self, name)
        for field in fields.LISTS:
            state[field.name] = [*getattr(self, field.name)]
        state["assignee"] = self.holder and self.holder.id
        state["claimed_at"] = self.claimed_at
        state["minutes"] = self.minutes
        state["repository"] = self.repository
        state["touches"] = [*self.touches]
        state["exclusive"] = self.exclusive
        state["labels"] = sorted(self.labels) if self.labels else []
        state["after"] = sorted(self.after) if self.after else []
        return state

    def has_checks(self) -> bool:
        return bool(self.checks or self.hidden_checks)

    def is_blocked(self) -> bool:
        return bool(self.blockers or self.questions)

    def claim_liveness(self) -> str | None:
        """Return LIVE, SILENT or LAPSED for the task's claim, or None if it has no holder."""
        return self.holder.claim_liveness(self.minutes) if self.holder else None

    def is_held_by(self, actor: Actor) -> bool:
        return self.holder is not None and self.holder.id == actor.id

    def other_holder(self, actor: Actor) -> Actor | None:
        """Return the holder, if that is not `actor` and the claim has not lapsed."""
        return None if self.is_held_by(actor) or self.claim_liveness() == LAPSED else self.holder


class Board:
    """One project's board, as one actor uses it."""

    def __init__(
        self,
        db: Database,
        context: RequestContext,
        location: ProjectLocation,
        actor: Actor,
        workflow: Workflow | None = None,
        lease_minutes: int | None = None,
    ) -> None:
        self.db = db
        self.context, self.home = context, context.home
        self.location = location
        self.project = location.project
        self.actor = actor
        self.workflow = workflow or Workflow.from_json(location.workflow)
        self.lease_minutes = lease_minutes or actors.LEASE_MINUTES
        """The lease on sessions' new claims."""
        self.settings: Config = {}
        """In an operation: the caller's personal settings, overridden by the project's."""
        self.new_work_refusal: Refused | None = None
        """The refusal of new tasks and runs for this caller, found before the transaction."""
        self.found_work: dict[int, Work | None] = {}
        """The code of each task that the operation hands in, read before the transaction."""
        self.unread_work: set[int] = set()
        """The tasks among them whose author's checkout is out of reach."""
        self.work_warnings: list[str] = []
        """What the author of that code should hear."""
        self.landed_commits: set[str] = set()
        """The handed-in commits that git showed in the target, before the transaction."""

    @property
    def author(self) -> Author:
        """The actor, as the author of journal events."""
        return self.actor.as_author(self.context)

    def for_project(self, project: str) -> Board:
        """Return the same actor's board in a project that exists."""
        location = self.location if project == self.project else resolve.by_id(self.db, project)
        assert location is not None
        return Board(self.db, self.context, location, self.actor)

    def as_actor(self, actor: str, db: Database | None = None) -> Board:
        """Return the same board for another actor, perhaps on another connection."""
        db = db or self.db
        other = actors.get(db, actor)
        return Board(db, self.context, self.location, other, self.workflow, self.lease_minutes)

    def select(self, clause: str, *parameters: object) -> list[Task]:
        """Return the tasks that fit an SQL condition, which may end in ORDER BY and LIMIT."""
        rows = self.db.query(
            f"SELECT {_COLUMNS} FROM tasks WHERE project = ? AND {clause}",
            self.project,
            *parameters,
        )
        return [task for batch in batched(rows) for task in self._load(batch)]

    def iter_tasks(self) -> Iterator[Task]:
        """Yield every task by number, with only a batch of them in memory."""
        last = 0
        while tasks := self.select(f"num > ? ORDER BY num LIMIT {BATCH_SIZE}", last):
            yield from tasks
            last = tasks[-1].num

    def get_many(self, nums: list[int]) -> list[Task]:
        """Return those of these tasks that exist, in the order given."""
        batches = batched(nums)
        by_num = {
            t.num: t
            for batch in batches
            for t in self.select(f"num IN {placeholders(batch)}", *batch)
        }
        return [by_num[num] for num in nums if num in by_num]

    def _load(self, rows: list[Row]) -> list[Task]:
        holders = actors.by_ids(self.db, {row["assignee"] for row in rows if row["assignee"]})
        tasks = {row["num"]: Task(row, holders.get(row["assignee"])) for row in rows}
        for row in self.db.query(
            "SELECT task, blocker, blocker_status FROM dependencies"
            f" WHERE project = ? AND task IN {placeholders(tasks)} ORDER BY task, blocker",
            self.project,
            *tasks,
        ):
            tasks[row["task"]].after.append(row["blocker"])
            if row["blocker_status"] not in self.workflow.successes:
                tasks[row["task"]].blockers.append(row["blocker"])
        for row in self.db.query(
            f"SELECT task, label FROM labels WHERE project = ? AND task IN {placeholders(tasks)}",
            self.project,
            *tasks,
        ):
            tasks[row["task"]].labels.append(row["label"])
        for row in self.db.query(
            "SELECT task, question FROM holds WHERE project = ?"
            f" AND task IN {placeholders(tasks)} AND is_open = 1 ORDER BY task, question",
            self.project,
            *tasks,
        ):
            tasks[row["task"]].questions.append(f"Q-{row['question']:04d}")
        for task in tasks.values():
            task.labels.sort()
            task.stored = task.state()
        return list(tasks.values())

    def _no_such_task_error(self, name: str) -> NotFound:
        return NotFound(
            "no_such_task",
            f"There is no task {name} in the project {self.project}.",
            "See `treadle task list --all`.",
            "See task_list(all=true).",
        )

    def _resolve_number(self, reference: str) -> int:
        """Return the number for a task id or an imported alias. Treadle's own ids always win."""
        if (num := task_number(reference)) is not None:
            return num
        from treadle.board import aliases  # every hook loads this module

        if (num := aliases.find_task(self.db, self.project, reference)) is not None:
            return num
        if aliases.has_any(self.db, self.project):  # with aliases, any word may be an id
            raise self._no_such_task_error(repr(reference[:80]))
        raise BadInput(
            "invalid_id",
            f"{reference[:80]!r} is not a task id.",
            "Ids look like T-0001; `treadle task list` shows them.",
            "Ids look like T-0001; task_list() shows them.",
        )

    def get(self, reference: str | int) -> Task:
        """Return the task with this number, id or imported alias."""
        num = reference if isinstance(reference, int) else self._resolve_number(reference)
        tasks = self.select("num = ?", num)
        if not tasks:
            raise self._no_such_task_error(task_id(num))
        return tasks[0]

    def body(self, task: Task) -> str:
        sql = "SELECT body FROM tasks WHERE project = ? AND num = ?"
        return str(self.db.value(sql, self.project, task.num) or "")

    def held_tasks(self, clause: str = "1 = 1", *parameters: object) -> list[Task]:
        """Return the open tasks that have a holder, lapsed or not, and fit an SQL condition."""
        # Sorted here: ORDER BY would make SQLite scan all tasks instead of the held ones.
        return self._only_open(self.select(f"assignee IS NOT NULL AND {clause}", *parameters))

    def held_tasks_among(self, query: str, *parameters: object) -> list[Task]:
        """Return the open, held tasks among the few whose numbers an SQL query gives."""
        # `|| ''` keeps SQLite from starting at the held tasks, of which there may be thousands.
        return self._only_open(
            self.select(f"assignee || '' != '' AND num IN ({query})", *parameters)
        )

    def _only_open(self, tasks: list[Task]) -> list[Task]:
        return sorted((t for t in tasks if not self.is_closed(t)), key=lambda task: task.num)

    def own_tasks(self) -> list[Task]:
        """Return the open tasks that the board's actor holds."""
        return self.held_tasks("assignee = ?", self.actor.id)

    def is_closed(self, task: Task) -> bool:
        return task.status in self.workflow.terminal

    def is_ready(self, task: Task) -> bool:
        """Return whether anyone may start the task now.

        A track is never ready: its work is in its deliverables.
        """
        if task.band or task.is_blocked():
            return False
        return self.is_claimable(task.status, task.holder, task.minutes)

    def is_claimable(self, status: str, holder: Actor | None, minutes: int | None) -> bool:
        """Return whether an unblocked task is ready, in this status and under this claim."""
        if holder is None:
            return status in self.workflow.waiting
        return self.workflow.is_unfinished(status) and holder.claim_liveness(minutes) == LAPSED
