"""Run programs in a checkout: installs, setup and checks, for a run or for the target."""

import copy
import os
import random
import socket
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from msgspec import structs

from treadle.environments.model import PreparedEnvironment
from treadle.git.repository import Repository
from treadle.platform import system
from treadle.privacy import paths
from treadle.processes import os_support, supervision
from treadle.processes.log import Log
from treadle.processes.supervision import ProcessResult
from treadle.runs.execution import env_vars, sandboxing, script_search, workspaces
from treadle.runs.execution.secrets import RunSecrets
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.gates.verdicts import PASS, REVISE, UNAVAILABLE, Verdict
from treadle.runs.settings import HIDDEN_CHECK, CheckSettings
from treadle.sandbox.detection import Sandbox
from treadle.sandbox.policy import Policy
from treadle.test_runners import collection
from treadle.test_runners.model import ReportRequest
from treadle.util.text import format_duration

_PORTS = range(20_000, 30_000)
"""Ports for runs, below those that systems give to outgoing connections."""
_TAIL_CHARS = 4_000


class Stopped(Exception):
    """The worker is stopping, or no longer holds the run."""


def find_free_port(taken: Collection[int | None]) -> int | None:
    for port in random.sample(_PORTS, 200):
        with suppress(OSError), socket.socket() as probe:
            if port not in taken:
                probe.bind(("127.0.0.1", port))
                return port
    return None


def describe_exit(result: ProcessResult, deadline: int) -> str:
    """Describe how a command ended, in words that follow its name."""
    return {
        "exit": f"exited with status {result.status}",
        "timeout": f"did not finish within {format_duration(deadline)}",
        "flood": "was stopped for printing too much",
        "not_started": f"could not be started ({result.tail.strip().rstrip('.')})",
    }.get(result.cause, "was ended from outside")


@dataclass
class PreparedCheckout:
    """A checkout in which programs run, with its dependencies."""

    root: str
    environment: PreparedEnvironment = field(default_factory=PreparedEnvironment)
    temp_dir: str = ""
    """The programs' TMPDIR."""
    files: Sequence[str] = ()
    """Its tracked paths, once it has its dependencies."""


@dataclass(frozen=True)
class Measuring:
    """How to run a check for its report, and not for a verdict: on past a failure, and on what."""

    only_files: Collection[str] | None = None
    timeout: float | None = None
    """In seconds, if the check is to get less than the usual time."""


class CommandRunner:
    """The runner of a workspace's programs, with their sandbox, environment and log.

    `variables` are Treadle's own, and every program gets them.
    """

    def __init__(
        self,
        repository: Repository,
        workspace: Workspace,
        settings: CheckSettings,
        variables: Mapping[str, str],
        secrets: RunSecrets,
        should_stop: Callable[[], bool],
    ) -> None:
        os.makedirs(workspace.folder, exist_ok=True)
        self.repository, self.workspace, self.settings = repository, workspace, settings
        self.should_stop = should_stop
        self.variables = dict(variables)
        self.common_variables = env_vars.common_variables(*env_vars.remote_urls(repository))
        self.configured_variables = env_vars.configured_variables(settings.env)
        self.secrets = secrets
        self.log = Log(workspace.log, secrets.masked)

    @cached_property
    def sandbox(self) -> Sandbox | None:
        return sandboxing.require(self.settings)

    @cached_property
    def base_policy(self) -> Policy:
        return sandboxing.base_policy(
            self.workspace.home, self.repository.root, self.settings, self.configured_variables
        )

    def without_sandbox(self) -> "CommandRunner":
        other = copy.copy(self)
        other.sandbox = None
        return other

    def policy(self, checkout: PreparedCheckout) -> Policy:
        """Return the sandbox policy for a program in this checkout."""
        folders = checkout.root, workspaces.environment_folder(checkout.root), checkout.temp_dir
        return self.base_policy + Policy(
            readable=[self.workspace.environments],
            writable=[*folders, *checkout.environment.siblings, self.workspace.caches],
            overlays=checkout.environment.overlays,
        )

    def sanitize(self, text: str) -> str:
        """Make a program's output safe to store: masked, with relative paths and no NUL."""
        text = paths.make_relative(
            self.log.mask(text), [self.workspace.worktree, self.workspace.checkout]
        )
        return text.replace("\0", "").encode(errors="replace").decode()

    def variables_for(
        self, checkout: PreparedCheckout, *, include_configured: bool = True
    ) -> dict[str, str]:
        """Return the environment variables of any program in this checkout.

        `include_configured` adds the ones that the `env` setting lists.
        """
        variables = (
            self.common_variables
            | (self.configured_variables if include_configured else {})
            | checkout.environment.variables
        )
        return variables | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), checkout.temp_dir)

    def execute(
        self,
        command: Sequence[str],
        folder: str,
        env: Mapping[str, str],
        policy: Policy | None,
        stdin: str = "",
        on_line: Callable[[str], str | None] | None = None,
        should_abort: Callable[[], bool] = lambda: False,
    ) -> ProcessResult:
        """Run a command, in the sandbox if there is one and a `policy` is given."""
        return supervision.run(
            command,
            cwd=folder,
            env=env,
            stdin=stdin,
            timeout=self.settings.deadline / 1000,
            log=self.log,
            record=self.workspace.process_record,
            should_stop=lambda: should_abort() or self.should_stop(),
            on_line=on_line,
            prefix=self.sandbox.prefix(policy) if self.sandbox and policy else (),
        )

    def _to_verdict(self, name: str, line: str, result: ProcessResult, reason: str) -> Verdict:
        if result.cause == "stopped" and self.should_stop():
            raise Stopped
        if result.status == 0:
            return Verdict(PASS, seconds=result.seconds)
        how = describe_exit(result, self.settings.deadline)
        finding = self.sanitize(f"{name} {how}.\n$ {line}\n{result.tail[-_TAIL_CHARS:]}").strip()
        if result.cause == "timeout":
            return Verdict(UNAVAILABLE, [finding], "timeout")
        return Verdict(REVISE, [finding], reason)

    def _run_shell(
        self, name: str, line: str, checkout: PreparedCheckout, reason: str, **variables: str
    ) -> Verdict:
        line = checkout.environment.rewritten_command(line)
        self.log.write(f"$ {line}")
        env = self.variables_for(checkout) | self.variables | variables
        result = self.execute(
            os_support.shell_arguments(line), checkout.root, env, self.policy(checkout)
        )
        return self._to_verdict(name, line, result, reason)

    def install(
        self,
        checkout: PreparedCheckout,
        command: Sequence[str],
        folder: str,
        env: Mapping[str, str],
    ) -> str | None:
        """Run a command that prepares the checkout. Returns its failure, if it fails."""
        self.log.write(f"$ {(line := system.shell_command(list(command)))}")
        result = self.execute(command, folder, env, self.policy(checkout))
        return next(iter(self._to_verdict("It", line, result, "setup_failed").findings), None)

    def run_setup(self, checkout: PreparedCheckout) -> Verdict:
        if self.settings.setup is None:
            return Verdict(PASS)
        return self._run_shell("Setup", self.settings.setup, checkout, "setup_failed")

    def _run_with_report(
        self, name: str, checkout: PreparedCheckout, measuring: Measuring | None
    ) -> Verdict:
        line = self.settings.checks[name]
        request = ReportRequest(
            checkout=checkout.root,
            files=checkout.files,
            temp_dir=checkout.temp_dir,
            command=line,
            scripts=script_search.find_scripts([line], checkout.root, checkout.files),
            variables=self.variables_for(checkout) | self.variables,
            only_files=measuring.only_files if measuring else None,
            keep_going=measuring is not None,
        )
        collector, title = collection.Collector(request), f"The check {name}"
        verdict = self._run_shell(title, line, checkout, "checks_failed", **collector.variables)
        return replace(verdict, report=collector.read(), has_run=True)

    def run_check(
        self, name: str, checkout: PreparedCheckout, measuring: Measuring | None = None
    ) -> Verdict:
        """Run a check, and read its runners' report. A hidden one's output goes to its own log."""
        runner = copy.copy(self)
        if measuring and measuring.timeout:
            deadline = min(round(measuring.timeout) * 1000, self.settings.deadline)
            runner.settings = structs.replace(self.settings, deadline=deadline)
        if not name.startswith(HIDDEN_CHECK):
            return runner._run_with_report(name, checkout, measuring)
        runner.log = Log(self.workspace.hidden_log, self.secrets.masked)
        verdict = runner._run_with_report(name, checkout, measuring)
        finding = (
            f"The check {name} did not pass. It is one of the task's own, and only the operator "
            "sees its command and output. Do all that the task asks, for any input."
        )
        return replace(verdict, findings=[finding] if verdict.findings else [])
