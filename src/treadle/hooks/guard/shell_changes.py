"""Detection of a shell command's changes to files that another agent has reserved."""

from __future__ import annotations

import os
from contextlib import suppress

from treadle.board.model import Board
from treadle.claims import activity_log, footprints, globs, path_claims
from treadle.errors import Unavailable
from treadle.git.layout import Checkout
from treadle.hooks.reply import SeenTracker
from treadle.util.text import escape_surrogates

_MAX_SCANNED_FILES = 3_000
"""Beyond this many, git is quicker, and knows which folders to leave out."""
_MAX_REPORTED_FILES = 200


def _pattern_root(pattern: str) -> str:
    """Return the file or folder that holds all that the pattern matches."""
    fixed = globs.literal_prefix(pattern)
    return fixed if fixed == pattern else fixed.rpartition("/")[0]


def _recently_changed(root: str, starts: set[str], since: int) -> list[str]:
    """Return the files and folders under `starts` whose change time is `since` or later.

    An empty string in the result means that there were too many to scan.
    """
    recent = [start for start in starts if activity_log.changed_at(root, start) >= since]
    folders, count = list(starts), 0
    while folders and count < _MAX_SCANNED_FILES:
        folder = folders.pop()
        with suppress(OSError), os.scandir(os.path.join(root, folder)) as entries:
            for entry in (entry for entry in entries if entry.name not in (".git", "__pycache__")):
                count += 1
                if activity_log.change_time(entry.stat(follow_symlinks=False)) >= since:
                    recent.append(f"{folder}/{entry.name}".removeprefix("/"))
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{folder}/{entry.name}".removeprefix("/"))
    return recent + [""] * bool(folders)


def _last_head_action(checkout: Checkout, since: int) -> str | None:
    """Return the git action that last moved HEAD, if any has since then."""
    is_recent = activity_log.changed_at(checkout.git_dir, os.path.join("logs", "HEAD")) >= since
    moves = checkout.head_reflog() if is_recent else None
    return moves[-1][1] if moves else None


def _changes_from_git(
    checkout: Checkout, patterns: list[str], since: int, seconds: float
) -> set[str]:
    """Return the paths that are uncommitted or just committed, except what a merge brings."""
    from treadle.git import changes

    root, starts = checkout.root, set(map(_pattern_root, patterns))
    paths = changes.uncommitted_under(root, starts, seconds)
    paths |= changes.untracked(root, [each for each in patterns if each in starts], seconds)
    if checkout.operation_in_progress():
        paths -= changes.staged_or_conflicted(root, seconds)
    if _last_head_action(checkout, since) in ("commit", "commit (amend)"):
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
    """Return the time of the latest change, and the matching files that a shell changed.

    Only the shell of this session counts. A pull changes files too, so git decides, unless a file
    is `known` (has a footprint). Where commands overlap, a change is attributed to the session of
    one of the `holders`.
    """
    if checkout is None or not checkout.has_git:
        return 0, []
    root, log = checkout.root, activity_log.ActivityLog(checkout)
    since = log.unchecked_since(session)
    if since is None:
        return 0, []
    if not (recent := _recently_changed(root, set(map(_pattern_root, patterns)), since)):
        return 0, []
    try:
        paths = _changes_from_git(checkout, patterns, since, seconds)
    except Unavailable:
        files = (path for path in recent if os.path.isfile(os.path.join(root, path)))
        paths = set() if _last_head_action(checkout, since) else set(files)

    def is_by_session(path: str) -> bool:
        authors = log.authors(path)
        return session in (set(authors).intersection(holders) or authors)

    changed = [
        path
        for path in sorted(paths.union(known))
        if any(globs.matches(pattern, path) for pattern in patterns)
        if activity_log.changed_at(root, path) >= since and is_by_session(path)
    ][:_MAX_REPORTED_FILES]
    log.save_removals(changed)
    latest = max((activity_log.changed_at(root, path) for path in changed), default=0)
    return latest, list(map(escape_surrogates, changed))


def check(board: Board, session: str, tracker: SeenTracker) -> None:
    """Alert both agents if the session's shell changed another's reserved files.

    A holder's own changes get footprints, so that the guard protects them.
    """
    db, checkout = board.db, board.location.checkout
    claims = board.held_tasks("repository = ? AND is_exclusive = 1", board.location.repository)
    if not (claims and checkout):
        return
    clause, keys = "worktree = ? AND actor != ? AND head = ?", (board.actor.id, checkout.head())
    edited = [f.path for f in footprints.select(db, board.project, clause, checkout.root, *keys)]
    patterns = [glob for task in claims for glob in task.touches]
    holders = [
        t.holder.session or ""
        for t in claims
        if t.holder and t.holder.belongs_to_caller(board.context)
    ]
    latest, changed = 0, list[str]()
    with suppress(Unavailable):
        latest, changed = board.context.client.call(
            reserved_changes, checkout, session, patterns, edited, holders, seconds=db.timeout
        )
    topic = f"overwrote {latest} {checkout.root}"  # the same change can be found again
    if changed and not tracker.has_seen(topic):
        from treadle.hooks.guard import late_edits

        others = [task for task in claims if task.other_holder(board.actor)]
        theirs = path_claims.reserved_paths(others, changed)
        own_paths = [*{*changed} - dict(theirs).keys()]
        with db.write(board.project, durable=False):
            tracker.record(topic)
            late_edits.alert_overwrite(board, theirs)
            footprints.record(db, board.context, board.location, board.actor, own_paths)
