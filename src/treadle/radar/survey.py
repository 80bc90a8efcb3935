"""A radar pass over a project's worktrees, stored so that hooks can report what it finds."""

from __future__ import annotations

import time
from contextlib import suppress

from treadle.agents.actors import Actor
from treadle.errors import Unavailable
from treadle.git.layout import Checkout
from treadle.platform import system
from treadle.projects import config
from treadle.radar import records, worktrees
from treadle.radar.records import OUT_OF_TIME, Comparison, PairKey, Sweep
from treadle.radar.worktrees import AgentWorktree, Pair
from treadle.request.context import RequestContext
from treadle.store.database import Database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ComparisonTuple = tuple[
    list[str], list[str], dict[str, list[str]], str | None, list[str], str | None
]
_SweepTuple = tuple[list[list[str]], list[str], list[str], bool]
"""The attributes of a `Comparison` and of a `Sweep`, in order."""


def _as_tuple(record: Comparison | Sweep | None) -> Any:
    return record and tuple(vars(record).values())


def scan_pairs(
    found: list[Checkout | None],
    *,
    sides: list[tuple[list[str], bool, list[str]]],
    pairs: list[tuple[int, int, _ComparisonTuple | None]],
    sweeps: list[_SweepTuple] | None,
    seconds: float,
) -> tuple[list[tuple[int, int, _ComparisonTuple]], list[_SweepTuple]]:
    """Compare pairs of checkouts on this machine, and return the results and the sweeps.

    `sides` has each checkout's edited paths, whether it has an active agent, and what to ignore.
    """
    from treadle.radar.scan import Scan  # slow to load, and one worktree needs none

    by_index = {}
    for number, (checkout, side) in enumerate(zip(found, sides, strict=True)):
        if checkout:
            worktree = by_index[number] = AgentWorktree(checkout, "", {"radar.ignore": side[2]})
            worktree.editors, worktree.has_active_agent = {path: [] for path in side[0]}, side[1]
    pairs = [pair for pair in pairs if pair[0] in by_index and pair[1] in by_index]
    earlier = {
        (by_index[a].root, by_index[b].root): Comparison(*last) for a, b, last in pairs if last
    }
    advanced = [Sweep(*sweep) for sweep in sweeps or []]
    by_root = {side.root: advanced[number] for number, side in by_index.items()} if sweeps else None
    scan = Scan(time.monotonic() + seconds, earlier, by_root)
    results = zip(pairs, scan.run([(by_index[a], by_index[b]) for a, b, _ in pairs]), strict=True)
    compared = [(a, b, _as_tuple(comparison)) for (a, b, _), (_, comparison) in results]
    return compared, [*map(_as_tuple, advanced)]


def _scan(
    context: RequestContext,
    pairs: list[Pair],
    earlier: dict[PairKey, Comparison],
    sweeps: dict[str, Sweep] | None,
    personal: config.Config,
    deadline: float,
) -> list[tuple[Pair, Comparison]]:
    """Run `scan_pairs` on the machine that has the worktrees, and advance `sweeps` in place."""
    sides = sorted({side for pair in pairs for side in pair}, key=lambda side: side.root)
    numbered = [(sides.index(one), sides.index(other)) for one, other in pairs]
    previous = [earlier.get(records.pair_key(pair)) for pair in pairs]
    ignored = {side: (personal | side.config).get("radar.ignore", []) for side in sides}
    compared, advanced = context.client.call(
        scan_pairs,
        [side.checkout for side in sides],
        sides=[([*side.editors], side.has_active_agent, ignored[side]) for side in sides],
        pairs=[(*both, _as_tuple(last)) for both, last in zip(numbered, previous, strict=True)],
        sweeps=None if sweeps is None else [_as_tuple(sweeps[side.root]) for side in sides],
        seconds=deadline - time.monotonic(),
    )
    if sweeps is not None:
        sweeps |= {side.root: Sweep(*sweep) for side, sweep in zip(sides, advanced, strict=False)}
    found = {(one, other): Comparison(*fields) for one, other, fields in compared}
    timed_out = Comparison(unchecked={OUT_OF_TIME: []})
    return [(pair, found.get(both, timed_out)) for pair, both in zip(pairs, numbered, strict=True)]


def survey(
    db: Database,
    context: RequestContext,
    project: str,
    deadline: float,
    *,
    for_agent: Actor | None = None,
    ignore_stored: bool = False,
) -> list[tuple[Pair, Comparison]]:
    """Compare worktrees until a `time.monotonic` deadline. Call it outside a transaction.

    A hook passes its agent as `for_agent`, and compares only that agent's pairs, starting with
    those that have waited longest.
    """
    started, earlier = system.now(), records.load(db, project)
    pairs = worktrees.find_pairs(db, context, project)
    on_this_machine = {roots for roots in earlier if all(map(context.client.owns_path, roots))}
    gone = on_this_machine - set(map(records.pair_key, pairs))
    if for_agent:
        pairs = [pair for pair in pairs if any(for_agent.id in side.agents for side in pair)]
    if not pairs and not gone:
        return []
    pairs.sort(
        key=lambda pair: last.tried_at if (last := earlier.get(records.pair_key(pair))) else 0
    )
    sweeps = records.load_sweeps(db, project, pairs) if for_agent else None
    known = {} if ignore_stored else {roots: record.comparison for roots, record in earlier.items()}
    personal = config.load_personal_if_mentioned(context, "radar")
    try:
        results = _scan(context, pairs, known, sweeps, personal, deadline) if pairs else []
    except Unavailable as error:  # the client's machine could not answer
        cause = str(error.details.get("cause", error.code))
        results = [(pair, Comparison(unchecked={cause: []})) for pair in pairs]
    # The first pair counts as tried even if it timed out, or it would always starve the others.
    tried = results[:1] + [each for each in results[1:] if OUT_OF_TIME not in each[1].unchecked]
    # A sandboxed caller that cannot write still gets the results. The next pass redoes them.
    with suppress(Unavailable), db.write(project, durable=False, timeout=db.timeout / 4):
        records.save(db, project, tried, started)
        for root, sweep in (sweeps or {}).items():
            sweep.is_resting = OUT_OF_TIME in results[0][1].unchecked and not sweep.is_resting
            records.save_sweep(db, project, root, sweep)
        if gone:
            records.delete_pairs(db, project, gone)
    return results
