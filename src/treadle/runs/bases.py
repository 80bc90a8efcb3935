"""Telling a run's own commits from those that it has taken in from its target."""

import re
from collections.abc import Iterable

from treadle.git.repository import Repository


def newest(repository: Repository, base: str, head: str, tips: Iterable[str]) -> str:
    """The base of a head that may have taken in more of the target, whose tips these are or were.

    A base that has left the target stays, for as long as the head holds it.
    """
    for tip in dict.fromkeys(tips):
        fork = repository.fork_point(tip, head) if tip == base or repository.has(tip) else None
        if (
            fork
            and fork != base
            and (repository.reaches(fork, base) or not repository.reaches(head, base))
        ):
            base = fork
    return base


def _merged_in(repository: Repository, base: str, head: str, target: str) -> list[str]:
    """The target's tips that merges have brought in, going by their subjects."""
    if not repository.has(base):
        return []
    name = re.escape(target)
    subject = rf"Merge ((remote-tracking )?branch '([^/']+/)?{name}'|{name} into )"
    listed = repository.log(base, head, "--merges", "--first-parent", "--reverse", "--format=%P %s")
    merges = (line.split(" ", 2) for line in listed.splitlines())
    return [merge[1] for merge in merges if re.match(subject, merge[-1])]


def of_branch(repository: Repository, base: str, head: str, target: str, tip: str) -> str:
    """As `newest`, from the branch and the target's tip alone. A merged one keeps its base."""
    found = newest(repository, base, head, [*_merged_in(repository, base, head, target), tip])
    return base if found == head else found
