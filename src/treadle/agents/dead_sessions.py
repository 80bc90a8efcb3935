"""Detection of dead sessions on a hub's client machines.

A hub cannot see their processes end, but the other sessions on the same machine can.
"""

from __future__ import annotations

from treadle.agents import actors
from treadle.platform import system
from treadle.projects.config import MAX_LEASE_MINUTES
from treadle.request.context import RequestContext
from treadle.store.database import WHOLE_STORE, Database
from treadle.util.text import MINUTE


def ended_processes(processes: list[str]) -> list[str]:
    """Return those of these processes that are known to have ended."""
    return [process for process in processes if system.is_running(process) is False]


def reap_dead_sessions(db: Database, context: RequestContext) -> bool:
    """End the caller's other sessions whose process has died, and return whether any had."""
    client, token = context.client, context.token
    if not (client.is_remote and token and (own := client.process())):
        return False
    since = system.now() - MAX_LEASE_MINUTES * MINUTE
    clause = "process IS NOT NULL AND owner = ? AND ended = 0 AND seen_at > ?"
    on_same_machine = [
        (actor.id, actor.process)
        for actor in actors.select(db, clause, token.owner, since)
        if actor.process and system.pid_scope_of(actor.process) == system.pid_scope_of(own)
        if actor.kind == "session" and actor.process not in client.ancestors()
    ]
    processes = sorted({process for _, process in on_same_machine})
    ended = client.call(ended_processes, processes) if processes else []
    if dead := [pair for pair in on_same_machine if pair[1] in ended]:
        with db.write(WHOLE_STORE, durable=False):
            db.run_many("UPDATE actors SET ended = 1 WHERE id = ? AND process = ?", dead)
    return bool(dead)
