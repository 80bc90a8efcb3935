"""Fast-forward a branch without harming any worktree that has it checked out."""

import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from treadle.errors import Unavailable
from treadle.git import changes, layout
from treadle.git.layout import Checkout
from treadle.git.repository import Repository
from treadle.util import files
from treadle.util.text import abbreviate_list

_INDEX_LOCK_TIMEOUT = 2
"""In seconds. An editor's `git status` also takes the index lock, for a short time."""


class BranchBlocked(Exception):
    """Work in a checkout prevents the branch from moving. The message says what."""


def _file_stamp(path: str) -> tuple[int, int, int] | None:
    """Return a value that changes when a file is written; None for a folder or no file."""
    if os.path.realpath(folder := os.path.dirname(path)) != folder:
        return None
    with suppress(FileNotFoundError, NotADirectoryError):
        if os.path.islink(path) or not os.path.isdir(path):
            status = os.lstat(path)
            return status.st_ino, status.st_size, status.st_ctime_ns
    return None


def _restore_files(changed: Sequence[str], copies: dict[str, str], root: str) -> None:
    """Restore files from their copies.

    What git wrote is removed first, which frees the space and the names that the old files need.
    """
    for path in sorted(changed, key=len):
        if _file_stamp(path):
            os.remove(path)
        folder = os.path.dirname(path)
        with suppress(OSError):
            while path not in copies and folder.startswith(root + os.sep):
                os.rmdir(folder)
                folder = os.path.dirname(folder)
    for path in (path for path in changed if path in copies):
        shutil.rmtree(path, ignore_errors=True)  # empty folders, if a folder was to replace it
        os.makedirs(os.path.dirname(path), exist_ok=True)
        shutil.move(copies[path], path)


@contextmanager
def _rollback_on_failure(
    checkout: Repository, git_dir: str, head: str, paths: Sequence[str]
) -> Iterator[None]:
    """Restore these files if git fails half-way, as on a full disk, with HEAD unchanged.

    They are copied first, so on a full disk the copy fails before anything has changed.
    """
    root = os.path.realpath(checkout.root)
    watched = [os.path.join(root, os.path.normpath(path)) for path in paths]
    stamps = {path: _file_stamp(path) for path in watched}
    present = [path for path in watched if stamps[path]]
    with files.temporary_folder(git_dir) as folder:
        copies = {path: os.path.join(folder, str(number)) for number, path in enumerate(present)}
        index, old_index = os.path.join(git_dir, "index"), os.path.join(folder, "index")
        for path, copy in (copies | ({index: old_index} if os.path.exists(index) else {})).items():
            shutil.copy2(path, copy, follow_symlinks=False)
        try:
            yield
        except Unavailable:
            changed = [path for path in watched if _file_stamp(path) != stamps[path]]
            if changed and checkout.resolve("HEAD") == head:
                try:
                    _restore_files(changed, copies, root)
                    if os.path.exists(old_index):
                        os.replace(old_index, index)
                except OSError:  # the copies stay
                    os.rename(folder, f"{git_dir}/treadle-backup-{os.urandom(4).hex()}")
                    raise
            raise


def _is_rebasing_or_bisecting(checkout: Checkout, branch: str) -> bool:
    """Return whether a rebase or bisect has detached HEAD, and needs the branch unmoved."""
    for name in ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"):
        if os.path.isfile(path := os.path.join(checkout.git_dir, name)):
            with open(path, encoding="utf-8", errors="replace") as file:
                if file.read().strip().removeprefix("refs/heads/") == branch:
                    return True
    return False


def _find_checkout_of(repository: Repository, branch: str) -> Checkout | None:
    start = repository.find_checkout()
    for root in (start.main_root(), *layout.linked_worktrees(start.common_dir)):
        checkout = layout.find_checkout(root, "")
        if checkout is None or checkout.root != root or checkout.git_dir == root:  # gone, or bare
            continue
        if _is_rebasing_or_bisecting(checkout, branch):
            raise BranchBlocked(f"{branch} is being rebased or bisected in {root}")
        current = checkout.branch()
        if current is None and checkout.head() is None:  # a reftable, which only git can read
            current = Repository(root).run_text("branch", "--show-current")
        if current == branch:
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
        paths = worktree.changed_paths(old, new)
        with _rollback_on_failure(worktree, checkout.git_dir, old, paths):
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
