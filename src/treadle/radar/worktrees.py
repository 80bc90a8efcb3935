"""The worktrees that agents have worked in, and who changed what in them. It runs no git."""

from __future__ import annotations

import json
import os
from itertools import combinations

from treadle.agents.actors import LAPSED, OPERATOR, RUN, Actor
from treadle.claims import footprints
from treadle.git.layout import Checkout
from treadle.projects import resolve
from treadle.projects.resolve import ProjectLocation
from treadle.remote import checkouts
from treadle.request.context import RequestContext
from treadle.store.database import Database
from treadle.util.text import escape_surrogates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.projects.config import Config

# An agent that has moved on is still responsible for a conflict that it left, and for a worktree
# that nobody else has been seen in.
_AGENTS_SEEN = (
    "SELECT worktree, actor, 1 AS is_there FROM presence WHERE project = ? AND worktree IS NOT NULL"
    " UNION SELECT worktree, actor, 0 FROM footprints WHERE project = ?"
    " UNION SELECT worktree, actor, 0 FROM conflicts WHERE project = ?"
    " UNION SELECT worktree, actor, 0 FROM workplaces w WHERE project = ? AND NOT EXISTS"
    " (SELECT 1 FROM presence p WHERE p.project = w.project AND p.worktree = w.worktree)"
)


class AgentWorktree:
    """A checkout, with the agents that were seen in it and the files that they edited."""

    def __init__(self, checkout: Checkout, repository: str, config: Config) -> None:
        self.checkout = checkout
        self.root = checkout.root
        self.name = os.path.basename(self.root)
        self.repository, self.config = repository, config
        self.has_active_agent = False
        self.agents: dict[str, Actor] = {}
        """All the agents that were seen in it, latest first."""
        self.present: list[Actor] = []
        self.editors: dict[str, list[Actor]] = {}

    def add_footprint(self, footprint: footprints.Footprint) -> None:
        actor = self.agents.setdefault(footprint.actor.id, footprint.actor)
        self.editors.setdefault(footprint.path, []).append(actor)

    def active_agents(self) -> list[Actor]:
        return [actor for actor in self.agents.values() if actor.liveness() != LAPSED]

    def default_authors(self) -> list[Actor]:
        """Return the agents responsible for changes that nobody was seen to make."""
        return self.present or self.active_agents() or list(self.agents.values())[:1]

    def authors(self, path: str) -> list[Actor]:
        """Return the agents seen to edit a path. If all have lapsed, add those present."""
        editors = self.editors.get(escape_surrogates(path), [])
        if any(actor.liveness() != LAPSED for actor in editors):
            return editors
        return editors + self.present or self.default_authors()


Pair = tuple[AgentWorktree, AgentWorktree]
"""Two worktrees to compare. A worktree that is paired with itself is compared with the trunk."""


def _is_worktree(checkout: Checkout) -> bool:
    return checkout.has_git and checkout.root != checkout.git_dir


def clones_of(found: list[Checkout | None]) -> list[str | None]:
    """Return each checkout's common git directory, or None if it is not a worktree."""
    return [each.common_dir if each and _is_worktree(each) else None for each in found]


def _locate_remote(
    db: Database, context: RequestContext, project: str, roots: list[str]
) -> dict[str, AgentWorktree]:
    refs: list[Checkout | None] = [checkouts.RemoteCheckoutRef(root) for root in roots]
    clones = {
        row["common"]: row for row in db.query("SELECT * FROM clones WHERE project = ?", project)
    }
    return {
        root: AgentWorktree(
            checkouts.RemoteCheckoutRef(root), row["repository"], json.loads(row["config"])
        )
        for root, common in zip(roots, context.client.call(clones_of, refs), strict=False)
        if (row := common and clones.get(context.client.stored_path(common)))
    }


def _locate(
    db: Database, context: RequestContext, project: str, roots: list[str]
) -> dict[str, AgentWorktree]:
    """Return the worktrees at these roots that still exist and belong to the project."""
    if context.client.is_remote:
        return _locate_remote(db, context, project, roots)
    by_root: dict[str, AgentWorktree] = {}
    locations: dict[str, ProjectLocation | None] = {}
    for root in roots:
        if (checkout := context.client.checkout_at(root)) and _is_worktree(checkout):
            if checkout.common_dir not in locations:
                locations[checkout.common_dir] = resolve.find(db, checkout, None, forgiving=True)
            if (location := locations[checkout.common_dir]) and location.project == project:
                by_root[root] = AgentWorktree(checkout, location.repository, location.config)
    return by_root


def find_pairs(db: Database, context: RequestContext, project: str) -> list[Pair]:
    """Return each pair of one repository's worktrees that involves at least two agents.

    Those of them in which an agent could catch up with the trunk are also paired with themselves.
    """
    roots = db.column(f"SELECT DISTINCT worktree FROM ({_AGENTS_SEEN}) seen", *[project] * 4)
    roots = sorted(filter(context.client.owns_path, roots))
    worktrees = _locate(db, context, project, roots) if roots[1:] else {}
    if len(worktrees) < 2:
        return []
    sql = f"SELECT * FROM ({_AGENTS_SEEN}) seen JOIN actors ON id = actor ORDER BY seen_at DESC"
    for row in db.query(sql, *[project] * 4):
        if (worktree := worktrees.get(row["worktree"])) and row["id"] != OPERATOR:
            actor = worktree.agents.setdefault(row["id"], Actor(row))
            if row["is_there"] and actor.liveness() != LAPSED:
                worktree.present.append(actor)
    for footprint in footprints.select(db, project):
        if worktree := worktrees.get(footprint.worktree):
            worktree.add_footprint(footprint)
    used = [worktree for worktree in worktrees.values() if worktree.agents]
    for worktree in used:
        worktree.has_active_agent = bool(worktree.active_agents())
    pairs = [
        (one, other)
        for one, other in combinations(used, 2)
        if one.repository == other.repository and len(one.agents | other.agents) > 1
    ]
    paired = {worktree for pair in pairs for worktree in pair}
    return pairs + [
        (worktree, worktree)
        for worktree in used
        # The merge queue, not its agent, brings a run up to date.
        if worktree in paired and any(actor.kind != RUN for actor in worktree.active_agents())
    ]


def group_by_author(worktree: AgentWorktree, paths: list[str]) -> list[tuple[Actor, list[str]]]:
    """Group paths by each agent that changed them."""
    by_author: dict[str, tuple[Actor, list[str]]] = {}
    for path in paths:
        for author in worktree.authors(path):
            by_author.setdefault(author.id, (author, []))[1].append(path)
    return list(by_author.values())


def group_by_authors(pair: Pair, paths: list[str]) -> list[tuple[Actor, Actor, list[str]]]:
    """Group paths by each two agents that changed them, one in either worktree."""
    if pair[0] is pair[1]:
        return []
    by_authors: dict[tuple[str, str], tuple[Actor, Actor, list[str]]] = {}
    for path in paths:
        for one in pair[0].authors(path):
            for other in pair[1].authors(path):
                if one.id != other.id:
                    by_authors.setdefault((one.id, other.id), (one, other, []))[2].append(path)
    return list(by_authors.values())
