"""Quick guesses at what a shell command does, from its words. Parsing is too slow for a hook."""

from __future__ import annotations

import os

_MAX_COMMAND_CHARS = 50_000
"""A longer command is mostly a heredoc, which the parser is quicker to skip."""
_MAX_WORDS = 100
_READERS = """basename cat cd cut date df diff dirname du echo false file grep head jq ls nl printf
    ps pwd readlink realpath rg sleep stat tail test tr tree true type wc which
    dir gc gci get-childitem get-content get-location select-string write-output"""
_GIT_READERS = """blame branch cat-file config describe diff fetch grep log ls-files merge-base push
    reflog remote rev-list rev-parse shortlog show status tag"""
_REMOVERS = "rm unlink mv del erase move rd ren ri rmdir mi remove-item move-item rename-item"
_WRITERS = "cp install ln tee truncate copy cpi copy-item set-content clear-content out-file"
_HARMLESS_ARROWS = ("2>&1", ">&2", ">/dev/null", "> /dev/null", ">$null", "> $null", "->", "=>")
_TO_SPACES = str.maketrans(dict.fromkeys("\"'`;&|(){}<>=,", " "))
_TO_LINES = str.maketrans(dict.fromkeys(";&|", "\n"))


def _words(command: str) -> list[str]:
    return command[:_MAX_COMMAND_CHARS].translate(_TO_SPACES).split()


def outside_paths(command: str, folder: str) -> list[str]:
    """Return the command's absolute or `..` paths that exist, or whose folder does."""
    words = (word for word in _words(command)[:_MAX_WORDS] if ".." in word or os.path.isabs(word))
    paths = (os.path.normpath(os.path.join(folder, word)) for word in words)
    return [path for path in paths if os.path.exists(path) or os.path.isdir(os.path.dirname(path))]


def _programs(command: str) -> list[str]:
    """Return each word of the command as a program name."""
    words = _words(command[:_MAX_COMMAND_CHARS].lower())
    names = (word.replace("\\", "/").rpartition("/")[2] for word in words)
    return [name.removesuffix(".exe") for name in names]


def _without_harmless_arrows(command: str) -> str:
    for arrow in _HARMLESS_ARROWS:
        command = command.replace(arrow, " ")
    return command


def _only_reads(program: str = "cd", first: str = "", *rest: str) -> bool:
    if program == "git":
        return first in _GIT_READERS.split()
    if program == "sed":
        return first == "-n" and not any(word.startswith(("-i", "--in")) for word in rest)
    return program.lower() in _READERS.split()


def may_write(command: str) -> bool:
    """Return False only if every program in the command is known to change no worktree file."""
    if len(command) > _MAX_COMMAND_CHARS:
        return True
    command = _without_harmless_arrows(command)
    if any(sign in command for sign in (">", "(", "`")):
        return True
    return not all(_only_reads(*line.split()) for line in command.translate(_TO_LINES).split("\n"))


def may_remove(command: str) -> bool:
    return not set(_REMOVERS.split()).isdisjoint(_programs(command))


def may_discard(command: str) -> bool:
    """Return whether the command may discard, commit, overwrite, move or delete files."""
    if not 0 < len(command) <= _MAX_COMMAND_CHARS:
        return bool(command)
    names = _programs(command)
    verbs = {verb for at, verb in enumerate(names[1:]) if names[at] == "git"}
    return (
        ">" in _without_harmless_arrows(command).replace(">>", "")
        or not verbs.issubset(_GIT_READERS.split())
        or not set(f"{_REMOVERS} {_WRITERS}".split()).isdisjoint(names)
    )
