"""Read the fields of another tool's JSON record, however spelled, and build a body."""

import json
import re
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from typing import Any

from treadle.import_export.records import ImportIssue
from treadle.util import dates
from treadle.util.text import map_strings, normalize_newlines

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
def normalize_key(name: str) -> str:
    """Reduce `in_progress`, `In Progress` and `inProgress` to one spelling."""
    return re.sub(r"[\s-]|(?<=.)_", "", name).lower()


def normalize_keys(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {normalize_key(key): value for key, value in fields.items()}


def as_text(value: object) -> str:
    if isinstance(value, str):
        return normalize_newlines(value).strip()
    if isinstance(value, dict | list | bool):
        return (
            json.dumps(map_strings(value, normalize_newlines), ensure_ascii=False) if value else ""
        )
    return "" if value is None else str(value)


def as_flag(value: object) -> bool:
    return bool(value) and as_text(value).lower() in ("true", "1", "yes", "y")


def as_list(value: object) -> list[Any]:
    """Return a list as it is, and wrap one value that was written without its brackets."""
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def as_names(value: object) -> list[str]:
    """Return the non-empty texts of a list, or of a string with commas."""
    items = value.split(",") if isinstance(value, str) else as_list(value)
    return [name for item in items if (name := as_text(item))]


def parse_priority(value: object, warnings: list[ImportIssue], id: str, where: str) -> int | None:
    """Return a priority from 0 to 4, or None. An unknown one adds a warning."""
    written = as_text(value)
    level = _PRIORITIES.get(written.lower().removesuffix(".0"))
    if written and level is None:
        reason = f"The priority {written[:60]!r} is unknown, so it has the default."
        warnings.append(ImportIssue("invalid_priority", reason, id, where))
    return level


def read_date(
    value: object,
    warnings: list[ImportIssue],
    id: str | None,
    where: str,
    *,
    day_first: bool = False,
) -> int | None:
    """Parse a date, and warn if it is present but invalid."""
    if not value:
        return None
    parsed = dates.parse(value, day_first=day_first)
    if parsed is None and (written := str(value).strip()) and not written.startswith(_UNSET_DATE):
        reason = (
            f"The date {written[:60]!r} is unreadable or ambiguous, so it was left out."
            " Write it as YYYY-MM-DD."
        )
        warnings.append(ImportIssue("invalid_date", reason, id, where))
    return parsed


@lru_cache(maxsize=1024)
def _caption(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", key).strip().capitalize()


def format_section(heading: str, content: str) -> str:
    return f"## {heading}\n\n{content}" if content else ""


def join_paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def build_body(fields: Mapping[str, Any], headings: Mapping[str, str], used: Container[str]) -> str:
    """Build a task's body from a record's fields.

    First comes the description, then the fields that have `headings`, then a list of all others
    that are not `used`.
    """
    prose, others = {}, []
    for key, value in fields.items():
        name = normalize_key(key)
        if name in used or not (written := as_text(value)):
            continue
        if name in headings or name == "description":
            prose[name] = written
        else:
            others.append(f"- {_caption(key)}: " + written.replace("\n", "\n  "))
    parts = [
        format_section(heading, prose[name]) for name, heading in headings.items() if name in prose
    ]
    rest = format_section("Other fields", "\n".join(sorted(others)))
    return join_paragraphs([prose.get("description", ""), *parts, rest])
