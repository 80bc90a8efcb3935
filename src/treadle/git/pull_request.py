"""A pull request and its CI, from what gh says of them."""

from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from treadle.text import inert

BLOCKED = "is blocked by branch protection although CI is green"
"""The obstacle that may pass by itself, once a required check has reported."""
COMMIT = r"\A([0-9a-f]{40}|[0-9a-f]{64})\Z"

Ci = Literal["green", "red", "pending", "none"]
_WORST_FIRST: tuple[Ci, ...] = ("red", "pending", "green", "none")
_STATES: dict[str, Literal["open", "merged", "closed"]] = {
    "OPEN": "open",
    "MERGED": "merged",
    "CLOSED": "closed",
}


@dataclass(frozen=True)
class PullRequest:
    """One answer of GitHub's, so `ci` and `failures` are those of exactly this `head`.

    `obstacle` says why a person must act before GitHub would merge it. `is_behind` means that
    protection wants the branch up to date with its base.
    """

    number: int
    url: str
    state: Literal["open", "merged", "closed"]
    head: str
    branch: str
    base: str
    is_from_fork: bool
    merge_commit: str | None
    ci: Ci
    failures: list[str]
    obstacle: str | None
    is_behind: bool
    has_conflict: bool = False


class _Check(msgspec.Struct, rename="camel"):
    """A check run, which has a name, or a commit status, which has a context."""

    name: str | None = None
    workflow_name: str | None = None
    status: str | None = None
    conclusion: str | None = None
    details_url: str | None = None
    context: str | None = None
    state: str | None = None
    target_url: str | None = None
    started_at: str | None = None

    @property
    def ci(self) -> Ci:
        if self.state:
            known: dict[str, Ci] = {"SUCCESS": "green", "FAILURE": "red", "ERROR": "red"}
            return known.get(self.state, "pending")
        if self.status != "COMPLETED" or not self.conclusion:
            return "pending"
        if self.conclusion in ("SKIPPED", "NEUTRAL"):
            return "none"
        return "green" if self.conclusion == "SUCCESS" else "red"

    def recency(self) -> tuple[bool, str, int]:
        # A rerun that is still queued has no start time. Within one second, the worse result wins.
        is_unfinished = self.ci == "pending" and not self.state
        return is_unfinished, self.started_at or "", -_WORST_FIRST.index(self.ci)

    def __str__(self) -> str:
        result = (self.state or self.conclusion or "").lower()
        link = self.details_url or self.target_url or ""
        return inert(f"{self.name or self.context}: {result} {link}".strip())


class _Commit(msgspec.Struct):
    oid: Annotated[str, msgspec.Meta(pattern=COMMIT)]


class Answer(msgspec.Struct, rename="camel"):
    """The fields that we ask gh for. The youngest, `headRefOid`, dates from October 2022."""

    number: int
    url: str
    state: Literal["OPEN", "MERGED", "CLOSED"]
    head_ref_oid: Annotated[str, msgspec.Meta(pattern=COMMIT)]
    head_ref_name: str
    base_ref_name: str
    is_cross_repository: bool
    is_draft: bool
    merge_commit: _Commit | None
    merge_state_status: str
    review_decision: str | None
    status_check_rollup: list[_Check] | None

    def _obstacle(self, ci: Ci) -> str | None:
        if self.is_draft:
            return "is a draft"
        if self.review_decision == "CHANGES_REQUESTED":
            return "has changes requested"
        if self.review_decision == "REVIEW_REQUIRED":
            return "needs an approving review"
        if self.merge_state_status == "BLOCKED" and ci == "green":
            return BLOCKED
        return None

    def read(self) -> PullRequest:
        runs = sorted(self.status_check_rollup or [], key=_Check.recency)
        checks = {(run.workflow_name, run.name, run.context): run for run in runs}.values()
        ci = min((check.ci for check in checks), key=_WORST_FIRST.index, default=_WORST_FIRST[-1])
        is_open = self.state == "OPEN"
        return PullRequest(
            number=self.number,
            url=inert(self.url),
            state=_STATES[self.state],
            head=self.head_ref_oid,
            branch=self.head_ref_name,
            base=self.base_ref_name,
            is_from_fork=self.is_cross_repository,
            merge_commit=self.merge_commit.oid if self.merge_commit else None,
            ci=ci,
            failures=sorted(str(check) for check in checks if check.ci == "red"),
            obstacle=self._obstacle(ci) if is_open else None,
            is_behind=is_open and self.merge_state_status == "BEHIND",
            has_conflict=is_open and self.merge_state_status == "DIRTY",
        )


FIELDS = ",".join(field.encode_name for field in msgspec.structs.fields(Answer))
