"""Where an entry may go unasked: to its own project, or to all if it is marked so.

The index has one text for each entry's audience, and a caller has the list of those it is in.
"""

from __future__ import annotations

import os

from treadle.memory.folder import short_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from treadle.git.layout import Checkout
    from treadle.memory.entries import Entry
    from treadle.store.database import Row

ALL = "all"
UNFILED = "unfiled"
"""Of an entry that does not say where it is from, as one written by hand."""


def _of_project(name: str, source: str = "") -> str:
    return f"{source}/{name.lower()}"


def source_of(checkout: Checkout | None, cwd: str | None) -> str:
    """Tells a folder that is in no project yet from its namesakes, one of which may become one."""
    if checkout:
        return short_hash(checkout.origin() or checkout.common)
    return short_hash(os.path.join(cwd or "", ".git"))


def of_entry(entry: Entry) -> str:
    if entry.is_for_all:
        return ALL
    if entry.filed_under:
        return _of_project(entry.filed_under, entry.header.word("source_hash"))
    return UNFILED


def sources_of(clones: list[Row]) -> set[str]:
    return {short_hash(each) for row in clones for each in (row["origin"], row["common"]) if each}


def of_caller(names: Collection[str], sources: Collection[str], *, takes_unfiled: bool) -> set[str]:
    own = {_of_project(name, source) for name in names for source in ("", *sources)}
    return {ALL, *own, *([UNFILED] if takes_unfiled else [])}
