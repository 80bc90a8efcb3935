"""The commit graph of a branch that work is merged into, read once."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from treadle.git.repository import Repository

_MERGE_SUBJECT = (
    r"Merge (?:branch '(\S+)'|remote-tracking branch '[^/]+/(\S+)'"
    r"|pull request #\d+ from [^/ ]+/(\S+))"
)
_MIN_ID_LENGTH = 7
REVERT_PHRASE = "This reverts commit"


class TrunkCommit(NamedTuple):
    """A commit's parents, subject and times."""

    parents: list[str]
    subject: str
    authored: int
    committed: int
    """Like `authored`, in seconds since 1970."""

    @property
    def merged_branch(self) -> str | None:
        """The merged branch's name, parsed from the subjects that git and GitHub write."""
        match = re.match(_MERGE_SUBJECT, self.subject) if self.parents[1:] else None
        return match[match.lastindex or 0] if match else None


class Trunk:
    """A branch's history as of `tip`. Its mainline is `tip` and its first parents."""

    def __init__(self, repository: Repository, tip: str) -> None:
        self._git, self.tip = repository, tip
        self.commits: dict[str, TrunkCommit] = {}
        self.merge_by_parent: dict[str, str] = {}
        """Each merge commit, by the commit that it merged."""
        self.merges_by_branch: dict[str | None, list[str]] = defaultdict(list)
        """Merge commits by the name of the merged branch, newest first."""
        for entry in self._log("%H %at %ct %P%n%s"):
            header, _, subject = entry.partition("\n")
            oid, authored, committed, *parents = header.split()
            commit = self.commits[oid] = TrunkCommit(
                parents, subject[:-1], int(authored), int(committed)
            )
            if merged := parents[1:]:
                self.merge_by_parent |= dict.fromkeys(merged, oid)
                self.merges_by_branch[commit.merged_branch].append(oid)

    def _log(self, log_format: str, *options: str) -> list[str]:
        options = ("--no-commit-header", f"--format=%x00{log_format}", *options)
        log = self._git.run("rev-list", *options, self.tip, "--")
        return log.decode(errors="replace").split("\0")[1:]

    def __contains__(self, commit: str) -> bool:
        return commit in self.commits

    def first_parent_chain(self, commit: str, limit: int | None = None) -> list[str]:
        """Return a commit and its first parents, at most `limit` in all."""
        chain = [commit]
        while len(chain) != limit and (parents := self.commits[chain[-1]].parents):
            chain.append(parents[0])
        return chain

    @cached_property
    def introduced_by(self) -> dict[str, str]:
        """A map from each commit to the first mainline commit that contains it."""
        introducers: dict[str, str] = {}
        for mainline_commit in reversed(self.first_parent_chain(self.tip)):
            stack = [mainline_commit]
            while stack:
                if (commit := stack.pop()) not in introducers:
                    introducers[commit] = mainline_commit
                    stack += self.commits[commit].parents
        return introducers

    @cached_property
    def _reverts(self) -> dict[str, list[str]]:
        """Revert commits, by the abbreviated id of the commit that they revert."""
        reverts = defaultdict(list)
        for entry in self._log("%H %B", f"--grep={REVERT_PHRASE}"):
            for name in re.findall(rf"{REVERT_PHRASE} ([0-9a-f]{{{_MIN_ID_LENGTH}}})", entry):
                reverts[name].append(entry.partition(" ")[0])
        return reverts

    def reverts_of(self, commit: str) -> list[str]:
        """Return the commits whose messages say they revert `commit`, unless reverted in turn."""
        return [r for r in self._reverts.get(commit[:_MIN_ID_LENGTH], []) if not self.reverts_of(r)]
