"""Rewrite the paths in setup and check commands to the checkout and its environments."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from treadle.environments import path_mapping
from treadle.environments.path_mapping import PathMap
from treadle.environments.preparation import Preparation
from treadle.git.layout import is_under
from treadle.platform import system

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
    for match in _PATH.finditer(word):
        old = match[0].rstrip("/")
        if new := old and rewrite(_HOME.sub(lambda _: home, old), is_output):
            # Their common suffix is left as typed, since it may hold a pattern or a variable.
            while os.path.dirname(old).strip("/") and old.endswith(f"/{os.path.basename(new)}"):
                old, new = old.rpartition("/")[0], os.path.dirname(new)
            yield match.start(), match.start() + len(old), new


def _command_edits(
    command: str, home: str, rewrite: PathRewriter
) -> Iterator[tuple[int, int, str]]:
    for match in _WORD.finditer(command):
        if match[0].startswith("#"):
            continue
        characters, before = [*_unquote(command, *match.span())], command[: match.start()]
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


def _resolve_for_user(prep: Preparation, command: str, path: str) -> str | None:
    """Resolve a path in the user's checkout; None if that depends on a `cd`."""
    if not os.path.isabs(path) and re.search(r"\b(cd|pushd)\s", command):
        return None
    return prep.request.user_path(path)


def named_paths(prep: Preparation) -> list[str]:
    """Return the paths that the commands name, resolved in the user's checkout."""
    found = (
        _resolve_for_user(prep, command, path)
        for command in prep.request.commands
        for path in find_paths(command, prep.home)
    )
    return [*filter(None, found)]


def _is_user_only(prep: Preparation, path: str, moved: str) -> bool:
    """Return whether a path exists only in the user's worktree, untracked, as data may."""
    inside = path_mapping.relative_to(moved, prep.request.checkout)
    if not inside or not os.path.exists(path) or os.path.lexists(moved):
        return False
    is_provided = any(is_under(inside, created) for created in prep.result.created)
    is_deleted = any(is_under(changed, inside) for changed in prep.changed)
    return not (is_provided or is_deleted or prep.git.is_tracked_by_user(inside))


def _rewrite_path(prep: Preparation, command: str, path: str, is_output: bool) -> str | None:
    if (user_path := _resolve_for_user(prep, command, path)) is None:
        return None
    moved = PathMap(prep.venv_paths).rewrite_path(user_path)
    if moved == user_path and os.path.isabs(path):
        moved = prep.path_map.rewrite_path(user_path)
        if not is_output and _is_user_only(prep, user_path, moved):
            return None
    return None if moved in (user_path, prep.request.checkout_path(path)) else moved


def rewrite_commands(prep: Preparation) -> None:
    """Record the rewritten form of each command whose paths differ in this checkout."""
    for command in prep.request.commands:
        moved = replace_paths(command, prep.home, partial(_rewrite_path, prep, command))
        if moved != command:
            prep.result.commands[command] = moved
