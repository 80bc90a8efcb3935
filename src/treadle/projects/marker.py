"""The note in a clone's git directory that says which project it is, in each store.

It travels with the clone when that is moved, dies with it so that a successor at the same path
inherits nothing, and shows when one repository has been registered in two stores.
"""

import json
import os

from treadle import files
from treadle.store.database import Database


def path(common: str) -> str:
    return os.path.join(common, "treadle-stores.json")


def read(common: str) -> dict[str, dict[str, str]]:
    """`store` (its location), `project`, `repository` and perhaps `suffix`, by store id."""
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


def elsewhere(common: str, location: str) -> list[str]:
    """The other stores that hold a board for this clone, as far as can be seen from here."""
    here = os.path.realpath(location)
    stores = {entry["store"] for entry in read(common).values()}
    return sorted(
        store
        for store in stores
        if os.path.realpath(store) != here and ("://" in store or os.path.exists(store))
    )


def write(common: str, db: Database, project: str, repository: str, suffix: str = "") -> None:
    entries = read(common)
    entry = {"store": db.location, "project": project, "repository": repository}
    entry |= {"suffix": suffix} if suffix else {}
    if entries.get(db.id) != entry:
        entries = {store: old for store, old in entries.items() if old["store"] != db.location}
        files.replace(path(common), json.dumps(entries | {db.id: entry}, indent=1).encode())


def retire(common: str, db: Database) -> None:
    """The project has left that store: it is no second board, but can still say where it went."""
    entries = read(common)
    if db.id in entries:
        entries[db.id]["store"] = ""
        files.replace(path(common), json.dumps(entries, indent=1).encode())
