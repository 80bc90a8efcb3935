"""Choose a person's memory folder: the configured one, or else a default chosen once."""

from __future__ import annotations

import os

from treadle.home import Home
from treadle.memory import folder_choice_file
from treadle.memory.folder import Folder
from treadle.memory.folder_choice_file import BOTH, OWN, fabric_path, record_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.git.layout import Checkout
    from treadle.projects.config import Config

_READMES = (b"README.md", b"README.rst", b"README.txt", b"README")


def _load_choice(home: Home) -> str:
    if choice := folder_choice_file.read(home):
        return choice
    if not (os.path.isdir(fabric_path()) or os.path.isdir(home.memory)):
        return OWN
    from treadle.memory import fabric_detection

    return fabric_detection.decide_and_record(home)


def _is_still_memory(folder: Folder) -> bool:
    """Return False if the folder has gone, or a repository has taken its place."""
    if not any(os.path.lexists(folder.path_of(name)) for name in _READMES):
        if not os.path.lexists(folder.path_of(b".git")):
            return os.path.isdir(folder.path)
        return folder.has_file()
    return folder.has_file(folder.has_entry_header)


def _pair_with(main: Folder, second: str, *, entries_only: bool = False) -> Folder:
    if not os.path.isdir(second) or os.path.realpath(second) == os.path.realpath(main.path):
        return main
    from treadle.memory.folder_pair import FolderPair

    return FolderPair(main.path, second, entries_only=entries_only)


def default_folder(home: Home) -> Folder:
    """Return the folder to use when no setting names one.

    Entries in the other candidate folder stay readable.
    """
    choice, home_folder = _load_choice(home), Folder(home.memory)
    if choice == OWN:
        return home_folder
    if choice == BOTH:
        return _pair_with(home_folder, fabric_path(), entries_only=True)
    if _is_still_memory(fabric_folder := Folder(fabric_path())):
        return _pair_with(fabric_folder, home.memory)
    home_folder.warning = (
        f"{fabric_folder.path} held your memory, and is now missing or holds something else. "
        f"Until it is back, entries go to {home_folder.path}. "
        f"If it has gone for good, delete {record_path(home)}."
    )
    return home_folder


def choose_folder(
    home: Home, personal_settings: Config, checkout_settings: Config, checkout: Checkout | None
) -> Folder:
    """Return the folder that the settings or `FABRIC_DIR` name, or else the default.

    The checkout's settings override the personal ones.
    """
    if checkout and "memory.dir" in checkout_settings:
        return Folder(
            os.path.join(checkout.main_root(), os.path.expanduser(checkout_settings["memory.dir"]))
        )
    if "memory.dir" in personal_settings:
        return Folder(
            os.path.join(home.folder, os.path.expanduser(personal_settings["memory.dir"]))
        )
    if named := os.environ.get("FABRIC_DIR"):
        return Folder(os.path.expanduser(named))
    return default_folder(home)


def record_choice(home: Home, folder: Folder) -> None:
    """Record the choice on the first write, before anything else can appear at `~/fabric`."""
    if folder.path in (home.memory, fabric_path()):
        _load_choice(home)
