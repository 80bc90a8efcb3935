"""GitHub Actions workflow runs, read by REST when the token cannot read check runs."""

import itertools
from typing import TypeVar

import msgspec

from treadle.git.forge import gh
from treadle.git.forge.ci_status import CiCheck

_CI_EVENTS = ("push", "pull_request", "pull_request_target", "merge_group")


def check_result(status: str | None, conclusion: str | None) -> str:
    """Convert a status and conclusion from either API to a `CiCheck.result`."""
    is_finished = (status or "").lower() == "completed"
    return conclusion.lower() if is_finished and conclusion else "pending"


class _RunOrJob(msgspec.Struct):
    """The fields that workflow runs and their jobs share."""

    id: int
    name: str | None
    status: str | None
    conclusion: str | None
    html_url: str | None


class WorkflowRun(_RunOrJob):
    """One run of a GitHub Actions workflow."""

    workflow_id: int
    event: str
    head_branch: str | None

    @property
    def source(self) -> str:
        return f"{self.workflow_id} {self.event} {self.head_branch}"

    def is_ci(self) -> bool:
        """Return whether a push or pull request started the run, not a schedule or the like."""
        return self.event in _CI_EVENTS

    def to_check(self) -> CiCheck:
        return self._build_check(self)

    def _build_check(self, item: _RunOrJob) -> CiCheck:
        """Build the check for this run, or for one of its jobs."""
        return CiCheck(
            item.name or "workflow",
            check_result(item.status, item.conclusion),
            source=self.source,
            order=item.id,
            url=item.html_url or "",
            workflow_run=self.id,
            is_workflow_run=item is self,
            suite_result=check_result(self.status, self.conclusion),
            job_id=None if item is self else item.id,
        )

    def fetch_jobs(self, client: gh.GhClient) -> list[CiCheck]:
        pages = _fetch_pages(client, f"actions/runs/{self.id}/jobs?filter=latest", _JobsPage)
        return [self._build_check(job) for page in pages for job in page.jobs]


class _Page(msgspec.Struct):
    """One page of a REST list."""

    total_count: int


class _RunsPage(_Page):
    """One page of workflow runs."""

    workflow_runs: list[WorkflowRun]


class _JobsPage(_Page):
    """One page of jobs."""

    jobs: list[_RunOrJob]


_P = TypeVar("_P", bound=_Page)


def _fetch_pages(client: gh.GhClient, path: str, page_type: type[_P]) -> list[_P]:
    pages = []
    for number in itertools.count(1):
        pages.append(client.get(f"{path}&per_page=100&page={number}", page_type))
        if number * 100 >= pages[-1].total_count:
            break
    return pages


def read_checks(client: gh.GhClient, commit: str) -> list[CiCheck]:
    """Read a commit's workflow runs, with the jobs of every workflow that failed on it."""
    pages = _fetch_pages(client, f"actions/runs?head_sha={commit}", _RunsPage)
    runs = [run for page in pages for run in page.workflow_runs if run.is_ci()]
    checks = [run.to_check() for run in runs]
    failed = {check.source for check in checks if check.state == "red"}
    return checks + [job for run in runs if run.source in failed for job in run.fetch_jobs(client)]
