"""Starting programs in a checkout: installs, setup and checks, for a run or for the bare target."""

import copy
import os
import random
import socket
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from treadle import system
from treadle.environments import Environment
from treadle.git.repository import Repository
from treadle.privacy import paths
from treadle.processes import supervision
from treadle.processes.log import Log
from treadle.processes.supervision import Ended
from treadle.runs import environment, isolation, workspace
from treadle.runs.secrets import Secrets
from treadle.runs.settings import Bench
from treadle.runs.verdicts import PASS, REVISE, UNAVAILABLE, Verdict
from treadle.runs.workspace import Workspace
from treadle.sandbox.detection import Sandbox
from treadle.sandbox.policy import Policy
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


@dataclass
class PreparedCheckout:
    """Where programs run, with the dependencies that they find there."""

    root: str
    environment: Environment = field(default_factory=Environment)
    temporary: str = ""
    """Their TMPDIR."""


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
        self.listed = environment.common(*environment.remotes(repository))
        self.own = environment.of_bench(bench.env)
        self.secrets = secrets
        self.log = Log(space.log, secrets.masked)

    @cached_property
    def sandbox(self) -> Sandbox | None:
        return isolation.require(self.bench)

    @cached_property
    def base_policy(self) -> Policy:
        return isolation.base_policy(self.space.home, self.repository.root, self.bench, self.own)

    def without_sandbox(self) -> "Workbench":
        other = copy.copy(self)
        other.sandbox = None
        return other

    def policy(self, checkout: PreparedCheckout) -> Policy:
        """What a program in this checkout may use."""
        own = checkout.root, workspace.environment_of(checkout.root), checkout.temporary
        return self.base_policy + Policy(
            readable=[self.space.environments],
            writable=[*own, *checkout.environment.siblings, self.space.caches],
            overlays=checkout.environment.overlays,
        )

    def quote(self, text: str) -> str:
        """A program's words, fit for the store."""
        text = paths.relative(self.log.mask(text), [self.space.worktree, self.space.checkout])
        return text.replace("\0", "").encode(errors="replace").decode()

    def variables_in(self, checkout: PreparedCheckout, *, own: bool = True) -> dict[str, str]:
        """Those of any program there. `own` adds the ones that `env` lists."""
        found = self.listed | (self.own if own else {}) | checkout.environment.variables
        return found | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), checkout.temporary)

    def execute(
        self,
        command: Sequence[str],
        folder: str,
        env: Mapping[str, str],
        policy: Policy | None,
        stdin: str = "",
        on_line: Callable[[str], str | None] | None = None,
        give_up: Callable[[], bool] = lambda: False,
    ) -> Ended:
        """In the sandbox, if there is one and a `policy`."""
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
            prefix=self.sandbox.prefix(policy) if self.sandbox and policy else (),
        )

    def _judge(self, name: str, line: str, ended: Ended, reason: str) -> Verdict:
        if ended.cause == "stopped" and self.should_stop():
            raise Stopped
        if ended.status == 0:
            return Verdict(PASS)
        how = how_it_ended(ended, self.bench.deadline)
        said = self.quote(f"{name} {how}.\n$ {line}\n{ended.tail[-_TAIL:]}").strip()
        if ended.cause == "timeout":
            return Verdict(UNAVAILABLE, [said], "timeout")
        return Verdict(REVISE, [said], reason)

    def _shell(self, name: str, line: str, checkout: PreparedCheckout, reason: str) -> Verdict:
        line = checkout.environment.command(line)
        self.log.write(f"$ {line}")
        env = self.variables_in(checkout) | self.variables
        ended = self.execute(supervision.shell(line), checkout.root, env, self.policy(checkout))
        return self._judge(name, line, ended, reason)

    def install(
        self,
        checkout: PreparedCheckout,
        command: Sequence[str],
        folder: str,
        env: Mapping[str, str],
    ) -> str | None:
        """Run a command that prepares the checkout. Returns its failure, if it fails."""
        self.log.write(f"$ {(line := system.shell_command(list(command)))}")
        ended = self.execute(command, folder, env, self.policy(checkout))
        return next(iter(self._judge("It", line, ended, "setup_failed").findings), None)

    def set_up(self, checkout: PreparedCheckout) -> Verdict:
        if self.bench.setup is None:
            return Verdict(PASS)
        return self._shell("Setup", self.bench.setup, checkout, "setup_failed")

    def check(self, name: str, checkout: PreparedCheckout) -> Verdict:
        return self._shell(f"The check {name}", self.bench.checks[name], checkout, "checks_failed")
