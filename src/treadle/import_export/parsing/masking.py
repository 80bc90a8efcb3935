"""Mask credentials in a parsed board, by the same rules that refuse them in a note."""

from collections.abc import Callable
from functools import lru_cache

from treadle.board.fields import TEXTS
from treadle.import_export.message_records import AnyMessageRecord
from treadle.import_export.records import ImportIssue, ParsedBoard, TaskRecord
from treadle.privacy import credentials, findings, kingfisher, rules
from treadle.privacy.findings import MARKER
from treadle.util.text import map_strings

_NAME_FIELDS = (
    *("id", "status", "author", "assignee", "parent", "after"),
    *("labels", "aliases", *(field.name for field in TEXTS)),
)
_HISTORY_NAME_FIELDS = (
    "action",
    "by",
    "before",
    "after",
    "assignee",
    "former",
    "handoff",
    "fields",
)
_MIN_CREDENTIAL_LENGTH = 8
"""The length of the shortest credential together with its name, as in `pwd=1234`."""


def mask(text: str) -> str:
    if len(text) < _MIN_CREDENTIAL_LENGTH or rules.is_surely_clean(text):
        return text
    return findings.mask(text, findings.search(text, rules.find, kingfisher.find))


def is_masked(shown: str, whole: str) -> bool:
    """Return whether `shown` is `whole` with some parts withheld."""
    first, *parts = shown.split(MARKER)
    if not parts or not whole.startswith(first):
        return False
    at = len(first)
    for part in parts[:-1]:
        if (at := whole.find(part, at)) < 0:
            return False
        at += len(part)
    return whole[at:].endswith(parts[-1])


def equal_but_for_masking(text: str, other: str) -> bool:
    """Return whether the texts are equal apart from what one of them withholds."""
    return text == other or is_masked(text, other) or is_masked(other, text)


def _transform_fields(
    owner: object, names: tuple[str, ...], transform: Callable[[str], str]
) -> bool:
    """Transform these fields, each a text or a tuple of texts. Returns whether any changed."""
    changed = False
    for name in names:
        if old := getattr(owner, name):
            new = transform(old) if isinstance(old, str) else tuple(map(transform, old))
            if new != old:
                setattr(owner, name, new)
                changed = True
    return changed


def _transform_texts(
    parsed: ParsedBoard, change: Callable[[str], str]
) -> list[TaskRecord | AnyMessageRecord]:
    """Apply `change` to every text that is stored or reported. Returns the changed records."""
    change_name = lru_cache(maxsize=4096)(change)  # labels, people, statuses and files repeat

    def change_origin(where: str) -> str:
        path = where.rstrip("0123456789")
        return change_name(path) + where[len(path) :]

    def change_record(record: TaskRecord) -> bool:
        changed = _transform_fields(record, ("title", "body"), change)
        changed |= _transform_fields(record, _NAME_FIELDS, change_name)
        for entry in record.history:
            changed |= _transform_fields(entry, ("note", "why"), change)
            changed |= _transform_fields(entry, _HISTORY_NAME_FIELDS, change_name)
        if record.claim:
            changed |= _transform_fields(record.claim, ("repository", "touches"), change_name)
        return changed | _transform_fields(record, ("where",), change_origin)

    parsed.workflow = map_strings(parsed.workflow, change)
    parsed.tombstones = [
        tombstone for tombstone in parsed.tombstones if change(tombstone.id) == tombstone.id
    ]
    for issue in (*parsed.skipped, *parsed.warnings):
        _transform_fields(issue, ("reason", "id"), change_name)
        _transform_fields(issue, ("where",), change_origin)
    messages = (m for m in parsed.messages if _transform_fields(m, m.TEXT_FIELDS, change))
    return [*filter(change_record, parsed.records), *messages]


def mask_board(parsed: ParsedBoard) -> None:
    """Mask credentials in place, with a warning for each record.

    Call it before any text is cut or split, which could hide a credential from the rules.
    """
    for record in _transform_texts(parsed, mask):
        reason = "It seems to quote a credential, which is left out."
        parsed.warnings.append(ImportIssue("credential_withheld", reason, record.id, record.where))


def find_false_alarms(parsed: ParsedBoard) -> set[str]:
    """Return the values that would be masked whenever the board's texts are shown."""
    values: set[str] = set()

    def collect(text: str) -> str:
        values.update(credentials.find_values(text))
        return text

    _transform_texts(parsed, collect)
    return values
