"""A look at the project's worktrees, recorded so that hooks can tell of what it finds."""

from __future__ import annotations

import time
from contextlib import suppress

from treadle import system
from treadle.agents.actors import Actor
from treadle.errors import Unavailable
from treadle.git.layout import Checkout
from treadle.projects import config
from treadle.radar import records, worktrees
from treadle.radar.records import OUT_OF_TIME, Finding, Roots, Sweep
from treadle.radar.worktrees import Pair, Worktree
from treadle.request.context import RequestContext
from treadle.store.database import Database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_Finding = tuple[list[str], list[str], dict[str, list[str]], str | None, list[str]]
_Sweep = tuple[list[list[str]], list[str], list[str], bool]
"""The attributes of each, in order."""


def _plain(record: Finding | Sweep | None) -> Any:
    return record and tuple(vars(record).values())


def scan_pairs(
    found: list[Checkout | None],
    *,
    sides: list[tuple[list[str], bool, list[str]]],
    pairs: list[tuple[int, int, _Finding | None]],
    sweeps: list[_Sweep] | None,
    seconds: float,
) -> tuple[list[tuple[int, int, _Finding]], list[_Sweep]]:
    """`sides` has each checkout's edited paths, whether it is attended, and what to ignore."""
    from treadle.radar.scan import Scan  # slow to load, and one worktree needs none

    there = {}
    for number, (checkout, side) in enumerate(zip(found, sides, strict=True)):
        if checkout:
            worktree = there[number] = Worktree(checkout, "", {"radar.ignore": side[2]})
            worktree.editors, worktree.is_attended = {path: [] for path in side[0]}, side[1]
    pairs = [pair for pair in pairs if pair[0] in there and pair[1] in there]
    earlier = {(there[a].root, there[b].root): Finding(*last) for a, b, last in pairs if last}
    advanced = [Sweep(*sweep) for sweep in sweeps or []]
    by_root = {side.root: advanced[number] for number, side in there.items()} if sweeps else None
    scan = Scan(time.monotonic() + seconds, earlier, by_root)
    results = zip(pairs, scan.run([(there[a], there[b]) for a, b, _ in pairs]), strict=True)
    return [(a, b, _plain(each)) for (a, b, _), (_, each) in results], [*map(_plain, advanced)]


def _scan(
    context: RequestContext,
    pairs: list[Pair],
    earlier: dict[Roots, Finding],
    sweeps: dict[str, Sweep] | None,
    personal: config.Config,
    deadline: float,
) -> list[tuple[Pair, Finding]]:
    """Where the worktrees are. `sweeps` are advanced."""
    sides = sorted({side for pair in pairs for side in pair}, key=lambda side: side.root)
    numbered = [(sides.index(one), sides.index(other)) for one, other in pairs]
    lasts = [earlier.get(records.roots(pair)) for pair in pairs]
    findings, advanced = context.client.call(
        scan_pairs,
        [side.checkout for side in sides],
        sides=[
            ([*side.editors], side.is_attended, (personal | side.config).get("radar.ignore", []))
            for side in sides
        ],
        pairs=[(*both, _plain(last)) for both, last in zip(numbered, lasts, strict=True)],
        sweeps=None if sweeps is None else [_plain(sweeps[side.root]) for side in sides],
        seconds=deadline - time.monotonic(),
    )
    if sweeps is not None:
        sweeps |= {side.root: Sweep(*sweep) for side, sweep in zip(sides, advanced, strict=False)}
    found = {(one, other): Finding(*finding) for one, other, finding in findings}
    late = Finding(unchecked={OUT_OF_TIME: []})
    return [(pair, found.get(both, late)) for pair, both in zip(pairs, numbered, strict=True)]


def survey(
    db: Database,
    context: RequestContext,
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
    pairs = worktrees.pairs(db, context, project)
    in_sight = {roots for roots in earlier if all(map(context.client.has, roots))}
    gone = in_sight - set(map(records.roots, pairs))
    if hook_of:
        pairs = [pair for pair in pairs if any(hook_of.id in side.agents for side in pair)]
    if not pairs and not gone:
        return []
    pairs.sort(key=lambda pair: last.tried_at if (last := earlier.get(records.roots(pair))) else 0)
    sweeps = records.sweeps(db, project, pairs) if hook_of else None
    known = {} if afresh else {roots: record.finding for roots, record in earlier.items()}
    personal = config.personal(context, "radar")
    try:
        found = _scan(context, pairs, known, sweeps, personal, deadline) if pairs else []
    except Unavailable as error:  # the machine behind a hub could not say
        cause = str(error.details.get("cause", error.code))
        found = [(pair, Finding(unchecked={cause: []})) for pair in pairs]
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
