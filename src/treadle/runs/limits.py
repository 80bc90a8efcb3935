"""What may keep `treadle work` from starting something, and which of that makes it stop."""

from functools import partial

from treadle.board.model import Task
from treadle.claims import globs, guard
from treadle.runs import planning, preflight, spending
from treadle.runs.planning import Wishes
from treadle.runs.settings import Lane
from treadle.runs.target import Target
from treadle.runs.worker import Worker
from treadle.text import some

_FINAL = ("budget", "base_failed", "lane_broken")
"""Limits that waiting will not lift."""


class Limits:
    def __init__(self, worker: Worker) -> None:
        self.worker, self.board, self.purse = worker, worker.board, worker.crew.purse
        self.reached: dict[str, str] = {}
        """What said no at the latest look, by reason."""
        self._base: tuple[str, str | None] = ("", None)
        """The target's tip when it was last checked, and what was wrong with it."""

    def _refuse(self, reason: str, words: str) -> bool:
        self.reached[reason] = words
        return False

    def _refuse_spending(self) -> bool:
        words = f"The budget of ${self.purse.budget:,.2f} does not cover any more."
        return self._refuse("budget", words)

    def allow_lanes(self, lanes: list[Lane]) -> bool:
        self.purse.require_prices(lanes)
        pauses = spending.paused(self.board, self.worker.home)
        if paused := [lane.name for lane in lanes if lane.name in pauses]:
            words = f"The lane {some(paused)} is paused, after a usage limit or an outage."
            return self._refuse("lane_paused", words)
        for lane in lanes:
            if run := self.worker.crew.broken.get(lane.name):
                words = f"cannot start or log in: see `treadle run show {run}`."
                return self._refuse("lane_broken", f"The lane {lane.name} {words}")
        return self.purse.can_afford(lanes) or self._refuse_spending()

    def allow_paths(self, task: Task) -> bool:
        """A run that had to wait for its paths would only let its base grow stale."""
        touches, is_exclusive = planning.paths_of(self.board, task, Wishes())
        claims = guard.declared_by_others(self.board) if is_exclusive else []
        reserved = (glob for claim in claims if claim.exclusive for glob in claim.touches)
        if any(globs.overlap(ours, theirs) for theirs in reserved for ours in touches):
            return self._refuse("paths_reserved", f"Another claim holds the paths of {task.id}.")
        return True

    def allow_one_more(self, waiting: int, target: Target) -> bool:
        """Where every run that passes will wait for a merge, those under way count too."""
        run = target.settings.run
        under_way = len(self.worker.jobs) if run.merge == "manual" else 0
        words = f"The limit of {run.max_waiting} runs waiting for a merge is reached."
        return waiting + under_way < run.max_waiting or self._refuse("max_waiting", words)

    def allow_base(self, target: Target) -> bool:
        """The queue's own merges were checked already, so mostly this starts nothing."""
        if self._base[0] != target.commit:
            worker, tell = self.worker, partial(self.worker.tell, None)
            verdict = preflight.check_base(worker.board, target, worker.crew.stopping.is_set, tell)
            self._base = target.commit, next(iter(verdict.findings), None)
        if fault := self._base[1]:
            words = f"The untouched {target.name} fails its own checks. {fault}"
            return self._refuse("base_failed", words)
        return True

    def final(self) -> tuple[str, str] | None:
        if self.purse.is_overspent() or any(run.reason == "budget" for run in self.worker.done):
            self._refuse_spending()
        return next(((name, self.reached[name]) for name in _FINAL if name in self.reached), None)
