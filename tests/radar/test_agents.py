"""Whose worktrees the radar compares, and whom it names."""

import shutil
import subprocess
import sys

import pytest

from support.world import refused


def conflicts(world):
    found = world.client().radar()
    assert found["unchecked"] == []
    return {tuple(item["agents"]): item["conflicts"] for item in found["items"]}


def test_every_interface_gives_the_same_pages_with_conflicts_first(world, workspace):
    ann, bob, cat = workspace("ann"), workspace("bob"), workspace("cat")
    assert "No two agents" in world.cli("radar").out
    ann.change("long.txt", 0, "ann")
    bob.change("long.txt", 20, "bob")
    cat.change("long.txt", 20, "cat")
    cat.git("checkout", "--quiet", "--detach")
    first = {
        "agents": ["bob", "cat"],
        "worktrees": ["bob", "cat"],
        "repository": "shop",
        "paths": ["long.txt"],
        "conflict": True,
        "conflicts": ["long.txt"],
    }
    page = {"items": [first], "total": 3, "unchecked": [], "behind": []}
    assert world.ok("radar", "--limit", "1") == page
    rest = world.client().radar(offset=1)
    assert [(item["agents"], item["conflict"]) for item in rest["items"]] == [
        (["ann", "bob"], False),
        (["ann", "cat"], False),
    ]
    assert "bob and cat  would conflict" in world.cli("radar").out


@pytest.mark.slow
def test_conflicts_are_reported_over_mcp(local, workspace):
    for each in (workspace("ann"), workspace("bob")):
        each.write("README.md", str(each.folder))
    assert local.mcp("--toolset", "all").call("radar")["items"][0]["conflict"]


def test_an_agent_that_is_gone_counts_until_its_work_is_merged_or_removed(world, workspace):
    gone = world.session(cwd=world.worktree("side"))
    world.write("README.md", "side", gone.cwd)
    world.commit(gone.cwd)
    gone.hook("SessionEnd")
    for each in (workspace("ann"), workspace("bob")):
        each.write("README.md", "the same")
    world.idle("ann", 600)
    shutil.rmtree(world.root / "bob")
    assert conflicts(world) == {("ann", "claude-1"): ["README.md"]}
    world.git("merge", "--quiet", "side")
    assert conflicts(world) == {}


def test_in_a_shared_worktree_a_file_is_its_editors_or_else_everyones(local, workspace):
    editor, _ = local.session(), local.session("codex")
    editor.edit("README.md")
    local.write("long.txt", "from a shell")
    ann = workspace("ann")
    for path in ("README.md", "long.txt"):
        ann.write(path, "ann")
    assert conflicts(local) == {
        ("ann", "claude-1"): ["README.md", "long.txt"],
        ("ann", "codex-1"): ["long.txt"],
    }


def test_a_worktree_that_an_agent_edits_from_outside_is_its_own(local, workspace):
    session, side = local.session(), local.worktree("side")
    session.edit(side / "README.md")
    session.edit("README.md")
    assert conflicts(local) == {}
    local.git("checkout", "README.md")
    local.commit(side)
    local.ok("who")  # which forgets the footprint
    workspace("ann").write("README.md", "ann")
    assert conflicts(local) == {("ann", "claude-1"): ["README.md"]}


def test_an_agent_that_has_stepped_out_of_its_worktree_is_still_responsible_for_it(
    world, workspace
):
    for each in (workspace("ann"), workspace("bob")):
        each.write("README.md", str(each.folder))
    workspace("ann", world.repo)
    assert conflicts(world) == {("ann", "bob"): ["README.md"]}


def test_commits_that_merely_arrived_are_nobodys(local, workspace):
    ann, boss = workspace("ann"), workspace("boss", local.repo)
    ann.write("README.md", "ann")
    local.write("README.md", "landed", other := local.worktree("other"))
    local.commit(other)
    boss.git("merge", "--quiet", "other")
    bob = workspace("bob")
    bob.write("unrelated", "bob")
    bob.commit()
    assert conflicts(local) == {}
    for each in (ann, boss):
        each.write("long.txt", str(each.folder))
    ann.commit()
    assert conflicts(local) == {("ann", "boss"): ["long.txt"]}


def test_clones_are_compared_and_other_repositories_never(local, workspace):
    local.git("clone", "--quiet", ".", "../co:py")
    local.client(folder=(other := local.make_repo("other"))).init(id="shop")
    for each in (workspace("ann"), workspace("bob", local.root / "co:py"), workspace("cat", other)):
        each.write("README.md", str(each.folder))
        each.commit()
    assert conflicts(local) == {("ann", "bob"): ["README.md"]}


@pytest.mark.parametrize("whose", ["project", "personal"])
def test_ignored_files_are_neither_listed_nor_conflicts(local, workspace, whose):
    ignored = ["uv.lock", "a/uv.lock", "a/b.snap", "gen/a/b", "a/vendor/b", "top"]
    ann, bob = workspace("ann"), workspace("bob")
    for path in [*ignored, "a/gen/b", "a/top"]:
        ann.write(path, "ann")
        bob.write(path, "bob" if path in ignored else "ann")
    config = (
        local.repo / ".treadle/config.toml" if whose == "project" else local.home / "config.toml"
    )
    local.write(config, '[radar]\nignore = ["uv.lock", "*.snap", "gen/**", "vendor/", "/top"]')
    (item,) = local.client().radar()["items"]
    assert (item["paths"], item["conflict"]) == (["a/gen/b", "a/top"], False)
    local.write(config, '[radar]\nignore = "uv.lock"')
    with refused("invalid_config"):
        local.client().radar()


def test_with_one_worktree_nothing_is_run_or_loaded(local):
    session, _ = local.session(), local.session()
    session.edit("README.md")
    code = (
        "import sys; from treadle.operations.tasks import radar; from treadle.operations.core "
        "import executor\n"
    )
    code += "executor.Executor().run(radar.radar, {}); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], cwd=local.repo, capture_output=True)
    assert b"treadle.radar.survey" in done.stdout.split()
    assert b"subprocess" not in done.stdout.split()
