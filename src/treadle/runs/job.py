"""One run in the hands of one worker. Every write goes through `write`, which checks the epoch."""

import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property

from treadle import system
from treadle.board.model import Board, task_id
from treadle.errors import Unavailable
from treadle.git.relay import Relay
from treadle.git.repository import Repository
from treadle.home import RUN_TOKEN, Home
from treadle.processes import supervision
from treadle.runs import commits, lifecycle, mirror, model, target, verdicts, workspace
from treadle.runs.bench import Stopped, Workbench
from treadle.runs.broker import Broker
from treadle.runs.model import FAILED, GATES, MERGE, PUBLISH, Run
from treadle.runs.purse import Purse
from treadle.runs.secrets import Secrets
from treadle.runs.settings import Bench
from treadle.runs.tenancy import Tenancy
from treadle.runs.verdicts import REVISE, Gate, Verdict
from treadle.runs.workspace import Workspace
from treadle.text import plural, storable, timestamp

_DETAIL = 600


@dataclass
class Crew:
    """What a worker's jobs share."""

    home: Home
    purse: Purse
    tell: Callable[[str, str], None]
    """(a run's id, what it is doing), from any thread."""
    broken: dict[str, str] = field(default_factory=dict)
    """The lanes that could not start or log in, each with a run that says why."""
    stopping: threading.Event = field(default_factory=threading.Event)


class Job:
    """`board` has a connection of its own, and acts as the run."""

    def __init__(self, crew: Crew, board: Board, run: Run, token: str) -> None:
        self.crew, self.board, self.run, self.token = crew, board, run, token
        self.plan, self.epoch = run.plan, run.epoch
        clone = target.clone_of(board.place)
        self.repository, self.clone = Repository(clone.main), clone.checkout.common
        self.relay = Relay(self.repository, run.relay, self.require_ours)
        self.withheld: set[tuple[str, str]] = set()
        """Each base and head between which the screening for credentials has found one."""
        self.space = Workspace(board, run.id)
        self._tenancy = Tenancy(crew.home, self.space, run.epoch)
        self.space.scratch = self._tenancy.space.scratch
        self.activity, self.began = "starting", system.now()
        self.has_moved_in, self.has_arrived = False, not self.plan.shared
        self.has_left = False
        self.logged_before = self._log_copied = mirror.size_of(self.space.log)

    @cached_property
    def broker(self) -> Broker:
        checkouts = self.space.worktree, self._tenancy.space.checkout
        return Broker(self.crew.home, self.token, self.run.project, self.repository.root, checkouts)

    @cached_property
    def bench(self) -> Workbench:
        self._tenancy.begin()
        return self.bench_for(self.plan.bench)

    def bench_for(self, bench: Bench) -> Workbench:
        run, port = self.run, str(self.run.port or "")
        variables = {
            "TREADLE_HOME": self.crew.home.folder,
            "TREADLE_PROJECT": run.project,
            "TREADLE_RUN": run.id,
            "TREADLE_TASK": task_id(run.task),
            "TREADLE_PORT": port,
            "PORT": port,
            **self.broker.variables,
        }
        secrets = Secrets(self.repository.root, bench, self.plan.lanes())
        secrets.add(RUN_TOKEN, self.token, f"the variable {RUN_TOKEN}")
        return Workbench(
            self.repository, self._tenancy.space, bench, variables, secrets, self.should_stop
        )

    def move_in(self) -> None:
        """Before its first step: nothing of an earlier worker's may still be at work here."""
        self.crew.home.create(self.space.folder)
        supervision.end_leftovers(self.space.record, unless=self.should_stop)
        with self.locked():
            self._tenancy.clear_earlier(self.repository)
            self.space.clear_temporary_folders()
        if (plan := target.renamed_in(self.repository, self.plan)) != self.plan:
            self.say(f"{self.plan.target} has been renamed to {plan.target}")
            self.plan = self.run.plan = plan
        self.has_moved_in = True

    def close(self) -> None:
        if "broker" in vars(self):
            self.broker.close()
        self._tenancy.end()
        self.board.db.close()

    def is_ours(self) -> bool:
        sql = "SELECT epoch FROM runs WHERE project = ? AND num = ?"
        return bool(self.board.db.value(sql, self.run.project, self.run.num) == self.epoch)

    def require_ours(self) -> None:
        if not self.is_ours():
            raise Stopped

    def copy_log(self, board: Board) -> None:
        """To the store, through the connection of the thread that calls this."""
        size = mirror.size_of(self.space.log)
        if self.crew.home.database_url and size != self._log_copied:
            with suppress(OSError, Unavailable):
                if mirror.copy_log(board, self.run.num, self.space.log):
                    self._log_copied = size

    def copy_diff(self) -> None:
        if self.crew.home.database_url and self.has_arrived:
            with suppress(OSError, Unavailable):
                mirror.copy_diff(self.board, self.repository, self.run)

    def should_stop(self) -> bool:
        """A store that is away for a moment does not cost the agent its work."""
        try:
            return self.crew.stopping.is_set() or not self.is_ours()
        except Unavailable:
            return False

    def pause(self, seconds: float) -> None:
        if self.crew.stopping.wait(seconds) or self.should_stop():
            raise Stopped

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The worktree, while the run is ours. A suspended worker may hold it for any time."""
        with ExitStack() as stack:
            for attempt in itertools.count():
                with suppress(TimeoutError):
                    stack.enter_context(self.space.locked(patience=1))
                    break
                if attempt == 1:
                    self.say("waiting for another process, perhaps suspended, to leave its files")
                self.pause(0)
            self.require_ours()
            yield

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Run]:
        """The run as it is now, to change."""
        with self.board.db.write(self.board.project, durable=durable):
            run = model.get(self.board, self.run.num)
            if run.epoch != self.epoch:
                raise Stopped
            run.plan = self.plan
            yield run
            model.save(self.board, run)
        self.run = run

    def say(self, text: str) -> None:
        self.activity = text
        with suppress(OSError):  # a full disk must not keep a run from ending with its reason
            self.bench.log.write(f"[{timestamp(system.now())[11:19]}] {text}")
        self.crew.tell(self.run.id, text)

    def enter(self, state: str) -> None:
        if (self.run.state, self.run.detail) != (state, None):
            with self.write(durable=False) as run:
                run.state, run.reason, run.detail = state, None, None

    def go_to(self, step: str) -> None:
        with self.write() as run:
            run.step = step

    def record(self, gate: Gate, verdict: Verdict, commit: str, **facts: object) -> None:
        with self.write(durable=False) as run:  # the write that acts on it is durable
            verdicts.record(self.board, run, gate, verdict, commit, **facts)

    @contextmanager
    def _last_words(self) -> Iterator[None]:
        """Whoever follows the log from elsewhere stops just after the run has left its worker."""
        self.copy_log(self.board)
        yield
        self.copy_log(self.board)

    def end(
        self, state: str, reason: str | None, detail: str, paths: list[str] | None = None
    ) -> None:
        with self._last_words():
            with self.write() as run:
                lifecycle.end(self.board, run, state, reason, storable(detail)[:_DETAIL], paths)
            self.say(f"{state}{f' ({reason})' if reason else ''}: {run.detail}")

    def fail(self, reason: str, detail: str) -> None:
        self.end(FAILED, reason, detail)

    def wait_for_person(self, reason: str | None, detail: str, step: str | None = None) -> None:
        """Hand the run back. With a `step`, any worker may try that again."""
        with self._last_words():
            with self.write() as run:
                run.step = step
                lifecycle.wait(self.board, run, reason, detail)
                lifecycle.set_down(self.board, run)
            self.say(f"{run.state}: {detail}")

    def reject(self, verdict: Verdict, incoming: str | None = None) -> None:
        """Send the work back if its agent can mend it and has a round left, or else fail."""
        reason, run = verdict.reason or "", self.run
        gist = verdicts.gist(verdict.findings)
        if incoming:  # for whoever resolves it by hand
            with self.locked():
                tip = target.known_tip(self.repository, self.plan.target, self.plan.deliver)
                commits.show_target(self.space, run, tip)
        if verdict.outcome != REVISE or run.round >= run.last_round:
            spent = ""
            if verdict.outcome == REVISE and run.round > 1:
                spent = f" No round is left after {plural(run.round, 'round')}."
            with self.write(durable=False) as run:
                run.incoming = incoming or run.incoming  # for a round that the operator may add
            self.fail(reason, gist[: _DETAIL - 50] + spent)
            return
        with self.write() as run:
            run.incoming = incoming or run.incoming
            lifecycle.send_back(self.board, run, reason, list(verdict.findings))
        self.say(f"sent back ({reason}): {gist[:_DETAIL]}")

    def follow_branch(self) -> bool:
        """Take up a commit that someone made on the branch or in the worktree. Says if so."""
        fix = None
        if commits.has_moved_by_hand(self.space, self.run):
            with self.locked():
                fix = commits.take_fix(self.repository, self.space, self.run)
        tip = fix.tip if fix else workspace.tip_of(self.repository, self.run)
        if tip == self.run.head:
            return False
        with self.write() as run:
            run.head, run.intent, run.has_turn = tip, None, 0
            if fix:
                run.branch, run.base = fix.branch, fix.base or run.base
            if run.step in (PUBLISH, MERGE):  # an approval, too, was of the old head
                run.step = GATES
            model.record(self.board, run, "run.commit", {"commit": tip, "by_another": True})
        self.say(f"{run.branch} has moved to {tip[:10]}, which voids the verdicts so far")
        return True
