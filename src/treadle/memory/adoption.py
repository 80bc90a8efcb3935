"""Deciding once whether `~/fabric` is a memory folder, or only has that name."""

from __future__ import annotations

import os
from contextlib import suppress

from treadle import files
from treadle.errors import Unavailable
from treadle.home import Home
from treadle.memory.folder import Folder, is_markdown
from treadle.memory.folder_choice import BOTH, FABRIC, OWN, fabric_path, record_path

_MADE_BY_ICARUS = {b"cold", b"daily"}
_ATTACHMENTS = (b".png", b".jpg", b".jpeg", b".gif", b".svg", b".webp", b".pdf", b".canvas")


def _names(folder: Folder) -> set[bytes]:
    """Those that tell what a folder is for."""
    with suppress(NotADirectoryError, FileNotFoundError):
        names = folder.names() - _MADE_BY_ICARUS
        return {name for name in names if name == b".git" or not name.startswith(b".")}
    return set()


def _files(folder: Folder, names: set[bytes]) -> list[bytes]:
    """Those that git tracks, or else those that entries could be among."""
    if b".git" in names:
        from treadle.git import program

        with suppress(Unavailable):
            tracked = program.output(folder.path, "ls-files", "-z", timeout=5).split(b"\0")
            return [name for name in tracked if name and not name.startswith((b".", b"daily/"))]
    return [name for name in names if os.path.isfile(folder.path_of(name))]


def _is_about_something_else(folder: Folder, names: set[bytes], *, has_readme: bool) -> bool:
    """Whether it has more other files than notes. Beside a README, only entries count as notes."""
    counted = [name for name in _files(folder, names) if not name.lower().endswith(_ATTACHMENTS)]
    is_note = folder.has_entry_header if has_readme else is_markdown
    return 2 * sum(map(is_note, counted)) < len(counted)


def _examine(home: Home) -> tuple[str, bool]:
    """The choice, and whether there is anything yet to base it on."""
    folder = Folder(fabric_path())
    names = _names(folder)
    has_readme = any(name.lower().partition(b".")[0] == b"readme" for name in names)
    if any(map(folder.has_entry_header, names)):
        is_repository = has_readme or b".git" in names
        is_shared = is_repository and _is_about_something_else(folder, names, has_readme=has_readme)
        return BOTH if is_shared else FABRIC, True
    was_read = any(map(is_markdown, names)) and os.path.exists(f"{folder.cache_stem(home)}.db")
    if was_read and not (has_readme or _is_about_something_else(folder, names, has_readme=False)):
        return FABRIC, True  # notes kept by hand, which Treadle has been reading as entries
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
            files.replace(record_path(home), f"{choice}\n".encode())
    return choice
