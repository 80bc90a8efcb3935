"""The limits that keep `treadle work` from starting something."""

from functools import partial

from treadle.board.model import Task
from treadle.claims import globs, path_claims
from treadle.runs import lane_pauses
from treadle.runs.gates import target_checks
from treadle.runs.planning import planner
from treadle.runs.planning.planner import RunOptions
from treadle.runs.planning.target import Target
from treadle.runs.settings import Lane
from treadle.runs.worker.worker import Worker
from treadle.util.text import abbreviate_list

_PERMANENT_LIMITS = ("budget", "base_failed", "lane_broken")
"""Limits that waiting will not lift."""


class WorkLimits:
    """A worker's limits. Each `allow_` method that returns False records why."""

    def __init__(self, worker: Worker) -> None:
        self.worker, self.board, self.budget = worker, worker.board, worker.state.budget
        self.reached: dict[str, str] = {}
        """A message for each limit that the latest dispatch reached, by reason."""
        self._base: tuple[str, str | None] = ("", None)
        """The target's tip when it was last checked, and what was wrong with it."""

    def _refuse(self, reason: str, message: str) -> bool:
        self.reached[reason] = message
        return False

    def _refuse_spending(self) -> bool:
        message = f"The budget of ${self.budget.limit:,.2f} does not cover any more."
        return self._refuse("budget", message)

    def allow_lanes(self, lanes: list[Lane]) -> bool:
        """Return whether these lanes are unpaused, working and within the budget."""
        self.budget.require_prices(lanes)
        pauses = lane_pauses.list_paused(self.board)
        if paused := [lane.name for lane in lanes if lane.name in pauses]:
            message = (
                f"The lane {abbreviate_list(paused)} is paused, after a usage limit or an outage."
            )
            return self._refuse("lane_paused", message)
        for lane in lanes:
            if run := self.worker.state.broken_lanes.get(lane.name):
                message = f"cannot start or log in: see `treadle run show {run}`."
                return self._refuse("lane_broken", f"The lane {lane.name} {message}")
        return self.budget.can_afford(lanes) or self._refuse_spending()

    def allow_paths(self, task: Task) -> bool:
        """Return whether no exclusive claim overlaps the paths that the task reserves.

        A run that had to wait for its paths would only let its base grow stale.
        """
        touches, is_exclusive = planner.choose_paths(self.board, task, RunOptions())
        claims = path_claims.others_path_claims(self.board) if is_exclusive else []
        reserved = (glob for claim in claims if claim.exclusive for glob in claim.touches)
        if any(globs.overlap(ours, theirs) for theirs in reserved for ours in touches):
            return self._refuse("paths_reserved", f"Another claim holds the paths of {task.id}.")
        return True

    def allow_another_run(self, awaiting_merge: int, target: Target) -> bool:
        """Return whether another run stays within `max_waiting`.

        Where every run that passes will wait for a manual merge, runs in progress count too.
        """
        limits = target.settings.run
        in_progress = len(self.worker.jobs) if limits.merge == "manual" else 0
        message = f"The limit of {limits.max_waiting} runs waiting for a merge is reached."
        return awaiting_merge + in_progress < limits.max_waiting or self._refuse(
            "max_waiting", message
        )

    def allow_base(self, target: Target) -> bool:
        """Return whether the target's tip passes its own checks.

        The merge queue has already checked its own merges, so this usually runs nothing.
        """
        if self._base[0] != target.commit:
            worker, notify = self.worker, partial(self.worker.notify, None)
            verdict = target_checks.check_target(
                worker.board, target, worker.state.stopping.is_set, notify
            )
            self._base = target.commit, next(iter(verdict.findings), None)
        if problem := self._base[1]:
            message = f"The untouched {target.name} fails its own checks. {problem}"
            return self._refuse("base_failed", message)
        return True

    def permanent_limit(self) -> tuple[str, str] | None:
        """Return the reason and message of a limit that waiting will not lift, if any."""
        # Without a budget, that reason comes only from a limit in the lane's own arguments.
        has_run_out = any(run.reason == "budget" for run in self.worker.finished)
        if self.budget.limit is not None and (has_run_out or self.budget.is_overspent()):
            self._refuse_spending()
        return next(
            ((name, self.reached[name]) for name in _PERMANENT_LIMITS if name in self.reached), None
        )
