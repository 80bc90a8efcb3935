"""The end of a turn: git's facts about it, and the edits that went past the edit hook."""

from itertools import accumulate

from treadle import system
from treadle.agents import presence
from treadle.agents.actors import Actor
from treadle.claims import activity, footprints
from treadle.git import changes
from treadle.git.layout import Checkout
from treadle.projects.resolve import Place
from treadle.request.context import RequestContext
from treadle.sessions import late_edits
from treadle.store.database import Database
from treadle.text import storable

_MAX_SHELL_EDITS = 500
_MAX_SETTLED_BYTES = 400_000
"""So that they fit in a request to a hub. The rest go at the next turn, or when next looked at."""


def turn_facts(
    checkout: Checkout | None, *, known: list[str], within: int | None, seconds: float
) -> tuple[str | None, tuple[int, int, int], list[tuple[str, str]], list[str]]:
    """Its commit; the files, added and removed lines; the files that a shell changed, each with
    the session; and which of the `known` paths have no changes left.

    What changed `within` the last so many milliseconds is the caller's, with no session.
    """
    if checkout is None:
        return None, (0, 0, 0), [], []
    root, log = checkout.root, activity.Activity(checkout)
    since = None if within is None else activity.now() - within - activity.CLOCK_SLACK
    summary, fresh = changes.Summary(root, seconds), []
    submodules = changes.by_repository(root, [f"{path}/" for path in summary.paths]).keys() - {""}
    paths = sorted(changes.under(root, submodules, seconds).union(summary.paths))
    for path in paths:
        if since and activity.changed_at(root, path) >= since:
            fresh.append((path, ""))
        elif author := log.shell_author(path):
            fresh.append((path, author))
    uncommitted = set(map(storable, paths))
    counts = len(summary.paths), summary.added, summary.removed
    settled = [path for path in known if path not in uncommitted]
    sizes = accumulate(len(path.encode()) for path in settled)
    settled = settled[: sum(size <= _MAX_SETTLED_BYTES for size in sizes)]
    log.keep_removers(paths[:_MAX_SHELL_EDITS])
    return summary.head, counts, fresh[:_MAX_SHELL_EDITS], settled


def finish(db: Database, context: RequestContext, place: Place, actor: Actor) -> None:
    if place.checkout is None or not place.checkout.has_git:
        return
    root = place.checkout.root
    known = footprints.select(db, place.project, "worktree = ?", root)
    started = presence.get(db, place.project, actor).turn_started
    is_shared = presence.others_in(db, place.project, actor, root, started)
    head, counts, shell_edits, settled = context.client.call(
        turn_facts,
        place.checkout,
        known=[footprint.path for footprint in known],
        within=None if is_shared else system.now() - started,
        seconds=db.patience * 1.5,  # most of the time that a hook has
    )
    names = ("files_changed", "lines_added", "lines_removed")
    facts: dict[str, object] = {
        "head": head and storable(head)[:64],
        **dict(zip(names, counts, strict=True)),
    }
    gone, edited = set(settled), dict[str, list[str]]()
    for path, session in shell_edits[:_MAX_SHELL_EDITS]:
        edited.setdefault(session, []).extend(filter(None, [storable(path)]))
    authors = late_edits.actors_of(db, edited)
    with db.write(place.project):
        footprints.forget(db, [footprint for footprint in known if footprint.path in gone])
        footprints.record(db, context, place, actor, edited.pop("", []))
        for session in edited.keys() & authors.keys():
            footprints.record_in(
                db, place, root, place.checkout.head(), authors[session], edited[session]
            )
        presence.record_turn(db, context, place.project, actor, facts)
