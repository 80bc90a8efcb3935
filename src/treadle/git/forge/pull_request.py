"""A pull request, and the GraphQL fields that it is read from."""

from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from treadle.git.forge.ci_status import CiStatus
from treadle.util.text import escape_controls

COMMIT_ID_PATTERN = r"\A([0-9a-f]{40}|[0-9a-f]{64})\Z"
FRAGMENT = """
fragment Pull on PullRequest {
  id number url state headRefOid headRefName baseRefName isCrossRepository isDraft
  mergeCommit { oid } mergeStateStatus reviewDecision
  isMergeQueueEnabled isInMergeQueue autoMergeRequest { mergeMethod }
}
"""

_STATES: dict[str, Literal["open", "merged", "closed"]] = {
    "OPEN": "open",
    "MERGED": "merged",
    "CLOSED": "closed",
}


@dataclass(frozen=True)
class PullRequest:
    """The state of a pull request on GitHub."""

    node_id: str
    number: int
    url: str
    state: Literal["open", "merged", "closed"]
    head: str
    branch: str
    base: str
    is_from_fork: bool
    merge_commit: str | None
    obstacle: str | None
    """Why a person must act before GitHub would merge it, if they must."""
    merge_state: str
    """GitHub's `mergeStateStatus`."""
    has_merge_queue: bool
    is_queued: bool
    has_auto_merge: bool

    @property
    def is_behind(self) -> bool:
        """Whether branch protection requires the branch to be updated from its base."""
        return self.merge_state == "BEHIND"

    @property
    def has_conflict(self) -> bool:
        return self.merge_state == "DIRTY"


@dataclass(frozen=True)
class PullRequestWithCi(PullRequest):
    """A pull request with the status of its CI."""

    ci: CiStatus
    """The CI status of exactly this `head`."""


class CommitNode(msgspec.Struct):
    """A commit in a GraphQL response."""

    oid: Annotated[str, msgspec.Meta(pattern=COMMIT_ID_PATTERN)]


class PullRequestNode(msgspec.Struct, rename="camel"):
    """A pull request in a GraphQL response, with the fields of `FRAGMENT`."""

    id: str
    number: int
    url: str
    state: Literal["OPEN", "MERGED", "CLOSED"]
    head_ref_oid: Annotated[str, msgspec.Meta(pattern=COMMIT_ID_PATTERN)]
    head_ref_name: str
    base_ref_name: str
    is_cross_repository: bool
    is_draft: bool
    merge_commit: CommitNode | None
    merge_state_status: str
    review_decision: str | None
    is_merge_queue_enabled: bool
    is_in_merge_queue: bool
    auto_merge_request: dict[str, str] | None

    def _obstacle(self) -> str | None:
        if self.is_draft:
            return "is a draft"
        if self.review_decision == "CHANGES_REQUESTED":
            return "has changes requested"
        return "needs an approving review" if self.review_decision == "REVIEW_REQUIRED" else None

    def to_pull_request(self) -> PullRequest:
        is_open = self.state == "OPEN"
        return PullRequest(
            node_id=self.id,
            number=self.number,
            url=escape_controls(self.url),
            state=_STATES[self.state],
            head=self.head_ref_oid,
            branch=self.head_ref_name,
            base=self.base_ref_name,
            is_from_fork=self.is_cross_repository,
            merge_commit=self.merge_commit.oid if self.merge_commit else None,
            obstacle=self._obstacle() if is_open else None,
            merge_state=self.merge_state_status,
            has_merge_queue=self.is_merge_queue_enabled,
            is_queued=is_open and self.is_in_merge_queue,
            has_auto_merge=is_open and self.auto_merge_request is not None,
        )
