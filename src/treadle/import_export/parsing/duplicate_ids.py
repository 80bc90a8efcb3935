"""Tasks that share an id: rename them, and decide which one a reference means."""

import re

from treadle.import_export.parsing.json_fields import format_section, join_paragraphs
from treadle.import_export.records import ImportIssue, TaskRecord
from treadle.util.text import DAY, abbreviate_list

_SUFFIXES = {"taskmaster": r"(?<=\d)-\d+(?=\.|$)", "backlog": r"~\d+$", "beads": r"~\d+$"}


def original_id(format: str, id: str) -> str:
    """Return an id as the source wrote it, without any suffix added to make it unique."""
    mark = "-" if format == "taskmaster" else "~"
    return re.sub(_SUFFIXES[format], "", id) if mark in id and format in _SUFFIXES else id


def give_unique_id(
    record: TaskRecord, first: TaskRecord, taken: set[str], warnings: list[ImportIssue]
) -> None:
    """Give the record an id of its own, since `first` keeps the shared one.

    `taken` holds ids in lower case.
    """
    count = 2
    while (id := f"{first.id}~{count}").lower() in taken:
        count += 1
    taken.add(id.lower())
    record.id = id
    reason = f"{first.where} has the id {first.id} too, so this task is known as {id}."
    warnings.append(ImportIssue("duplicate_id", reason, id, record.where))


def existing_at(duplicates: list[TaskRecord], at: int | None) -> list[TaskRecord]:
    """Return the records created by `at`, or all if none was. A bare date covers its whole day."""
    if not at:
        return duplicates
    end = at if at % DAY else at + DAY - 1
    return [duplicate for duplicate in duplicates if (duplicate.created or 0) <= end] or duplicates


def drop_ambiguous_parent(
    record: TaskRecord, duplicates: list[str], warnings: list[ImportIssue]
) -> None:
    """Remove a parent that could be any of several, and list those in the body."""
    record.parent = None
    section = format_section("Parent", f"One of: {abbreviate_list(duplicates, 10)}")
    record.body = join_paragraphs([record.body, section])
    reason = (
        f"Its parent could be any of {abbreviate_list(duplicates, 5)}, which share an id, so it "
        "has none. Set one with `treadle task edit --parent`."
    )
    warnings.append(ImportIssue("ambiguous_parent", reason, record.id, record.where))
