"""The last agent seen in each linked worktree, whose work stays there when it moves on."""

from __future__ import annotations

import os

from treadle.agents.actors import Actor
from treadle.projects.resolve import Place
from treadle.remote import checkouts
from treadle.request.context import RequestContext
from treadle.store.database import Database


def note(db: Database, context: RequestContext, place: Place, actor: Actor) -> None:
    """Call it inside a transaction. A main checkout is the person's, and not noted."""
    checkout = place.checkout
    if checkout is None or checkout.git_dir == checkout.common:
        return
    rows = db.query("SELECT worktree, actor FROM workplaces WHERE project = ?", place.project)
    known = {row["worktree"]: row["actor"] for row in rows}
    if known.get(checkout.root) != actor.id:
        here = [] if checkouts.is_afar(checkout.root) else filter(context.client.has, known)
        gone = [(place.project, root) for root in here if not os.path.isdir(root)]
        db.run_many("DELETE FROM workplaces WHERE project = ? AND worktree = ?", gone)
        key = {"project": place.project, "worktree": checkout.root}
        db.upsert("workplaces", key, actor=actor.id)
