"""Pull requests on GitHub, through its `gh` program and the login that gh already has."""

import os
import re
import subprocess
from dataclasses import dataclass
from typing import Annotated, Literal, TypeVar

import msgspec

from treadle.errors import BadInput, NotFound, Refused, Unavailable
from treadle.git import changes
from treadle.git.layout import normalise_remote
from treadle.privacy.credentials import mask
from treadle.text import inert, storable

TIMEOUT = 60.0
BLOCKED = "is blocked by branch protection although CI is green"
"""The obstacle that may pass by itself, once a required check has reported."""
_MAX_TITLE = 256
_MAX_BODY = 65_536
_MAX_REASON = 400
_CHECKS_LISTED = 100
_NEEDS_LOGIN = 4
_COMMIT = r"\A([0-9a-f]{40}|[0-9a-f]{64})\Z"
_QUIET = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
_NOISY = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG", "GH_PAGER", "PAGER")
_ELSEWHERE = ("GH_REPO", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")

# gh exits with 1 whatever went wrong, so only its words tell a refusal from an outage.
_NO_SUCH_PR = re.compile(r"could not resolve to a PullRequest|no pull requests found", re.I)
_WRONG_METHOD = re.compile(
    r"(merge commits|merges|merging|merge method)[^.]* not allowed|not contain merge commits", re.I
)
_DECLINED = re.compile(
    r"not mergeable|branch was modified|\((merge|enqueue|enable)PullRequest\w*\)", re.I
)

Ci = Literal["green", "red", "pending", "none"]
_WORST_FIRST: tuple[Ci, ...] = ("red", "pending", "green", "none")
_STATES: dict[str, Literal["open", "merged", "closed"]] = {
    "OPEN": "open",
    "MERGED": "merged",
    "CLOSED": "closed",
}
_T = TypeVar("_T")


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
    oid: Annotated[str, msgspec.Meta(pattern=_COMMIT)]


class _Answer(msgspec.Struct, rename="camel"):
    """The fields that we ask gh for. The youngest, `headRefOid`, dates from October 2022."""

    number: int
    url: str
    state: Literal["OPEN", "MERGED", "CLOSED"]
    head_ref_oid: Annotated[str, msgspec.Meta(pattern=_COMMIT)]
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


_FIELDS = ",".join(field.encode_name for field in msgspec.structs.fields(_Answer))


def _unavailable(cause: str, hint: str) -> Unavailable:
    return Unavailable("forge_unavailable", f"GitHub cannot be used: {cause}.", hint, cause=cause)


class _Failed(Unavailable):
    """gh ran and said no. `reason` is in its own words."""

    def __init__(self, command: str, done: "subprocess.CompletedProcess[bytes]") -> None:
        said = done.stderr.decode(errors="replace")
        # Below the reason come gh's usage, or its advice to get round protection with --admin.
        said = re.split(r"\n(?:To have|To use|Run the|Usage:|Available fields:)", said)[0]
        lines = [line.removeprefix("X ") for line in said.splitlines() if not line.startswith("! ")]
        words = inert(mask(" ".join(" ".join(lines).split())))
        self.reason = words[:_MAX_REASON].rstrip(".") or f"it exited with {done.returncode}"
        if done.returncode == _NEEDS_LOGIN or "HTTP 401" in said:
            hint = "Run `gh auth login`, then try again."
        elif re.search("unknown (flag|JSON field)", said, re.I):
            hint = "Upgrade gh (https://cli.github.com), then try again."
        else:
            hint = "Check the network and `gh auth status`, then try again."
        cause = f"`gh pr {command}` failed: {self.reason}"
        super().__init__("forge_unavailable", f"{cause}.", hint, cause=cause)


def _decode(output: bytes, shape: type[_T]) -> _T:
    try:
        return msgspec.json.decode(output, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _unavailable(
            f"gh's answer is not what its manual promises ({inert(str(error))[:_MAX_REASON]})",
            "Check that `gh` on the PATH is GitHub's CLI, and upgrade it.",
        ) from None


def _one_line(text: str) -> str:
    return inert(" ".join(text.split()))


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _hosted(remote: str) -> str | None:
    """A normalised remote as gh's `--repo` spells it; None for a local one."""
    if os.path.isabs(remote):
        return None
    # gh takes this host as it stands, without looking into ssh's configuration.
    return re.sub(r"^(ssh\.|www\.)?github\.com([-_][^./]+)?/", "github.com/", remote)


def is_github(origin: str | None) -> bool:
    """Whether a normalised origin is on GitHub, or on a host that is named as one of its own."""
    repo = _hosted(origin) if origin else None
    if not repo:
        return False
    host, *path = repo.split("/")
    is_named = host.startswith("github.") or host.endswith(".ghe.com")
    return len(path) == 2 and (is_named or host == os.environ.get("GH_HOST", "").lower())


class Forge:
    """The pull requests of the repository that a checkout calls `origin`."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._repo: list[str] | None = None

    def view(self, number: int) -> PullRequest:
        return _decode(self._about(number, "view", "--json", _FIELDS), _Answer).read()

    def find(self, branch: str, base: str, or_merged_at: str | None = None) -> PullRequest | None:
        """The open pull request from this repository's `branch`. A fork's namesake is not it.

        With `or_merged_at`, one that was merged with that head will do too.
        """
        state = "all" if or_merged_at else "open"
        # `pr view` would take a branch of digits for a number.
        options = ["--head", branch, "--base", base, "--state", state, "--json", _FIELDS]
        for answer in _decode(self._gh("list", *options), list[_Answer]):
            pull = answer.read()
            counts = pull.state == "open" or (pull.state, pull.head) == ("merged", or_merged_at)
            if counts and (pull.branch, pull.base) == (branch, base) and not pull.is_from_fork:
                # Only `pr view` fetches the checks beyond the first page.
                is_whole = len(answer.status_check_rollup or []) < _CHECKS_LISTED
                return pull if is_whole else self.view(pull.number)
        return None

    def latest(self, branch: str) -> PullRequest | None:
        """The newest that is open or merged, into any base. Its CI may be incomplete."""
        options = ["--head", branch, "--state", "all", "--json", _FIELDS]
        pulls = [answer.read() for answer in _decode(self._gh("list", *options), list[_Answer])]
        own = [
            p for p in pulls if p.branch == branch and p.state != "closed" and not p.is_from_fork
        ]
        return max(own, key=lambda pull: pull.number, default=None)

    def create(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        """Open a pull request from a branch that is pushed, or return the one that is open."""
        title = _shortened(_one_line(title) or branch, _MAX_TITLE)
        options = ["--head", branch, "--base", base, "--title", title, "--body-file", "-"]
        try:
            output = self._gh("create", *options, body=_shortened(storable(body), _MAX_BODY))
        except _Failed:
            if pull := self.find(branch, base):
                return pull
            raise
        if link := re.search(rb"/pull/(\d{1,10})\s*\Z", output):
            return self.view(int(link[1]))
        if pull := self.find(branch, base):
            return pull
        raise _unavailable(
            "`gh pr create` named no pull request, and none is open",
            "Check that `gh` on the PATH is GitHub's CLI, then try again.",
        )

    def merge(self, number: int, head: str, subject: str, body: str) -> PullRequest:
        """Ask for a merge of exactly `head`, and return the pull request as it is afterwards.

        It may only be queued, or someone may have merged another head before: read both fields.
        """
        if not re.match(_COMMIT, head):  # given an empty one, gh would merge any head
            raise BadInput(
                "bad_commit", f"{head!r} is not a commit id.", "Give the head's full commit id."
            )
        options = ["--match-head-commit", head, "--subject", _one_line(subject), "--body-file", "-"]
        for method in ("--merge", "--squash", "--rebase"):
            try:
                self._about(number, "merge", method, *options, body=storable(body))
            except _Failed as failure:
                reason = failure.reason
                if _WRONG_METHOD.search(reason):
                    continue
                # The merge may have happened, with only its answer lost.
                if (pull := self.view(number)).state == "merged":
                    return pull
                if _DECLINED.search(reason):
                    break
                raise
            return self.view(number)
        raise Refused(
            "merge_refused",
            f"GitHub declined to merge pull request #{number}: {reason}.",
            f"See what it lacks with `gh pr view {number}`, then try again.",
            reason=reason,
            is_temporary="base branch was modified" in reason.lower(),
        )

    def _about(self, number: int, command: str, *options: str, body: str | None = None) -> bytes:
        try:
            if 0 < number < 2**31:
                return self._gh(command, str(number), *options, body=body)
        except _Failed as failure:
            if not _NO_SUCH_PR.search(failure.reason):
                raise
        raise NotFound(
            "no_such_pr", f"There is no pull request #{number}.", "List them with `gh pr list`."
        )

    def _repo_options(self) -> list[str]:
        """Left to itself, gh prefers a remote called `upstream` to `origin`."""
        query = ["config", "--null", "--get-regexp", r"^remote\..*\.url$"]
        settings = os.fsdecode(changes.output(self.root, *query, may_say_no=True)).split("\0")[:-1]
        remotes: dict[str, str | None] = {}
        for key, _, url in (setting.partition("\n") for setting in settings):
            remotes.setdefault(key, _hosted(normalise_remote(url, self.root)))
        if repo := remotes.get("remote.origin.url"):
            return ["--repo", repo]
        if "remote.origin.url" in remotes and not any(remotes.values()):
            return []
        raise _unavailable(
            "this checkout has no remote `origin` on GitHub",
            "Point `origin` at the repository with `git remote add` or `git remote set-url`.",
        )

    def _gh(self, command: str, *arguments: str, body: str | None = None) -> bytes:
        if self._repo is None:
            self._repo = self._repo_options()
        environment = {k: v for k, v in os.environ.items() if k not in _NOISY + _ELSEWHERE}
        try:
            done = subprocess.run(
                ["gh", "pr", command, *arguments, *self._repo],
                input=(body or "").encode(),
                capture_output=True,
                cwd=self.root,
                env=environment | _QUIET,
                timeout=TIMEOUT,
            )
        except subprocess.TimeoutExpired:
            raise _unavailable(
                f"`gh pr {command}` gave no answer in {TIMEOUT:g} s",
                "Check the network and `gh auth status`, then try again.",
            ) from None
        except OSError as error:
            raise _unavailable(
                f"gh could not be started ({error.strerror or error})",
                "Install GitHub's CLI (https://cli.github.com) and run `gh auth login`.",
            ) from None
        if done.returncode:
            raise _Failed(command, done)
        return done.stdout
