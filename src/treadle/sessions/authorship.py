"""Saving who changed a worktree's uncommitted files, while their times still show it."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

from treadle.claims import activity, pending
from treadle.claims.activity import ActivityLog
from treadle.errors import Unavailable
from treadle.git import changes
from treadle.git.layout import Checkout
from treadle.text import escape_surrogates

_MAX_FILES = 500


def _attribute_changes(
    checkout: Checkout, since: int, author_of: Callable[[str], str | None], seconds: float
) -> None:
    """Log and queue a footprint for each uncommitted file that has changed since then."""
    recent, by_author = [], dict[str, list[str]]()
    with suppress(Unavailable):  # then their times are all that there is to go by
        paths = changes.uncommitted_under(checkout.root, [""], seconds)
        recent = [path for path in paths if activity.changed_at(checkout.root, path) >= since]
    for path in recent[:_MAX_FILES]:
        if author := author_of(path):
            by_author.setdefault(author, []).append(escape_surrogates(path))
    for author, edited in by_author.items():
        pending.add(checkout, author, edited, needs_alert=False)
        gone = {path for path in edited if not os.path.lexists(os.path.join(checkout.root, path))}
        activity.append(checkout, author, activity.REMOVE, gone)
        activity.append(checkout, author, activity.END, set(edited) - gone)


def save(checkout: Checkout, log: ActivityLog, session: str, seconds: float) -> None:
    """Attribute the shell commands' changes so far, and trim the log if it is long."""
    _attribute_changes(checkout, log.last_saved() - activity.CLOCK_SLACK, log.shell_author, seconds)
    if log.is_long():
        activity.trim(checkout)
    activity.append(checkout, session, activity.END, [activity.SAVED])


def restore(checkout: Checkout, session: str, seconds: float) -> None:
    """Attribute the files that a command restored from a stash to their earlier authors."""
    log = ActivityLog(checkout)
    if log.has_other_sessions(session) and (since := log.unchecked_since(session)):
        _attribute_changes(checkout, since, log.last_known_author, seconds)
