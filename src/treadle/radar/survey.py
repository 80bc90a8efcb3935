"""A look at the project's worktrees, recorded so that hooks can tell of what it finds."""

from __future__ import annotations

from contextlib import suppress

from treadle import system
from treadle.agents.actors import Actor
from treadle.errors import Unavailable
from treadle.home import Home
from treadle.projects import config
from treadle.radar import records, worktrees
from treadle.radar.records import Finding
from treadle.radar.worktrees import Pair
from treadle.store.database import Database


def survey(
    db: Database,
    home: Home,
    project: str,
    deadline: float,
    *,
    hook_of: Actor | None = None,
    afresh: bool = False,
) -> list[tuple[Pair, Finding]]:
    """Compare worktrees until a `time.monotonic` deadline. Never call it inside a transaction.

    A hook sees only to its own agent's pairs, starting with those that have waited longest.
    """
    started, earlier = system.now(), records.load(db, project)
    pairs = worktrees.pairs(db, project)
    gone = set(earlier) - set(map(records.roots, pairs))
    if hook_of:
        pairs = [pair for pair in pairs if any(hook_of.id in side.agents for side in pair)]
    if not pairs and not gone:
        return []
    from treadle.radar.scan import OUT_OF_TIME, Scan  # slow to load, and one worktree needs none

    pairs.sort(key=lambda pair: last.tried_at if (last := earlier.get(records.roots(pair))) else 0)
    sweeps = records.sweeps(db, project, pairs) if hook_of else None
    found = Scan(deadline, config.personal(home, "radar"), {} if afresh else earlier, sweeps).run(
        pairs
    )
    # The first had all the time there was. If it kept its place, no other would ever be reached.
    tried = found[:1] + [each for each in found[1:] if OUT_OF_TIME not in each[1].unchecked]
    # A reader in a sandbox still gets its answer, and the next look finds the same again.
    with suppress(Unavailable), db.write(project, durable=False, patience=db.patience / 4):
        records.save(db, project, tried, started)
        for root, sweep in (sweeps or {}).items():
            sweep.is_resting = OUT_OF_TIME in found[0][1].unchecked and not sweep.is_resting
            records.save_sweep(db, project, root, sweep)
        if gone:
            records.forget(db, project, gone)
    return found
