"""A reviewer's rulings on a task's acceptance criteria."""

from collections.abc import Sequence
from typing import Literal

import msgspec

_MAX_WHY_CHARS = 1_000


class _Ruling(msgspec.Struct):
    """One item of `criteria` in a reviewer's answer."""

    number: int
    ruling: Literal["met", "unmet"]
    why: str | None = None


class Rulings:
    """The rulings in an answer, as findings.

    An item that is not a valid ruling is ignored. Of two on one criterion, `unmet` counts.
    """

    def __init__(self, items: object, criteria: Sequence[str]) -> None:
        by_number: dict[int, _Ruling] = {}
        for item in items if isinstance(items, list) else ():
            try:
                ruling = msgspec.convert(item, _Ruling, strict=False)
            except (msgspec.ValidationError, UnicodeError):
                continue
            if ruling.ruling == "unmet" or ruling.number not in by_number:
                by_number[ruling.number] = ruling
        self.met: list[str] = []
        self.unmet: list[str] = []
        self.unruled: list[str] = []
        """The numbers of the criteria that have no ruling."""
        for number, criterion in enumerate(criteria, 1):
            if given := by_number.get(number):
                why = (given.why or "")[:_MAX_WHY_CHARS]
                finding = f"Criterion {number} is {given.ruling}: {criterion}\n{why}".strip()
                (self.met if given.ruling == "met" else self.unmet).append(finding)
            else:
                self.unruled.append(str(number))
