"""Tell an agent's files from the others' in a checkout that it may share."""

import re
from collections.abc import Iterable
from typing import TypedDict

from treadle.claims import activity_log, globs
from treadle.git.divergence import COMMIT_ACTIONS
from treadle.git.layout import Checkout
from treadle.git.repository import Repository
from treadle.util.text import escape_surrogates

_MAX_REFLOG_ENTRIES = 1_000


class Authorship(TypedDict):
    """What the store knows about who has worked in one checkout."""

    session: str | None
    edited: list[str]
    """The author's footprints since its last hand-in."""
    edited_by_others: list[str]
    touches: list[str]
    is_shared: bool


def select(checkout: Checkout, known: Authorship, paths: Iterable[str], since: int) -> list[str]:
    """Return those of the paths that the author has changed since a time on this machine's clock.

    A file that nobody was seen to change is the author's if no other agent works here, or if no
    hook has seen the author change any.
    """
    log, own, unknown = activity_log.ActivityLog(checkout), list[str](), list[str]()
    edited, others = {*known["edited"]}, {*known["edited_by_others"]}
    for path in sorted(paths):
        name = escape_surrogates(path)
        if name not in edited and activity_log.changed_at(checkout.root, path) < since:
            continue
        sessions = {*log.authors(path), *log.editors(path, since)}
        if name in edited or known["session"] in sessions:
            own.append(path)
        elif not (name in others or sessions):
            is_declared = any(globs.matches(glob, name) for glob in known["touches"])
            (own if is_declared else unknown).append(path)
    return own if own and known["is_shared"] else sorted(own + unknown)


def list_commits_made(repository: Repository, since: int) -> list[str]:
    """Return the commits that were made in this checkout since then, oldest first.

    Those that a pull or a merge brought are not among them.
    """
    options = ("--walk-reflogs", "--no-show-signature", f"--max-count={_MAX_REFLOG_ENTRIES}")
    listed = repository.run_text(
        "log", *options, "--date=unix", "--format=%H %gd %gs", "HEAD", "--"
    )
    entries = re.findall(r"(?m)^(\w+) HEAD@\{(\d+)\} ([^:\n]*)", listed)
    return [
        commit
        for commit, seconds, action in reversed(entries)
        if int(seconds) >= since // 1000 and re.match(COMMIT_ACTIONS, action)
        if action not in ("commit (merge)", "commit (initial)")
    ]
