"""A `git` on the PATH that runs a test's own shell lines before the real one."""

import os
import shutil


def wrap_git(world, monkeypatch, script):
    path = world.root / "wrapped/git"
    path.parent.mkdir()
    path.write_text(f'#!/bin/sh\n{script}\nexec "{shutil.which("git")}" "$@"\n')
    path.chmod(0o755)
    monkeypatch.setenv("PATH", f"{path.parent}{os.pathsep}{os.environ['PATH']}")
