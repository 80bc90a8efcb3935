"""Find, open and merge pull requests on GitHub."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import msgspec

from treadle.errors import BadInput, NotFound, Refused
from treadle.git.forge import ci_checks, gh, merge_queue, origin_address, pull_request
from treadle.git.forge.pull_request import (
    COMMIT_ID_PATTERN,
    PullRequest,
    PullRequestNode,
    PullRequestWithCi,
)
from treadle.util.text import escape_controls, escape_surrogates, truncate

_MAX_TITLE = 256
_MAX_BODY = 65_536

# `gh pr` exits with 1 whatever went wrong, so only its message tells a refusal from an outage.
_NO_SUCH_PR = re.compile(r"could not resolve to a PullRequest", re.I)
_WRONG_METHOD = re.compile(
    r"(merge commits|merges|merging|merge method)[^.]* not allowed|not contain merge commits", re.I
)
_DECLINED = re.compile(r"not mergeable|branch was modified|\((merge|enable)PullRequest\w*\)", re.I)

_PULL_QUERY_TEMPLATE = """
query Pull($owner: String!, $name: String!, $number: Int!, %s) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { ...Pull %s } }
}
"""
_VIEW_QUERY = _PULL_QUERY_TEMPLATE % ("", "") + pull_request.FRAGMENT
_VIEW_WITH_CI_QUERY = (
    _PULL_QUERY_TEMPLATE
    % (ci_checks.VARIABLES, "ci: commits(last: 1) { nodes { commit { ...Checks } } }")
    + pull_request.FRAGMENT
    + ci_checks.FRAGMENT
)
_LIST_QUERY = """
query Pulls(
  $owner: String!, $name: String!, $branch: String!, $base: String, $states: [PullRequestState!]
) {
  repository(owner: $owner, name: $name) {
    pullRequests(
      headRefName: $branch, baseRefName: $base, states: $states,
      first: 100, orderBy: {field: CREATED_AT, direction: DESC}
    ) { nodes { ...Pull } }
  }
}
"""
_LIST_QUERY += pull_request.FRAGMENT
_COMMENT_MUTATION = """
mutation Comment($id: ID!, $body: String!) {
  addComment(input: {subjectId: $id, body: $body}) { clientMutationId }
}
"""


class _LastCommit(msgspec.Struct):
    """A pull request's last commit."""

    commit: ci_checks.CommitChecksNode


class _PullRequestWithCiNode(PullRequestNode):
    """A pull request, with its last commit's checks if they were requested."""

    ci: gh.Connection[_LastCommit] | None = None


class _ViewResponse(msgspec.Struct, rename="camel"):
    """The repository's data in a query for one pull request."""

    pull_request: _PullRequestWithCiNode


class _ListResponse(msgspec.Struct, rename="camel"):
    """The repository's data in `_LIST_QUERY`."""

    pull_requests: gh.Connection[PullRequestNode]


def _one_line(text: str) -> str:
    return escape_controls(" ".join(text.split()))


@contextmanager
def _translate_not_found(number: int) -> Iterator[None]:
    """Raise `NotFound` if the block finds that there is no such pull request."""
    missing = NotFound(
        "no_such_pr", f"There is no pull request #{number}.", "List them with `gh pr list`."
    )
    if not 0 < number < 2**31:
        raise missing
    try:
        yield
    except gh.GhError as failure:
        if _NO_SUCH_PR.search(failure.reason):
            raise missing from None
        raise


def _is_refusal(failure: gh.GhError) -> bool:
    """Return whether GitHub declined the merge, as opposed to an outage or lack of access."""
    is_queue_error = any(
        error.path == [merge_queue.ENQUEUE_FIELD] for error in failure.graphql_errors()
    )
    has_refusal_text = _DECLINED.search(failure.reason) or _WRONG_METHOD.search(failure.reason)
    return bool(is_queue_error or has_refusal_text) and not failure.is_access_error


def is_github(origin: str | None, root: str) -> bool:
    """Return whether a normalised origin is on GitHub. The checkout `root` has its raw URL."""
    if not origin or os.path.isabs(origin):
        return False
    if origin.startswith("github.com/"):
        address = origin_address.from_url(origin.replace("/", ":", 1))
    else:
        address = origin_address.from_checkout(root)
    return bool(address and address.is_github())


class Forge:
    """The pull requests of the repository that a checkout calls `origin`."""

    def __init__(self, root: str) -> None:
        self.root = root

    @cached_property
    def client(self) -> gh.GhClient:
        if address := origin_address.from_checkout(self.root):
            return gh.GhClient(self.root, address)
        raise gh.forge_unavailable_error(
            "this checkout has no remote `origin` on GitHub",
            "Point `origin` at the repository with `git remote add` or `git remote set-url`.",
        )

    def view(self, number: int) -> PullRequest:
        with _translate_not_found(number):
            response = self.client.graphql(
                _VIEW_QUERY, gh.RepositoryResponse[_ViewResponse], number=number
            )
        return response.repository.pull_request.to_pull_request()

    def view_with_ci(self, number: int) -> PullRequestWithCi:
        with _translate_not_found(number):
            response, is_complete = self.client.graphql_partial(
                _VIEW_WITH_CI_QUERY,
                gh.RepositoryResponse[_ViewResponse],
                ci_checks.ALIAS,
                number=number,
            )
        node = response.repository.pull_request
        pull, commits = node.to_pull_request(), node.ci.readable_nodes() if node.ci else []
        # The last commit that GitHub lists need not be the head.
        first = next(((c.commit, is_complete) for c in commits if c.commit.oid == pull.head), None)
        return PullRequestWithCi(
            **vars(pull), ci=ci_checks.read_status(self.client, pull.head, first)
        )

    def find(self, branch: str, base: str, or_merged_at: str | None = None) -> PullRequest | None:
        """Find the open pull request from this repository's `branch`, ignoring forks.

        With `or_merged_at`, one that was merged with that head also counts.
        """
        pulls = self._list(branch, base, ["OPEN", "MERGED"] if or_merged_at else ["OPEN"])
        return next((p for p in pulls if p.state == "open" or p.head == or_merged_at), None)

    def latest(self, branch: str) -> PullRequest | None:
        """Find the newest open or merged pull request from `branch`, into any base."""
        return next(iter(self._list(branch, None, ["OPEN", "MERGED"])), None)

    def create(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        """Open a pull request from a branch that is pushed, or return the one that is open."""
        title = truncate(_one_line(title) or branch, _MAX_TITLE)
        options = ["--head", branch, "--base", base, "--title", title, "--body-file", "-"]
        try:
            output = self.client.pr(
                "create", *options, body=truncate(escape_surrogates(body), _MAX_BODY)
            )
        except gh.GhError:
            if pull := self.find(branch, base):
                return pull
            raise
        if link := re.search(rb"/pull/(\d{1,10})\s*\Z", output):
            return self.view(int(link[1]))
        if pull := self.find(branch, base):
            return pull
        raise gh.forge_unavailable_error(
            "`gh pr create` named no pull request, and none is open",
            "Check that `gh` on the PATH is GitHub's CLI, then try again.",
        )

    def comment(self, pull: PullRequest, body: str) -> None:
        text = truncate(escape_surrogates(body), _MAX_BODY)
        self.client.graphql(_COMMENT_MUTATION, object, id=pull.node_id, body=text)

    def merge(self, pull: PullRequest, subject: str, body: str) -> PullRequest:
        """Merge or queue exactly this head, and return the pull request's new state.

        It may only be queued, or someone may have merged another head first: check both `state` and
        `head`.
        """
        # Given an empty commit id, gh would merge any head.
        if not re.match(COMMIT_ID_PATTERN, pull.head):
            raise BadInput(
                "bad_commit", f"{pull.head!r} is not a commit id.", "Give its full commit id."
            )
        try:
            if pull.has_merge_queue:
                merge_queue.enqueue(self.client, pull)
            else:
                self._merge_directly(pull, subject, body)
        except gh.GhError as failure:
            # The merge may have succeeded, with only the response lost.
            after = self.view(pull.number)
            if after.state == "merged" or after.is_queued:
                return after
            if not _is_refusal(failure):
                raise
            raise Refused(
                "merge_refused",
                f"GitHub declined to merge pull request #{pull.number}: {failure.reason}.",
                f"See what it lacks at {pull.url}",
                reason=failure.reason,
                is_temporary="base branch was modified" in failure.reason.lower(),
            ) from None
        return self.view(pull.number)

    def _merge_directly(self, pull: PullRequest, subject: str, body: str) -> None:
        """Merge with the first method that the repository allows.

        Uses `gh pr merge`, which respects branch protection that the API lets an administrator
        bypass.
        """
        options = [str(pull.number), "--match-head-commit", pull.head]
        options += ["--subject", _one_line(subject), "--body-file", "-"]
        for method in ("--merge", "--squash", "--rebase"):
            try:
                self.client.pr("merge", *options, method, body=escape_surrogates(body))
                return
            except gh.GhError as failure:
                if method == "--rebase" or not _WRONG_METHOD.search(failure.reason):
                    raise

    def _list(self, branch: str, base: str | None, states: list[str]) -> list[PullRequest]:
        """List the pull requests from this repository's own `branch`, newest first."""
        response = self.client.graphql(
            _LIST_QUERY,
            gh.RepositoryResponse[_ListResponse],
            branch=escape_surrogates(branch),
            base=base,
            states=states,
        )
        pulls = [
            node.to_pull_request() for node in response.repository.pull_requests.readable_nodes()
        ]
        return [pull for pull in pulls if pull.branch == branch and not pull.is_from_fork]
