"""Fast-forward a branch without harming any worktree that has it checked out."""

import os
import time

from treadle.errors import Unavailable
from treadle.git import changes, layout, rollback
from treadle.git.layout import Checkout
from treadle.git.repository import Repository
from treadle.text import abbreviate_list

_INDEX_LOCK_TIMEOUT = 2
"""In seconds. An editor's `git status` also takes the index lock briefly."""


class BranchBlocked(Exception):
    """Work in a checkout prevents the branch from moving. The message says what."""


def _is_rebasing_or_bisecting(checkout: Checkout, branch: str) -> bool:
    """Whether a rebase or bisect has detached HEAD, and expects the branch not to move."""
    for name in ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"):
        if os.path.isfile(path := os.path.join(checkout.git_dir, name)):
            with open(path, encoding="utf-8", errors="replace") as file:
                if file.read().strip().removeprefix("refs/heads/") == branch:
                    return True
    return False


def _find_checkout_of(repository: Repository, branch: str) -> Checkout | None:
    own = repository.find_checkout()
    for root in (own.main_root(), *layout.linked_worktrees(own.common_dir)):
        checkout = layout.find_checkout(root, "")
        if checkout is None or checkout.root != root or checkout.git_dir == root:  # gone, or bare
            continue
        if _is_rebasing_or_bisecting(checkout, branch):
            raise BranchBlocked(f"{branch} is being rebased or bisected in {root}")
        current_branch = checkout.branch()
        if (
            current_branch is None and checkout.head() is None
        ):  # a reftable, which only git can read
            current_branch = Repository(root).run_text("branch", "--show-current")
        if current_branch == branch:
            return checkout
    return None


def _describe_obstacle(worktree: Repository, old: str, new: str, error: Unavailable) -> str:
    if dirty := changes.uncommitted(worktree.root, worktree.changed_paths(old, new), 60):
        return f"has uncommitted changes to {abbreviate_list(sorted(dirty))}"
    added = worktree.changed_paths(old, new, "--diff-filter=A")
    if existing := [path for path in added if os.path.isfile(os.path.join(worktree.root, path))]:
        return f"has ignored files that would be overwritten: {abbreviate_list(existing)}"
    return f"cannot be updated ({error.details['cause']})"


def _fast_forward(checkout: Checkout, branch: str, old: str, new: str) -> None:
    worktree = Repository(checkout.root)
    if operation := checkout.operation_in_progress():
        raise BranchBlocked(f"{branch} is in the middle of a {operation} in {checkout.root}")
    safety_options = ("--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
    try:
        with rollback._rollback_on_failure(
            worktree, checkout.git_dir, old, worktree.changed_paths(old, new)
        ):
            worktree.run("merge", "--ff-only", "--quiet", "--no-squash", *safety_options, new)
        return
    except Unavailable as error:
        cause = _describe_obstacle(worktree, old, new, error)
    except OSError as error:
        cause = f"cannot be updated ({error.strerror})"
    raise BranchBlocked(f"{branch} is checked out in {checkout.root}, which {cause}")


def _wait_for_index_lock(checkout: Checkout, branch: str) -> None:
    lock = os.path.join(checkout.git_dir, "index.lock")
    deadline = time.monotonic() + _INDEX_LOCK_TIMEOUT
    while os.path.exists(lock):
        if time.monotonic() > deadline:
            raise BranchBlocked(f"{branch} is checked out where another git holds {lock}")
        time.sleep(0.05)


def _update_ref(repository: Repository, branch: str, old: str | None, new: str) -> None:
    try:
        repository.run("update-ref", "-m", "treadle", f"refs/heads/{branch}", new, old or "")
    except Unavailable as error:
        if old is None:
            raise
        raise BranchBlocked(f"{branch} cannot be moved ({error.details['cause']})") from None


def advance(repository: Repository, branch: str, old: str | None, new: str) -> bool:
    """Move a branch from `old` (None if absent) to `new`, by compare-and-swap.

    Returns whether the branch now contains `new`.
    """
    try:
        checkout = _find_checkout_of(repository, branch)
        if checkout is None or old is None:
            _update_ref(repository, branch, old, new)
            return True
        _wait_for_index_lock(checkout, branch)
        if repository.tip(branch) == old:
            _fast_forward(checkout, branch, old, new)
    except (Unavailable, BranchBlocked):
        if repository.tip(branch) == old:
            raise
    # `git merge` moves whichever branch is checked out by then, so its success proves nothing.
    tip = repository.tip(branch)
    return tip is not None and repository.contains(tip, new)
