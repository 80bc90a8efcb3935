"""Finding, opening and merging pull requests on GitHub."""

import os
import re

from treadle.errors import BadInput, NotFound, Refused
from treadle.git import gh, program
from treadle.git.layout import normalise_remote
from treadle.git.pull_request import COMMIT, FIELDS, Answer, PullRequest
from treadle.text import inert, storable

_MAX_TITLE = 256
_MAX_BODY = 65_536
_CHECKS_LISTED = 100

# gh exits with 1 whatever went wrong, so only its words tell a refusal from an outage.
_NO_SUCH_PR = re.compile(r"could not resolve to a PullRequest|no pull requests found", re.I)
_WRONG_METHOD = re.compile(
    r"(merge commits|merges|merging|merge method)[^.]* not allowed|not contain merge commits", re.I
)
_DECLINED = re.compile(
    r"not mergeable|branch was modified|\((merge|enqueue|enable)PullRequest\w*\)", re.I
)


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
        return gh.decode(self._about(number, "view", "--json", FIELDS), Answer).read()

    def find(self, branch: str, base: str, or_merged_at: str | None = None) -> PullRequest | None:
        """The open pull request from this repository's `branch`. A fork's namesake is not it.

        With `or_merged_at`, one that was merged with that head will do too.
        """
        state = "all" if or_merged_at else "open"
        # `pr view` would take a branch of digits for a number.
        options = ["--head", branch, "--base", base, "--state", state, "--json", FIELDS]
        for answer in gh.decode(self._gh("list", *options), list[Answer]):
            pull = answer.read()
            counts = pull.state == "open" or (pull.state, pull.head) == ("merged", or_merged_at)
            if counts and (pull.branch, pull.base) == (branch, base) and not pull.is_from_fork:
                # Only `pr view` fetches the checks beyond the first page.
                is_whole = len(answer.status_check_rollup or []) < _CHECKS_LISTED
                return pull if is_whole else self.view(pull.number)
        return None

    def latest(self, branch: str) -> PullRequest | None:
        """The newest that is open or merged, into any base. Its CI may be incomplete."""
        options = ["--head", branch, "--state", "all", "--json", FIELDS]
        pulls = [answer.read() for answer in gh.decode(self._gh("list", *options), list[Answer])]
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

    def merge(self, number: int, head: str, subject: str, body: str) -> PullRequest:
        """Ask for a merge of exactly `head`, and return the pull request as it is afterwards.

        It may only be queued, or someone may have merged another head before: read both fields.
        """
        if not re.match(COMMIT, head):  # given an empty one, gh would merge any head
            raise BadInput(
                "bad_commit", f"{head!r} is not a commit id.", "Give the head's full commit id."
            )
        options = ["--match-head-commit", head, "--subject", _one_line(subject), "--body-file", "-"]
        for method in ("--merge", "--squash", "--rebase"):
            try:
                self._about(number, "merge", method, *options, body=storable(body))
            except gh.Failed as failure:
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

    def _about(self, number: int, command: str, *options: str, body: str = "") -> bytes:
        try:
            if 0 < number < 2**31:
                return self._gh(command, str(number), *options, body=body)
        except gh.Failed as failure:
            if not _NO_SUCH_PR.search(failure.reason):
                raise
        raise NotFound(
            "no_such_pr", f"There is no pull request #{number}.", "List them with `gh pr list`."
        )

    def _repo_options(self) -> list[str]:
        """Left to itself, gh prefers a remote called `upstream` to `origin`."""
        query = ["config", "--null", "--get-regexp", r"^remote\..*\.url$"]
        settings = program.fields(program.output(self.root, *query, may_say_no=True))
        remotes: dict[str, str | None] = {}
        for key, _, url in (setting.partition("\n") for setting in settings):
            remotes.setdefault(key, _hosted(normalise_remote(url, self.root)))
        if repo := remotes.get("remote.origin.url"):
            return ["--repo", repo]
        if "remote.origin.url" in remotes and not any(remotes.values()):
            return []
        raise gh.unavailable(
            "this checkout has no remote `origin` on GitHub",
            "Point `origin` at the repository with `git remote add` or `git remote set-url`.",
        )

    def _gh(self, command: str, *arguments: str, body: str = "") -> bytes:
        if self._repo is None:
            self._repo = self._repo_options()
        return gh.pr(self.root, command, *arguments, *self._repo, body=body)
