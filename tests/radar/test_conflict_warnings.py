"""Both agents hear of a conflict, once."""

import shutil
import subprocess
import time
from contextlib import closing

import pytest

from support.git_wrapper import wrap_git
from treadle.agents import actors
from treadle.git.read_only import ReadOnlyGit
from treadle.git.runner import GitTimeout
from treadle.home import Home
from treadle.radar import records
from treadle.radar.records import OUT_OF_TIME
from treadle.radar.scan import Scan
from treadle.radar.survey import survey
from treadle.request.context import RequestContext
from treadle.store import open_store


@pytest.fixture
def two(local):
    """Two sessions whose shells have changed the same line."""
    sessions = [
        local.session(host, local.worktree(host), start=False) for host in ("claude", "codex")
    ]
    for session in sessions:
        assert "You are " in session.prompt()
    for session in sessions:
        local.write("README.md", session.host, session.cwd)
    return sessions


def test_each_hears_once_of_each_file_and_again_if_it_comes_back(world, two):
    claude, codex = two
    said = claude.prompt()
    assert "«README.md» would conflict with those of codex-1 in «codex»" in said
    assert str(world.root) not in said
    assert "claude-1" in codex.prompt()
    world.commit(claude.cwd)
    for session in two:
        world.write("README.md", f"{session.host} again", session.cwd)
        world.write("src/cart.py", session.host, session.cwd)
    assert "«src/cart.py»" in codex.prompt()
    world.write("README.md", "one\n", codex.cwd)
    assert codex.prompt() == ""
    world.write("README.md", "codex", codex.cwd)
    assert "«README.md, src/cart.py»" in claude.prompt()


@pytest.mark.parametrize(
    ("engine", "how"), [("sqlite", "agreed"), ("postgresql", "removed")], indirect=["engine"]
)
def test_a_conflict_that_is_over_before_the_prompt_is_not_reported(world, two, how):
    claude, codex = two
    claude.hook("Stop")
    assert len(world.sql("SELECT * FROM conflicts")) == 2
    if how == "agreed":
        world.write("README.md", "claude", codex.cwd)
    else:
        shutil.rmtree(codex.cwd)
    assert claude.prompt() == ""
    assert world.sql("SELECT * FROM conflicts") == []


def test_what_the_command_found_is_reported_even_if_the_hook_cannot_run_git(
    local, two, monkeypatch
):
    local.ok("radar")
    wrap_git(local, monkeypatch, "exit 128")
    assert "README.md" in two[0].prompt()
    assert not (local.home / "hooks.log").exists()


def test_a_merge_that_is_given_up_does_not_make_the_conflict_new(local, two):
    claude, codex = two
    for session in two:
        local.commit(session.cwd)
    assert claude.prompt()
    subprocess.run(["git", "merge", "codex"], cwd=claude.cwd, capture_output=True)
    assert claude.prompt() == ""
    local.git("merge", "--abort", cwd=claude.cwd)
    assert claude.prompt() == ""
    assert codex.prompt()


def test_while_the_shared_files_stay_the_same_nothing_is_merged_again(local, two, monkeypatch):
    wrap_git(local, monkeypatch, f'echo "$*" >> {local.root}/calls')
    for text in ("one edit", "and another"):
        local.write("elsewhere", text, two[0].cwd)
        two[0].prompt()
    assert (local.root / "calls").read_text().count("merge-tree") == 1


@pytest.mark.slow
@pytest.mark.cold
def test_a_git_that_hangs_is_stopped_before_the_hook_is(local, two, monkeypatch):
    wrap_git(local, monkeypatch, "exec sleep 60")
    two[0].env["TREADLE_HOOK_TIMEOUT_MS"] = "3000"
    assert two[0].prompt() == ""
    assert not (local.home / "hooks.log").exists()


def look(handle):
    with closing(open_store(Home())) as db:
        actor = actors.by_handle(db, handle)
        survey(db, RequestContext.local(Home()), "shop", time.monotonic() + 60, for_agent=actor)
        return [
            path for untold in records.list_unreported(db, "shop", actor) for path in untold.paths
        ]


def test_a_worktree_too_large_for_one_hook_is_read_over_several(world, workspace, monkeypatch):
    for number in range(12):
        world.write(f"big/part{number}/file", "one\n")
    world.commit()
    ann, bob = workspace("ann"), workspace("bob")
    for each in (ann, bob):
        each.write("big/part7/file", str(each.folder))
    (ann.folder / "long.txt").unlink()
    bob.write("long.txt", "bob")
    real, spent = ReadOnlyGit.status, set()

    def slow(reader, paths=(), options=(), until=None):
        """A hook has time for one slice, if that does not hold the big folder."""
        if until and (reader in spent or not paths or "big" in paths):
            raise GitTimeout("git_failed", "", "")
        spent.add(reader)
        return real(reader, paths, options)

    monkeypatch.setattr(ReadOnlyGit, "status", slow)
    seen = [look("ann") for _ in range(5)]
    for each in (ann, bob):
        each.write("big/new/file", str(each.folder))
    seen += [look("ann") for _ in range(12)]
    assert seen[0] == []
    assert seen[-2:] == [["big/new/file", "big/part7/file", "long.txt"]] * 2
    monkeypatch.setattr(ReadOnlyGit, "status", real)
    assert [look("ann") for _ in range(2)] == seen[-2:]
    assert world.sql("SELECT * FROM radar_sweeps") == []


def test_a_pair_that_takes_all_the_time_does_not_keep_the_others_waiting(
    local, workspace, monkeypatch
):
    for each in (workspace("ann"), workspace("bob"), workspace("cat")):
        each.write("README.md", str(each.folder))
    real = Scan.run

    def slow(scan, pairs):
        quick = real(scan, pairs[:1]) if pairs[0][1].name == "cat" else []
        return quick + [
            (p, records.Comparison(unchecked={OUT_OF_TIME: []})) for p in pairs[len(quick) :]
        ]

    monkeypatch.setattr(Scan, "run", slow)
    assert [look("ann"), look("ann")] == [[], ["README.md"]]
