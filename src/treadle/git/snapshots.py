"""Build commits from a checkout's files, without changing its index, HEAD or branches."""

import os
from collections.abc import Iterable

from treadle.git.repository import BIG_FILE_BYTES, FALLBACK_IDENTITY, PathChange, Repository
from treadle.util import files

_NO_FILE = "0 {} 0\t{}\0"


def commit(repository: Repository, tree: str, parent: str, message: str) -> str:
    """Create an unsigned commit as Treadle. The same arguments give the same commit."""
    when = repository.run_text("log", "-1", "--no-show-signature", "--format=%cI", parent, "--")
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), when)
    return repository.commit(tree, [parent], message, sign=False, author=FALLBACK_IDENTITY | dates)


def _edit_tree(repository: Repository, start: str, *edits: tuple[tuple[str, ...], str]) -> str:
    """Return the tree of `start` after these calls of `git update-index`, each with its input."""
    with files.temporary_folder() as folder:
        index = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
        options = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
        repository.run("read-tree", start, variables=index, options=options)
        for arguments, text in edits:
            if text:
                command = ("update-index", "-z", *arguments)
                repository.run(*command, stdin=os.fsencode(text), variables=index, options=options)
        return repository.run("write-tree", variables=index, options=options).decode().strip()


def _is_nested(root: str, path: str) -> bool:
    """Return whether a path is, or is in, a repository below the root."""
    while len(path) > len(root):
        if os.path.lexists(os.path.join(path, ".git")):
            return True
        path = os.path.dirname(path)
    return False


def tree_with_files(
    repository: Repository, start: str, paths: Iterable[str]
) -> tuple[str, list[str]]:
    """Return the tree of `start` with these paths as they now are in the checkout.

    Also returns the paths that were skipped: large files, and what is in nested repositories.
    """
    skipped = []
    root, missing, present = os.path.realpath(repository.root), "", ""
    for path in paths:
        full = os.path.join(root, os.path.normpath(path))
        folder = os.path.dirname(full)
        is_file = (os.path.islink(full) or os.path.isfile(full)) and os.path.realpath(
            folder
        ) == folder
        if _is_nested(root, full) or (is_file and os.lstat(full).st_size > BIG_FILE_BYTES):
            skipped.append(path)
        elif is_file:
            present += f"{path}\0"
        else:
            missing += f"{path}\0"
    adding = ("--add", "--remove", "--replace", "--stdin")
    removing = ("--force-remove", "--stdin")
    return _edit_tree(repository, start, (removing, missing), (adding, present)), skipped


def tree_without_changes(repository: Repository, start: str, changes: list[PathChange]) -> str:
    """Return the tree of `start` with these paths as they were before their changes."""
    removed = "".join(_NO_FILE.format(change.new, change.path) for change in changes)
    restored = "".join(f"{c.old_mode} {c.old} 0\t{c.path}\0" for c in changes if int(c.old_mode))
    return _edit_tree(repository, start, (("--index-info",), removed + restored))
