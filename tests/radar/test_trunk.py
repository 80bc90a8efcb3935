"""A conflict with commits on the trunk is no other agent's."""

import subprocess

import pytest


def radar(world):
    found = world.client().radar()
    assert found["unchecked"] == []
    assert world.client().who()["radar"] == found
    return (
        {tuple(item["agents"]): item["conflicts"] for item in found["items"]},
        {item["agent"]: (item["branch"], item["conflicts"]) for item in found["behind"]},
    )


def test_only_the_agent_that_is_behind_is_told_of_a_commit_on_main(world):
    sitting = world.session("claude", start=False)
    behind = world.session("codex", world.worktree("side"), start=False)
    for session in (sitting, behind):
        session.prompt()
    world.write("README.md", "side", behind.cwd)
    world.write("README.md", "the operator's")
    world.commit()
    assert sitting.prompt() == ""
    said = behind.prompt()
    assert "«README.md» in «side» conflict with newer commits on «main». Commit, then" in said
    assert "claude-1" not in said
    assert (sitting.prompt(), behind.prompt()) == ("", "")
    assert radar(world) == ({}, {"codex-1": ("main", ["README.md"])})
    for command in ("radar", "who"):
        assert "codex-1  conflicts with main  in side" in world.cli(command).out
    world.commit(behind.cwd)
    subprocess.run(["git", "merge", "main"], cwd=behind.cwd, capture_output=True)
    assert behind.prompt() == ""
    world.commit(behind.cwd)
    assert behind.prompt() == ""
    assert radar(world) == ({}, {})
    assert world.sql("SELECT * FROM conflicts") == []


@pytest.mark.parametrize("place", ["main checkout", "newer branch"])
def test_an_edit_elsewhere_in_the_file_does_not_make_mains_commit_an_agents(
    local, workspace, place
):
    bob = workspace("bob")
    bob.change("long.txt", 0, "bob")
    bob.change("lib/util.txt", 0, "bob")
    local.write("long.txt", (local.repo / "long.txt").read_text().replace("line 0", "landed"))
    local.commit()
    ann = workspace("ann", local.repo if place == "main checkout" else None)
    ann.change("long.txt", 25, "ann")
    assert radar(local) == ({}, {"bob": ("main", ["long.txt"])})
    ann.change("lib/util.txt", 0, "ann")
    assert radar(local) == ({("ann", "bob"): ["lib/util.txt"]}, {"bob": ("main", ["long.txt"])})


def test_agents_conflict_with_each_other_in_a_file_that_main_changed_elsewhere(local, workspace):
    bob, ann = workspace("bob"), workspace("ann", local.repo)
    ann.change("long.txt", 25, "landed")
    ann.commit()
    for each in (ann, bob):
        each.change("long.txt", 0, str(each.folder))
    assert radar(local) == ({("ann", "bob"): ["long.txt"]}, {})


def test_two_that_are_behind_conflict_with_main_and_each_other_until_one_has_gone(local, workspace):
    for each in (workspace("ann"), workspace("bob")):
        each.write("README.md", str(each.folder))
    local.write("README.md", "landed")
    local.commit()
    behind = ("main", ["README.md"])
    assert radar(local) == ({("ann", "bob"): ["README.md"]}, {"ann": behind, "bob": behind})
    local.idle("ann", 600)
    assert radar(local)[1] == {"bob": behind}


def test_the_target_of_runs_is_the_trunk(local, workspace):
    local.git("checkout", "--quiet", "-b", "develop")
    local.write(".treadle/config.toml", 'id = "shop"\n[run]\ntarget = "develop"\n')
    bob, ann = workspace("bob"), workspace("ann", local.repo)
    for each in (ann, bob):
        each.write("README.md", str(each.folder))
        each.commit()
    assert radar(local) == ({}, {"bob": ("develop", ["README.md"])})


def test_a_commit_on_another_clones_main_is_its_agents_until_it_is_fetched(local, workspace):
    local.git("clone", "--quiet", ".", "../copy")
    ann, bob = workspace("ann", local.repo), workspace("bob", local.root / "copy")
    bob.change("long.txt", 0, "bob")
    ann.change("long.txt", 0, "ann")
    ann.commit()
    assert radar(local) == ({("ann", "bob"): ["long.txt"]}, {})
    bob.git("fetch", "--quiet")
    assert radar(local) == ({}, {"bob": ("origin/main", ["long.txt"])})
    ann.change("long.txt", 25, "ann")
    assert radar(local) == ({}, {"bob": ("origin/main", ["long.txt"])})
