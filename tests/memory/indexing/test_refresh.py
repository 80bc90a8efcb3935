"""How few files a hook checks. It runs in this process, so that the checks can be counted."""

import os
import time
from collections import Counter

import pytest

from treadle.home import Home
from treadle.memory.folder import Folder
from treadle.memory.indexing import index, refresh
from treadle.memory.scope import MemoryScope
from treadle.memory.search import recall
from treadle.request.context import RequestContext

QUESTION = "stripe webhooks raw body"


@pytest.fixture
def hook(notes, monkeypatch):
    """Does a prompt's work. Returns the refs, and the numbers of files checked and read."""
    counts = Counter()

    differing, read = Folder.find_changed, Folder.read

    def counted_check(folder, known):
        counts["looked at"] += len(known)
        return differing(folder, known)

    def counted_read(folder, name):
        counts["read"] += 1
        return read(folder, name)

    monkeypatch.setattr(Folder, "find_changed", counted_check)
    monkeypatch.setattr(Folder, "read", counted_read)
    monkeypatch.setattr(refresh, "_FILES_CHECKED_PER_PROMPT", 100)

    def run(seconds=60):
        def work(found):
            refresh.refresh_until(found, time.monotonic() + seconds, check_edits=True)
            return [row["ref"] for row in recall.recall_automatic(found, QUESTION, 5)]

        counts.clear()
        found = index.run_for_hook(
            MemoryScope(RequestContext.local(Home()), {}, {}, None, None, None), 1, work
        )
        return found, counts["looked at"], counts["read"]

    for number in range(250):
        notes.add(f"Filler {number}")
    return run


def test_a_hook_with_no_time_indexes_traps_and_the_newest_and_the_next_continues(hook, notes):
    found = [notes.add(QUESTION, name="5-new.md"), notes.add(f"{QUESTION} too", name="5-trap-.md")]
    os.utime(notes.path / "5-trap-.md", (1e9, 1e9))
    runs = [hook(seconds=0) for _ in range(4)]
    assert [(sorted(refs), read) for refs, _, read in runs] == [
        (found, n) for n in (100, 100, 52, 0)
    ]


def test_a_match_is_not_lost_when_another_process_reads_its_file_again(notes):
    ref, scope = (
        notes.add(QUESTION, name="a.md"),
        MemoryScope(RequestContext.local(Home()), {}, {}, None, None, None),
    )
    notes.add("Later", name="b.md")

    def update(found):
        refresh.refresh_all(found, None)

    def work(found):
        update(found)
        matches = recall.lexical_search(found, QUESTION)(5)
        (notes.path / "a.md").touch()
        index.run_for_hook(scope, 1, update)
        return [row["ref"] for row in recall.recall_explicit(found, lambda _: matches, 5)]

    assert index.run_for_hook(scope, 1, work) == [ref]


def test_a_hook_checks_a_share_of_the_files_and_reads_only_what_changed(hook, notes):
    hook()
    assert [hook()[1:] for _ in range(4)] == [(100, 0), (100, 0), (50, 0), (100, 0)]
    added = notes.add(QUESTION, name="new.md")
    assert hook()[::2] == ([added], 1)

    # A file that was caught half written, and a change to a hit, are seen at once.
    late = notes.path / "zz.md"
    late.touch()
    with pytest.MonkeyPatch.context() as frozen:
        frozen.setattr("time.time_ns", lambda: late.stat().st_mtime_ns)
        hook()
    late.write_text(f"---\nid: aaaa\n---\n{QUESTION} too")
    assert sorted(hook()[0]) == ["agent:aaaa", added]
    for name in ("zz.md", "new.md"):
        (notes.path / name).write_text("Nothing now")
    assert hook()[0] == []

    # Any other edit in place is seen within one round.
    (notes.path / "9.md").write_text(f"---\nid: bbbb\n---\n{QUESTION}")
    assert [hook()[0] for _ in range(3)][-1] == ["agent:bbbb"]
