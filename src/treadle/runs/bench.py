"""Starting programs in a checkout: setup and the checks, for a run or for the bare target."""

import copy
import os
import random
import socket
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property

from treadle import environments, files, system
from treadle.environments import Environment
from treadle.git import layout, private, worktrees
from treadle.git.repository import Repository
from treadle.git.worktree import Limits, Worktree
from treadle.privacy import paths
from treadle.processes import supervision
from treadle.processes.log import Log
from treadle.processes.supervision import Ended
from treadle.projects import roots
from treadle.runs import copies, environment, isolation, workspace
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


def _remotes(repository: Repository) -> tuple[list[str], list[str]]:
    """The URLs that no program may push to, and those that are for pushing alone."""
    found = repository.settings(r"^(remote|submodule)\..*\.(push)?url$")
    clone = layout.locate(repository.root, "")
    urls = [url for name, url in found if name.endswith(".url")] + ([clone.common] if clone else [])
    urls += [private.absolute(repository, url) for url in urls]
    return urls, [url for name, url in found if name.endswith(".pushurl")]


@dataclass
class Checkout:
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
        self.listed = environment.common(*_remotes(repository))
        self.own = environment.of_bench(bench.env)
        self.secrets = secrets
        self.log = Log(space.log, secrets.masked)

    @cached_property
    def sandbox(self) -> Sandbox | None:
        return isolation.require(self.bench)

    @cached_property
    def _policy(self) -> Policy:
        return isolation.base_policy(self.space.home, self.repository.root, self.bench, self.own)

    @property
    def hidden(self) -> list[str]:
        return self._policy.paths("hidden")

    def without_sandbox(self) -> "Workbench":
        other = copy.copy(self)
        other.sandbox = None
        return other

    def policy(self, checkout: Checkout) -> Policy:
        """What a program in this checkout may use."""
        own = checkout.root, workspace.environment_of(checkout.root), checkout.temporary
        return self._policy + Policy(
            readable=[self.space.environments],
            writable=[*own, self.space.caches],
            overlays=checkout.environment.overlays,
        )

    def quote(self, text: str) -> str:
        """A program's words, fit for the store."""
        text = paths.relative(self.log.mask(text), [self.space.worktree, self.space.checkout])
        return text.replace("\0", "").encode(errors="replace").decode()

    def variables_in(self, checkout: Checkout, *, own: bool = True) -> dict[str, str]:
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

    def _shell(self, name: str, line: str, checkout: Checkout, reason: str) -> Verdict:
        self.log.write(f"$ {line}")
        env = self.variables_in(checkout) | self.variables
        ended = self.execute(supervision.shell(line), checkout.root, env, self.policy(checkout))
        return self._judge(name, line, ended, reason)

    def set_up(self, checkout: Checkout) -> Verdict:
        if self.bench.setup is None:
            return Verdict(PASS)
        return self._shell("Setup", self.bench.setup, checkout, "setup_failed")

    def check(self, name: str, checkout: Checkout) -> Verdict:
        return self._shell(f"The check {name}", self.bench.checks[name], checkout, "checks_failed")

    def add_dependencies(
        self,
        checkout: Checkout,
        worktree: Worktree,
        changed: Sequence[str],
        *,
        may_overlay: bool = False,
        own: bool = True,
    ) -> None:
        """Give a fresh checkout its environment, and the submodules that the user lacks.

        `changed` are the paths that the run edits.
        """

        def install(command: Sequence[str], folder: str, env: Mapping[str, str]) -> str | None:
            self.log.write(f"$ {(line := system.shell_command(list(command)))}")
            ended = self.execute(command, folder, env, self.policy(checkout))
            return next(iter(self._judge("It", line, ended, "setup_failed").findings), None)

        if empty := [path for path, inner in worktree.submodules() if inner is None]:
            update = ("submodule", "update", "--init", "--recursive", "--depth=1", "--", *empty)
            install(["git", *update], checkout.root, self.variables_in(checkout, own=own))
            worktree.mark_submodules_fetched()
        source, scratch = self.repository.root, workspace.environment_of(checkout.root)
        self.space.home.create(scratch, self.space.caches, self.space.environments)
        ours = os.path.join(os.path.realpath(self.space.home.runs), "")
        others = {*roots.beside(source), *roots.spellings(source, source)} - {source}
        request = environments.Request(
            source=source,
            aliases=sorted(root for root in others if not root.startswith(ours)),
            checkout=checkout.root,
            scratch=scratch,
            cache=self.space.caches,
            store=self.space.environments,
            variables=self.variables_in(checkout, own=own),
            files=worktree.tracked(),
            changed=changed,
            may_overlay=may_overlay and self.sandbox is not None and self.sandbox.has_overlays,
            has_setup=self.bench.setup is not None,
            execute=install,
        )
        checkout.environment = found = environments.prepare(request)
        worktree.ignore(found.created)
        for line in filter(None, [*found.summary, found.unverified]):
            self.log.write(line)

    def fill(
        self, checkout: Checkout, worktree: Worktree, changed: Sequence[str], *, may_overlay: bool
    ) -> list[str]:
        """Add the dependencies and the copied files. Returns the paths of those.

        Files at the top come first, since an install may need one, such as `.npmrc`.
        """
        root, named = self.repository.root, self.bench.copy
        early = copies.bring(self.repository, copies.at_the_top(root, named), checkout.root, ())
        self.add_dependencies(checkout, worktree, changed, may_overlay=may_overlay)
        made = checkout.environment.created
        return early + copies.bring(self.repository, named, checkout.root, made)

    def check_out(self, folder: str, commit: str) -> Worktree:
        files.remove_tree(workspace.environment_of(folder))
        policy = self._policy
        limits: Limits = {
            "hidden": [*policy.hidden],
            "readable": [*policy.readable],
            "writable": [*policy.writable],
            "variables": [*self.listed, *self.own],
        }
        return worktrees.add(self.repository, folder, commit, limits if self.sandbox else None)

    @contextmanager
    def enter(self, folder: str, found: Environment | None = None) -> Iterator[Checkout]:
        """With a TMPDIR of its own, for as long as this lasts."""
        temporary = self.space.make_temporary_folder()
        try:
            yield Checkout(folder, found or Environment(), temporary)
        finally:
            files.remove_tree(temporary)

    @contextmanager
    def disposable(self, commit: str) -> Iterator[tuple[Checkout, Worktree]]:
        """Only what the commit holds, and so nothing that an agent left beside it."""
        try:
            worktree = self.check_out(self.space.checkout, commit)
            with self.enter(worktree.root) as checkout:
                yield checkout, worktree
        finally:
            workspace.remove_checkout(self.repository, self.space.checkout)
