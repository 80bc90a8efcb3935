"""Helpers for the files that each release left on disk, as recorded in tests/releases/format-N."""

import contextlib
import io
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from treadle.cli import app
from treadle.cli.shared import GlobalOptions
from treadle.home import Home
from treadle.platform import system
from treadle.store import backup, connect

FOLDER = Path(__file__).parents[1] / "releases"
RECORDED = sorted(FOLDER.glob("format-*"))
FIRST = FOLDER / "format-9"
MARKER = "treadle-stores.json"


def read(release, name):
    return json.loads((release / f"{name}.json").read_text())


def unpack_files(release, world):
    """Copy a release's files into the home and the clone, which then looks like shop, moved."""
    shutil.copytree(release / "home", world.home)
    shutil.copytree(release / "settings", world.repo / ".treadle")
    shutil.copy(release / MARKER, world.repo / ".git")
    world.commit()


def unpack_store(release, world):
    """Load a release's store into the world's engine, still in the release's own format."""
    path = world.home / "treadle.db" if world.engine == "sqlite" else world.root / "copy.db"
    with closing(sqlite3.connect(path)) as db:
        db.executescript((release / "store.sql").read_text())
    if world.engine == "postgresql":
        source, target = backup.open_backup(str(path)), connect(Home(), create=True)
        with closing(source), closing(target):
            backup.restore(source, target)


def unpack_outdated(world):
    """Give a blank world the first release's store, which awaits an upgrade. Return its tasks."""
    unpack_files(FIRST, world)
    unpack_store(FIRST, world)
    return read(FIRST, "answers")["task list --all"]["items"]


def stop_clock(monkeypatch, at):
    monkeypatch.setattr(system, "now", lambda: at)
    monkeypatch.setattr(system, "follow_clock", lambda *times: None)


def answers(world, monkeypatch, commands, at):
    """Return what each command prints with `--json`, with the clock stopped at `at`."""
    found = {}
    with monkeypatch.context() as patch:
        patch.chdir(world.repo)
        stop_clock(patch, at)
        for command in commands:
            with contextlib.redirect_stdout(io.StringIO()) as out:
                status = app._run(["--json", *command.split()], GlobalOptions(json=True))
            assert status == 0, f"{command}: {out.getvalue()}"
            found[command] = json.loads(out.getvalue().replace(str(world.root), "ROOT"))
    return found


def restrict_keys(value, like):
    """Drop the keys that `like` does not have, since a later release may add some."""
    if isinstance(value, dict) and isinstance(like, dict):
        return {key: restrict_keys(value[key], like[key]) for key in like if key in value}
    if isinstance(value, list) and isinstance(like, list) and len(value) == len(like):
        return [*map(restrict_keys, value, like)]
    return value
