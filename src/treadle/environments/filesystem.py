"""Read, list, link, copy and remove the files of installed packages."""

import os
import shutil
import stat
import subprocess
import sys

from treadle.util import files

_CP_OPTIONS = {"linux": ["-a", "--reflink=auto"], "darwin": ["-a", "-c"]}
_MAX_FILE_BYTES = 64_000_000


def list_dir(folder: str) -> list[os.DirEntry[str]]:
    """Return a folder's entries sorted by name; empty if it cannot be listed."""
    try:
        with os.scandir(folder) as found:
            return sorted(found, key=lambda entry: entry.name)
    except OSError:
        return []


def read_text(path: str, limit: int = _MAX_FILE_BYTES) -> str:
    """Return a file's text, preserving bytes that are not UTF-8; "" if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return decode(file.read(min(limit, os.fstat(file.fileno()).st_size)))
    except OSError:
        return ""


def mtime(path: str) -> float:
    """Return when a file was last written; 0 if it does not exist."""
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0


def decode(data: bytes) -> str:
    """Decode UTF-8, preserving the bytes that are not valid in it."""
    return data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    """Encode text that came from `decode` back to its bytes."""
    return text.encode(errors="surrogateescape")


def is_link(entry: os.DirEntry[str]) -> bool:
    """Return whether an entry is a symlink, or a Windows junction as npm and pnpm make."""
    if sys.platform == "win32":
        tag = entry.stat(follow_symlinks=False).st_reparse_tag
        return entry.is_symlink() or tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return entry.is_symlink()


def link(target: str, path: str) -> None:
    """Create a link at `path`. On Windows a folder gets a junction, which needs no privilege."""
    if sys.platform == "win32" and os.path.isdir(target):
        import _winapi

        _winapi.CreateJunction(target, path)
    else:
        os.symlink(target, path)


def copy_tree(source: str, target: str) -> None:
    """Copy a folder to a new path with its links and times, using reflinks if possible."""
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
