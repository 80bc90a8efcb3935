"""Pointing tools' caches at Treadle's own, since the home folder is not the run's to write."""

import os
import shutil
import sys
from contextlib import suppress

from treadle import files
from treadle.environments import folders
from treadle.environments.preparation import Preparation

_DOWNLOADS = {
    "PLAYWRIGHT_BROWSERS_PATH": "ms-playwright",
    "CYPRESS_CACHE_FOLDER": "Cypress",
    "TORCH_HOME": "torch",
    "HF_HUB_CACHE": os.path.join("huggingface", "hub"),
}
"""What tests need from the user's cache folder, and would no longer find there."""


def xdg_folder(work: Preparation) -> str:
    """The user's own XDG cache folder."""
    return work.request.variables.get("XDG_CACHE_HOME") or os.path.join(work.home, ".cache")


def system_folder(work: Preparation, variable: str, macos: str, elsewhere: str) -> str:
    """One of the user's folders, by the custom of this system. `variable` is XDG's."""
    given = work.request.variables
    if sys.platform == "win32":
        return given.get("APPDATA" if "CONFIG" in variable else "LOCALAPPDATA", work.home)
    if sys.platform == "darwin":
        return os.path.join(work.home, "Library", macos)
    return given.get(variable) or os.path.join(work.home, elsewhere)


def use(work: Preparation, variable: str, name: str) -> str:
    """Point a variable at a folder in Treadle's cache, and return that folder."""
    folder = os.path.join(work.request.cache, name)
    work.set(variable, folder)
    return folder


def seed(work: Preparation, original: str, target: str, *, link: bool = False) -> None:
    """Put a copy of something of the user's, or a link to it, in Treadle's cache if it is not."""
    if os.path.lexists(target) or not os.path.exists(original):
        return
    cache, parent = work.request.cache, os.path.dirname(target)
    expected = os.path.join(os.path.realpath(cache), os.path.relpath(parent, cache))
    if os.path.realpath(parent) != os.path.normpath(expected):
        return  # runs write here, and a link of theirs could lead anywhere
    with suppress(OSError):  # another run was first, or the tool will download it
        os.makedirs(parent, exist_ok=True)
        if link:
            folders.link(original, target)
            return
        with files.temporary_folder(cache) as drafts:
            draft = os.path.join(drafts, "draft")
            (folders.copy if os.path.isdir(original) else shutil.copy2)(original, draft)
            os.rename(draft, target)


def redirect(work: Preparation) -> None:
    """Move the general cache folder, but leave browsers and models where the user has them."""
    given = work.request.variables
    for variable, name in _DOWNLOADS.items():
        is_placed = variable in given or (variable == "HF_HUB_CACHE" and "HF_HOME" in given)
        if not is_placed and os.path.isdir(folder := os.path.join(xdg_folder(work), name)):
            work.set(variable, folder)
    # Puppeteer downloads its browser during an install, and knows no XDG_CACHE_HOME.
    has_puppeteer = os.path.isdir(os.path.join(work.home, ".cache", "puppeteer"))
    if not has_puppeteer and "PUPPETEER_CACHE_DIR" not in given:
        use(work, "PUPPETEER_CACHE_DIR", "puppeteer")
    use(work, "XDG_CACHE_HOME", "xdg")
