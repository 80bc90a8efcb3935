"""Read Treadle's own export: a line for the project, one for each record, an end line."""

import json
import os
import re
from typing import Any, Final

import msgspec

from treadle.board import workflow_file
from treadle.board.model import task_number
from treadle.board.workflow import Workflow
from treadle.errors import BadInput
from treadle.import_export.message_records import AnyMessageRecord
from treadle.import_export.parsing import json_text, source_files
from treadle.import_export.parsing.source_files import invalid_import_error
from treadle.import_export.parsing.status_meanings import StatusMeanings
from treadle.import_export.records import ImportIssue, ParsedBoard, TaskRecord
from treadle.import_export.status_mapping import category_in
from treadle.util import dates

FORMAT: Final = "treadle"
VERSION = 1
DEFAULT_FILE_NAME = "treadle.jsonl"
"""The export's file name when only a folder is given."""
TIME_KEYS = ("at", "created", "updated", "since", "expires", "deadline")
HISTORY_FIELDS_BY_KEY = {"from": "before", "to": "after"}
"""The keys of a history entry, and the fields that they stand for."""
_EXPORT_AGAIN_HINT = "Export the project again."
_SKIP_REASONS = {
    "run": "A run stays where its branch, logs and verdicts are. `treadle backup` keeps runs.",
    "foreign_message": "Its thread is shared with another project.",
}


def is_export(path: str) -> bool:
    first = json_text.read_start(path).partition("\n")[0]
    patterns = (
        rf'"{key}"\s*:\s*"{value}"' for key, value in (("type", "project"), ("format", FORMAT))
    )
    return first.startswith("{") and all(re.search(pattern, first) for pattern in patterns)


def find(path: str) -> str | None:
    """Return the export at a path, or the one export in a folder, if there is one."""
    if not os.path.isdir(path):
        return path if is_export(path) else None
    names = sorted(name for name in os.listdir(path) if name.lower().endswith(".jsonl"))
    exports = [file for name in names if is_export(file := os.path.join(path, name))]
    if len(exports) > 1:
        raise source_files.ambiguous_import_error(path, exports)
    return exports[0] if exports else None


def _parse_times(value: Any, where: str) -> Any:
    """Convert the times in a value to milliseconds."""
    if isinstance(value, list):
        return [_parse_times(item, where) for item in value]
    if not isinstance(value, dict):
        return value
    for key, written in value.items():
        if key in TIME_KEYS and written is not None:
            value[key] = dates.parse(written)
            if value[key] is None:
                raise invalid_import_error(where, f"`{key}` is not a time", _EXPORT_AGAIN_HINT)
        elif key in ("history", "claim", "request"):
            value[key] = _parse_times(written, where)
    return value


def _parse_task(line: dict[str, Any], workflow: Workflow) -> TaskRecord:
    entries = msgspec.convert(line.get("history", []), list[dict[str, Any]])
    line["past"] = [
        {HISTORY_FIELDS_BY_KEY.get(key, key): entry[key] for key in entry} for entry in entries
    ]
    record = msgspec.convert(line | {"stage": "waiting"}, TaskRecord)
    record.category, record.number = category_in(workflow, record.status), task_number(record.id)
    return record


def _parse_first_line(path: str, where: str, line: Any) -> ParsedBoard:
    if not isinstance(line, dict) or line.get("format") != FORMAT:
        raise invalid_import_error(
            where, "it is not the first line of an export", _EXPORT_AGAIN_HINT
        )
    if line.get("version") != VERSION:
        cause = f"it has version {repr(line.get('version'))[:20]}, and this release reads {VERSION}"
        raise invalid_import_error(where, cause, "Upgrade Treadle.")
    try:
        definition = workflow_file.parse(json.dumps(line.get("workflow")), f"{where}.json")
    except BadInput as error:
        raise invalid_import_error(
            where, f"its workflow is not valid: {error.details['problems']}"
        ) from None
    store = str(line.get("store"))[:64]
    return ParsedBoard(FORMAT, path, workflow=definition, store=store, claims_waiting=True)


def _add_line(parsed: ParsedBoard, workflow: Workflow, line: dict[str, Any], where: str) -> None:
    kind, line["where"] = str(line.get("type")), where
    try:
        if kind == "task":
            parsed.records.append(_parse_task(_parse_times(line, where), workflow))
        elif kind in ("message", "notice", "petition"):
            parsed.messages.append(msgspec.convert(_parse_times(line, where), AnyMessageRecord))
        else:
            unknown = f"This release knows no {kind[:40]!r}. Upgrade Treadle."
            reason = _SKIP_REASONS.get(kind, unknown)
            parsed.skipped.append(ImportIssue("not_imported", reason, str(line.get("id")), where))
    except (msgspec.ValidationError, UnicodeError) as error:
        raise invalid_import_error(
            where, f"it is not a valid {kind}: {error}"[:300], _EXPORT_AGAIN_HINT
        ) from None


def read(path: str, progress: source_files.Progress, meanings: StatusMeanings) -> ParsedBoard:
    """Parse one of Treadle's own exports."""
    lines = source_files.read_lines(path, progress)
    number, text = next(lines, (1, "null"))
    parsed = _parse_first_line(path, f"{path}:{number}", json_text.parse_line(text, path, number))
    workflow, has_ended = Workflow(parsed.workflow or {}), False
    for number, text in lines:
        line, where = json_text.parse_line(text, path, number), f"{path}:{number}"
        if has_ended or not isinstance(line, dict):
            raise invalid_import_error(where, "it is not part of the export", _EXPORT_AGAIN_HINT)
        if not (has_ended := line.get("type") == "end"):
            _add_line(parsed, workflow, line, where)
    if not has_ended:
        cause = 'the export is cut short: its last line should be {"type":"end"}'
        raise invalid_import_error(f"{path}:{number}", cause, _EXPORT_AGAIN_HINT)
    for record in parsed.records:
        record.category = meanings.task_category(record.status, record.category)
    return parsed
