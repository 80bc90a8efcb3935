"""The record of a hand-in's code."""

from __future__ import annotations

from treadle.util.text import abbreviate_list, format_change_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


class Work:
    """The code of a hand-in, as git showed it then.

    Its change is `base` to `head`. That is its branch's `tip`, unless the commits or files of other
    tasks had to be left out. `snapshot` adds the files that were left uncommitted.
    """

    def __init__(
        self, facts: dict[str, Any], texts: dict[str, str], commits: Sequence[str] = ()
    ) -> None:
        self.facts, self.texts = facts, texts
        self.commits = commits
        """The starts of its own commits' ids, if it has just been read from git."""
        self.repository: str = facts["repository"]
        self.tip: str = facts["tip"]
        self.base: str = facts["base"]
        self.head: str = facts["head"]
        self.snapshot: str = facts["snapshot"]
        self.is_snapshot_whole: bool = facts["is_snapshot_whole"]
        self.needs_merge: bool = facts["needs_merge"]
        """False for work in place: in the main checkout, or on the target itself."""
        self.ref: str | None = facts["ref"]
        """The ref that keeps its commits, if they need a merge."""
        self.since: int = facts["since"]
        """When the work began."""
        self.file_count: int = facts["files"]
        self.added: int = facts["added"]
        self.removed: int = facts["removed"]
        self.includes: list[int] = facts["includes"]
        """The tasks whose commits could not be left out of its change. 0 stands for none's."""
        self.held_with: list[str] = facts["held_with"]
        """The other tasks that its author held while it committed this."""
        self.branch = texts.get("branch")
        self.files = texts.get("files", "").splitlines()
        self.uncommitted = texts.get("uncommitted", "").splitlines()

    @property
    def has_commits(self) -> bool:
        """Whether it has commits to merge."""
        return self.needs_merge and self.head != self.base

    @property
    def commit(self) -> str:
        """The commit that a review is of: what would be merged, or else all that there is."""
        return self.head if self.has_commits else self.snapshot

    def select_commit(self, *, uncommitted: bool) -> str:
        """Return `commit`, or with `uncommitted` the one that has those files too."""
        return self.snapshot if uncommitted else self.commit

    def describe(self) -> str:
        """Describe its size and where it is."""
        size = format_change_size(self.file_count, self.added, self.removed)
        if not self.needs_merge:
            return f"{size}, in place{f' on {self.branch}' if self.branch else ''}"
        where = f"on {self.branch}" if self.branch else f"at {self.tip[:10]}"
        if self.held_with:
            where += f", done while holding {abbreviate_list(self.held_with)} too"
        return f"{size}, {where}" + ("" if self.has_commits else ", all uncommitted")
