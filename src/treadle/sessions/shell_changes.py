"""Noticing that a shell command has changed files which another agent reserved."""

from __future__ import annotations

import os
from contextlib import suppress

from treadle.board.model import Board
from treadle.claims import activity, footprints, globs, guard
from treadle.errors import Unavailable
from treadle.git.layout import Checkout
from treadle.sessions.reply import Listener
from treadle.text import storable

_MOST_LOOKED_AT = 3_000
"""Files. Beyond that git is the quicker, and knows which folders to leave out."""
_MOST = 200


def _start(pattern: str) -> str:
    """The file or folder that holds all that the pattern matches."""
    fixed = globs.fixed_start(pattern)
    return fixed if fixed == pattern else fixed.rpartition("/")[0]


def _recent(root: str, starts: set[str], since: int) -> list[str]:
    """What is new there by file times alone, folders included. "" stands for more than was seen."""
    found = [start for start in starts if activity.changed_at(root, start) >= since]
    folders, count = list(starts), 0
    while folders and count < _MOST_LOOKED_AT:
        folder = folders.pop()
        with suppress(OSError), os.scandir(os.path.join(root, folder)) as entries:
            for entry in (entry for entry in entries if entry.name not in (".git", "__pycache__")):
                count += 1
                if activity.time_of(entry.stat(follow_symlinks=False)) >= since:
                    found.append(f"{folder}/{entry.name}".removeprefix("/"))
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{folder}/{entry.name}".removeprefix("/"))
    return found + [""] * bool(folders)


def _last_move(checkout: Checkout, since: int) -> str | None:
    """The action that has last moved HEAD, if any has since then."""
    is_recent = activity.changed_at(checkout.git_dir, os.path.join("logs", "HEAD")) >= since
    moves = checkout.moves() if is_recent else None
    return moves[-1][1] if moves else None


def _by_git(checkout: Checkout, patterns: list[str], since: int, seconds: float) -> set[str]:
    """What is uncommitted or has just been committed, apart from what a merge brings."""
    from treadle.git import changes

    root, starts = checkout.root, set(map(_start, patterns))
    paths = changes.under(root, starts, seconds)
    paths |= changes.untracked(root, [each for each in patterns if each in starts], seconds)
    if checkout.unfinished():
        paths -= changes.in_index(root, seconds)
    if _last_move(checkout, since) in ("commit", "commit (amend)"):
        with suppress(Unavailable):  # a first commit has no parent
            paths |= changes.committed_since(root, "HEAD~", seconds)
    return paths


def reserved_changes(
    checkout: Checkout | None,
    session: str,
    patterns: list[str],
    known: list[str],
    holders: list[str],
    *,
    seconds: float,
) -> tuple[int, list[str]]:
    """The time of the latest change, and the matching files that the session's shell has changed.

    A pull changes files too, so git decides, unless a file is `known` to have held edits. Where
    commands overlap, a change is put down to the session of one of the `holders`.
    """
    if checkout is None or not checkout.has_git:
        return 0, []
    root, log = checkout.root, activity.Activity(checkout)
    since = log.unchecked_since(session)
    if since is None or not (recent := _recent(root, set(map(_start, patterns)), since)):
        return 0, []
    try:
        paths = _by_git(checkout, patterns, since, seconds)
    except Unavailable:
        files = (path for path in recent if os.path.isfile(os.path.join(root, path)))
        paths = set() if _last_move(checkout, since) else set(files)

    def is_by_session(path: str) -> bool:
        authors = log.authors(path)
        return session in (set(authors).intersection(holders) or authors)

    changed = [
        path
        for path in sorted(paths.union(known))
        if any(globs.matches(pattern, path) for pattern in patterns)
        if activity.changed_at(root, path) >= since and is_by_session(path)
    ][:_MOST]
    log.keep_removers(changed)
    latest = max((activity.changed_at(root, path) for path in changed), default=0)
    return latest, list(map(storable, changed))


def check(board: Board, session: str, listener: Listener) -> None:
    """Alert both agents. A holder's own changes get footprints, so that their loss would show."""
    db, checkout = board.db, board.place.checkout
    claims = board.held("repository = ? AND is_exclusive = 1", board.place.repository)
    if not (claims and checkout):
        return
    clause, keys = "worktree = ? AND actor != ? AND head = ?", (board.actor.id, checkout.head())
    known = [f.path for f in footprints.select(db, board.project, clause, checkout.root, *keys)]
    patterns = [glob for task in claims for glob in task.touches]
    holders = [
        t.holder.session or ""
        for t in claims
        if t.holder and t.holder.is_callers_own(board.context)
    ]
    latest, changed = 0, list[str]()
    with suppress(Unavailable):
        latest, changed = board.context.client.call(
            reserved_changes, checkout, session, patterns, known, holders, seconds=db.patience
        )
    topic = f"overwrote {latest} {checkout.root}"  # the same change can be found again
    if changed and not listener.has_heard(topic):
        from treadle.sessions import late_edits

        theirs = guard.reservations([task for task in claims if task.rival(board.actor)], changed)
        with db.write(board.project, durable=False):
            listener.note(topic)
            late_edits.alert(board, theirs)
            footprints.record(
                db, board.context, board.place, board.actor, [*{*changed} - dict(theirs).keys()]
            )
