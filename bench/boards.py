"""Generated boards of any size with the same proportions, written quickly to a store."""

import json
import random
import subprocess
from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate, islice, product, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from measure import TREADLE
from speed import AGENTS, NOUNS, VERBS

from treadle import Client
from treadle.agents import actors
from treadle.board import readiness_index, search
from treadle.board.model import Board, Task
from treadle.operations.core.executor import Executor
from treadle.platform import system
from treadle.store import journal
from treadle.store.database import placeholders

RARE, RARE_TASKS = "zeppelin", 20
"""A word, and the number of open tasks that contain it whatever the board's size."""
COMMON = "login"
"""A word that is in a tenth of the titles, and in more of the bodies."""
EVENTS_PER_TASK = 10
PEOPLE = [f"person{number}" for number in range(20)]

_WEIGHTS = {"done": 57, "cancelled": 3, "review": 2, "running": 1, "assigned": 4, "backlog": 33}
_WORDS = ["".join(w) for w in product(*["bdfgkmnprstv", "aeiou"] * 2, "lmn")]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
_BATCH_SIZE = 100
"""The number of tasks whose events are interleaved in the journal."""

Event = tuple[journal.Author, str, dict[str, Any], dict[str, str], int]


class TaskSpec(NamedTuple):
    """A generated task, independent of the tool that will store it."""

    num: int
    title: str
    body: str
    priority: int
    label: str
    status: str
    holder: str | None
    after: list[int]
    notes: list[str]


class BenchProject(NamedTuple):
    """A repository with its own home and store."""

    repository: Path
    home: Path

    def command(self, *arguments: str) -> list[str]:
        return [TREADLE, "-C", str(self.repository), "--home", str(self.home), *arguments]

    def client(self, handle: str | None = None) -> Client:
        return Client(self.repository, home=self.home, handle=handle)


def generate_tasks(count: int) -> Iterator[TaskSpec]:
    """Generate tasks. Two thirds of the backlog have dependencies, and about half of those wait."""
    rng = random.Random(0)
    statuses, rare = [""], 0

    def prose(length: int) -> str:
        return " ".join(rng.choices(_WORDS, cum_weights=_ZIPF, k=length))

    for num in range(1, count + 1):
        (kind,) = rng.choices(list(_WEIGHTS), list(_WEIGHTS.values()))
        statuses.append(status := "backlog" if kind == "assigned" else kind)
        body = f"{' '.join(rng.choices(VERBS + NOUNS, k=3))} {prose(40)}"
        if status == "backlog" and rare < min(num * (RARE_TASKS + 1) // count, RARE_TASKS):
            body, rare = f"{body} {RARE}", rare + 1
        earlier = range(max(num - 200, 1), num)
        after = rng.sample(earlier, min(rng.randrange(3), len(earlier)))
        yield TaskSpec(
            num,
            f"{rng.choice(VERBS)} the {rng.choice(NOUNS)} of {prose(2)}",
            body,
            rng.randrange(5),
            rng.choice(VERBS).replace(" ", "-"),
            status,
            rng.choice(PEOPLE) if kind in ("assigned", "running") else None,
            sorted(other for other in after if status == "backlog" or statuses[other] == "done"),
            [prose(10) for _ in range(2)],
        )


def _task_events(
    task: Task, spec: TaskSpec, author: journal.Author, holder: journal.Author | None
) -> Iterator[Event]:
    """Yield a task's events, padded with agents' reports to `EVENTS_PER_TASK`."""

    def step(action: str, texts: dict[str, str], **changed: object) -> Event:
        task.rev += 1
        data: dict[str, Any] = {"rev": task.rev, "set": changed}
        if "status" in changed and action != "create":
            data["from"], task.status = task.status, str(changed["status"])
        return author, f"task.{action}", data, texts, task.num

    task.priority, task.labels, task.after = spec.priority, [spec.label], spec.after
    state = {name: value for name, value in task.state().items() if name != "title"}
    yield step("create", {"title": task.title, "body": spec.body}, **state)
    claim = {"assignee": (holder or author).id, "claimed_at": task.created_at}
    if spec.status not in ("backlog", "cancelled"):
        yield step("claim", {}, status="running", **claim)
    elif holder:
        yield step("assign", {}, **claim)
    for note in spec.notes:
        yield step("note", {"note": note})
    if spec.status in ("review", "done"):
        yield step("finish", {}, status="review", assignee=None, claimed_at=None)
    if spec.status in ("done", "cancelled"):
        yield step("move", {}, status=spec.status)
    for _ in range(EVENTS_PER_TASK - task.rev):
        yield author, "agent.report", {}, {"stage": f"working on {task.id}"}, 0


def _store_batch(board: Board, specs: list[TaskSpec], at: int, statuses: dict[int, str]) -> None:
    db, project = board.db, board.project
    people = {
        handle: actors.get_or_create(db, handle).as_author(board.context) for handle in PEOPLE
    }
    tasks, histories, rows = [], [], []
    for spec in specs:
        task, holder = Task.blank(spec.num, spec.title, "backlog"), people.get(spec.holder)
        task.created_at, statuses[task.num] = at, spec.status
        author = people[PEOPLE[task.num % len(PEOPLE)]]
        histories.append(list(_task_events(task, spec, author, holder)))
        tasks.append((task, [spec.body, *spec.notes]))
        claim = (holder and holder.id, holder and at, "[]", 0)
        columns = (task.status, task.priority, task.title, spec.body)
        rows.append((project, task.num, task.rev, at, at, *columns, *claim))
    batch = journal.Batch(db, project)
    for turn in zip_longest(*histories):
        for author, kind, data, texts, num in turn:
            batch.add(author, kind, data, texts, num or None, at)
    batch.flush()
    db.run_many(
        "INSERT INTO tasks (project, num, rev, created_at, updated_at, status, priority, title,"
        f" body, assignee, claimed_at, touches, is_exclusive) VALUES {placeholders(rows[0])}",
        rows,
    )
    db.run_many("INSERT INTO labels VALUES (?, ?, ?)", [(project, p.num, p.label) for p in specs])
    db.run_many(
        "INSERT INTO dependencies VALUES (?, ?, ?, ?, ?)",
        [(project, p.num, other, p.status, statuses[other]) for p in specs for other in p.after],
    )
    search.index_new(board, tasks)


def fill(folder: Path, count: int) -> BenchProject:
    """Create a project with a task for each minute up to now, and eight agents' reservations."""
    project = BenchProject(folder / "shop", folder / "home")
    subprocess.run(["git", "init", "--quiet", project.repository], check=True)
    with project.client() as client:
        client.init()
    remaining, statuses, began = generate_tasks(count), {}, system.now() - count * 60_000
    with closing(Executor(str(project.repository), home=str(project.home))) as executor:
        board = executor.open_board(writes=True)
        while specs := list(islice(remaining, _BATCH_SIZE)):
            with board.db.write(board.project, durable=False):
                _store_batch(board, specs, began + specs[-1].num * 60_000, statuses)
        with board.db.write(board.project):
            readiness_index.update(board.db, board.project)
    for agent in range(AGENTS):
        with project.client(f"agent{agent}") as client:
            client.claim(next=True, touches=[f"src/part{agent}/**"], exclusive=True)
    return project


def hook_payload(project: BenchProject, event: str, tool: str = "", path: str = "") -> str:
    payload = {"session_id": "bench", "cwd": str(project.repository), "hook_event_name": event}
    tool_input = {"file_path": str(project.repository / path)}
    return json.dumps(payload | {"tool_name": tool, "tool_input": tool_input, "prompt": "Go on"})
