"""A job: one run as one worker holds it, with its temporary files."""

import copy
import itertools
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property

from treadle.board.model import Board, task_id
from treadle.errors import Unavailable
from treadle.git import patches
from treadle.git.fencing_ref import FencingRef
from treadle.git.repository import Repository
from treadle.git.run_worktrees import manager
from treadle.home import RUN_TOKEN_VARIABLE, Home
from treadle.platform import system
from treadle.processes import supervision
from treadle.runs import lifecycle, model, pausing, updates
from treadle.runs.execution import commits, env_vars, log_and_diff_upload, workspaces
from treadle.runs.execution.broker_process import BrokerProcess
from treadle.runs.execution.command_runner import CommandRunner, Stopped
from treadle.runs.execution.secrets import RunSecrets
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.gates import verdicts
from treadle.runs.gates.verdicts import REVISE, UNAVAILABLE, Gate, Verdict
from treadle.runs.model import FAILED, GATES, MERGE, PUBLISH, WAITING, Run
from treadle.runs.planning import target
from treadle.runs.settings import CheckSettings
from treadle.runs.worker.budget import Budget
from treadle.util import files
from treadle.util.text import escape_surrogates, iso_timestamp, plural

_MAX_DETAIL_CHARS = 600
_LIVE_DIFF_SECONDS = 5


class EpochFiles:
    """The temporary files of one epoch in a run's folder.

    Epochs are kept apart, since a worker that has been replaced may wake and remove its own files.
    """

    def __init__(self, home: Home, workspace: Workspace, epoch: int) -> None:
        self._home, self._epoch, self._parent = home, epoch, workspace.checkout
        self._folder = os.path.join(self._parent, str(epoch))
        self.workspace = copy.copy(workspace)
        """The run's workspace, with this epoch's disposable checkout and scratch folder."""
        self.workspace.checkout = os.path.join(self._folder, os.path.basename(self._parent))
        self.workspace.scratch = os.path.join(self._folder, "scratch")

    def create(self) -> None:
        self._home.create(self._folder)

    def remove_earlier(self, repository: Repository) -> None:
        """Remove what the workers of earlier epochs left when they died."""
        for name in os.listdir(self._parent) if os.path.isdir(self._parent) else []:
            if name.isdecimal() and int(name) < self._epoch:
                manager.remove_worktrees(repository, os.path.join(self._parent, name))

    def remove(self) -> None:
        with suppress(OSError):
            files.remove_tree(self._folder)
            os.rmdir(self._parent)


@dataclass
class WorkerState:
    """The state that a worker's jobs share."""

    home: Home
    budget: Budget
    notify: Callable[[str, str], None]
    """A callback that takes a run's id and its activity. Any thread may call it."""
    broken_lanes: dict[str, str] = field(default_factory=dict)
    """The lanes that could not start or log in, each with a run that shows why."""
    stopping: threading.Event = field(default_factory=threading.Event)


class Job:
    """One run as one worker holds it.

    Every write goes through `write`, which checks the epoch. `board` has its own connection, and
    acts as the run.
    """

    def __init__(self, worker_state: WorkerState, board: Board, run: Run, token: str) -> None:
        self.worker_state, self.board, self.run, self.token = worker_state, board, run, token
        self.plan, self.epoch = run.plan, run.epoch
        clone = target.require_clone(board.location)
        self.repository, self.clone = Repository(clone.main), clone.checkout.common_dir
        self.relay = FencingRef(self.repository, run.relay_name, self.require_holds_run)
        self.withheld: set[tuple[str, str]] = set()
        """The (base, head) pairs that are not pushed, because they may hold a credential."""
        self.workspace = Workspace(board, run.id)
        self._epoch_files = EpochFiles(worker_state.home, self.workspace, run.epoch)
        self.workspace.scratch = self._epoch_files.workspace.scratch
        self.activity, self.began = "starting", system.now()
        self.has_taken_over, self.has_fetched = False, not self.plan.shared
        self.has_cleaned_origin = False
        self._next_live_upload = time.monotonic() + _LIVE_DIFF_SECONDS
        self.initial_log_size = self._uploaded_log_size = log_and_diff_upload.file_size(
            self.workspace.log
        )

    @cached_property
    def broker(self) -> BrokerProcess:
        """The run's broker, which begins to listen when it is first used."""
        checkouts = self.workspace.worktree, self._epoch_files.workspace.checkout
        return BrokerProcess(
            self.worker_state.home, self.token, self.run.project, self.repository.root, checkouts
        )

    @cached_property
    def runner(self) -> CommandRunner:
        """The command runner for the plan's check settings."""
        self._epoch_files.create()
        return self.runner_for(self.plan.check_settings)

    @cached_property
    def check_runner(self) -> CommandRunner:
        """The command runner for the checks, which also knows the task's own."""
        runner, settings = self.runner, self.plan.all_check_settings()
        return runner if settings == runner.settings else self.runner_for(settings)

    def runner_for(self, settings: CheckSettings) -> CommandRunner:
        """Build a command runner for this run with the given settings."""
        run, port = self.run, str(self.run.port or "")
        variables = {
            "TREADLE_HOME": self.worker_state.home.folder,
            "TREADLE_PROJECT": run.project,
            "TREADLE_RUN": run.id,
            "TREADLE_TASK": task_id(run.task),
            "TREADLE_PORT": port,
            "PORT": port,
            **self.broker.variables,
        }
        secrets = RunSecrets(self.repository.root, settings, self.plan.lanes())
        secrets.add(RUN_TOKEN_VARIABLE, self.token, f"the variable {RUN_TOKEN_VARIABLE}")
        return CommandRunner(
            self.repository,
            self._epoch_files.workspace,
            settings,
            variables,
            secrets,
            self.should_stop,
        )

    def take_over(self) -> None:
        """End an earlier worker's processes and remove its files, before the first step.

        It also follows a rename of the target.
        """
        self.worker_state.home.create(self.workspace.folder)
        supervision.terminate_leftovers(self.workspace.process_record, unless=self.should_stop)
        with self.locked():
            self._epoch_files.remove_earlier(self.repository)
            self.workspace.clear_temporary_folders()
        if self.plan.lane:
            env_vars.save_fingerprint(self.workspace.env_fingerprint, self.plan)
        if (plan := target.with_renamed_target(self.repository, self.plan)) != self.plan:
            self.notify(f"{self.plan.target} has been renamed to {plan.target}")
            self.plan = self.run.plan = plan
        self.has_taken_over = True

    def close(self) -> None:
        if "broker" in vars(self):
            self.broker.close()
        self._epoch_files.remove()
        self.board.db.close()

    def holds_run(self) -> bool:
        """Return whether the run still has this job's epoch."""
        sql = "SELECT epoch FROM runs WHERE project = ? AND num = ?"
        return bool(self.board.db.value(sql, self.run.project, self.run.num) == self.epoch)

    def require_holds_run(self) -> None:
        if not self.holds_run():
            raise Stopped

    def upload_log(self, board: Board) -> None:
        """Copy the log to the store. `board` must have the calling thread's connection."""
        size = log_and_diff_upload.file_size(self.workspace.log)
        if self.worker_state.home.database_url and size != self._uploaded_log_size:
            with suppress(OSError, Unavailable):
                if log_and_diff_upload.upload_log(board, self.run.num, self.workspace.log):
                    self._uploaded_log_size = size

    def upload_diff(self, *, is_live: bool = False) -> None:
        """Copy the diff to a PostgreSQL store, for other machines."""
        if self.worker_state.home.database_url and self.has_fetched:
            with suppress(OSError, Unavailable):
                board, repository = self.board, self.repository
                log_and_diff_upload.upload_diff(board, repository, self.run, is_live=is_live)

    def upload_live_diff(self) -> None:
        """Copy a working agent's uncommitted diff now and then, using a small share of the time."""
        if (began := time.monotonic()) >= self._next_live_upload:
            self.upload_diff(is_live=True)
            ended = time.monotonic()
            self._next_live_upload = ended + max(_LIVE_DIFF_SECONDS, 50 * (ended - began))

    def should_stop(self) -> bool:
        """Return whether the worker is stopping or has lost the run.

        A store that is briefly unavailable does not stop the agent's work.
        """
        try:
            return self.worker_state.stopping.is_set() or not self.holds_run()
        except Unavailable:
            return False

    def sleep(self, seconds: float) -> None:
        """Wait this long, and raise `Stopped` if the job should stop."""
        if self.worker_state.stopping.wait(seconds) or self.should_stop():
            raise Stopped

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Lock the worktree, provided that the job still holds the run.

        A suspended worker may keep the lock for any length of time.
        """
        with ExitStack() as stack:
            for attempt in itertools.count():
                with suppress(TimeoutError):
                    stack.enter_context(self.workspace.locked(timeout=1))
                    break
                if attempt == 1:
                    self.notify(
                        "waiting for another process, perhaps suspended, to unlock its files"
                    )
                self.sleep(0)
            self.require_holds_run()
            yield

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Run]:
        """Yield the current run in a transaction, and save it afterwards.

        Raises `Stopped` if its epoch has changed.
        """
        with self.board.db.write(self.board.project, durable=durable):
            run = model.get(self.board, self.run.num)
            if run.epoch != self.epoch:
                raise Stopped
            run.plan = self.plan
            yield run
            model.save(self.board, run)
        self.run = run

    def notify(self, text: str) -> None:
        """Report progress in the run's log and to the worker."""
        self.activity = text
        with suppress(OSError):  # a full disk must not keep a run from ending with its reason
            self.runner.log.write(f"[{iso_timestamp(system.now())[11:19]}] {text}")
        self.worker_state.notify(self.run.id, text)

    def set_state(self, state: str) -> None:
        if (self.run.state, self.run.detail) != (state, None):
            with self.write(durable=False) as run:
                run.state, run.reason, run.detail = state, None, None

    def set_step(self, step: str) -> None:
        with self.write() as run:
            run.step = step

    def record_verdict(self, gate: Gate, verdict: Verdict, commit: str, **facts: object) -> None:
        with self.write(durable=False) as run:  # the write that acts on it is durable
            verdicts.record(self.board, run, gate, verdict, commit, **facts)

    @contextmanager
    def _flushing_log(self) -> Iterator[None]:
        """Upload the log before and after the block.

        A reader on another machine stops following it just after the run leaves its worker.
        """
        self.upload_log(self.board)
        yield
        self.upload_log(self.board)

    def measure_size(self) -> dict[str, int]:
        """Return the files and lines that the run changes, or nothing if git cannot tell."""
        with suppress(Unavailable, OSError):
            size = patches.change_size(self.repository, self.run.base, self.run.head)
            return dict(zip(lifecycle.SIZE_FACTS, size, strict=True))
        return {}

    def end(
        self,
        state: str,
        reason: str | None,
        detail: str,
        paths: list[str] | None = None,
        findings: Sequence[str] = (),
    ) -> None:
        """End the run in this state. `lifecycle.end` describes `paths` and `findings`."""
        detail = escape_surrogates(detail)[:_MAX_DETAIL_CHARS]
        size = self.measure_size() if state == FAILED else None
        with self._flushing_log():
            with self.write() as run:
                lifecycle.end(
                    self.board, run, state, reason, detail, paths, size=size, findings=findings
                )
            self.notify(f"{state}{f' ({reason})' if reason else ''}: {run.detail}")

    def fail(self, reason: str, detail: str) -> None:
        self.end(FAILED, reason, detail)

    def wait_for_person(self, reason: str | None, detail: str, step: str | None = None) -> None:
        """Release the run to wait for a person. With a `step`, any worker may retry that step."""
        with self._flushing_log():
            with self.write() as run:
                run.step = step
                lifecycle.record_wait(self.board, run, reason, detail)
                lifecycle.release_from_worker(self.board, run)
            self.notify(f"{run.state}: {detail}")

    def attend_to_operator(self, run: Run, *, may_add_round: bool = True, **facts: int) -> bool:
        """Pause for an open question, or add a round for what the agent has not heard.

        Returns whether it did either. Call it inside `write`, and report it afterwards.
        """
        return pausing.pause_for_answer(self.board, run, **facts) or (
            may_add_round and lifecycle.send_back_for_updates(self.board, run)
        )

    def report_interruption(self) -> None:
        """Report what `attend_to_operator` did."""
        if self.run.state == WAITING:
            self.notify(f"waiting: {self.run.detail}")
        else:
            self.notify("sent back with what was said to it")
        self.upload_log(self.board)
        self.upload_diff()

    def interrupt(self, *, may_add_round: bool = True) -> bool:
        """Call `attend_to_operator` if there may be a need, and report what it did."""
        is_asking = pausing.has_open_request(self.board, self.run)
        if not (is_asking or (may_add_round and updates.list_unread(self.board, self.run))):
            return False
        size = self.measure_size() if is_asking else {}
        with self.write() as run:
            is_interrupted = self.attend_to_operator(run, may_add_round=may_add_round, **size)
        if is_interrupted:
            self.report_interruption()
        return is_interrupted

    def reject(self, verdict: Verdict, incoming: str | None = None) -> None:
        """Send the work back if its agent can fix it and has a round left, or else fail."""
        reason, run = verdict.reason or "", self.run
        summary = verdicts.summarize(verdict.findings)
        if incoming:  # for whoever resolves it by hand
            with self.locked():
                tip = target.known_tip(self.repository, self.plan.target, self.plan.deliver)
                commits.update_target_branch(self.workspace, run, tip)
        is_last = run.round >= run.last_round
        if verdict.outcome != REVISE or (is_last and not updates.list_unread(self.board, run)):
            rounds_note = ""
            if verdict.outcome == REVISE and run.round > 1:
                rounds_note = f" No round is left after {plural(run.round, 'round')}."
            with self.write(durable=False) as run:
                run.incoming = incoming or run.incoming  # for a round that the operator may add
            findings = () if verdict.outcome == UNAVAILABLE else verdict.findings
            detail = summary[: _MAX_DETAIL_CHARS - 50] + rounds_note
            self.end(FAILED, reason, detail, findings=[*map(escape_surrogates, findings)])
            return
        with self.write() as run:
            run.incoming = incoming or run.incoming
            lifecycle.send_back(self.board, run, reason, list(verdict.findings))
        self.notify(f"sent back ({reason}): {summary[:_MAX_DETAIL_CHARS]}")

    def adopt_manual_commits(self) -> bool:
        """Adopt commits that someone made on the branch or in the worktree.

        Returns whether there were any.
        """
        fix = None
        if commits.has_manual_fix(self.workspace, self.run):
            with self.locked():
                fix = commits.commit_manual_fix(self.repository, self.workspace, self.run)
        tip = fix.tip if fix else workspaces.branch_tip(self.repository, self.run)
        if tip == self.run.head:
            return False
        with self.write() as run:
            run.head, run.intent, run.has_turn = tip, None, 0
            if fix:
                run.branch, run.base = fix.branch, fix.base or run.base
            if run.step in (PUBLISH, MERGE):  # any approval was for the old head too
                run.step = GATES
            model.record_event(
                self.board, run, model.COMMIT_KIND, {"commit": tip, "by_another": True}
            )
        self.notify(f"{run.branch} has moved to {tip[:10]}, which voids the verdicts so far")
        return True
