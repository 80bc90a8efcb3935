"""Run a mixed load from real processes, with random `kill -9`. docs/speed.md has the method.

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
from measure import TREADLE, git, scratch_repository
from soak_parts import gauges
from soak_parts import ledger as checks
from soak_parts.gauges import Gauges
from soak_parts.interfaces import Cli, Hook, Hub, Interface, Library, Mcp
from soak_parts.ledger import Ledger
from soak_parts.load import Agent, Sessions, Worker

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
"""Each agent's interface, the share of its calls that are killed, and its mean pause in seconds."""
HOOK_KILL_RATE, HOOK_PAUSE = 0.15, 2
WORKER_KILL_RATES, WORKER_PAUSE = (0.5, 0), 5
AUDIT_PAUSE = 30
"""The mean seconds between audits. The load includes them, as they are the longest reads."""
MIN_MINUTES_FOR_LEAKS = 3
"""The shortest soak in which leaks are checked. Before that, caches are still filling."""
TIMEOUT = 300
SETTINGS = {
    "checks": {"test": "test -d .treadle"},
    "lanes": {"script": {"command": ["sh", "-c", 'echo done > "$TREADLE_TASK.txt"']}},
    "run": {"merge": "auto"},
}


def start_postgres(stack: ExitStack) -> Callable[[Gauges], None]:
    """Start a server, and return a function that reads its gauges."""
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
    """A project with its agents, sessions and workers, and the threads that drive them."""

    def __init__(self, repository: Path, engine: str, seed: int, stack: ExitStack) -> None:
        self.repository, self.ledger, self.gauges = repository, Ledger(), Gauges()
        self._read_server = start_postgres(stack) if engine == "postgresql" else lambda into: None
        self._stopped, self._seed, self._stack = threading.Event(), seed, stack
        (repository / ".treadle").mkdir()
        (repository / ".treadle/config.toml").write_text(tomlkit.dumps(SETTINGS))
        git("add", "--all")
        git("commit", "--quiet", "--message", "Start")
        git("worktree", "add", "--quiet", "../sessions")
        self.operator = stack.enter_context(Client())
        self.operator.init()
        self.agents = self._create_agents()
        hook = Hook("", HOOK_KILL_RATE, self._rng_for("hook"))
        self.sessions = Sessions(hook, repository.parent / "sessions", self._rng_for("sessions"))
        self.workers = [
            stack.enter_context(
                closing(Worker(f"w{n}", kill_rate, self.ledger, self._rng_for(f"w{n}")))
            )
            for n, kill_rate in enumerate(WORKER_KILL_RATES)
        ]
        self.targets: list[Interface | Worker] = [
            *(a.interface for a in self.agents),
            hook,
            *self.workers,
        ]
        watch = [TREADLE, "--as", self.agents[0].interface.handle, "mail", "watch"]
        self._watch = stack.enter_context(subprocess.Popen(watch, stdout=subprocess.DEVNULL))
        stack.callback(self._watch.kill)

    def _rng_for(self, name: str) -> random.Random:
        return random.Random(f"{self._seed} {name}")

    def _create_agents(self) -> list[Agent]:
        handles, agents = [f"agent{n}" for n in range(len(AGENTS))], []
        for handle, (kind, kill_rate, _) in zip(handles, AGENTS, strict=True):
            interface = self._stack.enter_context(
                closing(kind(handle, kill_rate, self._rng_for(handle)))
            )
            if isinstance(interface, Hub):
                interface.token = self.operator.token_create(handle)["token"]
            with Client(handle=handle) as client:
                client.report("starting")
            peers = [other for other in handles if other != handle]
            agents.append(Agent(interface, self.ledger, peers, self._rng_for(f"steps of {handle}")))
        return agents

    def _audit(self) -> None:
        self.ledger.errors += checks.audit_problems(self.operator)

    def _read_gauges(self) -> None:
        for target in self.targets:
            if target.process and not target.kill_rate:
                self.gauges.read_process(target.kind, target.process.pid)
        if self._watch.poll() is not None:
            raise RuntimeError("`mail watch` ended by itself")
        self.gauges.read_process("mail watch", self._watch.pid)
        self.gauges.read_sqlite(Path.home() / ".treadle")
        self._read_server(self.gauges)

    def _repeat(self, step: Callable[[], None], pause: float, rng: random.Random) -> None:
        try:
            step()
            while not self._stopped.wait(rng.uniform(0, 2 * pause)):
                step()
        except Exception as error:
            self.ledger.errors.append(f"{step.__qualname__}: {error!r}")
            self._stopped.set()

    def run(self, seconds: float) -> None:
        """Run the load for `seconds`, or until the first unexpected error."""
        steps = [(agent.step, each[2]) for agent, each in zip(self.agents, AGENTS, strict=True)]
        steps += [(worker.step, WORKER_PAUSE) for worker in self.workers]
        steps += [(self.sessions.step, HOOK_PAUSE), (self._audit, AUDIT_PAUSE)]
        threads = [
            threading.Thread(target=self._repeat, args=[*each, self._rng_for(str(n))], daemon=True)
            for n, each in enumerate([*steps, (self._read_gauges, 1)])
        ]
        for thread in threads:
            thread.start()
        try:
            self._stopped.wait(seconds)
        finally:
            self._stopped.set()
            deadline = time.monotonic() + TIMEOUT
            for thread in threads:
                thread.join(deadline - time.monotonic())
        if any(thread.is_alive() for thread in threads):
            self.ledger.errors.append(f"a call had no reply within {TIMEOUT} s")
        for worker in self.workers:
            worker.finish(TIMEOUT)


def print_statistics(soak: Soak, found: list[tuple[str, float]]) -> None:
    ledger, stored_at, kills = soak.ledger, dict(found), Counter()
    for target in soak.targets:
        kills[target.kind] += target.kills
    retried = {mark: write.killed_at for mark, write in ledger.writes.items() if write.killed_at}
    committed = sum(stored_at.get(mark, at) < at for mark, at in retried.items())
    calls = sum(user.calls for user in [*soak.agents, soak.sessions])
    print(f"{calls:,} calls, {len(ledger.writes):,} marked writes, {len(ledger.worker_tasks)} runs")
    print(f"{len(ledger.claims):,} claims won, {len(ledger.lost_races):,} lost")
    print(f"{kills.total()} kills:", ", ".join(f"{kind} {count}" for kind, count in kills.items()))
    print(
        f"{len(retried)} writes retried after a kill, at least {committed} of them already stored"
    )
    for name, unit, early, late in soak.gauges.minimums():
        print(f"  {name:16} {early:5.4g} -> {late:5.4g} {unit}")
    for name, (size, limit) in soak.gauges.logs.items():
        print(f"  {name:16} at most {size:.1f} MB (limit {limit})")


def report_check(title: str, problems: Iterable[str]) -> bool:
    found = list(problems)
    print(f"{title:52} {f'FAILED ({len(found)})' if found else 'ok'}")
    for problem in found[:5]:
        print(f"  {problem}")
    return not found


def check_results(soak: Soak, minutes: float) -> bool:
    ledger, found = soak.ledger, checks.stored_marks(soak.operator)
    print_statistics(soak, found)
    problems = {
        "no unexpected error": ledger.errors,
        "nothing acknowledged is lost": checks.lost_writes(ledger, found),
        "a retry applies once": checks.duplicate_writes(ledger, found),
        "no task has two winners": checks.overlapping_claims(ledger),
        "each worker's task is merged once": checks.merge_problems(ledger, soak.repository),
        "audit passes": checks.audit_problems(soak.operator),
        "the WAL stays within its limit": soak.gauges.oversized_logs(),
    }
    if minutes >= MIN_MINUTES_FOR_LEAKS:
        problems["memory, descriptors, threads, connections stay flat"] = soak.gauges.leaks()
    else:
        print(f"Leaks are not checked in under {MIN_MINUTES_FOR_LEAKS} minutes.")
    return all([report_check(title, each) for title, each in problems.items()])  # noqa: C419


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
        os.environ["TREADLE_HOOK_TIMEOUT_MS"] = "60000"  # the other benchmarks check speed
        soak = Soak(repository, options.engine, options.seed, stack)
        soak.run(options.minutes * 60)
        return 0 if check_results(soak, options.minutes) else 1


if __name__ == "__main__":
    sys.exit(main())
