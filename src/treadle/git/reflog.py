"""What a clone remembers of one of its own branches."""

import re
from functools import cached_property

from treadle.git.history import MAKES_A_COMMIT
from treadle.git.repository import Repository


class Reflog:
    def __init__(self, repository: Repository, branch: str) -> None:
        self._git, self._moves = repository, list[tuple[str, str]]()
        if repository.tip(branch):
            options = ("--no-show-signature", "--walk-reflogs", "--format=%H %gs")
            log = repository.text("log", *options, f"refs/heads/{branch}", "--")
            self._moves = [line.partition(" ")[::2] for line in reversed(log.splitlines())]
        birth = self._moves[0][1] if self._moves else ""
        self.was_cut_here = birth.startswith("branch: Created") and not birth.endswith(f"/{branch}")
        """Whether it began with no work, unlike one that was taken from a remote."""

    @cached_property
    def own_commits(self) -> list[str]:
        """Those that were made on it here, oldest first, with their rebased copies."""
        found = []
        for commit, why in self._moves:
            if re.match(MAKES_A_COMMIT, why.partition(":")[0]):
                found.append(commit)
            elif rebase := re.search(r"\(finish\): \S+ onto ([0-9a-f]+)$", why):
                found += self._git.text("rev-list", "--reverse", f"{rebase[1]}..{commit}").split()
        return found
