"""The folders on this disk that hold a project's files."""

import os

from treadle.git import layout
from treadle.store.database import Database


def of_project(db: Database, project: str) -> set[str]:
    """Every worktree of every clone."""
    rows = db.query("SELECT common, main FROM clones WHERE project = ?", project)
    return {root for row in rows for root in (row["main"], *layout.linked_worktrees(row["common"]))}


def spellings(root: str, folder: str) -> set[str]:
    """The caller's own checkout, also as the links on the way to its `folder` spell it."""
    found = {root}
    for spelled in (folder, os.environ.get("PWD", "")):
        while os.path.isabs(spelled) and spelled not in (root, os.path.dirname(spelled)):
            if not spelled.startswith(root + os.sep) and os.path.realpath(spelled) == root:
                found.add(spelled)
            spelled = os.path.dirname(spelled)
    return found
