import os
import shutil

import pytest


class Desk:
    """A worktree with a plain handle at work in it."""

    def __init__(self, world, handle, folder):
        self.world, self.folder = world, folder
        world.client(handle, folder).report("working")

    def git(self, *arguments):
        return self.world.git(*arguments, cwd=self.folder)

    def write(self, path, content):
        return self.world.write(path, content, self.folder)

    def commit(self):
        self.world.commit(self.folder)

    def change(self, path, line, text):
        lines = (self.folder / path).read_text().splitlines()
        lines[line] = text
        self.write(path, "\n".join(lines) + "\n")


@pytest.fixture
def desk(local):
    """Seats a handle in a folder, or in a new worktree. The repository has two longer files."""
    for path in ("long.txt", "lib/util.txt"):
        local.write(path, "".join(f"{path} line {number}\n" for number in range(30)))
    local.commit()
    return lambda handle, folder=None: Desk(local, handle, folder or local.worktree(handle))


@pytest.fixture
def wrap_git(tmp_path, monkeypatch):
    """Puts some lines of shell in front of the real git."""

    def wrap(script):
        path = tmp_path / "wrapped/git"
        path.parent.mkdir()
        path.write_text(f'#!/bin/sh\n{script}\nexec "{shutil.which("git")}" "$@"\n')
        path.chmod(0o755)
        monkeypatch.setenv("PATH", f"{path.parent}{os.pathsep}{os.environ['PATH']}")

    return wrap
