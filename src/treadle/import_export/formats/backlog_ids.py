"""Resolve Backlog.md's ids.

They vary in case, padding and prefix, and are used again after archiving.
"""

import re
from collections import Counter, defaultdict

from treadle.import_export.parsing import duplicate_ids
from treadle.import_export.parsing.duplicate_ids import existing_at
from treadle.import_export.records import ImportIssue, TaskRecord

_ID = re.compile(r"(?:([^\W\d][\w-]{0,63}?)-)?([0-9]{1,18}(?:\.[0-9]{1,18}){0,9})")
_ORIGINAL_PREFIX = "task"
"""What every board's ids began with before the prefix was a setting."""

IdKey = tuple[str, str]


def _parse_id(id: str) -> IdKey:
    """Return an id's prefix and number: (`back`, `7.2`) for BACK-007.02."""
    match = _ID.fullmatch(id)
    if match is None:
        return id.lower(), ""
    return (match[1] or "").lower(), ".".join(str(int(part)) for part in match[2].split("."))


class IdResolver:
    """Resolves the ids and references of one board's records."""

    def __init__(self, records: list[TaskRecord], archived: set[str], prefix: str) -> None:
        """Index the records. Of those that share an id, the first keeps it.

        `archived` holds the paths of the archived records.
        """
        self._archived = archived
        self._records_by_key: defaultdict[IdKey, list[TaskRecord]] = defaultdict(list)
        for record in records:
            self._records_by_key[_parse_id(record.id)].append(record)
        used = Counter(p for p, number in self._records_by_key if number and p != "draft")
        self._prefix = prefix.lower() or max(used, key=used.__getitem__, default=_ORIGINAL_PREFIX)
        self._prefixes = list(dict.fromkeys([self._prefix, _ORIGINAL_PREFIX, ""]))

    def _records_with(self, key: IdKey) -> list[TaskRecord]:
        prefix, number = key
        for other in [prefix, *(self._prefixes if prefix in self._prefixes else [])]:
            if found := self._records_by_key.get((other, number)):
                return found
        return []

    def _prefer_same_archive_state(
        self, candidates: list[TaskRecord], referrer: TaskRecord
    ) -> list[str]:
        """Return the ids that a task may mean: archived ones if it is archived, else live ones."""
        is_archived = referrer.where in self._archived
        alike = [other for other in candidates if (other.where in self._archived) == is_archived]
        return [other.id for other in alike or candidates]

    def _blockers(self, key: IdKey, referrer: TaskRecord) -> list[str]:
        candidates = existing_at(self._records_with(key), referrer.updated or referrer.created)
        return self._prefer_same_archive_state(candidates, referrer)

    def _parents(self, key: IdKey, child: TaskRecord) -> list[str]:
        """Return the tasks that had the id when the child was created.

        An archived task's id may be reused.
        """
        candidates = [
            t for t in existing_at(self._records_with(key), child.created) if t is not child
        ]
        if child.created:
            earlier_times = [
                t.created for t in candidates if t.created and t.created < child.created
            ]
            reused_at = max(earlier_times, default=0)
            candidates = [
                candidate
                for candidate in candidates
                if candidate.where not in self._archived
                or (candidate.created or reused_at) >= reused_at
            ]
        return self._prefer_same_archive_state(candidates, child)

    def _set_aliases(self, key: IdKey, record: TaskRecord) -> None:
        prefix, number = key
        if not number:
            return
        spellings = {f"{prefix}-{number}"} if prefix else set()
        if prefix in self._prefixes:
            for other in self._prefixes:
                if self._records_with((other, number))[:1] == [record] and (other or "." in number):
                    digits = (number, record.id.rpartition("-")[2])
                    spellings |= {f"{other}-{each}".lstrip("-") for each in digits}
            is_first = self._records_with((self._prefix, number))[0] is record
            if is_first and re.fullmatch("[1-9][0-9]{0,8}", number):
                record.number = int(number)
        record.aliases = tuple(sorted(spellings - {record.id.lower()}))

    def _resolve_references(
        self, key: IdKey, record: TaskRecord, warnings: list[ImportIssue]
    ) -> None:
        if record.parent or "." in key[1]:
            parent_key = (
                _parse_id(record.parent) if record.parent else (key[0], key[1].rpartition(".")[0])
            )
            candidates = self._parents(parent_key, record)
            record.parent = candidates[0] if candidates else record.parent
            if candidates[1:]:
                duplicate_ids.drop_ambiguous_parent(record, candidates, warnings)
        after = (
            id
            for blocker in record.after
            for id in self._blockers(_parse_id(blocker), record) or [blocker]
        )
        record.after = tuple(dict.fromkeys(after))

    def resolve(self, warnings: list[ImportIssue]) -> None:
        """Make each id unique, and each reference an id."""
        taken = {records[0].id.lower() for records in self._records_by_key.values()}
        for key, (first, *others) in self._records_by_key.items():
            self._set_aliases(key, first)
            for record in others:
                duplicate_ids.give_unique_id(record, first, taken, warnings)
        for key, records in self._records_by_key.items():
            for record in records:
                self._resolve_references(key, record, warnings)
