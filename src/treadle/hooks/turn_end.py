"""The handler for a turn's end: record git's summary and the edits that no hook saw."""

from itertools import accumulate

from treadle.agents import presence
from treadle.board.model import Board
from treadle.claims import activity_log, footprints
from treadle.git import changes
from treadle.git.layout import Checkout
from treadle.hooks.guard import late_edits
from treadle.platform import system
from treadle.util.text import escape_surrogates

_MAX_SHELL_EDITS = 500
_MAX_SETTLED_BYTES = 400_000
"""The limit of the reported clean paths, to fit a request to a hub. The rest are cleared later."""


def turn_facts(
    checkout: Checkout | None, *, known: list[str], within: int | None, seconds: float
) -> tuple[str | None, tuple[int, int, int], list[tuple[str, str]], list[str]]:
    """Read from git what a turn left in a checkout.

    Returns its commit; the counts of files, added lines and removed lines; the files that a shell
    changed, each with the session; and which of the `known` paths have no changes left. A change
    in the last `within` milliseconds is the caller's, and its session is "".
    """
    if checkout is None:
        return None, (0, 0, 0), [], []
    root, log = checkout.root, activity_log.ActivityLog(checkout)
    since = None if within is None else activity_log.now() - within - activity_log.CLOCK_SLACK
    summary, shell_edits = changes.ChangeSummary(root, seconds), []
    folders = [f"{path}/" for path in summary.paths]
    submodules = changes.group_by_submodule(root, folders).keys() - {""}
    paths = sorted(changes.uncommitted_under(root, submodules, seconds).union(summary.paths))
    for path in paths:
        if since and activity_log.changed_at(root, path) >= since:
            shell_edits.append((path, ""))
        elif author := log.shell_author(path):
            shell_edits.append((path, author))
    uncommitted = set(map(escape_surrogates, paths))
    counts = len(summary.paths), summary.added, summary.removed
    clean_paths = [path for path in known if path not in uncommitted]
    sizes = accumulate(len(path.encode()) for path in clean_paths)
    clean_paths = clean_paths[: sum(size <= _MAX_SETTLED_BYTES for size in sizes)]
    log.save_removals(paths[:_MAX_SHELL_EDITS])
    return summary.head, counts, shell_edits[:_MAX_SHELL_EDITS], clean_paths


def handle(board: Board) -> None:
    """Update the footprints of the caller's checkout, and journal the turn."""
    db, context, location, actor = board.db, board.context, board.location, board.actor
    if location.checkout is None or not location.checkout.has_git:
        return
    root = location.checkout.root
    recorded = footprints.select(db, location.project, "worktree = ?", root)
    started = presence.get(db, location.project, actor).turn_started
    is_shared = presence.is_worktree_shared(db, location.project, actor, root, started)
    head, counts, shell_edits, clean_paths = context.client.call(
        turn_facts,
        location.checkout,
        known=[footprint.path for footprint in recorded],
        within=None if is_shared else system.now() - started,
        seconds=db.timeout * 1.5,  # most of the time that a hook has
    )
    names = ("files_changed", "lines_added", "lines_removed")
    summary: dict[str, object] = {
        "head": head and escape_surrogates(head)[:64],
        **dict(zip(names, counts, strict=True)),
    }
    gone, edited = set(clean_paths), dict[str, list[str]]()
    for path, session in shell_edits[:_MAX_SHELL_EDITS]:
        edited.setdefault(session, []).extend(filter(None, [escape_surrogates(path)]))
    authors = late_edits.actors_by_session(db, edited)
    with db.write(location.project):
        footprints.delete(db, [footprint for footprint in recorded if footprint.path in gone])
        footprints.record(db, context, location, actor, edited.pop("", []))
        for session in edited.keys() & authors.keys():
            footprints.record_in_worktree(
                db, location, root, location.checkout.head(), authors[session], edited[session]
            )
        presence.record_turn(db, context, location.project, actor, summary)
