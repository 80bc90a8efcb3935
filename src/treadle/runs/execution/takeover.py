"""Bring a run's worktree and its branch into step, when the operator takes it or gives it back."""

import os
from dataclasses import replace

from treadle.board.model import Board
from treadle.errors import Refused, Unavailable
from treadle.git.layout import Checkout
from treadle.git.run_worktrees.worktree import Worktree
from treadle.processes import supervision
from treadle.runs import model
from treadle.runs.execution import cleanup, workspaces
from treadle.runs.execution.commits import WorktreeState
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.model import Run


def _follow_branch(board: Board, run: Run) -> None:
    """Check out commits that were made on the run's branch outside its worktree."""
    workspace, repository = Workspace(board, run.id), workspaces.repository_of(board, run)
    with workspace.locked():
        state, tip = WorktreeState.load(workspace), workspaces.branch_tip(repository, run)
        if state is None or state.tip == tip:
            return
        try:
            Worktree.open_at(workspace.worktree).run("checkout", "--quiet", "--detach", tip)
        except Unavailable as error:
            raise Refused(
                "fix_diverged",
                f"{run.branch} has new commits, and the worktree of {run.id} cannot follow them "
                f"({error.details['cause']}).",
                f"Commit or stash the changes in {workspace.worktree}, and try again.",
            ) from None
        state = replace(state, tip=tip, tree=repository.tree(tip), incoming=None, merge=None)
        state.save(workspace)
    cleanup.record_commit(board, run, replace(state, base=None))


def save_by_hand(board: Board, run: Run) -> None:
    """Put a person's work on the run's branch: their commits as they are, and then their edits."""
    root = Workspace(board, run.id).worktree
    if Checkout(root, os.path.join(root, ".git")).operation_in_progress() == "rebase":
        message = f"A rebase is in progress in {root}."
        raise Refused("worktree_busy", message, "Finish or abort it, and try again.")
    cleanup.save_manual_fix(board, run)
    _follow_branch(board, model.get(board, run.num))
    cleanup.save_work(board, model.get(board, run.num))


def prepare(board: Board, run: Run, *, is_in_round: bool) -> None:
    """Stop the processes of a run that was just taken over, and bring its worktree up to date."""
    if is_in_round:
        cleanup.save_leftovers(board, run)
    else:
        supervision.terminate_leftovers(Workspace(board, run.id).process_record)
    cleanup.save_manual_fix(board, model.get(board, run.num))
    _follow_branch(board, model.get(board, run.num))
