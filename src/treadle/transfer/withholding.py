"""Leaving credentials out of a reading, by the rule that refuses them in a note."""

from collections.abc import Callable
from functools import lru_cache

from treadle.board.fields import TEXTS
from treadle.privacy import credentials, findings, library, rules
from treadle.privacy.findings import MARKER
from treadle.text import map_strings
from treadle.transfer.records import Reading, Record, Remark
from treadle.transfer.said import Message, Notice, Petition

_NAMES = (
    *("id", "status", "author", "assignee", "parent", "after"),
    *("labels", "aliases", *(field.name for field in TEXTS)),
)
_STEP_NAMES = ("action", "by", "before", "after", "assignee", "former", "handoff", "fields")
_SHORTEST = 8
"""No credential is shorter with the name that gives it away, as in `pwd=1234`."""


def mask(text: str) -> str:
    if len(text) < _SHORTEST or rules.is_plain(text):
        return text
    return findings.mask(text, findings.search(text, rules.find, library.find))


def is_masked(shown: str, whole: str) -> bool:
    """Whether `shown` is `whole` with some parts withheld."""
    first, *parts = shown.split(MARKER)
    if not parts or not whole.startswith(first):
        return False
    at = len(first)
    for part in parts[:-1]:
        if (at := whole.find(part, at)) < 0:
            return False
        at += len(part)
    return whole[at:].endswith(parts[-1])


def are_alike(text: str, other: str) -> bool:
    """Whether they are the same, apart from what one of them withholds."""
    return text == other or is_masked(text, other) or is_masked(other, text)


def _fields(owner: object, names: tuple[str, ...], masked: Callable[[str], str]) -> bool:
    """Mask these fields, each a text or a tuple of them. Returns whether any changed."""
    found = False
    for name in names:
        if was := getattr(owner, name):
            now = masked(was) if isinstance(was, str) else tuple(map(masked, was))
            if now != was:
                setattr(owner, name, now)
                found = True
    return found


def _apply(
    reading: Reading, change: Callable[[str], str]
) -> list[Record | Message | Notice | Petition]:
    """To every text that is stored or reported. Returns what it changed."""
    of_name = lru_cache(maxsize=4096)(change)  # labels, people, statuses and files repeat

    def of_place(where: str) -> str:
        path = where.rstrip("0123456789")
        return of_name(path) + where[len(path) :]

    def changes(record: Record) -> bool:
        found = _fields(record, ("title", "body"), change) | _fields(record, _NAMES, of_name)
        for step in record.past:
            found |= _fields(step, ("note", "why"), change) | _fields(step, _STEP_NAMES, of_name)
        if record.claim:
            found |= _fields(record.claim, ("repository", "touches"), of_name)
        return found | _fields(record, ("where",), of_place)

    reading.workflow = map_strings(reading.workflow, change)
    reading.tombstones = [stone for stone in reading.tombstones if change(stone.id) == stone.id]
    for remark in (*reading.skipped, *reading.warnings):
        _fields(remark, ("reason", "id"), of_name)
        _fields(remark, ("where",), of_place)
    talk = (said for said in reading.talk if _fields(said, said.SHARED, change))
    return [*filter(changes, reading.records), *talk]


def withhold(reading: Reading) -> None:
    """Call it before any text is cut or split, which could hide a credential from the rules."""
    for each in _apply(reading, mask):
        reason = "It seems to quote a credential, which is left out."
        reading.warnings.append(Remark("credential_withheld", reason, each.id, each.where))


def false_alarms(reading: Reading) -> set[str]:
    """The values that would be masked whenever the reading's texts are shown."""
    found: set[str] = set()

    def look(text: str) -> str:
        found.update(credentials.values_in(text))
        return text

    _apply(reading, look)
    return found
