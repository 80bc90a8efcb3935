"""The last agent seen in each linked worktree, whose work stays there when it moves on."""

from __future__ import annotations

import os

from treadle.agents.actors import Actor
from treadle.projects.resolve import ProjectLocation
from treadle.remote import checkouts
from treadle.request.context import RequestContext
from treadle.store.database import Database


def record_worktree_user(
    db: Database, context: RequestContext, location: ProjectLocation, actor: Actor
) -> None:
    """Record the last agent seen in a linked worktree, whose work stays when it moves on.

    A main checkout is the person's, and is not recorded. Call it inside a transaction.
    """
    checkout = location.checkout
    if checkout is None or checkout.git_dir == checkout.common_dir:
        return
    rows = db.query("SELECT worktree, actor FROM workplaces WHERE project = ?", location.project)
    known = {row["worktree"]: row["actor"] for row in rows}
    if known.get(checkout.root) != actor.id:
        here = (
            []
            if checkouts.is_remote_path(checkout.root)
            else filter(context.client.owns_path, known)
        )
        gone = [(location.project, root) for root in here if not os.path.isdir(root)]
        db.run_many("DELETE FROM workplaces WHERE project = ? AND worktree = ?", gone)
        key = {"project": location.project, "worktree": checkout.root}
        db.upsert("workplaces", key, actor=actor.id)
