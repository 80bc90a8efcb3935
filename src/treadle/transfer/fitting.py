"""Bringing records within the board's limits. What is too long is moved, never dropped."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from treadle.board import fields, limits
from treadle.text import storable, with_lf
from treadle.transfer import people, twins, withholding
from treadle.transfer.files import Progress
from treadle.transfer.records import Reading, Record, Remark, Step

_LONGEST_ID = 80
_UNTITLED = "(no title)"


def text(written: str) -> str:
    """Such as both engines take, and with LF alone ending its lines."""
    if "\r" in written:
        written = with_lf(written).replace("\r", "\n")
    return (written if written.isascii() else storable(written)).replace("\0", "\ufffd")


def _text_of(written: str | None) -> str | None:
    return written and text(written)


def line(written: str, most: int) -> str:
    written = text(written).strip()
    if not written.isprintable():
        written = " ".join(written.splitlines())
    return written if len(written) <= most else written[: most - 1].rstrip() + "…"


@lru_cache(maxsize=256)
def _word(written: str) -> str:
    return re.sub(r"[^\w-]+", "-", written)[:64]


def _pieces(written: str, size: int) -> Iterator[str]:
    return (written[at : at + size] for at in range(0, len(written), size))


def _fit_scalar(field: fields.Field, value: Any) -> object:
    """Shorten a text to its limit, and drop a word that is none of the choices."""
    if isinstance(field, fields.Choice):
        return value if value in field.choices else None
    return line(value, field.limit) if isinstance(field, fields.Text) else value


class _Fitter:
    def __init__(self, record: Record, warnings: list[Remark]) -> None:
        self.record, self.warnings = record, warnings

    def warn(self, code: str, reason: str) -> None:
        self.warnings.append(Remark(code, reason, self.record.id, self.record.where))

    def step(self, step: Step) -> Iterator[Step]:
        step.action, step.by = _word(step.action) or "note", people.shown(step.by)
        step.assignee = step.assignee and people.shown(step.assignee)
        step.former = step.former and people.shown(step.former)
        step.fields = tuple(map(_word, step.fields))
        step.why = _text_of(step.why)
        step.handoff = step.handoff and line(step.handoff, limits.HANDOFF_NAME)
        step.before, step.after = _text_of(step.before), _text_of(step.after)
        first, *rest = [*_pieces(text(step.note), limits.NOTE)] if step.note else [None]
        step.note = first
        yield step
        yield from (Step("note", step.at, step.by, note=piece) for piece in rest)

    def labels(self) -> list[str]:
        """Returns those that are left over."""
        labels = dict.fromkeys(line(label, limits.BODY) for label in self.record.labels)
        kept = [label for label in labels if 0 < len(label) <= limits.LABEL][: limits.LABELS]
        self.record.labels = tuple(sorted(kept))
        return [label for label in labels if label and label not in kept]

    def fit_list(self, field: fields.TextList) -> list[str]:
        """Keep the items that are within the limits, and return the others."""
        kept: list[str] = []
        left: list[str] = []
        for item in filter(None, (line(i, limits.BODY) for i in getattr(self.record, field.name))):
            fits = len(item) <= field.limit and len(kept) < limits.LIST_ITEMS
            (kept if fits else left).append(item)
        setattr(self.record, field.name, tuple(kept))
        return left

    def fit(self) -> None:
        record = self.record
        title, body = text(record.title).strip(), text(record.body)
        record.title = line(title, limits.TITLE) or _UNTITLED
        if title and record.title != title:
            body = f"{title}\n\n{body}".strip()
            self.warn("title_shortened", "Its whole title is the first line of its body.")
        if record.stage == "parked" and not record.status.isascii():  # which ours have to be
            record.labels += (f"status:{record.status}",)
        if left := self.labels():
            body = f"{body}\n\nMore labels: {', '.join(left)}".strip()
            self.warn("labels_moved", "Labels past our limits are at the end of its body.")
        for field in fields.LISTS:
            if left := self.fit_list(field):
                body = "\n".join([f"{body}\n\nMore of {field.name}:", *left]).strip()
                self.warn("items_moved", f"Some of `{field.name}` is at the end of its body.")
        record.body, past = body[: limits.BODY], list(record.past)
        if rest := body[limits.BODY :]:
            past.append(Step("note", by=record.author or "", note=rest))
            self.warn("body_split", "The end of its long body is in its notes.")
        record.past = tuple(fitted for step in past for fitted in self.step(step))
        record.aliases = tuple(line(alias, _LONGEST_ID) for alias in record.aliases)
        record.author, record.assignee = _text_of(record.author), _text_of(record.assignee)
        record.status, record.parent = text(record.status), _text_of(record.parent)
        record.after = tuple(map(text, record.after))
        for scalar in fields.SCALARS:
            if (value := getattr(record, scalar.name)) is not None:
                setattr(record, scalar.name, _fit_scalar(scalar, value))


def _is_usable(id: str) -> bool:
    return 0 < len(id) <= _LONGEST_ID and id.isprintable() and id == id.strip()


def _storable(remark: Remark) -> Remark:
    id, where = remark.id and line(remark.id, 200), remark.where and text(remark.where)
    return replace(remark, reason=text(remark.reason), id=id, where=where)


def _fit_talk(reading: Reading) -> None:
    for said in reading.talk:
        said.where = text(said.where)
        for name in said.SHARED:
            if isinstance(written := getattr(said, name), str):
                setattr(said, name, text(written))
            elif written:
                setattr(said, name, tuple(map(text, written)))


def fit(reading: Reading, progress: Progress) -> None:
    """Doing it again changes nothing."""
    if not reading.allows_secrets:
        withholding.withhold(reading)
    kept: dict[str, Record] = {}
    shared: dict[str, list[str]] = {}
    for count, record in enumerate(reading.records, 1):
        record.where = text(record.where)
        if not _is_usable(record.id):
            reason = f"Its id is not one line of up to {_LONGEST_ID} characters."
            reading.skipped.append(Remark("invalid_id", reason, record.id, record.where))
        elif (first := kept.setdefault(record.id.lower(), record)) is not record:
            reason = f"The same id is at {first.where}."
            reading.skipped.append(Remark("duplicate_id", reason, record.id, record.where))
            if line(record.title, limits.TITLE) != first.title:
                shared.setdefault(record.id.lower(), [first.where]).append(record.where)
        else:
            _Fitter(record, reading.warnings).fit()
        if count % 1000 == 0:
            progress("Checking", count, len(reading.records))
    for record in kept.values() if shared else ():
        if places := shared.get((record.parent or "").lower()):
            twins.leave_without_parent(
                record, list(map(os.path.basename, places)), reading.warnings
            )
            _Fitter(record, reading.warnings).fit()
    _fit_talk(reading)
    reading.tombstones = [stone for stone in reading.tombstones if _is_usable(stone.id)]
    reading.records, reading.path = list(kept.values()), text(reading.path)
    reading.skipped = [_storable(remark) for remark in reading.skipped]
    reading.warnings = [_storable(remark) for remark in reading.warnings]
