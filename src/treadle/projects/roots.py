"""The folders on this disk that hold a project's files."""

import os

from treadle.git import layout
from treadle.projects.resolve import git_dir_for_key
from treadle.remote import checkouts
from treadle.store.database import Database


def project_roots(db: Database, project: str) -> set[str]:
    """Return the root of every worktree of each of the project's clones on this machine."""
    rows = db.query("SELECT common, main FROM clones WHERE project = ?", project)
    rows = [row for row in rows if not checkouts.is_remote_path(row["common"])]
    linked = (layout.linked_worktrees(git_dir_for_key(row["common"])) for row in rows)
    return {row["main"] for row in rows}.union(*linked)


def clone_roots(root: str | None) -> set[str]:
    """Return the root of every worktree of the clone that `root` belongs to."""
    checkout = layout.find_checkout(root, "") if root else None
    if checkout is None:
        return set()
    return {checkout.main_root(), *layout.linked_worktrees(checkout.common_dir)}


def root_aliases(root: str, folder: str) -> set[str]:
    """Return the caller's root, and any path to it through links on the way to `folder`."""
    aliases = {root}
    for path in (folder, os.environ.get("PWD", "")):
        while os.path.isabs(path) and path not in (root, os.path.dirname(path)):
            if not path.startswith(root + os.sep) and os.path.realpath(path) == root:
                aliases.add(path)
            path = os.path.dirname(path)
    return aliases
