"""What a clone remembers of one of its own branches."""

import re
from functools import cached_property

from treadle.git.history import COMMIT_ACTIONS
from treadle.git.repository import Repository


class BranchReflog:
    """The reflog of one local branch."""

    def __init__(self, repository: Repository, branch: str) -> None:
        self._git, self._entries = repository, list[tuple[str, str]]()
        if repository.tip(branch):
            options = ("--no-show-signature", "--walk-reflogs", "--format=%H %gs")
            log = repository.run_text("log", *options, f"refs/heads/{branch}", "--")
            self._entries = [line.partition(" ")[::2] for line in reversed(log.splitlines())]
        first_message = self._entries[0][1] if self._entries else ""
        self.was_created_locally = first_message.startswith(
            "branch: Created"
        ) and not first_message.endswith(f"/{branch}")
        """Whether it was created here with no work, rather than taken from a remote."""

    @cached_property
    def own_commits(self) -> list[str]:
        """The commits that were made on it here, oldest first, with their rebased copies."""
        found = []
        for commit, message in self._entries:
            if re.match(COMMIT_ACTIONS, message.partition(":")[0]):
                found.append(commit)
            elif rebase := re.search(r"\(finish\): \S+ onto ([0-9a-f]+)$", message):
                found += self._git.run_text(
                    "rev-list", "--reverse", f"{rebase[1]}..{commit}"
                ).split()
        return found
