"""Which of several tasks with one id a reference means."""

import re

from treadle.text import DAY, some
from treadle.transfer import fields
from treadle.transfer.records import Record, Remark

_SUFFIXES = {"taskmaster": r"(?<=\d)-\d+(?=\.|$)", "backlog": r"~\d+$", "beads": r"~\d+$"}


def shared_id(format: str, id: str) -> str:
    """An id as its tool wrote it, without what its reader added to tell twins apart."""
    mark = "-" if format == "taskmaster" else "~"
    return re.sub(_SUFFIXES[format], "", id) if mark in id and format in _SUFFIXES else id


def rename(record: Record, first: Record, taken: set[str], warnings: list[Remark]) -> None:
    """Give it an id of its own, as `first` keeps theirs. `taken` are ids in lower case."""
    count = 2
    while (id := f"{first.id}~{count}").lower() in taken:
        count += 1
    taken.add(id.lower())
    record.id = id
    reason = f"{first.where} has the id {first.id} too, so this task is known as {id}."
    warnings.append(Remark("duplicate_id", reason, id, record.where))


def existing(twins: list[Record], at: int | None) -> list[Record]:
    """Without those that were made after `at`, unless all were. A mere date means its whole day."""
    if not at:
        return twins
    end = at if at % DAY else at + DAY - 1
    return [twin for twin in twins if (twin.created or 0) <= end] or twins


def leave_without_parent(record: Record, twins: list[str], warnings: list[Remark]) -> None:
    """For a record whose parent could be any of several."""
    record.parent = None
    section = fields.section("Parent", f"One of: {some(twins, 10)}")
    record.body = fields.joined([record.body, section])
    reason = (
        f"Its parent could be any of {some(twins, 5)}, which share an id, so it has none."
        " Set one with `treadle task edit --parent`."
    )
    warnings.append(Remark("ambiguous_parent", reason, record.id, record.where))
