"""Keep this machine's paths out of shared text.

Paths inside a repository are made relative, so that they hold in every checkout. Other absolute
paths are masked.
"""

import os
import re
from collections.abc import Iterable, Iterator
from functools import partial

from treadle.privacy import findings

_URL = r"""(?<!file)://(?!/)[^\s"'`<>)\]]*"""
"""A URL, from its colon on. Whatever looks like a path in there is a route."""
_HTTP_METHODS = ("GET ", "HEAD ", "POST ", "PUT ", "PATCH ", "DELETE ", "OPTIONS ")
_IN_WORD = r"[A-Za-z0-9_/\\.*\]})~%-]"
_EMPHASISED = "|".join(
    rf"(?<={mark})(?<!{_IN_WORD}{mark})(?=\S{{0,500}}?[^\s/*]{mark}(?![\w/*]|\.\w))"
    for mark in (r"\*\*", r"\*", "__", "_")
)
_PATH_START = rf"(?:(?<!{_IN_WORD})|(?<=\\[nt])|(?<=\s-[IL])|(?=[/~])(?:{_EMPHASISED}))"
"""Where an absolute path can start: within emphasis, but not a relative path or a glob."""

_NAME_ENDS = r"(?![\w+@~%-]|\.[\w-]|\\ )"
_REST = r"""[^\s"'`<>|,;:()\[\]]*"""
_POSIX_REST = _REST.replace("[^", r"[^\\")


def may_hold_path(text: str) -> bool:
    """Return whether the text may hold an absolute path. It is quick, and misses none."""
    if "\\" in text:
        return True
    if "/" not in text:
        return False
    *pieces, _ = text.replace("https://", "x").replace("http://", "x").split("/")
    return any(
        not (piece[-1:].isalnum() and piece[-1].isascii())
        or piece.endswith(("-I", "-L"))
        or "~" in piece
        for piece in pieces
    )


def make_relative(text: str, own_roots: Iterable[str], other_roots: Iterable[str] = ()) -> str:
    """Make each absolute path inside one of these roots relative to it.

    A root itself, and a path in one of `other_roots`, keep the root's name: `<shop>`, `<old>/a.py`.
    """
    is_own = {root.rstrip("/\\"): False for root in other_roots}
    is_own |= {root.rstrip("/\\"): True for root in own_roots}
    for root in sorted(filter(None, is_own), key=len, reverse=True):
        name = "<" + root.replace("\\", "/").rpartition("/")[2] + ">"
        windows = not root.startswith("/") or root.startswith("//")
        if spellings := _root_pattern(root, text.lower(), windows):
            slash, rest = (r"/+|\\+(?![\"' ])", _REST) if windows else ("/+", _POSIX_REST)
            text = re.sub(
                rf"{_URL}|{_PATH_START}(?P<url>file:(?://(?:localhost)?)?/??)?(?P<root>{spellings})"
                rf"(?:(?P<slash>{slash})(?P<rest>{rest})|{_NAME_ENDS})",
                partial(_relative_replacement, name, is_own[root]),
                text,
            )
    return text


def _root_pattern(root: str, lower: str, windows: bool) -> str:
    """Return a pattern for the ways to write a root, or "" if the text cannot hold it."""
    folder = root.replace("\\", "/")
    home = os.path.expanduser("~").replace("\\", "/").rstrip("/")
    forms = [folder]
    if home and f"{folder}/".startswith(f"{home}/"):
        forms.append("~" + folder.removeprefix(home))
    patterns = []
    for form in forms:
        tail = form.rpartition("/")[2].rpartition(" ")[2].lower()
        if tail in lower or (not tail.isascii() and "%" in lower):
            pattern = "".join(_character_pattern(character, windows) for character in form)
            patterns.append(f"(?i:{pattern})" if windows else pattern)
    return "|".join(patterns)


def _character_pattern(character: str, windows: bool) -> str:
    if character == "/":
        return r"(?:/|\\\\?)" if windows else "/"
    if character == " ":
        return r"(?:\\? |%20)"
    if character.isascii():
        return re.escape(character)
    encoded = "".join(f"%{byte:02X}" for byte in character.encode(errors="replace"))
    return f"(?:{character}|{encoded})"


def _relative_replacement(name: str, is_own: bool, match: re.Match[str]) -> str:
    text, root, rest = match.string, match["root"], match["rest"] or ""
    if not root or (root[0] == "/" and text.endswith(_HTTP_METHODS, 0, match.start())):
        return match[0]
    if "\\" in root or root[1:2] == ":":
        rest = re.sub(r"\\+(?=.)", "/", rest)
    quoted = text.endswith(('"', "'", "`"), 0, match.start())
    if quoted and not match["slash"] and text.startswith(" ", match.end()):
        return match[0]  # a neighbour such as "/repo copy"
    if f"{os.path.normpath(rest)}{os.sep}".startswith(f"..{os.sep}"):
        return match[0]
    if match["url"]:
        from urllib.parse import unquote

        rest = unquote(rest)
    if rest.strip(".") or text.startswith(("[", "("), match.end()):
        return rest if is_own else f"{name}/{rest}"
    return name + rest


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
    rf"{_URL}|(?:{_PATH_START}|(?<=://))"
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
    if not may_hold_path(text):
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
    """Return whether `path` is a path on a disk, and not a URL route that looks the same."""
    first, *others = path.strip("/").split("/")
    if not others or path in ("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr"):
        return False  # a slash command, a short route, or the same on every machine
    if before.endswith(_HTTP_METHODS):
        return first in ("home", "Users") and len(others) > 1
    if first in _SYSTEM_FOLDERS:
        return True
    if before[-1:] == ">" or before[-1:].isalnum() or before[-1:] == "<":
        return False  # it may be the rest of a path that starts with <repo> or a non-ASCII name
    if first in _WEB_FOLDERS or "*" in path or any(part[:1] in (":", "{", "[") for part in others):
        return False
    stem, _, extension = others[-1].partition(":")[0].rpartition(".")
    if stem and extension[:1].isalpha() and extension.isalnum() and extension != "html":
        return True
    if any(part[:1] == "." and part[1:2].isalpha() for part in others):
        return True
    # Spelled exactly, since on macOS /users/7 would otherwise be found under /Users.
    return os.path.isdir(f"/{first}") and first in os.listdir("/")
