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
"""The characters that a backslash escapes, by the open quote."""
_PATH = re.compile(
    r"""(?: (?:(?<![^\s=:,("'`])|(?<=-[IL])) (?:~|\$HOME|\$\{HOME\}|[A-Za-z]:(?=\\))? [/\\]
          | (?<![^=]) [\w.-]+ / )
        (?: (?!\s[-/~$&|<>]) [^:,;)"`\n] )*""",
    re.VERBOSE,
)
_HOME = re.compile(r"^(~|\$HOME|\$\{HOME\})")
_BEFORE_SCRIPT = re.compile(r"sh(\s+-\w+)*\s+-\w*c\s+$")

PathRewriter = Callable[[str, bool], str | None]
"""A function from a path, and whether output is redirected to it, to a new path or None."""


@dataclass(frozen=True)
class _Character:
    """One character of a word, its span in the command, and the quote that is open there."""

    text: str
    start: int
    end: int
    quote: str


def _unquote(command: str, offset: int, end: int) -> Iterator[_Character]:
    quote = ""
    while offset < end:
        width = 2 if _ESCAPED[quote].match(command, offset) else 1
        if command[offset] in (quote or "'\""):
            quote = "" if quote else command[offset]
        else:
            yield _Character(command[offset + width - 1], offset, offset + width, quote)
        offset += width


def _escape(text: str, quote: str) -> str:
    if quote == "'":
        return text.replace("'", "'\\''")
    return re.sub(r'([$`"\\])', r"\\\1", text) if quote else system.shell_command([text])


def _path_edits(
    word: str, home: str, rewrite: PathRewriter, is_output: bool
) -> Iterator[tuple[int, int, str]]:
    for found in _PATH.finditer(word):
        old = found[0].rstrip("/")
        if new := old and rewrite(_HOME.sub(lambda _: home, old), is_output):
            # Their common suffix is left as typed, since it may hold a pattern or a variable.
            while os.path.dirname(old).strip("/") and old.endswith(f"/{os.path.basename(new)}"):
                old, new = old.rpartition("/")[0], os.path.dirname(new)
            yield found.start(), found.start() + len(old), new


def _command_edits(
    command: str, home: str, rewrite: PathRewriter
) -> Iterator[tuple[int, int, str]]:
    for found in _WORD.finditer(command):
        if found[0].startswith("#"):
            continue
        characters, before = [*_unquote(command, *found.span())], command[: found.start()]
        word = "".join(character.text for character in characters)
        if _BEFORE_SCRIPT.search(before):
            edits = _command_edits(word, home, rewrite)
        else:
            edits = _path_edits(word, home, rewrite, before.rstrip().endswith(">"))
        for start, end, text in edits:
            first, last = characters[start], characters[end - 1]
            requote = first.quote + last.quote if first.quote != last.quote else ""
            yield first.start, last.end, _escape(text, first.quote) + requote


def replace_paths(command: str, home: str, rewrite: PathRewriter) -> str:
    """Replace the paths in a shell command, whatever their quoting.

    `~` and `$HOME` stand for `home`.
    """
    for start, end, text in reversed([*_command_edits(command, home, rewrite)]):
        command = command[:start] + text + command[end:]
    return command


def find_paths(command: str, home: str) -> list[str]:
    """Return the absolute and relative paths that a shell command names."""
    found: list[str] = []
    replace_paths(command, home, lambda path, _: found.append(path))
    return found


def find_program_names(command: str) -> list[str]:
    """Return the words of a shell command that could name a program on the PATH."""
    return re.findall(r"(?<![\w./$-])\w[\w.+-]*(?![\w./=+-])", command)
