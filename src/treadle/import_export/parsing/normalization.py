"""Normalise records to the board's limits. What is too long is moved, never dropped."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from treadle.board import fields
from treadle.board.history import TaskHistoryEntry
from treadle.import_export import people
from treadle.import_export.parsing import duplicate_ids, masking
from treadle.import_export.parsing.source_files import Progress
from treadle.import_export.records import ImportIssue, ParsedBoard, TaskRecord
from treadle.util.text import escape_surrogates, normalize_newlines

_MAX_ID_LENGTH = 80
_UNTITLED = "(no title)"


def clean_text(written: str) -> str:
    """Return text that both SQLite and PostgreSQL accept, with LF line endings."""
    if "\r" in written:
        written = normalize_newlines(written).replace("\r", "\n")
    return (written if written.isascii() else escape_surrogates(written)).replace("\0", "\ufffd")


def _clean_optional(written: str | None) -> str | None:
    return written and clean_text(written)


def clean_line(written: str, max_length: int) -> str:
    """Return the text as one clean line, cut to `max_length`."""
    written = clean_text(written).strip()
    if not written.isprintable():
        written = " ".join(written.splitlines())
    return written if len(written) <= max_length else written[: max_length - 1].rstrip() + "…"


@lru_cache(maxsize=256)
def _clean_word(written: str) -> str:
    return re.sub(r"[^\w-]+", "-", written)[:64]


def _split_text(written: str, size: int) -> Iterator[str]:
    return (written[at : at + size] for at in range(0, len(written), size))


def _normalize_scalar(field: fields.Field, value: Any) -> object:
    """Shorten a text to its limit, and drop a word that is none of the choices."""
    if isinstance(field, fields.ChoiceField):
        return value if value in field.choices else None
    return clean_line(value, field.limit) if isinstance(field, fields.TextField) else value


class _RecordNormalizer:
    """Brings one record within the limits, in place."""

    def __init__(self, record: TaskRecord, warnings: list[ImportIssue]) -> None:
        self.record, self.warnings = record, warnings

    def warn(self, code: str, reason: str) -> None:
        self.warnings.append(ImportIssue(code, reason, self.record.id, self.record.where))

    def normalize_entry(self, entry: TaskHistoryEntry) -> Iterator[TaskHistoryEntry]:
        entry.action, entry.by = _clean_word(entry.action) or "note", people.display_name(entry.by)
        entry.assignee = entry.assignee and people.display_name(entry.assignee)
        entry.former = entry.former and people.display_name(entry.former)
        entry.fields = tuple(map(_clean_word, entry.fields))
        entry.why = _clean_optional(entry.why)
        entry.handoff = entry.handoff and clean_line(entry.handoff, fields.MAX_HANDOFF_NAME)
        entry.before, entry.after = _clean_optional(entry.before), _clean_optional(entry.after)
        first, *rest = (
            [*_split_text(clean_text(entry.note), fields.MAX_NOTE)] if entry.note else [None]
        )
        entry.note = first
        yield entry
        yield from (TaskHistoryEntry("note", entry.at, entry.by, note=piece) for piece in rest)

    def limit_labels(self) -> list[str]:
        """Keep the labels that are within the limits, and return the others."""
        labels = dict.fromkeys(clean_line(label, fields.MAX_BODY) for label in self.record.labels)
        short = [label for label in labels if 0 < len(label) <= fields.MAX_LABEL]
        kept = short[: fields.MAX_LABELS]
        self.record.labels = tuple(sorted(kept))
        return [label for label in labels if label and label not in kept]

    def limit_list(self, field: fields.TextListField) -> list[str]:
        """Keep the items that are within the limits, and return the others."""
        kept: list[str] = []
        excess: list[str] = []
        items = (clean_line(item, fields.MAX_BODY) for item in getattr(self.record, field.name))
        for item in filter(None, items):
            fits = len(item) <= field.limit and len(kept) < fields.MAX_LIST_ITEMS
            (kept if fits else excess).append(item)
        setattr(self.record, field.name, tuple(kept))
        return excess

    def limit_commands(self, field: fields.CommandListField) -> None:
        """Keep the commands whole, or else none of them. The body is no place for a hidden one."""
        commands = field.normalize([*map(clean_text, getattr(self.record, field.name))])
        if len(commands) > fields.MAX_LIST_ITEMS or any(len(c) > field.limit for c in commands):
            self.warn("checks_too_long", f"Its `{field.name}` are past our limits, and left out.")
            commands = []
        setattr(self.record, field.name, tuple(commands))

    def normalize(self) -> None:
        record = self.record
        title, body = clean_text(record.title).strip(), clean_text(record.body)
        record.title = clean_line(title, fields.MAX_TITLE) or _UNTITLED
        if title and record.title != title:
            body = f"{title}\n\n{body}".strip()
            self.warn("title_shortened", "Its whole title is the first line of its body.")
        if (
            record.category == "parked" and not record.status.isascii()
        ):  # our statuses must be ASCII
            record.labels += (f"status:{record.status}",)
        if excess := self.limit_labels():
            body = f"{body}\n\nMore labels: {', '.join(excess)}".strip()
            self.warn("labels_moved", "Labels past our limits are at the end of its body.")
        for field in fields.LISTS:
            if not getattr(record, field.name):
                continue
            if isinstance(field, fields.CommandListField):
                self.limit_commands(field)
            elif excess := self.limit_list(field):
                body = "\n".join([f"{body}\n\nMore of {field.name}:", *excess]).strip()
                self.warn("items_moved", f"Some of `{field.name}` is at the end of its body.")
        record.body, entries = body[: fields.MAX_BODY], list(record.history)
        if rest := body[fields.MAX_BODY :]:
            entries.append(TaskHistoryEntry("note", by=record.author or "", note=rest))
            self.warn("body_split", "The end of its long body is in its notes.")
        record.history = tuple(
            normalized for entry in entries for normalized in self.normalize_entry(entry)
        )
        record.aliases = tuple(clean_line(alias, _MAX_ID_LENGTH) for alias in record.aliases)
        record.author = _clean_optional(record.author)
        record.assignee = _clean_optional(record.assignee)
        record.status, record.parent = clean_text(record.status), _clean_optional(record.parent)
        record.after = tuple(map(clean_text, record.after))
        for scalar in fields.SCALARS:
            if (value := getattr(record, scalar.name)) is not None:
                setattr(record, scalar.name, _normalize_scalar(scalar, value))


def _is_valid_id(id: str) -> bool:
    return 0 < len(id) <= _MAX_ID_LENGTH and id.isprintable() and id == id.strip()


def _clean_issue(issue: ImportIssue) -> ImportIssue:
    id, where = issue.id and clean_line(issue.id, 200), issue.where and clean_text(issue.where)
    return replace(issue, reason=clean_text(issue.reason), id=id, where=where)


def _normalize_messages(parsed: ParsedBoard) -> None:
    for record in parsed.messages:
        record.where = clean_text(record.where)
        for name in record.TEXT_FIELDS:
            if isinstance(written := getattr(record, name), str):
                setattr(record, name, clean_text(written))
            elif written:
                setattr(record, name, tuple(map(clean_text, written)))


def normalize_board(parsed: ParsedBoard, progress: Progress) -> None:
    """Mask credentials, apply the limits and skip bad ids, in place. It is idempotent."""
    if not parsed.allows_secrets:
        masking.mask_board(parsed)
    kept: dict[str, TaskRecord] = {}
    duplicate_origins: dict[str, list[str]] = {}
    for count, record in enumerate(parsed.records, 1):
        record.where = clean_text(record.where)
        if not _is_valid_id(record.id):
            reason = f"Its id is not one line of up to {_MAX_ID_LENGTH} characters."
            parsed.skipped.append(ImportIssue("invalid_id", reason, record.id, record.where))
        elif (first := kept.setdefault(record.id.lower(), record)) is not record:
            reason = f"The same id is at {first.where}."
            parsed.skipped.append(ImportIssue("duplicate_id", reason, record.id, record.where))
            if clean_line(record.title, fields.MAX_TITLE) != first.title:
                duplicate_origins.setdefault(record.id.lower(), [first.where]).append(record.where)
        else:
            _RecordNormalizer(record, parsed.warnings).normalize()
        if count % 1000 == 0:
            progress("Checking", count, len(parsed.records))
    for record in kept.values() if duplicate_origins else ():
        if origins := duplicate_origins.get((record.parent or "").lower()):
            duplicate_ids.drop_ambiguous_parent(
                record, list(map(os.path.basename, origins)), parsed.warnings
            )
            _RecordNormalizer(record, parsed.warnings).normalize()
    _normalize_messages(parsed)
    parsed.tombstones = [tombstone for tombstone in parsed.tombstones if _is_valid_id(tombstone.id)]
    parsed.records, parsed.path = list(kept.values()), clean_text(parsed.path)
    parsed.skipped = [_clean_issue(issue) for issue in parsed.skipped]
    parsed.warnings = [_clean_issue(issue) for issue in parsed.warnings]
