"""Boards of any size with the same make-up, and filling a store with one quickly."""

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
from treadle.agents.actors import Actor
from treadle.board import readiness_index, search
from treadle.board.model import Board, Task
from treadle.operations.core.executor import Executor
from treadle.platform import system
from treadle.store import journal
from treadle.store.database import placeholders

RARE, RARE_TASKS = "zeppelin", 20
"""A word of so many open tasks, whatever the board's size."""
COMMON = "login"
"""A word of a tenth of the titles, and of more bodies."""
EVENTS_A_TASK = 10
PEOPLE = [f"person{number}" for number in range(20)]

_MIX = {"done": 57, "cancelled": 3, "review": 2, "running": 1, "assigned": 4, "backlog": 33}
_WORDS = ["".join(w) for w in product(*["bdfgkmnprstv", "aeiou"] * 2, "lmn")]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
_AT_ONCE = 100
"""So many tasks have their events mixed in the journal."""

Event = tuple[Actor, str, dict[str, Any], dict[str, str], int]


class Planned(NamedTuple):
    num: int
    title: str
    body: str
    priority: int
    label: str
    status: str
    holder: str | None
    after: list[int]
    notes: list[str]


class Copy(NamedTuple):
    """A repository with a store of its own."""

    repository: Path
    home: Path

    def command(self, *arguments: str) -> list[str]:
        return [TREADLE, "-C", str(self.repository), "--home", str(self.home), *arguments]

    def client(self, handle: str | None = None) -> Client:
        return Client(self.repository, home=self.home, handle=handle)


def plan(count: int) -> Iterator[Planned]:
    """Two in three tasks of the backlog come after others, and about half of those are blocked."""
    chance = random.Random(0)
    statuses, rare = [""], 0

    def prose(length: int) -> str:
        return " ".join(chance.choices(_WORDS, cum_weights=_ZIPF, k=length))

    for num in range(1, count + 1):
        (kind,) = chance.choices(list(_MIX), list(_MIX.values()))
        statuses.append(status := "backlog" if kind == "assigned" else kind)
        body = f"{' '.join(chance.choices(VERBS + NOUNS, k=3))} {prose(40)}"
        if status == "backlog" and rare < min(num * (RARE_TASKS + 1) // count, RARE_TASKS):
            body, rare = f"{body} {RARE}", rare + 1
        earlier = range(max(num - 200, 1), num)
        after = chance.sample(earlier, min(chance.randrange(3), len(earlier)))
        yield Planned(
            num,
            f"{chance.choice(VERBS)} the {chance.choice(NOUNS)} of {prose(2)}",
            body,
            chance.randrange(5),
            chance.choice(VERBS).replace(" ", "-"),
            status,
            chance.choice(PEOPLE) if kind in ("assigned", "running") else None,
            sorted(other for other in after if status == "backlog" or statuses[other] == "done"),
            [prose(10) for _ in range(2)],
        )


def _story(task: Task, planned: Planned, author: Actor, holder: Actor | None) -> Iterator[Event]:
    """Takes the task through its life. What its agents report makes up the number of events."""

    def step(action: str, texts: dict[str, str], **changed: object) -> Event:
        task.rev += 1
        data: dict[str, Any] = {"rev": task.rev, "set": changed}
        if "status" in changed and action != "create":
            data["from"], task.status = task.status, str(changed["status"])
        return author, f"task.{action}", data, texts, task.num

    task.priority, task.labels, task.after = planned.priority, [planned.label], planned.after
    state = {name: value for name, value in task.state().items() if name != "title"}
    yield step("create", {"title": task.title, "body": planned.body}, **state)
    claim = {"assignee": (holder or author).id, "claimed_at": task.created_at}
    if planned.status not in ("backlog", "cancelled"):
        yield step("claim", {}, status="running", **claim)
    elif holder:
        yield step("assign", {}, **claim)
    for note in planned.notes:
        yield step("note", {"note": note})
    if planned.status in ("review", "done"):
        yield step("finish", {}, status="review", assignee=None, claimed_at=None)
    if planned.status in ("done", "cancelled"):
        yield step("move", {}, status=planned.status)
    for _ in range(EVENTS_A_TASK - task.rev):
        yield author, "agent.report", {}, {"stage": f"working on {task.id}"}, 0


def _store(board: Board, some: list[Planned], at: int, statuses: dict[int, str]) -> None:
    db, project = board.db, board.project
    people = {handle: actors.get_or_create(db, handle) for handle in PEOPLE}
    tasks, stories, rows = [], [], []
    for planned in some:
        task, holder = Task.blank(planned.num, planned.title, "backlog"), people.get(planned.holder)
        task.created_at, statuses[task.num] = at, planned.status
        stories.append(list(_story(task, planned, people[PEOPLE[task.num % len(PEOPLE)]], holder)))
        tasks.append((task, [planned.body, *planned.notes]))
        claim = (holder and holder.id, holder and at, "[]", 0)
        what = (task.status, task.priority, task.title, planned.body)
        rows.append((project, task.num, task.rev, at, at, *what, *claim))
    batch = journal.Batch(db, project)
    for turn in zip_longest(*stories):
        for author, kind, data, texts, num in turn:
            batch.add(author, kind, data, texts, num or None, at)
    batch.flush()
    db.run_many(
        "INSERT INTO tasks (project, num, rev, created_at, updated_at, status, priority, title,"
        f" body, assignee, claimed_at, touches, is_exclusive) VALUES {placeholders(rows[0])}",
        rows,
    )
    db.run_many("INSERT INTO labels VALUES (?, ?, ?)", [(project, p.num, p.label) for p in some])
    db.run_many(
        "INSERT INTO dependencies VALUES (?, ?, ?, ?, ?)",
        [(project, p.num, other, p.status, statuses[other]) for p in some for other in p.after],
    )
    search.index_new(board, tasks)


def fill(folder: Path, count: int) -> Copy:
    """A task a minute, up to now. Then eight agents each reserve some paths."""
    made = Copy(folder / "shop", folder / "home")
    subprocess.run(["git", "init", "--quiet", made.repository], check=True)
    with made.client() as client:
        client.init()
    planned, statuses, began = plan(count), {}, system.now() - count * 60_000
    with closing(Executor(str(made.repository), home=str(made.home))) as executor:
        board = executor.open_board(writes=True)
        while some := list(islice(planned, _AT_ONCE)):
            with board.db.write(board.project, durable=False):
                _store(board, some, began + some[-1].num * 60_000, statuses)
        with board.db.write(board.project):
            readiness_index.update(board.db, board.project)
    for agent in range(AGENTS):
        with made.client(f"agent{agent}") as client:
            client.claim(next=True, touches=[f"src/part{agent}/**"], exclusive=True)
    return made


def hook_payload(copy: Copy, event: str, tool: str = "", path: str = "") -> str:
    payload = {"session_id": "bench", "cwd": str(copy.repository), "hook_event_name": event}
    tool_input = {"file_path": str(copy.repository / path)}
    return json.dumps(payload | {"tool_name": tool, "tool_input": tool_input, "prompt": "Go on"})
