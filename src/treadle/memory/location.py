"""Which folder holds a person's memory: the one that is named, or else the one chosen once."""

from __future__ import annotations

import os
from collections.abc import Callable

from treadle.home import Home
from treadle.memory import folder_choice
from treadle.memory.folder import Folder, is_markdown
from treadle.memory.folder_choice import BOTH, OWN, fabric_path, record_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.git.layout import Checkout
    from treadle.projects.config import Config

_READMES = (b"README.md", b"README.rst", b"README.txt", b"README")


def _choice(home: Home) -> str:
    if choice := folder_choice.read(home):
        return choice
    if not (os.path.isdir(fabric_path()) or os.path.isdir(home.memory)):
        return OWN
    from treadle.memory import adoption

    return adoption.decide(home)


def _has(folder: Folder, is_wanted: Callable[[bytes], bool]) -> bool:
    with os.scandir(os.fsencode(folder.path)) as top:  # lazily: the first file mostly tells
        if any(is_wanted(each.name) for each in top):
            return True
    return any(map(is_wanted, folder.names()))


def _is_still_memory(folder: Folder) -> bool:
    """False once it has gone, or a repository has been put in its place."""
    if not any(os.path.lexists(folder.path_of(name)) for name in _READMES):
        if not os.path.lexists(folder.path_of(b".git")):
            return os.path.isdir(folder.path)
        return _has(folder, is_markdown)
    return _has(folder, folder.has_entry_header)


def _with(main: Folder, second: str, *, entries_only: bool = False) -> Folder:
    if not os.path.isdir(second) or os.path.realpath(second) == os.path.realpath(main.path):
        return main
    from treadle.memory.folder_pair import FolderPair

    return FolderPair(main.path, second, entries_only=entries_only)


def default(home: Home) -> Folder:
    """The folder where no setting names one. Entries in the other candidate stay readable."""
    choice, own = _choice(home), Folder(home.memory)
    if choice == OWN:
        return own
    if choice == BOTH:
        return _with(own, fabric_path(), entries_only=True)
    if _is_still_memory(adopted := Folder(fabric_path())):
        return _with(adopted, home.memory)
    own.notice = (
        f"{adopted.path} held your memory, and is now missing or holds something else. Until it is"
        f" back, entries go to {own.path}. If it has gone for good,"
        f" delete {record_path(home)}."
    )
    return own


def choose(home: Home, personal: Config, shared: Config, checkout: Checkout | None) -> Folder:
    """`shared` are the checkout's settings, which override the `personal` ones."""
    if checkout and "memory.dir" in shared:
        return Folder(os.path.join(checkout.main(), os.path.expanduser(shared["memory.dir"])))
    if "memory.dir" in personal:
        return Folder(os.path.join(home.folder, os.path.expanduser(personal["memory.dir"])))
    if named := os.environ.get("FABRIC_DIR"):
        return Folder(os.path.expanduser(named))
    return default(home)


def note_write(home: Home, folder: Folder) -> None:
    """The first entry settles the choice, before anything else can appear at `~/fabric`."""
    if folder.path in (home.memory, fabric_path()):
        _choice(home)
