"""Moving a branch forward without harming anyone who has it checked out."""

import os
import time

from treadle.errors import Unavailable
from treadle.git import changes, layout, rollback
from treadle.git.layout import Checkout
from treadle.git.repository import Repository
from treadle.text import some

_LOCKS_PASS_WITHIN = 2
"""Seconds. An editor's `git status` takes the index's lock too, for a moment."""


class InTheWay(Exception):
    """Someone's work in a checkout keeps the branch from moving. The message says what."""


def _is_returning_to(checkout: Checkout, branch: str) -> bool:
    """A rebase or a bisection detaches HEAD, and expects to find the branch where it left it."""
    for name in ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"):
        if os.path.isfile(path := os.path.join(checkout.git_dir, name)):
            with open(path, encoding="utf-8", errors="replace") as file:
                if file.read().strip().removeprefix("refs/heads/") == branch:
                    return True
    return False


def _checkout_of(repository: Repository, branch: str) -> Checkout | None:
    own = repository.locate()
    for root in (own.main(), *layout.linked_worktrees(own.common)):
        checkout = layout.locate(root, "")
        if checkout is None or checkout.root != root or checkout.git_dir == root:  # gone, or bare
            continue
        if _is_returning_to(checkout, branch):
            raise InTheWay(f"{branch} is being rebased or bisected in {root}")
        named = checkout.branch()
        if named is None and checkout.head() is None:  # a reftable, which only git can read
            named = Repository(root).text("branch", "--show-current")
        if named == branch:
            return checkout
    return None


def _obstacle(there: Repository, old: str, new: str, error: Unavailable) -> str:
    if dirty := changes.uncommitted(there.root, there.changed(old, new), 60):
        return f"has uncommitted changes to {some(sorted(dirty))}"
    added = there.changed(old, new, "--diff-filter=A")
    if taken := [path for path in added if os.path.isfile(os.path.join(there.root, path))]:
        return f"has ignored files that would be overwritten: {some(taken)}"
    return f"cannot be updated ({error.details['cause']})"


def _fast_forward(checkout: Checkout, branch: str, old: str, new: str) -> None:
    there = Repository(checkout.root)
    if unfinished := checkout.unfinished():
        raise InTheWay(f"{branch} is in the middle of a {unfinished} in {checkout.root}")
    careful = ("--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
    try:
        with rollback.unless_moved(there, checkout.git_dir, old, there.changed(old, new)):
            there.output("merge", "--ff-only", "--quiet", "--no-squash", *careful, new)
        return
    except Unavailable as error:
        cause = _obstacle(there, old, new, error)
    except OSError as error:
        cause = f"cannot be updated ({error.strerror})"
    raise InTheWay(f"{branch} is checked out in {checkout.root}, which {cause}")


def _await_index(checkout: Checkout, branch: str) -> None:
    lock = os.path.join(checkout.git_dir, "index.lock")
    deadline = time.monotonic() + _LOCKS_PASS_WITHIN
    while os.path.exists(lock):
        if time.monotonic() > deadline:
            raise InTheWay(f"{branch} is checked out where another git holds {lock}")
        time.sleep(0.05)


def _swap(repository: Repository, branch: str, old: str | None, new: str) -> None:
    try:
        repository.output("update-ref", "-m", "treadle", f"refs/heads/{branch}", new, old or "")
    except Unavailable as error:
        if old is None:
            raise
        raise InTheWay(f"{branch} cannot be moved ({error.details['cause']})") from None


def advance(repository: Repository, branch: str, old: str | None, new: str) -> bool:
    """Compare and swap, where None means absent. Says whether the branch now holds `new`."""
    try:
        checkout = _checkout_of(repository, branch)
        if checkout is None or old is None:
            _swap(repository, branch, old, new)
            return True
        _await_index(checkout, branch)
        if repository.tip(branch) == old:
            _fast_forward(checkout, branch, old, new)
    except (Unavailable, InTheWay):
        if repository.tip(branch) == old:
            raise
    # `git merge` moves whichever branch is checked out by then, so its success proves nothing.
    tip = repository.tip(branch)
    return tip is not None and repository.contains(tip, new)
