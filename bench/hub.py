"""Measure a hub on PostgreSQL, with 200 agents in 20 projects, and when idle.

Each agent repeats one round of work. The same rounds go through a hub, through the library with no
hub, and as the library's own SQL statements replayed, each on a copy of one database. Commits are
flushed to disk. The agents, the hub and the server share this machine's cores.
"""

import argparse
import asyncio
import json
import os
import random
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import psutil
from measure import TREADLE, missed, print_summary, scratch_repository

from treadle import Client, TreadleError
from treadle.hub.state import MAX_THREADS
from treadle.store.database import LOCK_TIMEOUT
from treadle.store.postgres import Postgres

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import postgres

IDLE_TARGET = 0.01
TASKS = 50
PAUSE = 2.0
"""The mean seconds between a throttled agent's calls. A model is seldom as quick."""
NOTE = "The parser now keeps empty fields (src/export/rows.py), and the tests of the export pass."

Call = Callable[[str, dict[str, Any]], Awaitable[Any]]
Step = tuple[str, dict[str, Any]]


class Agent:
    """A simulated agent, which repeats one round of calls."""

    def __init__(self, name: str, repository: Path, colleague: str) -> None:
        self.name, self.repository, self.colleague = name, repository, colleague
        self.token = ""
        self.statements: list[tuple[str, list[tuple[str, tuple[Any, ...]]]]] = []
        """The SQL that each of its calls through the library sent to the server."""

    def rounds(self) -> Generator[Step, Any, None]:
        while True:
            yield "task_list", {"ready": True, "limit": 10}
            claimed = yield "claim", {"next": True, "touches": [f"src/{self.name}"]}
            task = claimed["task"]["id"]
            yield "report", {"stage": "writing tests"}
            yield "task_note", {"task": task, "text": NOTE}
            yield "mail_send", {"text": NOTE, "to": f"@{self.colleague}"}
            if unread := (yield "mail_inbox", {})["items"]:
                yield "mail_ack", {"ids": [message["id"] for message in unread]}
            yield "task_add", {"title": f"Follow up on {task}", "body": NOTE}
            yield "release", {"task": task, "done": True}


class CallStats:
    """The latencies and errors of one measurement's calls."""

    def __init__(self) -> None:
        self.times: dict[str, list[float]] = defaultdict(list)
        self.errors: Counter[str] = Counter()
        self.began = time.perf_counter()

    async def timed(self, name: str, call: Awaitable[Any]) -> Any:
        began = time.perf_counter()
        result = await call
        self.times[name].append((time.perf_counter() - began) * 1000)
        return result

    def report(self, title: str, *, in_detail: bool = False) -> bool:
        elapsed = time.perf_counter() - self.began

        def row(label: str, times: list[float]) -> str:
            centiles = statistics.quantiles(times * 2, n=100, method="inclusive")
            rate = f"{len(times) / elapsed:6,.0f} calls/s"
            return f"{label:32} {rate}  p50 {centiles[49]:7.1f} ms  p99 {centiles[98]:7.1f} ms"

        all_times = [each for times in self.times.values() for each in times]
        errors = f"{dict(self.errors)}  MISSED" if self.errors else "no errors"
        print(f"{row(title, all_times)}  {errors}", flush=True)
        for name, times in self.times.items() if in_detail else ():
            print(row(f"  {name}", times))
        return not self.errors


async def run_agent(
    agent: Agent, call: Call, stats: CallStats, seconds: float, pause: float
) -> None:
    rng, rounds, result = random.Random(agent.name), agent.rounds(), None
    while True:
        await asyncio.sleep(rng.uniform(0, 2 * pause))
        if time.perf_counter() > stats.began + seconds:
            return
        name, arguments = rounds.send(result)
        try:
            result = await stats.timed(name, call(name, arguments))
        except TreadleError as error:
            stats.errors[f"{name}: {error.code}"] += 1
            rounds, result = agent.rounds(), None


async def through_hub(agents: list[Agent], port: int, seconds: float, pause: float) -> CallStats:
    """Run the agents over raw HTTP, since a client library would take much CPU from the hub."""

    async def connected(agent: Agent) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)

        async def call(name: str, arguments: dict[str, Any]) -> Any:
            body = json.dumps(arguments)
            writer.write(
                f"POST /api/v1/{name} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
                f"Authorization: Bearer {agent.token}\r\nContent-Type: application/json\r\n"
                f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            head = await reader.readuntil(b"\r\n\r\n")
            length = head.lower().partition(b"content-length:")[2].split()[0]
            reply = json.loads(await reader.readexactly(int(length)))
            if (status := int(head.split()[1])) != 200:
                raise TreadleError.from_json(reply, status)
            return reply

        with closing(writer):
            await run_agent(agent, call, stats, seconds, pause)

    stats = CallStats()
    await asyncio.gather(*map(connected, agents))
    return stats


async def through_library(agents: list[Agent], seconds: float) -> CallStats:
    """Run the agents through `Client`, and record their SQL.

    Each agent has its own connection. As many work at once as a hub has threads.
    """
    local = threading.local()

    def recorded(method: Callable[..., Any]) -> Callable[..., Any]:
        def record(db: Postgres, *arguments: Any) -> Any:
            copied = tuple(list(each) if isinstance(each, Iterator) else each for each in arguments)
            local.sent.append((method.__name__, copied))
            return method(db, *copied)

        return record

    def run(agent: Agent, name: str, arguments: dict[str, Any]) -> Any:
        agent.statements.append((name, sent := []))
        local.sent = sent
        return getattr(clients[agent], name)(**arguments)

    with ExitStack() as stack:
        clients = {a: stack.enter_context(Client(a.repository, handle=a.name)) for a in agents}
        for client in clients.values():
            client.whoami()
        for method in (Postgres.query, Postgres.run_many, Postgres.roll_back):
            stack.enter_context(mock.patch.object(Postgres, method.__name__, recorded(method)))
        threads = stack.enter_context(ThreadPoolExecutor(MAX_THREADS))
        in_thread, stats = partial(asyncio.get_running_loop().run_in_executor, threads), CallStats()
        await asyncio.gather(
            *(run_agent(a, partial(in_thread, run, a), stats, seconds, 0) for a in agents)
        )
    return stats


async def replay_sql(agents: list[Agent], url: str) -> CallStats:
    """Replay the recorded statements, on as many connections as a hub has."""
    local = threading.local()

    def connect() -> None:
        local.db = stack.enter_context(closing(Postgres(url, LOCK_TIMEOUT)))

    def send(statements: list[tuple[str, tuple[Any, ...]]]) -> None:
        try:
            for method, arguments in statements:
                getattr(local.db, method)(*arguments)
        except TreadleError as error:
            local.db.roll_back()
            if error.code != "store_busy":  # readers skip optional writes, as the library did
                stats.errors[error.message] += 1

    async def replay(agent: Agent) -> None:
        for name, statements in agent.statements:
            await stats.timed(name, loop.run_in_executor(threads, send, statements))

    loop, stats = asyncio.get_running_loop(), CallStats()
    with ExitStack() as stack, ThreadPoolExecutor(MAX_THREADS, initializer=connect) as threads:
        await asyncio.gather(*map(replay, agents))
    return stats


def fill(folder: Path, agents: int, projects: int) -> list[Agent]:
    all_agents = []
    for number in range(projects):
        repository = folder / f"project{number}"
        subprocess.run(["git", "init", "--quiet", repository], check=True)
        names = [f"agent{n}" for n in range(number, agents, projects)]
        team = [Agent(name, repository, names[n - 1]) for n, name in enumerate(names)]
        with Client(repository) as operator:
            operator.init()
            for n in range(TASKS + len(team)):
                operator.task_add(f"Task {n}", body=NOTE)
            for agent in team:
                agent.token = operator.token_create(agent.name)["token"]
        for agent in team:
            with Client(repository, handle=agent.name) as client:
                client.report("starting")
        all_agents += team
    random.Random(0).shuffle(all_agents)  # or a project's agents would all call at the same time
    return all_agents


@contextmanager
def running_hub() -> Iterator[tuple[psutil.Process, int]]:
    command = [TREADLE, "hub", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            origin = json.loads(process.stdout.readline())["origin"]
            yield psutil.Process(process.pid), int(origin.rpartition(":")[2])
        finally:
            process.terminate()


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def measure_idle(process: psutil.Process, seconds: float) -> bool:
    before = cpu_seconds(process)
    time.sleep(seconds)
    share = (cpu_seconds(process) - before) / seconds
    verdict = missed(share < IDLE_TARGET)
    memory = f"{process.memory_info().rss / 1e6:.0f} MB"
    print(f"idle hub: {share:.2%} of a core, {memory} (target {IDLE_TARGET:.0%}){verdict}")
    return share < IDLE_TARGET


def audit_passes(agents: list[Agent]) -> bool:
    with Client(agents[0].repository) as operator:
        audit = operator.audit()
    print("audit after the hub's run:", "ok" if audit["ok"] else f"{audit}  MISSED")
    return audit["ok"]


def measure(server: postgres.Server, folder: Path, options: argparse.Namespace) -> Iterator[bool]:
    def use(database: str) -> str:
        os.environ["TREADLE_DATABASE_URL"] = server.url(database)
        return server.url(database)

    seconds, filled = options.seconds, server.create_store()
    use(filled)
    agents = fill(folder, options.agents, options.projects)

    use(server.create_database(filled))
    with running_hub() as (process, port):
        before = cpu_seconds(process)
        stats = asyncio.run(through_hub(agents, port, seconds, 0))
        yield stats.report("hub, unthrottled", in_detail=True)
        each = (cpu_seconds(process) - before) * 1000 / sum(map(len, stats.times.values()))
        print(f"the hub's own CPU time: {each:.2f} ms a call")
        yield audit_passes(agents)
    use(server.create_database(filled))
    yield asyncio.run(through_library(agents, seconds)).report("library, unthrottled")
    url = use(server.create_database(filled))
    yield asyncio.run(replay_sql(agents, url)).report("bare SQL, unthrottled")
    sizes = [len(sent) for agent in agents for _, sent in agent.statements]
    print(f"statements in a call of the library: {statistics.mean(sizes):.1f}")

    use(server.create_database(filled))
    with running_hub() as (process, port):
        stats = asyncio.run(through_hub(agents, port, seconds, PAUSE))
        yield stats.report(f"hub, a call each every {PAUSE:.0f} s")
        yield measure_idle(process, seconds / 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=200)
    parser.add_argument("--projects", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=60, help="of each run")
    options = parser.parse_args()
    if not 0 < 2 * options.projects <= options.agents:
        parser.error("each project needs two agents")
    programs = postgres.find_programs(os.environ["PATH"])
    if programs is None:
        raise SystemExit("PostgreSQL's initdb is not installed.")
    title = f"{options.agents} agents, {options.projects} projects, {options.seconds:.0f} s"
    settings = f"-c fsync=on -c max_connections={options.agents + 50}"
    with (
        scratch_repository(title) as repository,
        closing(postgres.Server(programs, settings)) as server,
    ):
        print(f"PostgreSQL {(server.folder / 'data/PG_VERSION').read_text().strip()}, fsync on")
        met = list(measure(server, repository.parent, options))
    print_summary(met)


if __name__ == "__main__":
    main()
