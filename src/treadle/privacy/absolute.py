"""Withholding absolute paths, which must first be told from URL routes that look the same."""

import os
import re
from collections.abc import Iterator

from treadle.privacy import findings, paths

PATH_MARKER = "[path withheld]"
_MAX_LIST_ITEMS = 20
"""A longer list of paths is withheld whole, since each item is read to the list's end."""

# fmt: off
_SYSTEM_FOLDERS = frozenset({
    "Applications", "Library", "System", "Users", "Volumes", "bin", "boot", "cygdrive", "dev",
    "etc", "home", "lib", "lib64", "mnt", "nix", "opt", "private", "proc", "root", "run", "sbin",
    "scratch", "snap", "srv", "sys", "tmp", "usr", "var", "work", "workspace", "workspaces",
})
_WEB_FOLDERS = frozenset({
    ".well-known", "api", "assets", "css", "docs", "images", "img", "js", "static", "v1", "v2",
})
# fmt: on
_PATH_CHARACTER = r"""(?:\\ |\[\w+\]|[^\s"'`<>|,;()\[\]«»“”])"""
_CANDIDATE = (
    rf"{paths._URL}|(?:{paths._PATH_START}|(?<=://))"
    rf"(?:(?P<sure>file:/|~[a-z]*/|~\\|[A-Za-z]:(?:\\|/(?!/))|\\\\[\w.$?-]{{1,99}}\\)|(?<=://)//|/(?!/)){_PATH_CHARACTER}+"
)
# Unquoted, a space is taken as part of a folder's name only before a capital or a bracket.
_SPACED_FOLDERS = (
    rf"(?:(?: (?:[A-Z][\w.-]{{0,40}}|\(x86\))){{1,3}}[/\\](?>{_PATH_CHARACTER}*)){{1,5}}"
)
_CLOSING_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "«": "»"}


def mask_absolute(text: str) -> str:
    return findings.replace_spans(text, find_absolute(text), PATH_MARKER)


def find_absolute(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each absolute path."""
    if not paths.may_hold_path(text):
        return
    candidate, offset = re.compile(_CANDIDATE), 0
    while match := candidate.search(text, offset):
        start, offset = match.span()
        if match[0].startswith(":"):
            continue
        end = _path_end(text, start, offset)
        is_sure = match["sure"] or text.count(":/", start, end) > _MAX_LIST_ITEMS
        if is_sure or _is_file_path(text[start:end], text[max(start - 8, 0) : start]):
            yield start, end
            offset = end
        elif (next_in_list := text.find(":/", start, end)) > 0:  # as in PATH=/a:/home/ann/bin
            offset = next_in_list + 1


def _path_end(text: str, start: int, end: int) -> int:
    if text.startswith(" ", end):
        closer = _CLOSING_QUOTES.get(text[start - 1 : start])
        closed = text.find(closer, end, end + 300) if closer else -1
        if closed > 0 and "\n" not in text[end:closed]:
            return closed
        if more := re.compile(_SPACED_FOLDERS).match(text, end):
            end = more.end()
    return start + len(text[start:end].rstrip(".:!?\\"))


def _is_file_path(path: str, before: str) -> bool:
    """Return whether it is a path on a disk, and not a URL route that looks the same."""
    first, *others = path.strip("/").split("/")
    if not others or path in ("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr"):
        return False  # a slash command, a short route, or the same on every machine
    if before.endswith(paths._HTTP_METHODS):
        return first in ("home", "Users") and len(others) > 1
    if first in _SYSTEM_FOLDERS:
        return True
    if before[-1:] == ">" or before[-1:].isalnum() or before[-1:] == "<":
        return False  # it may go on from <repo> or from a name outside ASCII
    if first in _WEB_FOLDERS or "*" in path or any(part[:1] in (":", "{", "[") for part in others):
        return False
    stem, _, extension = others[-1].partition(":")[0].rpartition(".")
    if stem and extension[:1].isalpha() and extension.isalnum() and extension != "html":
        return True
    if any(part[:1] == "." and part[1:2].isalpha() for part in others):
        return True
    # Spelled exactly, since on macOS /users/7 would otherwise be found under /Users.
    return os.path.isdir(f"/{first}") and first in os.listdir("/")
