"""Deciding from a commit's checks whether its CI has passed."""

from dataclasses import dataclass
from typing import Literal, get_args

from treadle.text import inert

State = Literal["red", "pending", "action_required", "unreadable", "green", "none"]
"""The worst first. One check in a state puts the whole commit in it."""

_STATES: dict[str, State] = {
    "success": "green",
    "skipped": "none",
    "neutral": "none",
    "pending": "pending",
    "action_required": "action_required",
    "unreadable": "unreadable",
}


def _rank(state: State) -> int:
    return get_args(State).index(state)


@dataclass(frozen=True)
class Check:
    """A check run, a commit status, or a whole workflow run.

    A check supersedes those with the same `source` and `name` and a lower `order`. The source of
    a job is its workflow, event and branch, so a run for `push` never hides one for `pull_request`.
    """

    name: str
    result: str
    """GitHub's conclusion in lower case, or `pending`. Any that is not known counts as red."""
    source: str = ""
    order: int = 0
    url: str = ""
    description: str = ""
    workflow_run: int | None = None
    """The one that it is, or is a job of. A later run has a higher number."""
    is_workflow_run: bool = False
    suite_result: str = ""
    """That of the workflow run, or the app's suite, that it is part of."""
    node_id: str | None = None
    """Of a check run, for reading its output."""
    job_id: int | None = None
    """Of a GitHub Actions job, for reading its log."""

    @property
    def state(self) -> State:
        return _STATES.get(self.result, "red")

    def __str__(self) -> str:
        return inert(f"{self.name}: {self.result} {self.url}".strip())


@dataclass(frozen=True)
class Ci:
    state: State
    causes: tuple[Check, ...] = ()
    """The checks that are in this state, unless it is green or none."""


def _latest(checks: list[Check]) -> list[Check]:
    """Drop superseded checks. A skipped one supersedes no result. In a tie, the worse wins.

    Two jobs of one suite may have one name. If the suite has failed, the later was no rerun.
    """
    failed = {
        (c.source, c.workflow_run, c.name)
        for c in checks
        if c.state == "red" and c.suite_result == "failure"
    }
    kept = (
        c for c in checks if c.state == "red" or (c.source, c.workflow_run, c.name) not in failed
    )
    ordered = sorted(kept, key=lambda c: (c.state != "none", c.order, -_rank(c.state)))
    keyed = {(c.source, None if c.is_workflow_run else c.name): c for c in ordered}
    return list(keyed.values())


def _is_replaced(job: Check, run: Check | None, checks: list[Check]) -> bool:
    """Whether the latest run of its workflow will report in this job's place, or has done so."""
    if run is None or job.workflow_run == run.workflow_run:
        return False
    # A matrix that is cancelled before it is expanded keeps a name that no later job has.
    is_unexpanded = job.result == "cancelled" and "${{" in job.name
    is_skipped = any((c.workflow_run, c.name) == (run.workflow_run, job.name) for c in checks)
    return run.state == "pending" or (is_unexpanded and not is_skipped)


def _adds_to(run: Check, jobs: list[Check]) -> bool:
    """Whether a workflow run says more than its jobs, some or all of which may not exist yet."""
    own = [job.state for job in jobs if job.workflow_run == run.workflow_run]
    return not own or (run.state != "green" and _rank(run.state) < min(map(_rank, own)))


def judge(checks: list[Check]) -> Ci:
    """The worst state among the checks that nothing has superseded."""
    latest = _latest(checks)
    runs = {check.source: check for check in latest if check.is_workflow_run}
    jobs = [
        c for c in latest if not (c.is_workflow_run or _is_replaced(c, runs.get(c.source), checks))
    ]
    current = jobs + [run for run in runs.values() if _adds_to(run, jobs)]
    states: list[State] = [check.state for check in current] or ["none"]
    state = min(states, key=_rank)
    causes = [] if state in ("green", "none") else [c for c in current if c.state == state]
    return Ci(state, tuple(sorted(causes, key=str)))
