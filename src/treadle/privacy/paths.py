"""Keep this machine's paths out of shared text.

Paths inside a repository are made relative, so that they hold in every checkout. Other absolute
paths are masked.
"""

import os
import re
from collections.abc import Iterable
from functools import partial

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
    """Test cheaply for an absolute path. It is never false for text that holds one."""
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


def make_relative(text: str, own: Iterable[str], others: Iterable[str] = ()) -> str:
    """Make each absolute path inside one of these roots relative to it.

    A root itself, and a path in one of the `others`, keep the root's name: `<shop>`, `<old>/a.py`.
    """
    is_own = {root.rstrip("/\\"): False for root in others}
    is_own |= {root.rstrip("/\\"): True for root in own}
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
