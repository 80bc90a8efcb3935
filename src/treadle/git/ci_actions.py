"""Workflow runs of GitHub Actions, and reading them by REST where check runs are not readable."""

import itertools
from typing import TypeVar

import msgspec

from treadle.git import gh
from treadle.git.ci import Check

_CI_EVENTS = ("push", "pull_request", "pull_request_target", "merge_group")


def result(status: str | None, conclusion: str | None) -> str:
    """`Check.result`, from either API's spelling."""
    is_finished = (status or "").lower() == "completed"
    return conclusion.lower() if is_finished and conclusion else "pending"


class _Work(msgspec.Struct):
    id: int
    name: str | None
    status: str | None
    conclusion: str | None
    html_url: str | None


class WorkflowRun(_Work):
    workflow_id: int
    event: str
    head_branch: str | None

    @property
    def source(self) -> str:
        return f"{self.workflow_id} {self.event} {self.head_branch}"

    def is_ci(self) -> bool:
        """Whether a push or a pull request started it, and not a schedule or a comment, say."""
        return self.event in _CI_EVENTS

    def check(self) -> Check:
        return self._check(self)

    def _check(self, work: _Work) -> Check:
        """This run, or one of its jobs."""
        return Check(
            work.name or "workflow",
            result(work.status, work.conclusion),
            source=self.source,
            order=work.id,
            url=work.html_url or "",
            workflow_run=self.id,
            is_workflow_run=work is self,
            suite_result=result(self.status, self.conclusion),
            job_id=None if work is self else work.id,
        )

    def jobs(self, client: gh.Client) -> list[Check]:
        pages = _pages(client, f"actions/runs/{self.id}/jobs?filter=latest", _Jobs)
        return [self._check(job) for page in pages for job in page.jobs]


class _Page(msgspec.Struct):
    total_count: int


class _Runs(_Page):
    workflow_runs: list[WorkflowRun]


class _Jobs(_Page):
    jobs: list[_Work]


_P = TypeVar("_P", bound=_Page)


def _pages(client: gh.Client, path: str, shape: type[_P]) -> list[_P]:
    pages = []
    for number in itertools.count(1):
        pages.append(client.get(f"{path}&per_page=100&page={number}", shape))
        if number * 100 >= pages[-1].total_count:
            break
    return pages


def read(client: gh.Client, commit: str) -> list[Check]:
    """A commit's workflow runs, with the jobs of every workflow that has failed on it."""
    pages = _pages(client, f"actions/runs?head_sha={commit}", _Runs)
    runs = [run for page in pages for run in page.workflow_runs if run.is_ci()]
    checks = [run.check() for run in runs]
    failed = {check.source for check in checks if check.state == "red"}
    return checks + [job for run in runs if run.source in failed for job in run.jobs(client)]
