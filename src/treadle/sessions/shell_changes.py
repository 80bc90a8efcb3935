"""Noticing that a shell command has changed files which another agent reserved."""

from __future__ import annotations

import os
from contextlib import suppress

from treadle.board.model import Board
from treadle.claims import activity, footprints, globs, guard
from treadle.errors import Unavailable
from treadle.git.layout import Checkout
from treadle.remote.asking import asked
from treadle.sessions.reply import AT_TOOL, Reply
from treadle.text import Line, some, storable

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


@asked
def reserved_changes(
    checkout: Checkout | None,
    session: str,
    patterns: list[str],
    known: list[str],
    *,
    seconds: float,
) -> list[str]:
    """The files that match a pattern and that the session's last shell command changed.

    A pull changes files too, so only those count that are uncommitted, or `known` to have been.
    """
    if checkout is None or not checkout.has_git:
        return []
    log, starts = activity.Activity(checkout), set(map(_start, patterns))
    since = log.last_command(session)
    if since is None or not _may_have_changed(checkout.root, starts, since):
        return []
    from treadle.git import changes

    return [
        storable(path)
        for path in sorted(changes.under(checkout.root, starts, seconds).union(known))
        if any(globs.matches(pattern, path) for pattern in patterns)
        if activity.changed_at(checkout.root, path) >= since and log.author(path) == session
    ][:_MOST]


def line(paths: list[str], holder: str, task: str) -> Line:
    return Line(
        "«{}» changed while your shell command ran. {} has a reservation there for {}, and is told "
        "too. If that was you, agree with them on what to keep, and leave it alone from now on.",
        some(paths),
        holder,
        task,
    )


def check(board: Board, session: str, reply: Reply) -> None:
    db, checkout = board.db, board.place.checkout
    claims = [task for task in guard.declared_by_others(board) if task.exclusive]
    if not (claims and checkout):
        return
    clause, keys = "worktree = ? AND actor != ? AND head = ?", (board.actor.id, checkout.head())
    known = [f.path for f in footprints.select(db, board.project, clause, checkout.root, *keys)]
    patterns, changed = [glob for task in claims for glob in task.touches], []
    with suppress(Unavailable):
        changed = reserved_changes(checkout, session, patterns, known, seconds=db.patience)
    if not (reserved := guard.reservations(claims, changed)):
        return
    from treadle.sessions import late_edits

    with db.write(board.project, durable=False):
        late_edits.alert_holders(board, reserved)
    lines = [
        line([path for path, owner in reserved if owner is task], task.holder.handle, task.id)
        for task in claims
        if task.holder and any(owner is task for _, owner in reserved)
    ]
    reply.say(lines, AT_TOOL)
