"""Let reverted work land again from its old branch, whose commits git considers merged."""

from treadle.board.model import Board
from treadle.git import snapshots
from treadle.git.repository import Repository
from treadle.runs.provenance import landings
from treadle.runs.reverts import records

RevertedWork = tuple[str, str, str]
"""A reverted run's base and head, and the merge commit of its revert."""


def list_reverted(board: Board, task: int) -> list[RevertedWork]:
    """Return the task's work that is reverted, oldest first."""
    runs = (run for run in records.list_merged(board, task) if not run.plan.reverts)
    return [
        (run.base, run.head, revert.merged)
        for run in runs
        if (revert := records.find_revert(board, run)) and revert.merged
    ]


def find_base(
    repository: Repository, reverted: list[RevertedWork], base: str, head: str
) -> str | None:
    """Return a base from which the change to `head` includes the reverted work on its branch.

    Returns None if the branch has no such work, or has merged its revert.
    """
    start = None
    for old, new, revert in reverted[::-1]:
        if repository.reaches(head, revert) or new not in landings.list_own(repository, old, head):
            continue
        start = start or base
        if start == new:
            start = old
        elif repository.contains(start, new):  # the branch has merged the target since
            tree, conflicts = repository.cherry_pick_tree(start, new, old)
            message = "Without the reverted work\n"
            start = old if conflicts else snapshots.commit(repository, tree, start, message)
    return start
