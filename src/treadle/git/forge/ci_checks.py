"""Read a commit's checks from GitHub's GraphQL API.

`gh pr view` is not enough: it omits the event that started a check and the workflow runs that have
no job yet, and it fails entirely if the token may not read one check.
"""

from datetime import datetime

import msgspec

from treadle.git.forge import ci_actions, gh
from treadle.git.forge.ci_status import CiCheck, CiStatus, combine_checks

ALIAS = "ci"
"""The alias that a query gives to the field that leads to `FRAGMENT`."""
VARIABLES = "$afterCheck: String, $afterSuite: String"
FRAGMENT = """
fragment Checks on Commit {
  oid
  statusCheckRollup {
    contexts(first: 100, after: $afterCheck) {
      pageInfo { hasNextPage endCursor }
      checkRunCountsByState { state count }
      nodes {
        __typename
        ... on StatusContext { context state description targetUrl createdAt }
        ... on CheckRun { id databaseId name status conclusion detailsUrl checkSuite { ...Suite } }
      }
    }
  }
  checkSuites(first: 100, after: $afterSuite) {
    pageInfo { hasNextPage endCursor }
    nodes { ...Suite }
  }
}
fragment Suite on CheckSuite {
  id status conclusion branch { name }
  workflowRun { databaseId event url workflow { databaseId name } }
}
"""
_COMMIT_QUERY_TEMPLATE = """
query Checks($owner: String!, $name: String!, $commit: GitObjectID!, %s) {
  repository(owner: $owner, name: $name) { ci: object(oid: $commit) { %s } }
}
"""
_PAGE_QUERY = _COMMIT_QUERY_TEMPLATE % (VARIABLES, "...Checks") + FRAGMENT
_SUMMARY_QUERY = _COMMIT_QUERY_TEMPLATE % ("", "... on Commit { oid statusCheckRollup { state } }")


class _Named(msgspec.Struct, rename="camel"):
    """A workflow or a branch."""

    name: str
    database_id: int = 0


class _WorkflowRun(msgspec.Struct, rename="camel"):
    """A check suite's workflow run."""

    database_id: int
    event: str
    url: str
    workflow: _Named


class _Suite(msgspec.Struct, rename="camel"):
    """A check suite."""

    id: str
    status: str
    conclusion: str | None
    branch: _Named | None
    workflow_run: _WorkflowRun | None

    def as_workflow_run(self) -> ci_actions.WorkflowRun | None:
        """Return its workflow run; None for another app's suite.

        Such a suite stays queued for ever if that app has no checks.
        """
        if (run := self.workflow_run) is None:
            return None
        return ci_actions.WorkflowRun(
            id=run.database_id,
            name=run.workflow.name,
            status=self.status,
            conclusion=self.conclusion,
            html_url=run.url,
            workflow_id=run.workflow.database_id,
            event=run.event,
            head_branch=self.branch.name if self.branch else None,
        )


class _CheckRun(msgspec.Struct, rename="camel", tag_field="__typename", tag="CheckRun"):
    """A check run."""

    id: str
    database_id: int
    name: str
    status: str
    conclusion: str | None
    details_url: str | None
    check_suite: _Suite

    def to_check(self) -> CiCheck:
        suite = self.check_suite
        run = suite.as_workflow_run()
        return CiCheck(
            self.name,
            ci_actions.check_result(self.status, self.conclusion),
            source=run.source if run else suite.id,
            order=self.database_id,
            url=self.details_url or "",
            workflow_run=run.id if run else None,
            suite_result=ci_actions.check_result(suite.status, suite.conclusion),
            node_id=self.id,
            job_id=self.database_id if run else None,
        )


class _StatusContext(msgspec.Struct, rename="camel", tag_field="__typename", tag="StatusContext"):
    """A commit status."""

    context: str
    state: str
    description: str | None
    target_url: str | None
    created_at: datetime

    def to_check(self) -> CiCheck:
        return CiCheck(
            self.context,
            "pending" if self.state == "EXPECTED" else self.state.lower(),
            source="status",
            order=int(self.created_at.timestamp()),
            url=self.target_url or "",
            description=self.description or "",
        )


class _Count(msgspec.Struct):
    """The number of check runs in one state."""

    state: str
    count: int


class _Contexts(gh.Connection[_CheckRun | _StatusContext], rename="camel"):
    """One page of check runs and commit statuses."""

    check_run_counts_by_state: list[_Count] | None = None


class _Rollup(msgspec.Struct):
    """GitHub's summary of a commit's checks."""

    state: str | None = None
    contexts: _Contexts | None = None


class CommitChecksNode(msgspec.Struct, rename="camel"):
    """A commit with the fields of `FRAGMENT`: one page of checks and one of suites."""

    oid: str
    status_check_rollup: _Rollup | None
    check_suites: gh.Connection[_Suite] | None = None

    @property
    def contexts(self) -> _Contexts:
        rollup = self.status_check_rollup
        return (rollup.contexts if rollup else None) or _Contexts([])

    @property
    def suites(self) -> gh.Connection[_Suite]:
        return self.check_suites or gh.Connection([])


class _CommitLookup(msgspec.Struct):
    """The commit that a query looks up, if it exists."""

    ci: CommitChecksNode | None


_ChecksResponse = gh.RepositoryResponse[_CommitLookup]
ChecksPage = tuple[CommitChecksNode | None, bool]
"""One page of a commit's checks, and whether the token could read all of it."""


def _unreadable_check(reason: str) -> CiCheck:
    return CiCheck("CI", "unreadable", description=reason)


def _fetch_pages(client: gh.GhClient, commit: str, first: ChecksPage | None) -> list[ChecksPage]:
    def fetch(**cursors: str | None) -> ChecksPage:
        response, is_complete = client.graphql_partial(
            _PAGE_QUERY, _ChecksResponse, ALIAS, commit=commit, **cursors
        )
        return response.repository.ci, is_complete

    pages, after_check, after_suite = [first or fetch()], None, None
    while page := pages[-1][0]:
        checks, suites = page.contexts.page_info, page.suites.page_info
        if not (checks.has_next_page or suites.has_next_page):
            break
        after_check = checks.end_cursor or after_check
        after_suite = suites.end_cursor or after_suite
        pages.append(fetch(afterCheck=after_check, afterSuite=after_suite))
    return pages


def _read_summary(client: gh.GhClient, commit: str, counts: list[_Count] | None) -> list[CiCheck]:
    """Read GitHub's rollup of all the checks, which covers those that the token cannot list."""
    node = client.graphql(_SUMMARY_QUERY, _ChecksResponse, commit=commit).repository.ci
    if node is None:
        return [_unreadable_check(f"GitHub does not show the commit {commit[:10]}.")]
    if (rollup := node.status_check_rollup) is None:
        return []
    if rollup.state in ("PENDING", "EXPECTED"):
        return [CiCheck("CI", "pending")]
    if rollup.state != "SUCCESS":
        reason = "A check has not passed, and gh's token may not read which."
        return [_unreadable_check(f"{reason} Look on GitHub, or log in with `gh auth login`.")]
    # The rollup is also SUCCESS if every check was skipped.
    has_passed = any(tally.count and tally.state == "SUCCESS" for tally in counts or [])
    return [CiCheck("CI", "success")] if has_passed else []


def _read_without_check_runs(
    client: gh.GhClient, commit: str, pages: list[CommitChecksNode]
) -> list[CiCheck]:
    """Read what a fine-grained token can: statuses, GitHub Actions, and the summary."""
    nodes = [node for page in pages for node in page.contexts.readable_nodes()]
    checks = [node.to_check() for node in nodes if isinstance(node, _StatusContext)]
    counts = pages[0].contexts.check_run_counts_by_state if pages else None
    try:
        checks += _read_summary(client, commit, counts)
        checks += ci_actions.read_checks(client, commit)
    except gh.GhError as failure:
        if not failure.lacks_permission:
            raise
        checks.append(_unreadable_check(f"{failure.reason}. {failure.hint}"))
    return checks


def read_status(client: gh.GhClient, commit: str, first: ChecksPage | None = None) -> CiStatus:
    """Read the CI status of exactly this commit. `first` is its first page, if known."""
    fetched = _fetch_pages(client, commit, first)
    pages = [page for page, _ in fetched if page]
    if not all(page and is_complete for page, is_complete in fetched):
        return combine_checks(_read_without_check_runs(client, commit, pages))
    checks = [node.to_check() for page in pages for node in page.contexts.readable_nodes()]
    runs = [suite.as_workflow_run() for page in pages for suite in page.suites.readable_nodes()]
    return combine_checks(checks + [run.to_check() for run in runs if run and run.is_ci()])
