"""Combine a commit's checks into one CI status."""

from dataclasses import dataclass
from typing import Literal, get_args

from treadle.util.text import escape_controls

CiState = Literal["red", "pending", "action_required", "unreadable", "green", "none"]
"""The states of CI, worst first. A commit has the worst state of any of its checks."""

_STATE_BY_RESULT: dict[str, CiState] = {
    "success": "green",
    "skipped": "none",
    "neutral": "none",
    "pending": "pending",
    "action_required": "action_required",
    "unreadable": "unreadable",
}


def _rank(state: CiState) -> int:
    return get_args(CiState).index(state)


@dataclass(frozen=True)
class CiCheck:
    """A check run, a commit status, or a whole workflow run.

    A check supersedes those with the same `source` and `name` and a lower `order`. The source of
    a job is its workflow, event and branch, so a run for `push` never hides one for `pull_request`.
    """

    name: str
    result: str
    """GitHub's conclusion in lower case, or `pending`. An unknown one counts as red."""
    source: str = ""
    order: int = 0
    url: str = ""
    description: str = ""
    workflow_run: int | None = None
    """The id of the workflow run that it is, or is a job of. Later runs have higher ids."""
    is_workflow_run: bool = False
    suite_result: str = ""
    """The result of the workflow run, or the app's check suite, that it is part of."""
    node_id: str | None = None
    """A check run's GraphQL id, for reading its output."""
    job_id: int | None = None
    """A GitHub Actions job's id, for reading its log."""

    @property
    def state(self) -> CiState:
        return _STATE_BY_RESULT.get(self.result, "red")

    def __str__(self) -> str:
        return escape_controls(f"{self.name}: {self.result} {self.url}".strip())


@dataclass(frozen=True)
class CiStatus:
    """A commit's overall CI state, and the checks that cause it."""

    state: CiState
    causes: tuple[CiCheck, ...] = ()
    """The checks that are in this state; empty if it is green or none."""


def _drop_superseded(checks: list[CiCheck]) -> list[CiCheck]:
    """Drop superseded checks. A skipped one supersedes no result. In a tie, the worse wins.

    Two jobs of one suite may share a name. If the suite has failed, the later one was not a rerun.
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


def _is_replaced(job: CiCheck, run: CiCheck | None, checks: list[CiCheck]) -> bool:
    """Return whether the workflow's latest run has reported, or will, in this job's place."""
    if run is None or job.workflow_run == run.workflow_run:
        return False
    # A matrix that is cancelled before it is expanded keeps a name that no later job has.
    is_unexpanded = job.result == "cancelled" and "${{" in job.name
    is_skipped = any((c.workflow_run, c.name) == (run.workflow_run, job.name) for c in checks)
    return run.state == "pending" or (is_unexpanded and not is_skipped)


def _adds_information(run: CiCheck, jobs: list[CiCheck]) -> bool:
    """Return whether a workflow run shows more than its jobs, which may not all exist yet."""
    states = [job.state for job in jobs if job.workflow_run == run.workflow_run]
    return not states or (run.state != "green" and _rank(run.state) < min(map(_rank, states)))


def combine_checks(checks: list[CiCheck]) -> CiStatus:
    """Return the worst state among the checks that have not been superseded."""
    latest = _drop_superseded(checks)
    runs = {check.source: check for check in latest if check.is_workflow_run}
    jobs = [
        c for c in latest if not (c.is_workflow_run or _is_replaced(c, runs.get(c.source), checks))
    ]
    current = jobs + [run for run in runs.values() if _adds_information(run, jobs)]
    states: list[CiState] = [check.state for check in current] or ["none"]
    state = min(states, key=_rank)
    causes = [] if state in ("green", "none") else [c for c in current if c.state == state]
    return CiStatus(state, tuple(sorted(causes, key=str)))
