"""Undoing a checkout that git gave up half-way, as it does on a full disk."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from treadle import files
from treadle.errors import Unavailable
from treadle.git.repository import Repository


def _file_stamp(path: str) -> tuple[int, int, int] | None:
    """Return a value that changes when a file is written; None for a folder or no file."""
    if os.path.realpath(folder := os.path.dirname(path)) != folder:
        return None
    with suppress(FileNotFoundError, NotADirectoryError):
        if os.path.islink(path) or not os.path.isdir(path):
            status = os.lstat(path)
            return status.st_ino, status.st_size, status.st_ctime_ns
    return None


def _restore_files(changed: Sequence[str], copies: dict[str, str], root: str) -> None:
    """Restore files from their copies.

    What git wrote is removed first, which frees the space and the names that the old files need.
    """
    for path in sorted(changed, key=len):
        if _file_stamp(path):
            os.remove(path)
        folder = os.path.dirname(path)
        with suppress(OSError):
            while path not in copies and folder.startswith(root + os.sep):
                os.rmdir(folder)
                folder = os.path.dirname(folder)
    for path in (path for path in changed if path in copies):
        shutil.rmtree(path, ignore_errors=True)  # empty folders, if a folder was to replace it
        os.makedirs(os.path.dirname(path), exist_ok=True)
        shutil.move(copies[path], path)


@contextmanager
def _rollback_on_failure(
    checkout: Repository, git_dir: str, head: str, paths: Sequence[str]
) -> Iterator[None]:
    """Restore these files if git fails half-way, as on a full disk, with HEAD unchanged.

    They are copied first, so a disk that is already full stops it before anything has changed.
    """
    root = os.path.realpath(checkout.root)
    watched = [os.path.join(root, os.path.normpath(path)) for path in paths]
    stamps = {path: _file_stamp(path) for path in watched}
    present = [path for path in watched if stamps[path]]
    with files.temporary_folder(git_dir) as folder:
        copies = {path: os.path.join(folder, str(number)) for number, path in enumerate(present)}
        index, old_index = os.path.join(git_dir, "index"), os.path.join(folder, "index")
        for path, copy in (copies | ({index: old_index} if os.path.exists(index) else {})).items():
            shutil.copy2(path, copy, follow_symlinks=False)
        try:
            yield
        except Unavailable:
            changed = [path for path in watched if _file_stamp(path) != stamps[path]]
            if changed and checkout.resolve("HEAD") == head:
                try:
                    _restore_files(changed, copies, root)
                    if os.path.exists(old_index):
                        os.replace(old_index, index)
                except OSError:  # the copies stay
                    os.rename(folder, f"{git_dir}/treadle-backup-{os.urandom(4).hex()}")
                    raise
            raise
