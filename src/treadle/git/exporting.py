"""Copying the objects that a run's checkout has made into the user's clone."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Sequence

from treadle import files
from treadle.git import layout
from treadle.git.repository import Repository
from treadle.git.worktree import Worktree, files_below

_SMALL_PACK = 1_000_000


def _copy_lfs(ours: str, storage: str) -> None:
    """The content of files that were added to LFS, each under its own SHA-256."""
    for name in files_below(ours):
        path, copy = os.path.join(ours, name), os.path.join(storage, "objects", name)
        if os.path.isfile(path) and not os.path.exists(copy):
            with open(path, "rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            if name == os.path.join(digest[:2], digest[2:4], digest):
                os.makedirs(os.path.dirname(copy), exist_ok=True)
                with files.temporary(os.path.dirname(copy)) as draft:
                    shutil.copyfile(path, draft)
                    os.replace(draft, copy)


def export(worktree: Worktree, clone: Repository, wanted: Sequence[str], known: str) -> None:
    """Copy these commits and trees into the clone, which has the commit `known`."""
    revisions = "".join(f"{name}\n" for name in (*wanted, f"^{known}", f"^{known}^{{tree}}"))
    with tempfile.TemporaryFile(dir=os.path.dirname(worktree.root)) as pack:
        options = ("--quiet", "--revs", "--local", "--window=0", "--stdout")
        worktree.output("pack-objects", *options, stdin=revisions.encode(), stdout=pack)
        is_small = os.fstat(pack.fileno()).st_size < _SMALL_PACK
        pack.seek(0)
        clone.output(
            *(("unpack-objects", "-q") if is_small else ("index-pack", "--stdin")), stdin=pack
        )
    lfs, checkout = (
        os.path.join(worktree.root, ".git", "lfs", "objects"),
        layout.locate(clone.root, ""),
    )
    if checkout and os.path.isdir(lfs):
        storage = dict(clone.settings(r"^lfs\.storage$")).get("lfs.storage", "lfs")
        _copy_lfs(lfs, os.path.join(checkout.common, storage))
