"""beads' typed edges as our `after` and `parent`, so that the same issues are ready."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from msgspec import Struct

from treadle.transfer import fields
from treadle.transfer.records import Record, Remark

_BLOCKING = ("blocks", "conditional-blocks")
_LINKS = {"blocks": "blocked-by", "conditional-blocks": "if-fails", "parent-child": "child-of"}
"""beads' own names for these would read backwards in a list."""
_MAX_ANCESTORS = 50
_MAX_IMPLIED = 200


class Edge(Struct, gc=False):
    kind: str
    target: str
    any_child: bool = False
    also_blocks: bool = False


class Issue(Struct, gc=False):
    record: Record
    edges: tuple[Edge, ...]
    left_out: tuple[str, str] | None
    """The code and reason, if it is not imported. It may still hold others back."""
    warnings: tuple[Remark, ...] = ()
    deferred: bool = False
    held: bool = False
    """Whether its status is one that `park` gave it."""

    def park(self, status: str) -> None:
        if self.record.stage == "waiting":
            self.record.status, self.record.stage, self.held = status, "parked", True

    @property
    def live(self) -> bool:
        """Whether it can block, or be blocked. The `pinned` flag has no say, only the status."""
        return self.held or (self.record.is_open and self.record.status != "pinned")


def _distinct(keys: Iterable[str]) -> list[str]:
    """Stops at one more than may be kept."""
    found: dict[str, None] = {}
    for key in keys:
        found[key] = None
        if len(found) > _MAX_IMPLIED:
            break
    return list(found)


class _Graph:
    """Issues go by their ids in lower case."""

    def __init__(self, issues: dict[str, Issue], warnings: list[Remark]) -> None:
        self.issues, self.warnings = issues, warnings
        self.parents: dict[str, list[str]] = defaultdict(list)
        self.live_children: dict[str, list[str]] = defaultdict(list)
        self.with_closed_child: set[str] = set()
        self.passed_down: dict[str, list[str]] = {}
        for key, issue in issues.items():
            for edge in issue.edges:
                if edge.kind == "parent-child" and self.exists(parent := edge.target.lower()):
                    self.parents[key].append(parent)
                    if issue.live:
                        self.live_children[parent].append(key)
                    elif issue.record.stage == "done":
                        self.with_closed_child.add(parent)

    def exists(self, key: str) -> bool:
        return key in self.issues and self.issues[key].record.status != "tombstone"

    def warn(self, key: str, code: str, reason: str) -> None:
        record = self.issues[key].record
        self.warnings.append(Remark(code, reason, record.id, record.where))

    def ancestors(self, key: str) -> list[str]:
        """Those whose blockers reach it: a closed parent passes nothing down."""
        found = [key]
        for child in found:
            for parent in self.parents.get(child, ()):
                if len(found) > _MAX_ANCESTORS:
                    return found[1:]
                if parent not in found and self.issues[parent].live:
                    found.append(parent)
        return found[1:]

    def awaited(self, edge: Edge) -> Iterator[str]:
        """The unfinished issues for which an edge holds its owner back."""
        target = edge.target.lower()
        if not self.exists(target):
            return
        if (edge.kind in _BLOCKING or edge.also_blocks) and self.issues[target].live:
            yield target
        if edge.kind == "waits-for" and not (edge.any_child and target in self.with_closed_child):
            yield from self.live_children.get(target, ())

    def blockers(self, key: str) -> Iterator[str]:
        return chain.from_iterable(map(self.awaited, self.issues[key].edges))

    def inherited(self, parent: str) -> list[str]:
        if parent not in self.passed_down:
            blockers = _distinct(self.blockers(parent))
            outside = [key for key in blockers if parent not in self.ancestors(key)]
            if outside != blockers:
                reason = "It waits for its own children. beads blocks them too; here they are free."
                self.warn(parent, "waits_for_children", reason)
            self.passed_down[parent] = outside
        return self.passed_down[parent]

    def implied(self, key: str) -> list[str]:
        """All that holds a live issue back: its own blockers, then its ancestors'."""
        found = chain(self.blockers(key), *map(self.inherited, self.ancestors(key)))
        blockers = _distinct(found)
        if len(blockers) > _MAX_IMPLIED:
            reason = f"It waits for over {_MAX_IMPLIED} issues, and some were left out."
            self.warn(key, "too_many", reason)
        return [blocker for blocker in blockers[:_MAX_IMPLIED] if blocker != key]

    def explain(self, key: str, edge: Edge) -> None:
        """Warn of an edge that means something else here."""
        if edge.kind == "conditional-blocks":
            reason = f"It is meant for when {edge.target} fails, but is ready once that is done."
            self.warn(key, "conditional_edge", reason)
        elif edge.any_child and len(list(islice(self.awaited(edge), 2))) > 1:
            reason = f"It waited for any one child of {edge.target}; here it waits for them all."
            self.warn(key, "waits_for_any", reason)

    def hold(self, key: str) -> list[str]:
        """The ids that it waits for; it is parked where no edge can hold it back."""
        issue = self.issues[key]
        blockers = [self.issues[blocker] for blocker in self.implied(key)]
        parents = (self.issues[parent] for parent in self.parents.get(key, ()))
        if issue.record.stage == "waiting":
            if absent := next((one for one in blockers if one.left_out), None):
                issue.park("blocked")
                reason = f"It waits for {absent.record.id}, which is skipped, so it is `blocked`."
                self.warn(key, "held", reason)
            elif parent := next((one for one in parents if one.deferred), None):
                issue.park("deferred")
                self.warn(key, "held", f"It is `deferred`, as its parent {parent.record.id} is.")
        for edge in issue.edges:
            self.explain(key, edge)
        return [blocker.record.id for blocker in blockers if not blocker.left_out]

    def connect(self, key: str) -> None:
        issue = self.issues[key]
        record, after, links = issue.record, [], []
        for edge in issue.edges:
            target = self.issues.get(edge.target.lower())
            id = target.record.id if target else edge.target
            pinned = target and not target.live and target.record.status == "pinned"
            if edge.kind == "parent-child" and record.parent is None:
                record.parent = id
            elif edge.kind in _BLOCKING and not pinned:
                after.append(id)
            else:
                if target is None:
                    reason = (
                        f"Its {edge.kind[:60]} edge names {id[:200]}, which is not in the file."
                    )
                    self.warn(key, "dangling_edge", reason)
                target = None
            if target is None or target.left_out or edge.kind == "conditional-blocks":
                links.append(f"- {_LINKS.get(edge.kind, edge.kind)}: {id}")
        if issue.live:
            after += self.hold(key)
        record.after = tuple(dict.fromkeys(after))
        if links:
            record.body = fields.joined([record.body, fields.section("Links", "\n".join(links))])


def connect(issues: dict[str, Issue], warnings: list[Remark]) -> None:
    graph = _Graph(issues, warnings)
    for key, issue in issues.items():
        if issue.edges and not issue.left_out:
            graph.connect(key)
