"""A pull request, and the GraphQL fields that it is read from."""

from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from treadle.git.ci import Ci
from treadle.text import inert

COMMIT = r"\A([0-9a-f]{40}|[0-9a-f]{64})\Z"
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
    """Why a person must act before GitHub would merge it."""
    merge_state: str
    """GitHub's `mergeStateStatus`."""
    has_merge_queue: bool
    is_queued: bool
    has_auto_merge: bool

    @property
    def is_behind(self) -> bool:
        """Whether protection wants the branch up to date with its base."""
        return self.merge_state == "BEHIND"

    @property
    def has_conflict(self) -> bool:
        return self.merge_state == "DIRTY"


@dataclass(frozen=True)
class CheckedPullRequest(PullRequest):
    ci: Ci
    """Of exactly this `head`."""


class Commit(msgspec.Struct):
    oid: Annotated[str, msgspec.Meta(pattern=COMMIT)]


class Answer(msgspec.Struct, rename="camel"):
    """The answer to `FRAGMENT`."""

    id: str
    number: int
    url: str
    state: Literal["OPEN", "MERGED", "CLOSED"]
    head_ref_oid: Annotated[str, msgspec.Meta(pattern=COMMIT)]
    head_ref_name: str
    base_ref_name: str
    is_cross_repository: bool
    is_draft: bool
    merge_commit: Commit | None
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

    def read(self) -> PullRequest:
        is_open = self.state == "OPEN"
        return PullRequest(
            node_id=self.id,
            number=self.number,
            url=inert(self.url),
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
