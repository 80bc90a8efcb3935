"""The `radar` operation: which agents' changes overlap, and which would conflict."""

import time
from typing import TypedDict

from treadle.board.model import Board
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.radar import remote_overlaps, worktrees
from treadle.radar.survey import survey
from treadle.radar.worktrees import AgentWorktree, Pair
from treadle.util.text import escape_surrogates

_THOROUGH_TIMEOUT, _QUICK_TIMEOUT = 120, 3


class AgentPair(TypedDict):
    """Two agents, their worktrees, and the paths that concern both."""

    agents: list[str]
    worktrees: list[str]
    repository: str
    paths: list[str]


class Overlap(AgentPair):
    """Files that two agents have both changed, and those that would conflict."""

    conflict: bool
    conflicts: list[str]


class UncheckedPair(AgentPair):
    """Two agents whose changes could not be compared, and why."""

    reason: str


class TrunkConflict(TypedDict):
    """An agent's changes that conflict with commits on the trunk, which its worktree lacks."""

    agent: str
    worktree: str
    repository: str
    branch: str
    conflicts: list[str]


class RadarResult(TypedDict):
    """The result of `radar`."""

    items: list[Overlap]
    total: int
    unchecked: list[UncheckedPair]
    behind: list[TrunkConflict]


def _agent_pairs(pair: Pair, paths: list[str]) -> list[AgentPair]:
    return [
        {
            "agents": [handle for handle, _ in named],
            "worktrees": [name for _, name in named],
            "repository": pair[0].repository,
            "paths": [escape_surrogates(path) for path in shared_paths if path],
        }
        for one, other, shared_paths in worktrees.group_by_authors(pair, paths)
        if (named := sorted([(one.handle, pair[0].name), (other.handle, pair[1].name)]))
    ]


def _trunk_conflicts(worktree: AgentWorktree, branch: str, paths: list[str]) -> list[TrunkConflict]:
    return [
        {
            "agent": author.handle,
            "worktree": worktree.name,
            "repository": worktree.repository,
            "branch": escape_surrogates(branch),
            "conflicts": [*map(escape_surrogates, own_paths)],
        }
        for author, own_paths in worktrees.group_by_author(worktree, paths)
    ]


def find_overlaps(board: Board, *, thorough: bool = False) -> RadarResult:
    """Find all overlaps, conflicts first. It may run git: call it outside a transaction.

    Unless `thorough`, it takes a few seconds at most, and reuses comparisons that are still
    current.
    """
    deadline = time.monotonic() + (_THOROUGH_TIMEOUT if thorough else _QUICK_TIMEOUT)
    items: list[Overlap] = []
    unchecked: list[UncheckedPair] = []
    behind: list[TrunkConflict] = []
    findings = survey(board.db, board.context, board.project, deadline, ignore_stored=thorough)
    for pair, finding in findings + remote_overlaps.find(board.db, board.context, board.project):
        if finding.trunk:
            behind += _trunk_conflicts(pair[0], finding.trunk, finding.conflicts)
        conflicting = set(map(escape_surrogates, finding.conflicts))
        for both in _agent_pairs(pair, finding.paths):
            conflicts = [path for path in both["paths"] if path in conflicting]
            items.append({**both, "conflict": bool(conflicts), "conflicts": conflicts})
        for reason, paths in finding.unchecked.items():
            # With no paths, the placeholder "" still pairs the agents of the two worktrees.
            unchecked += [{**both, "reason": reason} for both in _agent_pairs(pair, paths or [""])]
    items.sort(key=lambda item: (not item["conflict"], item["agents"], item["worktrees"]))
    unchecked.sort(key=lambda item: (item["agents"], item["worktrees"]))
    behind.sort(key=lambda item: (item["agent"], item["worktree"]))
    return {"items": items, "total": len(items), "unchecked": unchecked, "behind": behind}


@operation("custom", "all")
def radar(executor: Executor, *, limit: a.Limit = 50, offset: a.Offset = 0) -> RadarResult:
    """List agents that changed the same files in their worktrees, and any conflicts."""
    board = executor.board
    found = find_overlaps(board, thorough=True)
    return {**found, "items": responses.paginate(found["items"], limit, offset)["items"]}
