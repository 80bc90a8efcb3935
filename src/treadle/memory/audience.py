"""Audiences: which projects get an entry automatically, without searching for it.

An entry goes to its own project, or to all if it is marked so. The index stores one audience string
for each entry, and a caller has the set of audiences that it belongs to.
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
"""The audience of an entry that names no project, such as one written by hand."""


def _project_audience(name: str, source: str = "") -> str:
    return f"{source}/{name.lower()}"


def source_hash(checkout: Checkout | None, cwd: str | None) -> str:
    """Return a hash that identifies a folder that is in no project yet.

    It distinguishes folders with the same name, one of which may become a project.
    """
    if checkout:
        return short_hash(checkout.origin() or checkout.common_dir)
    return short_hash(os.path.join(cwd or "", ".git"))


def entry_audience(entry: Entry) -> str:
    """Return the audience string that the index stores for an entry."""
    if entry.is_for_all_projects:
        return ALL
    if entry.project_label:
        return _project_audience(entry.project_label, entry.header.word("source_hash"))
    return UNFILED


def clone_source_hashes(clones: list[Row]) -> set[str]:
    """Return the source hashes of the clones' origins and git directories."""
    return {
        short_hash(source) for row in clones for source in (row["origin"], row["common"]) if source
    }


def caller_audiences(
    names: Collection[str], sources: Collection[str], *, includes_unfiled: bool
) -> set[str]:
    """Return the audiences of a caller with these project names and source hashes."""
    project_audiences = {
        _project_audience(name, source) for name in names for source in ("", *sources)
    }
    return {ALL, *project_audiences, *([UNFILED] if includes_unfiled else [])}
