"""Read beads' `issues.jsonl`: one issue a line."""

import math
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from treadle.board.history import TaskHistoryEntry
from treadle.errors import BadInput
from treadle.import_export.formats.beads_edges import BeadsEdge, BeadsIssue, convert_edges
from treadle.import_export.parsing import duplicate_ids, json_fields, json_text, source_files
from treadle.import_export.parsing.duplicate_ids import existing_at
from treadle.import_export.parsing.json_fields import (
    as_flag,
    as_list,
    as_names,
    as_text,
    normalize_key,
    normalize_keys,
    parse_priority,
    read_date,
)
from treadle.import_export.parsing.source_files import invalid_import_error
from treadle.import_export.parsing.status_meanings import StatusMeanings, category_by_name
from treadle.import_export.records import (
    ImportIssue,
    ParsedBoard,
    StatusCategory,
    TaskRecord,
    Tombstone,
)
from treadle.platform import system

_FILE_NAMES = ("issues.jsonl", "beads.jsonl")
_EXPORT_HINT = "Run `bd export -o FILE` and import that file."
_STATUSES: dict[str, tuple[str, StatusCategory]] = {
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
_NON_WORK_TYPES = {"agent", "gate", "mergerequest", "message", "molecule", "rig", "role"}
_HEADINGS = {
    "design": "Design",
    "acceptancecriteria": "Acceptance criteria",
    "notes": "Notes",
    "closereason": "Close reason",
}
_USED_KEYS = {
    *("id", "title", "status", "priority", "issuetype", "labels", "assignee", "createdby"),
    *("createdat", "updatedat", "startedat", "closedat", "comments", "dependencies", "parent"),
    *("_type", "contenthash", "dependencycount", "dependentcount", "commentcount"),
}


def _is_beads(line: Any) -> bool:
    if not isinstance(line, dict):
        return False
    fields = normalize_keys(line)
    return (
        "issuetype" in fields
        or as_text(fields.get("_type")).lower() in ("issue", "memory")
        or as_text(fields.get("_schema")).startswith("beads")
        or (isinstance(fields.get("id"), str) and "title" in fields and "state" not in fields)
    )


def find(path: str) -> str | None:
    """Return the beads file at or near a path, or else a `.beads` folder, or None."""
    if os.path.isdir(path):
        here = Path(os.path.abspath(path))
        beads_folders = [str(folder) for folder in (here, *here.parents) if folder.name == ".beads"]
        beads_folders.append(os.path.join(path, ".beads"))
        candidates = (
            os.path.join(folder, name) for folder in (path, *beads_folders) for name in _FILE_NAMES
        )
        # A `.beads` folder with no export is found too, so that `read` can say what to do.
        return next(filter(os.path.isfile, candidates), None) or next(
            filter(os.path.isdir, beads_folders), None
        )
    if os.path.basename(path).lower() in _FILE_NAMES:
        return path
    first = json_text.read_start(path).partition("\n")[0]
    try:
        return path if _is_beads(json_text.parse_line(first, path, 1)) else None
    except BadInput:
        return path if re.match(r'\{\s*"(_type|id)"\s*:\s*"', first) else None


def _parse_edge(written: Any) -> BeadsEdge:
    if not isinstance(written, dict):
        return BeadsEdge("blocks", as_text(written))
    edge = normalize_keys(written)
    # `bd show --json` lists whole issues here, under other keys.
    kind = as_text(edge.get("type") or edge.get("dependencytype")).lower() or "blocks"
    kind = sys.intern(kind.replace("_", "-").replace(" ", "-"))
    target = as_text(edge.get("dependsonid") or edge.get("id"))
    gate = edge.get("metadata") if kind == "waits-for" else None
    if isinstance(gate, str):
        with suppress(BadInput):
            gate = json_text.parse_line(gate, "", 1)
    if not isinstance(gate, dict):
        return BeadsEdge(kind, target)
    any_child = normalize_key(as_text(gate.get("gate"))) == "anychildren"
    return BeadsEdge(kind, target, any_child, as_flag(gate.get("also_blocks")))


def _parse_edges(fields: dict[str, Any]) -> tuple[BeadsEdge, ...]:
    edges = [_parse_edge(written) for written in as_list(fields.get("dependencies"))]
    parent = as_text(fields.get("parent"))
    if parent and all(edge.kind != "parent-child" for edge in edges):
        edges.append(BeadsEdge("parent-child", parent))
    return tuple(edge for edge in edges if edge.target)


def _parse_history(
    fields: dict[str, Any], record: TaskRecord, warnings: list[ImportIssue]
) -> tuple[TaskHistoryEntry, ...]:
    def parse_time(value: object) -> int:
        return read_date(value, warnings, record.id, record.where) or 0

    entries, status = [], "open"
    if started := parse_time(fields.get("startedat")):
        entries.append(TaskHistoryEntry("move", started, before=status, after="in_progress"))
        status = "in_progress"
    if closed := parse_time(fields.get("closedat")):
        entries.append(TaskHistoryEntry("move", closed, before=status, after="closed"))
    for written in as_list(fields.get("comments")):
        comment = normalize_keys(written) if isinstance(written, dict) else {"text": written}
        if note := as_text(comment.get("text") or comment.get("body")):
            author = as_text(comment.get("author"))
            entries.append(
                TaskHistoryEntry("note", parse_time(comment.get("createdat")), author, note=note)
            )
    return tuple(sorted(entries, key=lambda entry: entry.at))


def _parse_person(value: object) -> str | None:
    return sys.intern(as_text(value)) or None


def _skip_reason(fields: dict[str, Any], record: TaskRecord) -> tuple[str, str] | None:
    if record.status == "tombstone":
        return "deleted", "It was deleted in beads."
    if as_flag(fields.get("ephemeral")) or as_flag(fields.get("wisp")):
        return "ephemeral", "It is ephemeral: beads does not keep it either."
    return None


def _park_if_not_ready(
    issue: BeadsIssue, fields: dict[str, Any], kind: str, warnings: list[ImportIssue]
) -> None:
    """Park what `bd ready` leaves out although its status is `open`."""
    record = issue.record
    until = read_date(fields.get("deferuntil"), warnings, record.id, record.where)
    issue.deferred = until > system.now() if until else record.status == "deferred"
    if record.status == "deferred" and not issue.deferred:
        record.status, record.category = _STATUSES["open"]
    if as_flag(fields.get("pinned")):
        issue.park("pinned")
    elif as_flag(fields.get("istemplate")):
        issue.park("template")
    elif normalize_key(kind) in _NON_WORK_TYPES:
        issue.park("not_work")
    elif issue.deferred:
        issue.park("deferred")
    if until and record.status == "deferred":
        reason = "It is deferred to a date, and will not wake by itself here. Move it then."
        warnings.append(ImportIssue("deferred", reason, record.id, record.where))


def _parse_issue(
    line: dict[str, Any], fields: dict[str, Any], where: str, meanings: StatusMeanings
) -> BeadsIssue:
    id, warnings = as_text(fields["id"]), list[ImportIssue]()
    written = as_text(fields.get("status"))
    status, category = _STATUSES.get(normalize_key(written)) or (written.lower(), None)
    record = TaskRecord(id, where, as_text(fields.get("title")) or id, status, "parked")
    skip_reason = _skip_reason(fields, record)
    if skip_reason:
        record.category = category or meanings.known_category(written) or "parked"
    else:
        record.category = meanings.task_category(written, category or category_by_name(written))
    record.created = read_date(fields.get("createdat"), warnings, id, where)
    record.updated = read_date(fields.get("updatedat"), warnings, id, where)
    if status == "tombstone":
        deleted = read_date(fields.get("deletedat"), warnings, id, where)
        record.updated = max(record.updated or 0, deleted or 0) or None
    issue = BeadsIssue(record, _parse_edges(fields), skip_reason)
    kind = as_text(fields.get("issuetype")).lower()
    _park_if_not_ready(issue, fields, kind, warnings)
    if issue.skip_reason:
        return issue
    labels = as_names(fields.get("labels"))
    if kind not in ("", "task"):
        labels.append(f"type:{kind}")
    record.labels = tuple(map(sys.intern, labels))
    record.body = json_fields.build_body(line, _HEADINGS, _USED_KEYS)
    # Some versions of beads leave out a priority of 0.
    record.priority = parse_priority(fields.get("priority", 0), warnings, id, where)
    record.author = _parse_person(fields.get("createdby"))
    record.assignee = _parse_person(fields.get("assignee"))
    record.history = _parse_history(fields, record, warnings)
    issue.warnings = tuple(warnings)
    return issue


def _are_same_issue(issue: BeadsIssue, other: BeadsIssue) -> bool:
    """Return whether two lines with one id are versions of the same issue.

    Two branches may each create the same id.
    """
    a, b = issue.record, other.record
    are_distinct = a.created and b.created and a.created != b.created and a.title != b.title
    return not are_distinct or "tombstone" in (a.status, b.status)


def _recency(issue: BeadsIssue) -> float:
    record = issue.record
    if record.status == "tombstone":
        return (record.updated or math.inf) + 0.5
    return record.updated or 0


def _keep_newest(same_id: list[BeadsIssue], issue: BeadsIssue, skipped: list[ImportIssue]) -> None:
    for at, other in enumerate(same_id):
        if _are_same_issue(issue, other):
            old, same_id[at] = sorted((other, issue), key=_recency)
            reason = f"The same id is at {same_id[at].record.where}, and is no older there."
            skipped.append(ImportIssue("duplicate_id", reason, old.record.id, old.record.where))
            return
    same_id.append(issue)


def _retarget_edges(
    issue: BeadsIssue, shared: dict[str, list[TaskRecord]], warnings: list[ImportIssue]
) -> None:
    """Point the issue's edges at each issue with a shared id that they may mean."""
    record, edges = issue.record, []
    for edge in issue.edges:
        candidates = existing_at(shared.get(edge.target.lower(), []), record.updated)
        ids = [candidate.id for candidate in candidates if candidate is not record] or [edge.target]
        if edge.kind == "parent-child" and ids[1:]:
            duplicate_ids.drop_ambiguous_parent(record, ids, warnings)
        else:
            edges += [replace(edge, target=id) for id in ids]
    issue.edges = tuple(edges)


def _make_ids_unique(
    issues_by_id: dict[str, list[BeadsIssue]], warnings: list[ImportIssue]
) -> dict[str, BeadsIssue]:
    """Return the issues by lower-case id. Of those that share one, the oldest keeps it."""
    shared, taken = dict[str, list[TaskRecord]](), set(issues_by_id)
    for key, same_id in issues_by_id.items():
        if same_id[1:]:
            shared[key] = sorted((issue.record for issue in same_id), key=lambda r: r.created or 0)
            for record in shared[key][1:]:
                duplicate_ids.give_unique_id(record, shared[key][0], taken, warnings)
    issues = {
        issue.record.id.lower(): issue for same_id in issues_by_id.values() for issue in same_id
    }
    for issue in issues.values() if shared else ():
        _retarget_edges(issue, shared, warnings)
    return issues


def _read_issues(
    parsed: ParsedBoard, progress: source_files.Progress, meanings: StatusMeanings
) -> dict[str, BeadsIssue]:
    path, skipped = parsed.path, parsed.skipped
    issues_by_id: dict[str, list[BeadsIssue]] = {}
    is_first_line = True
    for number, text in source_files.read_lines(path, progress):
        if text.startswith("["):
            cause = "it is a list, not one issue a line"
            raise invalid_import_error(f"{path}:{number}", cause, _EXPORT_HINT)
        line, where = json_text.parse_line(text, path, number), f"{path}:{number}"
        if not isinstance(line, dict) or (is_first_line and not _is_beads(line)):
            raise invalid_import_error(where, "it is not a beads issue", _EXPORT_HINT)
        is_first_line, fields = False, normalize_keys(line)
        if as_text(fields.get("_type")).lower() == "memory":
            reason = "It is a memory, not an issue. Keep it with `treadle memory write`."
            skipped.append(ImportIssue("not_a_task", reason, as_text(fields.get("key")), where))
        elif id := as_text(fields.get("id")):
            issue = _parse_issue(line, fields, where, meanings)
            _keep_newest(issues_by_id.setdefault(id.lower(), []), issue, skipped)
        elif "_schema" not in fields:
            skipped.append(ImportIssue("no_id", "It has no id.", None, where))
    if is_first_line:
        raise invalid_import_error(f"{path}:1", "it is empty", _EXPORT_HINT)
    return _make_ids_unique(issues_by_id, parsed.warnings)


def read(path: str, progress: source_files.Progress, meanings: StatusMeanings) -> ParsedBoard:
    """Parse beads' `issues.jsonl`."""
    if os.path.isdir(path):
        raise invalid_import_error(path, "it holds no issues.jsonl", _EXPORT_HINT)
    parsed = ParsedBoard("beads", path)
    issues = _read_issues(parsed, progress, meanings)
    for key, issue in issues.items():
        record = issue.record
        if record.status == "tombstone":
            parsed.tombstones.append(Tombstone(key, record.created, record.updated or 0))
        if issue.skip_reason:
            parsed.skipped.append(ImportIssue(*issue.skip_reason, record.id, record.where))
        else:
            parsed.records.append(record)
            parsed.warnings += issue.warnings
    convert_edges(issues, parsed.warnings)
    return parsed
