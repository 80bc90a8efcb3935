"""Starting programs in a checkout: setup and the checks, for a run or for the bare target."""

import os
import random
import socket
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from treadle.git import worktrees
from treadle.git.repository import Repository
from treadle.git.worktrees import Worktree
from treadle.privacy import paths
from treadle.processes import supervision
from treadle.processes.log import Log
from treadle.processes.supervision import Ended
from treadle.runs import copies, environment
from treadle.runs.secrets import Secrets
from treadle.runs.settings import Bench
from treadle.runs.verdicts import PASS, REVISE, UNAVAILABLE, Verdict
from treadle.runs.workspace import Workspace
from treadle.text import age

_PORTS = range(20_000, 30_000)
"""Below those that systems hand to outgoing connections."""
_TAIL = 4_000


class Stopped(Exception):
    """The worker is stopping, or the run is no longer its own."""


def free_port(taken: Collection[int | None]) -> int | None:
    for port in random.sample(_PORTS, 200):
        with suppress(OSError), socket.socket() as probe:
            if port not in taken:
                probe.bind(("127.0.0.1", port))
                return port
    return None


def how_it_ended(ended: Ended, deadline: int) -> str:
    return {
        "exit": f"exited with status {ended.status}",
        "timeout": f"did not finish within {age(deadline)}",
        "flood": "was stopped for printing too much",
        "not_started": f"could not be started ({ended.tail.strip().rstrip('.')})",
    }.get(ended.cause, "was ended from outside")


class Workbench:
    """`variables` are Treadle's own, for every program."""

    def __init__(
        self,
        repository: Repository,
        space: Workspace,
        bench: Bench,
        variables: Mapping[str, str],
        secrets: Secrets,
        should_stop: Callable[[], bool],
    ) -> None:
        os.makedirs(space.folder, exist_ok=True)
        self.repository, self.space, self.bench = repository, space, bench
        self.should_stop = should_stop
        self.variables = dict(variables)
        self.listed = environment.common(*map(repository.remote_urls, ("url", "pushurl")))
        self.own = environment.of_bench(bench.env)
        self.secrets = secrets
        self.log = Log(space.log, secrets.masked)

    def quote(self, text: str) -> str:
        """A program's words, fit for the store."""
        text = paths.relative(self.log.mask(text), [self.space.worktree, self.space.checkout])
        return text.replace("\0", "").encode(errors="replace").decode()

    def execute(
        self,
        command: Sequence[str],
        folder: str,
        env: Mapping[str, str],
        stdin: str = "",
        on_line: Callable[[str], str | None] | None = None,
        give_up: Callable[[], bool] = lambda: False,
    ) -> Ended:
        return supervision.run(
            command,
            cwd=folder,
            env=env,
            stdin=stdin,
            timeout=self.bench.deadline / 1000,
            log=self.log,
            record=self.space.record,
            should_stop=lambda: give_up() or self.should_stop(),
            on_line=on_line,
        )

    def _shell(self, name: str, command: str, folder: str, reason: str) -> Verdict:
        self.log.write(f"$ {command}")
        ended = self.execute(
            supervision.shell(command), folder, self.listed | self.own | self.variables
        )
        if ended.cause == "stopped" and self.should_stop():
            raise Stopped
        if ended.status == 0:
            return Verdict(PASS)
        how = how_it_ended(ended, self.bench.deadline)
        said = f"{name} {how}.\n$ {command}\n{ended.tail[-_TAIL:]}"
        if ended.cause == "timeout":
            return Verdict(UNAVAILABLE, [self.quote(said).strip()], "timeout")
        return Verdict(REVISE, [self.quote(said).strip()], reason)

    def bring_copies(self, folder: str) -> list[str]:
        return copies.bring(self.repository.root, self.bench.copy, folder)

    def set_up(self, folder: str) -> Verdict:
        if self.bench.setup is None:
            return Verdict(PASS)
        return self._shell("Setup", self.bench.setup, folder, "setup_failed")

    def check(self, name: str, folder: str) -> Verdict:
        return self._shell(f"The check {name}", self.bench.checks[name], folder, "checks_failed")

    @contextmanager
    def disposable(self, commit: str) -> Iterator[Worktree]:
        """Only what the commit holds, and so nothing that an agent left beside it."""
        try:
            yield worktrees.add(self.repository, self.space.checkout, commit)
        finally:
            worktrees.remove(self.repository, self.space.checkout)
