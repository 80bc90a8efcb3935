"""Deciding once whether `~/fabric` is a memory folder, or only has that name."""

from __future__ import annotations

import os
from contextlib import suppress

from treadle import files
from treadle.errors import Unavailable
from treadle.home import Home
from treadle.memory import location
from treadle.memory.folder import Folder, is_markdown
from treadle.memory.location import BOTH, FABRIC, OWN

_MADE_BY_ICARUS = {b"cold", b"daily"}


def _names(folder: Folder) -> set[bytes]:
    """Those that tell what a folder is for."""
    with suppress(NotADirectoryError, FileNotFoundError):
        names = folder.names() - _MADE_BY_ICARUS
        return {name for name in names if name == b".git" or not name.startswith(b".")}
    return set()


def _is_about_something_else(folder: Folder) -> bool:
    """Whether it is a git repository that tracks more other files than entries."""
    if not os.path.lexists(folder.path_of(b".git")):
        return False
    from treadle.git import program

    with suppress(Unavailable):
        tracked = program.output(folder.path, "ls-files", "-z", timeout=5).split(b"\0")
        visible = [name for name in tracked if name and not name.startswith((b".", b"daily/"))]
        return 2 * sum(map(folder.has_entry_header, visible)) < len(visible)
    return False


def _is_kept_by_hand(home: Home, folder: Folder, names: set[bytes]) -> bool:
    """Whether it holds nothing but notes, which Treadle has already been reading as entries."""
    only_notes = all(is_markdown(name) and name.lower() != b"readme.md" for name in names)
    return bool(names) and only_notes and os.path.exists(f"{folder.cache_stem(home)}.db")


def _examine(home: Home) -> tuple[str, bool]:
    """The choice, and whether there is anything yet to base it on."""
    folder = Folder(location.fabric())
    names = _names(folder)
    if any(map(folder.has_entry_header, names)):
        return BOTH if _is_about_something_else(folder) else FABRIC, True
    if _is_kept_by_hand(home, folder, names):
        return FABRIC, True
    if names or any(map(is_markdown, _names(Folder(home.memory)))):
        return OWN, True
    return FABRIC if os.path.isdir(folder.path) else OWN, False


def decide(home: Home) -> str:
    """Choose, and record it. Where that cannot be written, the next process decides the same."""
    try:
        choice, is_final = _examine(home)
    except OSError:  # it may hold entries, so the question stays open
        return OWN
    if is_final:
        with suppress(OSError):
            home.create()
            files.replace(location.record(home), f"{choice}\n".encode())
    return choice
