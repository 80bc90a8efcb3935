"""Detect once whether `~/fabric` is a memory folder, or an unrelated folder of that name."""

from __future__ import annotations

import os
from contextlib import suppress

from treadle.errors import Unavailable
from treadle.home import Home
from treadle.memory.folder import Folder, is_markdown
from treadle.memory.folder_choice_file import BOTH, FABRIC, OWN, fabric_path, record_path
from treadle.util import files

_ICARUS_FOLDERS = {b"cold", b"daily"}
_ATTACHMENT_SUFFIXES = (b".png", b".jpg", b".jpeg", b".gif", b".svg", b".webp", b".pdf", b".canvas")


def _significant_names(folder: Folder) -> set[bytes]:
    """Return the names in a folder that show what it is for."""
    with suppress(NotADirectoryError, FileNotFoundError):
        names = folder.names() - _ICARUS_FOLDERS
        return {name for name in names if name == b".git" or not name.startswith(b".")}
    return set()


def _files_to_count(folder: Folder, names: set[bytes]) -> list[bytes]:
    """Return the files that git tracks, or else the files among `names`."""
    if b".git" in names:
        from treadle.git import runner

        with suppress(Unavailable):
            tracked = runner.run_git(folder.path, "ls-files", "-z", timeout=5).split(b"\0")
            return [name for name in tracked if name and not name.startswith((b".", b"daily/"))]
    return [name for name in names if os.path.isfile(folder.path_of(name))]


def _is_mostly_other_files(folder: Folder, names: set[bytes], *, has_readme: bool) -> bool:
    """Return whether the folder has more other files than notes.

    If it has a README, only files with an entry header count as notes.
    """
    counted = [
        name
        for name in _files_to_count(folder, names)
        if not name.lower().endswith(_ATTACHMENT_SUFFIXES)
    ]
    is_note = folder.has_entry_header if has_readme else is_markdown
    return 2 * sum(map(is_note, counted)) < len(counted)


def _inspect_folders(home: Home) -> tuple[str, bool]:
    """Return the choice of folder, and whether there is evidence to make it final."""
    folder = Folder(fabric_path())
    names = _significant_names(folder)
    has_readme = any(name.lower().partition(b".")[0] == b"readme" for name in names)
    if any(map(folder.has_entry_header, names)):
        is_repository = has_readme or b".git" in names
        has_other_purpose = is_repository and _is_mostly_other_files(
            folder, names, has_readme=has_readme
        )
        return BOTH if has_other_purpose else FABRIC, True
    was_indexed = any(map(is_markdown, names)) and os.path.exists(f"{folder.cache_prefix(home)}.db")
    if was_indexed and not (has_readme or _is_mostly_other_files(folder, names, has_readme=False)):
        return FABRIC, True  # notes kept by hand, which Treadle has been reading as entries
    if names or any(map(is_markdown, _significant_names(Folder(home.memory)))):
        return OWN, True
    return FABRIC if os.path.isdir(folder.path) else OWN, False


def decide_and_record(home: Home) -> str:
    """Choose the default memory folder, and record the choice if it is final.

    If the record cannot be written, the next process reaches the same decision.
    """
    try:
        choice, is_final = _inspect_folders(home)
    except OSError:  # it may hold entries, so record nothing yet
        return OWN
    if is_final:
        with suppress(OSError):
            home.create()
            files.write_atomically(record_path(home), f"{choice}\n".encode())
    return choice
