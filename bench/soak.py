"""Mixed load from real processes, with random `kill -9`. docs/speed.md has the method.

The seed fixes each user's choices, but not how the machine interleaves them.
"""

import argparse
import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from pathlib import Path

import tomlkit
from measure import TREADLE, scratch_repository
from soaking import gauges
from soaking import ledger as checks
from soaking.doors import Cli, Door, Hook, Hub, Library, Mcp
from soaking.gauges import Gauges
from soaking.ledger import Ledger
from soaking.load import Agent, Sessions, Worker

from treadle import Client

sys.path.append(str(Path(__file__).parents[1] / "tests"))

ENGINES = ("sqlite", "postgresql")
AGENTS = [
    (Cli, 0.25, 0.5),
    (Library, 0.03, 0.1),
    (Library, 0, 0.1),
    (Mcp, 0.005, 0.1),
    (Mcp, 0, 0.1),
    (Hub, 0.005, 0.1),
    (Hub, 0, 0.1),
]
"""Each one's door, the share of its calls that are killed, and the mean pause between its steps."""
HOOK_RISK, HOOK_PAUSE = 0.15, 2
WORKER_RISKS, WORKER_PAUSE = (0.5, 0), 5
AUDIT_PAUSE = 30
"""An audit is the longest reader that there is, so the load has those too."""
SHORTEST_FOR_LEAKS = 3
"""Minutes. In less, caches are still filling."""
PATIENCE = 300
SETTINGS = {
    "checks": {"test": "test -d .treadle"},
    "lanes": {"script": {"command": ["sh", "-c", 'echo done > "$TREADLE_TASK.txt"']}},
    "run": {"merge": "auto"},
}


def git(*arguments: str) -> None:
    who = ["-c", "user.name=soak", "-c", "user.email=soak@example.invalid"]
    subprocess.run(["git", *who, *arguments], check=True, capture_output=True)


def start_postgres(stack: ExitStack) -> Callable[[Gauges], None]:
    """Returns what reads its gauges."""
    import psycopg

    from support import postgres

    if not (programs := postgres.find_programs(os.environ["PATH"])):
        raise SystemExit("PostgreSQL's initdb is not installed.")
    size = f"{gauges.POSTGRES_CHECKPOINT_MB}MB"
    settings = f"-c max_wal_size={size} -c min_wal_size={size}"
    server = stack.enter_context(closing(postgres.Server(programs, settings)))
    url = os.environ["TREADLE_DATABASE_URL"] = server.url(server.create_database())
    watcher = stack.enter_context(psycopg.connect(url, autocommit=True))
    sql = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'"
    return lambda into: into.read_postgres(
        server.folder / "data", watcher.execute(sql).fetchone()[0]
    )


class Soak:
    def __init__(self, repository: Path, engine: str, seed: int, stack: ExitStack) -> None:
        self.repository, self.ledger, self.gauges = repository, Ledger(), Gauges()
        self._read_server = start_postgres(stack) if engine == "postgresql" else lambda into: None
        self._over, self._seed, self._stack = threading.Event(), seed, stack
        (repository / ".treadle").mkdir()
        (repository / ".treadle/config.toml").write_text(tomlkit.dumps(SETTINGS))
        git("add", "--all")
        git("commit", "--message", "Start")
        git("worktree", "add", "../sessions")
        self.operator = stack.enter_context(Client())
        self.operator.init()
        self.agents = self._hire()
        hook = Hook("", HOOK_RISK, self._chance("hook"))
        self.sessions = Sessions(hook, repository.parent / "sessions", self._chance("sessions"))
        self.workers = [
            stack.enter_context(closing(Worker(f"w{n}", risk, self.ledger, self._chance(f"w{n}"))))
            for n, risk in enumerate(WORKER_RISKS)
        ]
        self.targets: list[Door | Worker] = [*(a.door for a in self.agents), hook, *self.workers]
        watch = [TREADLE, "--as", self.agents[0].door.handle, "mail", "watch"]
        self._watch = stack.enter_context(subprocess.Popen(watch, stdout=subprocess.DEVNULL))
        stack.callback(self._watch.kill)

    def _chance(self, name: str) -> random.Random:
        return random.Random(f"{self._seed} {name}")

    def _hire(self) -> list[Agent]:
        handles, agents = [f"agent{n}" for n in range(len(AGENTS))], []
        for handle, (kind, risk, _) in zip(handles, AGENTS, strict=True):
            door = self._stack.enter_context(closing(kind(handle, risk, self._chance(handle))))
            if isinstance(door, Hub):
                door.token = self.operator.token_create(handle)["token"]
            with Client(handle=handle) as client:
                client.report("starting")
            peers = [other for other in handles if other != handle]
            agents.append(Agent(door, self.ledger, peers, self._chance(f"steps of {handle}")))
        return agents

    def _audit(self) -> None:
        self.ledger.errors += checks.unsound(self.operator)

    def _read_gauges(self) -> None:
        for target in self.targets:
            if target.process and not target.risk:
                self.gauges.read_process(target.kind, target.process.pid)
        if self._watch.poll() is not None:
            raise RuntimeError("`mail watch` ended by itself")
        self.gauges.read_process("mail watch", self._watch.pid)
        self.gauges.read_sqlite(Path.home() / ".treadle")
        self._read_server(self.gauges)

    def _repeat(self, step: Callable[[], None], pause: float, chance: random.Random) -> None:
        try:
            step()
            while not self._over.wait(chance.uniform(0, 2 * pause)):
                step()
        except Exception as error:
            self.ledger.errors.append(f"{step.__qualname__}: {error!r}")
            self._over.set()

    def run(self, seconds: float) -> None:
        """The first unexpected error ends it early."""
        steps = [(agent.step, each[2]) for agent, each in zip(self.agents, AGENTS, strict=True)]
        steps += [(worker.step, WORKER_PAUSE) for worker in self.workers]
        steps += [(self.sessions.step, HOOK_PAUSE), (self._audit, AUDIT_PAUSE)]
        threads = [
            threading.Thread(target=self._repeat, args=[*each, self._chance(str(n))], daemon=True)
            for n, each in enumerate([*steps, (self._read_gauges, 1)])
        ]
        for thread in threads:
            thread.start()
        try:
            self._over.wait(seconds)
        finally:
            self._over.set()
            deadline = time.monotonic() + PATIENCE
            for thread in threads:
                thread.join(deadline - time.monotonic())
        if any(thread.is_alive() for thread in threads):
            self.ledger.errors.append(f"a call had no answer within {PATIENCE} s")
        for worker in self.workers:
            worker.finish(PATIENCE)


def describe(soak: Soak, found: list[tuple[str, float]]) -> None:
    ledger, stored_at, kills = soak.ledger, dict(found), Counter()
    for target in soak.targets:
        kills[target.kind] += target.kills
    retried = {mark: write.killed_at for mark, write in ledger.writes.items() if write.killed_at}
    landed = sum(stored_at.get(mark, at) < at for mark, at in retried.items())
    calls = sum(user.calls for user in [*soak.agents, soak.sessions])
    print(f"{calls:,} calls, {len(ledger.writes):,} marked writes, {len(ledger.for_workers)} runs")
    print(f"{len(ledger.tenures):,} claims won, {len(ledger.lost_races):,} lost")
    print(f"{kills.total()} kills:", ", ".join(f"{kind} {count}" for kind, count in kills.items()))
    print(f"{len(retried)} writes retried after a kill, at least {landed} of them already stored")
    for name, unit, early, late in soak.gauges.floors():
        print(f"  {name:16} {early:5.4g} -> {late:5.4g} {unit}")
    for name, (size, limit) in soak.gauges.logs.items():
        print(f"  {name:16} at most {size:.1f} MB (limit {limit})")


def verdict(claim: str, faults: Iterable[str]) -> bool:
    found = list(faults)
    print(f"{claim:52} {f'FAILED ({len(found)})' if found else 'ok'}")
    for fault in found[:5]:
        print(f"  {fault}")
    return not found


def judge(soak: Soak, minutes: float) -> bool:
    ledger, found = soak.ledger, checks.stored(soak.operator)
    describe(soak, found)
    faults = {
        "no unexpected error": ledger.errors,
        "nothing acknowledged is lost": checks.lost(ledger, found),
        "a retry applies once": checks.repeated(ledger, found),
        "no task has two winners": checks.two_winners(ledger),
        "each worker's task is merged once": checks.unmerged(ledger, soak.repository),
        "audit passes": checks.unsound(soak.operator),
        "the WAL stays within its limit": soak.gauges.overgrown(),
    }
    if minutes >= SHORTEST_FOR_LEAKS:
        faults["memory, descriptors, threads, connections stay flat"] = soak.gauges.rising()
    else:
        print(f"Leaks are not judged in under {SHORTEST_FOR_LEAKS} minutes.")
    return all([verdict(claim, each) for claim, each in faults.items()])  # noqa: C419


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--engine", choices=[*ENGINES, "both"], default="both")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.engine == "both":
        command = [sys.executable, *sys.argv, "--engine"]
        runs = [subprocess.Popen([*command, name], stdout=subprocess.PIPE) for name in ENGINES]
        for run in runs:
            print(run.communicate()[0].decode())
        return int(any(run.returncode for run in runs))
    title = f"{options.engine}, {options.minutes:g} minutes, seed {options.seed}"
    with scratch_repository(title) as repository, ExitStack() as stack:
        del os.environ["CLAUDE_PID"]
        os.environ["TREADLE_HOOK_TIMEOUT_MS"] = "60000"  # speed is for the benchmarks to judge
        soak = Soak(repository, options.engine, options.seed, stack)
        soak.run(options.minutes * 60)
        return 0 if judge(soak, options.minutes) else 1


if __name__ == "__main__":
    sys.exit(main())
