"""The history of a branch that work is merged into, read once."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from treadle.git.repository import Repository

_MERGE_SUBJECT = (
    r"Merge (?:branch '(\S+)'|remote-tracking branch '[^/]+/(\S+)'"
    r"|pull request #\d+ from [^/ ]+/(\S+))"
)
_SHORTEST_ID = 7


class Commit(NamedTuple):
    parents: list[str]
    subject: str
    authored: int
    committed: int
    """Both in seconds."""

    @property
    def merged_branch(self) -> str | None:
        """Going by the subjects that git and GitHub write."""
        match = re.match(_MERGE_SUBJECT, self.subject) if self.parents[1:] else None
        return match[match.lastindex or 0] if match else None


class Trunk:
    """As of one commit. Its line is that commit and its first parents."""

    def __init__(self, repository: Repository, tip: str) -> None:
        self._git, self.tip = repository, tip
        self.commits: dict[str, Commit] = {}
        self.merge_of: dict[str, str] = {}
        """By the commit that was merged."""
        self.merges_named: dict[str | None, list[str]] = defaultdict(list)
        """By the branch that was merged, newest first."""
        for entry in self._log("%H %at %ct %P%n%s"):
            facts, _, subject = entry.partition("\n")
            id, authored, committed, *parents = facts.split()
            commit = self.commits[id] = Commit(parents, subject[:-1], int(authored), int(committed))
            if merged := parents[1:]:
                self.merge_of |= dict.fromkeys(merged, id)
                self.merges_named[commit.merged_branch].append(id)

    def _log(self, form: str, *options: str) -> list[str]:
        options = ("--no-commit-header", f"--format=%x00{form}", *options)
        log = self._git.output("rev-list", *options, self.tip, "--")
        return log.decode(errors="replace").split("\0")[1:]

    def __contains__(self, commit: str) -> bool:
        return commit in self.commits

    def line_from(self, commit: str, most: int | None = None) -> list[str]:
        """It and its first parents."""
        line = [commit]
        while len(line) != most and (parents := self.commits[line[-1]].parents):
            line.append(parents[0])
        return line

    @cached_property
    def arrivals(self) -> dict[str, str]:
        """For each commit, the first of the line that holds it."""
        found: dict[str, str] = {}
        for arrival in reversed(self.line_from(self.tip)):
            stack = [arrival]
            while stack:
                if (commit := stack.pop()) not in found:
                    found[commit] = arrival
                    stack += self.commits[commit].parents
        return found

    @cached_property
    def _reverts(self) -> dict[str, list[str]]:
        """By the start of the id that they name."""
        found = defaultdict(list)
        for entry in self._log("%H %B", "--grep=This reverts commit"):
            for name in re.findall(rf"This reverts commit ([0-9a-f]{{{_SHORTEST_ID}}})", entry):
                found[name].append(entry.partition(" ")[0])
        return found

    def reverts_of(self, commit: str) -> list[str]:
        """The commits that say that they revert it, and are not themselves reverted."""
        return [r for r in self._reverts.get(commit[:_SHORTEST_ID], []) if not self.reverts_of(r)]
