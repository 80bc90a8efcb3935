"""The marker file in a clone's git directory, which names its project in each store.

It moves with the clone, is deleted with it so that a new clone at the same path inherits nothing,
and shows when one repository has been registered in two stores.
"""

import json
import os

from treadle.store.database import Database
from treadle.util import files


def path(common: str) -> str:
    return os.path.join(common, "treadle-stores.json")


def read(common: str) -> dict[str, dict[str, str]]:
    """Return entries by store id: `store` (location), `project`, `repository`, any `suffix`."""
    try:
        with open(path(common), "rb") as file:
            entries = json.loads(file.read())
        return {
            store: {name: str(entry[name]) for name in ("store", "project", "repository")}
            | ({"suffix": str(entry["suffix"])} if "suffix" in entry else {})
            for store, entry in entries.items()
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def other_stores(common: str, store_location: str) -> list[str]:
    """Return the other stores with a board for this clone, as far as can be seen from here."""
    here = os.path.realpath(store_location)
    stores = {entry["store"] for entry in read(common).values()}
    return sorted(
        store
        for store in stores
        if os.path.realpath(store) != here and ("://" in store or os.path.exists(store))
    )


def write(common: str, db: Database, project: str, repository: str, suffix: str = "") -> None:
    """Write this store's entry, replacing that of any earlier store at the same location."""
    entries = read(common)
    entry = {"store": db.location, "project": project, "repository": repository}
    entry |= {"suffix": suffix} if suffix else {}
    if entries.get(db.id) != entry:
        entries = {store: old for store, old in entries.items() if old["store"] != db.location}
        files.write_atomically(
            path(common), json.dumps(entries | {db.id: entry}, indent=1).encode()
        )


def mark_moved(common: str, db: Database) -> None:
    """Mark that the project has left this store.

    The store no longer counts as a second board, but can still report where the project went.
    """
    entries = read(common)
    if db.id in entries:
        entries[db.id]["store"] = ""
        files.write_atomically(path(common), json.dumps(entries, indent=1).encode())
