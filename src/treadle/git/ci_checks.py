"""Reading a commit's checks from GitHub's GraphQL API.

`gh pr view` will not do: it leaves out the event that started a check, and the workflow runs that
have no job yet, and fails as a whole if the token may not read one check.
"""

from datetime import datetime

import msgspec

from treadle.git import ci_actions, gh
from treadle.git.ci import Check, Ci, judge

ALIAS = "ci"
"""What a query calls the field that leads to `FRAGMENT`."""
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
_OF_COMMIT = """
query Checks($owner: String!, $name: String!, $commit: GitObjectID!, %s) {
  repository(owner: $owner, name: $name) { ci: object(oid: $commit) { %s } }
}
"""
_PAGE = _OF_COMMIT % (VARIABLES, "...Checks") + FRAGMENT
_SUMMARY = _OF_COMMIT % ("", "... on Commit { oid statusCheckRollup { state } }")


class _Named(msgspec.Struct, rename="camel"):
    name: str
    database_id: int = 0


class _WorkflowRun(msgspec.Struct, rename="camel"):
    database_id: int
    event: str
    url: str
    workflow: _Named


class _Suite(msgspec.Struct, rename="camel"):
    id: str
    status: str
    conclusion: str | None
    branch: _Named | None
    workflow_run: _WorkflowRun | None

    def as_workflow_run(self) -> ci_actions.WorkflowRun | None:
        """None for another app's suite, which stays queued for ever if that app has no checks."""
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
    id: str
    database_id: int
    name: str
    status: str
    conclusion: str | None
    details_url: str | None
    check_suite: _Suite

    def check(self) -> Check:
        run = self.check_suite.as_workflow_run()
        return Check(
            self.name,
            ci_actions.result(self.status, self.conclusion),
            source=run.source if run else self.check_suite.id,
            order=self.database_id,
            url=self.details_url or "",
            workflow_run=run.id if run else None,
            suite_result=ci_actions.result(self.check_suite.status, self.check_suite.conclusion),
            node_id=self.id,
            job_id=self.database_id if run else None,
        )


class _Status(msgspec.Struct, rename="camel", tag_field="__typename", tag="StatusContext"):
    context: str
    state: str
    description: str | None
    target_url: str | None
    created_at: datetime

    def check(self) -> Check:
        return Check(
            self.context,
            "pending" if self.state == "EXPECTED" else self.state.lower(),
            source="status",
            order=int(self.created_at.timestamp()),
            url=self.target_url or "",
            description=self.description or "",
        )


class _Count(msgspec.Struct):
    state: str
    count: int


class _Contexts(gh.Connection[_CheckRun | _Status], rename="camel"):
    check_run_counts_by_state: list[_Count] | None = None


class _Rollup(msgspec.Struct):
    state: str | None = None
    contexts: _Contexts | None = None


class Commit(msgspec.Struct, rename="camel"):
    """The answer to `FRAGMENT`: one page of checks and one of suites."""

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


class _Found(msgspec.Struct):
    ci: Commit | None


_Answer = gh.InRepository[_Found]
Page = tuple[Commit | None, bool]
"""The commit, and whether the token could read all that was asked of it."""


def _unreadable(why: str) -> Check:
    return Check("CI", "unreadable", description=why)


def _pages(client: gh.Client, commit: str, first: Page | None) -> list[Page]:
    def fetch(**cursors: str | None) -> Page:
        answer, is_whole = client.graphql_in_part(_PAGE, _Answer, ALIAS, commit=commit, **cursors)
        return answer.repository.ci, is_whole

    pages, after_check, after_suite = [first or fetch()], None, None
    while page := pages[-1][0]:
        checks, suites = page.contexts.page_info, page.suites.page_info
        if not (checks.has_next_page or suites.has_next_page):
            break
        after_check, after_suite = (
            checks.end_cursor or after_check,
            suites.end_cursor or after_suite,
        )
        pages.append(fetch(afterCheck=after_check, afterSuite=after_suite))
    return pages


def _summary(client: gh.Client, commit: str, counts: list[_Count] | None) -> list[Check]:
    """GitHub's own verdict on all the checks, which covers those that the token cannot list."""
    found = client.graphql(_SUMMARY, _Answer, commit=commit).repository.ci
    if found is None:
        return [_unreadable(f"GitHub does not show the commit {commit[:10]}.")]
    if (rollup := found.status_check_rollup) is None:
        return []
    if rollup.state in ("PENDING", "EXPECTED"):
        return [Check("CI", "pending")]
    if rollup.state != "SUCCESS":
        why = "A check has not passed, and gh's token may not read which."
        return [_unreadable(f"{why} Look on GitHub, or log in with `gh auth login`.")]
    # The verdict is also SUCCESS if every check was skipped.
    has_passed = any(each.count and each.state == "SUCCESS" for each in counts or [])
    return [Check("CI", "success")] if has_passed else []


def _without_check_runs(client: gh.Client, commit: str, pages: list[Commit]) -> list[Check]:
    """Read what a fine-grained token can: statuses, GitHub Actions, and the summary."""
    nodes = [node for page in pages for node in page.contexts.readable()]
    checks = [node.check() for node in nodes if isinstance(node, _Status)]
    counts = pages[0].contexts.check_run_counts_by_state if pages else None
    try:
        checks += _summary(client, commit, counts)
        checks += ci_actions.read(client, commit)
    except gh.Failed as failure:
        if failure.hint != gh.TOKEN_HINT:
            raise
        checks.append(_unreadable(f"{failure.reason}. {failure.hint}"))
    return checks


def read(client: gh.Client, commit: str, first: Page | None = None) -> Ci:
    """The CI of exactly this commit. `first` is its first page, if the caller has that."""
    fetched = _pages(client, commit, first)
    pages = [page for page, _ in fetched if page]
    if not all(page and is_whole for page, is_whole in fetched):
        return judge(_without_check_runs(client, commit, pages))
    checks = [node.check() for page in pages for node in page.contexts.readable()]
    runs = [suite.as_workflow_run() for page in pages for suite in page.suites.readable()]
    return judge(checks + [run.check() for run in runs if run and run.is_ci()])
