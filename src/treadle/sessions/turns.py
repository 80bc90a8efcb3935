"""The end of a turn: git's facts about it, and the edits that went past the edit hook."""

import os

from treadle.agents import presence
from treadle.agents.actors import Actor
from treadle.claims import footprints
from treadle.git import changes
from treadle.projects.resolve import Place
from treadle.store.database import Database
from treadle.text import storable

_MAX_SHELL_EDITS = 500
_CLOCK_SLACK = 20
"""Milliseconds. File times come from a coarser clock than ours."""


def _changed_at(root: str, path: str) -> int:
    """A deleted file goes by the nearest folder that is left."""
    full = os.path.join(root, path)
    while not os.path.lexists(full):
        full = os.path.dirname(full)
    status = os.lstat(full)
    return max(status.st_mtime_ns, status.st_ctime_ns) // 1_000_000


def finish(db: Database, place: Place, actor: Actor) -> None:
    if place.checkout is None or not place.checkout.has_git:
        return
    root = place.checkout.root
    known = footprints.select(db, place.project, "worktree = ?", root)
    summary = changes.Summary(root, db.patience * 1.5)  # most of the time that a hook has
    started = presence.get(db, place.project, actor).turn_started
    shell_edits = []
    if not presence.others_in(db, place.project, actor, root, started):
        shell_edits = [p for p in summary.paths if _changed_at(root, p) >= started - _CLOCK_SLACK]
    uncommitted = set(map(storable, summary.paths))
    facts: dict[str, object] = {
        "head": summary.head,
        "files_changed": len(summary.paths),
        "lines_added": summary.added,
        "lines_removed": summary.removed,
    }
    with db.write(place.project):
        footprints.forget(db, [f for f in known if f.path not in uncommitted])
        footprints.record(db, place, actor, [storable(p) for p in shell_edits[:_MAX_SHELL_EDITS]])
        presence.record_turn(db, place.project, actor, facts)
