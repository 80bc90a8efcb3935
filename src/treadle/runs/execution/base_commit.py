"""Find a run's base, which separates its own commits from those of its target."""

import re
from collections.abc import Iterable

from treadle.git.repository import Repository


def find_newest(repository: Repository, base: str, head: str, tips: Iterable[str]) -> str:
    """Return the base of a head that may have merged in more of the target.

    `tips` are current or former tips of the target. A base that the target no longer contains
    is kept for as long as the head contains it.
    """
    for tip in dict.fromkeys(tips):
        is_known = tip == base or repository.has_commit(tip)
        fork = repository.merge_base(tip, head) if is_known else None
        if not fork or fork == base:
            continue
        if repository.reaches(fork, base) or not repository.reaches(head, base):
            base = fork
    return base


def _merged_target_tips(repository: Repository, base: str, head: str, target: str) -> list[str]:
    """Return the target's tips that merges have brought in, judging by their subjects."""
    if not repository.has_commit(base):
        return []
    name = re.escape(target)
    subject = rf"Merge ((remote-tracking )?branch '([^/']+/)?{name}'|{name} into )"
    listed = repository.log(base, head, "--merges", "--first-parent", "--reverse", "--format=%P %s")
    merges = (line.split(" ", 2) for line in listed.splitlines())
    return [merge[1] for merge in merges if re.match(subject, merge[-1])]


def find_for_branch(repository: Repository, base: str, head: str, target: str, tip: str) -> str:
    """Return a branch's base from its history and the target's tip alone.

    A branch that is already merged keeps its base.
    """
    newest = find_newest(
        repository, base, head, [*_merged_target_tips(repository, base, head, target), tip]
    )
    return base if newest == head else newest
