"""Noticing that a shell command has changed files which another agent reserved."""

from __future__ import annotations

import os
from contextlib import suppress

from treadle.board.model import Board
from treadle.claims import activity, footprints, globs, guard
from treadle.errors import Unavailable
from treadle.git.layout import Checkout
from treadle.remote.asking import asked
from treadle.sessions.reply import Listener
from treadle.text import storable

_MOST_LOOKED_AT = 3_000
"""Files. Beyond that git is the quicker, and knows which folders to leave out."""
_MOST = 200


def _start(pattern: str) -> str:
    """The file or folder that holds all that the pattern matches."""
    fixed = globs.fixed_start(pattern)
    return fixed if fixed == pattern else fixed.rpartition("/")[0]


def _may_have_changed(root: str, starts: set[str], since: int) -> bool:
    """Whether anything there is new, by file times alone."""
    if any(activity.changed_at(root, start) >= since for start in starts):
        return True
    folders, count = [os.path.join(root, start) for start in starts], 0
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in (entry for entry in entries if entry.name not in (".git", "__pycache__")):
                count, status = count + 1, entry.stat(follow_symlinks=False)
                if count > _MOST_LOOKED_AT or activity.time_of(status) >= since:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return False


def _has_committed(checkout: Checkout, since: int) -> bool:
    """Whether HEAD's latest move was a commit, and made since then."""
    is_recent = activity.changed_at(checkout.git_dir, os.path.join("logs", "HEAD")) >= since
    moves = checkout.moves() if is_recent else None
    return bool(moves and moves[-1][1] in ("commit", "commit (amend)"))


@asked
def reserved_changes(
    checkout: Checkout | None,
    session: str,
    patterns: list[str],
    known: list[str],
    *,
    seconds: float,
) -> tuple[int, list[str]]:
    """When the session's last shell command began, and the matching files that it changed.

    A pull changes files too, so only those count that are uncommitted, are `known` to have been,
    or were committed by the command.
    """
    if checkout is None or not checkout.has_git:
        return 0, []
    log, starts = activity.Activity(checkout), set(map(_start, patterns))
    since = log.last_command(session)
    if since is None or not _may_have_changed(checkout.root, starts, since):
        return 0, []
    from treadle.git import changes

    root, named = checkout.root, [pattern for pattern in patterns if pattern in starts]
    paths = changes.under(root, starts, seconds) | changes.untracked(root, named, seconds)
    if _has_committed(checkout, since):
        with suppress(Unavailable):  # a first commit has no parent
            paths |= changes.committed_since(root, "HEAD~", seconds)
    changed = [
        path
        for path in sorted(paths.union(known))
        if any(globs.matches(pattern, path) for pattern in patterns)
        if activity.changed_at(root, path) >= since and log.author(path) == session
    ][:_MOST]
    log.keep_removers(changed)
    return since, list(map(storable, changed))


def check(board: Board, session: str, listener: Listener) -> None:
    """Alert both agents. A holder's own changes get footprints, so that their loss would show."""
    db, checkout = board.db, board.place.checkout
    claims = board.held("repository = ? AND is_exclusive = 1", board.place.repository)
    if not (claims and checkout):
        return
    clause, keys = "worktree = ? AND actor != ? AND head = ?", (board.actor.id, checkout.head())
    known = [f.path for f in footprints.select(db, board.project, clause, checkout.root, *keys)]
    patterns = [glob for task in claims for glob in task.touches]
    since, changed = 0, list[str]()
    with suppress(Unavailable):
        since, changed = reserved_changes(checkout, session, patterns, known, seconds=db.patience)
    topic = f"overwrote {since} {checkout.root}"  # a hub may get the same event again
    if changed and not listener.has_heard(topic):
        from treadle.sessions import late_edits

        theirs = guard.reservations([task for task in claims if task.rival(board.actor)], changed)
        with db.write(board.project, durable=False):
            listener.note(topic)
            late_edits.alert(board, theirs)
            footprints.record(db, board.place, board.actor, [*{*changed} - dict(theirs).keys()])
