"""The folders on this disk that hold a project's files."""

import os

from treadle.git import layout
from treadle.projects.resolve import git_folder
from treadle.remote import checkouts
from treadle.store.database import Database


def of_project(db: Database, project: str) -> set[str]:
    """Every worktree of every clone."""
    rows = db.query("SELECT common, main FROM clones WHERE project = ?", project)
    rows = [row for row in rows if not checkouts.is_afar(row["common"])]
    linked = (layout.linked_worktrees(git_folder(row["common"])) for row in rows)
    return {row["main"] for row in rows}.union(*linked)


def beside(root: str | None) -> set[str]:
    """Every worktree of the one clone."""
    checkout = layout.locate(root, "") if root else None
    return {checkout.main(), *layout.linked_worktrees(checkout.common)} if checkout else set()


def spellings(root: str, folder: str) -> set[str]:
    """The caller's own checkout, also as the links on the way to its `folder` spell it."""
    found = {root}
    for spelled in (folder, os.environ.get("PWD", "")):
        while os.path.isabs(spelled) and spelled not in (root, os.path.dirname(spelled)):
            if not spelled.startswith(root + os.sep) and os.path.realpath(spelled) == root:
                found.add(spelled)
            spelled = os.path.dirname(spelled)
    return found
