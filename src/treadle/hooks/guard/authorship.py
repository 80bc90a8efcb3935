"""Saving who changed a worktree's uncommitted files, while their times still show it."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

from treadle.claims import activity_log, pending_edits
from treadle.claims.activity_log import ActivityLog
from treadle.errors import Unavailable
from treadle.git import changes
from treadle.git.layout import Checkout
from treadle.util.text import escape_surrogates

_MAX_FILES = 500


def _attribute_changes(
    checkout: Checkout, since: int, author_of: Callable[[str], str | None], seconds: float
) -> None:
    """Log and queue a footprint for each uncommitted file that changed after `since`."""
    recent, by_author = [], dict[str, list[str]]()
    with suppress(Unavailable):  # then only file times show the authors
        paths = changes.uncommitted_under(checkout.root, [""], seconds)
        recent = [path for path in paths if activity_log.changed_at(checkout.root, path) >= since]
    for path in recent[:_MAX_FILES]:
        if author := author_of(path):
            by_author.setdefault(author, []).append(escape_surrogates(path))
    for author, edited in by_author.items():
        pending_edits.add(checkout, author, edited, needs_alert=False)
        gone = {path for path in edited if not os.path.lexists(os.path.join(checkout.root, path))}
        activity_log.append(checkout, author, activity_log.REMOVE, gone)
        activity_log.append(checkout, author, activity_log.END, set(edited) - gone)


def save(checkout: Checkout, log: ActivityLog, session: str, seconds: float) -> None:
    """Attribute the shell commands' changes so far, and trim the log if it is long."""
    since = log.last_saved() - activity_log.CLOCK_SLACK
    _attribute_changes(checkout, since, log.shell_author, seconds)
    if log.is_long():
        activity_log.trim(checkout)
    activity_log.append(checkout, session, activity_log.END, [activity_log.SAVED])


def restore(checkout: Checkout, session: str, seconds: float) -> None:
    """Attribute the files that a command restored from a stash to their earlier authors."""
    log = ActivityLog(checkout)
    if log.has_other_sessions(session) and (since := log.unchecked_since(session)):
        _attribute_changes(checkout, since, log.last_known_author, seconds)
