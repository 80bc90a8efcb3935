"""Copying, listing and removing folders of installed packages."""

import os
import shutil
import stat
import subprocess
import sys

from treadle import files

_CP_OPTIONS = {"linux": ["-a", "--reflink=auto"], "darwin": ["-a", "-c"]}
_LARGEST_FILE = 64_000_000


def entries(folder: str) -> list[os.DirEntry[str]]:
    """What a folder holds, by name; nothing if it cannot be listed."""
    try:
        with os.scandir(folder) as found:
            return sorted(found, key=lambda entry: entry.name)
    except OSError:
        return []


def read(path: str, limit: int = _LARGEST_FILE) -> str:
    """A file's text, with bytes that are not UTF-8 kept; "" if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return file.read(min(limit, os.fstat(file.fileno()).st_size)).decode(
                errors="surrogateescape"
            )
    except OSError:
        return ""


def modified(path: str) -> float:
    """When a file was last written; 0 if there is none."""
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0


def encode(text: str) -> bytes:
    """The inverse of `read`."""
    return text.encode(errors="surrogateescape")


def is_link(entry: os.DirEntry[str]) -> bool:
    """A symbolic link, or one of the junctions that npm and pnpm make on Windows."""
    if sys.platform == "win32":
        tag = entry.stat(follow_symlinks=False).st_reparse_tag
        return entry.is_symlink() or tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return entry.is_symlink()


def link(target: str, path: str) -> None:
    """Make a link at `path`. On Windows one to a folder is a junction, which takes no privilege."""
    if sys.platform == "win32" and os.path.isdir(target):
        import _winapi

        _winapi.CreateJunction(target, path)
    else:
        os.symlink(target, path)


def copy(source: str, target: str) -> None:
    """Copy a folder to a new path, with its links and times, by reflinks where there are any."""
    os.makedirs(os.path.dirname(target), exist_ok=True)
    options, cp = _CP_OPTIONS.get(sys.platform), shutil.which("cp", path=os.defpath)
    if options and cp:
        if subprocess.run([cp, *options, source, target], capture_output=True).returncode == 0:
            return
        remove(target)
    shutil.copytree(source, target, symlinks=True)


def remove(path: str) -> None:
    """Remove a file, link or folder if it is there, read-only or not."""
    if os.path.isdir(path) and not os.path.islink(path):
        files.remove_tree(path)
    elif os.path.lexists(path):
        os.unlink(path)
