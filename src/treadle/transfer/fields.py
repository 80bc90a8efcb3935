"""The fields of another tool's JSON record, however they are spelled, and the body they make."""

import json
import re
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from typing import Any

from treadle import dates
from treadle.text import map_strings, with_lf
from treadle.transfer.records import Remark

_PRIORITIES = {
    **{f"{prefix}{level}": level for level in range(5) for prefix in ("", "p")},
    "critical": 0,
    "high": 1,
    "medium": 2,
    "low": 3,
    "backlog": 4,
}
_UNSET_DATE = "0001-01-01"  # how Go writes a time that was not set


@lru_cache(maxsize=1024)
def word(name: str) -> str:
    """What `in_progress`, `In Progress` and `inProgress` have in common."""
    return re.sub(r"[\s-]|(?<=.)_", "", name).lower()


def folded(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {word(key): value for key, value in fields.items()}


def text(value: object) -> str:
    if isinstance(value, str):
        return with_lf(value).strip()
    if isinstance(value, dict | list | bool):
        return json.dumps(map_strings(value, with_lf), ensure_ascii=False) if value else ""
    return "" if value is None else str(value)


def flag(value: object) -> bool:
    return bool(value) and text(value).lower() in ("true", "1", "yes", "y")


def items(value: object) -> list[Any]:
    """A list, or one value that was written without its brackets."""
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def names(value: object) -> list[str]:
    found = value.split(",") if isinstance(value, str) else items(value)
    return [name for item in found if (name := text(item))]


def priority(value: object, warnings: list[Remark], id: str, where: str) -> int | None:
    written = text(value)
    level = _PRIORITIES.get(written.lower().removesuffix(".0"))
    if written and level is None:
        reason = f"The priority {written[:60]!r} is unknown, so it has the default."
        warnings.append(Remark("invalid_priority", reason, id, where))
    return level


def read_date(
    value: object, warnings: list[Remark], id: str | None, where: str, *, day_first: bool = False
) -> int | None:
    """Parse a date, and warn of one that is there and cannot be used."""
    if not value:
        return None
    found = dates.parse(value, day_first=day_first)
    if found is None and (written := str(value).strip()) and not written.startswith(_UNSET_DATE):
        reason = (
            f"The date {written[:60]!r} is unreadable or ambiguous, so it was left out."
            " Write it as YYYY-MM-DD."
        )
        warnings.append(Remark("invalid_date", reason, id, where))
    return found


@lru_cache(maxsize=1024)
def _caption(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", key).strip().capitalize()


def section(heading: str, content: str) -> str:
    return f"## {heading}\n\n{content}" if content else ""


def joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def body(fields: Mapping[str, Any], headings: Mapping[str, str], used: Container[str]) -> str:
    """The description, the fields that have `headings`, then a list of all that are not `used`."""
    prose, others = {}, []
    for key, value in fields.items():
        name = word(key)
        if name in used or not (written := text(value)):
            continue
        if name in headings or name == "description":
            prose[name] = written
        else:
            others.append(f"- {_caption(key)}: " + written.replace("\n", "\n  "))
    parts = [section(heading, prose[name]) for name, heading in headings.items() if name in prose]
    rest = section("Other fields", "\n".join(sorted(others)))
    return joined([prose.get("description", ""), *parts, rest])
