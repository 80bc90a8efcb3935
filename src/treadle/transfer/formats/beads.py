"""beads' `issues.jsonl`: one issue a line."""

import math
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from treadle import system
from treadle.errors import BadInput
from treadle.transfer import fields, files, json_text, twins
from treadle.transfer.formats.beads_edges import Edge, Issue, connect
from treadle.transfer.meanings import Meanings, by_name
from treadle.transfer.records import Reading, Record, Remark, Stage, Step, Tombstone

_NAMES = ("issues.jsonl", "beads.jsonl")
_EXPORT = "Run `bd export -o FILE` and import that file."
_STATUSES: dict[str, tuple[str, Stage]] = {
    "": ("open", "waiting"),
    "open": ("open", "waiting"),
    "inprogress": ("in_progress", "active"),
    "hooked": ("hooked", "active"),
    "review": ("review", "review"),
    "inreview": ("in_review", "review"),
    "blocked": ("blocked", "parked"),
    "deferred": ("deferred", "parked"),
    "pinned": ("pinned", "parked"),
    "closed": ("closed", "done"),
    "tombstone": ("tombstone", "cancelled"),
}
_NOT_WORK = {"agent", "gate", "mergerequest", "message", "molecule", "rig", "role"}
_HEADINGS = {
    "design": "Design",
    "acceptancecriteria": "Acceptance criteria",
    "notes": "Notes",
    "closereason": "Close reason",
}
_USED = {
    *("id", "title", "status", "priority", "issuetype", "labels", "assignee", "createdby"),
    *("createdat", "updatedat", "startedat", "closedat", "comments", "dependencies", "parent"),
    *("_type", "contenthash", "dependencycount", "dependentcount", "commentcount"),
}


def _is_beads(line: Any) -> bool:
    if not isinstance(line, dict):
        return False
    found = fields.folded(line)
    return (
        "issuetype" in found
        or fields.text(found.get("_type")).lower() in ("issue", "memory")
        or fields.text(found.get("_schema")).startswith("beads")
        or (isinstance(found.get("id"), str) and "title" in found and "state" not in found)
    )


def find(path: str) -> str | None:
    if os.path.isdir(path):
        here = Path(os.path.abspath(path))
        own = [str(folder) for folder in (here, *here.parents) if folder.name == ".beads"]
        own.append(os.path.join(path, ".beads"))
        found = (os.path.join(folder, name) for folder in (path, *own) for name in _NAMES)
        # A `.beads` folder with no export is found too, so that `read` can say what to do.
        return next(filter(os.path.isfile, found), None) or next(filter(os.path.isdir, own), None)
    if os.path.basename(path).lower() in _NAMES:
        return path
    first = json_text.opening(path).partition("\n")[0]
    try:
        return path if _is_beads(json_text.line(first, path, 1)) else None
    except BadInput:
        return path if re.match(r'\{\s*"(_type|id)"\s*:\s*"', first) else None


def _edge(written: Any) -> Edge:
    if not isinstance(written, dict):
        return Edge("blocks", fields.text(written))
    edge = fields.folded(written)
    # `bd show --json` lists whole issues here, under other keys.
    kind = fields.text(edge.get("type") or edge.get("dependencytype")).lower() or "blocks"
    kind = sys.intern(kind.replace("_", "-").replace(" ", "-"))
    target = fields.text(edge.get("dependsonid") or edge.get("id"))
    gate = edge.get("metadata") if kind == "waits-for" else None
    if isinstance(gate, str):
        with suppress(BadInput):
            gate = json_text.line(gate, "", 1)
    if not isinstance(gate, dict):
        return Edge(kind, target)
    any_child = fields.word(fields.text(gate.get("gate"))) == "anychildren"
    return Edge(kind, target, any_child, fields.flag(gate.get("also_blocks")))


def _edges(found: dict[str, Any]) -> tuple[Edge, ...]:
    edges = [_edge(written) for written in fields.items(found.get("dependencies"))]
    parent = fields.text(found.get("parent"))
    if parent and all(edge.kind != "parent-child" for edge in edges):
        edges.append(Edge("parent-child", parent))
    return tuple(edge for edge in edges if edge.target)


def _past(found: dict[str, Any], record: Record, warnings: list[Remark]) -> tuple[Step, ...]:
    def when(value: object) -> int:
        return fields.read_date(value, warnings, record.id, record.where) or 0

    steps, status = [], "open"
    if started := when(found.get("startedat")):
        steps.append(Step("move", started, before=status, after="in_progress"))
        status = "in_progress"
    if closed := when(found.get("closedat")):
        steps.append(Step("move", closed, before=status, after="closed"))
    for written in fields.items(found.get("comments")):
        comment = fields.folded(written) if isinstance(written, dict) else {"text": written}
        if note := fields.text(comment.get("text") or comment.get("body")):
            author = fields.text(comment.get("author"))
            steps.append(Step("note", when(comment.get("createdat")), author, note=note))
    return tuple(sorted(steps, key=lambda step: step.at))


def _person(value: object) -> str | None:
    return sys.intern(fields.text(value)) or None


def _left_out(found: dict[str, Any], record: Record) -> tuple[str, str] | None:
    if record.status == "tombstone":
        return "deleted", "It was deleted in beads."
    if fields.flag(found.get("ephemeral")) or fields.flag(found.get("wisp")):
        return "ephemeral", "It is ephemeral: beads does not keep it either."
    return None


def _hold(issue: Issue, found: dict[str, Any], kind: str, warnings: list[Remark]) -> None:
    """Park what `bd ready` leaves out although its status is `open`."""
    record = issue.record
    until = fields.read_date(found.get("deferuntil"), warnings, record.id, record.where)
    issue.deferred = until > system.now() if until else record.status == "deferred"
    if record.status == "deferred" and not issue.deferred:
        record.status, record.stage = _STATUSES["open"]
    if fields.flag(found.get("pinned")):
        issue.park("pinned")
    elif fields.flag(found.get("istemplate")):
        issue.park("template")
    elif fields.word(kind) in _NOT_WORK:
        issue.park("not_work")
    elif issue.deferred:
        issue.park("deferred")
    if until and record.status == "deferred":
        reason = "It is deferred to a date, and will not wake by itself here. Move it then."
        warnings.append(Remark("deferred", reason, record.id, record.where))


def _issue(line: dict[str, Any], found: dict[str, Any], where: str, meanings: Meanings) -> Issue:
    id, warnings = fields.text(found["id"]), list[Remark]()
    written = fields.text(found.get("status"))
    status, stage = _STATUSES.get(fields.word(written)) or (written.lower(), None)
    record = Record(id, where, fields.text(found.get("title")) or id, status, "parked")
    left_out = _left_out(found, record)
    if left_out:
        record.stage = stage or meanings.known(written) or "parked"
    else:
        record.stage = meanings.of_a_task(written, stage or by_name(written))
    record.created = fields.read_date(found.get("createdat"), warnings, id, where)
    record.updated = fields.read_date(found.get("updatedat"), warnings, id, where)
    if status == "tombstone":
        deleted = fields.read_date(found.get("deletedat"), warnings, id, where)
        record.updated = max(record.updated or 0, deleted or 0) or None
    issue = Issue(record, _edges(found), left_out)
    kind = fields.text(found.get("issuetype")).lower()
    _hold(issue, found, kind, warnings)
    if issue.left_out:
        return issue
    labels = fields.names(found.get("labels"))
    if kind not in ("", "task"):
        labels.append(f"type:{kind}")
    record.labels = tuple(map(sys.intern, labels))
    record.body = fields.body(line, _HEADINGS, _USED)
    # Some versions of beads leave out a priority of 0.
    record.priority = fields.priority(found.get("priority", 0), warnings, id, where)
    record.author, record.assignee = _person(found.get("createdby")), _person(found.get("assignee"))
    record.past = _past(found, record, warnings)
    issue.warnings = tuple(warnings)
    return issue


def _are_one(issue: Issue, other: Issue) -> bool:
    """Whether two lines with one id are versions of an issue. Two branches may each make an id."""
    a, b = issue.record, other.record
    is_told_apart = a.created and b.created and a.created != b.created and a.title != b.title
    return not is_told_apart or "tombstone" in (a.status, b.status)


def _age(issue: Issue) -> float:
    record = issue.record
    return (
        (record.updated or math.inf) + 0.5 if record.status == "tombstone" else record.updated or 0
    )


def _keep_newest(alike: list[Issue], issue: Issue, skipped: list[Remark]) -> None:
    for at, other in enumerate(alike):
        if _are_one(issue, other):
            old, alike[at] = sorted((other, issue), key=_age)
            reason = f"The same id is at {alike[at].record.where}, and is no older there."
            skipped.append(Remark("duplicate_id", reason, old.record.id, old.record.where))
            return
    alike.append(issue)


def _aim(issue: Issue, shared: dict[str, list[Record]], warnings: list[Remark]) -> None:
    """Point its edges at the twins that they may mean."""
    record, edges = issue.record, []
    for edge in issue.edges:
        found = twins.existing(shared.get(edge.target.lower(), []), record.updated)
        ids = [twin.id for twin in found if twin is not record] or [edge.target]
        if edge.kind == "parent-child" and ids[1:]:
            twins.leave_without_parent(record, ids, warnings)
        else:
            edges += [replace(edge, target=id) for id in ids]
    issue.edges = tuple(edges)


def _told_apart(lines: dict[str, list[Issue]], warnings: list[Remark]) -> dict[str, Issue]:
    """By their ids in lower case. Of issues that share one, the oldest keeps it."""
    shared, taken = dict[str, list[Record]](), set(lines)
    for key, alike in lines.items():
        if alike[1:]:
            shared[key] = sorted((issue.record for issue in alike), key=lambda r: r.created or 0)
            for record in shared[key][1:]:
                twins.rename(record, shared[key][0], taken, warnings)
    issues = {issue.record.id.lower(): issue for alike in lines.values() for issue in alike}
    for issue in issues.values() if shared else ():
        _aim(issue, shared, warnings)
    return issues


def _issues(reading: Reading, progress: files.Progress, meanings: Meanings) -> dict[str, Issue]:
    path, skipped = reading.path, reading.skipped
    lines: dict[str, list[Issue]] = {}
    first = True
    for number, text in files.lines(path, progress):
        if text.startswith("["):
            raise files.invalid(f"{path}:{number}", "it is a list, not one issue a line", _EXPORT)
        line, where = json_text.line(text, path, number), f"{path}:{number}"
        if not isinstance(line, dict) or (first and not _is_beads(line)):
            raise files.invalid(where, "it is not a beads issue", _EXPORT)
        first, found = False, fields.folded(line)
        if fields.text(found.get("_type")).lower() == "memory":
            reason = "It is a memory, not an issue. Keep it with `treadle memory write`."
            skipped.append(Remark("not_a_task", reason, fields.text(found.get("key")), where))
        elif id := fields.text(found.get("id")):
            issue = _issue(line, found, where, meanings)
            _keep_newest(lines.setdefault(id.lower(), []), issue, skipped)
        elif "_schema" not in found:
            skipped.append(Remark("no_id", "It has no id.", None, where))
    if first:
        raise files.invalid(f"{path}:1", "it is empty", _EXPORT)
    return _told_apart(lines, reading.warnings)


def read(path: str, progress: files.Progress, meanings: Meanings) -> Reading:
    if os.path.isdir(path):
        raise files.invalid(path, "it holds no issues.jsonl", _EXPORT)
    reading = Reading("beads", path)
    issues = _issues(reading, progress, meanings)
    for key, issue in issues.items():
        record = issue.record
        if record.status == "tombstone":
            reading.tombstones.append(Tombstone(key, record.created, record.updated or 0))
        if issue.left_out:
            reading.skipped.append(Remark(*issue.left_out, record.id, record.where))
        else:
            reading.records.append(record)
            reading.warnings += issue.warnings
    connect(issues, reading.warnings)
    return reading
