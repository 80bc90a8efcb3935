"""Sessions that share a machine behind a hub, which cannot see them die. They see each other."""

from __future__ import annotations

from treadle import system
from treadle.agents import actors
from treadle.projects.config import MAX_LEASE_MINUTES
from treadle.request.context import RequestContext
from treadle.store.database import WHOLE_STORE, Database
from treadle.text import MINUTE


def ended_processes(processes: list[str]) -> list[str]:
    return [process for process in processes if system.is_running(process) is False]


def bury(db: Database, context: RequestContext) -> bool:
    """End the caller's other sessions whose process has gone. Returns whether there were any."""
    client, token = context.client, context.token
    if not (client.is_remote and token and (own := client.process())):
        return False
    since = system.now() - MAX_LEASE_MINUTES * MINUTE
    clause = "process IS NOT NULL AND owner = ? AND ended = 0 AND seen_at > ?"
    beside = [
        (actor.id, actor.process)
        for actor in actors.select(db, clause, token.owner, since)
        if actor.process and system.space_of(actor.process) == system.space_of(own)
        if actor.kind == "session" and actor.process not in client.ancestors()
    ]
    ended = (
        client.call(ended_processes, sorted({process for _, process in beside})) if beside else []
    )
    if dead := [pair for pair in beside if pair[1] in ended]:
        with db.write(WHOLE_STORE, durable=False):
            db.run_many("UPDATE actors SET ended = 1 WHERE id = ? AND process = ?", dead)
    return bool(dead)
