"""Copy a run's commits from its checkout into the user's clone, and sign them."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Sequence

from treadle.git import layout
from treadle.git.repository import Repository
from treadle.git.run_worktrees.worktree import Worktree, list_files
from treadle.util import files

_AUTHOR_VARIABLES = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE")

_SMALL_PACK_BYTES = 1_000_000


def _copy_lfs_objects(run_objects: str, storage: str) -> None:
    """Copy the new LFS objects whose content matches the SHA-256 in their name."""
    for name in list_files(run_objects):
        path, copy = os.path.join(run_objects, name), os.path.join(storage, "objects", name)
        if os.path.isfile(path) and not os.path.exists(copy):
            with open(path, "rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            if name == os.path.join(digest[:2], digest[2:4], digest):
                os.makedirs(os.path.dirname(copy), exist_ok=True)
                with files.temporary_path(os.path.dirname(copy)) as temp_path:
                    shutil.copyfile(path, temp_path)
                    os.replace(temp_path, copy)


def copy_objects(worktree: Worktree, clone: Repository, wanted: Sequence[str], base: str) -> None:
    """Copy these commits and trees into the clone, which has the commit `base`."""
    revisions = "".join(f"{name}\n" for name in (*wanted, f"^{base}", f"^{base}^{{tree}}"))
    with tempfile.TemporaryFile(dir=os.path.dirname(worktree.root)) as pack:
        options = ("--quiet", "--revs", "--local", "--window=0", "--stdout")
        worktree.run("pack-objects", *options, stdin=revisions.encode(), stdout=pack)
        is_small = os.fstat(pack.fileno()).st_size < _SMALL_PACK_BYTES
        pack.seek(0)
        command = ("unpack-objects", "-q") if is_small else ("index-pack", "--stdin")
        clone.run(*command, stdin=pack)
    lfs = os.path.join(worktree.root, ".git", "lfs", "objects")
    checkout = layout.find_checkout(clone.root, "")
    if checkout and os.path.isdir(lfs):
        storage = dict(clone.config_entries(r"^lfs\.storage$")).get("lfs.storage", "lfs")
        _copy_lfs_objects(lfs, os.path.join(checkout.common_dir, storage))


def sign_new_commits(repository: Repository, head: str, base: str) -> str:
    """Make signed copies of the commits that neither `base` nor any branch has.

    Returns the new head. Does nothing unless the user signs commits. A run cannot sign, since it
    has no key.
    """
    if head == base or not repository.signs_commits:
        return head
    new = (head, "--not", base, "--branches", "--remotes", "--")
    format_option = "--format=%H%x00%P%x00%T%x00%an%x00%ae%x00%ad%x00%B"
    options = ("--no-show-signature", "--reverse", "--topo-order", "--date=raw", "-z")
    listed = iter(repository.run("log", *options, format_option, *new).split(b"\0")[:-1])
    copies: dict[str, str] = {}
    for *columns, message in zip(*[listed] * 7, strict=True):
        commit, parents, tree, *author = map(os.fsdecode, columns)
        copies[commit] = repository.commit(
            tree,
            [copies.get(parent, parent) for parent in parents.split()],
            message,
            author=dict(zip(_AUTHOR_VARIABLES, author, strict=True)),
        )
    return copies.get(head, head)
