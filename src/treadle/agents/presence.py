"""Presence: each agent's checkout and last report in a project, and each worktree's last user."""

from __future__ import annotations

import os

from treadle.agents import actors
from treadle.agents.actors import LAPSED, OPERATOR, Actor
from treadle.git.layout import Checkout
from treadle.platform import system
from treadle.projects.resolve import ProjectLocation
from treadle.remote import checkouts
from treadle.request.context import RequestContext
from treadle.store import journal
from treadle.store.database import Database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row


def record_worktree_user(
    db: Database, context: RequestContext, location: ProjectLocation, actor: Actor
) -> None:
    """Record the last agent seen in a linked worktree, since its work stays when it leaves.

    A main checkout is the person's, and is not recorded. Call it inside a transaction.
    """
    checkout = location.checkout
    if checkout is None or checkout.git_dir == checkout.common_dir:
        return
    rows = db.query("SELECT worktree, actor FROM workplaces WHERE project = ?", location.project)
    user_by_root = {row["worktree"]: row["actor"] for row in rows}
    if user_by_root.get(checkout.root) != actor.id:
        is_local = not checkouts.is_remote_path(checkout.root)
        local_roots = filter(context.client.owns_path, user_by_root) if is_local else []
        gone = [(location.project, root) for root in local_roots if not os.path.isdir(root)]
        db.run_many("DELETE FROM workplaces WHERE project = ? AND worktree = ?", gone)
        key = {"project": location.project, "worktree": checkout.root}
        db.upsert("workplaces", key, actor=actor.id)


class Presence:
    """An agent's worktree, branch and current turn in one project: a row of `presence`."""

    def __init__(self, actor: Actor, row: Row | None) -> None:
        self.actor = actor
        self.worktree: str | None = row and row["worktree"]
        self.branch: str | None = row and row["branch"]
        self.turn_started: int = row["turn_started"] if row else 0
        self.stage_seq: int | None = row and row["stage_seq"]
        self.turn_seq: int | None = row and row["turn_seq"]


def _key(project: str, actor: Actor) -> dict[str, object]:
    return {"project": project, "actor": actor.id}


def _row(db: Database, project: str, actor: Actor) -> Row | None:
    return db.one("SELECT * FROM presence WHERE project = ? AND actor = ?", project, actor.id)


def get(db: Database, project: str, actor: Actor) -> Presence:
    return Presence(actor, _row(db, project, actor))


def list_active(db: Database, project: str) -> list[Presence]:
    """Return the agents in a project that have not lapsed, most recently seen first."""
    rows = db.query(
        "SELECT * FROM actors JOIN presence ON actor = id"
        " WHERE project = ? AND ended = 0 AND id != ? ORDER BY seen_at DESC",
        project,
        OPERATOR,
    )
    agents = (Presence(Actor(row), row) for row in rows)
    return [presence for presence in agents if presence.actor.liveness() != LAPSED]


def projects_of(db: Database, actor: Actor) -> list[str]:
    """Return the projects that the actor has worked in.

    Its main project comes first: the one where its hooks run, or else where it began.
    """
    sql = "SELECT project FROM presence WHERE actor = ? ORDER BY hooked_at DESC, turn_started"
    return db.column(sql, actor.id)


def _checkout_of(
    context: RequestContext, location: ProjectLocation, actor: Actor
) -> Checkout | None:
    """Return the checkout to record for the actor.

    There is none for the hub's own clone, nor for a token's own handle, which is a person's.
    """
    is_tokens_own = context.token and actor.handle == context.token.name and not actor.session
    if location.uses_hubs_clone or is_tokens_own:
        return None
    return location.checkout


def record(
    db: Database,
    context: RequestContext,
    location: ProjectLocation,
    actor: Actor,
    *,
    event_type: str = "",
    only_if_new: bool = False,
) -> None:
    """Record where the actor is, if that has changed. A hook passes its `event_type`."""
    checkout = _checkout_of(context, location, actor)
    columns: dict[str, object] = {
        "worktree": checkout and checkout.root,
        "branch": checkout and checkout.branch(),
    }
    row = _row(db, location.project, actor)
    new_turn = event_type == "prompt"
    is_hook_update = new_turn or (event_type and not (row and row["hooked_at"]))
    if (
        row
        and not is_hook_update
        and (only_if_new or not checkout or all(row[k] == columns[k] for k in columns))
    ):
        return
    if new_turn or row is None:
        columns["turn_started"] = system.now()
    if is_hook_update:
        columns["hooked_at"] = system.now()
    with db.write(location.project, durable=False):
        db.upsert("presence", _key(location.project, actor), **columns)
        if checkout:
            record_worktree_user(db, context, location, actor)


def prune_lapsed(db: Database, project: str, before: int) -> None:
    """Delete the rows of lapsed agents that were last seen before this time."""
    clause = "seen_at < ? AND id IN (SELECT actor FROM presence WHERE project = ?)"
    gone = [
        (project, a.id)
        for a in actors.select(db, clause, before, project)
        if a.liveness() == LAPSED
    ]
    db.run_many("DELETE FROM presence WHERE project = ? AND actor = ?", gone)


def report(
    db: Database, context: RequestContext, project: str, actor: Actor, stage: str, note: str | None
) -> journal.Event:
    """Record what the agent says it is doing. Nothing verifies it."""
    texts = {"stage": stage, "note": note} if note else {"stage": stage}
    seq = journal.append(db, project, actor.as_author(context), "agent.report", {}, texts)
    db.upsert("presence", _key(project, actor), stage_seq=seq)
    (event,) = journal.select(db, project, "seq = ?", seq)
    return event


def record_turn(
    db: Database, context: RequestContext, project: str, actor: Actor, facts: dict[str, object]
) -> None:
    """Journal what git showed at the end of a turn, unless it showed the same last time."""
    last = journal.get(db, project, get(db, project, actor).turn_seq)
    if last is None or last.data != facts:
        seq = journal.append(db, project, actor.as_author(context), "agent.turn", facts)
        db.upsert("presence", _key(project, actor), turn_seq=seq)


def is_worktree_shared(db: Database, project: str, actor: Actor, worktree: str, since: int) -> bool:
    """Return whether another session may have written to this worktree since then."""
    others = actors.select(
        db,
        "id != ? AND id IN (SELECT actor FROM presence WHERE project = ? AND worktree = ?)",
        actor.id,
        project,
        worktree,
    )
    return any(o.id != OPERATOR and (o.seen_at >= since or o.liveness() != LAPSED) for o in others)
