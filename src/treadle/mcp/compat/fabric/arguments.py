"""Argument types that several Fabric tools share, and their conversion to text."""

from typing import Annotated, Literal

import msgspec

from treadle.operations.core import arguments as a

TaskId = Annotated[str, a.NAME, "such as T-0001"]
Minutes = Annotated[int | None, "idle time until expiry: 30 by default, 240 at most"]
Offset = Annotated[int, a.Between(0, 2**31), "as `rest` gives it"]
_REFERENCE = a.SharedText(300, lines=True, blank=True)


# Subclasses have comments, since a docstring would be sent in the tool's schema.
class StrictStruct(msgspec.Struct, forbid_unknown_fields=True, rename="camel"):
    """A nested argument, with camelCase keys and no unknown ones."""


class Origin(StrictStruct):  # where the idea for a task came from
    kind: Literal["observation", "person", "task", "document", "memory"]
    ref: Annotated[str, msgspec.Meta(max_length=_REFERENCE.limit)]

    def __post_init__(self) -> None:
        self.ref = _REFERENCE("origin", self.ref)


class Source(StrictStruct):  # a row of a backlog file
    repository: str
    path: str
    id: str


def format_origin(origin: Origin | None) -> str | None:
    """Format an origin as the body of a new task."""
    return f"Origin ({origin.kind}): {origin.ref}" if origin else None


def format_source(source: Source | None) -> str | None:
    """Format a backlog row as a task's source, `repository:path#id`."""
    return f"{source.repository}:{source.path}#{source.id}" if source else None


def parse_source(link: str | None) -> dict[str, str] | None:
    """Split a task's source into Fabric's `repository`, `path` and `id`."""
    if link is None:
        return None
    file, _, row = link.rpartition("#")
    repository, _, path = file.rpartition(":")
    return {"repository": repository, "path": path, "id": row}


def append_details(text: str, details: list[tuple[str, object]]) -> str:
    """Append a `Name: value` line to the text for each detail that Treadle has no field for."""
    lines = [f"{name}: {' '.join(str(value).split())}" for name, value in details if value]
    return "\n".join([text, "", *lines]) if lines else text
