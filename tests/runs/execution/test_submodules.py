"""A run sees the submodules that the user has, and never merges a pointer that nobody can fetch."""

from pathlib import Path

import pytest

from support.runs import outcome

COMMIT = "git add --all; git commit --quiet -m"
FIXES = f"(cd vendor; echo fix > fix.txt; {COMMIT} fix)"


@pytest.fixture
def library(shop):
    """The repository of the submodule `vendor`, which has a submodule `inner` of its own."""
    world = shop.world
    world.git("config", "--global", "protocol.file.allow", "always")
    world.make_repo("inner")
    folder = world.make_repo("library")
    world.git("submodule", "--quiet", "add", "../inner", "inner", cwd=folder)
    world.commit(folder)
    world.git("submodule", "--quiet", "add", "../library", "vendor")
    world.git("submodule", "--quiet", "update", "--init", "--recursive")
    world.commit()
    return folder


def test_they_are_there_without_setup(shop, library, is_sandboxed):
    shop.configure({"test": "[ -f vendor/README.md ] && [ -f vendor/inner/README.md ]"})
    script = "set -e; git submodule update --init --recursive; cat vendor/README.md > a.txt"
    assert outcome(shop.start(shop.task(script))) == ("merged", None)
    for folder in (shop.repo, shop.repo / "vendor", shop.repo / "vendor/inner"):
        assert len(shop.world.git("worktree", "list", cwd=folder).splitlines()) == 1


@pytest.mark.slow
def test_one_that_the_user_lacks_is_fetched_unless_they_have_opted_out(shop, library, is_sandboxed):
    shop.world.commit(library)  # so that the commit that is wanted is no branch's tip
    shop.world.git("submodule", "--quiet", "deinit", "vendor")
    shop.world.git("config", "submodule.vendor.url", library.as_uri())
    shop.configure({"test": "[ -f vendor/inner/README.md ]"})
    assert (outcome(shop.start(shop.task(": > a.txt"))), shop.worktrees()) == (("merged", None), [])
    shop.world.git("config", "submodule.vendor.update", "none")
    assert shop.start(shop.task(": > b.txt"))["reason"] == "checks_failed"


@pytest.mark.slow
def test_a_relative_url_starts_from_the_users_clone(shop, library):
    shop.world.git("submodule", "--quiet", "deinit", "vendor")
    shop.configure({"test": "[ -f vendor/inner/README.md ]"})
    assert outcome(shop.start(shop.task(": > a.txt"))) == ("merged", None)


@pytest.mark.slow
def test_a_move_to_a_published_commit_is_checked_and_merged(shop, library, is_sandboxed):
    shop.world.write("new.txt", "new\n", library)
    shop.world.commit(library)
    shop.configure({"test": "[ -f vendor/new.txt ]"})
    script = "cd vendor; git fetch --quiet; git checkout --quiet origin/main"
    assert outcome(shop.start(shop.task(script))) == ("merged", None)
    shop.world.git("submodule", "--quiet", "update")
    assert ((shop.repo / "vendor/new.txt").exists(), shop.worktrees()) == (True, [])


@pytest.mark.slow
def test_a_new_one_is_there_for_the_checks(shop, library, is_sandboxed):
    shop.configure({"test": "[ -f more/README.md ]"})
    script = f"git submodule --quiet add {shop.world.root / 'inner'} more"
    assert outcome(shop.start(shop.task(script))) == ("merged", None)


@pytest.mark.slow
def test_an_agents_commit_is_kept_until_it_is_pushed(shop, library, is_sandboxed):
    before, run = shop.tip(), shop.start(shop.task(FIXES))
    assert (outcome(run), "vendor/" in run["detail"]) == (("failed", "out_of_scope"), True)
    for command in (["run", "recheck", "R-0001"], ["merge", "R-0001", "--force", "--reason", "Go"]):
        assert "which its remote lacks" in shop.json(*command)["detail"]
    assert shop.tip() == before
    assert "submodule" in shop.operator.run_clean(unmerged=True)["kept"][0]["why"]
    inside = Path(shop.show()["worktree"]) / "vendor"
    shop.world.git("push", "--quiet", "origin", "HEAD:refs/heads/fix", cwd=inside)
    assert shop.json("run", "recheck", run["id"])["state"] == "merged"
    shop.world.git("submodule", "--quiet", "update")
    assert (shop.repo / "vendor/fix.txt").exists()


@pytest.mark.slow
def test_a_commit_that_no_pointer_names_is_kept_too(shop, library):
    aside = f"git -C vendor switch -qc mine; {FIXES}; git -C vendor switch -q --detach HEAD^"
    script = f"if [ $TREADLE_ROUND = 1 ]; then {aside}; fi; echo $TREADLE_ROUND > a.txt"
    run = shop.start(shop.task(script))
    assert outcome(run) == ("failed", "out_of_scope")
    worktree = Path(shop.show()["worktree"])
    tree = f"{run['head']}^{{tree}}"
    theirs = shop.world.git("commit-tree", "-p", run["head"], "-m", "theirs", tree).strip()
    shop.world.git(
        "branch", "--force", run["branch"], theirs
    )  # so the next round gets a new worktree
    assert shop.json("run", "revise", run["id"], "Leave vendor alone")["state"] == "merged"
    assert "R-0001-before-" in shop.operator.run_clean(logs=True)["kept"][0]["why"]
    (kept,) = worktree.parent.glob("R-0001-before-*/vendor")
    assert shop.world.git("show", "mine:fix.txt", cwd=kept) == "fix\n"


@pytest.mark.parametrize("then", ["update", "deinit --force vendor"])
def test_a_commit_that_is_no_longer_checked_out_is_kept_too(shop, library, then):
    run = shop.start(shop.task(f"set -e; {FIXES}; git submodule {then}; : > a.txt"))
    assert (outcome(run), "(vendor/)" in run["detail"]) == (("failed", "out_of_scope"), True)
    assert "vendor/" in shop.operator.run_clean(unmerged=True)["kept"][0]["why"]


def test_a_branch_that_points_at_an_unpushed_commit_is_stopped(shop, library):
    world = shop.world
    world.git("switch", "--quiet", "--create", "mine")
    world.commit(shop.repo / "vendor")
    world.commit()
    world.git("switch", "--quiet", "main")
    run = shop.start(shop.task(":"), "--branch", "mine", "--gates-only")
    assert (outcome(run), "vendor" in run["detail"]) == (("failed", "out_of_scope"), True)
