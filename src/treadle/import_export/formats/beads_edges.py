"""Convert beads' typed edges to `after` and `parent`, so that the same issues are ready."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from msgspec import Struct

from treadle.import_export.parsing.json_fields import format_section, join_paragraphs
from treadle.import_export.records import ImportIssue, TaskRecord

_BLOCKING_KINDS = ("blocks", "conditional-blocks")
_LINK_LABELS = {
    "blocks": "blocked-by",
    "conditional-blocks": "if-fails",
    "parent-child": "child-of",
}
"""Labels for the links in a body, where beads' own names would suggest the opposite direction."""
_MAX_ANCESTORS = 50
_MAX_IMPLIED = 200


class BeadsEdge(Struct, gc=False):
    """A typed dependency of a beads issue."""

    kind: str
    target: str
    any_child: bool = False
    also_blocks: bool = False


class BeadsIssue(Struct, gc=False):
    """A record, with the beads data that decides whether it is ready."""

    record: TaskRecord
    edges: tuple[BeadsEdge, ...]
    skip_reason: tuple[str, str] | None
    """The code and reason, if it is not imported. It may still block others."""
    warnings: tuple[ImportIssue, ...] = ()
    deferred: bool = False
    is_parked_by_us: bool = False
    """Whether its status is one that `park` gave it."""

    def park(self, status: str) -> None:
        if self.record.category == "waiting":
            self.record.status, self.record.category, self.is_parked_by_us = status, "parked", True

    @property
    def is_live(self) -> bool:
        """Whether the issue can block or be blocked, by its status and not its `pinned` flag."""
        return self.is_parked_by_us or (self.record.is_open and self.record.status != "pinned")


def _first_distinct(keys: Iterable[str]) -> list[str]:
    """Return the distinct keys, stopping once there are more than `_MAX_IMPLIED`."""
    distinct: dict[str, None] = {}
    for key in keys:
        distinct[key] = None
        if len(distinct) > _MAX_IMPLIED:
            break
    return list(distinct)


class _Graph:
    """The dependency graph of the issues, keyed by their ids in lower case."""

    def __init__(self, issues: dict[str, BeadsIssue], warnings: list[ImportIssue]) -> None:
        self.issues, self.warnings = issues, warnings
        self.parents: dict[str, list[str]] = defaultdict(list)
        self.live_children: dict[str, list[str]] = defaultdict(list)
        self.with_closed_child: set[str] = set()
        self.inherited_cache: dict[str, list[str]] = {}
        for key, issue in issues.items():
            for edge in issue.edges:
                if edge.kind == "parent-child" and self.exists(parent := edge.target.lower()):
                    self.parents[key].append(parent)
                    if issue.is_live:
                        self.live_children[parent].append(key)
                    elif issue.record.category == "done":
                        self.with_closed_child.add(parent)

    def exists(self, key: str) -> bool:
        return key in self.issues and self.issues[key].record.status != "tombstone"

    def warn(self, key: str, code: str, reason: str) -> None:
        record = self.issues[key].record
        self.warnings.append(ImportIssue(code, reason, record.id, record.where))

    def ancestors(self, key: str) -> list[str]:
        """Return the ancestors whose blockers an issue inherits. Closed parents pass on none."""
        lineage = [key]
        for child in lineage:
            for parent in self.parents.get(child, ()):
                if len(lineage) > _MAX_ANCESTORS:
                    return lineage[1:]
                if parent not in lineage and self.issues[parent].is_live:
                    lineage.append(parent)
        return lineage[1:]

    def edge_blockers(self, edge: BeadsEdge) -> Iterator[str]:
        """Yield the unfinished issues that block an edge's owner through that edge."""
        target = edge.target.lower()
        if not self.exists(target):
            return
        if (edge.kind in _BLOCKING_KINDS or edge.also_blocks) and self.issues[target].is_live:
            yield target
        if edge.kind == "waits-for" and not (edge.any_child and target in self.with_closed_child):
            yield from self.live_children.get(target, ())

    def blockers(self, key: str) -> Iterator[str]:
        return chain.from_iterable(map(self.edge_blockers, self.issues[key].edges))

    def inherited_blockers(self, parent: str) -> list[str]:
        if parent not in self.inherited_cache:
            blockers = _first_distinct(self.blockers(parent))
            outside = [key for key in blockers if parent not in self.ancestors(key)]
            if outside != blockers:
                reason = "It waits for its own children. beads blocks them too; here they are free."
                self.warn(parent, "waits_for_children", reason)
            self.inherited_cache[parent] = outside
        return self.inherited_cache[parent]

    def all_blockers(self, key: str) -> list[str]:
        """Return all that blocks a live issue: its own blockers, then its ancestors'."""
        candidates = chain(self.blockers(key), *map(self.inherited_blockers, self.ancestors(key)))
        blockers = _first_distinct(candidates)
        if len(blockers) > _MAX_IMPLIED:
            reason = f"It waits for over {_MAX_IMPLIED} issues, and some were left out."
            self.warn(key, "too_many", reason)
        return [blocker for blocker in blockers[:_MAX_IMPLIED] if blocker != key]

    def warn_if_different(self, key: str, edge: BeadsEdge) -> None:
        """Warn of an edge that has a different meaning in Treadle."""
        if edge.kind == "conditional-blocks":
            reason = f"It is meant for when {edge.target} fails, but is ready once that is done."
            self.warn(key, "conditional_edge", reason)
        elif edge.any_child and len(list(islice(self.edge_blockers(edge), 2))) > 1:
            reason = f"It waited for any one child of {edge.target}; here it waits for them all."
            self.warn(key, "waits_for_any", reason)

    def resolve_blockers(self, key: str) -> list[str]:
        """Return the ids that the issue waits for, and park it if no edge can block it."""
        issue = self.issues[key]
        blockers = [self.issues[blocker] for blocker in self.all_blockers(key)]
        parents = (self.issues[parent] for parent in self.parents.get(key, ()))
        if issue.record.category == "waiting":
            if skipped := next((other for other in blockers if other.skip_reason), None):
                issue.park("blocked")
                reason = f"It waits for {skipped.record.id}, which is skipped, so it is `blocked`."
                self.warn(key, "held", reason)
            elif parent := next((other for other in parents if other.deferred), None):
                issue.park("deferred")
                self.warn(key, "held", f"It is `deferred`, as its parent {parent.record.id} is.")
        for edge in issue.edges:
            self.warn_if_different(key, edge)
        return [blocker.record.id for blocker in blockers if not blocker.skip_reason]

    def convert_issue_edges(self, key: str) -> None:
        issue = self.issues[key]
        record, after, links = issue.record, [], []
        for edge in issue.edges:
            target = self.issues.get(edge.target.lower())
            id = target.record.id if target else edge.target
            pinned = target and not target.is_live and target.record.status == "pinned"
            if edge.kind == "parent-child" and record.parent is None:
                record.parent = id
            elif edge.kind in _BLOCKING_KINDS and not pinned:
                after.append(id)
            else:
                if target is None:
                    reason = (
                        f"Its {edge.kind[:60]} edge names {id[:200]}, which is not in the file."
                    )
                    self.warn(key, "dangling_edge", reason)
                target = None
            if target is None or target.skip_reason or edge.kind == "conditional-blocks":
                links.append(f"- {_LINK_LABELS.get(edge.kind, edge.kind)}: {id}")
        if issue.is_live:
            after += self.resolve_blockers(key)
        record.after = tuple(dict.fromkeys(after))
        if links:
            record.body = join_paragraphs([record.body, format_section("Links", "\n".join(links))])


def convert_edges(issues: dict[str, BeadsIssue], warnings: list[ImportIssue]) -> None:
    """Set `after` and `parent` on the imported issues, and list other edges in their bodies."""
    graph = _Graph(issues, warnings)
    for key, issue in issues.items():
        if issue.edges and not issue.skip_reason:
            graph.convert_issue_edges(key)
