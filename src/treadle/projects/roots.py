"""The folders on this disk that hold a project's files."""

import os

from treadle.git import layout
from treadle.projects.resolve import Place
from treadle.store.database import Database


def roots(db: Database, place: Place, folder: str) -> set[str]:
    """Every worktree of every clone, and the caller's own as links may spell it."""
    found = set()
    for row in db.query("SELECT common, main FROM clones WHERE project = ?", place.project):
        found |= {row["main"], *layout.linked_worktrees(row["common"])}
    if place.clone:
        root = place.clone.checkout.root
        found.add(root)
        for spelled in (folder, os.environ.get("PWD", "")):
            while os.path.isabs(spelled) and spelled not in (root, os.path.dirname(spelled)):
                if not spelled.startswith(root + os.sep) and os.path.realpath(spelled) == root:
                    found.add(spelled)
                spelled = os.path.dirname(spelled)
    return found
