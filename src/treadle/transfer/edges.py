"""Making a reading's dependencies and parents fit to store: none dangles, and none is a cycle."""

from collections.abc import Callable, Container, Iterator

from treadle.board import limits
from treadle.text import some
from treadle.transfer import fitting
from treadle.transfer.records import Reading, Record, Remark

_HELD_BACK = " It is put aside as `blocked`, as its tool would not offer it."


def _hold_back(record: Record) -> str:
    if record.stage != "waiting":
        return ""
    record.status, record.stage = "blocked", "parked"
    return _HELD_BACK


def _closing_edges(
    records: dict[str, Record], leaving: Callable[[Record], tuple[str, ...]]
) -> Iterator[tuple[Record, str, list[str]]]:
    """Depth first: each edge that leads back onto the way taken, with the start of its cycle."""
    done: set[str] = set()
    for start in records:
        if start in done:
            continue
        way, places, edges = [start], {start: 0}, [iter(leaving(records[start]))]
        while way:
            target = next(edges[-1], None)
            if target is None:
                edges.pop()
                done.add(way[-1])
                del places[way.pop()]
            elif target in places:
                cycle = way[places[target] : places[target] + 9]
                yield records[way[-1]], target, [records[key].id for key in cycle]
            elif target in records and target not in done:
                places[target] = len(way)
                way.append(target)
                edges.append(iter(leaving(records[target])))


class _Mender:
    def __init__(self, reading: Reading, earlier: Container[str]) -> None:
        self.reading, self.earlier = reading, earlier
        self.records = {record.id.lower(): record for record in reading.records}

    def warn(self, code: str, record: Record, reason: str) -> None:
        self.reading.warnings.append(Remark(code, reason, record.id, record.where))

    def exists(self, reference: str) -> bool:
        return (key := reference.lower()) in self.records or key in self.earlier

    def is_done(self, key: str) -> bool:
        return key in self.records and self.records[key].stage == "done"

    def drop_dangling(self, record: Record) -> None:
        for missing in (other for other in record.after if not self.exists(other)):
            held = _hold_back(record) if self.reading.missing_blocks else ""
            reason = f"It comes after {fitting.line(missing, 80)}, which was not imported.{held}"
            self.warn("dangling_edge", record, reason)
        after = dict.fromkeys(other.lower() for other in record.after if self.exists(other))
        record.after = tuple(sorted(after, key=self.is_done)[: limits.DEPENDENCIES])
        if extra := len(after) - len(record.after):
            reason = (
                f"It keeps {limits.DEPENDENCIES} dependencies, open ones first, and loses {extra}."
            )
            self.warn("too_many_edges", record, reason)
        if record.parent and not self.exists(record.parent):
            reason = f"Its parent {fitting.line(record.parent, 80)} was not imported."
            self.warn("dangling_edge", record, reason)
            record.parent = None
        record.parent = record.parent and record.parent.lower()

    def cut_cycles(self) -> None:
        for record, key, cycle in _closing_edges(self.records, lambda record: record.after):
            record.after = tuple(other for other in record.after if other != key)
            held = "" if self.is_done(key) else _hold_back(record)
            reason = (
                f"Its dependency on {cycle[0]} closes a cycle ({some(cycle, 8)}), and is left out."
            )
            self.warn("cycle", record, reason + held)
        parents = _closing_edges(self.records, lambda r: (r.parent,) if r.parent else ())
        for record, _, cycle in parents:
            record.parent = None
            reason = f"Its parent {cycle[0]} closes a cycle ({some(cycle, 8)}), and is left out."
            self.warn("cycle", record, reason)


def mend(reading: Reading, earlier: Container[str]) -> None:
    """Afterwards edges are ids in lower case, of records or of tasks that came `earlier`."""
    mender = _Mender(reading, earlier)
    for record in reading.records:
        if record.after or record.parent:
            mender.drop_dangling(record)
    mender.cut_cycles()
