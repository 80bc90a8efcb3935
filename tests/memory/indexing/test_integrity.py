"""No damage to the index changes an answer, and no disk is too full to read from."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.memory import recalled, refs
from treadle.home import Home
from treadle.memory.indexing import index, integrity, refresh
from treadle.memory.scope import MemoryScope
from treadle.memory.search import recall
from treadle.request.context import RequestContext

WORDS = ["stripe", "webhook", "kafka", "offset", "ledger", "refund", "escrow", "invoice", "quota"]
PAGE = 4096


def damage(path, chance):
    data = bytearray(path.read_bytes())
    how = chance.choice(["flip", "flip", "flip", "zero", "cut"])
    if how == "flip":
        for _ in range(chance.choice([5, 50, 500])):
            data[chance.randrange(len(data))] ^= 1
    elif how == "zero":
        start = chance.randrange(0, len(data), PAGE)
        data[start : start + PAGE] = bytes(len(data[start : start + PAGE]))
    else:
        del data[chance.randrange(0, len(data), PAGE) :]
    path.write_bytes(data)


@pytest.fixture
def answers(notes):
    """What a hook or a command finds for each word."""
    chance = random.Random(1)
    for number in range(40):
        notes.add(" ".join(chance.sample(WORDS, 3)), " ".join(chance.choices(WORDS, k=5 + number)))

    def work(found):
        refresh.refresh_until(found, float("inf"), check_edits=True)
        asked = [
            recall.recall_explicit(found, recall.lexical_search(found, word), 5) for word in WORDS
        ]
        return [[(row["ref"], row["at"], row["audience"]) for row in rows] for rows in asked]

    return lambda way: way(
        MemoryScope(RequestContext.local(Home()), {}, {}, None, None, None), 5, work
    )


def cache_file(suffix=".db"):
    (path,) = Path(Home().cache).glob(f"memory-*{suffix}")
    return path


@pytest.mark.parametrize(
    ("way", "is_large", "is_silent"),
    [
        (index.run_for_hook, False, True),
        (index.run_for_hook, True, False),
        (index.run_for_command, True, True),
    ],
)
def test_random_damage_changes_no_answer(answers, monkeypatch, way, is_large, is_silent):
    """Damage `is_silent` if the file's size and times do not show it, as when a disk decays."""
    if is_large:
        monkeypatch.setattr(integrity, "_SMALL_INDEX_BYTES", 0)
    if is_silent:
        monkeypatch.setattr(integrity, "_CHECKSUM_INTERVAL_SECONDS", -1)
        monkeypatch.setattr(integrity, "STAT_FIELDS", lambda _: 1)
    expected, chance = answers(way), random.Random(2)
    for trial in range(15):
        damage(cache_file(), chance)
        if trial % 5 == 0:
            cache_file(".seal").write_bytes(chance.randbytes(chance.randrange(50)))
        assert answers(way) == expected, trial


def test_a_changed_vector_is_dropped_and_a_copied_index_is_kept(ann, notes):
    def vectors(found):
        return found.query_tuples("SELECT vector FROM vectors")

    def embed(found):
        with found.transaction():
            found.db.execute("INSERT INTO vectors VALUES ('a', 'unmistakable')")

    notes.add("Zebra")
    scope = MemoryScope(RequestContext.local(Home()), {}, {}, None, None, None)
    index.run_for_command(scope, 5, embed)
    os.replace(shutil.copy(path := cache_file(), f"{path}.copy"), path)
    assert index.run_for_command(scope, 5, vectors) == [("unmistakable",)]
    path.write_bytes(path.read_bytes().replace(b"unmistakable", b"unmistakablf"))
    assert index.run_for_command(scope, 5, vectors) == []


@pytest.mark.parametrize("has_index", [True, False])
def test_memory_is_read_where_nothing_can_be_written(blank, notes, has_index):
    def found():
        command = 'trap "" XFSZ; ulimit -f 0; exec "$0" -m treadle memory recall zebra --json'
        done = subprocess.run(["sh", "-c", command, sys.executable], capture_output=True)
        assert done.returncode == 0, done.stderr
        return sorted(refs(json.loads(done.stdout)))

    old = notes.add("Zebra")
    if has_index:
        assert found() == recalled(blank.client(), "zebra") == [old]
        before = cache_file().read_bytes()
    new = notes.add("Zebra again")
    assert found() == [old, new]
    if has_index:
        assert cache_file().read_bytes() == before
    assert sorted(recalled(blank.client(), "zebra")) == [old, new]
