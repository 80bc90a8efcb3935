"""Repair imported dependencies and parents, so that none dangles or forms a cycle."""

from collections.abc import Callable, Container, Iterator

from treadle.board.fields import MAX_DEPENDENCIES
from treadle.import_export.parsing.normalization import clean_line
from treadle.import_export.records import ImportIssue, ParsedBoard, TaskRecord
from treadle.util.text import abbreviate_list

_BLOCKED_NOTE = " It is imported as `blocked`, since the source tool would not list it as ready."


def _mark_blocked(record: TaskRecord) -> str:
    """Park a waiting record as `blocked`, and return a sentence that says so, or ""."""
    if record.category != "waiting":
        return ""
    record.status, record.category = "blocked", "parked"
    return _BLOCKED_NOTE


def _find_back_edges(
    records: dict[str, TaskRecord], targets_of: Callable[[TaskRecord], tuple[str, ...]]
) -> Iterator[tuple[TaskRecord, str, list[str]]]:
    """Yield each edge that closes a cycle, with the cycle's first ids. Depth first."""
    done: set[str] = set()
    for start in records:
        if start in done:
            continue
        path, positions, edges = [start], {start: 0}, [iter(targets_of(records[start]))]
        while path:
            target = next(edges[-1], None)
            if target is None:
                edges.pop()
                done.add(path[-1])
                del positions[path.pop()]
            elif target in positions:
                cycle = path[positions[target] : positions[target] + 9]
                yield records[path[-1]], target, [records[key].id for key in cycle]
            elif target in records and target not in done:
                positions[target] = len(path)
                path.append(target)
                edges.append(iter(targets_of(records[target])))


def _describe_cycle(ids: list[str]) -> str:
    return f"{ids[0]} closes a cycle ({abbreviate_list(ids, 8)}), and is left out."


class _RelationFixer:
    """Drops the dangling and cyclic edges of a parsed board, with a warning for each."""

    def __init__(self, parsed: ParsedBoard, earlier: Container[str]) -> None:
        self.parsed, self.earlier = parsed, earlier
        self.records = {record.id.lower(): record for record in parsed.records}

    def warn(self, code: str, record: TaskRecord, reason: str) -> None:
        self.parsed.warnings.append(ImportIssue(code, reason, record.id, record.where))

    def exists(self, reference: str) -> bool:
        return (key := reference.lower()) in self.records or key in self.earlier

    def is_done(self, key: str) -> bool:
        return key in self.records and self.records[key].category == "done"

    def drop_dangling(self, record: TaskRecord) -> None:
        for missing in (other for other in record.after if not self.exists(other)):
            note = _mark_blocked(record) if self.parsed.missing_blocks else ""
            reason = f"It comes after {clean_line(missing, 80)}, which was not imported.{note}"
            self.warn("dangling_edge", record, reason)
        after = dict.fromkeys(other.lower() for other in record.after if self.exists(other))
        record.after = tuple(sorted(after, key=self.is_done)[:MAX_DEPENDENCIES])
        if extra := len(after) - len(record.after):
            reason = (
                f"It keeps {MAX_DEPENDENCIES} dependencies, open ones first, and loses {extra}."
            )
            self.warn("too_many_edges", record, reason)
        if record.parent and not self.exists(record.parent):
            reason = f"Its parent {clean_line(record.parent, 80)} was not imported."
            self.warn("dangling_edge", record, reason)
            record.parent = None
        record.parent = record.parent and record.parent.lower()

    def cut_cycles(self) -> None:
        for record, key, cycle in _find_back_edges(self.records, lambda record: record.after):
            record.after = tuple(other for other in record.after if other != key)
            note = "" if self.is_done(key) else _mark_blocked(record)
            reason = f"Its dependency on {_describe_cycle(cycle)}"
            self.warn("cycle", record, reason + note)
        parents = _find_back_edges(self.records, lambda r: (r.parent,) if r.parent else ())
        for record, _, cycle in parents:
            record.parent = None
            self.warn("cycle", record, f"Its parent {_describe_cycle(cycle)}")


def repair_relations(parsed: ParsedBoard, earlier: Container[str]) -> None:
    """Drop dangling and cyclic edges.

    Afterwards edges are ids in lower case, of records or of tasks that were imported `earlier`.
    """
    fixer = _RelationFixer(parsed, earlier)
    for record in parsed.records:
        if record.after or record.parent:
            fixer.drop_dangling(record)
    fixer.cut_cycles()
