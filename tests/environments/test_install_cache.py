"""Adding, leasing and evicting cached installs."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from treadle.environments import install_cache
from treadle.environments.install_cache import InstallCache


@pytest.fixture
def publish(tmp_path):
    def publish(key, text="x" * 100):
        made = tmp_path / os.urandom(4).hex()
        made.mkdir()
        for name in "ab":
            (made / name).write_text(text)
        InstallCache(str(tmp_path / "store"), str(made)).add(key, str(tmp_path), {"env": str(made)})
        return made

    return publish


def test_a_cache_entry_is_a_copy(tmp_path, publish):
    (publish("key", "first") / "a").write_text("edited")
    entry = InstallCache(str(tmp_path / "store"), str(tmp_path)).find("key")
    assert Path(entry.path("env/a")).read_text() == "first"


def test_of_concurrent_additions_one_is_stored_whole(tmp_path, publish):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(publish, ["key"] * 8, "abcdefgh"))
    entry = InstallCache(str(tmp_path / "store"), str(tmp_path)).find("key")
    assert Path(entry.path("env/a")).read_text() == Path(entry.path("env/b")).read_text()
    assert sorted(os.listdir(tmp_path / "store")) == [".lock", "key"]


def test_old_entries_are_evicted_unless_they_are_in_use(tmp_path, publish, monkeypatch):
    monkeypatch.setattr(install_cache, "MAX_BYTES", 300)
    scratch = publish("used")
    InstallCache(str(tmp_path / "store"), str(scratch)).find("used")
    publish("idle")
    publish("new")
    assert sorted(os.listdir(tmp_path / "store")) == [".lock", "new", "used"]
    scratch.rename(tmp_path / "removed")
    publish("newer")
    assert sorted(os.listdir(tmp_path / "store")) == [".lock", "newer"]
