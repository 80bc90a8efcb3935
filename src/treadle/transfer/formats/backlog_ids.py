"""Backlog.md's ids, which vary in case, padding and prefix, and are used again after archiving."""

import re
from collections import Counter, defaultdict

from treadle.transfer import twins
from treadle.transfer.records import Record, Remark

_ID = re.compile(r"(?:([^\W\d][\w-]{0,63}?)-)?([0-9]{1,18}(?:\.[0-9]{1,18}){0,9})")
_FIRST_PREFIX = "task"
"""What every board's ids began with before the prefix was a setting."""

Key = tuple[str, str]


def _key(id: str) -> Key:
    """(`back`, `7.2`) for BACK-007.02."""
    match = _ID.fullmatch(id)
    if match is None:
        return id.lower(), ""
    return (match[1] or "").lower(), ".".join(str(int(part)) for part in match[2].split("."))


class Ids:
    def __init__(self, records: list[Record], archived: set[str], prefix: str) -> None:
        """Of `records` with one id the first keeps it. `archived` holds the `where` of some."""
        self._archived = archived
        self._claims: defaultdict[Key, list[Record]] = defaultdict(list)
        for record in records:
            self._claims[_key(record.id)].append(record)
        used = Counter(p for p, number in self._claims if number and p != "draft")
        self._prefix = prefix.lower() or max(used, key=used.__getitem__, default=_FIRST_PREFIX)
        self._prefixes = list(dict.fromkeys([self._prefix, _FIRST_PREFIX, ""]))

    def _claimants(self, key: Key) -> list[Record]:
        prefix, number = key
        for other in [prefix, *(self._prefixes if prefix in self._prefixes else [])]:
            if found := self._claims.get((other, number)):
                return found
        return []

    def _alike(self, found: list[Record], by: Record) -> list[str]:
        """An archived task means its archived namesake, and any other task a live one."""
        is_archived = by.where in self._archived
        alike = [other for other in found if (other.where in self._archived) == is_archived]
        return [other.id for other in alike or found]

    def _blockers(self, key: Key, by: Record) -> list[str]:
        return self._alike(twins.existing(self._claimants(key), by.updated or by.created), by)

    def _parents(self, key: Key, child: Record) -> list[str]:
        """Those that had the id when the child was made. An archived task gives its id up."""
        found = [t for t in twins.existing(self._claimants(key), child.created) if t is not child]
        if child.created:
            made = [t.created for t in found if t.created and t.created < child.created]
            passed_on = max(made, default=0)
            found = [
                twin
                for twin in found
                if twin.where not in self._archived or (twin.created or passed_on) >= passed_on
            ]
        return self._alike(found, child)

    def _name(self, key: Key, record: Record) -> None:
        prefix, number = key
        if not number:
            return
        spellings = {f"{prefix}-{number}"} if prefix else set()
        if prefix in self._prefixes:
            for other in self._prefixes:
                if self._claimants((other, number))[:1] == [record] and (other or "." in number):
                    digits = (number, record.id.rpartition("-")[2])
                    spellings |= {f"{other}-{each}".lstrip("-") for each in digits}
            is_first = self._claimants((self._prefix, number))[0] is record
            if is_first and re.fullmatch("[1-9][0-9]{0,8}", number):
                record.number = int(number)
        record.aliases = tuple(sorted(spellings - {record.id.lower()}))

    def _link(self, key: Key, record: Record, warnings: list[Remark]) -> None:
        if record.parent or "." in key[1]:
            above = _key(record.parent) if record.parent else (key[0], key[1].rpartition(".")[0])
            found = self._parents(above, record)
            record.parent = found[0] if found else record.parent
            if found[1:]:
                twins.leave_without_parent(record, found, warnings)
        after = (id for to in record.after for id in self._blockers(_key(to), record) or [to])
        record.after = tuple(dict.fromkeys(after))

    def settle(self, warnings: list[Remark]) -> None:
        """Make each id unique, and each reference an id."""
        taken = {claims[0].id.lower() for claims in self._claims.values()}
        for key, (first, *others) in self._claims.items():
            self._name(key, first)
            for record in others:
                twins.rename(record, first, taken, warnings)
        for key, claims in self._claims.items():
            for record in claims:
                self._link(key, record, warnings)
