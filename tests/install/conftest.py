import os

import pytest


@pytest.fixture
def home(blank, monkeypatch):
    """The home folder, with a space, an accent and a quote in it, of a user of both hosts."""
    folder = blank.root / "Zoë O'Neill"
    for name in (".claude", ".codex"):
        (folder / name).mkdir(parents=True)
    monkeypatch.setenv("HOME", str(folder))
    blank.home = folder / ".treadle"
    return folder


@pytest.fixture
def disk(blank, home):
    """Call it for the bytes and mode of every file in the home folder and the repository."""

    def read():
        paths = [path for folder in (home, blank.repo) for path in folder.rglob("*")]
        return {p: (p.read_bytes(), p.lstat().st_mode) for p in paths if os.path.isfile(p)}

    return read
