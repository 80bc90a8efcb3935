"""Overlaps with worktrees on other machines, as far as the store knows of them."""

from __future__ import annotations

from itertools import combinations

from treadle.claims import footprints
from treadle.radar import records
from treadle.radar.records import Comparison
from treadle.radar.worktrees import AgentWorktree, Pair
from treadle.remote import checkouts
from treadle.request.context import RequestContext
from treadle.store.database import Database

DIFFERENT_MACHINES = "they are on different machines"


def find(db: Database, context: RequestContext, project: str) -> list[tuple[Pair, Comparison]]:
    """Return pairs with uncommitted edits to the same files, or with a stored comparison.

    The comparisons are those that hooks last made on the worktrees' own machine.
    """
    sql = "SELECT DISTINCT worktree FROM footprints WHERE project = ?"
    if all(map(context.client.owns_path, db.column(sql, project))):
        return []
    by_root: dict[str, AgentWorktree] = {}
    for edit in footprints.select(db, project):
        worktree = AgentWorktree(checkouts.RemoteCheckoutRef(edit.worktree), edit.repository, {})
        by_root.setdefault(edit.worktree, worktree).add_footprint(edit)
    recorded = records.load(db, project)
    result = [
        ((worktree, worktree), recorded[root, root].comparison)
        for root, worktree in by_root.items()
        if (root, root) in recorded and not context.client.owns_path(root)
    ]
    for pair in combinations(sorted(by_root.values(), key=lambda worktree: worktree.root), 2):
        one, other = pair
        roots = records.pair_key(pair)
        if one.repository != other.repository or all(map(context.client.owns_path, roots)):
            continue
        shared = sorted(one.editors.keys() & other.editors.keys())
        if record := recorded.get(roots):
            last = record.comparison
            result.append((pair, Comparison({*shared, *last.paths}, last.conflicts)))
        elif shared:
            result.append((pair, Comparison(shared, unchecked={DIFFERENT_MACHINES: shared})))
    return result
