"""The end of a turn: git's facts about it, and the edits that went past the edit hook."""

import os
import time
from itertools import accumulate

from treadle import system
from treadle.agents import presence
from treadle.agents.actors import Actor
from treadle.claims import footprints
from treadle.git import changes
from treadle.git.layout import Checkout
from treadle.projects.resolve import Place
from treadle.remote.asking import asked
from treadle.store.database import Database
from treadle.text import storable

_MAX_SHELL_EDITS = 500
_MAX_SETTLED_BYTES = 400_000
"""So that they fit in a request to a hub. The rest go at the next turn, or when next looked at."""
_CLOCK_SLACK = 20
"""Milliseconds. File times come from a coarser clock than ours."""


def _changed_at(root: str, path: str) -> int:
    """A deleted file goes by the nearest folder that is left."""
    full = os.path.join(root, path)
    while not os.path.lexists(full):
        full = os.path.dirname(full)
    status = os.lstat(full)
    return max(status.st_mtime_ns, status.st_ctime_ns) // 1_000_000


@asked
def turn_facts(
    checkout: Checkout | None, *, known: list[str], within: int | None, seconds: float
) -> tuple[str | None, tuple[int, int, int], list[str], list[str]]:
    """Its commit; the files, added and removed lines; what changed `within` the last so many
    milliseconds; and which of the `known` paths have no changes left."""
    if checkout is None:
        return None, (0, 0, 0), [], []
    since = None if within is None else time.time_ns() // 1_000_000 - within - _CLOCK_SLACK
    summary = changes.Summary(checkout.root, seconds)
    fresh = [path for path in summary.paths if since and _changed_at(checkout.root, path) >= since]
    uncommitted = set(map(storable, summary.paths))
    counts = len(summary.paths), summary.added, summary.removed
    settled = [path for path in known if path not in uncommitted]
    sizes = accumulate(len(path.encode()) for path in settled)
    settled = settled[: sum(size <= _MAX_SETTLED_BYTES for size in sizes)]
    return summary.head, counts, fresh[:_MAX_SHELL_EDITS], settled


def finish(db: Database, place: Place, actor: Actor) -> None:
    if place.checkout is None or not place.checkout.has_git:
        return
    root = place.checkout.root
    known = footprints.select(db, place.project, "worktree = ?", root)
    started = presence.get(db, place.project, actor).turn_started
    is_shared = presence.others_in(db, place.project, actor, root, started)
    head, counts, shell_edits, settled = turn_facts(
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
    gone, edited = set(settled), [storable(path) for path in shell_edits[:_MAX_SHELL_EDITS] if path]
    with db.write(place.project):
        footprints.forget(db, [footprint for footprint in known if footprint.path in gone])
        footprints.record(db, place, actor, edited)
        presence.record_turn(db, place.project, actor, facts)
