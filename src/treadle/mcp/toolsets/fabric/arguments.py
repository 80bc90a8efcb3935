"""Arguments that several tools take, and the text or link that each becomes."""

from typing import Annotated, Literal

import msgspec

from treadle.operations import arguments as a

TaskId = Annotated[str, a.NAME, "such as T-0001"]
Minutes = Annotated[int | None, "idle time until it lapses: 30 by default, 240 at most"]
Offset = Annotated[int, a.Between(0, 2**31), "as `rest` gives it"]
_REFERENCE = a.Shared(300, lines=True, blank=True)


class Strict(msgspec.Struct, forbid_unknown_fields=True, rename="camel"):
    pass


class Origin(Strict):
    kind: Literal["observation", "person", "task", "document", "memory"]
    ref: Annotated[str, msgspec.Meta(max_length=_REFERENCE.limit)]

    def __post_init__(self) -> None:
        self.ref = _REFERENCE("origin", self.ref)


class Source(Strict):
    repository: str
    path: str
    id: str


def body(origin: Origin | None) -> str | None:
    return f"Origin ({origin.kind}): {origin.ref}" if origin else None


def link(source: Source | None) -> str | None:
    return f"{source.repository}:{source.path}#{source.id}" if source else None


def unlink(link: str | None) -> dict[str, str] | None:
    if link is None:
        return None
    file, _, row = link.rpartition("#")
    repository, _, path = file.rpartition(":")
    return {"repository": repository, "path": path, "id": row}


def with_details(text: str, details: list[tuple[str, object]]) -> str:
    """What we have no field for goes under the text, a line each."""
    lines = [f"{name}: {' '.join(str(value).split())}" for name, value in details if value]
    return "\n".join([text, "", *lines]) if lines else text
