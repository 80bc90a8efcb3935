"""Treadle's own export: a line for the project, one for each record, and one that ends it."""

import json
import os
import re
from typing import Any, Final

import msgspec

from treadle import dates
from treadle.board import workflow_file
from treadle.board.model import task_number
from treadle.board.workflow import Workflow
from treadle.errors import BadInput
from treadle.transfer import files, json_text
from treadle.transfer.meanings import Meanings
from treadle.transfer.records import Reading, Record, Remark
from treadle.transfer.said import Message, Notice, Petition
from treadle.transfer.statuses import stage_in

FORMAT: Final = "treadle"
VERSION = 1
NAME = "treadle.jsonl"
"""What it is called when only a folder is named."""
TIMES = ("at", "created", "updated", "since", "expires", "deadline")
RENAMED = {"from": "before", "to": "after"}
"""The keys of a step of history, and the fields that they stand for."""
_AGAIN = "Export the project again."
_LEFT = {
    "run": "A run stays where its branch, logs and verdicts are. `treadle backup` keeps runs.",
    "foreign_message": "Its thread is shared with another project.",
}


def is_export(path: str) -> bool:
    first = json_text.opening(path).partition("\n")[0]
    marks = (
        rf'"{key}"\s*:\s*"{value}"' for key, value in (("type", "project"), ("format", FORMAT))
    )
    return first.startswith("{") and all(re.search(mark, first) for mark in marks)


def find(path: str) -> str | None:
    if not os.path.isdir(path):
        return path if is_export(path) else None
    names = sorted(name for name in os.listdir(path) if name.lower().endswith(".jsonl"))
    found = [each for name in names if is_export(each := os.path.join(path, name))]
    if len(found) > 1:
        raise files.several(path, found)
    return found[0] if found else None


def _timed(value: Any, where: str) -> Any:
    """With milliseconds for its times."""
    if isinstance(value, list):
        return [_timed(item, where) for item in value]
    if not isinstance(value, dict):
        return value
    for key, written in value.items():
        if key in TIMES and written is not None:
            value[key] = dates.parse(written)
            if value[key] is None:
                raise files.invalid(where, f"`{key}` is not a time", _AGAIN)
        elif key in ("history", "claim", "request"):
            value[key] = _timed(written, where)
    return value


def _record(line: dict[str, Any], workflow: Workflow) -> Record:
    steps = msgspec.convert(line.get("history", []), list[dict[str, Any]])
    line["past"] = [{RENAMED.get(key, key): step[key] for key in step} for step in steps]
    record = msgspec.convert(line | {"stage": "waiting"}, Record)
    record.stage, record.number = stage_in(workflow, record.status), task_number(record.id)
    return record


def _begin(path: str, where: str, line: Any) -> Reading:
    if not isinstance(line, dict) or line.get("format") != FORMAT:
        raise files.invalid(where, "it is not the first line of an export", _AGAIN)
    if line.get("version") != VERSION:
        cause = f"it has version {repr(line.get('version'))[:20]}, and this release reads {VERSION}"
        raise files.invalid(where, cause, "Upgrade Treadle.")
    try:
        definition = workflow_file.parse(json.dumps(line.get("workflow")), f"{where}.json")
    except BadInput as error:
        raise files.invalid(
            where, f"its workflow is not valid: {error.details['problems']}"
        ) from None
    store = str(line.get("store"))[:64]
    return Reading(FORMAT, path, workflow=definition, store=store, claims_waiting=True)


def _add(reading: Reading, workflow: Workflow, line: dict[str, Any], where: str) -> None:
    kind, line["where"] = str(line.get("type")), where
    try:
        if kind == "task":
            reading.records.append(_record(_timed(line, where), workflow))
        elif kind in ("message", "notice", "petition"):
            reading.talk.append(msgspec.convert(_timed(line, where), Message | Notice | Petition))
        else:
            reason = _LEFT.get(kind) or f"This release knows no {kind[:40]!r}. Upgrade Treadle."
            reading.skipped.append(Remark("not_imported", reason, str(line.get("id")), where))
    except (msgspec.ValidationError, UnicodeError) as error:
        raise files.invalid(where, f"it is not a valid {kind}: {error}"[:300], _AGAIN) from None


def read(path: str, progress: files.Progress, meanings: Meanings) -> Reading:
    lines = files.lines(path, progress)
    number, text = next(lines, (1, "null"))
    reading = _begin(path, f"{path}:{number}", json_text.line(text, path, number))
    workflow, has_ended = Workflow(reading.workflow or {}), False
    for number, text in lines:
        line, where = json_text.line(text, path, number), f"{path}:{number}"
        if has_ended or not isinstance(line, dict):
            raise files.invalid(where, "it is no part of the export", _AGAIN)
        if not (has_ended := line.get("type") == "end"):
            _add(reading, workflow, line, where)
    if not has_ended:
        cause = 'the export is cut short: its last line should be {"type":"end"}'
        raise files.invalid(f"{path}:{number}", cause, _AGAIN)
    for record in reading.records:
        record.stage = meanings.of_a_task(record.status, record.stage)
    return reading
