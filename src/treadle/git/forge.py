"""Finding, opening and merging pull requests on GitHub."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import msgspec

from treadle.errors import BadInput, NotFound, Refused
from treadle.git import ci_checks, gh, hosting, merge_queue, pull_request
from treadle.git.pull_request import COMMIT, Answer, CheckedPullRequest, PullRequest
from treadle.text import inert, storable

_MAX_TITLE = 256
_MAX_BODY = 65_536

# `gh pr` exits with 1 whatever went wrong, so only its words tell a refusal from an outage.
_NO_SUCH_PR = re.compile(r"could not resolve to a PullRequest", re.I)
_WRONG_METHOD = re.compile(
    r"(merge commits|merges|merging|merge method)[^.]* not allowed|not contain merge commits", re.I
)
_DECLINED = re.compile(r"not mergeable|branch was modified|\((merge|enable)PullRequest\w*\)", re.I)

_ONE = """
query Pull($owner: String!, $name: String!, $number: Int!, %s) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { ...Pull %s } }
}
"""
_VIEW = _ONE % ("", "") + pull_request.FRAGMENT
_VIEW_WITH_CI = (
    _ONE % (ci_checks.VARIABLES, "ci: commits(last: 1) { nodes { commit { ...Checks } } }")
    + pull_request.FRAGMENT
    + ci_checks.FRAGMENT
)
_LIST = """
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
_LIST += pull_request.FRAGMENT


class _LastCommit(msgspec.Struct):
    commit: ci_checks.Commit


class _WithCi(Answer):
    ci: gh.Connection[_LastCommit] | None = None


class _One(msgspec.Struct, rename="camel"):
    pull_request: _WithCi


class _Many(msgspec.Struct, rename="camel"):
    pull_requests: gh.Connection[Answer]


def _one_line(text: str) -> str:
    return inert(" ".join(text.split()))


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


@contextmanager
def _existing(number: int) -> Iterator[None]:
    """Raise `NotFound` if the block finds that there is no such pull request."""
    missing = NotFound(
        "no_such_pr", f"There is no pull request #{number}.", "List them with `gh pr list`."
    )
    if not 0 < number < 2**31:
        raise missing
    try:
        yield
    except gh.Failed as failure:
        if _NO_SUCH_PR.search(failure.reason):
            raise missing from None
        raise


def _is_refusal(failure: gh.Failed) -> bool:
    """Whether GitHub declined the merge itself, as opposed to an outage or a lack of access."""
    is_of_queue = any(error.path == [merge_queue.ENQUEUE] for error in failure.errors())
    has_words = _DECLINED.search(failure.reason) or _WRONG_METHOD.search(failure.reason)
    return bool(is_of_queue or has_words) and not failure.is_about_access


def is_github(origin: str | None, root: str) -> bool:
    """Whether a normalised origin is on GitHub. Its checkout, `root`, knows how it was spelt."""
    if not origin or os.path.isabs(origin):
        return False
    if origin.startswith("github.com/"):
        address = hosting.of_url(origin.replace("/", ":", 1))
    else:
        address = hosting.of_origin(root)
    return bool(address and address.is_github())


class Forge:
    """The pull requests of the repository that a checkout calls `origin`."""

    def __init__(self, root: str) -> None:
        self.root = root

    @cached_property
    def client(self) -> gh.Client:
        if address := hosting.of_origin(self.root):
            return gh.Client(self.root, address)
        raise gh.unavailable(
            "this checkout has no remote `origin` on GitHub",
            "Point `origin` at the repository with `git remote add` or `git remote set-url`.",
        )

    def view(self, number: int) -> PullRequest:
        with _existing(number):
            answer = self.client.graphql(_VIEW, gh.InRepository[_One], number=number)
        return answer.repository.pull_request.read()

    def view_with_ci(self, number: int) -> CheckedPullRequest:
        with _existing(number):
            answer, is_whole = self.client.graphql_in_part(
                _VIEW_WITH_CI, gh.InRepository[_One], ci_checks.ALIAS, number=number
            )
        found = answer.repository.pull_request
        pull, commits = found.read(), found.ci.readable() if found.ci else []
        # The last commit that GitHub lists need not be the head.
        first = next(((c.commit, is_whole) for c in commits if c.commit.oid == pull.head), None)
        return CheckedPullRequest(**vars(pull), ci=ci_checks.read(self.client, pull.head, first))

    def find(self, branch: str, base: str, or_merged_at: str | None = None) -> PullRequest | None:
        """The open pull request from this repository's `branch`. A fork's namesake is not it.

        With `or_merged_at`, one that was merged with that head will do too.
        """
        pulls = self._list(branch, base, ["OPEN", "MERGED"] if or_merged_at else ["OPEN"])
        return next((p for p in pulls if p.state == "open" or p.head == or_merged_at), None)

    def latest(self, branch: str) -> PullRequest | None:
        """The newest that is open or merged, into any base."""
        return next(iter(self._list(branch, None, ["OPEN", "MERGED"])), None)

    def create(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        """Open a pull request from a branch that is pushed, or return the one that is open."""
        title = _shortened(_one_line(title) or branch, _MAX_TITLE)
        options = ["--head", branch, "--base", base, "--title", title, "--body-file", "-"]
        try:
            output = self.client.pr("create", *options, body=_shortened(storable(body), _MAX_BODY))
        except gh.Failed:
            if pull := self.find(branch, base):
                return pull
            raise
        if link := re.search(rb"/pull/(\d{1,10})\s*\Z", output):
            return self.view(int(link[1]))
        if pull := self.find(branch, base):
            return pull
        raise gh.unavailable(
            "`gh pr create` named no pull request, and none is open",
            "Check that `gh` on the PATH is GitHub's CLI, then try again.",
        )

    def merge(self, pull: PullRequest, subject: str, body: str) -> PullRequest:
        """Merge or queue exactly this head, and return the pull request as it is afterwards.

        It may only be queued, or someone may have merged another head before: read both fields.
        """
        if not re.match(COMMIT, pull.head):  # given an empty one, gh would merge any head
            raise BadInput(
                "bad_commit", f"{pull.head!r} is not a commit id.", "Give its full commit id."
            )
        try:
            if pull.has_merge_queue:
                merge_queue.enqueue(self.client, pull)
            else:
                self._merge_directly(pull, subject, body)
        except gh.Failed as failure:
            # It may have happened, with only the answer lost.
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
        """Use the first method that the repository allows.

        Through `gh pr merge`, which stops at protection that the API lets an administrator pass.
        """
        options = [str(pull.number), "--match-head-commit", pull.head]
        options += ["--subject", _one_line(subject), "--body-file", "-"]
        for method in ("--merge", "--squash", "--rebase"):
            try:
                self.client.pr("merge", *options, method, body=storable(body))
                return
            except gh.Failed as failure:
                if method == "--rebase" or not _WRONG_METHOD.search(failure.reason):
                    raise

    def _list(self, branch: str, base: str | None, states: list[str]) -> list[PullRequest]:
        """Those from this repository's own `branch`, newest first."""
        answer = self.client.graphql(
            _LIST, gh.InRepository[_Many], branch=storable(branch), base=base, states=states
        )
        pulls = [each.read() for each in answer.repository.pull_requests.readable()]
        return [pull for pull in pulls if pull.branch == branch and not pull.is_from_fork]
