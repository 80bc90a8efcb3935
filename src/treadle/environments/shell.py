"""Finding and replacing the paths in a shell command, whatever their quotes."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from treadle import system

_ESCAPE = r"(?!)" if sys.platform == "win32" else r"\\."
_WORD = re.compile(rf"""#[^\n]*|(?:{_ESCAPE}|'[^']*'|"(?:{_ESCAPE}|[^"])*"|[^\s;&|()<>`])+""", re.S)
_ESCAPED = {"": re.compile(_ESCAPE), '"': re.compile(r'\\[$`"\\]'), "'": re.compile("(?!)")}
"""What a backslash escapes, by the open quote."""
_PATH = re.compile(
    r"""(?: (?:(?<![^\s=:,("'`])|(?<=-[IL])) (?:~|\$HOME|\$\{HOME\}|[A-Za-z]:(?=\\))? [/\\]
          | (?<![^=]) [\w.-]+ / )
        (?: (?!\s[-/~$&|<>]) [^:,;)"`\n] )*""",
    re.VERBOSE,
)
_HOME = re.compile(r"^(~|\$HOME|\$\{HOME\})")
_BEFORE_SCRIPT = re.compile(r"sh(\s+-\w+)*\s+-\w*c\s+$")

Move = Callable[[str, bool], str | None]
"""Given a path and whether output is redirected to it: its replacement, or None."""


@dataclass(frozen=True)
class _Character:
    """One character of a word, where the command spells it, and the quote that is open there."""

    text: str
    start: int
    end: int
    quote: str


def _characters(command: str, at: int, end: int) -> Iterator[_Character]:
    quote = ""
    while at < end:
        width = 2 if _ESCAPED[quote].match(command, at) else 1
        if command[at] in (quote or "'\""):
            quote = "" if quote else command[at]
        else:
            yield _Character(command[at + width - 1], at, at + width, quote)
        at += width


def _escape(text: str, quote: str) -> str:
    if quote == "'":
        return text.replace("'", "'\\''")
    return re.sub(r'([$`"\\])', r"\\\1", text) if quote else system.shell_command([text])


def _path_edits(
    word: str, home: str, move: Move, is_output: bool
) -> Iterator[tuple[int, int, str]]:
    for found in _PATH.finditer(word):
        old = found[0].rstrip("/")
        if new := old and move(_HOME.sub(lambda _: home, old), is_output):
            # The end that they share is left as typed, since it may hold a pattern or a variable.
            while os.path.dirname(old).strip("/") and old.endswith(f"/{os.path.basename(new)}"):
                old, new = old.rpartition("/")[0], os.path.dirname(new)
            yield found.start(), found.start() + len(old), new


def _edits(command: str, home: str, move: Move) -> Iterator[tuple[int, int, str]]:
    for found in _WORD.finditer(command):
        if found[0].startswith("#"):
            continue
        characters, before = [*_characters(command, *found.span())], command[: found.start()]
        word = "".join(character.text for character in characters)
        if _BEFORE_SCRIPT.search(before):
            edits = _edits(word, home, move)
        else:
            edits = _path_edits(word, home, move, before.rstrip().endswith(">"))
        for start, end, text in edits:
            first, last = characters[start], characters[end - 1]
            requote = first.quote + last.quote if first.quote != last.quote else ""
            yield first.start, last.end, _escape(text, first.quote) + requote


def replace_paths(command: str, home: str, move: Move) -> str:
    """The command with each path that `move` replaces. `~` and `$HOME` stand for `home`."""
    for start, end, text in reversed([*_edits(command, home, move)]):
        command = command[:start] + text + command[end:]
    return command


def paths_in(command: str, home: str) -> list[str]:
    """The absolute and relative paths that a command names."""
    found: list[str] = []
    replace_paths(command, home, lambda path, _: found.append(path))
    return found


def names_in(command: str) -> list[str]:
    """The words that could name a program on the PATH."""
    return re.findall(r"(?<![\w./$-])\w[\w.+-]*(?![\w./=+-])", command)
