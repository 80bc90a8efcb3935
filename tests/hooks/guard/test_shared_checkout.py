"""Agents that work in one checkout do not take away each other's work."""

import time

import pytest

from support.proxy import Proxy
from support.shells import call, refusal, run, write


@pytest.fixture(params=["direct", "through a hub"])
def machine(request, local):
    return local if request.param == "direct" else request.getfixturevalue("team").machine("ana")


@pytest.fixture
def pair(local):
    return local.session(), local.session()


def reserve(session, *globs, exclusive=True):
    task = session.ok("task", "add", "Reserved")["id"]
    touches = [word for glob in globs for word in ("--touch", glob)]
    session.ok("claim", task, *touches, *["--exclusive"] * exclusive)
    return task


def test_a_whole_file_write_is_refused_once_for_each_round_of_the_others_edits(machine):
    first, second = machine.session(), machine.session()
    first.edit("src/cart.py")
    assert write(first, "src/cart.py")[0] == ""
    said = write(second, "src/cart.py")[0]
    assert all(words in said for words in ("Refused once", "claude-1", "«src/cart.py»"))
    assert [write(second, "src/cart.py")[0] for _ in range(2)] == ["", ""]
    first.edit("src/cart.py")
    assert "claude-1" in write(second, "src/cart.py")[0]
    assert write(second, "README.md") == write(second, "new.txt") == ("", "")


def test_a_whole_file_write_in_another_worktree_or_after_a_commit_goes_ahead(world):
    first, second = world.session(), world.session()
    first.edit("src/cart.py")
    assert write(world.session(cwd=world.worktree("side")), "src/cart.py")[0] == ""
    world.commit()
    assert [write(second, "src/cart.py")[0] for _ in range(2)] == ["", ""]


@pytest.mark.parametrize(
    "header",
    [
        "Add File: src/cart.py\n+x",
        "Delete File: src/cart.py",
        "Update File: src/cart.py\n*** Move to: basket.py",
        "Update File: README.md\n*** Move to: src/cart.py",
    ],
)
def test_a_patch_that_replaces_deletes_or_moves_is_refused_once(local, header):
    local.session().edit("src/cart.py")
    codex = local.session("codex")
    given = {"command": f"*** Begin Patch\n*** {header}\n*** End Patch"}
    replies = [codex.hook("PreToolUse", tool_name="apply_patch", tool_input=given) for _ in "12"]
    assert [reply.get("permissionDecision") for reply in replies] == ["deny", None]


def test_what_a_shell_edited_is_defended_and_is_not_in_its_own_way(machine):
    first, second = machine.session(), machine.session()
    run(first, "sed -i 1iwork src/cart.py && echo new > new.txt")
    run(second, "sed -i 1imine README.md")
    assert "claude-1: «src/cart.py»" in refusal(second, "git stash")
    assert "commit uncommitted edits by claude-1: «new.txt, src/cart.py»" in refusal(
        second, "git add -A && git commit -m all"
    )
    assert "claude-1" in write(second, "new.txt")[0]
    assert refusal(second, "git checkout -- README.md") == ""
    assert refusal(second, "git add README.md && git commit -m mine") == ""
    assert refusal(first, "rm new.txt; git restore src") == ""
    assert "claude-2: «README.md»" in refusal(first, "git commit -am all")


def test_a_shell_edit_stays_its_authors_when_another_edits_the_same_file(pair):
    first, second = pair
    run(first, "sed -i 1iwork src/cart.py README.md")
    assert "uncommitted edits by claude-1" in second.edit("src/cart.py")[1]
    run(second, "sed -i 1imine README.md")
    assert "claude-1: «README.md, src/cart.py»" in refusal(second, "git restore .")


def test_of_two_commands_at_once_a_quick_one_is_taken_to_have_written(pair, local):
    first, second = pair
    tests = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    second.hook("PreToolUse", **tests)
    run(first, "rm src/cart.py; echo new > src/new.py")
    second.hook("PostToolUse", **tests)
    run(second, "touch src/mine.py")
    second.hook("Stop")
    files = {agent["handle"]: agent["files"] for agent in local.ok("who")["items"]}
    assert files == {"claude-1": ["src/cart.py", "src/new.py"], "claude-2": ["src/mine.py"]}


@pytest.mark.parametrize("exclusive", [True, False])
def test_declared_files_are_their_holders_whoever_edited_them(world, exclusive):
    holder, other = world.session(), world.session()
    other.edit("src/auth/login.py")
    run(other, "echo mine > src/new.py && git add src/new.py")
    reserve(holder, "src", exclusive=exclusive)
    assert refusal(other, "git stash") == refusal(other, "git commit -am mine") == ""
    world.write("src/cart.py", "by an editor\n")
    for line in ("git stash", "git rm -rf src", "git commit -am all", "rm -r src"):
        assert "claude-1: «src/cart.py»" in refusal(other, line), line
        assert refusal(other, line) == ""
    assert refusal(holder, "git checkout -- src/cart.py") == ""


def test_in_its_own_worktree_an_agent_may_undo_a_change_to_a_reserved_file_but_not_commit_it(local):
    holder, other = local.session(), local.session(cwd=local.worktree("side"))
    reserve(holder, "src")
    run(other, "sed -i 1ioops src/cart.py")
    assert "claude-1" in refusal(other, "git commit -am all")
    assert refusal(other, "git checkout -- src/cart.py") == ""


@pytest.mark.parametrize(
    "line",
    [
        "git worktree remove --force ../side",
        "git worktree remove -f side",
        "rm -rf ../side",
        "ls .. | xargs git worktree remove -f",
    ],
)
def test_a_worktree_with_anothers_work_is_removed_only_at_the_second_try(local, line):
    side = local.worktree("side")
    here, there = local.session(), local.session(cwd=side)
    assert refusal(here, line) == ""
    local.write("notes.txt", "no hook saw this\n", side)
    assert refusal(there, line.replace("git", "git -C ../shop")) == ""
    assert refusal(here, "git worktree remove ../side") == ""
    assert "claude-2: «notes.txt»" in refusal(here, line)
    assert refusal(here, line) == ""


@pytest.mark.parametrize(
    "line",
    ["sed -i 1ioops src/cart.py", "find src -name cart.py -delete", "echo x > src/cart.py"],
)
def test_both_hear_that_a_shell_changed_a_reserved_file(machine, line):
    holder, other = machine.session(), machine.session()
    task = reserve(holder, "src/*.py")
    assert run(holder, "touch src/own.py") == run(other, "touch elsewhere") == ("", "")
    said = run(other, line)[1]
    assert all(words in said for words in ("«src/cart.py»", "claude-1", task)), said
    heard = holder.hook_context("PostToolUse", tool_name="Read")
    assert all(words in heard for words in ("«src/cart.py»", "claude-2", task))
    assert run(other, "touch elsewhere") == ("", "")
    assert holder.prompt() == ""


def test_the_holder_hears_when_its_edits_are_discarded_after_all(world):
    holder, other = world.session(), world.session()
    reserve(holder, "src")
    holder.edit("src/cart.py")
    assert run(other, "git stash")[0]
    assert "src/cart.py" in run(other, "git stash")[1]
    assert "claude-2" in holder.prompt()
    assert world.client().audit()["ok"]
    assert "agent.overwrite" in world.cli("log").out


def test_neither_a_merge_nor_the_holders_own_edit_counts_as_a_change_by_the_shell(local):
    holder, other = local.session(), local.session(cwd=local.worktree("side"))
    beside = local.session()
    reserve(holder, "src")
    tests = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    beside.hook("PreToolUse", **tests)
    holder.edit("src/cart.py")
    assert beside.hook_context("PostToolUse", **tests) == ""
    local.commit()
    assert run(other, "git merge main") == ("", "")
    assert holder.prompt() == ""


@pytest.mark.parametrize(
    ("line", "path"),
    [
        ("sed -i 1ioops src/cart.py && git commit -qm oops src/cart.py", "src/cart.py"),
        ('sh -c "$(echo git) checkout src"', "src/auth/login.py"),
        ("echo KEY=1 > .env", ".env"),
    ],
)
def test_both_hear_of_a_change_that_leaves_nothing_uncommitted(local, line, path):
    local.write(".git/info/exclude", ".env\n")
    holder, other = local.session(), local.session()
    reserve(holder, "src", ".env")
    run(holder, "sed -i 1iwork src/auth/login.py")
    assert f"«{path}»" in run(other, line)[1]
    assert f"«{path}»" in holder.hook_context(
        "PreToolUse", tool_name="Bash", tool_input={"command": "ls"}
    )


def test_both_hear_once_of_a_change_from_another_worktree_or_with_no_hook_after_it(machine):
    holder, other = machine.session(), machine.session(cwd=machine.worktree("side"))
    reserve(holder, "src")
    holder.hook("PreToolUse", **holder.edit_tool("src/cart.py"))  # which the user then declines
    assert "«src/cart.py»" in run(other, f"sed -i 1ioops {machine.repo}/src/cart.py")[1]
    other.hook("PreToolUse", tool_name="Bash", tool_input={"command": "./generate"})
    machine.write("src/new.py", "", other.cwd)
    other.hook("Stop")
    assert other.prompt().count("«src/new.py», which") == 1
    assert holder.prompt().count("which you reserved") == 2


def test_a_deleted_file_stays_with_whoever_deleted_it(pair):
    first, second = pair
    reserve(first, "src/auth")
    run(first, "git rm -qr src/auth")
    run(second, "cd src && rm cart.py")
    assert run(second, "touch src/mine") == run(first, "touch src/own") == ("", "")
    assert refusal(second, "git commit -m mine src/cart.py") == ""
    assert "claude-2: «src/cart.py»" in refusal(first, "git commit -am all")


def test_edits_that_their_author_undid_are_in_nobodys_way(pair):
    first, second = pair
    first.edit("src/cart.py")
    first.edit("scratch.py")
    run(first, "git checkout src/cart.py")
    run(first, "rm scratch.py")
    run(second, "echo mine | tee -a src/cart.py scratch.py")
    assert refusal(second, "rm scratch.py; git commit -am mine") == ""


@pytest.mark.parametrize(
    "line", ["cd src && echo 1 >> cart.py", "git ls-files | xargs sed -i s/w/W/"]
)
def test_a_shell_edit_is_defended_after_anothers_command_has_changed_the_file(pair, line):
    first, second = pair
    run(first, "sed -i 1iwork src/cart.py")
    run(second, line)
    assert "claude-1: «src/cart.py»" in refusal(second, "git checkout .")


@pytest.mark.parametrize(
    "lines",
    [
        ["git stash && git stash pop"],
        ["git stash", "git stash pop"],
        ["git rebase --autostash HEAD~"],
    ],
)
def test_a_stash_that_is_popped_changes_nobodys_files(local, lines):
    local.write("later.txt", "")
    local.commit()
    first, second = local.session(), local.session()
    run(first, "sed -i 1iwork src/cart.py")
    first.edit("README.md")
    for line in lines:
        if run(second, line)[0]:
            assert run(second, line) == ("", "")
    assert refusal(first, "git commit -am mine") == ""
    assert "claude-1: «README.md, src/cart.py»" in refusal(second, "git commit -am all")


@pytest.mark.slow
def test_where_long_commands_overlap_a_file_is_its_holders_or_else_either_agents(pair, local):
    first, second = pair
    reserve(first, "src")
    long = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    for session in pair:
        session.hook("PreToolUse", **long)
    time.sleep(2)
    local.write("src/cart.py", "generated\n")
    local.write("README.md", "generated\n")
    assert [session.hook_context("PostToolUse", **long) for session in (second, first)] == ["", ""]
    assert refusal(first, "git commit -m mine src") == ""
    assert "claude-1: «README.md, src/cart.py»" in refusal(second, "git checkout .")
    assert "claude-2: «README.md»" in refusal(first, "git checkout .")


def test_a_command_in_the_background_counts_after_its_call_has_returned(pair, local):
    holder, other = pair
    reserve(holder, "src")
    call(other, "Bash", lambda: None, command="./watch", run_in_background=True)
    time.sleep(0.05)
    local.write("src/cart.py", "generated\n")
    local.write("README.md", "generated\n")
    assert "«src/cart.py», which claude-1 reserved" in other.prompt()
    assert other.prompt() == ""
    assert "claude-2: «README.md»" in refusal(holder, "git restore README.md")


def test_what_a_merge_with_a_conflict_brings_is_no_change_to_a_reserved_file(local):
    side = local.worktree("side")
    holder, other = local.session(), local.session(cwd=side)
    for folder, paths in ((local.repo, ["README.md", "src/cart.py"]), (side, ["README.md"])):
        for path in paths:
            local.write(path, f"{folder.name}\n", folder)
        local.commit(folder)
    reserve(holder, "src")
    assert run(other, "git merge main || true") == ("", "")
    other.edit("README.md")
    assert run(other, "git commit -a --no-edit") == ("", "")


def test_the_next_session_may_commit_what_an_ended_one_left_but_not_discard_it(local):
    earlier = local.session()
    earlier.edit("src/cart.py")
    earlier.hook("SessionEnd", reason="exit")
    later = local.session()
    assert refusal(later, "git commit -am all") == ""
    assert "claude-1 (gone now)" in refusal(later, "git stash")


def test_a_long_log_is_cut_down_and_loses_nobodys_edit(pair, local):
    first, second = pair
    run(first, "sed -i 1iwork src/cart.py")
    log = local.repo / ".git/treadle-activity.log"
    log.write_text(log.read_text() + "1\tcodex:gone\tidle\t\n" * 4_000)
    run(first, "mkdir build")
    assert log.stat().st_size < 30_000
    assert "claude-1: «src/cart.py»" in refusal(second, "git stash")


def test_no_commit_message_goes_to_the_hub(team):
    proxy = Proxy(team.world, team.hub)
    ana = team.machine("ana", hub=proxy)
    ana.session().edit("README.md")
    assert refusal(ana.session(), "git -c http.extraHeader=PRIVATE commit -am PRIVATE")
    assert refusal(ana.session(), "git merge -m PRIVATE x; git stash save PRIVATE")
    assert b"PRIVATE" not in b"".join(proxy.bodies).upper()


@pytest.fixture
def vendor(machine):
    library = machine.make_repo("library")
    machine.git("-c", "protocol.file.allow=always", "submodule", "add", str(library), "vendor")
    machine.commit()
    return machine.repo / "vendor"


def test_an_agent_inside_a_submodule_stays_in_its_project(machine, vendor):
    inside, other = machine.session(cwd=vendor / "src"), machine.session()
    assert "claude-1" in inside.briefing
    other.ok("mail", "send", "The schema is frozen", "--to", "@claude-1")
    assert "1 unread message" in inside.prompt()
    task = reserve(inside, "cart.py")
    assert other.ok("task", "show", task)["claim"]["touches"] == ["vendor/src/cart.py"]

    inside.edit("auth/login.py")
    run(inside, "sed -i 1iwork cart.py")
    inside.hook("Stop")
    both = "claude-1: «vendor/src/auth/login.py, vendor/src/cart.py»"
    assert both in refusal(other, "cd vendor && git stash")
    assert both in refusal(other, "rm -rf vendor")
    for line in (
        "git submodule update --force",
        "git submodule foreach 'git checkout .'",
        "git restore --recurse-submodules --source HEAD .",
        "git rm -f vendor",
    ):
        assert both in refusal(machine.session(), line), line
    assert refusal(other, "git stash") == ""
    machine.git("add", "--all", cwd=vendor)
    assert machine.cli("guard", "--staged", cwd=vendor).status == 3


def test_a_submodule_can_be_a_project_and_a_mere_nested_clone_is_none(local):
    library = local.make_repo("shop/library")
    assert local.cli("--json", "status", cwd=library).json["error"]["code"] == "no_project"
    local.git("submodule", "add", "./library")
    assert local.ok("whoami", cwd=library)["project"] == "shop"
    assert local.ok("init", cwd=library)["created"]
    assert local.ok("whoami", cwd=library)["project"] == "library"
