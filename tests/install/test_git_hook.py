"""Installing, running and diagnosing the pre-commit guard."""

import os
import subprocess
import sys

import pytest

from support.world import TREADLE, CommandResult

LOGIN = "src/auth/login.py"
REFUSAL = f"has reserved {LOGIN} for T-0001"
SHELL_HOOK = '#!/bin/sh -e\necho "theirs ran" >&2\ntest ! -e veto\n'
PYTHON_HOOK = (
    f"#!{sys.executable}\nimport os, sys\n"
    "print('theirs ran', file=sys.stderr)\nsys.exit(os.path.exists('veto'))\n"
)


@pytest.fixture
def shop(blank, home):
    """A project in which ada has reserved src/auth."""
    blank.ok("init")
    blank.client("ada").claim(*blank.add(), touches=["src/auth/**"], exclusive=True)
    return blank


@pytest.fixture
def guarded(shop):
    shop.ok("connect", "git", "--apply")
    return shop


def git(world, *arguments, cwd=None, **env):
    options = {"cwd": cwd or world.repo, "env": os.environ | env, "capture_output": True}
    return CommandResult(subprocess.run(["git", *arguments], **options))


def commit(world, path, cwd=None, **env):
    """Change a file and try to commit it with `commit -a`. A refused change is undone."""
    world.write(path, os.urandom(8).hex(), cwd)
    ran = git(world, "commit", "--all", "--message", "change", cwd=cwd, **env)
    world.git("reset", "--quiet", "--hard", cwd=cwd)
    return ran


def assert_stopped(ran):
    assert ran.status == 1
    assert REFUSAL in ran.err


def executable(world, path, text):
    script = world.write(path, text)
    script.chmod(0o755)
    return script


def test_only_the_holder_commits_a_reserved_file(guarded):
    assert_stopped(commit(guarded, LOGIN))
    assert_stopped(commit(guarded, LOGIN, **guarded.session().shell))
    assert commit(guarded, LOGIN, TREADLE_AGENT="ada").status == 0
    free = commit(guarded, "src/cart.py")
    assert (free.status, free.err) == (0, "")


def test_a_session_that_holds_the_file_commits_from_its_shell(guarded):
    session = guarded.session()
    session.ok("claim", *guarded.add(), "--touch", "src/cart.py", "--exclusive")
    assert commit(guarded, "src/cart.py").status == 1
    assert commit(guarded, "src/cart.py", **session.shell).status == 0


def test_what_counts_is_what_the_commit_would_change(guarded):
    guarded.git("mv", LOGIN, "src/login.py")
    assert_stopped(git(guarded, "commit", "--message", "move"))
    guarded.write("README.md", "two\n")
    assert git(guarded, "commit", "--message", "only this", "--", "README.md").status == 0


def test_every_worktree_is_guarded_wherever_it_was_connected(shop):
    side = shop.worktree("side")
    shop.ok("connect", "git", "--apply", cwd=side)
    assert_stopped(commit(shop, LOGIN, cwd=side))
    assert_stopped(commit(shop, LOGIN))


def test_a_merge_may_bring_a_reserved_file_along_but_not_change_it(guarded):
    side = guarded.worktree("side")
    assert commit(guarded, LOGIN, cwd=side, TREADLE_AGENT="ada").status == 0
    guarded.git("merge", "--no-ff", "--no-commit", "side")
    guarded.write(LOGIN, "my own\n")
    assert_stopped(git(guarded, "commit", "--all", "--message", "merge"))
    guarded.git("restore", LOGIN)
    assert git(guarded, "commit", "--message", "merge").status == 0


def test_a_pause_lifts_the_guard(guarded):
    guarded.ok("pause")
    assert commit(guarded, LOGIN).status == 0
    guarded.ok("resume")
    assert_stopped(commit(guarded, LOGIN))


def test_with_a_broken_store_the_reservations_last_seen_stand_and_the_rest_is_unchecked(guarded):
    guarded.cleanup.close()
    (guarded.home / "treadle.db").write_text("not a database, and long enough to show it")
    assert_stopped(commit(guarded, LOGIN))
    ran = commit(guarded, "README.md")
    assert ran.status == 0
    assert "this commit was not checked" in ran.err


def test_a_guard_that_outlives_the_program_stops_nothing(shop, home):
    program = home / "treadle"
    program.symlink_to(TREADLE)
    subprocess.run([program, "connect", "git", "--apply"], cwd=shop.repo, check=True)
    assert_stopped(commit(shop, LOGIN))
    program.unlink()
    assert commit(shop, LOGIN).status == 0


def test_a_preview_a_repeat_and_a_removal_leave_no_trace(shop, disk):
    before = disk()
    assert "guard --pre-commit" in shop.cli("connect", "git").out
    assert disk() == before
    shop.ok("connect", "git", "--apply")
    assert "nothing to change" in shop.cli("connect", "git", "--apply").out
    shop.ok("connect", "git", "--remove", "--apply")
    assert disk() == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "linked"),
    [(SHELL_HOOK, False), (PYTHON_HOOK, False), (SHELL_HOOK, True)],
    ids=["shell", "python", "link"],
)
def test_an_existing_hook_keeps_working_and_comes_back(shop, text, linked):
    hook = shop.repo / ".git/hooks/pre-commit"
    executable(shop, "tools/check" if linked else hook, text)
    if linked:
        shop.commit()
        hook.symlink_to("../../tools/check")
    shop.ok("connect", "git", "--apply")
    assert "nothing to change" in shop.cli("connect", "git", "--apply").out
    assert shop.git("status", "--short") == ""

    assert_stopped(commit(shop, LOGIN))
    passed = commit(shop, "README.md")
    assert (passed.status, passed.err) == (0, "theirs ran\n")
    shop.write("veto", "")
    assert commit(shop, "README.md").status == 1

    shop.ok("connect", "git", "--remove", "--apply")
    assert (hook.read_text(), hook.is_symlink(), os.access(hook, os.X_OK)) == (text, linked, True)
    assert not hook.with_name("pre-commit.before-treadle").exists()


def assert_left_alone(world, disk, cause, cwd=None):
    before = disk()
    ran = world.cli("connect", "git", "--apply", cwd=cwd)
    assert ran.status == 3
    assert cause in ran.err
    assert disk() == before


def test_a_hook_that_git_does_not_run_is_not_enabled(shop, disk):
    shop.write(".git/hooks/pre-commit", SHELL_HOOK)
    assert_left_alone(shop, disk, "is not executable")


def test_a_linked_hook_that_reads_its_own_name_is_not_renamed(shop, disk):
    executable(shop, ".git/hooks/dispatch", '#!/bin/sh\nexec "tools/$(basename "$0")"\n')
    (shop.repo / ".git/hooks/pre-commit").symlink_to("dispatch")
    assert_left_alone(shop, disk, "looks at its own name")


@pytest.mark.parametrize("absolute", [False, True])
def test_hooks_kept_in_the_repository_are_left_to_the_user(shop, disk, absolute):
    hook = executable(shop, ".githooks/pre-commit", SHELL_HOOK)
    shop.commit()
    shop.git("config", "core.hooksPath", str(hook.parent) if absolute else ".githooks")
    assert_left_alone(shop, disk, "guard --pre-commit", cwd=shop.worktree("side"))


def test_a_shared_hooks_folder_guards_projects_and_is_silent_elsewhere(shop, home):
    stranger = shop.make_repo("stranger")
    shop.git("config", "--global", "core.hooksPath", "~/hooks")
    assert shop.ok("connect", "git", "--apply")["files"][0]["path"] == f"{home}/hooks/pre-commit"
    assert_stopped(commit(shop, LOGIN))
    elsewhere = commit(shop, LOGIN, cwd=stranger)
    assert (elsewhere.status, elsewhere.err) == (0, "")


def test_outside_a_repository_there_is_nothing_to_guard(blank, home):
    ran = blank.cli("--json", "connect", "git", cwd=home)
    assert (ran.status, ran.json["error"]["code"]) == (2, "not_a_repository")


def diagnosis(world):
    (check,) = (c for c in world.cli("--json", "doctor").json["checks"] if c["name"] == "git")
    return check


def assert_guarded(world):
    assert_stopped(commit(world, LOGIN))
    assert diagnosis(world)["status"] == "ok"


def husky(world):
    """Lays hooks out as husky does: git runs ignored files, which run the tracked ones."""
    world.write(".husky/_/.gitignore", "*")
    executable(world, ".husky/_/pre-commit", '#!/usr/bin/env sh\nsh -e "${0%/_/*}/pre-commit"')
    world.git("config", "core.hooksPath", ".husky/_")


def test_setup_offers_the_guard_in_its_one_question(shop):
    assert (diagnosis(shop)["status"], "connect git" in diagnosis(shop)["hint"]) == (
        "warning",
        True,
    )
    assert shop.ok("setup", "--yes", "--no-guard")["guard"] is None
    preview, _ = shop.cli("setup", stdin="y\n").out.split("Go ahead?")
    assert f"{shop.repo}/.git/hooks/pre-commit (a new file)" in preview
    assert_guarded(shop)


@pytest.mark.parametrize("hooks", [".githooks", os.devnull])
def test_setup_continues_where_there_can_be_no_guard(shop, home, hooks):
    executable(shop, ".githooks/pre-commit", SHELL_HOOK)
    shop.commit()
    shop.git("config", "core.hooksPath", hooks)
    ran = shop.cli("setup", "--yes")
    assert (ran.status, "The pre-commit guard is not installed" in ran.out) == (0, True)
    assert ((home / ".claude.json").exists(), shop.git("status", "--short")) == (True, "")


@pytest.mark.slow
@pytest.mark.parametrize(
    "cause", ["overwritten", "does not exist", "not executable", "does not reach", "core.hooksPath"]
)
def test_a_lost_guard_is_noticed_and_put_back(guarded, disk, cause):
    hook = guarded.repo / ".git/hooks/pre-commit"
    guarded.write(".husky/pre-commit", "true\n")
    {
        "overwritten": lambda: hook.write_text(SHELL_HOOK),
        "does not exist": hook.unlink,
        "not executable": lambda: hook.chmod(0o644),
        "does not reach": lambda: hook.write_text(hook.read_text().replace("\n", "\nexit\n", 1)),
        "core.hooksPath": lambda: husky(guarded),
    }[cause]()
    assert commit(guarded, LOGIN).status == 0
    check = diagnosis(guarded)
    assert (check["status"], cause in check["message"]) == ("problem", True)
    assert "connect git" in check["hint"]
    guarded.ok("connect", "git", "--apply")
    assert_guarded(guarded)
    guarded.ok("uninstall", "--yes")
    assert not [path for path, (data, _) in disk().items() if b"# treadle guard" in data]
    assert diagnosis(guarded)["status"] == "warning"


def test_the_line_that_survives_husky_counts_as_a_guard(shop, monkeypatch):
    shop.write(".husky/pre-commit", "true\n")
    husky(shop)
    advice = shop.ok("connect", "git", "--apply")["next"]
    shop.write(".husky/pre-commit", advice.partition(".husky/pre-commit run: ")[2])
    husky(shop)
    monkeypatch.setenv("PATH", os.path.dirname(TREADLE), prepend=os.pathsep)
    assert_guarded(shop)
    assert "nothing to change" in shop.cli("connect", "git").out
    side = shop.worktree("side")
    assert (diagnosis(shop)["status"], str(side) in diagnosis(shop)["message"]) == ("warning", True)
    assert "git runs no hooks here" in shop.cli("connect", "git", cwd=side).err


@pytest.mark.parametrize("is_first", [False, True])
def test_the_hook_that_pre_commit_keeps_and_runs_is_the_guard(shop, is_first):
    hook = shop.repo / ".git/hooks/pre-commit"
    script = '#!/bin/sh\n# generated by pre-commit: hook-impl --hook-dir\nexec "$0.legacy"\n'
    if is_first:
        shop.ok("connect", "git", "--apply")
        hook.rename(f"{hook}.legacy")
    executable(shop, hook, script)
    assert shop.ok("connect", "git", "--apply")["files"][0]["changed"] is not is_first
    assert hook.read_text() == script
    assert_guarded(shop)
    shop.ok("connect", "git", "--remove", "--apply")
    assert not os.path.exists(f"{hook}.legacy")


@pytest.mark.slow
def test_a_submodule_is_guarded_as_a_part_of_its_project(guarded):
    inner = guarded.repo / "src/auth/lib"
    guarded.git("clone", "--quiet", str(guarded.repo), str(inner))
    guarded.git("submodule", "--quiet", "add", "./src/auth/lib", "src/auth/lib")
    assert f"no pre-commit guard: {inner}." in guarded.cli("doctor").out
    assert guarded.ok("setup", "--yes", cwd=inner)["project"]["id"] == "shop"
    assert "no pre-commit guard" not in guarded.cli("doctor").out
    assert f"has reserved src/auth/lib/{LOGIN}" in commit(guarded, LOGIN, cwd=inner).err
    assert commit(guarded, LOGIN, cwd=inner, TREADLE_AGENT="ada").status == 0
    guarded.ok("uninstall")
    assert not (inner / ".git/hooks/pre-commit").exists()
