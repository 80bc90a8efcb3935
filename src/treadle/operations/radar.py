"""Which agents' changes overlap, and which would conflict."""

import time
from typing import TypedDict

from treadle.board.model import Board
from treadle.operations import arguments as a
from treadle.operations import shapes
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.radar import beyond, worktrees
from treadle.radar.survey import survey
from treadle.radar.worktrees import Pair
from treadle.text import storable

_SECONDS, _SECONDS_IN_PASSING = 120, 3


class Between(TypedDict):
    agents: list[str]
    worktrees: list[str]
    repository: str
    paths: list[str]


class Overlap(Between):
    conflict: bool
    conflicts: list[str]


class Unchecked(Between):
    reason: str


class Radar(TypedDict):
    items: list[Overlap]
    total: int
    unchecked: list[Unchecked]


def _between(pair: Pair, paths: list[str]) -> list[Between]:
    return [
        {
            "agents": [handle for handle, _ in named],
            "worktrees": [name for _, name in named],
            "repository": pair[0].repository,
            "paths": [storable(path) for path in theirs if path],
        }
        for one, other, theirs in worktrees.by_authors(pair, paths)
        if (named := sorted([(one.handle, pair[0].name), (other.handle, pair[1].name)]))
    ]


def overlaps(board: Board, *, thorough: bool = False) -> Radar:
    """All of them, conflicts first. It may run git, so never call it inside a transaction.

    Unless `thorough` it takes a few seconds at most, and reuses what nothing has changed.
    """
    deadline = time.monotonic() + (_SECONDS if thorough else _SECONDS_IN_PASSING)
    items: list[Overlap] = []
    unchecked: list[Unchecked] = []
    found = survey(board.db, board.context, board.project, deadline, afresh=thorough)
    for pair, finding in found + beyond.overlaps(board.db, board.context, board.project):
        conflicting = set(map(storable, finding.conflicts))
        for each in _between(pair, finding.paths):
            conflicts = [path for path in each["paths"] if path in conflicting]
            items.append({**each, "conflict": bool(conflicts), "conflicts": conflicts})
        for reason, paths in finding.unchecked.items():
            # No path is anyone's in particular, so "" stands between the two crews.
            unchecked += [{**each, "reason": reason} for each in _between(pair, paths or [""])]
    items.sort(key=lambda item: (not item["conflict"], item["agents"], item["worktrees"]))
    unchecked.sort(key=lambda item: (item["agents"], item["worktrees"]))
    return {"items": items, "total": len(items), "unchecked": unchecked}


@operation("site", "all")
def radar(site: Site, *, limit: a.Limit = 50, offset: a.Offset = 0) -> Radar:
    """Which agents changed the same files in their worktrees, and which would conflict."""
    board = site.board
    found = overlaps(board, thorough=True)
    return {**shapes.page(found["items"], limit, offset), "unchecked": found["unchecked"]}
