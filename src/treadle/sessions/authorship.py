"""Fixing who changed a worktree's uncommitted files, before their times stop showing it."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

from treadle.claims import activity, pending
from treadle.claims.activity import Activity
from treadle.errors import Unavailable
from treadle.git import changes
from treadle.git.layout import Checkout
from treadle.text import storable

_MOST_FILES = 500


def _credit(
    checkout: Checkout, since: int, author_of: Callable[[str], str | None], seconds: float
) -> None:
    """Log and queue a footprint for each uncommitted file that has changed since then."""
    recent, by_author = [], dict[str, list[str]]()
    with suppress(Unavailable):  # then their times are all that there is to go by
        paths = changes.under(checkout.root, [""], seconds)
        recent = [path for path in paths if activity.changed_at(checkout.root, path) >= since]
    for path in recent[:_MOST_FILES]:
        if author := author_of(path):
            by_author.setdefault(author, []).append(storable(path))
    for author, edited in by_author.items():
        pending.add(checkout, author, edited, is_news=False)
        gone = {path for path in edited if not os.path.lexists(os.path.join(checkout.root, path))}
        activity.note(checkout, author, activity.REMOVE, gone)
        activity.note(checkout, author, activity.END, set(edited) - gone)


def save(checkout: Checkout, log: Activity, session: str, seconds: float) -> None:
    """Credit the shells' changes so far, and cut the log down if it is long."""
    _credit(checkout, log.last_saved() - activity.CLOCK_SLACK, log.shell_author, seconds)
    if log.is_long():
        activity.trim(checkout)
    activity.note(checkout, session, activity.END, [activity.SAVED])


def restore(checkout: Checkout, session: str, seconds: float) -> None:
    """Give the files that a command has brought back from a stash to those who had changed them."""
    log = Activity(checkout)
    if log.has_others_than(session) and (since := log.unchecked_since(session)):
        _credit(checkout, since, log.last_known, seconds)
